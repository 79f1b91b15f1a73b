"""From a repository of charts and overlays to the report."""

import pytest

from tests.support.environments import base, chart, cluster, deployment, overlay, scaled, settings
from tests.support.files import places

pytestmark = pytest.mark.needs("helm", "kustomize")

# Three services, two environments, and one database that all of them use.
MONOREPO = (
    chart(
        "orders/chart",
        "orders",
        values_staging="pool: 5\n",
        values_production="replicas: 4\npool: 12\n",
    )
    | chart("billing/chart", "billing", values_staging="replicas: 1\n", values_prod="replicas: 3\n")
    | base("mail/k8s/base", "mail")
    | overlay("mail/k8s/overlays/staging", scaled(1, "mail"))
    | overlay("mail/k8s/overlays/production")
    | {"platform/database.yaml": cluster(limit=130)}
)


def peaks(report):
    return {found["environment"]: found["peak_connections"] for found in report["databases"]}


def test_services_are_added_within_an_environment_and_never_across(lint):
    report = lint(MONOREPO)
    # With surge, prod is 5 × 12 + 4 × 10 + 3 × 10, and staging is 3 × 5 + 2 × 10 + 2 × 10.
    assert peaks(report) == {"prod": 130, "staging": 55, "default": 60}
    finding = report.finding("fleet-over-budget")
    assert (finding["severity"], finding["environment"], report.status) == ("error", "prod", 1)
    assert ("orders/chart/values-production.yaml", 2) in places(finding)


def test_all_that_a_report_says_of_a_chart_costs_one_more_render(lint, started):
    files = chart("api", values="replicas: 7\npool: 30\nhost: db-rw\n")
    files["api/templates/db.yaml"] = cluster()
    lines = places(lint(files).finding("fleet-over-budget"))
    assert lines == [("api/values.yaml", 2), ("api/values.yaml", 1), ("api/templates/db.yaml", 9)]
    assert started == ["helm", "helm"]
    assert places(lint({}).finding("fleet-over-budget")) == lines
    assert len(started) == 2
    moved = lint({"api/values.yaml": "# The same values.\n" + files["api/values.yaml"]})
    assert places(moved.finding("fleet-over-budget"))[0] == ("api/values.yaml", 3)


@pytest.mark.parametrize(("limit", "status"), [(137, 1), (138, 0)])
def test_the_shared_database_is_just_large_enough(lint, limit, status):
    assert lint(MONOREPO | {"platform/database.yaml": cluster(limit=limit)}).status == status


def test_a_workload_among_examples_is_not_passed_over_in_silence(lint):
    report = lint({"k8s/api.yaml": deployment(), "examples/a.yaml": deployment("a")})
    assert [note for note in report["notes"] if note.endswith(": examples")]


def test_env_selects_one_environment_in_any_spelling(lint):
    report = lint(MONOREPO, "--env", "stage")
    assert (peaks(report), report.status) == ({"staging": 55}, 0)


def test_stand_in_values_cannot_prove_an_error(lint):
    files = {path: text for path, text in MONOREPO.items() if "values-prod.yaml" not in path}
    report = lint(files | {"platform/database.yaml": cluster(limit=120)})
    assert peaks(report)["prod"] == 120
    assert report.finding("fleet-over-budget")["severity"] == "warning"


def test_an_overlay_that_does_not_build_fails_the_run_and_its_total_is_not_complete(lint):
    report = lint(MONOREPO | overlay("mail/k8s/overlays/production", "  - absent.yaml\n"))
    assert report.finding("input-not-checked")["severity"] == "error"
    complete = {found["environment"]: found["complete"] for found in report["databases"]}
    assert (complete["prod"], complete["staging"]) == (False, True)


def test_a_replica_count_given_at_install_time_is_unknown(lint):
    template = deployment(replicas='{{ required "how many?" .Values.count | int }}')
    files = chart("api") | {"api/templates/deployment.yaml": template, "db.yaml": cluster()}
    report = lint(files)
    assert (report.status, report.database["complete"]) == (0, False)


def test_example_secrets_do_not_merge_two_databases(lint):
    files = {}
    for name in ("orders", "billing"):
        reference = f"valueFrom: {{secretKeyRef: {{name: {name}, key: url}}}}"
        url = "jdbc:postgresql://db-rw:5432/shop"
        files[f"{name}/app.yaml"] = deployment(name).replace(f"value: {url}", reference)
        files[f"{name}/secret.example.yaml"] = settings("Secret", name, url=url)
    assert [found["peak_connections"] for found in lint(files)["databases"]] == [30, 30]


def test_a_file_that_a_generator_takes_in_is_not_read_again_by_itself(lint):
    generator = "configMapGenerator:\n  - name: c\n    files: [pgbouncer.ini]\n"
    ini = {"k8s/overlays/prod/pgbouncer.ini": "[databases]\n[pgbouncer]\npool_mode = frob\n"}
    assert lint(base() | overlay("k8s/overlays/prod", generator) | ini)["poolers"] == []


def test_declared_environments_replace_those_that_are_found(lint):
    config = """\
environments:
  live:
    paths: [platform]
    overlays: [mail/k8s/overlays/production]
    charts:
      - path: orders/chart
        values: [orders/chart/values-production.yaml]
        release: orders
        namespace: default
"""
    assert peaks(lint(MONOREPO | {"poollint.yaml": config})) == {"live": 90}


def test_fragments_that_a_build_merges_are_named_and_not_judged(lint):
    fragment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: app}\nspec: {replicas: 2}\n"
    result = lint({"pom.xml": "<project/>", "src/main/kubernetes/common.yml": fragment})
    assert result.rules() == set()
    assert "src/main/kubernetes" in result["notes"][0]


def test_a_workload_that_environments_share_is_read_with_each_ones_settings(lint):
    worker = deployment("worker").partition("          env:\n")[0]
    files = {"worker.yaml": worker + "          envFrom: [configMapRef: {name: env}]\n"}
    url = "jdbc:postgresql://db-rw/shop"
    for name, data in {
        "dev": {"A": 1},
        "prod": {"SPRING_DATASOURCE_URL": url},
        "qa": {"A": 1},
    }.items():
        files[f"{name}/all.yaml"] = f"{settings('ConfigMap', 'env', **data)}---\n{cluster()}"
    assert peaks(lint(files)) == {"dev": 0, "prod": 30, "qa": 0}
