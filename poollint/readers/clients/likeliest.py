"""What is assumed of a pool whose options pass through code that is not followed."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from poollint.model.origin import default_of
from poollint.model.pool import Pool
from poollint.model.quantity import Quantity, assumed
from poollint.model.text import Missing, gap_behind
from poollint.parsing.decoding import decode
from poollint.parsing.searching import searcher
from poollint.readers.clients.other.tools import for_serving
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.applications.evidence import source_of
from poollint.readers.containers.container import Application, Container
from poollint.readers.containers.watched import names_matching

LEFT_ALONE = "the code that is not followed leaves its size alone"
# By library: a pattern for the options that size it, and its default size and overflow.
_DEFAULTS = {
    "SQLAlchemy": (r"pool_?size|max_?overflow|poolclass|\bpool=", 5, 10),
    "asyncpg": (r"max_size", 10, 0),
    "psycopg_pool": (r"(?:min|max)_size", 4, 0),
    "tortoise": (r"maxsize", 5, 0),
    "aiomysql": (r"maxsize", 10, 0),
    "asyncmy": (r"maxsize", 10, 0),
    "HikariCP": (r"max(?:imum)?[-_.]?pool[-_.]?size", 10, 0),
}
_SETTINGS_FILE = re.compile(
    r"(?i)(?:(?<!ts)conf|settings|database|resources/|\.env)[\w./-]*\.(?:json|ya?ml|toml|conf|xml)$"
)
_SIZE_VARIABLE = r"POOL_*(?:SIZE|MAX)|MAX\w*(?:POOL|CONN)"


def may_be_sized(container: Container, option: str) -> bool:
    """Whether its source, its settings files or its variables have an option that matches."""
    variables = container.env.variables
    if names_matching(_SIZE_VARIABLE, variables):
        return True
    own = (*container.files.values(), *container.written_command)
    if any(re.search(option, text.value, re.I) for text in own):
        return True
    return bool(container.application and container.application.once(_source_search)(option))


def _source_search(application: Application) -> Callable[[str], bool]:
    tree = application.tree
    settings = filter(_SETTINGS_FILE.search, tree.under(application.root))
    paths = [*source_of(application).paths, *settings]

    def has(option: str) -> bool:
        texts = (decode(tree.read_or_empty(path)).encode(errors="replace") for path in paths)
        return any(map(searcher(f"(?i){option}"), texts))

    return cache(has)


def fill_in(pools: list[Pool], container: Container) -> None:
    """The library's default size, and the pod's one database, where nothing says otherwise."""
    for pool in pools:
        if pool.library in _DEFAULTS and is_unfollowed(pool.size):
            option, size, overflow = _DEFAULTS[pool.library]
            variables = container.env.variables.items()
            is_given = any(re.search(option, f"{k}={v.value}", re.I) for k, v in variables)
            if not (is_given or may_be_sized(container, option)):
                pool.size = _default(pool.size, size, pool)
                pool.overflow = pool.overflow and _default(pool.overflow, overflow, pool)
    lost = [pool for pool in pools if pool.address.host is None]
    for pool in lost if len(lost) == len(pools) else ():
        given = for_serving(address_variables(container.env))
        gap = pool.address.gap
        if gap and gap.kind is Missing.OTHER and len(given) == 1 and given[0].address.is_read:
            why = f"it connects to the address in {given[0].variable.name}"
            pool.address = replace(given[0].address, assumed=why)


def is_unfollowed(size: Quantity) -> bool:
    """As against one that a named file or Secret holds."""
    return bool(size.unknowns) and gap_behind(size.unknowns[0]).kind is Missing.OTHER


def _default(unknown: Quantity, value: int, pool: Pool) -> Quantity:
    setting = unknown.setting and unknown.setting._replace(literal=False)
    return assumed(value, LEFT_ALONE, default_of(pool.library), setting)
