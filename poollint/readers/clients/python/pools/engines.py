"""The pool that a SQLAlchemy engine gets from its URL and arguments."""

import re
from typing import NamedTuple

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import Origin
from poollint.model.pool import Pool, PoolKind
from poollint.model.quantity import UNLIMITED, Setting, known, unknown
from poollint.parsing.spelling import closest
from poollint.parsing.urls import Url
from poollint.readers.clients.python.conversions import as_string, converted
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.pools import drivers
from poollint.readers.clients.python.pools.arguments import (
    Options,
    keywords_in,
    unlimited,
    url_of,
    why_unknown,
)
from poollint.readers.clients.python.values import Dict, Unknown, Value, dict_of, is_none, string

LIBRARY = "SQLAlchemy"
_QUEUE_ONLY = ("pool_size", "max_overflow", "pool_timeout")
_NUMBERS = (*_QUEUE_ONLY, "pool_recycle")
_POOL_ARGUMENTS = {
    *_NUMBERS,
    *("pool", "poolclass", "pool_pre_ping", "pool_use_lifo", "pool_reset_on_return"),
    *("pool_logging_name", "pool_events", "echo_pool"),
}
_LOOKS_LIKE_ONE = re.compile(
    r".*(?:pool|overflow|recycle|pre_ping).*|(?:connect_)?timeout|max_(?:size|connections)"
    r"|prepare_threshold|(?:prepared_)?statement_cache_size"
)


class Surroundings(NamedTuple):
    environ: Dict
    versions: Versions
    is_async: bool = False


def engine_pool(target: Value, options: Options, around: Surroundings) -> Pool | None:
    """None for SQLite, which is left out of every total."""
    url = url_of(target, keywords_in(options.get("connect_args")), around.environ)
    if url is None:
        return None
    pool = pool_at(url, options, around)
    _check_arguments(options)
    _check_url(options, target, url, around.versions)
    return pool


def pool_at(url: Url, options: Options, around: Surroundings) -> Pool:
    pool = Pool(LIBRARY, options.origin, url.address, known(1, options.origin))
    pool_class = options.get("poolclass")
    name = pool_class.name if isinstance(pool_class, Unknown) else pool_class.kind
    if is_none(pool_class) or not options.has("poolclass") or name.endswith("QueuePool"):
        _size_queue(pool, options, around.versions)
    elif name.endswith(("NullPool", "StaticPool")):
        _size_unqueued(pool, options, name.rpartition(".")[2])
    else:
        pool.size = unknown(why_unknown(pool_class, "poolclass"), options.origin)
    if pool.kind is PoolKind.POOLED:
        recycle = options.seconds("pool_recycle", -1)
        pool.max_lifetime = unlimited(recycle) if recycle.value < 0 else recycle
    pool.pre_ping = options.switch("pool_pre_ping")
    _add_driver(pool, url, keywords_in(options.get("connect_args")), around)
    return pool


def _size_queue(pool: Pool, options: Options, versions: Versions) -> None:
    size, overflow = options.count("pool_size", 5, 1), options.count("max_overflow", 10)
    if overflow.value < -1:
        what = "max_overflow below -1 makes SQLAlchemy raise RecursionError once the pool is full"
        options.report(Trouble.INVALID, "max_overflow", what, "set max_overflow to 0 or more")
    pool.size, pool.overflow = size, unlimited(overflow) if overflow.value < 0 else overflow
    if size.value == 0 and not size.unknowns:
        recent = versions.at_least("sqlalchemy", 2)
        if recent is not False:
            pool.size = unlimited(size).assuming("" if recent else "SQLAlchemy is 2.0 or later")
    if pool.max_size().value != UNLIMITED:
        pool.acquire_timeout = options.seconds("pool_timeout", 30)


def _size_unqueued(pool: Pool, options: Options, pool_class: str) -> None:
    for name in filter(options.has, _QUEUE_ONLY):
        what = f"{pool_class} takes no {name}, so create_engine raises TypeError"
        options.report(Trouble.INVALID, name, what, f"remove {name}, or remove poolclass")
    chosen = options.get("poolclass")
    setting = Setting("poolclass", literal=False)
    origin = chosen.origin if chosen.origin.document else options.origin
    size = UNLIMITED if pool_class == "NullPool" else 1
    pool.size = known(size, origin, setting).assuming(chosen.trace.assumed)
    pool.kind = PoolKind.UNPOOLED if pool_class == "NullPool" else PoolKind.POOLED


def _check_arguments(options: Options) -> None:
    for name in map(str, options.given.entries()):
        if name not in _POOL_ARGUMENTS and _LOOKS_LIKE_ONE.fullmatch(name):
            what = f"create_engine has no argument {name}, and raises TypeError"
            options.report(Trouble.INVALID, name, what, _cure_for(name))
    ping = options.get("pool_pre_ping")
    if string(ping).strip().lower() in ("false", "0", "no", "off"):
        what = "pool_pre_ping is a string, and any string that is not empty turns it on"
        options.report(Trouble.OVERRIDDEN, "pool_pre_ping", what, "remove it to turn it off")


def _check_url(options: Options, target: Value, url: Url, versions: Versions) -> None:
    refused = [
        (name, f"{name} in the URL is no pool setting, and the driver refuses it", _cure_for(name))
        for name in url.parameters
        if name in _NUMBERS
    ]
    is_old = versions.at_least("sqlalchemy", 1, 4) is False
    if as_string(target).value.startswith("postgres://") and not is_old:
        what = "SQLAlchemy has no dialect called postgres, so it refuses a postgres:// URL"
        refused.append(("url", what, "start the URL with postgresql://"))
    for name, what, cure in refused:
        origin, doubt = url.address.origin, target.trace.assumed
        options.problems.append(Problem(Trouble.INVALID, what, origin, Remedy(cure), name, doubt))


def _cure_for(name: str) -> str:
    if re.search("prepare|statement|connect_", name):
        return f"move {name} into connect_args"
    return f"pass {closest(name, _POOL_ARGUMENTS, 0)} to create_engine instead"


def _add_driver(pool: Pool, url: Url, keywords: Dict, around: Surroundings) -> None:
    if not pool.address.may_be_postgres:
        return
    driver, doubt = (url.driver, "") if url.driver.isidentifier() else _likely_driver(url, around)
    if driver == "asyncpg":
        drivers.add_asyncpg_startup(pool, keywords)
        drivers.add_sqlalchemy_asyncpg_statements(pool, url, keywords, around.versions, doubt)
        return
    drivers.add_libpq_startup(pool, url, keywords, around.environ)
    if driver in ("psycopg", "psycopg_async"):
        cure = 'pass connect_args={"prepare_threshold": None}'
        drivers.add_psycopg_statements(pool, keywords, cure, doubt)


def _likely_driver(url: Url, around: Surroundings) -> tuple[str, str]:
    """The driver of a URL that names none or cannot be read, and the doubt about it."""
    versions, is_read = around.versions, bool(url.address.engine)
    if around.is_async:
        driver = "asyncpg" if versions.lists("asyncpg") and not is_read else "psycopg"
        return driver, "" if is_read else f"the URL names the driver {driver}"
    recent = versions.at_least("sqlalchemy", 2, 1) if is_read else None
    if recent is not None:
        return "psycopg" if recent else "psycopg2", ""
    if versions.lists("psycopg2"):
        return "psycopg2", ""
    return "psycopg", "the driver is psycopg 3, as it is by default from SQLAlchemy 2.1"


def options_from_config(config: Dict, prefix: str, origin: Origin, overrides: Dict) -> Options:
    """The arguments that engine_from_config passes on, `url` among them."""
    table = {
        key.removeprefix(prefix) if isinstance(key, str) else key: value.traced(config.trace)
        for key, value in config.table.items()
        if not isinstance(key, str) or key.startswith(prefix)
    }
    options = Options(LIBRARY, dict_of(table | overrides.table), origin)
    for name in filter(options.has, _NUMBERS):
        value = options.get(name)
        if is_none(value) or isinstance(value, Unknown):
            continue
        number = converted(value, int)
        if number is None:
            what = f"{name} is not a whole number, so engine_from_config raises ValueError"
            options.report(Trouble.INVALID, name, what, f"set {name} to a whole number")
        options.given.table[name] = number or Unknown(origin=value.origin)
    return options
