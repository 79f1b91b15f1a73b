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
    (problem,) = find(FILES, config=declaring(**parts)).problems
    assert (problem.origin.path, problem.assumed) == ("poollint.yaml", "")


def test_what_is_excluded_is_not_reached_through_an_application(find):
    application = (
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n"
        "spec: {source: {path: mail}}\n"
    )
    files = chart("mail", "mail") | {"app.yaml": application}
    found = find(files, config=Config(exclude=("mail/",)))
    assert (found.replicas, found.problems) == ({"default": {}}, [])
