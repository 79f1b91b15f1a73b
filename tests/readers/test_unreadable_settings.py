"""Settings that do not parse are named, and never taken to be absent."""

import pytest

from tests.support.manifests import manifest

BROKEN = "bootstrap:\n  dcs: [\n    max_connections: 300\n"
URL = "postgres://pg.example.com/a"


def pod(image, env=None, path="/etc/app/config.yaml", text=None):
    directory, _, name = path.rpartition("/")
    container = {
        "name": "main",
        "image": image,
        "env": [{"name": key, "value": value} for key, value in (env or {}).items()],
        "volumeMounts": [{"name": "settings", "mountPath": directory}] if text else [],
    }
    spec = {
        "containers": [container],
        "volumes": [{"name": "settings", "configMap": {"name": "c"}}],
    }
    files = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}
    body = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "main"}, "spec": spec}
    return {"pod.yaml": manifest(body, files | {"data": {name: text or ""}})}


@pytest.mark.parametrize(
    "files, said",
    [
        (pod("patroni", path="/etc/patroni.yml", text=BROKEN), "patroni.yml was not checked: bad"),
        (pod("spilo", {"SPILO_CONFIGURATION": BROKEN}), "SPILO_CONFIGURATION was not checked: bad"),
        (pod("dexidp/dex", path="/etc/dex/config.yaml", text="{{ if .A }}\na: b\n"), "a template"),
        (
            pod("grafana/grafana", path="/etc/grafana/grafana.ini", text="[database\n"),
            "lacks its ]",
        ),
        (pod("acme/app", text=f"database:\n\turl: {URL}\n"), "line 2 is indented with a tab"),
        (pod("acme/app", path="/config/application.yml", text=f"spring: [{URL}"), "bad YAML"),
        (pod("acme/app", path="/app/db.json", text=f'{{"url": "{URL}"'), "not valid JSON"),
        (pod("acme/app", text=f'database: {{\n  url: "{URL}"\n  driverClass: a\n'), "bad YAML"),
    ],
)
def test_a_text_that_does_not_parse_is_named_once(lint, files, said):
    report = lint(files)
    finding = report.finding("input-not-checked")
    assert said in finding["message"]
    assert (finding["severity"], finding["locations"][0]["path"]) == ("warning", "pod.yaml")


def test_its_workload_may_be_a_client(lint):
    report = lint(pod("acme/app", text=f"database: [\n  url: {URL}\n"))
    assert [each["status"] for each in report["workloads"]] == ["possible client"]


@pytest.mark.parametrize("image, text", [("acme/app", "colours: [\n"), ("nginx", f"db: [{URL}")])
def test_a_file_that_cannot_bear_on_a_pool_is_left_alone(lint, image, text):
    assert not lint(pod(image, text=text))["findings"]


@pytest.mark.parametrize("line, size", [("max_open_conn: 30", 30), ("max_open_conn 30", None)])
def test_a_line_with_no_equals_sign_is_not_the_default(lint, line, size):
    text = f"[database]\ntype = postgres\nhost = pg.example.com\n{line}\n"
    report = lint(pod("grafana/grafana", path="/etc/grafana/grafana.ini", text=text))
    assert report.pool["max_size"] == size
    assert ("value-unresolved" in report.rules()) == (size is None)


@pytest.mark.parametrize("kind", ["psotgres", "cockroach", "sqllite3"])
def test_an_unknown_engine_is_named_and_its_pool_is_assumed(lint, kind):
    text = f"[database]\ntype = {kind}\nhost = pg.example.com\nmax_open_conn = 900\n"
    report = lint(pod("grafana/grafana", path="/etc/grafana/grafana.ini", text=text))
    finding = report.finding("input-not-checked")
    assert "database.type was not checked: it names no known kind" in finding["message"]
    assert report.pool["max_size"] == 900
    assert {each["severity"] for each in report["findings"]} <= {"warning", "info"}


@pytest.mark.parametrize(
    "image, name, value",
    [
        ("n8nio/n8n", "DB_TYPE", "psql"),
        ("temporalio/server", "DB", "psql12"),
        ("vaultwarden/server", "DATABASE_URL", "postgres//u:hunter2@localhost/a"),
        ("miniflux/miniflux", "DATABASE_URL", "pg.example.com/a"),
        ("nocodb/nocodb", "NC_DB", "gp://pg.example.com?p=hunter2"),
    ],
)
def test_an_unknown_engine_or_address_is_named_once_with_no_host(lint, image, name, value):
    report = lint(pod(image, {name: value}))
    assert f"{name} was not checked" in report.finding("input-not-checked")["message"]
    assert "hunter2" not in str(report["findings"])


@pytest.mark.parametrize(
    "image, name, value",
    [
        ("grafana/grafana", "GF_DATABASE_TYPE", "sqlite3"),
        ("keycloak/keycloak", "KC_DB", "dev-mem"),
        ("kong", "KONG_DATABASE", "off"),
        ("treeverse/lakefs", "LAKEFS_DATABASE_TYPE", "dynamodb"),
        ("authelia/authelia", "AUTHELIA_STORAGE_LOCAL_PATH", "/config/db"),
        ("vaultwarden/server", "DATABASE_URL", "data/vault.db"),
        ("drone/drone", "DRONE_DATABASE_DATASOURCE", "/data/core"),
        ("oryd/kratos", "DSN", "memory"),
        ("rancher/kine", "KINE_ENDPOINT", "nats://nats:4222"),
        ("rundeck/rundeck", "RUNDECK_DATABASE_URL", "jdbc:h2:file:/data/db"),
    ],
)
def test_a_store_that_is_no_sql_server_is_left_alone(lint, image, name, value):
    report = lint(pod(image, {name: value}))
    assert not report["findings"]
    assert [each["status"] for each in report["workloads"]] == ["not a client"]


def test_a_path_is_no_store_for_a_product_that_needs_a_server(lint):
    image = "mattermost/mattermost-team-edition:11.0"
    assert lint(pod(image, {"MM_CONFIG": "/etc/config.json"})).pool["max_size"] == 100


def test_a_yaml_key_with_no_space_after_its_colon_is_not_the_default(lint):
    text = "bootstrap:\n  dcs:\n    postgresql:\n      parameters:\n        max_connections:300\n"
    assert lint(pod("spilo", {"SPILO_CONFIGURATION": text})).database["max_connections"] is None


@pytest.mark.parametrize(
    "version, kind, spec",
    [
        ("postgresql.cnpg.io/v1", "Cluster", {"postgresql": {"parameters": "max_connections=300"}}),
        ("acid.zalan.do/v1", "postgresql", {"postgresql": {"parameters": ["max_connections=300"]}}),
        (
            "postgres-operator.crunchydata.com/v1beta1",
            "PostgresCluster",
            {"patroni": {"dynamicConfiguration": "postgresql: {}"}},
        ),
    ],
)
def test_an_operator_s_parameters_that_are_no_mapping_hide_its_limit(lint, version, kind, spec):
    body = {"apiVersion": version, "kind": kind, "metadata": {"name": "pg"}, "spec": spec}
    report = lint({"pg.yaml": manifest(body)})
    assert "is not a mapping" in report.finding("input-not-checked")["message"]
    assert report.database["max_connections"] is None


@pytest.mark.parametrize(
    "text",
    ["[mysqld]\nmax_connections: 500", "[mysqld\nmax_connections=500", "max-connections=500"],
)
def test_a_garbled_limit_in_mysql_s_file_is_not_the_default(lint, text):
    files = pod("mysql:8", path="/etc/mysql/conf.d/limits.cnf", text=text)
    assert lint(files).database["max_connections"] is None


@pytest.mark.parametrize(("value", "size"), [("<value 30</value>", None), ("<value/>", 10)])
def test_a_garbled_property_in_xml_is_not_the_default(lint, value, size):
    text = "<name>javax.jdo.option.ConnectionURL</name><value>jdbc:postgresql://pg/h</value>"
    text += f"<name>datanucleus.connectionPool.maxPoolSize</name>{value}"
    pools = lint(pod("apache/hive", path="/conf/hive-site.xml", text=text))["pools"]
    assert pools[0]["max_size"] == size


def test_json_may_have_comments_and_tabs(lint):
    text = f'{{\n\t// main\n\t"database": {{"url": "{URL}", "pool_size": 7}}\n}}'
    assert lint(pod("acme/app", path="/app/db.json", text=text)).pool["max_size"] == 7
