"""SQLAlchemy, and SQLModel, which re-exports it."""

from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.interpreter import calls
from poollint.readers.clients.python.interpreter.models import each, last_name, model
from poollint.readers.clients.python.interpreter.objects import Builtin, Call, Handle
from poollint.readers.clients.python.libraries.sessions import (
    handle_of,
    leased,
    run_hook,
    set_option,
)
from poollint.readers.clients.python.pools.arguments import Options, keywords_in
from poollint.readers.clients.python.pools.engines import (
    LIBRARY,
    Surroundings,
    engine_pool,
    options_from_config,
)
from poollint.readers.clients.python.values import (
    NONE,
    REST,
    Const,
    Dict,
    Table,
    Unknown,
    Value,
    dict_of,
    string,
    unknown_because,
)

_SESSION_MAKERS = (
    "sessionmaker async_sessionmaker scoped_session async_scoped_session Session AsyncSession"
)
_CONNECTION_EVENTS = "connect first_connect checkout engine_connect begin after_begin"
_POOL_NAMES = {"timeout": "pool_timeout", "recycle": "pool_recycle", "pre_ping": "pool_pre_ping"}


def _both(names: str) -> str:
    return f"{each('sqlalchemy', names)} {each('sqlmodel', names)}"


def open_engine(call: Call, url: Value, options: Options, name: str = "") -> Handle:
    machine = call.machine
    around = Surroundings(machine.environ, machine.versions, "async" in last_name(call.name))
    pool = engine_pool(url, options, around)
    if pool:
        pool.name = name
    handle = machine.open(pool, call, options, blocks=not around.is_async)
    if handle.client:
        handle.client.autobegins = True
    handle.table["url"] = as_string(url).but(kind="url")
    level = keywords_in(options.get("execution_options")).get("isolation_level")
    handle.autocommits = string(options.given.get("isolation_level", level)).upper() == "AUTOCOMMIT"
    return handle


@model(_both("create_engine create_async_engine"))
def _create_engine(call: Call) -> Value:
    given = dict(call.keywords.table)
    if isinstance(ready := given.get("pool"), Dict):
        given = ready.table | {key: value for key, value in given.items() if key != "pool"}
    elif ready:
        given[REST] = unknown_because("the engine is given a pool that cannot be followed")
    return open_engine(call, call.arg(0, "url"), Options(LIBRARY, dict_of(given), call.origin))


@model("sqlalchemy.QueuePool sqlalchemy.AsyncAdaptedQueuePool")
def _queue_pool(call: Call) -> Value:
    """A ready pool is kept as the arguments that create_engine would take for it."""
    given = {_POOL_NAMES.get(key, key): value for key, value in call.keywords.table.items()}
    positional = dict(zip(("creator", "pool_size", "max_overflow"), call.args, strict=False))
    return dict_of(positional | given)


@model(_both("engine_from_config async_engine_from_config"))
def _from_config(call: Call) -> Value:
    config = keywords_in(call.arg(0, "configuration"))
    prefix = string(call.arg(1, "prefix", Const("sqlalchemy.")))
    options = options_from_config(config, prefix, call.origin, call.keywords)
    return open_engine(call, options.get("url"), options)


@model(_both(_SESSION_MAKERS))
def _session(call: Call) -> Value:
    bound = handle_of(call.arg(0, "bind", call.keywords.get("session_factory")))
    if bound.client:
        bound.client.serves = True
    # A maker has no connection of its own, and a scoped session has one in each thread.
    session = bound if call.name.endswith("sessionmaker") else leased(bound)
    return session.but(table=Table(), is_whole=False)


@model("handle.configure")
def _configure(call: Call) -> Value:
    maker, bound = call.receiver, handle_of(call.keywords.get("bind"))
    if isinstance(maker, Handle) and bound.client:
        maker.client, bound.client.serves = bound.client, True
        call.machine.escapes += 1
    return NONE


@model(_both("text select DDL"))
def _statement(call: Call) -> Value:
    return call.arg(0) if isinstance(call.arg(0), Const) else call.unknown()


@model(each("sqlalchemy", "pg_advisory_lock pg_try_advisory_lock pg_advisory_lock_shared"))
def _advisory_lock(call: Call) -> Value:
    return Const(f"SELECT {last_name(call.name)}(0)", origin=call.origin)


@model("sqlalchemy.listens_for sqlalchemy.listen")
def _listen(call: Call) -> Value:
    def attach(function: Value) -> Value:
        target, event = handle_of(call.arg(0, "target")), string(call.arg(1, "identifier"))
        if event in _CONNECTION_EVENTS.split():
            run_hook(call, function, target)
        elif event == "do_connect":
            given = Dict()
            args = Unknown(), Unknown(), Unknown(), given
            calls.invoke(call.machine, function, call.origin, *args)
            for name, value in given.entries().items():
                set_option(call.with_args(Const(name), value).on(target, ""))
        return function

    if call.name.endswith("listen"):
        return attach(call.arg(2, "fn"))
    return Builtin(lambda applied: attach(applied.arg(0)))
