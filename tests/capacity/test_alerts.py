"""The rules, run by the real promtool."""

import json
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.support.files import run_cli, write
from tests.support.manifests import cluster, deployment, hikari, manifest

pytestmark = pytest.mark.needs("promtool")

POD = 'namespace="shop",pod="checkout-5d9c7b6f4d-x2x7q"'
TRAFFIC = {"poollint.io/peak-rps": "300", "poollint.io/hold-time": "40ms"}
FAMILIES = {
    "micrometer": (
        "hikaricp_connections_pending{%s}",
        "hikaricp_connections_active{%s}",
        "hikaricp_connections_max{%s}",
        "hikaricp_connections_acquire_seconds",
        "hikaricp_connections_usage_seconds",
        1,
    ),
    "opentelemetry": (
        "db_client_connection_pending_requests{%s}",
        'db_client_connection_count{%s,db_client_connection_state="used"}',
        "db_client_connection_max{%s}",
        "db_client_connection_wait_time_seconds",
        "db_client_connection_use_time_seconds",
        1,
    ),
    "earlier opentelemetry": (
        "db_client_connections_pending_requests{%s}",
        'db_client_connections_usage{%s,state="used"}',
        "db_client_connections_max{%s}",
        "db_client_connections_wait_time_milliseconds",
        "db_client_connections_use_time_milliseconds",
        1000,
    ),
}


def promtool(*args):
    done = subprocess.run(["promtool", *args], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def assert_firing(repo):
    """Series are a sample a minute. Exactly `alerts` must be firing at the end."""

    def check(series, alerts, *args, minutes=20, annotations=TRAFFIC, env=None):
        app = deployment("checkout", env or hikari(20), 6, annotations=annotations)
        write(repo, {"k8s/a.yaml": manifest(cluster(), app)})
        assert run_cli("alerts", "k8s", "-o", "rules.yml", *args).status == 0
        firing = {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": f"{minutes}m",
            "exp_samples": [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in alerts],
        }
        inputs = [{"series": name, "values": values} for name, values in series.items()]
        case = {"interval": "1m", "input_series": inputs, "promql_expr_test": [firing]}
        write(repo, {"test.yml": json.dumps({"rule_files": ["rules.yml"], "tests": [case]})})
        promtool("test", "rules", "test.yml")

    return check


def pool(family, waiting="0x90", used=16, slow=9, hold=0.31, rate=1000, labels=POD):
    """By default, just inside every threshold. `slow` of each 1,000 waits are over 100 ms."""
    pending, in_use, maximum, wait, held, unit = FAMILIES[family]
    buckets = {0.1 * unit: 1000 - slow, 0.25 * unit: 1000, "+Inf": 1000}
    return {
        pending % labels: waiting,
        in_use % labels: f"{used}+0x90",
        maximum % labels: "20+0x90",
        **{f'{wait}_bucket{{{labels},le="{le}"}}': f"0+{n}x90" for le, n in buckets.items()},
        f"{held}_sum{{{labels}}}": f"0+{hold * unit * rate}x90",
        f"{held}_count{{{labels}}}": f"0+{rate}x90",
    }


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("trouble", "alerts"),
    [
        ({}, []),
        ({"waiting": "0x18 3 3"}, []),
        ({"waiting": "0x17 3 3 3"}, ["PoolHasWaiters"]),
        ({"used": 17}, ["PoolNearlyFull"]),
        ({"slow": 11}, ["PoolWaitSlow"]),
        ({"hold": 0.33}, ["PoolHoldNearSaturation"]),  # 400 ms fills the pool
    ],
)
def test_each_alert_fires_just_past_its_threshold(assert_firing, family, trouble, alerts):
    assert_firing(pool(family, **trouble), alerts)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("hold", "alerts"), [(0.31, []), (0.33, ["PoolHoldNearSaturation"])])
def test_with_no_declared_traffic_the_live_rate_is_used(assert_firing, family, hold, alerts):
    assert_firing(pool(family, hold=hold, rate=50 * 60), alerts, annotations=None)


def test_the_files_give_a_maximum_that_is_not_reported(assert_firing):
    used = f'db_client_connections_usage{{{POD},state="used"}}'
    assert_firing({used: "17+0x30"}, ["PoolNearlyFull"])


def test_the_mean_wait_stands_in_where_there_are_no_buckets(assert_firing):
    metric = "hikaricp_connections_acquire_seconds"
    series = {f"{metric}_sum{{{POD}}}": "0+11x30", f"{metric}_count{{{POD}}}": "0+100x30"}
    assert_firing(series, ["PoolWaitSlow"])


def test_another_workloads_pods_do_not_count_and_silence_is_reported(assert_firing):
    other = POD.replace("checkout", "checkout-worker")
    assert_firing(pool("micrometer", used=20, labels=other), ["PoolMetricsMissing"], minutes=70)
    assert_firing(pool("micrometer"), [], minutes=70)


def test_flaggers_primary_pods_count(assert_firing):
    primary = POD.replace("checkout", "checkout-primary")
    assert_firing(pool("micrometer", used=20, labels=primary), ["PoolNearlyFull"])


def test_agroal(assert_firing):
    env = {"QUARKUS_DATASOURCE_JDBC_URL": "jdbc:postgresql://db-rw/app"}
    env["QUARKUS_DATASOURCE_JDBC_MAX_SIZE"] = "20"
    series = {f"agroal_{name}_count{{{POD}}}": "17+0x30" for name in ("active", "awaiting")}
    assert_firing(series, ["PoolNearlyFull", "PoolHasWaiters"], env=env)


@pytest.mark.parametrize(
    ("taken", "alerts"), [(0, []), (1, ["DatabaseNearlyFull", "PoolerHasWaiters"])]
)
def test_the_exporters_of_servers(assert_firing, taken, alerts):
    series = {
        'pg_stat_database_numbackends{instance="a",datname="a"}': "80+0x30",
        'pg_stat_database_numbackends{instance="a",datname="b"}': f"{taken}+0x30",
        'pg_settings_max_connections{instance="a"}': "100+0x30",
        "pgbouncer_pools_client_waiting_connections": f"{taken}+0x30",
    }
    assert_firing(series, alerts)


def test_a_selector(assert_firing):
    series = pool("opentelemetry", used=20, labels='job="shop/checkout"')
    assert_firing(series, ["PoolNearlyFull"], "--selector", 'job="{namespace}/{name}"')


def test_the_webhooks_alerts(assert_firing):
    def webhook(peak, errors, unchecked, age, failed):
        return {
            'poollint_database_peak_connections{database="a"}': f"{peak}+0x30",
            'poollint_database_usable_connections{database="a"}': "92+0x30",
            'poollint_audit_findings{rule="pool-unbounded",severity="error"}': f"{errors}+0x30",
            'poollint_decisions_total{outcome="unchecked"}': f"0+{unchecked}x30",
            "poollint_cache_age_seconds": f"{age}+0x30",
            'poollint_reload_failed{file="config"}': f"{failed}+0x30",
        }

    names = "DatabaseOverBudget", "AuditErrors", "AdmittingUnchecked", "CacheStale", "ReloadFailed"
    assert_firing(webhook(92, 0, 0, 60, 0), [])
    assert_firing(webhook(93, 1, 1, 600, 1), [f"Poollint{name}" for name in names])


def test_promtool_accepts_the_rules_whatever_the_names(repo):
    names = "a.b", 'q"\\(', "x{{ y", "n" * 63
    write(repo, {"a.yaml": manifest(cluster(), *(deployment(name, hikari(1)) for name in names))})
    assert run_cli("alerts", "-o", "rules.yml").status == 0
    promtool("check", "rules", "rules.yml")
    assert len(YAML().load(repo / "rules.yml")["groups"]) == len(names) + 2


def test_a_bad_selector_is_explained(refusal):
    assert "label matchers" in refusal({}, "alerts", "--selector", "job=checkout")
