"""Reads each call that makes a pool as its library does."""

import re
from dataclasses import replace

from poollint.catalogue.entries import library
from poollint.model.catalogue import Entry, Figure
from poollint.model.pool import Pool, PoolKind, is_local
from poollint.model.quantity import UNLIMITED, Quantity, Setting, assumed, known, unknown
from poollint.model.text import Missing, Text
from poollint.parsing.paths import absolute
from poollint.readers.clients.languages.flow import unseen_run
from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.sites import SERVES, Site, sites_in
from poollint.readers.clients.languages.values import NULL, is_null, scalar
from poollint.readers.clients.likeliest import LEFT_ALONE, may_be_sized
from poollint.readers.clients.other.pools import Client
from poollint.readers.clients.other.recognition import source_file, stack_of
from poollint.readers.containers.addresses import AddressVariable, unplaced
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import POOL_SIZE, meaning_of
from poollint.readers.reading import Reading

_BACK_ENDS = "mysql|maria", "postg|pg", "crdb|cockroach", "mssql|sqlserver", "oracle"


def app_file(name: str, command: Command, container: Container) -> Text | None:
    """A file of the application, unless the pod mounts another over it."""
    path = absolute(command.directory, name)
    mounted = [text for at, text in container.files.items() if at.endswith(f"/{name}")]
    is_placed = command.directory or name.startswith("/")
    placed = container.file(path) if is_placed else None
    return next(iter(mounted), None) or placed or source_file(container.application, name)


def dotenvs(container: Container) -> tuple[Text, ...]:
    own = (source_file(container.application, name) for name in (".env.production", ".env"))
    return (*(replace(text, name=at) for at, text in container.files.items()), *filter(None, own))


def open_pools(
    process: Process, command: Command, container: Container, *, or_by_address: bool = False
) -> Reading | None:
    """None where no call makes one. `or_by_address` then counts one for each address."""
    sites, more = sites_in(process)
    if len(chosen := _of_one_back_end(sites, command)) < len(sites):
        sites, more = chosen, "it uses only one of its back ends"
    reading, seen = Reading(), set()
    for site in sorted(sites, key=lambda each: (not each.test.options, each.is_brief)):
        for given, is_guess in _addresses(site, process):
            one = _read(site, given, command, container, is_guess)
            (pool,) = one.pools
            key = pool.library, pool.address.host, pool.address.database, pool.size.value
            is_same = site.maker.shared or process.program.doubt or not site.test.options
            if not (is_same and key in seen):
                reading.add(one)
            elif not site.maker.shared:
                more = more or f"{site.at.term.file.path} makes no second pool"
            seen.add(key)
    if or_by_address and not sites:
        for given in process.addresses():
            reading.add(Client(given, command, container).read())
        more = "its code does not change the connection string"
    program = process.program
    is_serial = container.is_job and not program.matching(program.table.concurrent)
    for pool in reading.pools:
        pool.size = pool.size.assuming(more, pool.size.at_least * bool(sites))
        if is_serial and pool.is_serving and not program.doubt:
            pool.threads = assumed(1, "the job runs one query at a time", at_least=1)
    reading.name_pools_apart()
    reading.problems += container.unread
    return reading if reading.pools else None


def _of_one_back_end(sites: list[Site], command: Command) -> list[Site]:
    """Code for several kinds of server, in places named for each, is chosen among at run time."""

    def named_in(text: str) -> list[str]:
        return [each for each in _BACK_ENDS if re.search(rf"(?<![a-z])(?:{each})", text.lower())]

    doubtful = {s: named_in(s.at.term.file.path)[:1] for s in sites if not s.test.options}
    offered = [each for each in _BACK_ENDS if [each] in doubtful.values()]
    if len(offered) < 2:
        return sites
    given = " ".join(f"{name} {text.value}" for name, text in command.env.variables.items())
    used = [each for each in named_in(f"{command.line} {given}") if each in offered] or offered[:1]
    return [each for each in sites if {*doubtful.get(each, ())} <= {*used}]


def _addresses(site: Site, process: Process) -> list[tuple[AddressVariable, bool]]:
    """Its own; else each that the pod has, which is a guess."""
    own = site.address()
    is_fallback = own and is_local(own.address.host) and own.address.assumed
    if own and (own.address.host or own.variable.gap.kind is not Missing.OTHER) and not is_fallback:
        return [(own, False)]
    given = process.addresses()
    if any(each.url and not each.address.host for each in given):
        # A lone host that is unknown too is what that string was built from.
        given = [each for each in given if each.url or each.address.host]
    if not given and own and own.address.host:
        own.address.gap = process.env.unseen[0] if process.env.unseen else None
        given = [own]
    given = given or [unplaced(process.env, Text("", site.at.term.origin))]
    return [(each, True) for each in given]


def _conventional_size(process: Process, client: Client) -> Quantity | None:
    """A variable that is named for a pool's size; else the default that the source gives one."""
    found = [client.conventional(POOL_SIZE)]
    for path in () if found[0] else process.program.matching(r"env\.\w*_(?:POOL|MAX)"):
        for name, terms in list(process.program.file(path).named.items()):
            for term in terms if meaning_of(name) is POOL_SIZE and name.isupper() else ():
                holder = next((t for t in term.above if t.kind in ("pair", "bind")), term)
                frame = unseen_run(holder.function)
                value = process.scalar(holder.parts[-1], frame) if holder.parts else NULL
                found.append(process.count(value, name))
    sizes = [each for each in found if each and each.value > 0]
    return sizes[0].assuming(f"{sizes[0].name} is what sizes the pool") if sizes else None


def _may_be_sized(site: Site, container: Container) -> bool:
    keys = {path.rpartition(".")[2] for path in site.maker.size.split()}
    spelt = "|".join(re.sub("(?<=[a-z])(?=[A-Z])", "(?:imum)?[ _]?", key) for key in sorted(keys))
    spelt = f"(?:{spelt})" if len(keys) > 1 else spelt  # which a search can then look for first
    option = rf"""(?<![\w-])(?<!Math\.)(?<!\)\.){spelt}["']?\s*[:=(,}}]"""
    if "max" in keys:  # which rate limiters and caches have too
        option = rf"(?:pool|database|postgres|sql|\bdb|conn)(?s:.{{0,300}}?){option}"
    return bool(site.process.program.matching(f"(?i){option}")) or may_be_sized(container, option)


def _read(
    site: Site, given: AddressVariable, command: Command, container: Container, is_guess: bool
) -> Reading:
    process, maker, origin = site.process, site.maker, site.at.term.origin
    if site.is_brief:
        return Reading([Pool.migration(maker.library, origin, given.address)])
    listed = stack_of(given, command, container)
    entry: Entry = listed if listed.name == maker.library else library(maker.library)
    if listed.name == "pgx":  # as a driver of database/sql, it prepares statements all the same
        entry = replace(entry, statements=listed.statements)
    client = Client(given, command, container, entry)
    reading = client.read()
    (pool,), figure = reading.pools, replace(entry.size or Figure(), only=True)
    default = client.lookup.size(figure, origin)
    if process.is_go and figure.zero == "unlimited":  # what Go leaves unset is zero
        default = known(UNLIMITED, origin, Setting("SetMaxOpenConns", literal=False))
        is_serial = container.job or not process.program.matching(SERVES)
        default = default.assuming("it runs many queries at once" if is_serial else "")
    default = default.assuming("this is its connection string" * bool(is_guess and figure.read))
    size = site.figure(maker.size, figure, default) or default
    if maker.loads_settings and size.origin == default.origin:
        size = unknown(f"{maker.library}'s own settings may size its pool", origin)
    if size.unknowns and size is not default:
        usual = _conventional_size(process, client)
        is_in_address = is_guess and figure.read and default.origin.document
        usual = default if is_in_address and not default.unknowns else usual
        if not (usual or _may_be_sized(site, container)):
            usual = default.assuming(LEFT_ALONE)
        size = usual or size
    doubt = site.test.doubt("it makes this pool once")
    if (site.at.term.function or site.at.term).node.has_error:
        doubt = doubt or f"what cannot be parsed in {origin.path} does not change it"
    if is_guess and len(process.addresses()) > 1:
        doubt = doubt or f"it has a pool for {given.variable.name}"
    most = size.at_most if maker.shared else UNLIMITED
    size = size.assuming(doubt or process.program.doubt, 0, most)
    if place := site.resized_at():
        size = size.assuming(f"the code at {place} does not resize the pool", 0, UNLIMITED)
    if not is_null(site.first(maker.more)[0]):
        size = size.assuming("replication adds no pools", size.at_least)
    if listed.name != entry.name and listed.name in ("Prisma", "TypeORM", "Sequelize", "Knex"):
        size = size.assuming(f"{listed.name} has no pool of its own", size.at_least)
    pool.origin, pool.size = origin, pool.size if pool.kind is PoolKind.UNPOOLED else size
    if maker.waits_for_ever:
        setting = Setting(maker.acquire_timeout.rpartition(".")[2], literal=False)
        pool.acquire_timeout = known(UNLIMITED, origin, setting).assuming(doubt, 0)
    never = Figure(zero="unlimited")
    pool.acquire_timeout = site.figure(maker.acquire_timeout, never, pool.acquire_timeout)
    pool.max_lifetime = site.figure(maker.max_lifetime, never, pool.max_lifetime)
    if scalar(site.first(maker.unprepared)[0], origin).options not in ((None,), (True,)):
        pool.session_uses = ()
    return reading
