"""What a pod's own settings say, as in a cluster."""

import configparser

import pytest

from poollint.model.finding import Trouble
from poollint.model.pool import PoolKind
from poollint.model.text import HOLE, Text
from poollint.readers.clients.python import read_pools, read_unclaimed
from poollint.readers.clients.python.inputs.files import ini_sections
from poollint.sources.tree import Tree
from tests.support.containers import MANIFEST
from tests.support.python_apps import URL, container_with, figure, only_pool, place, read

PLAIN_URL = "postgresql://app:secret@db/shop"


def test_conventional_variables_are_known():
    env = {"DATABASE_URL": URL, "APP_DB_POOL_SIZE": "20", "APP_DB_MAX_OVERFLOW": "5"}
    env |= {"APP_DB_POOL_TIMEOUT": "2.5", "REDIS_POOL_SIZE": "99", "WEB_CONCURRENCY": "2"}
    pool = only_pool({}, None, env)
    found = (pool.max_size(), pool.acquire_timeout, pool.processes)
    assert (pool.address.host, *map(figure, found)) == ("db", 25, 2500, 2)
    assert (pool.size.origin, pool.size.name) == (
        MANIFEST.child("env", "APP_DB_POOL_SIZE"),
        "APP_DB_POOL_SIZE",
    )
    assert pool.max_lifetime.assumptions


def test_a_default_beside_them_is_assumed():
    size = only_pool({}, None, {"DATABASE_URL": URL, "DB_POOL_SIZE": "20"}).max_size()
    assert (size.value, size.at_least, size.is_known) == (30, 20, False)


@pytest.mark.parametrize(
    ("command", "env", "is_python"),
    [
        (None, {"DB_POOL_SIZE": "9"}, False),
        ("node server.js", {"DB_POOL_SIZE": "9"}, False),
        ("uvicorn a:app", {}, False),
        ("uvicorn a:app", {"DB_POOL_SIZE": "9"}, True),
        (None, {"SQLALCHEMY_POOL_SIZE": "9"}, True),
        (None, {"DB_MAX_OVERFLOW": "9"}, True),
        (None, {"DATABASE_URL": URL}, True),
    ],
)
def test_it_takes_a_sign_of_python(command, env, is_python):
    assert (read({}, command, {"DATABASE_URL": PLAIN_URL} | env) is not None) is is_python


def test_a_migration_ignores_the_pool_variables_that_it_inherits():
    pool = only_pool({}, "alembic upgrade head", {"DATABASE_URL": PLAIN_URL, "DB_POOL_SIZE": "40"})
    assert (pool.kind, figure(pool.max_size())) == (PoolKind.MIGRATION, ("assumed", 2))


INI = f"[app:main]\nsqlalchemy.url = {URL}\nSQLAlchemy.Pool_Size: 12\n"


def standalone(files):
    data = {path: text.encode() for path, text in files.items()}
    return read_unclaimed(Tree("/nowhere", list(data), data), lambda path: False)


@pytest.mark.parametrize("text", [INI, INI.replace("\n", "\r\n"), INI.replace("\n", "\r")])
def test_a_standalone_ini_file_is_an_engine(text):
    (pool,) = standalone({"production.ini": text, "alembic.ini": INI}).pools
    assert (figure(pool.max_size()), place(pool.size.origin)) == (22, ("production.ini", 3, 23, 2))


@pytest.mark.parametrize(
    ("text", "trouble", "cause"),
    [
        (INI.replace("12", "2.5"), Trouble.INVALID, "not a whole number"),
        (INI + "sqlalchemy.pool_pre_ping = false\n", Trouble.OVERRIDDEN, "turns it on"),
        (INI + "sqlalchemy.pool_size = 3\n", Trouble.NOT_CHECKED, "given twice"),
        ("\ufeff" + INI, Trouble.NOT_CHECKED, "byte-order mark"),
    ],
)
def test_what_is_wrong_with_an_ini_file_is_named(text, trouble, cause):
    (problem,) = standalone({"production.ini": text}).problems
    assert problem.trouble is trouble
    assert cause in problem.message


def test_ini_values_that_multiply_are_refused_unless_they_are_empty():
    chain = "".join(f"v{step + 1} = {f'%(v{step})s' * 30}\n" for step in range(9))
    (problem,) = standalone({"production.ini": f"{INI}v0 = x\n{chain}"}).problems
    assert "expand past the limit" in problem.message
    assert standalone({"production.ini": f"{INI}v0 =\n{chain}"}).problems == []


def test_ini_values_are_filled_in_as_configparser_does():
    written = "[DEFAULT]\nn = 4\n[a]\nb = %(N)s0%%\nc = %(b)s%(n)s\nd = %(e)s\nf = 5%\ng = %(g)s\n"
    real = configparser.ConfigParser()
    real.read_string(written)
    read = {key: each.value for key, each in ini_sections(Text(written, MANIFEST))["a"].items()}
    assert [read[key] for key in "bc"] == [real["a"][key] for key in "bc"] == ["40%", "40%4"]
    assert [read[key] for key in "dfg"] == [HOLE, "5%", HOLE]


def test_a_mounted_ini_file_is_the_containers_pool():
    container = container_with({}, None, {})
    container.files = {"/etc/app/production.ini": Text(INI, MANIFEST)}
    assert [figure(pool.max_size()) for pool in read_pools(container).pools] == [22]


def test_a_migration_before_the_server_goes_to_its_own_address():
    env = {"DATABASE_URL": URL, "DATABASE_DIRECT_URL": "postgresql://direct/shop"}
    pools = read({}, ["sh", "-c", "alembic upgrade head && uvicorn a:app"], env).pools
    found = [(pool.kind, pool.address.host) for pool in pools]
    assert found == [(PoolKind.MIGRATION, "direct"), (PoolKind.POOLED, "db")]


@pytest.mark.parametrize(("image", "command"), [("nginx:1", None), ("acme/app:1", "psql -c x")])
def test_a_neighbour_that_only_shares_the_variables_has_no_pool(image, command):
    assert read({}, command, {"DATABASE_URL": URL, "DB_POOL_SIZE": "9"}, image=image) is None


def test_pyramid_is_handed_the_ini_file_that_its_command_names():
    files = {"production.ini": INI, "shop/__init__.py": "import sqlalchemy"}
    assert figure(only_pool(files, "pserve production.ini", {}).max_size()) == 22
