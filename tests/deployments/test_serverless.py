"""Cloud Run, ECS and Container Apps services in Terraform."""

import pytest

SQL = """
resource "google_sql_database_instance" "main" {
  name = "main"
  database_version = "POSTGRES_16"
  settings { tier = "db-g1-small" }
}
"""
SETTINGS = """
locals {
  env = { SPRING_DATASOURCE_URL = "jdbc:postgresql://localhost/shop", UNUSED = "" }
}
"""
ENV = """
      dynamic "env" {
        for_each = { for k, v in local.env : k => v if v != "" }
        content {
          name  = env.key
          value = env.value
        }
      }
"""
RUN = f"""
resource "google_cloud_run_v2_service" "api" {{
  name = "api"
  %s
  template {{
    %s
    volumes {{
      cloud_sql_instance {{ instances = [google_sql_database_instance.main.connection_name] }}
    }}
    containers {{
      image = "acme/api"
      {ENV}
    }}
  }}
}}
"""
ECS = """
resource "aws_ecs_task_definition" "api" {
  family = "api"
  container_definitions = %s
}
resource "aws_ecs_service" "api" {
  name = "api"
  task_definition = aws_ecs_task_definition.api.arn
  desired_count = 2
}
"""
ENCODED = """jsonencode([{
    name = "api", image = "acme/api"
    environment = [for k, v in local.env : { name = k, value = v }]
  }])"""
WRITTEN = """<<END
[{"name": "api", "image": "acme/api", "environment": [
%{ for k, v in local.env ~}
  %{ if v != "" }{"name": "${k}", "value": "${v}"},%{ else }%{ endif }
%{ endfor ~}
  {"name": "A", "value": "b"}]}]
END"""
TARGET = """
resource "aws_appautoscaling_target" "api" {
  resource_id = "service/main/${aws_ecs_service.api.name}"
  max_capacity = 6
}
"""
SEVEN = "scaling { max_instance_count = 7 }"


@pytest.mark.parametrize(("service", "revision", "peak"), [(SEVEN, "", 70), ("", SEVEN, 140)])
def test_cloud_run_is_counted_against_its_instance(lint, service, revision, peak):
    result = lint({"main.tf": SQL + SETTINGS + RUN % (service, revision)})
    assert (result.peak, result.database["max_connections"]) == (peak, 50)
    assert result.finding("fleet-over-budget")["severity"] == "warning"
    assert not result["unread"]


def test_cloud_run_with_no_maximum_has_its_default(lint):
    result = lint({"main.tf": SQL + SETTINGS + RUN % ("", "")})
    assert result.pool["peak_pods"] == 200
    assert not result.findings("replicas-unbounded")
    finding = result.finding("fleet-over-budget")
    assert any("default of 100 instances" in why for why in finding["assumptions"])
    assert any("set max_instance_count to 2" in each for each in finding["remedies"])


def test_a_remedy_names_terraform_s_own_argument(lint):
    limit = {"poollint.yaml": "databases: {db: {hosts: [db], max_connections: 100}}\n"}
    result = lint(limit | {"main.tf": SETTINGS.replace("localhost", "db") + ECS % ENCODED + TARGET})
    remedies = result.finding("fleet-over-budget")["remedies"]
    assert any("set max_capacity to 4" in each for each in remedies)


@pytest.mark.parametrize("containers", [ENCODED, WRITTEN])
@pytest.mark.parametrize(("more", "peak"), [("", 40), (TARGET, 120)])
def test_ecs_doubles_during_a_deployment(lint, containers, more, peak):
    result = lint({"main.tf": SETTINGS.replace("localhost", "db") + ECS % containers + more})
    assert result.peak == peak
    assert not result["unread"]


def test_containers_that_are_out_of_sight_are_said_to_be(lint):
    text = ECS % 'data.external.made.result\n  # postgres\n  image = "a"'
    assert lint({"main.tf": text})["unread"]


def test_a_container_app_has_ten_replicas_unless_it_says(lint):
    template = f'template {{\n container {{\n image = "acme/api"\n{ENV}}}\n}}'
    app = f'resource "azurerm_container_app" "api" {{\n name = "api"\n {template}\n}}\n'
    assert lint({"main.tf": SETTINGS.replace("localhost", "db") + app}).peak == 200


def test_a_limit_that_is_a_variables_default_is_assumed(lint):
    service = RUN % (SEVEN.replace("7", "var.most"), "")
    result = lint({"main.tf": SQL + SETTINGS + service + 'variable "most" { default = 7 }\n'})
    assert "var.most keeps its default" in result.finding("fleet-over-budget")["assumptions"]
