"""Pools of each library, and what is wrong with their settings."""

import pytest

from poollint.model.finding import Trouble
from poollint.model.pool import PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.text import HOLE
from tests.support.python_apps import PRELUDE, URL, figure, only_pool, place, read, sizes

DSN = {"DATABASE_URL": "postgresql://app:secret@db/shop"}


def problems(*args, **fields):
    return [(problem.trouble, problem.aspect) for problem in read(*args, **fields).problems]


@pytest.mark.parametrize(
    ("arguments", "aspect"),
    [
        ("URL, pool_size=os.getenv('SIZE', '7')", "pool_size"),
        ("URL, max_overflow=None", "max_overflow"),
        ("URL, max_overflow=-2", "max_overflow"),
        ("URL, pool_max_overflow=3", "pool_max_overflow"),
        ("URL, poolclass=sqlalchemy.NullPool, pool_size=None", "pool_size"),
        ("URL + '?pool_size=20'", "pool_size"),
        ("'postgres://app:secret@db/shop'", "url"),
    ],
)
def test_arguments_that_sqlalchemy_refuses(arguments, aspect):
    (problem,) = read(f"import sqlalchemy\ncreate_engine({arguments})").problems
    assert (problem.trouble, problem.aspect, problem.assumed) == (Trouble.INVALID, aspect, "")
    assert "secret" not in problem.message


def test_a_variable_that_reaches_no_pool_is_ignored():
    env = {"DATABASE_URL": URL, "DB_POOL_SIZE": "2", "DB_MAX_OVERFLOW": "3", "REDIS_POOL_SIZE": "4"}
    source = """
        SIZE = int(os.getenv("DB_POOL_SIZE"))
        create_engine(URL, max_overflow=int(os.getenv("DB_MAX_OVERFLOW")) * 2)
    """
    assert problems(source, env=env) == [(Trouble.IGNORED, "DB_POOL_SIZE")]


def test_a_size_of_zero_is_proven_unbounded_only_on_a_known_version():
    source = {"app/main.py": PRELUDE + "create_engine(URL, pool_size=0)"}
    assert sizes(source) == [("assumed", UNLIMITED)]
    assert sizes({**source, "requirements.txt": "SQLAlchemy==2.0.1"}) == [UNLIMITED]


def test_pydantic_validators_build_the_url():
    source = """
        from pydantic import BaseSettings, Field, PostgresDsn, validator
        class Settings(BaseSettings):
            host: str = Field(..., env="PG_SERVER")
            uri: PostgresDsn | None = None
            @validator("uri", pre=True)
            def assemble(cls, given, values):
                if isinstance(given, str):
                    return given
                return PostgresDsn.build(scheme="postgresql", host=values.get("host"), path="/shop")
        create_engine(Settings().uri)
    """
    address = only_pool(source, env={"PG_SERVER": "pg"}).address
    assert (address.host, address.database) == ("pg", "shop")


def test_a_yaml_file_gives_the_size_and_its_place():
    source = "import yaml\nwith open('conf.yaml') as f:\n"
    source += "    create_engine(URL, **yaml.safe_load(f)['db'])"
    size = only_pool({"app/main.py": PRELUDE + source, "conf.yaml": "db: {pool_size: 9}"}).size
    assert (size.value, size.origin.path, size.origin.keys) == (9, "conf.yaml", ("db", "pool_size"))


FLASK = """
    import os
    from flask import Flask
    from flask_sqlalchemy import SQLAlchemy
    app = Flask(__name__)
    app.config.update(SQLALCHEMY_DATABASE_URI=os.environ["DATABASE_URL"], SQLALCHEMY_POOL_SIZE=2)
    app.config.from_prefixed_env()
    db = SQLAlchemy(app)
"""


@pytest.mark.parametrize(
    ("version", "size", "is_ignored"),
    [("==3.1.1", 15, True), ("==2.5.1", 12, False), ("", ("assumed", 15), True)],
)
def test_flask_sqlalchemy_dropped_its_pool_keys_in_3(version, size, is_ignored):
    files = {"app/main.py": FLASK, "requirements.txt": f"Flask-SQLAlchemy{version}"}
    assert sizes(files) == [size]
    assert problems(files) == [(Trouble.IGNORED, "SQLALCHEMY_POOL_SIZE")] * is_ignored


def test_flask_reads_prefixed_variables():
    env = {"DATABASE_URL": URL, "FLASK_SQLALCHEMY_ENGINE_OPTIONS__pool_size": "13"}
    assert sizes({"app/main.py": FLASK}, env=env) == [23]


@pytest.mark.parametrize(
    ("call", "size", "wait"),
    [
        ("psycopg_pool.ConnectionPool(URL)", 4, 30_000),
        ("psycopg_pool.AsyncConnectionPool(URL, min_size=2, max_size=9, timeout=1)", 9, 1000),
        ("psycopg2.pool.ThreadedConnectionPool(1, 20, URL)", 20, None),
        ("asyncpg.create_pool(URL)", 10, UNLIMITED),
        ("asyncpg.create_pool(host='db', max_size=30).acquire(timeout=2)", 30, 2000),
        ("databases.Database(URL + '?min_size=1&max_size=3')", 3, UNLIMITED),
        ("psycopg2.connect(host='db', dbname='shop')", 1, None),
        ("tortoise.Tortoise.init(db_url=URL)", None, None),
    ],
)
def test_drivers_own_pools(call, size, wait):
    pool = only_pool(f"import {call.partition('.')[0]}\n{call}", env=DSN)
    found = figure(pool.max_size()), pool.acquire_timeout and figure(pool.acquire_timeout)
    assert (pool.address.host, *found) == ("db", size, wait)


@pytest.mark.parametrize("call", ["psycopg_pool.ConnectionPool", "asyncpg.create_pool"])
def test_a_maximum_below_the_default_minimum_is_refused(call):
    source = f"import psycopg_pool, asyncpg\n{call}(URL, max_size=2%s)"
    assert problems(source % "", env=DSN) == [(Trouble.INVALID, "max_size")]
    assert problems(source % ", min_size=2", env=DSN) == []


def test_a_connection_for_each_request_is_bounded_by_the_threads():
    source = """
        import psycopg2
        from flask import Flask, g
        app = Flask(__name__)
        def db():
            if "db" not in g:
                g.db = psycopg2.connect()
            return g.db
        @app.route("/")
        def index(): db()
        @app.route("/other")
        def other(): psycopg2.connect().close()
    """
    pool = only_pool(source, "gunicorn --threads 4 app.main:app", {"PGHOST": "db"})
    assert (pool.kind, pool.address.host, figure(pool.per_process())) == (
        PoolKind.UNPOOLED,
        "db",
        4,
    )


def django(entry, views=""):
    start = 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "site_.settings")\n'
    return {
        "manage.py": start
        + "from django.core.management import execute_from_command_line as run\nrun()",
        "site_/wsgi.py": start
        + "from django.core.wsgi import get_wsgi_application as get\napplication = get()",
        "site_/asgi.py": start
        + "from django.core.asgi import get_asgi_application as get\napplication = get()",
        "site_/base.py": 'ROOT_URLCONF = "site_.urls"\nINSTALLED_APPS = ["shop.apps.ShopConfig"]',
        "site_/settings.py": "import dj_database_url, environ\nfrom .base import *\n"
        f"env = environ.Env()\nDATABASES = {{'default': {entry}}}",
        "site_/urls.py": "from django.urls import path\nfrom shop import views\n"
        "urlpatterns = [path('', views.index)]",
        "shop/views.py": "from django.db import connection, transaction\n"
        "from shop.models import Order\n" + (views or "def index(request): ..."),
        "shop/models.py": "from django.db import models\nclass Order(models.Model): ...",
    }


POSTGRES = "{'ENGINE': 'django.db.backends.postgresql', 'HOST': 'db', 'NAME': 'shop', %s}"
THREADED = "gunicorn -w 2 --threads 3 site_.wsgi"


@pytest.mark.parametrize(
    "entry",
    [POSTGRES % "", "dj_database_url.config()", "env.db()", POSTGRES % "'OPTIONS': {'pool': {}}"],
)
def test_django_holds_a_connection_for_each_thread(entry):
    pool = only_pool(django(entry), THREADED, DSN)
    assert (pool.address.host, pool.address.database, pool.kind) == (
        "db",
        "shop",
        PoolKind.UNPOOLED,
    )
    assert (figure(pool.processes), figure(pool.per_process()), pool.session_uses) == (2, 3, ())


def test_djangos_persistent_connections_pile_up_under_asgi():
    files = django("dj_database_url.config(conn_max_age=60)")
    assert figure(only_pool(files, THREADED, DSN).max_lifetime) == 60_000
    pool = only_pool(files, "uvicorn site_.asgi:application", DSN)
    assert (pool.kind, place(pool.size.origin)[:2]) == (
        PoolKind.PER_REQUEST,
        ("site_/settings.py", 4),
    )


def test_djangos_pool():
    assert sizes(django(POSTGRES % "'OPTIONS': {'pool': True}"), THREADED) == [4]
    files = django(POSTGRES % "'CONN_MAX_AGE': 9, 'OPTIONS': {'pool': {'max_size': 8}}")
    assert sizes(files, THREADED) == [8]
    assert problems(files, THREADED) == [(Trouble.INVALID, "CONN_MAX_AGE")]


def test_djangos_commands():
    files = django(POSTGRES % "")
    assert only_pool(files, "python manage.py migrate").kind is PoolKind.MIGRATION
    assert only_pool(files, "python manage.py clearsessions").per_process().value == 1
    assert read(files, "python manage.py collectstatic").pools == []


@pytest.mark.parametrize(
    ("setting", "decorator", "expected"),
    [("", "", 1), ("'DISABLE_SERVER_SIDE_CURSORS': True", "", 0), ("", "@transaction.atomic\n", 0)],
)
def test_djangos_iterator_holds_a_cursor_outside_a_transaction(setting, decorator, expected):
    view = f"{decorator}def index(request):\n    return list(Order.objects.all().iterator())"
    uses = only_pool(django(POSTGRES % setting, view), THREADED).session_uses
    assert [(use.feature.name, use.assumed) for use in uses] == [("SESSION_OBJECT", "")] * expected


@pytest.mark.parametrize("value", ["", "ten"])
def test_a_variable_that_is_no_number_stops_the_application(value):
    source = "create_engine(URL, pool_size=int(os.getenv('SIZE', '5')))"
    (problem,) = read(source, env={"DATABASE_URL": URL, "SIZE": value}).problems
    assert (problem.trouble, problem.origin.keys) == (Trouble.INVALID, ("env", "SIZE"))


@pytest.mark.parametrize(
    ("url", "size"), [("postgres://db/shop", 4), ("mysql://db/shop", 3), (HOLE, 4)]
)
def test_settings_may_test_the_backend_that_a_url_gives(url, size):
    files = django("dj_database_url.config()")
    files["site_/settings.py"] += (
        "\nif DATABASES['default']['ENGINE'] == 'django.db.backends.postgresql':"
        "\n    DATABASES['default']['OPTIONS'] = {'pool': True}"
    )
    most = only_pool(files, THREADED, {"DATABASE_URL": url}).per_process()
    assert (most.value, most.is_known) == (size, url != HOLE)


def test_decouple_casts_a_url_to_an_entry():
    files = django("config('DATABASE_URL', cast=dj_database_url.parse)")
    files["site_/base.py"] += "\nfrom decouple import config"
    files["site_/settings.py"] += "\nDATABASES['default']['OPTIONS'] = {'pool': True}"
    assert sizes(files, THREADED, DSN) == [4]
