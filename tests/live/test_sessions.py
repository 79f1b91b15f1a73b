"""Session features through a transaction pooler: each fault happens, and its remedy cures it."""

import contextlib
import functools
import re

import psycopg
import pytest

from tests.live.rig import App, DatabaseError, Stack, errors, hikari, sqlalchemy

pytestmark = pytest.mark.needs("postgres", "pgbouncer", "hikari")

POOLED = "pgbouncer:6432"
INI = """[databases]
app = host=db port=5432
[pgbouncer]
pool_mode = transaction
ignore_startup_parameters = extra_float_digits
"""
UNNAMED = "?prepareThreshold=0"
ROLE_DEFAULT = r"ALTER ROLE \.\.\. SET (\w+)"
HANDLER = """
from fastapi import FastAPI
app = FastAPI()
@app.get("/")
def work(meanwhile):
    with engine.connect() as connection:
"""
ON_CONNECT = """
@event.listens_for(engine, "connect")
def on_connect(connection, record):
    connection.cursor().execute("SET statement_timeout = 1234")
    connection.commit()
"""


@pytest.fixture
def check(lint):
    """Lint a stack, expect just this error (or none), and return its first remedy."""

    def expect(stack, rule=None):
        report = lint(stack.files())
        assert errors(report) == ([rule] if rule else [])
        return report.finding(rule)["remedies"][0] if rule else None

    return expect


@pytest.fixture
def role_default(server):
    """Carry out a remedy's ALTER ROLE."""

    def alter(remedy, value):
        server.query(f"ALTER ROLE app SET {re.search(ROLE_DEFAULT, remedy)[1]} = '{value}'")

    yield alter
    server.query("ALTER ROLE app RESET ALL")


def pooled(text, ini=INI):
    return Stack({"web": App(text)}, ini=ini)


def worker(body):
    """An application whose work() lets another client in at `meanwhile()`."""
    indented = "".join(f"        {line}\n" for line in body)
    return pooled(sqlalchemy("", POOLED, "psycopg2", HANDLER + indented))


def bystander(real, sql="SELECT 1"):
    """Another client, which takes the server connection last given back, and keeps it."""
    url = real.pooler.url()
    other = real.cleanup.enter_context(contextlib.closing(psycopg.connect(url)))
    return other.execute(sql).fetchone()[0]


def repeat_across_servers(real):
    """Two pods prepare on one server connection, and then one of them is given another."""
    for pod in (real.start("web"), real.start("web")):
        for _ in range(7):
            pod.run("SELECT 42")
    bystander(real)
    return pod.run("SELECT 42")


def with_connect_args(stack, remedy):
    arguments = re.search(r"connect_args=\{.*\}", remedy)[0]
    return stack.edited('/app", ', f'/app", {arguments}')


def with_url_parameter(stack, remedy):
    return stack.edited("/app\n", f"/app?{re.fullmatch(r'add (.*) to the JDBC URL', remedy)[1]}\n")


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        pytest.param(sqlalchemy("", POOLED, "psycopg"), with_connect_args, id="psycopg"),
        pytest.param(sqlalchemy("", POOLED, "asyncpg"), with_connect_args, id="asyncpg"),
        pytest.param(hikari(POOLED, maximumPoolSize=1), with_url_parameter, id="pgjdbc"),
    ],
)
def test_a_drivers_named_statements(check, server, pgbouncer_version, text, cure):
    untracked = INI + "max_prepared_statements = 0\n" * (pgbouncer_version >= (1, 21))
    bad = pooled(text, untracked)
    good = cure(bad, check(bad, "txn-prepared-statements"))
    with bad.running(server) as real, pytest.raises(DatabaseError, match="prepared statement"):
        repeat_across_servers(real)
    check(good)
    with good.running(server) as real:
        assert repeat_across_servers(real) == "42"


@pytest.mark.parametrize(
    ("rule", "first", "second", "symptom", "advice", "edits"),
    [
        (
            "txn-prepared-statements",
            "PREPARE answer AS SELECT 42",
            "EXECUTE answer",
            'prepared statement "answer" does not exist',
            "drop PREPARE and EXECUTE",
            {"PREPARE answer AS SELECT 42": "SELECT 1", "EXECUTE answer": "SELECT 42"},
        ),
        (
            "txn-session-objects",
            "CREATE TEMP TABLE staging AS SELECT 42",
            "SELECT * FROM staging",
            'relation "staging" does not exist',
            "add ON COMMIT DROP, and use the table in the same transaction",
            {"staging AS": "staging ON COMMIT DROP AS", "connection.commit()": "pass"},
        ),
        (
            "txn-session-objects",
            "DECLARE batch CURSOR WITH HOLD FOR SELECT 42",
            "FETCH batch",
            'cursor "batch" does not exist',
            "drop WITH HOLD, and read the cursor in the same transaction",
            {" WITH HOLD": "", "connection.commit()": "pass"},
        ),
    ],
    ids=["PREPARE", "temporary table", "WITH HOLD"],
)
def test_what_one_transaction_makes_is_gone_in_the_next(
    check, server, rule, first, second, symptom, advice, edits
):
    bad = good = worker(
        [
            f'connection.execute(text("{first}"))',
            "connection.commit()",
            "meanwhile()",
            f'return connection.execute(text("{second}")).scalar()',
        ]
    )
    assert advice in check(bad, rule)
    with bad.running(server) as real, pytest.raises(DatabaseError, match=symptom):
        real.start("web").call("work", lambda: bystander(real))
    for old, new in edits.items():
        good = good.edited(old, new)
    check(good)
    with good.running(server) as real:
        assert real.start("web").call("work", lambda: bystander(real)) == 42


def test_a_session_advisory_lock_is_given_to_two_clients(check, server):
    bad = worker(
        [
            'connection.execute(text("SELECT pg_advisory_lock(7)"))',
            "connection.commit()",
            "return meanwhile()",
        ]
    )
    function = re.fullmatch(r"use (\w+) inside a transaction", check(bad, "txn-advisory-locks"))[1]
    good = bad.edited("pg_advisory_lock", function).edited("connection.commit()", "pass")
    check(good)
    for stack, is_shared in ((good, False), (bad, True)):
        with stack.running(server) as real:
            rival = functools.partial(bystander, real, "SELECT pg_try_advisory_xact_lock(7)")
            assert real.start("web").call("work", rival) is is_shared


def test_a_listener_misses_its_notification(check, server):
    bad = worker(
        [
            'connection.execute(text("LISTEN news"))',
            "connection.commit()",
            "meanwhile()",
            'connection.execute(text("SELECT pg_sleep(0.1)"))',
            "connection.commit()",
            "return len(connection.connection.notifies)",
        ]
    )
    assert "goes straight to the server" in check(bad, "txn-listen")
    good = bad.edited(POOLED, "db:5432")
    check(good)

    def notify():
        server.query("NOTIFY news", "app")
        bystander(real)

    for stack, received in ((bad, 0), (good, 1)):
        with stack.running(server) as real:
            assert real.start("web").call("work", notify) == received


@pytest.mark.parametrize(
    ("before", "fault", "parameter", "value"),
    [
        (sqlalchemy("", POOLED, "psycopg2"), ON_CONNECT, "statement_timeout", "1234ms"),
        (
            hikari(POOLED, UNNAMED, maximumPoolSize=1),
            "connectionInitSql=SET statement_timeout = 1234\n",
            "statement_timeout",
            "1234ms",
        ),
        (hikari(POOLED, UNNAMED, maximumPoolSize=1), "schema=billing\n", "search_path", "billing"),
        (
            hikari(POOLED, UNNAMED, maximumPoolSize=1),
            "transactionIsolation=TRANSACTION_SERIALIZABLE\n",
            "default_transaction_isolation",
            "serializable",
        ),
    ],
    ids=["connect listener", "connectionInitSql", "schema", "transactionIsolation"],
)
def test_session_state_leaks_and_goes_missing(
    check, server, role_default, before, fault, parameter, value
):
    bad, good, show = pooled(before + fault), pooled(before), f"SHOW {parameter}"
    remedy = check(bad, "txn-session-state")
    with bad.running(server) as real:
        pod = real.start("web")
        pod.run(show)
        assert bystander(real, show) == value
        assert pod.run(show) != value
    assert remedy.startswith("remove")
    role_default(remedy, value)
    check(good)
    with good.running(server) as real:
        pod = real.start("web")
        bystander(real)
        assert pod.run(show) == value


def test_a_tracked_parameter_passes_and_follows_its_client(check, server):
    listener = ON_CONNECT.replace("statement_timeout = 1234", "TIME ZONE 'Asia/Tokyo'")
    stack = pooled(sqlalchemy("", POOLED, "psycopg2", listener))
    check(stack)
    with stack.running(server) as real:
        pod = real.start("web")
        pod.run("SELECT 1")
        assert bystander(real, "SHOW timezone") != "Asia/Tokyo"
        assert pod.run("SHOW timezone") == "Asia/Tokyo"


OPTIONS = 'connect_args={"options": "-c statement_timeout=1234"}'
SERVER_SETTINGS = 'connect_args={"server_settings": {"jit": "off"}}'


@pytest.mark.parametrize(
    ("text", "fault", "parameter", "value"),
    [
        (sqlalchemy(OPTIONS, POOLED), OPTIONS, "statement_timeout", "1234ms"),
        (sqlalchemy(SERVER_SETTINGS, POOLED, "asyncpg"), SERVER_SETTINGS, "jit", "off"),
        (
            hikari(POOLED, "?currentSchema=billing"),
            "?currentSchema=billing",
            "search_path",
            "billing",
        ),
    ],
    ids=["psycopg", "asyncpg", "pgjdbc"],
)
def test_a_startup_parameter_is_refused_even_in_session_mode(
    check, server, role_default, text, fault, parameter, value
):
    bad = pooled(text, INI.replace("transaction", "session"))
    remedy = check(bad, "pooler-startup-parameter")
    with bad.running(server) as real, pytest.raises(DatabaseError, match="unsupported startup"):
        real.start("web").run("SELECT 1")
    role_default(remedy, value)
    good = bad.edited(fault, "")
    check(good)
    with good.running(server) as real:
        assert real.start("web").run(f"SHOW {parameter}") == value


def test_an_ignored_startup_parameter_is_silently_dropped(lint, server):
    stack = pooled(sqlalchemy(OPTIONS, POOLED, "psycopg2"), INI.replace("digits", "digits,options"))
    assert lint(stack.files()).finding("pooler-startup-parameter")["severity"] == "warning"
    with stack.running(server) as real:
        assert real.start("web").run("SHOW statement_timeout") == "0"


def test_an_older_pgjdbc_is_refused_for_extra_float_digits(check, server):
    bad = pooled(hikari(POOLED, UNNAMED), INI.partition("ignore_startup")[0])
    value, key = re.fullmatch(
        r"add (\w+) to (\w+)", check(bad, "pooler-startup-parameter")
    ).groups()
    with bad.running(server) as real, pytest.raises(DatabaseError, match="extra_float_digits"):
        real.start("web")
    good = bad.edited("[pgbouncer]\n", f"[pgbouncer]\n{key} = {value}\n")
    check(good)
    with good.running(server) as real:
        assert real.start("web").run("SELECT 42") == "42"
