"""Each family of metrics, and each way that a series misleads, on a real Prometheus."""

import subprocess
import time

import pytest
from ruamel.yaml import YAML

from tests.support.files import run_cli, write
from tests.support.manifests import cluster, deployment, hikari, manifest
from tests.support.prometheus import prometheus

pytestmark = pytest.mark.needs("prometheus", "promtool")
FILE = "poollint.measured.yaml"
END = int(time.time()) + 3600
HOURS = range(END - 6 * 3600, END, 60)
WEEK = range(END - 8 * 86_400, END, 120)
LONG_NAME = "a-very-long-name-" * 3 + "end"


def gauge(value, times=HOURS):
    return [(at, value(at) if callable(value) else value) for at in times]


def counter(rate, times=HOURS, restarts_every=10**9):
    samples, count = [], 0
    for number, (at, value) in enumerate(gauge(rate, times)):
        count = value * times.step + (0 if number % restarts_every == 0 else count)
        samples.append((at, count))
    return samples


def of(pod, metrics, more=""):
    labels = f'namespace="shop",pod="{pod}"{more}'
    return {
        name.replace("{", f"{{{labels},") if "{" in name else f"{name}{{{labels}}}": samples
        for name, samples in metrics.items()
    }


def micrometer(rate=50, hold=0.04, times=HOURS, **options):
    name = "hikaricp_connections_usage_seconds"
    held = (lambda at: rate(at) * hold(at)) if callable(rate) else rate * hold
    return {
        f"{name}_count": counter(rate, times, **options),
        f"{name}_sum": counter(held, times, **options),
    }


TIMED = {"checkouts_per_second": 50, "hold_time_ms": 40}
SATURATED = {"waiting": 3, "pool_size": 10}
# Spelt here as each exporter's source spells them, and not taken from the table under test.
FAMILIES = {
    "micrometer": (
        micrometer()
        | {"hikaricp_connections_pending": gauge(3), "hikaricp_connections_max": gauge(10)},
        TIMED | SATURATED,
    ),
    "hikari": (
        {
            "hikaricp_connection_usage_millis_count": counter(50),
            "hikaricp_connection_usage_millis_sum": counter(2000),
            "hikaricp_pending_threads": gauge(3),
            "hikaricp_max_connections": gauge(10),
        },
        TIMED | SATURATED,
    ),
    "agroal": (
        {
            "agroal_acquire_count": counter(50),
            "agroal_active_count": gauge(2),
            "agroal_awaiting_count": gauge(3),
        },
        TIMED | {"waiting": 3},
    ),
    "go": (
        {
            "go_sql_in_use_connections": gauge(2),
            "go_sql_max_open_connections": gauge(10),
            "go_sql_wait_duration_seconds_total": counter(3),
        },
        {"in_use": 2} | SATURATED,
    ),
    "go-unlimited": (
        {"go_sql_in_use_connections": gauge(2), "go_sql_max_open_connections": gauge(0)},
        {"in_use": 2},
    ),
    "pgx": (
        {
            "pgxpool_acquire_count": counter(50),
            "pgxpool_acquired_conns": gauge(2),
            "pgxpool_max_conns": gauge(10),
            "pgxpool_empty_acquire_wait_time_ns": counter(3e9),
        },
        TIMED | SATURATED,
    ),
    "prisma": (
        {"prisma_pool_connections_busy": gauge(2), "prisma_client_queries_wait": gauge(3)},
        {"in_use": 2, "waiting": 3},
    ),
    "npgsql": (
        {
            'db_client_connection_count{db_client_connection_state="used"}': gauge(2),
            'db_client_connection_count{db_client_connection_state="idle"}': gauge(7),
            "db_client_connection_max": gauge(10),
            "db_client_connection_npgsql_pending_requests": gauge(3),
        },
        {"in_use": 2} | SATURATED,
    ),
    "java-agent": (
        {
            'db_client_connections_usage{state="used"}': gauge(9),
            "db_client_connections_use_time_milliseconds_count": counter(50),
            "db_client_connections_use_time_milliseconds_sum": counter(2000),
            "db_client_connections_max": gauge(10),
            "db_client_connections_pending_requests": gauge(3),
        },
        TIMED | SATURATED,
    ),
}


def is_outage(at):
    return END - 3 * 86_400 < at < END - 3 * 86_400 + 3 * 3600


def daily(at):
    return 200 if at % 86_400 < 3 * 3600 else 20


def owned(pod, kind, owner):
    owner = {f'kube_pod_owner{{owner_kind="{kind}",owner_name="{owner}"}}': gauge(1)}
    return of(pod, micrometer() | owner)


DOUBLE = TIMED | {"checkouts_per_second": 100}
PODS = {
    "scraped-twice": (
        of("scraped-twice-0", micrometer(), ',job="a"')
        | of("scraped-twice-0", micrometer(), ',job="b"'),
        TIMED,
    ),
    "two-pools": (
        of("two-pools-0", micrometer(), ',pool="a"') | of("two-pools-0", micrometer(), ',pool="b"'),
        DOUBLE,
    ),
    "gone": (of("gone-5d9c7b6f4d-x2x7q", micrometer(times=HOURS[:200])), TIMED),
    "restarted": (of("restarted-0", micrometer(restarts_every=7)), TIMED),
    "canary": (
        of("canary-5d9c7b6f4d-x2x7q", micrometer())
        | of("canary-primary-6f4d5d9c7b-q7x2x", micrometer()),
        DOUBLE,
    ),
    "nightly": (of("nightly-29123456-x2x7q", micrometer()), TIMED),
    "renamed": (owned("not-its-name", "ReplicaSet", "renamed-5d9c7b6f4d"), TIMED),
    "web-2": (owned("web-2-0", "StatefulSet", "web-2"), TIMED),
    LONG_NAME: (of(f"{LONG_NAME}-5d9c7b6f4d"[:58] + "x2x7q", micrometer()), TIMED),
    "collected": (
        {
            f'{name}{{k8s_namespace_name="shop",k8s_pod_name="collected-0"}}': samples
            for name, samples in micrometer().items()
        },
        TIMED,
    ),
    "outage": (
        of(
            "outage-0",
            micrometer(
                lambda at: 250 if is_outage(at) and at % 10_800 < 3600 else daily(at),
                lambda at: 5 if is_outage(at) else 0.04,
                WEEK,
            )
            | {"hikaricp_connections_pending": gauge(lambda at: 90 * is_outage(at), WEEK)},
        ),
        {"checkouts_per_second": 200, "hold_time_ms": 40},
    ),
    "outage-untimed": (
        of(
            "outage-untimed-0",
            {
                "agroal_active_count": gauge(
                    lambda at: 50 if is_outage(at) else daily(at) / 25, WEEK
                )
            },
        ),
        {"in_use": 8},
    ),
}
CASES = PODS | {
    name: (of(f"{name}-5d9c7b6f4d-x2x7q", metrics), figures)
    for name, (metrics, figures) in FAMILIES.items()
}
SERVERS = (
    of(
        "db-1",
        {
            'cnpg_backends_total{usename="app",state="idle"}': gauge(30),
            'cnpg_backends_total{usename="app",state="active"}': gauge(lambda at: at % 3600 // 600),
            'cnpg_backends_total{usename="streaming_replica",state="active"}': gauge(2),
            'cnpg_pg_settings_setting{name="max_connections"}': gauge(200),
            'cnpg_pg_settings_setting{name="work_mem"}': gauge(4096),
        },
        ',instance="1",cluster="db"',
    )
    | of(
        "db-2",
        {"cnpg_backends_total": gauge(150), "cnpg_pg_replication_in_recovery": gauge(1)},
        ',instance="2",cluster="db"',
    )
    | of(
        "exporter-0",
        {
            'pg_settings_max_connections{server="a.example.com:5432"}': gauge(400),
            'pg_stat_database_numbackends{datname="a"}': gauge(70),
            'pg_stat_database_numbackends{datname="b"}': gauge(5),
        },
        ',instance="3"',
    )
    | of("pooler-0", {'pgbouncer_databases_current_connections{host="b.example.com"}': gauge(8)})
    | of("pooler-1", {'pgbouncer_databases_current_connections{host="b.example.com"}': gauge(9)})
)


def fleet(names):
    outside = [
        hikari(10) | {"SPRING_DATASOURCE_URL": f"jdbc:postgresql://{h}.example.com/a"} for h in "ab"
    ]
    apps = [deployment(name, hikari(10), 1) for name in names]
    apps += [deployment(f"outside-{number}", env, 1) for number, env in enumerate(outside)]
    return {"k8s.yaml": manifest(cluster(200), *apps)}


@pytest.fixture(scope="module")
def url():
    series = {key: value for each, _ in CASES.values() for key, value in each.items()}
    with prometheus(series | SERVERS) as address:
        yield address


def measure(url, *args):
    return run_cli("measure", "--prometheus", url, *args)


def written(repo):
    return YAML(typ="safe").load(repo / FILE)["environments"]["default"]


def test_each_family_and_each_kind_of_pod(repo, url):
    write(repo, fleet([*CASES, "silent"]))
    run = measure(url)
    assert run.status == 0, run.err
    found = written(repo)
    assert found["workloads"] == {f"shop/{name}": figures for name, (_, figures) in CASES.items()}
    assert found["databases"] == {
        "shop/db": {"max_connections": 200, "most_connections": 35},
        "a.example.com": {"max_connections": 400, "most_connections": 75},
        "b.example.com": {"most_connections": 17},
    }
    assert "shop/silent" in run.out
    assert "hikaricp_connections_usage_seconds (Micrometer) would give the rate" in run.out


def test_two_thousand_workloads_take_no_more_queries_than_twenty(repo):
    def queries(count):
        names, times = [f"app{number}x" for number in range(count)], HOURS[270:]
        pods = (of(f"{name}-0", micrometer(times=times[:40])) for name in names)
        write(repo, fleet(names))
        with prometheus({key: value for each in pods for key, value in each.items()}) as url:
            run = measure(url, "--since", "2h")
        assert run.out.count("\n  shop/app") == count
        return run.out.rpartition(" in ")[2]

    assert queries(20) == queries(2000) == "5 queries\n"


def test_a_second_run_changes_only_the_times_and_keeps_other_environments(repo, url):
    write(repo, fleet(["micrometer"]))
    measure(url, "--since", "2h")
    first = (repo / FILE).read_text().replace("second: 50,", "second: 51,")
    other = '  "staging":\n    from: "2020-01-01T00:00:00Z"\n    to: "2020-01-08T00:00:00Z"\n'
    write(repo, {FILE: first + other})
    measure(url, "--since", "3h")
    changed = set((repo / FILE).read_text().splitlines()) ^ set((first + other).splitlines())
    assert {line.split()[0] for line in changed} <= {"from:", "to:"}


def test_a_limit_on_samples_is_met_with_shorter_ranges(repo):
    write(repo, fleet(["api"]))
    with prometheus(of("api-0", micrometer()), flags=["--query.max-samples=60"]) as url:
        assert measure(url, "--since", "4h").status == 0
    assert written(repo)["workloads"] == {"shop/api": TIMED}


def test_several_clusters_are_not_added_unasked(repo):
    write(repo, fleet(["api"]))
    series = of("api-0", micrometer(), ',cluster="eu"') | of(
        "api-0", micrometer(9), ',cluster="us"'
    )
    with prometheus(series) as url:
        assert "choose with --match 'cluster=\"eu\"'" in measure(url, "--since", "2h").err
        assert measure(url, "--since", "2h", "--match", 'cluster="eu"').status == 0
    assert written(repo)["workloads"] == {"shop/api": TIMED}


def test_an_empty_answer_leaves_the_old_file_whole(repo, url):
    write(repo, fleet(["micrometer"]))
    measure(url, "--since", "2h")
    before = (repo / FILE).read_bytes()
    run = measure(url, "--match", 'job="nothing"')
    assert (run.status, (repo / FILE).read_bytes()) == (2, before)
    assert "nothing was written" in run.err


def test_names_stay_text(repo, url):
    name = 'x"} or vector(1) #: {a'
    write(repo, fleet([name, "micrometer"]))
    assert measure(url, "--since", "2h").status == 0
    assert "vector" not in str(written(repo)["queries"])
    assert "label matchers" in measure(url, "--match", 'a="b"} or up{').err


@pytest.mark.needs("openssl")
def test_tls_and_a_password(repo, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    command = (
        "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=p -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True)
    web = {
        "tls_server_config": {"cert_file": str(certificate), "key_file": str(key)},
        "basic_auth_users": {
            "reader": "$2b$04$abcdefghijklmnopqrstuu5hQ1hsLyB/x6rjC/rRRb9pzLB8xWV.G"
        },
    }
    write(repo, fleet(["api"]))
    with prometheus(of("api-0", micrometer()), web=web) as url:
        assert "--ca-file" in measure(url).err
        trusting = (url, "--since", "2h", "--ca-file", certificate)
        assert "answered 401" in measure(*trusting).err
        monkeypatch.setenv("POOLLINT_PROMETHEUS_BASIC_AUTH", "reader:planted")
        run = measure(*trusting)
    assert run.status == 0, run.err
    assert "planted" not in run.out + (repo / FILE).read_text()
