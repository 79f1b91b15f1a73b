"""Reads a container by the entry that describes its image."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

from poollint.catalogue.entries import load
from poollint.catalogue.images import is_companion, last_segment
from poollint.model.catalogue import Entry, Location, Sizing
from poollint.model.finding import not_checked
from poollint.model.pool import Pool, PoolKind
from poollint.model.quantity import ONE, UNLIMITED, known, unknown
from poollint.model.text import Text
from poollint.parsing.urls import address_from
from poollint.parsing.versions import parse_version, postgres_major
from poollint.readers.clients.other.ruby_servers import task_threads
from poollint.readers.clients.other.tools import ANY_MIGRATION, is_setup_job, tool_in, tool_of
from poollint.readers.containers.addresses import (
    AddressVariable,
    address_in,
    address_variables,
    unplaced,
)
from poollint.readers.containers.container import Container
from poollint.readers.containers.conventions import OTHER_STORES
from poollint.readers.containers.places import Lookup
from poollint.readers.databases.parameters import MODELLED, Parameters
from poollint.readers.reading import Reading

_ENGINES = {
    'postg|psycopg|^pg|"pg"': "postgresql",
    "mysql|maria": "mysql",
    "mssql|sql.?server|sql_azure": "sqlserver",
    "oracle": "oracle",
}
# How an engine's name or a URL starts where no SQL server is meant.
_NO_SERVER = (
    r"[^:@]*\.(?:db|sqlite3?)$|(?:jdbc:|r2dbc:|dev-)?(?:h2|hsqldb|derby|duckdb|(?:bolt|dirty|rusty)(?:db)?|badger|file"
    r"|local|embedded|(?:in.?|:)?mem(?:ory)?|off|none|false|etcd|kubernetes|nats|spanner)\b"
    rf"|[\w.+:-]*?(?:{OTHER_STORES.removeprefix('(?i)')})"
)


def read_first(files: list[str], container: Container) -> Reading | None:
    """A team's own entries come first, and an image says more than a variable does."""
    entries = [*container.declared_images, *(e for name in files for e in load(f"products/{name}"))]
    command = container.last_command
    # A short tag follows its newest release.
    tag = parse_version(re.sub(r"^[a-z-]+-", "", container.tag))
    lookups = [
        Lookup(entry, container, command, tag and (*tag, 9999))
        for entry in entries
        if _is_image_of(entry, container.repository)
    ] or [
        Lookup(entry, container, command, doubt=f"the image leaves {entry.name}'s defaults")
        for entry in entries
        if _is_built_on(entry, container)
    ]
    return _read(lookups, container)


def read_namesake(files: list[str], name: str, container: Container) -> Reading | None:
    """`name` is what the image is called, without its owner's words."""
    lookups = [
        Lookup(entry, container, container.last_command, doubt=doubt, unread=doubt)
        for file in files
        for entry in load(f"products/{file}")
        if not entry.max_connections and name in (last_segment(i).strip("*") for i in entry.images)
        if not _is_image_of(entry, container.repository)
        for doubt in [f"its image is a build of {entry.name}"]
    ]
    return _read(lookups, container)


def read_signed(marks: list[tuple[str, str]], container: Container) -> Reading | None:
    """Each mark is a product's file, and a variable or a path that is named for the product."""
    lookups = [
        Lookup(entry, container, container.last_command, doubt=doubt, unread=doubt)
        for file, mark in marks
        for entry in load(f"products/{file}")
        if not entry.max_connections and _is_own(mark, entry)
        for doubt in [f"its image is a build of {entry.name}, since it has {mark}"]
    ]
    return _read(lookups, container)


def _is_own(mark: str, entry: Entry) -> bool:
    variables = entry.address.url + entry.address.host if entry.address else ()
    # A pattern such as /*/hive-site.xml fits the product's clients too.
    paths = (path for path in entry.files if not path.startswith("/*"))
    return mark in variables or any(fnmatchcase(mark, path) for path in paths)


def _read(lookups: list[Lookup], container: Container) -> Reading | None:
    lookup = next((each for each in lookups if _applies(each.entry, each)), None)
    tool = tool_of(container.last_command.argv) or tool_in(container)
    if lookup is None or (tool and tool.name != ANY_MIGRATION):
        return None
    if container.runs_only_utilities:
        return Reading()
    entry = lookup.entry
    if unread := lookup.text(entry.unread):
        lookup.unread = f"{unread.name} does not change {entry.name}'s connections"
    if entry.max_connections:
        return None if container.is_init else _server(lookup)
    sizing: Sizing = replace(entry, kind="migration") if tool or is_setup_job(container) else entry
    for role in entry.roles:
        sizing = _laid_over(sizing, role) if _applies(role, lookup) else sizing
    pools = [pool_of(sizing, lookup, "")]
    for extra in entry.also if pools[0] and sizing.kind != "migration" else ():
        if _applies(extra, lookup):
            pools.append(pool_of(_laid_over(sizing, extra), lookup, extra.name or ""))
    found = [pool for pool in pools if pool]
    if lookup.doubt and not (found or sizing.kind == "none") and address_variables(container.env):
        return None  # a guess at the product does not outweigh a database's address
    return Reading(found, product=found[0].library if found else "")


def _is_image_of(entry: Entry, repository: str) -> bool:
    return any(fnmatchcase(f"/{repository}", f"*/{image.lower()}") for image in entry.images)


def _is_built_on(entry: Entry, container: Container) -> bool:
    """Source in another language only shares the product's variables."""
    if container.language not in ("", entry.language) or is_companion(container.image):
        return False
    is_named = entry.variables and any(
        re.fullmatch(entry.variables, name) for name in container.env.unwatched
    )
    return bool(is_named) or _is_image_of(entry, _base_of(container))


def _base_of(container: Container) -> str:
    return re.sub(r"[:@][^/]*$", "", container.base_image)


def _applies(sizing: Sizing, lookup: Lookup) -> bool:
    """With no version in sight, the newest release is taken."""
    version = lookup.version or (UNLIMITED,)
    is_too_new = sizing.before and version >= parse_version(sizing.before)
    if is_too_new or version < parse_version(sizing.since):
        return False
    container = lookup.container
    own = {"command": lookup.command.line, "image": container.repository, "tag": container.tag}
    if lookup.doubt and container.base_image:
        own["tag"] = container.base_image.partition(":")[2]
    is_built_on = lookup.doubt and _is_image_of(lookup.entry, _base_of(container))
    if is_built_on or last_segment(container.base_image) == last_segment(container.image):
        own["image"] = _base_of(container)
    own["mounts"] = " ".join([*container.files, *container.unseen_mounts])
    own["ports"] = " ".join(map(str, container.ports))
    return all(
        re.search(pattern, own[place] if place in own else lookup.string((place,)), re.I)
        for place, pattern in sizing.when.items()
    )


def _laid_over(base: Sizing, over: Sizing) -> Sizing:
    changes = {key: value for key, value in vars(over).items() if value is not None}
    if base.address and over.address:
        parts = {key: places for key, places in vars(over.address).items() if places}
        changes["address"] = replace(base.address, **parts)
    return replace(base, **changes)


def pool_of(sizing: Sizing, lookup: Lookup, name: str) -> Pool | None:
    found = None if sizing.kind == "none" else _address(sizing.address or Location(), lookup)
    if found is None:
        return None
    lookup.given, is_tentative = found
    address, origin = lookup.given.address, lookup.given.variable.origin
    origin = origin if origin.document else lookup.container.origin.child("image")
    library = lookup.entry.name or lookup.container.repository
    if sizing.kind == "migration":
        return replace(Pool.migration(library, origin, address), tentative=is_tentative)
    doubt = sizing.assumed or lookup.unread
    if sizing.since and not lookup.version:
        doubt = doubt or f"it is {library} {sizing.since} or later"
    if lookup.container.job:
        doubt = doubt or f"this Job fills {library}'s pool"
    size, overflow = lookup.size(sizing.size, origin), lookup.count(sizing.overflow)
    pool = Pool(library, origin, address, size.assuming(doubt), name=name, tentative=is_tentative)
    pool.overflow, pool.is_product = overflow and overflow.assuming(doubt), True
    if sizing.kind == "unpooled":
        pool.kind, pool.size, pool.overflow = PoolKind.UNPOOLED, known(UNLIMITED, origin), None
    processes = lookup.size(sizing.processes, origin) if sizing.processes else ONE
    pool.processes = processes.assuming(sizing.no_more or "", processes.at_least)
    pool.threads = task_threads(lookup.command) or lookup.count(sizing.threads)
    pool.acquire_timeout = lookup.figure(sizing.acquire_timeout)
    pool.max_lifetime = lookup.figure(sizing.max_lifetime)
    pool.idle_timeout = lookup.figure(sizing.idle_timeout)
    pool.pre_ping = {"true": True, "false": False}.get(lookup.string(sizing.pre_ping or ()).lower())
    if address.may_be_postgres:
        pool.session_uses = lookup.session_uses(sizing.statements, origin)
    return pool


def _address(location: Location, lookup: Lookup) -> tuple[AddressVariable, bool] | None:
    """None where it keeps its data in a file. True where something out of sight may say not."""
    env, kind = lookup.command.env, lookup.text(location.engine)
    (host, hides_host), (url, hides_url) = lookup.first(location.host), lookup.first(location.url)
    written = kind.value if kind and kind.complete else "postgresql"
    is_default = kind is not None and kind.origin.document is None
    if is_default and host:  # as in MYSQL_HOSTNAME
        written += f" {host.name}"
    engine = next((name for words, name in _ENGINES.items() if re.search(words, written, re.I)), "")
    if url:
        if in_url := address_in(url):
            user = lookup.text(location.user)
            if user and user.complete and not in_url.address.user:
                in_url.address.user = user.value.strip()
            return in_url, False
        if url.complete and not re.search(r"[$%{]", url.value):
            is_path = re.match(r"[./]|(?!.*(?:[:@=]|//))", url.value)
            if _is_no_server(url) or (is_path and not engine):
                return None
            if not re.match(r"/|[\w+:-]+://[^/]", url.value):  # else a file or a scheme of its own
                _doubt_server(url, "it is not an address in any known form", lookup)
        return unplaced(env, url), False
    may_connect = host or hides_host or hides_url or lookup.unread
    if kind and not engine:
        if not (is_default or _is_no_server(kind) or kind.value.startswith("/")):
            _doubt_server(kind, "it names no known kind of database", lookup)
        elif not (is_default and (may_connect or kind.assumed)):
            return None
    if host:
        places = {"port": location.port, "dbname": location.database, "user": location.user}
        parts = {key: lookup.string(each) for key, each in places.items()}
        parts["host"] = host.value.strip().removeprefix("tcp://")
        return AddressVariable(address_from(parts, engine, host), host), False
    # An init container of the same image may write the address into a file.
    setups = (e.env for e in lookup.container.initialisers if e.image == lookup.container.image)
    if given := next(filter(bool, map(address_variables, (env, *setups))), []):
        return given[0], False
    nowhere = unplaced(env, Text("", lookup.container.origin.child("image")))
    if kind and kind.complete and not kind.assumed:
        nowhere.address.engine = nowhere.address.engine or engine
    return nowhere, not engine


def _is_no_server(setting: Text) -> bool:
    return bool(re.match(_NO_SERVER, setting.value.strip(), re.I))


def _doubt_server(setting: Text, cause: str, lookup: Lookup) -> None:
    """The pool still counts, as assumed. The value is not shown: it may hold a password."""
    lookup.unread = f"{setting.name} stands for a SQL server"
    cure = "correct it, or declare this workload's pools in poollint.yaml"
    problem = not_checked(setting.name, cause, setting.origin, cure, aspect=setting.name)
    if problem not in lookup.container.unread:
        lookup.container.unread.append(problem)


def _server(lookup: Lookup) -> Reading:
    container, figure = lookup.container, lookup.entry.max_connections
    version = postgres_major(container.image) if "postg" in container.repository else None
    parameters = Parameters(version, doubt=lookup.unread)
    for key in MODELLED:
        text, doubt = lookup.first(tuple(f"{place}.{key}" for place in lookup.entry.parameters))
        if text:
            parameters.set(key, replace(text, name=key))
        parameters.doubt = parameters.doubt or (doubt if key == "max_connections" else "")
    limit = lookup.count(figure) or unknown(f"nothing gives {lookup.entry.name}'s limit")
    parameters.defaults["max_connections"] = limit
    reading = parameters.reading(container.name, container.origin)
    port = lookup.string(lookup.entry.address.port if lookup.entry.address else ())
    reading.databases[0].port = int(port) if port.isdecimal() else 5432
    return reading
