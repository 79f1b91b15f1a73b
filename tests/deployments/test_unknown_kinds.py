"""What connects to a database through a kind that is not read leaves its total open."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, manifest, resource

SHOP = cluster(name="orders"), deployment("api", hikari(host="orders-rw"))
MAIL = cluster(name="letters", namespace="mail"), deployment("api", hikari(), namespace="mail")
SQL = "postgresql.sql.crossplane.io/v1alpha1"
MARIADB = "k8s.mariadb.com/v1alpha1", "MariaDB"
XTRADB = "pxc.percona.com/v1", "PerconaXtraDBCluster"


def task(**step):
    return resource("tekton.dev/v1", "Task", "t", "ci", spec={"steps": [{"image": "t:1", **step}]})


def workflow(**container):
    spec = {"workflowSpec": {"templates": [{"container": {"image": "t:1", **container}}]}}
    return resource("argoproj.io/v1alpha1", "CronWorkflow", "w", spec=spec)


def outcome(result, name):
    found = [each for each in result["findings"] if each["rule"] == "input-not-checked"]
    (database,) = (each for each in result["databases"] if each["name"] == name)
    return [each["severity"] for each in found], database["complete"]


@pytest.mark.parametrize(
    "unknown",
    [
        resource(SQL, "ProviderConfig", "p", spec={"credentials": {"connectionSecretRef": {}}}),
        resource(SQL, "Grant", "g", "ops", spec={"forProvider": {"role": "reader"}}),
        task(env=[{"name": "PGHOST", "value": "orders-rw.shop.svc"}]),
        task(script="psql -h orders-rw.shop -f fix.sql"),
        workflow(args=["--server=orders-rw"]),
        workflow(envFrom=[{"secretRef": {"name": "settings"}}]),
        resource("a.example/v1", "Feed", "f", "ops", spec={"database.hostname": "orders-rw.shop"}),
    ],
)
def test_it_is_listed(lint, unknown):
    result = lint({"a.yaml": manifest(*SHOP, *MAIL, unknown)})
    assert outcome(result, "shop/orders") == (["warning"], False)


@pytest.mark.parametrize(
    "idle",
    [
        task(env=[{"name": "DATABASE_URL", "value": "postgres://test@localhost/test"}]),
        task(script="make orders", envFrom=[{"secretRef": {"name": "registry"}}]),
        resource("cert-manager.io/v1", "Certificate", "c", spec={"dnsNames": ["orders-rw"]}),
        resource("postgresql.cnpg.io/v1", "Backup", "b", spec={"cluster": {"name": "orders"}}),
    ],
)
def test_a_mention_is_no_connection(lint, idle):
    assert outcome(lint({"a.yaml": manifest(*SHOP, idle)}), "shop/orders") == ([], True)


@pytest.mark.parametrize("proxy", ["apart", "maxScale", "proxysql"])
def test_an_operator_s_proxy_is_listed(lint, proxy):
    kind, host = (XTRADB, "sql-haproxy") if proxy == "proxysql" else (MARIADB, "sql")
    objects = [resource(*kind, "sql", spec={proxy: {"enabled": True}})]
    if proxy == "apart":
        objects += [resource(MARIADB[0], "MaxScale", "m", spec={"mariaDbRef": {"name": "sql"}})]
    client = deployment("api", {"DATABASE_URL": f"mysql://{host}/a", "DB_POOL_SIZE": 3})
    result = lint({"a.yaml": manifest(*objects, client)})
    assert outcome(result, "shop/sql") == (["warning"], False)
