"""From a client's host to the server that a container, an operator or Terraform defines."""

import pytest

from tests.support.files import places
from tests.support.manifests import deployment, hikari, manifest, resource, service, template

RDS = """
resource "aws_db_instance" "orders" {
  identifier     = "orders"
  engine         = "postgres"
  instance_class = "db.t3.small"
}
"""
CLOUD_SQL = """
resource "google_sql_database_instance" "main" {
  name             = "shop"
  database_version = "POSTGRES_16"
  settings {
    tier = "db-f1-micro"
    database_flags {
      name  = "max_connections"
      value = "60"
    }
  }
}
"""
AZURE = """
resource "azurerm_postgresql_flexible_server" "main" {
  name     = "shop"
  sku_name = "GP_Standard_D2s_v3"
}
resource "azurerm_postgresql_flexible_server_configuration" "pooler" {
  server_id = azurerm_postgresql_flexible_server.main.id
  name      = "pgbouncer.enabled"
  value     = "true"
}
"""


def client(host, size, **fields):
    return deployment("web", hikari(size, host), surge=0, **fields)


def severity(report):
    return [finding["severity"] for finding in report.findings("fleet-over-budget")]


@pytest.mark.parametrize(("size", "severities"), [(92, []), (93, ["error"])])
def test_a_stock_server_that_is_handed_its_own_url(lint, size, severities):
    env = {"POSTGRES_PASSWORD": "x", "DATABASE_URL": "postgres://app@db/shop"}
    server = deployment("db", env, image="postgres:16")
    report = lint({"all.yaml": manifest(server, service("db"), client("db", size))})
    assert (report.peak, severity(report)) == (size, severities)


@pytest.mark.parametrize(("size", "severities"), [(92, []), (93, ["warning"]), (193, ["error"])])
def test_two_replicas_behind_one_service(lint, size, severities):
    cluster = resource("postgresql.cnpg.io/v1", "Cluster", "db", spec={"instances": 3})
    assert severity(lint({"all.yaml": manifest(cluster, client("db-ro", size))})) == severities


@pytest.mark.parametrize(("key", "peak"), [("jdbc-uri", 50), ("pgbouncer-jdbc-uri", 2 * 20 + 2)])
def test_crunchys_secret_leads_to_the_server_or_the_pooler_by_its_key(lint, key, peak):
    spec = {"instances": [{}], "proxy": {"pgBouncer": {}}}
    cluster = resource(
        "postgres-operator.crunchydata.com/v1beta1", "PostgresCluster", "db", spec=spec
    )
    url = {"SPRING_DATASOURCE_URL": {"secretKeyRef": {"name": "db-pguser-db", "key": key}}}
    report = lint({"all.yaml": manifest(cluster, deployment("web", hikari(50) | url, surge=0))})
    assert (report.database["name"], report.peak) == ("shop/db", peak)


@pytest.mark.parametrize(("size", "severities"), [(166, []), (167, ["warning"])])
def test_a_limit_derived_from_terraform_only_warns(lint, size, severities):
    host = "orders.c9akciq32.eu-west-1.rds.amazonaws.com"
    report = lint({"infra/db.tf": RDS, "web.yaml": manifest(client(host, size))})
    assert (report.database["name"], severity(report)) == ("aws_db_instance.orders", severities)


def test_a_declaration_ties_an_alias_to_a_resource(lint):
    config = "databases: {db: {hosts: [orders.db.internal], terraform: aws_db_instance.orders}}"
    files = {"db.tf": RDS, "web.yaml": manifest(client("orders.db.internal", 10))}
    assert lint(files).database["max_connections"] is None
    assert lint({"poollint.yaml": config}).database["max_connections"] == 180
    stale = lint({"poollint.yaml": config.replace(".orders}", ".order}")}).finding(
        "declaration-stale"
    )
    assert stale["remedies"] == ["name one of aws_db_instance.orders"]


def test_localhost_beside_the_cloud_sql_proxy_is_its_instance(lint):
    web = client("127.0.0.1:5432", 53)
    proxy = template(
        "proxy",
        image="gcr.io/cloud-sql-connectors/cloud-sql-proxy:2",
        args=["acme:europe-west1:shop"],
    )
    web["spec"]["template"]["spec"]["containers"] += proxy["spec"]["containers"]
    finding = lint({"db.tf": CLOUD_SQL, "web.yaml": manifest(web)}).finding("fleet-over-budget")
    assert finding["severity"] == "error"
    assert ("db.tf", 9) in places(finding)


@pytest.mark.parametrize(("port", "peak"), [(5432, 400), (6432, 50)])
def test_azures_port_chooses_the_server_or_its_pgbouncer(lint, port, peak):
    web = client(f"shop.postgres.database.azure.com:{port}", 400)
    report = lint({"db.tf": AZURE, "web.yaml": manifest(web)})
    assert (report.peak, report.database["max_connections"]) == (peak, 859)


@pytest.mark.parametrize("order", [1, -1])
def test_a_script_beside_the_server_is_no_second_server(lint, order):
    server = deployment("db", image="postgres:16", args=["-c", "max_connections=40"])
    helper = {"name": "updater", "image": "postgres:16", "ports": [{"containerPort": 5432}]}
    helper["command"] = ["sh", "-c", "until pg_isready; do sleep 1; done; sh /setup.sh; sleep 9d"]
    pod = server["spec"]["template"]["spec"]
    pod["containers"] = [*pod["containers"], helper][::order]
    report = lint(
        {"all.yaml": manifest(server, service("db"), deployment("web", hikari(30, "db")))}
    )
    assert report.database["max_connections"] == 40
    assert report.finding("fleet-over-budget")["severity"] == "error"


def test_a_stage_s_variable_file_serves_its_regions(lint):
    group = """
variable "limit" {}
resource "aws_db_parameter_group" "tuned" {
  parameter {
    name  = "max_connections"
    value = var.limit
  }
}"""
    server = RDS.replace(
        "  engine ", "  parameter_group_name = aws_db_parameter_group.tuned.name\n  engine "
    )
    files = {
        "infra/db.tf": server + group,
        "infra/prod.tfvars": "limit = 400",
        "infra/dev.tfvars": "limit = 50",
    }
    for name in ("prod-use1", "dev"):
        files[f"envs/{name}/web.yaml"] = manifest(
            client("orders.c9akciq32.us-east-1.rds.amazonaws.com", 5)
        )
    limits = {each["environment"]: each["max_connections"] for each in lint(files)["databases"]}
    assert limits == {"prod-use1": 400, "dev": 50}
