"""Clusters that share a server, and declarations that hold in some environments."""

import json

import pytest

from tests.support.environments import deployment, header
from tests.support.files import places, run_cli, write

RDS = "core.abc123.eu-west-1.rds.amazonaws.com"
LIMIT = {"poollint.yaml": f"databases:\n  core: {{hosts: [{RDS}], max_connections: 208}}\n"}


def application(cluster, path):
    return header("argoproj.io/v1alpha1", "Application", f"api-{cluster}", "argocd") + (
        f"spec:\n  source: {{repoURL: x, path: {path}}}\n"
        f"  destination: {{name: {cluster}, namespace: shop}}\n"
    )


def in_clusters(host=RDS, **replicas):
    names = {key.replace("_", "-"): count for key, count in replicas.items()}
    return {f"envs/{n}/api.yaml": deployment("api", c, "shop", host) for n, c in names.items()}


def deployed(host=RDS, **replicas):
    names = [key.replace("_", "-") for key in replicas]
    applications = {f"argo/{n}.yaml": application(n, f"envs/{n}") for n in names}
    return in_clusters(host, **replicas) | applications


def peaks(result):
    return sorted(each["peak_connections"] for each in result["databases"])


def test_clusters_that_a_deployer_names_are_added_in_one_error(lint):
    result = lint(deployed(prod_eu=12, prod_us=8) | LIMIT)
    finding = result.finding("fleet-over-budget")
    assert finding["severity"] == "error"
    assert "250 connections (prod-eu 150, prod-us 100)" in finding["message"]
    assert [row["name"] for row in finding["working"][:2]] == [
        "shop/api in prod-eu",
        "shop/api in prod-us",
    ]
    assert {"envs/prod-eu/api.yaml", "envs/prod-us/api.yaml"} <= set(dict(places(finding)))
    assert result["databases"][0]["clusters"] == {"prod-eu": 150, "prod-us": 100}


def test_one_environment_still_sees_the_others_part(lint):
    assert lint(deployed(prod_eu=12, prod_us=8) | LIMIT, "--env", "prod-us").peak == 250


def test_clusters_known_only_by_name_are_added_as_a_guess_until_declared(lint):
    result = lint(in_clusters(prod_eu=12, prod_us=8) | LIMIT)
    assert result.finding("fleet-over-budget")["severity"] == "warning"
    declared = LIMIT["poollint.yaml"].replace("}", ", environments: [prod-*]}")
    assert lint({"poollint.yaml": declared}).finding("fleet-over-budget")["severity"] == "error"


@pytest.mark.parametrize(
    "files",
    [
        in_clusters(aws=12, gcp=8),
        in_clusters(prod=12, prod_ha=8),
        in_clusters("db.acme.example", prod=12, staging=8),
        deployed("db-rw", prod_eu=12, prod_us=8),
        deployed("db-rw.data.svc.cluster.local", prod_eu=12, prod_us=8),
    ],
)
def test_alternatives_and_servers_inside_clusters_are_never_added(lint, files):
    assert peaks(lint(files)) == [100, 150]


def test_a_workload_that_nothing_places_is_counted_once(lint):
    files = in_clusters(prod_eu=12, prod_us=8) | {"k8s/b.yaml": deployment("b", 4, "shop", RDS)}
    assert peaks(lint(files)) == [300, 300]


def test_a_client_out_of_sight_in_one_cluster_leaves_both_totals_open(lint):
    broken = {"envs/prod-us/b.yaml": "apiVersion: apps/v1\nkind: Deployment\nspec: [\n"}
    result = lint(deployed(prod_eu=2, prod_us=2) | LIMIT | broken)
    assert [each["complete"] for each in result["databases"]] == [False, False]


def test_what_fits_counts_every_cluster_that_reads_the_line(repo):
    files = {"app/api.yaml": deployment("api", 4, "shop", RDS)} | LIMIT
    write(repo, files | {f"argo/{n}.yaml": application(n, "app") for n in ("prod-eu", "prod-us")})
    rooms = json.loads(run_cli("budget", "--format", "json").out)["workloads"]
    assert [room["most_replicas"]["value"] for room in rooms] == [8, 8]  # 2 x (8 + 2) x 10 = 200


def test_traffic_is_spread_over_the_production_clusters(lint):
    def traffic(rate):
        return {"poollint.yaml": f"workloads:\n  shop/api: {{peak_rps: {rate}, hold_time: 40ms}}"}

    files = in_clusters(prod_eu=12, prod_us=6, staging=50)
    assert "pool-too-small" not in lint(files | traffic(2000)).rules()
    finding = lint(traffic(5400)).findings("pool-too-small")[0]
    assert "needs 12 connections per pod (216 in all)" in finding["message"]


def test_a_declaration_holds_only_in_its_environments(lint):
    config = """\
databases:
  live: {hosts: [db], max_connections: 500, environments: [prod-*]}
  trial: {hosts: [db], max_connections: 50, environments: [stage]}
workloads:
  shop/api:
    - {max_pods: 20, environments: [production-eu]}
    - {max_pods: 4}
"""
    result = lint(in_clusters("db", prod_eu=2, staging=2) | {"poollint.yaml": config})
    found = {e["name"]: (e["peak_connections"], e["max_connections"]) for e in result["databases"]}
    assert found == {"live": (250, 500), "trial": (50, 50)}


def test_of_two_ways_to_install_a_cluster_only_the_larger_is_added(lint):
    rivals = {
        f"envs/prod-us/{way}/api.yaml": deployment("api", count, "shop", RDS)
        for way, count in (("large", 8), ("small", 4))
    }
    result = lint(in_clusters(prod_eu=12) | rivals)
    assert {each["environment"]: each["peak_connections"] for each in result["databases"]} == {
        "prod-eu": 150 + 100,
        "prod-us/large": 100 + 150,
        "prod-us/small": 50 + 150,
    }


def test_one_managed_proxy_caps_all_the_clusters_together(lint):
    terraform = """
resource "aws_db_instance" "core" {
  identifier = "core"
  engine     = "postgres"
}
resource "aws_db_proxy" "gate" {
  name = "gate"
}
resource "aws_db_proxy_default_target_group" "gate" {
  db_proxy_name = aws_db_proxy.gate.name
  connection_pool_config {
    max_connections_percent = 50
  }
}
resource "aws_db_proxy_target" "gate" {
  db_proxy_name          = aws_db_proxy.gate.name
  db_instance_identifier = aws_db_instance.core.identifier
}
"""
    config = "databases: {core: {terraform: aws_db_instance.core, max_connections: 400}}"
    files = deployed("gate.proxy-abc123.eu-west-1.rds.amazonaws.com", prod_eu=12, prod_us=8)
    assert peaks(lint(files | {"main.tf": terraform, "poollint.yaml": config})) == [200, 200]
