"""Names that mention a stage, and kinds that mention pods, without being what they seem."""

import pytest

from tests.support.environments import chart
from tests.support.manifests import deployment, hikari, manifest, resource

SERVICES = {f"{name}/app.yaml": manifest(deployment(name, hikari())) for name in "abc"}


def environments(result):
    return {each["environment"] for each in result["pools"]}


@pytest.mark.parametrize(
    ("folder", "name", "expected"),
    [
        ("search-qa", "search", "default"),
        ("shop/staging-api", "search", "default"),
        ("k8s/qa", "search", "qa"),
        ("search-prod", "search", "prod"),
    ],
)
def test_one_service_s_folder_does_not_name_the_repository(lint, folder, name, expected):
    result = lint(SERVICES | {f"{folder}/app.yaml": manifest(deployment(name, hikari()))})
    assert (environments(result), result.peak) == ({expected}, 80)


def test_a_stage_s_copy_of_a_service_keeps_its_name(lint):
    result = lint(SERVICES | {"a-qa/app.yaml": manifest(deployment("a", hikari(3)))})
    assert "qa" in environments(result)


@pytest.mark.needs("helm")
@pytest.mark.parametrize(("name", "environment"), [("kind-api", "kind"), ("api-prod", "prod")])
def test_values_may_be_named_for_their_chart_and_environment(lint, name, environment):
    charts = chart("helm/api") | chart("helm/mail", "mail")
    result = lint(charts | {f"helm/{name}.yaml": "replicas: 3\n"})
    assert environments(result) == {"default", environment}


def test_a_crossplane_provider_s_settings_are_no_workload(lint):
    pod = {"containers": [{"name": "runtime", "env": [{"name": "PGHOST", "value": "postgres"}]}]}
    spec = {"deploymentTemplate": {"spec": {"template": {"spec": pod}}}}

    def rules(group):
        settings = resource(f"{group}/v1", "DeploymentRuntimeConfig", "sql", spec=spec)
        return lint(SERVICES | {"sql.yaml": manifest(settings)}).rules()

    assert "input-not-checked" in rules("example.com") - rules("pkg.crossplane.io")


@pytest.mark.parametrize(("sign", "unread"), [("==", []), (":", ["tidy"])])
def test_a_script_that_only_looks_for_a_kind_deploys_nothing(lint, sign, unread):
    script = f"#!/bin/sh\napply '.kind{sign}\"StatefulSet\"'\napply 'image: busybox'\n"
    assert [each["path"] for each in lint(SERVICES | {"tidy": script})["unread"]] == unread


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_comment_ends_with_its_line(lint, end):
    script = f"# Ships it{end}apply 'kind: StatefulSet'{end}apply 'image: busybox'{end}"
    assert [each["path"] for each in lint(SERVICES | {"ship": script})["unread"]] == ["ship"]
