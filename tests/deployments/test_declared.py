import pytest

from poollint.model.config import Config, DeclaredChart, DeclaredEnvironment
from poollint.model.origin import in_file
from tests.support.environments import base, chart, cluster, deployment, overlay, scaled

pytestmark = pytest.mark.needs("helm", "kustomize")

FILES = (
    chart("mail", "mail", values_big="replicas: 9\n")
    | base()
    | overlay("k8s/overlays/one", scaled(6))
    | {"data/db.yaml": cluster(), "old/app.yaml": deployment("old")}
)


def declaring(**parts):
    return Config(environments={"live": DeclaredEnvironment(in_file("poollint.yaml"), **parts)})


@pytest.mark.parametrize("target", ["", "mail"])
def test_a_declared_environment_is_just_what_it_lists(find, target):
    release = DeclaredChart("mail", ("mail/values-big.yaml",), "post", "shop")
    config = declaring(paths=("data",), overlays=("k8s/overlays/one",), charts=(release,))
    found = find(FILES, target, config=config)
    assert found.replicas == {"live": {"api": 6, "shop/post": 9}}
    assert found.one("Cluster", "live").name == "db"


def test_a_kustomization_under_paths_is_built(find):
    found = find(FILES, config=declaring(paths=("k8s/overlays/one",)))
    assert found.replicas == {"live": {"api": 6}}


@pytest.mark.parametrize(
    "parts", [{"paths": ("gone",)}, {"overlays": ("data",)}, {"charts": (DeclaredChart(".."),)}]
)
def test_a_declared_path_with_nothing_there_is_reported(find, parts):
    (problem,) = (each for each in find(FILES, config=declaring(**parts)).problems if each.is_fault)
    assert (problem.origin.path, problem.assumed) == ("poollint.yaml", "")


def test_what_is_excluded_is_not_reached_through_an_application(find):
    application = (
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n"
        "spec: {source: {path: mail}}\n"
    )
    files = chart("mail", "mail") | {"app.yaml": application}
    found = find(files, config=Config(exclude=("mail/",)))
    assert (found.replicas, found.problems) == ({"default": {}}, [])


SERVICES = chart("chart") | {
    "services/a/values-prod.yaml": "replicas: 3\n",
    "services/a/eu.yaml": "replicas: 5\n",
    "services/b/values-prod.yaml": "replicas: 4\n",
}


def test_a_glob_makes_a_release_of_each_match(find):
    values = ("services/*/values-prod.yaml", "services/*/eu.yaml")
    config = declaring(paths=("d*/*.yaml",), charts=(DeclaredChart("chart", values),))
    found = find(SERVICES | {"data/x.yaml": deployment("x")}, config=config)
    assert (found.replicas, found.problems) == ({"live": {"a": 5, "b": 4, "x": 2}}, [])


def test_what_no_environment_lists_is_reported_unless_it_is_for_another_stage(find):
    charts = (DeclaredChart("chart", ("services/a/values-prod.yaml",)),)
    config = Config(environments={"prod": DeclaredEnvironment(in_file("x"), charts=charts)})
    files = SERVICES | {"old/app.yaml": deployment("old"), "dev/app.yaml": deployment("toy")}
    paths = [problem.origin.path for problem in find(files, config=config).problems]
    assert paths == ["services/b/values-prod.yaml", "old/app.yaml"]


def test_a_duplicate_release_is_counted_and_reported(find):
    charts = tuple(DeclaredChart("chart", (f"services/{n}/values-prod.yaml",)) for n in "ab")
    found = find(SERVICES, config=declaring(charts=charts))
    assert found.replicas == {"live": {"api": 3, "api (2)": 4}}
    assert ["both are counted" in problem.message for problem in found.problems] == [True]
