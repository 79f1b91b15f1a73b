"""What is true but leaves nothing to do is info, and the totals still say what they lack."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, manifest, resource, template

LIMIT = "database-limit-unknown"


def levels(result, rule):
    return sorted(each["severity"] for each in result.findings(rule))


def hidden(name, size):
    url = {"secretKeyRef": {"name": f"{name}-db", "key": "url"}}
    return deployment(name, hikari(size) | {"SPRING_DATASOURCE_URL": url}, surge=0)


def chart(*objects):
    return {
        "api/Chart.yaml": "apiVersion: v2\nname: api\nversion: 1.0.0\n",
        "api/templates/all.yaml": manifest(*objects),
    }


@pytest.mark.parametrize(("size", "level"), [(20, "info"), (21, "warning")])
def test_a_peak_that_any_server_accepts_needs_no_limit(lint, size, level):
    result = lint({"k8s.yaml": manifest(deployment("api", hikari(size), surge=0))})
    assert levels(result, LIMIT) == [level] and result.database["max_connections"] is None


def test_a_level_that_is_set_holds_for_a_small_peak(lint):
    files = {"poollint.yaml": f"rules: {{{LIMIT}: warning}}\n"}
    assert levels(lint(files | {"k8s.yaml": manifest(hidden("api", 2))}), LIMIT) == ["warning"]


def test_small_pools_whose_hosts_are_out_of_sight_may_share_a_server(lint):
    result = lint({"k8s.yaml": manifest(hidden("a", 10), hidden("b", 12), hidden("c", 10))})
    (warning,) = (each for each in result.findings(LIMIT) if each["severity"] == "warning")
    assert "b-db" in warning["subject"]


@pytest.mark.needs("helm")
@pytest.mark.parametrize(
    ("size", "values", "level"),
    [(92, "values", "info"), (93, "values", "warning"), (30, "values-prod", "warning")],
)
def test_a_published_chart_is_held_against_a_stock_server(lint, size, values, level):
    result = lint(chart(hidden("api", size)) | {f"api/{values}.yaml": "a: b\n"})
    assert levels(result, LIMIT)[-1] == level


@pytest.mark.needs("helm")
def test_a_guess_at_a_size_does_not_show_that_a_stock_server_is_enough(lint):
    api = deployment("api", {"SPRING_DATASOURCE_URL": "jdbc:postgresql://pg.example/shop"}, 3, 0)
    assert levels(lint(chart(api) | {"api/values.yaml": "a: b\n"}), LIMIT) == ["warning"]


@pytest.mark.parametrize(("stage", "level"), [("dev", "info"), ("prod-eu", "warning")])
def test_an_unknown_term_of_a_lower_stage_is_a_note(lint, stage, level):
    unsized = deployment("tool", {"DATABASE_URL": "postgresql://db-rw/shop"})
    files = {
        "envs/prod/k8s.yaml": manifest(cluster(), deployment("api", hikari())),
        f"envs/{stage}/k8s.yaml": manifest(cluster(), unsized),
    }
    result = lint(files)
    assert levels(result, "value-unresolved") == [level]
    assert [d["complete"] for d in result["databases"] if d["environment"] == stage] == [False]


def test_the_only_stage_keeps_its_warnings(lint):
    unsized = deployment("tool", {"DATABASE_URL": "postgresql://db-rw/shop"})
    result = lint({"envs/dev/k8s.yaml": manifest(cluster(), unsized)})
    assert levels(result, "value-unresolved") == ["warning"]


@pytest.mark.parametrize(("name", "level"), [("try.sh", "info"), ("deploy.sh", "warning")])
def test_a_script_on_the_side_is_a_note_that_still_opens_the_total(lint, name, level):
    script = "run <<E\nimage: api:1\nreplicas: 9\nDATABASE_URL: postgres://db-rw/shop\nE\n"
    result = lint({"k8s.yaml": manifest(cluster(), deployment("api", hikari())), name: script})
    assert levels(result, "input-not-checked") == [level] and not result.database["complete"]


@pytest.mark.parametrize(
    "container",
    [{"image": "example/postgres-backup-s3:16"}, {"command": ["sh", "-c", "pg_dumpall | restic"]}],
)
def test_a_scheduled_backup_holds_one_connection(lint, container):
    job = {"spec": {"template": template("nightly", {"PGHOST": "db-rw"}, **container)}}
    nightly = resource("batch/v1", "CronJob", "nightly", spec={"jobTemplate": job})
    result = lint({"k8s.yaml": manifest(cluster(), nightly, deployment("api", hikari(), surge=0))})
    assert result.peak == 10 + 1 and not result.findings("value-unresolved")


def test_a_job_that_is_named_for_setting_up_is_assumed_to_migrate(lint):
    pods = template("db-init", {"DB_HOST": "db-rw"})
    job = resource("batch/v1", "Job", "db-init", spec={"template": pods})
    result = lint({"k8s.yaml": manifest(cluster(), job)})
    assert [(t["connections"], t["certainty"]) for t in result.database["terms"]] == [
        (2, "assumed")
    ]


def test_a_database_that_is_known_only_by_a_client_may_be_its_neighbours(lint):
    adrift = deployment("worker", {"SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE": 5})
    assert lint({"a.yaml": manifest(adrift)}).database["complete"]
    result = lint({"b.yaml": manifest(hidden("api", 10))})
    found = sorted(each["not_counted"] for each in result["databases"])
    assert found == [["shop/api"], ["shop/worker"]]


def test_a_command_that_is_no_list_does_not_give_way_to_the_images_own(lint):
    env = {"DATABASE_URL": "postgresql://db-rw/shop"}
    files = {
        "Dockerfile": 'FROM python:3\nCOPY . .\nCMD ["gunicorn", "-w", "3", "app:app"]\n',
        "requirements.txt": "sqlalchemy\n",
        "app.py": "import os, sqlalchemy as s\ne = s.create_engine(os.environ['DATABASE_URL'])\n",
        "k8s.yaml": manifest(cluster(), deployment("app", env, command="python task.py")),
    }
    assert "known" not in {each["certainty"] for each in lint(files).database["terms"]}


@pytest.mark.needs("helm")
@pytest.mark.parametrize(
    ("name", "values", "level"),
    [
        ("haproxy-ingress", "", "info"),
        ("dags", "dags: {envFrom: [{secretRef: {name: all}}]}", "warning"),
        ("dags", "dags: {env: {DB_SERVER: x}}", "warning"),
        ("keycloak", "", "warning"),
    ],
)
def test_a_dependency_that_may_connect_opens_the_total(lint, name, values, level):
    files = chart(cluster(), deployment("api", hikari())) | {"api/values.yaml": values}
    files["api/Chart.yaml"] += (
        f"dependencies: [{{name: {name}, repository: 'https://x.invalid'}}]\n"
    )
    result = lint(files)
    assert levels(result, "input-not-checked") == [level]
    assert result.database["complete"] == (level == "info")


@pytest.mark.parametrize(("name", "level"), [("shop-smtp", "info"), ("smtp-relay-env", "warning")])
def test_a_secret_that_is_named_for_something_else_is_a_note(lint, name, level):
    other = deployment("other", envFrom=[{"secretRef": {"name": name}}])
    result = lint({"k8s.yaml": manifest(cluster(), deployment("api", hikari()), other)})
    assert levels(result, "value-unresolved") == [level] and not result.database["complete"]


def test_a_lone_clusters_servers_reach_each_stage_though_an_overlay_lies_in_its_folder(lint):
    files = {"clusters/home/db.yaml": manifest(cluster(50))}
    files["clusters/home/old/overlays/dev/db.yaml"] = manifest(cluster(name="old"))
    for stage in ("dev", "prod"):
        files[f"apps/{stage}/api.yaml"] = manifest(deployment("api", hikari()))
        spec = {"path": f"./apps/{stage}", "sourceRef": {"kind": "GitRepository", "name": "a"}}
        sync = resource("kustomize.toolkit.fluxcd.io/v1", "Kustomization", stage, spec=spec)
        files[f"clusters/home/{stage}.yaml"] = manifest(sync)
    used = (each for each in lint(files)["databases"] if each["terms"])
    assert {each["environment"]: each["max_connections"] for each in used} == {
        "dev": 50,
        "prod": 50,
    }


def test_a_lower_stage_does_not_repeat_a_warning_about_one_line(lint):
    files = {"Dockerfile": 'FROM node:20\nCOPY . .\nCMD ["node", "a.js"]\n'}
    files["package.json"] = '{"name": "api", "dependencies": {"pg": "8"}}'
    files["a.js"] = "const pg = require('pg'); new pg.Pool({connectionString: process.env.DB_URL})"
    for stage in ("dev", "prod"):
        app = deployment(f"api-{stage}", {"DB_URL": "postgres://db-rw/shop"}, image="shop/api")
        files[f"k8s/{stage}/api.yaml"] = manifest(cluster(), app)
    found = lint(files).findings("acquire-timeout-unbounded")
    assert {f["environment"]: f["severity"] for f in found} == {"dev": "info", "prod": "warning"}


@pytest.mark.parametrize(
    ("name", "level"),
    [("cert-manager", "info"), ("policy-reporter", "info"), ("billing", "warning")],
)
def test_a_remote_release_is_a_note_if_it_is_no_application(lint, name, level):
    source = {"repoURL": "https://x.invalid", "chart": name, "targetRevision": "1.0.0"}
    app = resource("argoproj.io/v1alpha1", "Application", name, spec={"source": source})
    assert levels(lint({"apps.yaml": manifest(app)}), "input-not-checked") == [level]


@pytest.mark.needs("helm")
@pytest.mark.parametrize(
    ("size", "values", "warnings"),
    [
        (10, "", []),
        (100, "", [LIMIT]),
        (10, "postgresql: {config: max_connections=5}", ["input-not-checked"]),
        (0, "", ["input-not-checked"]),
    ],
)
def test_a_servers_chart_is_asked_for_once_and_where_it_matters(lint, size, values, warnings):
    files = chart(deployment("api", size and hikari(size, "api-postgresql"), surge=0))
    files["api/Chart.yaml"] += "dependencies: [{name: postgresql, repository: 'oci://x.invalid'}]"
    found = lint(files | {"api/values.yaml": values})["findings"]
    found = [each for each in found if each["severity"] != "info"]
    assert [each["rule"] for each in found] == warnings
    assert all("poollint pull" in each["remedies"][0] for each in found)


def test_source_with_a_driver_that_is_given_no_database_is_a_note(lint):
    files = {
        "Dockerfile": 'FROM golang\nCOPY . .\nCMD ["/agent"]\n',
        "go.mod": "module agent\nrequire github.com/jackc/pgx/v5 v5.5.0\n",
        "main.go": 'package main\nimport "github.com/jackc/pgx/v5/pgxpool"\n'
        "func main() { pgxpool.New(nil, address()) }\n",
        "k8s.yaml": manifest(deployment("agent")),
    }
    assert levels(lint(files), "value-unresolved") == ["info"]


def test_having_no_pool_is_a_warning_though_no_workload_is_in_sight(lint):
    code = "import sqlalchemy as s\ns.create_engine('postgresql://db/a', poolclass=s.NullPool)\n"
    result = lint({"requirements.txt": "sqlalchemy\n", "app.py": code})
    assert levels(result, "pool-unbounded") == ["warning"]
