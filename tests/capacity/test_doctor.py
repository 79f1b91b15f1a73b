"""Incidents staged on a real PostgreSQL and a real PgBouncer."""

import json
import socket
import sys
import time

import psycopg
import pytest

from poollint.capacity.doctor import connection as doctor_connection
from tests.support import manifests
from tests.support.files import run_cli, write
from tests.support.postgres import HOST, SUPERUSER, pgbouncer, postgres, wait_until

pytestmark = [pytest.mark.needs("postgres", "pgbouncer"), pytest.mark.xdist_group("doctor")]

CONF = """
max_connections = 20
idle_session_timeout = 10min
shared_preload_libraries = pg_stat_statements
"""
INI = "[databases]\n* = host=db port=5432\n[pgbouncer]\ndefault_pool_size = 2\n"
SECRET = "hunter2"


@pytest.fixture(scope="module")
def server():
    with postgres(CONF) as started:
        started.query("CREATE TABLE t AS SELECT 1 AS id, 'a' AS v; GRANT ALL ON t TO PUBLIC", "app")
        yield started


@pytest.fixture
def client(server):
    """Opens a connection, sends it statements, and does not wait for the last to finish."""
    opened = []

    def open_one(*statements, user="app", to=server, name="api"):
        connection = psycopg.connect(to.url(user), autocommit=True, application_name=name)
        opened.append(connection)
        for statement in statements[:-1]:
            connection.execute(statement)
        for statement in statements[-1:]:
            connection.pgconn.send_query(statement.encode())
        return connection

    yield open_one
    for connection in opened:
        connection.close()
    server.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'app'")
    wait_until(lambda: server.clients() == 0)


def doctor(listener, *args, user=SUPERUSER, database="app"):
    run = run_cli("doctor", listener.url(user, database), "--format=json", *args)
    assert SECRET not in run.out + run.err
    assert run.status in (0, 1), run.err
    found = json.loads(run.out)
    assert run.status == bool(found["causes"] or found["drift"])
    return found


def waiting_for_locks(server):
    return server.query("SELECT count(*) FROM pg_locks WHERE NOT granted")[0][0]


def test_a_healthy_server(server, client):
    for _ in range(3):
        client()
    found = doctor(server, "--interval=0")
    assert (found["cause"], found["used_slots"], found["usable_slots"]) == (None, 3, 17)
    assert found["sessions"] == [
        {"user": "app", "database": "app", "application": "api", "state": "idle", "sessions": 3}
    ]


def test_a_lock_chain_leads_to_its_root(server, client):
    root = client("BEGIN", f"UPDATE t SET v = '{SECRET}'", "", user="alice", name="batch")
    client("BEGIN", "ALTER TABLE t ADD c int", user="postgres", name="migration")
    wait_until(lambda: waiting_for_locks(server) == 1)
    for _ in range(3):
        client(f"SELECT * FROM t WHERE v = '{SECRET}'")
    wait_until(lambda: waiting_for_locks(server) == 4)
    found = doctor(server)
    assert (found["cause"], found["where"]) == ("lock-chain", "server")
    (blocker,) = found["root_blockers"]
    assert (blocker["pid"], blocker["blocks"], blocker["depth"]) == (root.info.backend_pid, 4, 2)

    blind = doctor(server, "--samples=1", user="bob")
    assert (blind["cause"], blind["used_slots"]) == ("lock-chain", 5)
    assert "cannot see what 5 sessions" in blind["notes"][-1]

    text = run_cli("doctor", server.url(SUPERUSER), "--samples=1").out
    assert f"lock-chain, at the server: pid {blocker['pid']} of alice@app (batch), idle in" in text
    assert waiting_for_locks(server) == 4


def test_idle_transactions(server, client):
    pids = []
    for _ in range(4):
        pids.append(client("BEGIN").info.backend_pid)
        time.sleep(0.05)
    client(f"BEGIN; SELECT v FROM t WHERE v = '{SECRET}'")
    found = doctor(server)
    assert (found["cause"], found["where"]) == ("idle-transactions", "client")
    oldest = found["oldest_idle_transactions"]
    assert [each["pid"] for each in oldest[:4]] == pids
    assert oldest[4]["last_statement"] == "BEGIN; SELECT v FROM t WHERE v = ?"


def test_a_full_server(server, client):
    for number in range(17):
        client(user="app" if number < 12 else "bob")
    refused = doctor(server, user="alice")
    assert refused["cause"] == "server-full"
    assert "too full to connect" in refused["causes"][0]["message"]
    found = doctor(server, "--samples=1")
    assert (found["cause"], found["used_slots"]) == ("server-full", 17)
    assert "is full, and app@app (api) holds the most: 12 of 17" in found["causes"][0]["message"]


def test_a_role_at_its_own_limit(server, client):
    server.query("ALTER ROLE carol CONNECTION LIMIT 2")
    client(user="carol"), client(user="carol")
    assert doctor(server, "--samples=1")["cause"] == "connection-limit"
    assert doctor(server, user="carol")["cause"] == "connection-limit"


def test_a_busy_pool_beside_a_server_with_room(server, client):
    for _ in range(5):
        client("SELECT pg_sleep(60)")
    wait_until(
        lambda: (
            len(server.query("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")) == 5
        )
    )
    found = doctor(server, "--interval=0")
    assert (found["cause"], found["where"]) == ("client-pool-busy", "client")


def test_a_count_that_only_grows(server, client, monkeypatch):
    client(name="steady")
    with monkeypatch.context() as patch:
        patch.setattr(doctor_connection.time, "sleep", lambda _: (client(), client()))
        found = doctor(server, "--samples=3")
    assert found["cause"] == "connections-growing"
    assert [(g["application"], g["first"], g["last"]) for g in found["growing"]] == [("api", 0, 4)]


def test_slow_statements_where_the_extension_exists(server):
    assert "pg_stat_statements is not" in doctor(server, "--samples=1")["notes"][0]
    server.query(
        'CREATE SCHEMA "o dd"; CREATE EXTENSION pg_stat_statements SCHEMA "o dd"', "orders"
    )
    server.query('SELECT "o dd".pg_stat_statements_reset()', "orders")
    server.query(f"ALTER ROLE lookup PASSWORD '{SECRET}'")
    server.query("SELECT pg_sleep(0.3)")
    slowest = doctor(server, "--samples=1", database="orders")["slowest_statements"]
    assert (slowest[0]["statement"], slowest[0]["calls"]) == ("SELECT pg_sleep($1)", 1)
    assert "ALTER ROLE lookup PASSWORD ?" in [each["statement"] for each in slowest]


def test_drift_from_the_files(server, client, repo):
    app = manifests.deployment("api", manifests.hikari(database="app"))
    stated = manifests.cluster(200, statement_timeout="5s")
    write(repo, {"a.yaml": manifests.manifest(stated, app)})
    client(), client(user="bob", name="metabase")
    found = doctor(server, ".", "--samples=1")
    assert [(each["what"], each["live"], each["files"]) for each in found["drift"]] == [
        ("max_connections", 20, 200),
        ("statement_timeout", 0, 5000),
        ("idle_session_timeout", 600_000, 0),
        ("client bob@app (metabase)", 1, None),
    ]
    same = manifests.cluster(20, idle_session_timeout="10min")
    declared = "databases: {main: {hosts: [db-rw], other_clients: {metabase: 2}}}"
    write(repo, {"a.yaml": manifests.manifest(same, app), "poollint.yaml": declared})
    found = doctor(server, ".", "--samples=1")
    assert (found["drift"], found["compared_with"]) == ([], "main")


@pytest.mark.parametrize(
    ("settings", "statement", "limit", "advice"),
    [
        ("pool_mode = transaction", "BEGIN", "pool_size 2", "run doctor on the server"),
        ("pool_mode = session", "SELECT 1", "pool_size 2", "in session mode"),
        ("max_db_connections = 1", "BEGIN", "max_db_connections 1", "in session mode"),
    ],
)
def test_a_saturated_pgbouncer(server, client, settings, statement, limit, advice):
    with pgbouncer(INI + settings, server) as pooler:
        assert doctor(pooler, "--samples=1", database="pgbouncer")["cause"] is None
        for each in [client(to=pooler) for _ in range(5)]:
            each.pgconn.send_query(statement.encode())
        waiting = 5 - int(limit[-1])
        wait_until(lambda: pooler.show("POOLS")["app"]["cl_waiting"] == waiting)
        found = doctor(pooler, "--interval=0", database="pgbouncer")
    assert (found["cause"], found["where"], found["waiting"]) == (
        "pooler-saturated",
        "pooler",
        waiting,
    )
    assert limit in found["causes"][0]["message"]
    assert advice in found["causes"][0]["advice"]


def test_a_query_held_by_a_full_pooler_does_not_hang(server, client):
    with pgbouncer(INI, server) as pooler:
        client("BEGIN", "", to=pooler), client("BEGIN", "", to=pooler)
        run = run_cli("doctor", pooler.url(), "--timeout=100ms")
    assert run.status == 2
    assert "its pool may be full" in run.err


def test_a_pooler_that_the_server_refuses(server, client):
    server.query("ALTER ROLE carol CONNECTION LIMIT 1")
    with pgbouncer(INI, server) as pooler:
        client("BEGIN", "", user="carol", to=pooler), client("BEGIN", user="carol", to=pooler)
        wait_until(lambda: pooler.show("POOLS")["app"]["cl_waiting"])
        found = doctor(pooler, "--interval=0", database="pgbouncer")
    assert (found["cause"], found["where"]) == ("pooler-short-of-servers", "server")


def test_a_pooler_at_its_client_limit(server, client):
    with pgbouncer(INI + "max_client_conn = 3", server) as pooler:
        client(to=pooler), client(to=pooler), client(to=pooler)
        assert doctor(pooler, user="app")["cause"] == "pooler-clients-full"
        assert doctor(pooler, "--samples=1", database="pgbouncer")["cause"] == "pooler-clients-full"


def test_a_poolers_drift(server, client, repo):
    app = manifests.deployment("api", manifests.hikari(host="pgbouncer:6432", database="app"))
    stated = manifests.pgbouncer("pool_mode = transaction\nquery_wait_timeout = 5")
    write(repo, {"a.yaml": manifests.manifest(manifests.cluster(), app, *stated)})
    with pgbouncer(INI, server) as pooler:
        client(to=pooler), client(user="bob", to=pooler)
        found = doctor(pooler, ".", "--samples=1", database="pgbouncer")
    assert [each["message"] for each in found["drift"]] == [
        "default_pool_size is 2, and the files give 20",
        "query_wait_timeout is 2 min, and the files give 5 s",
        "pool_mode is session, and the files give transaction",
        "bob@app (api) has 1 connection, and is no client in the files",
    ]


def test_nothing_leaks_through_a_transaction_pooler(server, client):
    with pgbouncer(INI + "pool_mode = transaction", server) as pooler:
        doctor(pooler, "--samples=1", user="app")
        after = client(to=pooler).execute("SHOW statement_timeout").fetchone()
        assert (after, server.clients()) == (("0",), 1)


@pytest.mark.parametrize(
    ("dsn", "message"),
    [
        ("postgresql://nobody:{secret}@{host}:{port}/app", "there is no such role"),
        ("postgresql+psycopg://app:{secret}@{host}:{port}/{secret}", "there is no such database"),
        ("postgresql://app:{secret}%zz@{host}:{port}/app", "the DSN is not valid"),
        ("postgresql://app:a@{secret}@{host}:{port}/app", "write the first as %40"),
        ("mysql://app:{secret}@{host}:{port}/app", "the DSN is not valid"),
        ("host={host} port={port} password=a {secret}", "the DSN is not valid"),
        ("host={host} port={port} sslmode={secret}", "could not connect"),
        ("host={host} port={closed} password={secret}", "nothing is listening"),
    ],
)
def test_no_error_quotes_the_dsn(server, dsn, message):
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        parts = {"host": HOST, "port": server.port, "closed": closed.getsockname()[1]}
        run = run_cli("doctor", dsn.format(secret=SECRET, **parts))
    assert run.status == 2
    assert message in run.err
    assert SECRET not in run.out + run.err


def test_a_wrong_password(server, refusal):
    with pgbouncer(INI, server, auth_type="plain") as pooler:
        message = refusal({}, "doctor", pooler.url(f"app:{SECRET}"))
    assert message == "poollint: could not connect: the password is wrong or missing\n"


def test_a_session_in_another_encoding(server):
    server.query("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
    with psycopg.connect(server.url(database="latin")) as connection:
        connection.execute("SELECT 'é' AS a")
        (idle,) = doctor(server, "--samples=1")["oldest_idle_transactions"]
    assert idle["last_statement"] == "SELECT ? AS a"


def test_an_unquoted_dsn_is_not_echoed(server, refusal):
    message = refusal({}, "doctor", f"host={HOST} port={server.port}", f"password={SECRET}")
    assert "in quotes" in message
    assert SECRET not in message


def test_the_extra_is_named_when_it_is_missing(server, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "poollint[doctor]" in refusal({}, "doctor", server.url())
