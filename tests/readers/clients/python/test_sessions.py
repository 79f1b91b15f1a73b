"""What code does to a session, and while it holds one."""

import pytest

from poollint.model.pool import Feature
from tests.support.python_apps import PRELUDE, figure, only_pool, place, read

WEB = """
import httpx, requests, time
from typing import Annotated
from fastapi import Depends, FastAPI
from sqlalchemy import func, select
from sqlalchemy.orm import Session, sessionmaker
app = FastAPI()
engine = create_engine(URL)
Local = sessionmaker(engine)
def get_db():
    db = Local()
    try:
        yield db
    finally:
        db.close()
@app.post("/")
def handler(db: Annotated[Session, Depends(get_db)], name: str):
"""


def in_handler(*lines):
    return only_pool(WEB + "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('db.execute(text(f"SET search_path TO {name}"))', Feature.SESSION_STATE),
        ('db.connection().exec_driver_sql("LISTEN " + name)', Feature.LISTEN),
        ('db.scalar(text("SELECT pg_try_advisory_lock(:k)"), {"k": 1})', Feature.ADVISORY_LOCK),
        ("db.execute(select(func.pg_advisory_lock(1)))", Feature.ADVISORY_LOCK),
        ('db.execute(text("PREPARE q AS SELECT 1"))', Feature.SQL_PREPARE),
        ('db.execute(text("CREATE TEMP TABLE t (a int)"))', Feature.SESSION_OBJECT),
        ('db.execute(text("SET LOCAL search_path TO a"))', None),
        ('db.execute(text("UPDATE t SET a = 1"))', None),
        ('db.execute(text("SELECT pg_advisory_xact_lock(1)"))', None),
        ('"""LISTEN jobs"""  # db.execute("LISTEN jobs")', None),
        ('print("SET search_path TO a")', None),
        ('import sqlite3; sqlite3.connect("f").execute("CREATE TEMP TABLE t (a)")', None),
    ],
)
def test_sql_in_a_handler(line, expected):
    uses = in_handler(line).session_uses
    assert [(use.feature, use.assumed) for use in uses] == ([(expected, "")] if expected else [])


def test_sql_in_a_function_that_nothing_calls_is_quiet():
    source = "engine = create_engine(URL)\ndef listen():\n    engine.connect().execute('LISTEN a')"
    assert only_pool(source).session_uses == ()


def test_listen_on_a_direct_connection_is_not_blamed_on_the_engine():
    source = """
        import psycopg2
        create_engine(URL)
        with psycopg2.connect(host="direct").cursor() as cursor:
            cursor.execute("LISTEN jobs")
    """
    engine, direct = read(source).pools
    assert engine.session_uses == ()
    assert [place(use.origin) for use in direct.session_uses] == [("app/main.py", 8, 21, 11)]


def test_a_connect_listener_sets_state_and_gives_the_timeout():
    source = """
        engine = create_engine(URL)
        @event.listens_for(engine, "connect")
        def limit(connection, record):
            connection.cursor().execute("SET statement_timeout = '15s'")
    """
    pool = only_pool(source)
    assert [use.parameter for use in pool.session_uses] == ["statement_timeout"]
    assert figure(pool.statement_timeout) == 15_000


def test_asyncpg_listeners_and_start_up_parameters():
    source = """
        import asyncio, asyncpg
        async def main():
            pool = await asyncpg.create_pool(
                host="db", statement_cache_size=0, server_settings={"jit": "off"}
            )
            async with pool.acquire() as connection:
                await connection.add_listener("jobs", print)
        asyncio.run(main())
    """
    uses = [(use.feature, use.parameter) for use in only_pool(source).session_uses]
    assert uses == [(Feature.STARTUP_PARAMETER, "jit"), (Feature.LISTEN, "")]


def test_options_are_start_up_parameters():
    pool = only_pool("create_engine(URL, connect_args={'options': '-c statement_timeout=900'})")
    assert [(use.parameter, use.in_options) for use in pool.session_uses] == [
        ("statement_timeout", True)
    ]
    assert figure(pool.statement_timeout) == 900


S = "'statement_cache_size': 0,"
P = "'prepared_statement_cache_size': 0,"
F = "'prepared_statement_name_func': lambda: unique(),"


@pytest.mark.parametrize(
    ("driver", "connect_args", "requirements", "expected"),
    [
        ("+psycopg2", "", "", "safe"),
        ("+psycopg", "", "", "proven"),
        ("+psycopg", "'prepare_threshold': 0", "", "proven"),
        ("+psycopg", "'prepare_threshold': None", "", "safe"),
        ("", "", "sqlalchemy==2.0.36", "safe"),
        ("", "", "sqlalchemy==2.1.0", "proven"),
        ("", "", "", "assumed"),
        ("+asyncpg", "", "asyncpg==0.32.0", "proven"),
        ("+asyncpg", S + P, "asyncpg==0.30.0", "proven"),
        ("+asyncpg", S + P, "asyncpg==0.31.0", "safe"),
        ("+asyncpg", S, "", "assumed"),
        ("+asyncpg", S + F, "asyncpg==0.32.0", "proven"),
        ("+asyncpg", S + P + F, "", "safe"),
    ],
)
def test_named_statements_by_driver(driver, connect_args, requirements, expected):
    call = f"create_engine('postgresql{driver}://db/shop', connect_args={{{connect_args}}})"
    uses = only_pool({"app/main.py": PRELUDE + call, "requirements.txt": requirements}).session_uses
    assert ("safe" if not uses else "assumed" if uses[0].assumed else "proven") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["with db.begin():", "    requests.post(name)"], "requests.post"),
        (["with engine.begin():", "    with httpx.Client() as c: c.get(name)"], "httpx.get"),
        (["with Local() as s:", "    s.execute(name)", "    time.sleep(1)"], "time.sleep"),
        (["with Local() as s:", "    time.sleep(1)", "    s.execute(name)"], None),
        (
            ["with Local() as s:", "    s.execute(name)", "    s.commit()", "    time.sleep(1)"],
            None,
        ),
        (["with db.begin(): pass", "requests.post(name)"], None),
        (["r = requests.get(name)", "with db.begin():", "    r.json().get('id')"], None),
    ],
)
def test_remote_calls_inside_a_transaction(lines, expected):
    found = [observation.what for observation in in_handler(*lines).observations]
    assert found == ([f"handler() calls {expected} inside a transaction"] if expected else [])


def test_a_thread_runs_its_sql_on_the_engine_that_it_was_given():
    source = """
        import threading
        class Listener(threading.Thread):
            def __init__(self, engine):
                self.engine = engine
            def run(self):
                self.engine.connect().execute(text("LISTEN jobs"))
        create_engine(URL)
        Listener(create_engine("postgresql+psycopg2://direct/shop")).start()
    """
    assert [len(pool.session_uses) for pool in read(source).pools] == [0, 1]


def test_sql_for_another_dialect_is_quiet():
    source = """
        engine = create_engine(URL)
        if engine.dialect.name == "mysql":
            engine.connect().execute("SET wait_timeout = 1")
    """
    assert only_pool(source).session_uses == ()


@pytest.mark.parametrize(
    ("event", "listener", "prepares"),
    [
        ("connect", "lambda conn, record: setattr(conn, 'prepare_threshold', None)", False),
        ("connect", "lambda conn, record: setattr(conn, 'prepare_threshold', 0)", True),
        ("do_connect", "lambda d, r, args, given: given.update(prepare_threshold=None)", False),
        ("do_connect", "lambda d, r, args, given: given.update(password='x')", True),
    ],
)
def test_a_listener_may_turn_prepared_statements_off(event, listener, prepares):
    source = f"event.listen(create_engine(URL), '{event}', {listener})"
    pool = only_pool(source, env={"DATABASE_URL": "postgresql+psycopg://db/shop"})
    assert [use.feature for use in pool.session_uses] == [Feature.NAMED_STATEMENTS] * prepares


def test_a_listener_of_an_async_engine_runs_sql_through_its_adapter():
    listener = "lambda conn, _: conn.run_async(lambda c: c.execute('SET search_path TO a'))"
    (use,) = only_pool(f"event.listen(create_engine(URL), 'connect', {listener})").session_uses
    assert (use.parameter, use.assumed) == ("search_path", "")


def test_sql_past_the_limit_on_steps_is_still_checked_and_says_so(monkeypatch):
    lines = '"""SET a TO b"""', 'print("Set a to b")', 'db.execute(text(f"LISTEN {name}"))'
    assert [use.assumed for use in in_handler(*lines).session_uses] == [""]
    monkeypatch.setattr("poollint.readers.clients.python.process.HANDLER_STEPS", 3)
    (use,) = in_handler(*lines).session_uses
    assert use.feature is Feature.LISTEN
    assert "too large to follow" in use.assumed
