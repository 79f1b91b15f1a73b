"""A fleet's total, against PostgreSQL's limit and through PgBouncer."""

import contextlib
import random
import time

import psycopg
import pytest

from tests.live.rig import App, DatabaseError, Stack, errors, hikari, sqlalchemy
from tests.support.postgres import pgbouncer, wait_until

pytestmark = pytest.mark.needs("postgres", "pgbouncer", "hikari")

SEEDS = 15
# PgBouncer opens reserve and minimum connections in a sweep that runs three times a second.
SWEEPS = 0.8
POOLED = "pgbouncer:6432"
USERS, DATABASES = ("alice", "bob", "carol"), ("orders", "billing", "reports")


def fill(real, report):
    """Take every connection that the report says each pool can open."""
    sizes = {pool["workload"]: pool["max_size"] for pool in report["pools"]}
    for name, app in real.stack.apps.items():
        for pod in [real.start(name) for _ in range(app.pods)]:
            for _ in range(sizes[f"shop/{name}"]):
                pod.hold()


def test_at_the_predicted_limit_every_connection_opens_and_one_more_is_refused(lint):
    apps = {
        "web": App(sqlalchemy("pool_size=4, max_overflow=3, pool_timeout=0.1"), pods=2),
        "jobs": App(hikari(maximumPoolSize=7, minimumIdle=0)),
        "feed": App(sqlalchemy("pool_size=5, max_overflow=0", driver="asyncpg")),
    }
    fits = Stack(apps, "max_connections = 30\nsuperuser_reserved_connections = 4\n")
    report = lint(fits.files())
    [database] = report["databases"]
    assert errors(report) == []
    with fits.running() as real:
        fill(real, report)
        assert (
            real.server.clients() == database["peak_connections"] == database["usable_connections"]
        )

    one_more = fits.edited("pool_size=5", "pool_size=6")
    report = lint(one_more.files())
    assert errors(report) == ["fleet-over-budget"]
    with one_more.running() as real:
        with pytest.raises(DatabaseError, match="remaining connection slots are reserved"):
            fill(real, report)
        assert real.server.clients() == report["databases"][0]["peak_connections"] - 1

    cured = one_more.with_numbers_of(report.finding("fleet-over-budget")["remedies"][0])
    report = lint(cured.files())
    assert errors(report) == []
    with cured.running() as real:
        fill(real, report)
        assert real.server.clients() == report["databases"][0]["peak_connections"]


def test_a_pool_opens_no_more_than_its_predicted_maximum(lint, server):
    apps = {
        "web": App(sqlalchemy("pool_size=2, pool_timeout=0.1")),
        "jobs": App(hikari(connectionTimeout=2000)),
    }
    report = lint(Stack(apps).files())
    with Stack(apps).running(server) as real:
        for pool in report["pools"]:
            pod = real.start(pool["workload"].removeprefix("shop/"))
            for _ in range(pool["max_size"]):
                pod.hold()
            with pytest.raises(DatabaseError, match="timed out"):
                pod.hold()


@pytest.mark.parametrize(
    ("settings", "rule", "symptom"),
    [
        (
            "pool_mode = transaction\nmax_client_conn = 5",
            "pooler-clients-over-limit",
            "max_client_conn",
        ),
        (
            "pool_mode = session\ndefault_pool_size = 5",
            "session-pool-starved",
            "query_wait_timeout",
        ),
    ],
)
def test_a_poolers_limit_bites_and_each_printed_remedy_cures_it(
    lint, server, settings, rule, symptom
):
    ini = f"[databases]\napp = host=db port=5432\n[pgbouncer]\nquery_wait_timeout = 1\n{settings}\n"
    unnamed = 'connect_args={"prepare_threshold": None}'
    pool = sqlalchemy(f"pool_size=3, max_overflow=0, {unnamed}", POOLED)
    stack = Stack({"web": App(pool, pods=2)}, ini=ini)
    report = lint(stack.files())
    assert errors(report) == [rule]
    with stack.running(server) as real, pytest.raises(DatabaseError, match=symptom):
        fill(real, report)
    assert len(report.finding(rule)["remedies"]) >= 3
    for remedy in report.finding(rule)["remedies"]:
        cured = stack.with_numbers_of(remedy)
        after = lint(cured.files())
        assert errors(after) == [], remedy
        with cured.running(server) as real:
            fill(real, after)


def random_pooler(rng):
    """Settings that every release since 1.18 reads alike, and clients for them."""

    def some(**choices):
        return [
            f"{key}={rng.choice(values)}" for key, values in choices.items() if rng.random() < 0.35
        ]

    modes = ["session", "transaction"]
    lines = ["[databases]"]
    for name in [*rng.sample(DATABASES, rng.randint(1, 3)), *["*"] * rng.randint(0, 1)]:
        own = some(
            pool_size=range(1, 7),
            reserve_pool=range(3),
            max_db_connections=range(9),
            user=USERS,
            pool_mode=modes,
        )
        lines.append(f"{name} = host=db port=5432 {' '.join(own)}")
    lines += [
        "[users]",
        *(f"{user} = {cap}" for user in USERS for cap in some(max_user_connections=range(9))),
    ]
    lines += ["[pgbouncer]", f"default_pool_size={rng.randint(1, 6)}"]
    lines.append(f"reserve_pool_timeout={rng.choice([0, 0.01, 0.01])}")
    lines += some(
        pool_mode=modes,
        reserve_pool_size=range(3),
        min_pool_size=range(4),
        max_db_connections=range(9),
        max_user_connections=range(9),
        max_client_conn=range(8, 16),
    )
    clients = [
        (rng.choice(DATABASES), rng.choice(USERS), rng.randint(1, 8))
        for _ in range(rng.randint(1, 4))
    ]
    return "\n".join(lines) + "\n", clients


def stack_of(ini, clients):
    def app(database, user, count):
        text = sqlalchemy(f"pool_size={count}, max_overflow=0", POOLED, "psycopg2")
        return App(text.replace(f"app@{POOLED}/app", f"{user}@{POOLED}/{database}"))

    return Stack(
        {f"client{n}": app(*each) for n, each in enumerate(clients)}, "max_connections=200", ini
    )


def log_in(pooler, clients, cleanup):
    """The connections that were let in, and the reasons that the others were given."""
    connections, refusals = [], set()
    for database, user, count in clients:
        for _ in range(count):
            try:
                connection = psycopg.connect(pooler.url(user, database))
            except psycopg.OperationalError as error:
                refusals.add("missing" if "no such database" in str(error) else "full")
            else:
                cleanup.callback(connection.close)
                connections.append(connection.pgconn)
    return connections, refusals


def never_served(connections, seconds):
    """Each client commits once its BEGIN is answered. Returns those that are still waiting."""
    waiting, deadline = list(connections), time.monotonic() + seconds
    while waiting and time.monotonic() < deadline:
        for connection in list(waiting):
            connection.consume_input()
            if not connection.is_busy():
                connection.exec_(b"COMMIT")
                waiting.remove(connection)
        time.sleep(0.01)
    return waiting


def assert_predicted(lint, server, ini, clients):
    report = lint(stack_of(ini, clients).files())
    wait_until(lambda: server.clients() == 0)
    with pgbouncer(ini, server) as pooler, contextlib.ExitStack() as cleanup:
        connections, refusals = log_in(pooler, clients, cleanup)
        is_full = "pooler-clients-over-limit" in errors(report)
        # poollint also counts the clients of a missing database, as it will once that is added.
        assert ("full" in refusals) == is_full or (is_full and "missing" in refusals)
        if "full" in refusals:
            return
        assert ("missing" in refusals) == ("pooler-database-missing" in errors(report))
        for connection in connections:
            connection.send_query(b"BEGIN")
        predicted = report["databases"][0]["peak_connections"]
        # Under both kinds of cap the prediction is for the worst order of arrival.
        is_exact = "max_db_connections" not in ini or "max_user_connections" not in ini
        wait_until(lambda: server.clients() >= predicted or not is_exact)
        time.sleep(SWEEPS)
        assert server.clients() == predicted if is_exact else server.clients() <= predicted
        is_starved = "session-pool-starved" in errors(report)
        assert bool(never_served(connections, SWEEPS if is_starved else 20)) == is_starved


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_poolers_open_the_predicted_connections(lint, server, seed):
    assert_predicted(lint, server, *random_pooler(random.Random(seed)))


def test_a_forced_user_is_capped_as_this_release_does(lint, server):
    # Before 1.23 each entry has its own copy of its forced user, and so its own allowance.
    ini = """[databases]
    orders = host=db port=5432 user=bob
    billing = host=db port=5432
    [pgbouncer]
    max_user_connections = 3
    """
    assert_predicted(lint, server, ini, [("orders", "alice", 5), ("billing", "bob", 5)])


@pytest.mark.parametrize("listed", [[], ["alice"]], ids=["looked up", "in auth_file"])
def test_a_login_that_is_looked_up_costs_one_more_connection(lint, server, listed):
    ini = """[databases]
    orders = host=db port=5432
    [pgbouncer]
    auth_file = /etc/pgbouncer/userlist.txt
    auth_user = lookup
    auth_query = SELECT $1::name, ''::text
    """
    stack = stack_of(ini, [("orders", "alice", 2)])
    report = lint(stack.files(["lookup", *listed]))
    wait_until(lambda: server.clients() == 0)
    with (
        pgbouncer(ini.replace("/etc/pgbouncer/", ""), server, ["lookup", *listed]) as pooler,
        contextlib.ExitStack() as cleanup,
    ):
        for connection in log_in(pooler, [("orders", "alice", 2)], cleanup)[0]:
            connection.exec_(b"BEGIN")
        assert server.clients() == report.peak == 2 + (not listed)
