"""Airflow's pool for its metadata database, which its environment variables configure."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import replace

from poollint.model.origin import default_of
from poollint.model.pool import Pool
from poollint.readers.clients.python.concurrency import count
from poollint.readers.clients.python.conversions import as_switch, converted, from_data, from_text
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.pools.arguments import Options
from poollint.readers.clients.python.pools.engines import Surroundings, engine_pool
from poollint.readers.clients.python.pools.usage import as_migration, doubt_size, only_migrates
from poollint.readers.clients.python.values import (
    MISSING,
    Const,
    Dict,
    Trace,
    Unknown,
    Value,
    dict_of,
    string,
    truth,
    unknown_because,
)
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading

_DEFAULTS = {"pool_size": 5, "max_overflow": 10, "pool_recycle": 1800, "pool_pre_ping": True}
_WORKERS = {
    "webserver": ("AIRFLOW__WEBSERVER__WORKERS", 4),
    "api-server": ("AIRFLOW__API__WORKERS", 1),
}
_SIZES_ASYNC_POOL = (3, 4)
_UNSEEN = "airflow.cfg leaves the default"


def read_airflow(container: Container) -> Reading | None:
    url: Value | None = _setting(container, "conn")
    hidden = _setting(container, "conn_cmd") or _setting(container, "conn_secret")
    if url is None and hidden:
        url = unknown_because(f"{hidden.variable} gives the URL at run time", hidden.origin)
    if url is None:
        return None
    if container.is_init and not only_migrates(container):
        return Reading()
    options = Options("Airflow", _engine_arguments(container), url.origin)
    # Airflow rewrites an old scheme itself.
    if isinstance(url, Const):
        url = url.but(value=re.sub(r"^postgres(?:ql)?://", "postgresql+psycopg2://", url.value))
    pool = engine_pool(url, options, Surroundings(Environ.of(container.env), Versions()))
    if pool is None:
        return Reading()
    pool.library = "Airflow"
    if only_migrates(container):
        return Reading([as_migration(pool)])
    words = [word.value for command in container.commands for word in command.argv]
    words = words or [word.value for word in container.args or ()]
    name, default = next((_WORKERS[word] for word in words if word in _WORKERS), ("", 1))
    text = container.env.get(name)
    workers = count(name or "processes", from_text(text, name) if text else None, default=default)
    pool.processes = workers.assuming("Airflow's other processes open no pools of their own", 1)
    if not {"scheduler", "triggerer", "dag-processor", "worker", *_WORKERS} & set(words):
        doubt_size(pool, "this container runs a part of Airflow")
    return Reading([pool, *_async_pool(pool, container, words)], problems=options.problems)


def _setting(container: Container, name: str) -> Const | None:
    names = (f"AIRFLOW__{part}__SQL_ALCHEMY_{name.upper()}" for part in ("DATABASE", "CORE"))
    text = next(filter(None, map(container.env.get, names)), None)
    return from_text(text, text.name) if text else None


def _engine_arguments(container: Container) -> Dict:
    given: dict[str, Value] = {}
    for name, default in _DEFAULTS.items():
        value = _setting(container, name)
        read = value and (as_switch(value) if default is True else converted(value, int))
        unset = Const(default, origin=default_of("Airflow"), trace=Trace(assumed=_UNSEEN))
        given[name] = read or (Unknown(origin=value.origin) if value else unset)
    enabled = _setting(container, "pool_enabled")
    if enabled and truth(as_switch(enabled)) is False:
        given = {"poolclass": Unknown("sqlalchemy.NullPool", origin=enabled.origin)}
    given["pool_timeout"] = MISSING.traced(Trace(assumed=_UNSEEN))
    if extra := _setting(container, "engine_args"):
        with suppress(ValueError, AttributeError, RecursionError):
            for name, data in json.loads(string(extra)).items():
                given[name] = from_data(data, extra)
    return dict_of(given)


def _async_pool(pool: Pool, container: Container, words: list[str]) -> list[Pool]:
    """Airflow 3 has a second engine. Only a tag of Airflow's own image gives its version."""
    is_own = container.repository.endswith(("apache/airflow", "bitnami/airflow"))
    tag = re.search(r"(\d{1,3})\.(\d{1,3})", container.tag) if is_own else None
    release = (int(tag[1]), int(tag[2])) if tag else None
    if (release[0] < 3) if release else ("webserver" in words):
        return []
    second = replace(pool, name="async", session_uses=())
    if release is None or release < _SIZES_ASYNC_POOL:
        doubt_size(second, "Airflow has an async engine of the same size, as 3.4 does")
    return [second]
