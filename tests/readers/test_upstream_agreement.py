"""Settings that the real program treats otherwise than a first reading suggests."""

import json

import pytest

from poollint.catalogue.hops import mesh_cutoffs
from poollint.model.origin import in_file
from poollint.sources.manifests import objects_in
from tests.readers.clients.jvm.apps import PROPERTIES, RESOURCES, URL, only_pool, pom, read
from tests.support.files import run_cli


def client(name, host, size, user="app", kind="Deployment", **spec):
    env = {"URL": f"jdbc:postgresql://{host}/app", "USERNAME": user, "HIKARI_MAXIMUMPOOLSIZE": size}
    variables = [{"name": f"SPRING_DATASOURCE_{k}", "value": str(v)} for k, v in env.items()]
    template = {"spec": {"containers": [{"name": name, "image": "acme/a:1", "env": variables}]}}
    group = "apps/v1" if kind == "Deployment" else "argoproj.io/v1alpha1"
    return manifest(
        group, kind, name, **{"strategy": {"type": "Recreate"}, **spec}, template=template
    )


def manifest(version, kind, name, **spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def cluster(**spec):
    return manifest("postgresql.cnpg.io/v1", "Cluster", "db", **spec)


@pytest.fixture
def check(tmp_path):
    def run(*objects, terraform=""):
        (tmp_path / "all.yaml").write_text("\n---\n".join(map(json.dumps, objects)))
        (tmp_path / "main.tf").write_text(terraform)
        arguments = ["check", str(tmp_path), "--format", "json", "--no-cache"]
        return json.loads(run_cli(*arguments)[1])

    return run


def over_budget(report):
    return [each["severity"] for each in report["findings"] if each["rule"] == "fleet-over-budget"]


@pytest.mark.parametrize(("size", "found"), [(61, []), (62, ["error"])])
def test_three_services_share_two_servers(check, size, found):
    clients = (client(name, f"db-{name}", size) for name in ("rw", "ro", "r"))
    assert over_budget(check(cluster(instances=2), *clients)) == found


@pytest.mark.parametrize(
    ("role", "found"),
    [
        ({}, ["error"]),
        ({"name": "other"}, []),
        ({"superuser": True}, []),
        ({"connectionLimit": -1}, []),
    ],
)
def test_a_roles_limit(check, role, found):
    managed = {"roles": [{"name": "app", "connectionLimit": 20} | role]}
    assert over_budget(check(cluster(managed=managed), client("a", "db-rw", 21))) == found


@pytest.mark.parametrize(("shrinks", "found"), [(False, ["error"]), (True, ["warning"])])
def test_a_stable_set_that_shrinks_proves_no_doubling(check, shrinks, found):
    canary = {"trafficRouting": {"nginx": {}}, "dynamicStableScale": shrinks}
    rollout = client("a", "db-rw", 6, kind="Rollout", replicas=10, strategy={"canary": canary})
    assert over_budget(check(cluster(), rollout)) == found


@pytest.mark.parametrize(
    ("value", "limit"),
    [("max(40, 7 % 4)", 40), ("1.0 == 1 ? 30 : 9", 30), ("!(2 >= 3) ? ceil(41 / 2) : 9", 21)],
)
def test_a_nested_aurora_parameter_group(check, value, limit):
    terraform = f"""module "orders" {{
      source = "terraform-aws-modules/rds-aurora/aws"
      name = "orders"
      engine = "aurora-postgresql"
      db_parameter_group = {{ parameters = [{{ name = "max_connections", value = {value} }}] }}
    }}"""
    report = check(client("a", "orders.cluster-x.eu.rds.amazonaws.com", 50), terraform=terraform)
    assert f'"max_connections": {limit},' in json.dumps(report)
    assert over_budget(report) == ["error"]


SIZE = "quarkus.datasource.jdbc.max-size"


@pytest.mark.parametrize(
    ("lines", "size", "is_known"),
    [
        (f"quarkus.config.profile.parent=base\n%base.{SIZE}=8", 8, True),
        (f"quarkus.config.profile.parent=base\n%base.{SIZE}=8\n%prod.{SIZE}=9", 9, True),
        ("quarkus.config.locations=more.properties", 6, True),
        ("quarkus.config.locations=/absent.properties", 3, False),
        ("quarkus.kubernetes-config.enabled=true", 3, False),
    ],
)
def test_other_sources_of_quarkus(lines, size, is_known):
    files = {
        "pom.xml": pom("io.quarkus:quarkus-jdbc-postgresql:3.20.0", boot=None),
        PROPERTIES: f"quarkus.datasource.jdbc.url={URL}\n{SIZE}=3\n{lines}",
        RESOURCES + "more.properties": f"{SIZE}=6",
    }
    found = only_pool(read(files)).size
    assert (found.value, found.is_known) == (size, is_known)


@pytest.mark.parametrize(("port", "limits"), [(5432, [60_000]), (3306, [600_000]), (6432, [])])
def test_a_ports_policy_in_istio_inherits_nothing(port, limits):
    def idle(time):
        return {"connectionPool": {"tcp": {"idleTimeout": time}}}

    ports = [{"port": {"number": 5432}} | idle("1m"), {"port": {"number": 6432}}]
    policy = idle("10m") | {"portLevelSettings": ports}
    document = manifest("networking.istio.io/v1", "DestinationRule", "db", trafficPolicy=policy)
    (rule,) = objects_in(document, in_file("mesh.yaml"))
    assert [each.limit.value for each in mesh_cutoffs(rule, port, "")] == limits


@pytest.mark.parametrize(
    ("traffic", "is_assumed"), [({"latestRevision": True}, False), ({"revisionName": "a-1"}, True)]
)
def test_knatives_limit_is_for_one_revision(check, traffic, is_assumed):
    template = client("a", "db-rw", 50)["spec"]["template"]
    template["metadata"] = {"annotations": {"autoscaling.knative.dev/max-scale": "3"}}
    service = manifest(
        "serving.knative.dev/v1", "Service", "a", template=template, traffic=[traffic]
    )
    assert over_budget(check(cluster(), service)) == ["warning" if is_assumed else "error"]
