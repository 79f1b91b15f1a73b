"""asyncpg's pool, and the `databases` package, which passes its options on to it."""

from poollint.model.origin import default_of
from poollint.model.pool import Pool
from poollint.model.quantity import UNLIMITED, Setting, known
from poollint.readers.clients.python.conversions import converted
from poollint.readers.clients.python.interpreter.models import model
from poollint.readers.clients.python.interpreter.objects import Call, Handle
from poollint.readers.clients.python.libraries.psycopg import pool_size
from poollint.readers.clients.python.libraries.sessions import run_hook
from poollint.readers.clients.python.pools import drivers
from poollint.readers.clients.python.pools.arguments import Options, quantity, url_of
from poollint.readers.clients.python.values import Unknown, Value, is_none, plain


@model("asyncpg.create_pool buildpg.create_pool buildpg.create_pool_b databases.Database")
def _create_pool(call: Call) -> Value:
    machine, options = call.machine, Options("asyncpg", call.keywords, call.origin)
    target = call.arg(0, "dsn", call.keywords.get("url"))
    url = url_of(target, call.keywords, machine.environ, "postgresql")
    if url is None:
        return machine.open(None, call, options)
    is_own = not call.name.startswith("databases")
    for name in ("min_size", "max_size") if not is_own else ():
        if name in url.parameters:
            in_url = converted(target.but(value=url.parameters[name], literal=False), int)
            options.given.table.setdefault(name, in_url or Unknown())
    pool = Pool(options.library, call.origin, url.address, pool_size(options, 10, 10))
    pool.min_size = options.count("min_size", 10)
    # Its wait is an argument of each acquire(), so see whether the source ever gives one.
    wait = Setting("acquire(timeout=)", 1000, literal=False)
    pool.acquire_timeout = known(UNLIMITED, default_of("asyncpg"), wait)
    pool.max_lifetime = known(UNLIMITED, default_of("asyncpg"))
    # From 0.32 it keeps min_size connections open however idle they are.
    if machine.versions.at_least("asyncpg", 0, 32) is False or plain(options.get("min_size")) == 0:
        idle = options.seconds("max_inactive_connection_lifetime", 300)
        pool.idle_timeout = idle if idle.value else None
    if url.address.engine != "mysql":
        drivers.add_asyncpg_startup(pool, call.keywords, url if is_own else None)
        drivers.add_asyncpg_statements(pool, call.keywords)
    handle = machine.open(pool, call, options)
    for hook in ("init", "setup"):
        run_hook(call, options.get(hook), handle)
    return handle


@model("handle.acquire")
def _acquire(call: Call) -> Value:
    client = call.receiver.client if isinstance(call.receiver, Handle) else None
    pool, timeout = client and client.pool, call.keywords.get("timeout")
    if pool and pool.library == "asyncpg" and not is_none(timeout):
        wait = quantity(timeout, "timeout", 1000)
        before = pool.acquire_timeout
        if not before or before.value == UNLIMITED or wait.value > before.value:
            pool.acquire_timeout = wait
    return call.receiver.but(is_whole=False)
