"""Input that is nearly right must never give a figure that looks right."""

import os
import subprocess
import sys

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
    service,
    template,
)

APP = deployment("app", hikari(20), 2, 0)
OVER = manifest(deployment("app", hikari(20), 6, 0), cluster())
TRANSACTION = "pool_mode = transaction\n"


@pytest.fixture
def check(lint):
    return lambda *objects, **files: lint({"a.yaml": manifest(*objects), **files})


def outcome(result):
    return result.peak, result.rules("error"), result.rules("warning")


def test_an_autoscaler_with_no_namespace_is_assumed_to_go_with_its_target(check):
    scaler = hpa("app", 30)
    del scaler["metadata"]["namespace"]
    assert outcome(check(APP, scaler, cluster())) == (600, set(), {"fleet-over-budget"})


@pytest.mark.parametrize(
    ("scaler", "warned"),
    [
        (hpa("apps", 30), True),
        (hpa("app", 30, api_version="v1"), True),
        (hpa("elsewhere", 30), False),
    ],
)
def test_an_autoscaler_that_just_misses_its_target(check, scaler, warned):
    assert outcome(check(APP, scaler, cluster())) == (
        40,
        set(),
        {"setting-ignored"} if warned else set(),
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("apiVersion: apps/v1\n", "", "has no apiVersion"),
        ("  replicas: 6\n", "  replica: 6\n", "replica is not a field"),
        ("spec:\n  replicas: 6\n", "replicas: 6\nspec:\n", "replicas is in the wrong place"),
        ("type: Recreate", "type: recreate", "type is not a strategy"),
        ("  replicas: 6\n", "  a: '{{ b }}'\n  c: d\n  replicas: 6: 6\n", "bad YAML"),
    ],
)
def test_a_slip_is_an_error(lint, old, new, cause):
    findings = lint({"a.yaml": OVER.replace(old, new, 1)})["findings"]
    assert any(cause in each["message"] for each in findings if each["severity"] == "error")


def test_an_unlisted_kind_with_pods_counts(check):
    spec = {"replicas": 6, "template": template("app", hikari(20))}
    config = resource("apps.example.com/v1", "PodGroup", "app", spec=spec)
    assert outcome(check(config, cluster())) == (120, {"fleet-over-budget"}, set())


def test_jobs_with_one_prefix_are_two_jobs(check):
    job = resource("batch/v1", "Job", None, spec={"template": template("job", hikari(20))})
    job["metadata"]["generateName"] = "load-"
    assert check(job, job, cluster()).peak == 40


def test_a_declaration_is_about_the_service_and_not_its_job(check):
    job = resource("batch/v1", "Job", "app", spec={"template": template("app", hikari(20))})
    assert (
        check(APP, job, cluster(), **{"poollint.yaml": "workloads: {shop/app: {max_pods: 3}}"}).peak
        == 80
    )


def test_declared_traffic_is_productions(lint):
    files = {
        f"envs/{name}/a.yaml": manifest(deployment("app", hikari(20), pods, 0), cluster(200))
        for name, pods in (("dev", 1), ("prod", 3))
    }
    result = lint(
        files | {"poollint.yaml": "workloads: {shop/app: {peak_rps: 2000, hold_time: 40ms}}"}
    )
    assert result.finding("pool-too-small")["environments"] == ["prod"]


def test_mysql_has_its_own_port_and_no_reserved_slots(check):
    env = hikari(95) | {"SPRING_DATASOURCE_URL": "jdbc:mysql://m.example.com/shop"}
    config = "databases: {m: {hosts: ['m.example.com:3306'], max_connections: 100}}"
    assert outcome(check(deployment("app", env, 1, 0), **{"poollint.yaml": config})) == (
        95,
        set(),
        set(),
    )


def test_a_declared_reserve_never_lowers_one_that_was_read(check):
    config = {"poollint.yaml": "databases: {shop/db: {reserved: 0}}"}
    result = check(APP, cluster(superuser_reserved_connections="20"), **config)
    assert (result.database["usable_connections"], result.rules()) == (75, {"declaration-stale"})


def test_each_pod_of_a_stateful_server_has_its_own_limit(check):
    clients = (deployment(f"app{n}", hikari(60, f"pg-{n}.pg"), 1, 0) for n in (0, 1))
    result = check(*clients, deployment("pg", image="postgres:16"), service("pg"))
    assert [each["peak_connections"] for each in result["databases"]] == [60, 60]


def test_placeholder_hosts_merge_nothing(check):
    result = check(*(deployment(name, hikari(9, "CHANGEME"), 1, 0) for name in "ab"))
    assert [each["peak_connections"] for each in result["databases"]] == [9, 9]


def test_an_unknown_cap_is_not_the_absence_of_one(check):
    env = {"DB_HOST": "db-rw", "POOL_MODE": "transaction", "DEFAULT_POOL_SIZE": 99}
    env["MAX_DB_CONNECTIONS"] = {"secretKeyRef": {"name": "absent", "key": "cap"}}
    pooler = deployment("pooler", env, image="edoburu/pgbouncer:v1.24.1-p1"), service("pooler")
    result = check(deployment("app", hikari(99, "pooler"), 1, 0), *pooler, cluster())
    assert (result.database["complete"], result.status) == (False, 0)


def test_any_host_of_a_poolers_entry_may_get_it_all(check):
    pooler = pgbouncer(TRANSACTION, "* = host=db-rw,spare-rw")
    result = check(
        deployment("app", hikari(50, "pgbouncer:6432"), 1, 0),
        *pooler,
        cluster(),
        cluster(20, "spare"),
    )
    assert [each["peak_connections"] for each in result["databases"]] == [20, 20]


def test_a_size_and_a_cap_that_both_starve_one_pool_are_one_finding(check):
    pooler = pgbouncer("max_db_connections = 30")
    result = check(deployment("app", hikari(60, "pgbouncer:6432"), 1, 0), *pooler, cluster())
    assert not any(
        "default_pool_size" in each for each in result.finding("session-pool-starved")["remedies"]
    )


def test_replicas_and_a_maximum_come_down_together(check):
    remedies = check(deployment("app", hikari(20), 8, 0), hpa("app", 10), cluster()).finding(
        "fleet-over-budget"
    )["remedies"]
    assert remedies[1] == "in shop/app, set maxReplicas and replicas to 4 (peak 80)"


def test_a_remedy_allows_for_a_large_init_container(check):
    init = template("init", hikari(24))["spec"]["containers"]
    result = check(deployment("app", hikari(25), 4, 0, pod={"initContainers": init}), cluster())
    assert not any("POOLSIZE" in each for each in result.finding("fleet-over-budget")["remedies"])


def test_a_named_file_is_read_whatever_its_suffix_and_is_said_to_be_a_part(lint):
    result = lint({"k.txt": OVER}, "k.txt")
    assert result.peak == 120
    assert "only part of the repository" in result["notes"][0]


def test_an_error_message_on_standard_input_is_no_pass(repo):
    assert run_cli("check", "-", stdin="Error: failed to download chart\n").status == 1


def test_a_file_name_that_is_not_utf8(lint):
    assert lint({os.fsdecode(b"\xff.yaml"): OVER}).peak == 120


def test_a_closed_pipe_keeps_the_exit_status(repo):
    write(repo, {"a.yaml": manifest(APP, cluster())})
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from poollint.cli import main; main()", "check"]
    run = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (0, b"")
