import pytest

from tests.support.environments import chart
from tests.support.manifests import deployment, hikari, manifest

API = chart("api") | {
    "api/prod.yaml": "replicas: 8\n",
    "api/qa.yaml": "replicas: 1\n",
    "api/.helmignore": "# Not YAML.\n.DS_Store\n# More.\n.git/\n",
}


@pytest.mark.needs("helm")
@pytest.mark.parametrize(
    ("before", "pods"),
    [("F=qa.yaml\nif true; then\n  F=prod.yaml\nfi\n", {1, 8}), ("", {1, 2, 8})],
)
def test_a_variable_stands_only_for_values_files_that_it_can_name(find, before, pods):
    found = find(API | {"deploy.sh": f'{before}helm upgrade web api -f "api/$F"\n'})
    assert {count for each in found.replicas.values() for count in each.values()} == pods
    assert not [problem for each in found.environments.values() for problem in each.problems]


@pytest.mark.parametrize(("pods", "is_listed"), [(0, False), (6, True)])
def test_a_script_that_only_stops_pods_is_not_unread(lint, pods, is_listed):
    script = f"kubectl scale deployment web --replicas={pods}\n"
    result = lint({"a.yaml": manifest(deployment("web", hikari())), "bin/scale.sh": script})
    assert bool(result["unread"]) == is_listed


@pytest.mark.needs("helm")
def test_a_script_s_name_gives_the_stage_that_nothing_else_does(find):
    script = "helm upgrade web api -n $SPACE --set replicas=5\n"
    assert find(chart("api") | {"production_deploy.sh": script}).replicas == {"prod": {"web": 5}}
