"""A connection's lifetime against the idle cut-offs that face it."""

import contextlib
import time

import pytest

from tests.live.rig import App, DatabaseError, Stack, errors, hikari, sqlalchemy
from tests.support.postgres import wait_until

pytestmark = pytest.mark.needs("postgres", "pgbouncer", "hikari")

RULE = "lifetime-over-idle-timeout"
INI = "[databases]\napp = host=db port=5432\n[pgbouncer]\n"
PAST_THE_CUTOFF = 3


def idle_then_query(stacks):
    """For each stack, whether a query works after a pause. They all wait together."""
    with contextlib.ExitStack() as cleanup:
        pods = [cleanup.enter_context(stack.running()).start("web") for stack in stacks]
        for pod in pods:
            pod.run("SELECT 1")
        time.sleep(PAST_THE_CUTOFF)
        return [survives(pod) for pod in pods]


def survives(pod):
    try:
        return pod.run("SELECT 1") == "1"
    except DatabaseError:
        return False


def web(host, driver="psycopg2", arguments="pool_recycle=3600"):
    return {"web": App(sqlalchemy(arguments, host, driver))}


def test_a_dead_connection_is_handed_out_until_the_remedy_is_applied(lint):
    conf = "idle_session_timeout = 2s\n"
    bad = [
        Stack(web("db:5432", "psycopg"), conf),
        Stack(web("db:5432", "asyncpg"), conf),
        Stack(web("pgbouncer:6432"), conf, INI + "pool_mode = session\n"),
        Stack(
            web("pgbouncer:6432"), "", INI + "pool_mode = transaction\nclient_idle_timeout = 2\n"
        ),
    ]
    good = []
    for stack in bad:
        report = lint(stack.files())
        assert errors(report) == [RULE]
        good.append(stack.with_numbers_of(report.finding(RULE)["remedies"][0]))
        assert errors(lint(good[-1].files())) == []
    assert idle_then_query(bad + good) == [False] * len(bad) + [True] * len(good)


def test_what_poollint_lets_pass_does_no_harm(lint):
    conf, transaction = "idle_session_timeout = 2s\n", INI + "pool_mode = transaction\n"
    stacks = [
        Stack(web("db:5432", arguments="pool_pre_ping=True"), conf),
        Stack(
            web("pgbouncer:6432"),
            conf,
            transaction + "server_idle_timeout = 1\nserver_lifetime = 1\n",
        ),
        Stack(web("pgbouncer:6432"), "", INI + "pool_mode = session\nclient_idle_timeout = 2\n"),
    ]
    assert [errors(lint(stack.files())) for stack in stacks] == [[]] * len(stacks)
    assert all(idle_then_query(stacks))


def test_the_server_kills_hikaris_idle_connections_until_the_remedy_is_applied(lint):
    # HikariCP accepts no lifetime below 30 s, so this cannot be any quicker.
    pool = hikari(maximumPoolSize=1, maxLifetime=1800000)
    bad = Stack({"web": App(pool)}, "idle_session_timeout = 32s\n")
    report = lint(bad.files())
    assert errors(report) == [RULE]
    good = bad.with_numbers_of(report.finding(RULE)["remedies"][0])
    assert errors(lint(good.files())) == []
    with good.running() as cured, bad.running() as faulty:
        pods = [real.start("web") for real in (cured, faulty)]
        wait_until(lambda: "idle-session timeout" in faulty.server.log.read_text(), 60)
        assert "idle-session timeout" not in cured.server.log.read_text()
        assert (cured.server.clients(), faulty.server.clients()) == (1, 0)
        # HikariCP tests a connection when it is borrowed, so the price is a reconnect.
        assert all(map(survives, pods))
