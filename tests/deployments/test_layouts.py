"""What stands beside a deployment, and what stands in for a part that is out of sight."""

import pytest

from tests.support.environments import chart
from tests.support.manifests import deployment, hikari, manifest, resource, template

POSTGRES = {"name": "db", "image": "postgres:16"}


def test_a_pod_with_no_name_is_not_deployed(lint):
    agent = {"apiVersion": "v1", "kind": "Pod", "metadata": {}, "spec": {"containers": [POSTGRES]}}
    assert not lint({"jenkins/agent.yaml": manifest(agent)})["databases"]


@pytest.mark.needs("helm")
def test_a_chart_s_profiles_are_alternatives(lint):
    profiles = {"production": 8, "local/k3s": 1, "local/kind": 3}
    values = {f"chart/profiles/{name}.yaml": f"replicas: {n}\n" for name, n in profiles.items()}
    pools = lint(chart("chart") | values)["pools"]
    assert len({each["workload"] for each in pools}) == 1
    assert len({each["environment"] for each in pools}) == len(pools) == 4


@pytest.mark.parametrize(("secret", "is_shared"), [("shop-db", True), ("shop-rds", False)])
def test_templates_of_one_directory_share_their_server(lint, secret, is_shared):
    def held(*objects):
        return manifest(resource("template.openshift.io/v1", "Template", "t", objects=[*objects]))

    api = deployment("api", hikari())
    url = api["spec"]["template"]["spec"]["containers"][0]["env"][0]
    url |= {"value": None, "valueFrom": {"secretKeyRef": {"name": secret, "key": "url"}}}
    server = resource("apps/v1", "StatefulSet", "db", spec={"template": template("db")})
    server["spec"]["template"]["spec"]["containers"] = [POSTGRES]
    databases = lint({"oc/api.yaml": held(api), "oc/db.yaml": held(server)})["databases"]
    terms = next(each["terms"] for each in databases if each["name"] == "shop/db")
    assert [each["certainty"] for each in terms] == ["assumed"] * is_shared


@pytest.mark.parametrize(("name", "peak"), [("keycloak", 3 * 75), ("orders", 4 * 75)])
@pytest.mark.parametrize("field", ["valuesObject", "values"])
def test_a_remote_chart_whose_values_size_a_pool_is_counted(lint, name, peak, field):
    size = "KC_DB_POOL_MAX_SIZE" if name == "keycloak" else "DB_POOL_SIZE"
    values = {
        "autoscaling": {"enabled": True, "maxReplicas": 3},
        "externalDatabase": {"host": "pg.example.com"},
        "extraEnvVars": [{"name": size, "value": "75"}],
    }
    source = {"repoURL": "https://charts.example.com", "chart": name, "targetRevision": "1.0.0"}
    spec = {
        "source": source | {"helm": {field: manifest(values) if field == "values" else values}},
        "destination": {},
    }
    result = lint(
        {"app.yaml": manifest(resource("argoproj.io/v1alpha1", "Application", "a", spec=spec))}
    )
    assert (result.peak, result.database["terms"][0]["certainty"]) == (peak, "assumed")
    assert not result.database["complete"]
