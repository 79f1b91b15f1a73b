import re

import pytest

from tests.support.files import run_cli, write
from tests.support.manifests import (
    cluster,
    deployment,
    hikari,
    hpa,
    manifest,
    pgbouncer,
    resource,
    template,
)

TRAFFIC = {"poollint.io/peak-rps": "300", "poollint.io/hold-time": "40ms"}


def shop(*others, size=20, limit=200, annotations=TRAFFIC):
    checkout = deployment("checkout", hikari(size), 2, annotations=annotations)
    return {"all.yaml": manifest(cluster(limit), checkout, hpa("checkout", 6), *others)}


def row(budget, name="shop/checkout"):
    (only,) = (each for each in budget["workloads"] if each["name"] == name)
    return only


def test_the_three_moments_and_the_room_to_grow(answer):
    budget = answer(shop(), "budget")
    (database,) = budget["databases"]
    moments = [database[f"{each}_connections"] for each in ("steady", "peak", "draining", "usable")]
    assert moments == [120, 160, 240, 192]
    checkout = row(budget)
    assert checkout["most_replicas"]["value"] == 7  # (7 + 2) x 20 = 180, and (8 + 2) x 20 = 200
    assert checkout["largest_pool"]["value"] == 24
    assert (checkout["hold_time_ms"], checkout["saturating_hold_ms"]) == (40, 400)


@pytest.mark.parametrize(("hold", "status"), [("400ms", 0), ("401ms", 1)])
def test_the_saturating_hold_is_where_check_starts_to_fail(lint, hold, status):
    assert lint(shop(annotations=TRAFFIC | {"poollint.io/hold-time": hold})).status == status


def test_a_size_that_fits_the_server_but_not_the_traffic_is_not_offered(answer):
    largest = row(answer(shop(limit=20), "budget"))["largest_pool"]
    assert (largest["value"], largest["stopped_by"]) == (0, "shop/db, and its traffic needs more")


def test_text(repo):
    write(repo, shop())
    assert run_cli("budget").out.splitlines()[:10] == [
        "shop/db: peak 160 of 192 usable",
        "  " + "█" * 25 + "▓" * 8 + "░" * 7 + "│" + "░" * 10 + "  32 free",
        "  client         at peak                      steady  peak  draining",
        "  shop/checkout  (6 + 2 surge) pods × 20         120   160       240",
        "  total                                          120   160       240",
        "  usable         200 - 3 reserved - 5 margin     192   192       192",
        "",
        "Room to grow",
        "  workload       replicas  most  pool  largest   hold  saturates at  stopped by",
        "  shop/checkout         6     7    20       24  40 ms        400 ms  shop/db",
    ]


def test_a_neighbour_with_an_assumed_pool_makes_the_figures_assumed(answer):
    most = row(answer(shop(deployment("b", hikari(None), surge=0)), "budget"))["most_replicas"]
    assert (most["value"], most["certainty"]) == (7, "assumed")
    assert re.search(r"shop/checkout +6 +~7 +20 +~22 ", run_cli("budget").out)


def test_a_neighbour_with_an_unknown_pool_leaves_only_an_upper_bound(answer):
    hidden = hikari({"secretKeyRef": {"name": "absent", "key": "size"}})
    most = row(answer(shop(deployment("b", hidden)), "budget"))["most_replicas"]
    assert (most["value"], most["at_most"], most["certainty"]) == (None, 7, "unknown")
    text = run_cli("budget").out
    assert "at most 32 free" in text
    assert re.search(r"shop/checkout +6 +≤7 +20 +≤24 ", text)


def test_an_unknown_limit_is_never_room_without_end(answer):
    files = {"a.yaml": manifest(deployment("checkout", hikari(host="db.example.com")))}
    assert row(answer(files, "budget"))["most_replicas"]["value"] is None
    assert re.search(r"shop/checkout +1 +\? +10 +\? ", run_cli("budget").out)
    given = answer({}, "budget", "--set", "db.example.com.max_connections=108")
    assert given["databases"][0]["max_connections"] == 108


def test_behind_a_pooler_the_client_limit_can_be_what_stops_growth(answer):
    pooler = pgbouncer("pool_mode = transaction\nmax_client_conn = 100")
    app = deployment("checkout", hikari(10, "pgbouncer:6432"), 2, surge=0)
    budget = answer({"a.yaml": manifest(cluster(), app, *pooler)}, "budget")
    most = row(budget)["most_replicas"]
    assert (most["value"], most["stopped_by"]) == (10, "shop/pgbouncer max_client_conn")
    assert [(each["clients"], each["allowed"]) for each in budget["pooler_limits"]] == [(20, 100)]


def test_a_sidecar_pooler_grows_with_its_workload(answer, lint):
    def files(replicas):
        ini, pods, _ = pgbouncer("pool_mode = transaction\ndefault_pool_size = 4")
        app = deployment("checkout", hikari(10, "localhost:6432"), replicas, surge=0)
        if replicas == 1:
            del app["spec"]["replicas"]
        spec, sidecar = app["spec"]["template"]["spec"], pods["spec"]["template"]["spec"]
        spec |= sidecar | {"containers": spec["containers"] + sidecar["containers"]}
        return {"a.yaml": manifest(cluster(), ini, app)}

    assert row(answer(files(1), "budget"))["most_replicas"]["value"] == 23
    assert (lint(files(23)).status, lint(files(24)).status) == (0, 1)


@pytest.mark.parametrize(("limit", "largest"), [(108, 25), (28, 5)])
def test_the_largest_pool_includes_the_overflow(answer, limit, largest):
    env = {"DATABASE_URL": "postgresql://app@db-rw/shop", "DB_POOL_SIZE": 5, "DB_MAX_OVERFLOW": 10}
    app = deployment("checkout", env, 4, surge=0, command=["uvicorn", "app:app"])
    budget = answer({"a.yaml": manifest(cluster(limit), app)}, "budget")
    assert (row(budget)["pool_size"], row(budget)["largest_pool"]["value"]) == (15, largest)
    after = answer({}, "budget", "--set", f"checkout.pool_size={largest}")["databases"][0]
    assert after["peak_connections"] == after["usable_connections"]


@pytest.mark.parametrize(
    ("change", "peak", "saturating"),
    [
        ("max_replicas=30", 760, 2000),
        ("max_replicas=1", 40, 66.667),
        ("pool_size=5", 40, 100),
        ("processes=2", 320, 800),
        ("peak_rps=600", 160, 200),
    ],
)
def test_what_if(answer, change, peak, saturating):
    budget = answer(shop(), "budget", "--set", f"shop/checkout.{change}")
    assert budget["databases"][0]["peak_connections"] == peak
    assert row(budget)["saturating_hold_ms"] == saturating


def test_one_engine_grows_while_another_keeps_the_same_default(answer, lint):
    def files(options=""):
        engines = f"a = create_engine(URL{options})\nb = create_engine(URL)\n"
        return {
            "app/main.py": "from sqlalchemy import create_engine\n"
            f"URL = 'postgresql://app@db-rw/shop'\n{engines}",
            "app/Dockerfile": 'FROM python:3\nCOPY . .\nCMD ["uvicorn", "main:app"]\n',
            "app/requirements.txt": "sqlalchemy\n",
            "a.yaml": manifest(cluster(200), deployment("app", None, 2, surge=0)),
        }

    assert [each["largest_pool"]["value"] for each in answer(files(), "budget")["workloads"]] == [
        81,
        81,
    ]
    assert "fleet-over-budget" not in lint(files(", pool_size=71")).rules()
    assert "fleet-over-budget" in lint(files(", pool_size=72")).rules()


def test_a_bare_pod_has_no_replicas_to_raise(answer):
    pod = resource("v1", "Pod", "lone", spec=template("lone", hikari(2))["spec"])
    lone = row(answer(shop(pod), "budget"), "shop/lone")
    assert (lone["most_replicas"], lone["largest_pool"]["value"]) == (None, 32)


def test_traffic_can_be_given_where_none_is_declared(answer):
    changes = "--set=checkout.peak_rps=100", "--set=checkout.hold_time=50ms"
    checkout = row(answer(shop(annotations=None), "budget", *changes))
    assert (checkout["hold_time_ms"], checkout["saturating_hold_ms"]) == (50, 1200)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("checkout", "write NAME.KEY=VALUE"),
        ("checkout.replicas=3", "a workload takes max_replicas, pool_size"),
        ("checkout.pool_size=-1", "a whole number"),
        ("checkout.peak_rps=nan", "write a number"),
        ("checkout.hold_time=40", "with its unit"),
        ("shop/chekout.pool_size=3", "did you mean shop/checkout?"),
        ("checkout.max_connections=3", "there is no database called checkout"),
        ("checkout.peak_rps=3", "declares no hold_time"),
    ],
)
def test_a_bad_change_is_explained(refusal, change, message):
    assert message in refusal(shop(annotations=None), "budget", "--set", change)


def test_environments_have_a_budget_each(answer):
    files = {f"envs/{env}/a.yaml": shop(size=n)["all.yaml"] for env, n in (("dev", 2), ("prod", 9))}
    peaks = {d["environment"]: d["peak_connections"] for d in answer(files, "budget")["databases"]}
    assert peaks == {"dev": 16, "prod": 72}


def test_what_is_left_out_is_said(answer):
    assert answer({}, "budget")["notes"] == ["no connection pool was found"]
    budget = answer(
        shop() | {"broken.yaml": "apiVersion: apps/v1\nkind: Deployment\nspec: [\n"}, "budget"
    )
    assert "could not be read" in budget["notes"][0]
    assert row(budget)["most_replicas"]["certainty"] == "unknown"


def test_the_page_stands_alone_and_keeps_names_as_text(repo):
    name = "<script>alert(1)</script>"
    config = f"databases:\n  '<b>&':\n    hosts: [db-rw]\n    other_clients: {{'{name}': 3}}\n"
    write(repo, shop() | {"poollint.yaml": config})
    assert run_cli("budget", "--format", "html", "-o", "page.html").status == 0
    page = (repo / "page.html").read_text("utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert "&lt;b&gt;&amp;: peak 163 of 192 usable" in page
    assert not re.search(r"<script|<link|<img|src=|href=|url\(|@import", page)
