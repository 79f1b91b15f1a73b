"""From manifests to totals, through a PgBouncer."""

import json
from pathlib import Path

import pytest

from tests.support import manifests
from tests.support.files import places, run_cli
from tests.support.manifests import cluster, deployment, hikari, manifest, resource, service

ORACLE = json.loads((Path(__file__).parents[2] / "data/oracles/pgbouncer.json").read_text())
INI = (
    "[databases]\nshop = host=db-rw\n[pgbouncer]\npool_mode = transaction\ndefault_pool_size = %s\n"
)


def client(host="pgbouncer:6432", size=30, **fields):
    return deployment(
        "web", hikari(size, host, database="shop?prepareThreshold=0"), surge=0, **fields
    )


@pytest.mark.parametrize("case", ORACLE["saturation"], ids=lambda case: case["name"])
def test_server_connections_are_those_recorded(lint, case):
    clients = [
        deployment(
            f"c{n}", hikari(c["connections"], "pgbouncer:6432", c["database"], c["user"]), surge=0
        )
        for n, c in enumerate(case["clients"])
    ]
    settings, *pooler = manifests.pgbouncer()
    settings["data"]["pgbouncer.ini"] = case["ini"].replace("host=db ", "host=db-rw ")
    report = lint({"all.yaml": manifest(cluster(1000), settings, *pooler, *clients)})
    over_a_cap = any("no such" not in text for text in case.get("refusal_messages", []))
    assert ("pooler-clients-over-limit" in report.rules("error")) == over_a_cap
    # Which clients were refused depends on their order, so that recording is only a lower bound.
    recorded = case["peak_server_connections"]
    assert report.peak >= recorded if over_a_cap else report.peak == recorded


def test_a_sidecar_has_a_pool_in_every_pod(lint):
    web = client("localhost:5432", replicas=4)
    env = {
        "DB_HOST": "db-rw",
        "POOL_MODE": "transaction",
        "DEFAULT_POOL_SIZE": 3,
        "DB_USER": "app",
        "DB_PASSWORD": "x",
    }
    sidecar = manifests.template("pool", env, image="edoburu/pgbouncer:v1.24.0-p0")
    web["spec"]["template"]["spec"]["containers"] += sidecar["spec"]["containers"]
    report = lint({"all.yaml": manifest(cluster(), web)})
    assert (report.peak, report.rules(), len(report["pools"])) == (12, set(), 1)


def test_an_exporter_beside_the_pooler_adds_nothing(lint):
    settings, pods, front = manifests.pgbouncer("pool_mode = transaction")
    url = {"PGBOUNCER_EXPORTER_CONNECTION_STRING": "postgres://stats@localhost:6432/pgbouncer"}
    exporter = manifests.template("metrics", url, image="prometheuscommunity/pgbouncer-exporter")
    pods["spec"]["template"]["spec"]["containers"] += exporter["spec"]["containers"]
    report = lint({"all.yaml": manifest(cluster(), settings, pods, front, client())})
    assert (report.peak, report.rules(), len(report["poolers"])) == (20, set(), 1)


def test_a_template_that_an_init_container_fills(lint):
    mounts = [{"name": "template", "mountPath": "/in"}, {"name": "run", "mountPath": "/out"}]
    script = ["sh", "-c", "envsubst < /in/pgbouncer.ini > /out/pgbouncer.ini"]
    filler = manifests.template(
        "fill", {"SIZE": 7}, image="alpine", command=script, volumeMounts=mounts
    )
    volumes = [{"name": "template", "configMap": {"name": "ini"}}, {"name": "run", "emptyDir": {}}]
    pooler = deployment(
        "pgbouncer",
        surge=0,
        image="edoburu/pgbouncer:v1.24.0-p0",
        volumeMounts=[{"name": "run", "mountPath": "/etc/pgbouncer"}],
        pod={"volumes": volumes, "initContainers": filler["spec"]["containers"]},
    )
    ini = manifests.config_map("ini", {"pgbouncer.ini": INI % "${SIZE}"})
    report = lint(
        {"all.yaml": manifest(cluster(), ini, pooler, service("pgbouncer", 6432), client())}
    )
    assert (report.peak, report.rules()) == (7, set())


def test_an_operators_pooler_adds_its_lookups_and_surge(lint):
    settings = {"poolMode": "transaction", "parameters": {"default_pool_size": "5"}}
    spec = {"cluster": {"name": "db"}, "instances": 2, "pgbouncer": settings}
    pooler = resource("postgresql.cnpg.io/v1", "Pooler", "pooled", spec=spec)
    report = lint({"all.yaml": manifest(cluster(), pooler, client("pooled"))})
    assert (report.peak, report.database["overhead_connections"]) == (3 * 5 + 3, 3)


def test_a_standalone_file_is_checked_at_its_line(lint):
    report = lint(
        {
            "infra/pool.ini": INI % "30 ; per user",
            "tox.ini": "[tox]\n",
            "hosts.ini": "[pgbouncer]\n10.0.0.1\n",
        }
    )
    assert places(report.finding("setting-invalid")) == [("infra/pool.ini", 5)]
    assert report.rules() == {"setting-invalid"}


def test_a_file_that_another_includes_is_not_checked_alone(lint):
    files = {
        "pgbouncer.ini": "[databases]\nshop = host=db\n%include main.ini\n",
        "main.ini": "[pgbouncer]\npool_mode = x\n",
    }
    assert places(lint(files).finding("setting-invalid")) == [("main.ini", 2)]


@pytest.mark.parametrize(
    ("value", "others", "rules"),
    [
        ("${SIZE}", {}, {"setting-invalid"}),
        ("${SIZE}", {"run.sh": "envsubst < pgbouncer.ini > /etc/pgbouncer.ini"}, set()),
        ("poolSize", {"Dockerfile": "FROM alpine\nRUN sed -i s/poolSize/5/ pgbouncer.ini"}, set()),
        ("{{ .Values.size }}", {}, set()),
        ("5 ; comment", {"run.sh": "envsubst < pgbouncer.ini"}, {"setting-invalid"}),
    ],
)
def test_a_standalone_file_is_a_template_only_on_evidence(lint, value, others, rules):
    assert lint({"pgbouncer.ini": INI % value, **others}).rules() == rules


@pytest.mark.parametrize("rest", ["sslmode=require", "pool_size=1", "; comment", "hunter3=x"])
def test_no_password_is_printed(lint, rest):
    entry = f"shop = host=db-rw password=hunter2 {rest}"
    lint({"all.yaml": manifest(cluster(), *manifests.pgbouncer(databases=entry), client())})
    printed = run_cli("check", "-v").out
    assert "error[" in printed
    assert "hunter2" not in printed
