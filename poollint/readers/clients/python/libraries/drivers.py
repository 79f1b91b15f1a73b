"""Connections made straight from a driver, and the pools of libraries that have no model."""

import re

from poollint.model.pool import Pool
from poollint.model.quantity import known, unknown
from poollint.model.text import HOLE
from poollint.readers.clients.python.interpreter.models import model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.libraries.sessions import note_connection
from poollint.readers.clients.python.pools import drivers
from poollint.readers.clients.python.pools.arguments import Options, url_of
from poollint.readers.clients.python.values import NONE, Const, Dict, Value, dict_of

_POSTGRES = ("psycopg", "psycopg2", "asyncpg", "aiopg", "pg8000")
_MYSQL = ("pymysql", "MySQLdb", "mysql", "aiomysql", "asyncmy")


def _library(call: Call) -> tuple[str, str]:
    library = call.name.partition(".")[0]
    return library, "mysql" if library in _MYSQL else "postgresql" if library in _POSTGRES else ""


@model(*(f"{library}.connect" for library in _POSTGRES + _MYSQL))
def _connect(call: Call) -> Value:
    machine, (library, engine), keywords = call.machine, _library(call), call.keywords
    target = call.arg(0, "dsn", keywords.table.get("conninfo", NONE))
    if engine == "mysql" and call.args:
        target, keywords = NONE, dict_of({"host": call.args[0], **keywords.table})
    url = url_of(target, keywords, machine.environ, engine)
    pool = url and Pool(library, call.origin, url.address, known(1, call.origin))
    if url and pool and library == "asyncpg":
        drivers.add_asyncpg_startup(pool, keywords, url)
        drivers.add_asyncpg_statements(pool, keywords)
    elif url and pool and engine == "postgresql":
        drivers.add_libpq_startup(pool, url, keywords, machine.environ)
        if library == "psycopg":
            drivers.add_psycopg_statements(pool, keywords, "pass prepare_threshold=None")
    blocks = not re.search("(?i)async|aio", call.name)
    handle = machine.open(pool, call, Options(library, Dict(), call.origin), blocks=blocks)
    if handle.client:
        handle.client.is_single = True
        note_connection(machine, handle, call.origin)
        held = (each for each in machine.clients if each.is_single and not each.is_closed)
        if (start := machine.request_start) is not None:
            handle.client.most_held = sum(each.table.born > start for each in held)
    return handle


@model("aiopg.create_pool aiomysql.create_pool asyncmy.create_pool")
@model("mysql.MySQLConnectionPool")
@model("tortoise.init tortoise.register_tortoise tortoise.RegisterTortoise")
@model("peewee.PostgresqlDatabase peewee.MySQLDatabase playhouse.PostgresqlExtDatabase")
@model("playhouse.PooledPostgresqlDatabase playhouse.PooledMySQLDatabase playhouse.connect")
def _other_pool(call: Call) -> Value:
    """Counted where its size is spelt out, and otherwise an unknown term."""
    (library, engine), keywords = _library(call), call.keywords
    options = Options(library, keywords, call.origin)
    constants = (each for each in call.everything if isinstance(each, Const))
    urls = (each for each in constants if re.search(f"://|{HOLE}", str(each.value)))
    url = url_of(next(urls, NONE), keywords, call.machine.environ, engine)
    name = next(filter(options.has, ("maxsize", "max_connections", "pool_size")), None)
    size = unknown(f"{library}'s pool size is not read", call.origin)
    size = options.count(name, 0, 1) if name else size
    return call.machine.open(url and Pool(library, call.origin, url.address, size), call, options)
