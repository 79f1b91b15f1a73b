"""psycopg's and psycopg2's own pools."""

from poollint.model.finding import Trouble
from poollint.model.pool import Pool, PoolKind
from poollint.model.quantity import UNLIMITED, Quantity, known
from poollint.readers.clients.python.conversions import converted
from poollint.readers.clients.python.interpreter import operators
from poollint.readers.clients.python.interpreter.models import each, model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.libraries.sessions import handle_of, note_connection, run_hook
from poollint.readers.clients.python.pools import drivers
from poollint.readers.clients.python.pools.arguments import Options, keywords_in, quantity, url_of
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Unknown,
    Value,
    dict_of,
    is_none,
    truth,
)


def pool_size(options: Options, smallest: int, largest: int | None) -> Quantity:
    """The max_size of a pool that has a min_size too; None makes it default to the min_size."""
    low = options.count("min_size", smallest)
    if is_none(options.get("max_size", largest)):
        return low.assuming(options.get("max_size").trace.assumed)
    high = options.count("max_size", largest or 0, 1)
    if high.at_most < low.at_least:
        what = f"{options.library} refuses a max_size of {high.value} below min_size {low.value}"
        options.report(Trouble.INVALID, "max_size", what, f"set min_size to {high.value:g} or less")
    return high


def configure_pool(pool: Pool, options: Options) -> None:
    pool.size, pool.min_size = pool_size(options, 4, None), options.count("min_size", 4)
    pool.acquire_timeout = options.seconds("timeout", 30)
    pool.max_lifetime = options.seconds("max_lifetime", 3600)
    check = options.get("check")
    pool.pre_ping = bool(check.name) or None if isinstance(check, Unknown) else truth(check)


@model(each("psycopg_pool", "ConnectionPool AsyncConnectionPool"))
@model(each("psycopg_pool", "NullConnectionPool AsyncNullConnectionPool"))
def _pool(call: Call) -> Value:
    machine, options = call.machine, Options("psycopg_pool", call.keywords, call.origin)
    keywords = keywords_in(options.get("kwargs"))
    url = url_of(call.arg(0, "conninfo"), keywords, machine.environ, "postgresql")
    if url is None:
        return machine.open(None, call, options)
    pool = Pool(options.library, call.origin, url.address, known(UNLIMITED, call.origin))
    if "Null" not in call.name:
        configure_pool(pool, options)
    elif truth(options.get("max_size")) is False:
        pool.kind = PoolKind.UNPOOLED
    else:
        pool.size = options.count("max_size", 0)
        pool.acquire_timeout = options.seconds("timeout", 30)
    drivers.add_libpq_startup(pool, url, keywords, machine.environ)
    drivers.add_psycopg_statements(pool, keywords, 'pass kwargs={"prepare_threshold": None}')
    handle = machine.open(pool, call, options, blocks="Async" not in call.name)
    if pool.min_size and pool.min_size.value and truth(call.keywords.get("open", Const(True))):
        note_connection(machine, handle, call.origin)
    run_hook(call, options.get("configure"), handle)
    return handle


@model("handle.resize")
def _resize(call: Call) -> Value:
    """It may be called at any time, so the larger size is the likely one."""
    client = handle_of(call.receiver).client
    if client and (pool := client.pool):
        given = call.arg(1, "max_size", NONE)
        given = call.arg(0, "min_size", Unknown()) if is_none(given) else given
        size = quantity(given, "max_size")
        size = size if size.value > pool.size.value and not size.unknowns else pool.size
        pool.size = size.assuming("resize() makes the pool no larger than this", 0, UNLIMITED)
    return NONE


@model("psycopg2.SimpleConnectionPool psycopg2.ThreadedConnectionPool")
def _psycopg2_pool(call: Call) -> Value:
    """It never waits: a checkout from a full pool raises PoolError."""
    machine, most = call.machine, converted(call.arg(1, "maxconn", Unknown()), int)
    options = Options("psycopg2", dict_of({"maxconn": most or Unknown()}), call.origin)
    url = url_of(call.arg(2, "dsn"), call.keywords, machine.environ, "postgresql")
    pool = url and Pool(options.library, call.origin, url.address, options.count("maxconn", 0, 1))
    if url and pool:
        least = call.arg(0, "minconn", Unknown())
        pool.min_size = quantity(converted(least, int) or least, "minconn")
        drivers.add_libpq_startup(pool, url, call.keywords, machine.environ)
    handle = machine.open(pool, call, options, blocks=True)
    if pool and pool.min_size and pool.min_size.value:
        note_connection(machine, handle, call.origin)
    return handle


@model("psycopg.SQL psycopg2.SQL")
def _sql(call: Call) -> Value:
    return call.arg(0)


@model("psycopg.make_conninfo psycopg2.make_dsn")
def _conninfo(call: Call) -> Value:
    if truth(call.arg(0, "conninfo")) is not False:
        return call.arg(0, "conninfo")
    pairs = [(Const(f" {key}="), value) for key, value in call.keywords.entries().items()]
    return operators.joined([part for pair in pairs for part in pair], call.origin)
