"""A SQLAlchemy pool with no source in sight, read from the variables that it conventionally has."""

from poollint.catalogue.images import never_connects
from poollint.model.pool import IN_UNSEEN_CODE, Address, Pool
from poollint.model.text import Text
from poollint.parsing.urls import Url
from poollint.readers.clients.other.tools import is_for_migrations, tool_in, tool_of
from poollint.readers.clients.python.conversions import (
    as_switch,
    converted,
    from_text,
    not_a_number,
)
from poollint.readers.clients.python.inputs.command_line import split_command
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.pools.arguments import Options
from poollint.readers.clients.python.pools.engines import LIBRARY, Surroundings, pool_at
from poollint.readers.clients.python.pools.usage import as_migration, doubt_size, only_migrates
from poollint.readers.clients.python.servers import concurrency_of
from poollint.readers.clients.python.values import (
    MISSING,
    Const,
    Dict,
    Trace,
    Unknown,
    Value,
    dict_of,
)
from poollint.readers.containers import conventions
from poollint.readers.containers.addresses import AddressVariable, address_variables
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading

_MEANINGS = {
    "pool_size": conventions.POOL_SIZE,
    "max_overflow": conventions.OVERFLOW,
    "pool_timeout": conventions.ACQUIRE_TIMEOUT,
    "pool_recycle": conventions.RECYCLE,
}
_LEFT_ALONE = {
    name: value.traced(Trace(assumed=f"the application leaves {name} as it is"))
    for name, value in {**dict.fromkeys(_MEANINGS, MISSING), "connect_args": Dict()}.items()
}


def read_variables(container: Container, is_sqlalchemy: bool) -> Reading | None:
    """Where nothing names SQLAlchemy, only a size makes it a pool."""
    env, given = container.env, address_variables(container.env)
    has_settings = is_sqlalchemy and any(map(conventions.meaning_of, env.variables))
    is_pool = has_settings or conventions.conventional(env, conventions.POOL_SIZE)
    if not (is_pool or (is_sqlalchemy and given)) or _only_shares_variables(container):
        return None
    reading = Reading()
    if any(split_command(command).migrates for command in container.commands):
        direct = max(given, key=is_for_migrations, default=None)
        reading.pools.append(as_migration(_conventional_pool(container, direct, Reading())))
    if only_migrates(container):
        return reading if reading.pools else None
    serving = [each for each in given if not is_for_migrations(each)] or given[:1]
    for position, each in enumerate(serving or [None]):
        pool = _conventional_pool(container, each, reading)
        pool.processes, pool.threads = concurrency_of(container)
        pool.no_more = IN_UNSEEN_CODE
        if each and position:
            pool.name = each.variable.name
            doubt_size(pool, f"{pool.name} has a pool of its own")
        reading.pools.append(pool)
    return reading


def _only_shares_variables(container: Container) -> bool:
    """A web server, a shell utility or a database client beside a Python service."""
    tool = tool_of(container.last_command.argv) if container.commands else tool_in(container)
    is_client = bool(tool and not tool.migrates)
    return container.runs_only_utilities or never_connects(container.image) or is_client


def _conventional_pool(
    container: Container, given: AddressVariable | None, reading: Reading
) -> Pool:
    env, beside = container.env, given.variable.name if given else ""
    arguments = dict(_LEFT_ALONE)
    for name, meaning in _MEANINGS.items():
        if text := conventions.conventional(env, meaning, beside):
            arguments[name] = _number(text)
    ping = next((text for name, text in env.variables.items() if name.endswith("PRE_PING")), None)
    arguments["pool_pre_ping"] = as_switch(from_text(ping)) if ping else Unknown()
    origins = (value.origin for value in arguments.values() if value.origin.document)
    options = Options(LIBRARY, dict_of(arguments), next(origins, container.origin))
    address = given.address if given else Address(engine="", gap=next(iter(env.unseen), None))
    url = (given and given.url) or Url(Address(engine=""), "", {})
    startup = env.get("PGOPTIONS")
    environ = dict_of({"PGOPTIONS": from_text(startup, startup.name)} if startup else {})
    pool = pool_at(url, options, Surroundings(environ, Versions.of(container.application)))
    pool.address = address
    reading.problems += options.problems
    return pool


def _number(text: Text) -> Value:
    value = from_text(text, text.name)
    number = converted(value, float)
    if number is None:
        return not_a_number(value).but(kind="")
    if isinstance(number, Const) and text.name.upper().endswith(("_MS", "_MILLIS")):
        return number.but(value=number.value / 1000, literal=False)
    return number
