"""What callers give a deploy step, and servers whose chart or image is named elsewhere."""

import json

import pytest

from tests.deployments.test_deployers import API
from tests.support.environments import chart


@pytest.mark.needs("helm")
@pytest.mark.parametrize("is_action", [True, False])
def test_each_caller_gives_its_inputs(find, is_action):
    run = "helm upgrade ${{ inputs.name }} ${{ inputs.chart }} -f sizes/${{ inputs.stage }}.yaml"
    inputs, steps = {"name": {"default": "web"}, "chart": {}, "stage": {}}, [{"run": run}]
    if is_action:
        target, path = "./.github/actions/ship", ".github/actions/ship/action.yml"
        called = {"inputs": inputs, "runs": {"steps": steps}}
    else:
        target, path = "./.github/workflows/ship.yml", ".github/workflows/ship.yml"
        called = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"go": {"steps": steps}}}
    uses = [
        {"uses": target, "with": {"chart": "${{ env.CHART }}", **more}}
        for more in ({"stage": "prod"}, {"stage": "qa", "name": "trial"})
    ]
    jobs = {f"j{n}": {"steps": [use]} if is_action else use for n, use in enumerate(uses)}
    caller = {"env": {"CHART": "api"}, "jobs": jobs}
    text = json.dumps(called).replace('"on"', "on")  # bare, as people write it
    found = find(API | {path: text, ".github/workflows/cd.yml": json.dumps(caller)})
    assert found.replicas == {"prod": {"web": 8}, "qa": {"trial": 1}}


@pytest.mark.needs("helm")
def test_a_published_chart_is_found_by_the_name_that_it_declares(find):
    files = {"api/Chart.yaml": "apiVersion: v2\nname: orders-api\nversion: 1.0.0\n"}
    files["up.sh"] = "helm upgrade web acme/orders-api -f sizes/prod.yaml\n"
    assert find(API | files).replicas["prod"] == {"web?": 8}


def limits(report):
    return {each["name"]: each["max_connections"] for each in report["databases"]}


@pytest.mark.parametrize(
    ("chart", "values", "expected"),
    [
        (
            "postgresql",
            {"extendedConfiguration": "max_connections = 70"},
            {"shop/db-postgresql": 70},
        ),
        ("mariadb", {"configuration": "[mysqld]\nmax_connections=60"}, {"shop/db-mariadb": 60}),
        ("mysql", {"extraFlags": "--max-connections=50"}, {"shop/db-mysql": 50}),
        ("mysql", {"replicas": 1}, {}),
    ],
)
def test_a_remote_servers_values_give_its_limit(lint, chart, values, expected):
    script = f"helm upgrade db bitnami/{chart} -n shop -f db.yaml\n"
    assert limits(lint({"up.sh": script, "db.yaml": json.dumps({"primary": values})})) == expected


@pytest.mark.parametrize(
    "stream", [{"name": "store:1"}, {"name": "postgresql:13", "namespace": "openshift"}]
)
def test_a_trigger_gives_a_container_its_image(lint, stream):
    tags = [{"name": "1", "from": {"kind": "DockerImage", "name": "rhel8/postgresql-13"}}]
    env = [{"name": "POSTGRESQL_MAX_CONNECTIONS", "value": "40"}]
    change = {"containerNames": ["main"], "from": stream}
    pod = {"spec": {"containers": [{"name": "main", "image": " ", "env": env}]}}
    spec = {"template": pod, "triggers": [{"imageChangeParams": change}]}
    objects = [
        {"apiVersion": "image.openshift.io/v1", "kind": "ImageStream", "spec": {"tags": tags}},
        {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "spec": spec},
    ]
    template = {"apiVersion": "template.openshift.io/v1", "kind": "Template", "metadata": {}}
    template["objects"] = [each | {"metadata": {"name": "store"}} for each in objects]
    report = lint({"store.yaml": json.dumps(template)})
    assert (limits(report), report.findings("input-not-checked")) == ({"default/store": 40}, [])


def test_an_alert_on_the_limit_does_not_size_a_database(lint):
    rules = (
        "groups:\n- name: postgres\n  rules:\n  - expr: used / pg_settings_max_connections > 0.8\n"
    )
    files = {"up.sh": "helm upgrade db x/mysql -f db.yaml\n", "alerts.yaml": rules}
    report = lint(files | {"db.yaml": "primary: {extraFlags: --max-connections=50}"})
    assert "alerts.yaml" not in json.dumps(report)


@pytest.mark.needs("helm")
def test_a_helmfiles_default_environment_with_no_values_is_no_warning(lint):
    text = "environments:\n  default: {}\n  prod: {values: [{web: {pods: 3}}]}\n---\nreleases:\n"
    text += "- {name: web, chart: ./api, values: [{replicas: {{ .Values.web.pods }} }]}\n"
    report = lint(chart("api") | {"helmfile.yaml.gotmpl": text})
    assert {each["environment"] for each in report["workloads"]} == {"prod"}
    assert report.findings("input-not-checked") == []
