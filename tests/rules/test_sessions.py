"""Session features and start-up parameters, by pool mode and PgBouncer version."""

import pytest

from poollint.model.origin import NOWHERE
from poollint.model.text import HOLE, Text
from poollint.parsing.sql import session_uses
from tests.support.manifests import cluster, deployment, hikari, manifest, pgbouncer

TRANSACTION = "pool_mode = transaction\nignore_startup_parameters = extra_float_digits"
STARTUP = "pooler-startup-parameter"


@pytest.fixture
def through(lint):
    def check(query, ini=TRANSACTION, version="1.25.2", **settings):
        app = deployment("app", hikari(5, "pgbouncer:6432", f"shop?{query}", **settings))
        result = lint({"a.yaml": manifest(app, *pgbouncer(ini, version=version), cluster())})
        return {
            each["rule"]: each["severity"]
            for each in result["findings"]
            if each["rule"] in result.rules()
        }

    return check


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("set statement_timeout = '15s'", ["SESSION_STATE statement_timeout"]),
        ("SELECT 1; SET SESSION app.tenant TO :id", ["SESSION_STATE app.tenant"]),
        ("SET ROLE reader", ["SESSION_STATE role"]),
        ("SELECT set_config('search_path', %s, false)", ["SESSION_STATE search_path"]),
        (f"LISTEN {HOLE}", ["LISTEN "]),
        ("SELECT pg_catalog.pg_try_advisory_lock(1)", ["ADVISORY_LOCK "]),
        ("PREPARE q (int) AS SELECT $1", ["SQL_PREPARE "]),
        ("CREATE TEMPORARY TABLE t (a int)", ["SESSION_OBJECT "]),
        ("DECLARE c CURSOR WITH HOLD FOR SELECT 1", ["SESSION_OBJECT "]),
        ("SET LOCAL statement_timeout = 5", []),
        ("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", []),
        ("SET CONSTRAINTS ALL DEFERRED", []),
        ("UPDATE t\nSET a = 1", []),
        ("ALTER ROLE r SET search_path = a", []),
        ("SELECT set_config('a.b', 'c', true), pg_advisory_xact_lock(1)", []),
        ("-- LISTEN a;\n/* ; SET a = 1 */ SELECT '; LISTEN b'", []),
        ("CREATE FUNCTION f() RETURNS void AS $$ BEGIN; SET a = 1; END $$", []),
        ("CREATE TEMP TABLE t (a int) ON COMMIT DROP", []),
        ("PREPARE TRANSACTION 'a'", []),
        ("NOTIFY a", []),
    ],
)
def test_sql(sql, found):
    assert [
        f"{use.feature.name} {use.parameter}" for use in session_uses(Text(sql, NOWHERE))
    ] == found


@pytest.mark.parametrize(
    ("version", "more", "breaks"),
    [
        ("1.20.1", "", True),
        ("1.23.1", "", True),
        ("1.23.1", "\nmax_prepared_statements = 100", False),
        ("1.24.0", "", False),
        ("1.24.0", "\nmax_prepared_statements = 0", True),
        ("latest", "", False),
        ("1.20.1", "\npool_mode = session", False),
    ],
)
def test_named_statements(through, version, more, breaks):
    """Only a warning here, since the image may set prepareThreshold itself."""
    assert through("", TRANSACTION + more, version) == (
        {"txn-prepared-statements": "warning"} if breaks else {}
    )
    assert through("prepareThreshold=0", TRANSACTION + more, version) == {}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [("SET statement_timeout = 500", {"txn-session-state": "error"}), ("SET TIME ZONE 'UTC'", {})],
)
def test_only_untracked_state_is_lost(through, sql, expected):
    assert through("", CONNECTIONINITSQL=sql) == expected


@pytest.mark.parametrize(
    ("query", "ignored", "version", "expected"),
    [
        ("currentSchema=a", "", "1.25.2", "error"),
        ("currentSchema=a", ", search_path", "1.25.2", "warning"),
        ("options=-c%20work_mem=4MB", "", "1.25.2", "error"),
        ("options=-c%20work_mem=4MB", ",options", "1.25.2", "warning"),
        ("options=-c%20work_mem=4MB", ",work_mem", "1.25.2", "warning"),
        ("options=-c%20work_mem=4MB", ",work_mem", "1.18.0", "error"),
        ("options=-c%20timezone=UTC", "", "1.20.0", None),
        ("options=-c%20timezone=UTC", "", "1.18.0", "error"),
    ],
)
def test_start_up_parameters_matter_in_session_mode_too(through, query, ignored, version, expected):
    ini = f"ignore_startup_parameters = extra_float_digits{ignored}"
    assert through(query, ini, version).get(STARTUP) == expected
