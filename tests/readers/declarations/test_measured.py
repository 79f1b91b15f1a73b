"""What the other commands make of poollint.measured.yaml."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.files import places, run_cli, write
from tests.support.manifests import cluster, deployment, hikari, manifest

FILE = "poollint.measured.yaml"
BUSY = "checkouts_per_second: 600, hold_time_ms: 40"
DISAGREES = "measurement-disagrees"


def files(workload="", database="", age=0, env=None, **more):
    end = datetime.now(UTC) - timedelta(age)
    text = f"""version: 1
environments:
  default:
    from: "{(end - timedelta(7)).isoformat()}"
    to: "{end.isoformat()}"
    workloads:
      shop/api: {{{workload}}}
    databases:
      shop/db: {{{database}}}
      db.example.com: {{{database}}}
"""
    app = deployment("api", env or hikari(10), 2, 0, **more)
    return {FILE: text, "k8s.yaml": manifest(cluster(200), app)}


def test_measured_traffic_turns_the_check_on_and_is_shown_as_such(lint):
    finding = lint(files(BUSY)).finding("pool-too-small")
    assert finding["severity"] == "error"
    assert "needs 12 connections per pod" in finding["message"]
    assert (FILE, 7) in places(finding)
    assert "measured 20" in json.dumps(finding["working"])


@pytest.mark.parametrize(("in_use", "found"), [(16, []), (17, ["warning"]), (21, ["error"])])
def test_connections_in_use_will_do(lint, in_use, found):
    result = lint(files(f"in_use: {in_use}"))
    assert [each["severity"] for each in result.findings("pool-too-small")] == found


def test_waiters_add_to_the_demand_and_prove_nothing(lint):
    finding = lint(files("in_use: 20, waiting: 8")).finding("pool-too-small")
    assert (finding["severity"], "needs 14" in finding["message"]) == ("warning", True)
    assert "saturated" in finding["assumptions"][0]


def test_old_figures_say_so_and_prove_nothing(lint):
    result = lint(files(BUSY, age=31))
    assert result.finding("pool-too-small")["severity"] == "warning"
    assert "over a month ago" in result.finding("pool-too-small")["assumptions"][0]
    assert "run poollint measure again" in run_cli("check").out


def test_a_declaration_beats_a_measurement(lint):
    declared = {"poollint.io/peak-rps": "100", "poollint.io/hold-time": "40ms"}
    assert not lint(files(BUSY, annotations=declared)).findings("pool-too-small")


def test_it_settles_a_size_and_a_limit_that_no_file_shows(lint):
    env = {"DATABASE_URL": "postgres://db.example.com/app"}
    result = lint(files("pool_size: 25", "max_connections: 40", env=env))
    assert "50 connections but has 32 usable" in result.finding("fleet-over-budget")["message"]


def test_what_was_read_stands_and_the_disagreement_is_a_finding(lint):
    result = lint(files("pool_size: 30", "max_connections: 90, most_connections: 26"))
    assert (result.peak, result.database["max_connections"]) == (20, 200)
    assert sorted(each["message"] for each in result.findings(DISAGREES)) == [
        "shop/api runs with a pool of 30, but 10 was read",
        "shop/db has had 26 connections, but its computed peak is 20: some client is not counted",
        "shop/db runs with max_connections 90, but 200 was read",
    ]
    agreeing = files("pool_size: 10", "max_connections: 200, most_connections: 25")
    assert not lint(agreeing).findings(DISAGREES)


def test_budget_and_simulate_use_the_figures(repo):
    write(repo, files(BUSY, "most_connections: 17"))
    for name in ("text", "html"):
        assert "most seen" in run_cli("budget", "--format", name).out
    budget = json.loads(run_cli("budget", "--format", "json").out)
    assert budget["databases"][0]["observed_connections"] == 17
    assert budget["workloads"][0]["hold_time_ms"] == 40
    run = run_cli("simulate", "--workload", "api")
    assert run.status == 0, run.err


@pytest.mark.parametrize("age", [0, 31])
def test_export_gives_the_webhook_what_is_fresh(repo, age):
    env = {"DATABASE_URL": "postgres://db.example.com/app"}
    write(repo, files(f"{BUSY}, pool_size: 25", "max_connections: 400", age, env))
    out = run_cli("export", "--env", "default").out
    for line in ("peak_rps: 600", "hold_time: 40ms", "pool_size: 25", "max_connections: 400"):
        assert (line in out) == (age == 0), out


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version: 1", "version: 2", "reads version 1"),
        ("600", "lots", "shop/api.checkouts_per_second: a number"),
        ("hold_time_ms", "hold_ms", "hold_time_ms"),
        ("    databases:", "<<<<<<< ours", f"{FILE}:"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(repo, old, new, words):
    given = files(BUSY)
    write(repo, given | {FILE: given[FILE].replace(old, new)})
    run = run_cli("check")
    assert (run.status, words in run.err) == (2, True), run.err
