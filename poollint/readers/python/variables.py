"""A SQLAlchemy pool with no source in sight, read from the variables that it conventionally has."""

from __future__ import annotations

import re

from poollint.model.pool import Address, Pool
from poollint.model.text import Text
from poollint.readers import conventions
from poollint.readers.container import Container
from poollint.readers.handed import Handed, handed_in
from poollint.readers.python.engines import LIBRARY, Surroundings, engine_pool
from poollint.readers.python.environ import Environ
from poollint.readers.python.options import Options
from poollint.readers.python.pools import as_migration, doubt_size, only_migrates
from poollint.readers.python.servers import concurrency_of
from poollint.readers.python.values import (
    MISSING,
    Const,
    Dict,
    Trace,
    Unknown,
    Value,
    as_switch,
    converted,
    dict_of,
    from_text,
    not_a_number,
)
from poollint.readers.python.versions import Versions
from poollint.readers.reading import Reading

_MEANINGS = {
    "pool_size": conventions.POOL_SIZE,
    "max_overflow": conventions.OVERFLOW,
    "pool_timeout": conventions.ACQUIRE_TIMEOUT,
    "pool_recycle": conventions.RECYCLE,
}
_SIDE_CONNECTION = re.compile(r"(?i)MIGRAT|ALEMBIC|DIRECT|ADMIN|TEST|SHADOW|RESULT_BACKEND")


def read_variables(container: Container, is_sqlalchemy: bool) -> Reading | None:
    """Without a sign of SQLAlchemy itself, only a size makes it a pool."""
    env = container.env
    if not (is_sqlalchemy or conventions.conventional(env, conventions.POOL_SIZE)):
        return None
    handed = handed_in(env)
    handed = [h for h in handed if not _SIDE_CONNECTION.search(h.variable.name)] or handed[:1]
    if not handed and not any(map(conventions.meaning_of, env.variables)):
        return None
    reading, concurrency = Reading(), concurrency_of(container)
    for position, each in enumerate(handed or [None]):
        pool = _conventional_pool(container, each, reading)
        if pool and only_migrates(container):
            return Reading([as_migration(pool, "Alembic")])
        if pool:
            pool.processes, pool.threads = concurrency
            if each and position:
                pool.name = each.variable.name
                doubt_size(pool, f"{pool.name} has a pool of its own")
            reading.pools.append(pool)
    return reading


def _conventional_pool(
    container: Container, handed: Handed | None, reading: Reading
) -> Pool | None:
    env, beside = container.env, handed.variable.name if handed else ""
    given: dict[str, Value] = {}
    for name, meaning in _MEANINGS.items():
        text = conventions.conventional(env, meaning, beside)
        given[name] = _number(text) if text else _left_alone(MISSING, name)
    ping = next((text for name, text in env.variables.items() if name.endswith("PRE_PING")), None)
    given["pool_pre_ping"] = as_switch(from_text(ping)) if ping else Unknown()
    given["connect_args"] = _left_alone(Dict(), "connect_args")
    origins = (value.origin for value in given.values() if value.origin.document)
    options = Options(LIBRARY, dict_of(given), next(origins, container.origin))
    # The code may well rewrite the scheme, so the URL is only read for its driver and options.
    url = _left_alone(from_text(handed.variable), "the URL") if handed and handed.url else Unknown()
    pool = engine_pool(url, options, Surroundings(Environ.of(env), Versions()))
    reading.problems += [problem for problem in options.problems if problem.aspect != "url"]
    if pool:
        pool.address = (
            handed.address if handed else Address(engine="", gap=next(iter(env.unseen), None))
        )
    return pool


def _left_alone(value: Value, name: str) -> Value:
    return value.traced(Trace(assumed=f"the application leaves {name} as it is"))


def _number(text: Text) -> Value:
    value = from_text(text, text.name)
    number = converted(value, float)
    if number is None:
        return not_a_number(value).but(kind="")
    if isinstance(number, Const) and text.name.upper().endswith(("_MS", "_MILLIS")):
        return number.but(value=number.value / 1000, literal=False)
    return number
