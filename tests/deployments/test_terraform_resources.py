"""Workloads and Helm releases that are written in Terraform."""

import pytest

from tests.support.environments import chart, deployment

API = """
variable "pods" {}
variable "password" {}
resource "kubernetes_config_map_v1" "api" {
  metadata { name = "api" }
  data = { SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE = 30 }
}
resource "kubernetes_deployment_v1" "api" {
  metadata { name = "api" }
  spec {
    replicas = var.pods
    selector { match_labels = { app = "api" } }
    strategy {
      rolling_update { max_surge = "2" }
    }
    template {
      metadata { labels = { app = "api" } }
      spec {
        container {
          name  = "api"
          image = "example/api"
          env_from {
            config_map_ref { name = kubernetes_config_map_v1.api.metadata[0].name }
          }
          dynamic "env" {
            for_each = { SPRING_DATASOURCE_URL = "jdbc:postgresql://db/shop", DEBUG = true }
            content {
              name  = env.key
              value = env.value
            }
          }
        }
      }
    }
  }
}
"""
LIMIT = {"poollint.yaml": "databases: {db: {hosts: [db], max_connections: 100}}\n"}


def calling(pods, more=""):
    call = f'module "api" {{\n  source = "../../api"\n  pods = {pods}\n{more}}}\n'
    return LIMIT | {"api/main.tf": API, "envs/prod/main.tf": call}


def test_a_deployment_is_counted_and_its_lines_are_found(lint):
    result = lint(calling(3))
    found = result.finding("fleet-over-budget")
    assert found["severity"] == "error"
    assert "150 connections" in found["message"]
    assert "envs/prod/main.tf" in str(found)
    assert not result.rules() & {"input-not-checked", "setting-invalid"}


def test_one_that_may_not_be_made_proves_nothing(lint):
    found = lint(calling(3, "  count = data.flag.on.value\n")).finding("fleet-over-budget")
    assert found["severity"] == "warning"


def test_one_that_is_not_made_is_not_counted(lint):
    assert not lint(calling(3, "  count = 0\n")).findings("fleet-over-budget")


def test_a_number_that_is_out_of_sight_is_unknown(lint):
    assert lint(calling("data.size.api.value")).rules() & {"value-unresolved", "replicas-unbounded"}


@pytest.mark.parametrize(
    ("type", "body"),
    [
        ("kubernetes_manifest", 'manifest = yamldecode(file("api.tftpl"))'),
        ("kubectl_manifest", 'yaml_body = templatefile("${path.module}/n.tftpl", { n = 4 })'),
        ("kubectl_manifest", f"yaml_body = <<-YAML\n{deployment(replicas='${2 + 2}')}  YAML"),
    ],
)
def test_a_whole_manifest(find, type, body):
    files = {"api.tftpl": deployment(replicas=4), "n.tftpl": deployment(replicas="${n}")}
    found = find(files | {"main.tf": f'resource "{type}" "api" {{\n  {body}\n}}\n'})
    assert found.replicas == {"default": {"api": 4}}


def test_a_manifest_that_is_out_of_sight_stays_unread(lint):
    body = 'yaml_body = format(data.x.y.z, { image = "a", replicas = 2 })'
    text = f'resource "kubectl_manifest" "a" {{\n  {body}\n}}\n'
    assert lint({"main.tf": text}).findings("input-not-checked")


@pytest.mark.needs("helm")
@pytest.mark.parametrize(
    "values",
    [
        'values = [file("${path.module}/big.yaml")]',
        "values = [yamlencode({ replicas = 7 })]",
        'values = [templatefile("n.yaml", { n = 7 })]',
        'set {\n name = "replicas"\n value = 7\n}',
        'set = [{ name = "replicas", value = "7" }]',
    ],
)
def test_a_release(find, values):
    release = f'resource "helm_release" "a" {{\n name = "api"\n chart = "../api"\n {values}\n}}\n'
    files = {"prod/big.yaml": "replicas: 7\n", "prod/n.yaml": "replicas: ${n}\n"}
    files = {path: text for path, text in files.items() if path[5:] in values}
    found = find(chart("api") | files | {"prod/main.tf": release})
    assert found.replicas == {"prod": {"api": 7}}


def test_a_reference_to_a_server_leads_to_it(lint):
    server = """
resource "google_sql_database_instance" "main" {
  database_version = "POSTGRES_16"
  settings {
    database_flags {
      name  = "max_connections"
      value = 100
    }
  }
}
"""
    api = API.replace("//db/", "//${google_sql_database_instance.main.private_ip_address}/")
    found = lint({"main.tf": server + api.replace("var.pods", "3")}).finding("fleet-over-budget")
    assert found["message"].startswith("google_sql_database_instance.main can be asked for 150")


def test_a_block_of_values_that_is_out_of_sight_leaves_the_release_to_pull(lint):
    release = """
resource "helm_release" "api" {
  name       = "api"
  repository = "oci://charts.invalid/shop"
  chart      = "api"
  values     = [templatefile("values.tpl", { mounts = data.disk.all.mounts })]
}
"""
    result = lint({"main.tf": release, "values.tpl": "mounts:\n${mounts}\n\nreplicas: 3\n"})
    assert "poollint pull" in result.finding("input-not-checked")["remedies"][0]


def test_releases_in_several_namespaces_do_not_repeat_their_roots_workloads(lint):
    release = """
resource "helm_release" "cache" {
  for_each   = toset(["production", "staging"])
  name       = "cache"
  namespace  = each.key
  repository = "oci://charts.invalid/shop"
  chart      = "redis"
}
"""
    result = lint(LIMIT | {"main.tf": API.replace("var.pods", "3") + release})
    assert result.finding("fleet-over-budget")["environments"] == ["default"]
