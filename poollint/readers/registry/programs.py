"""Which reader takes a container, or a file that no workload uses. A new reader is one row."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from poollint.catalogue.images import never_connects
from poollint.model.finding import InputError, Reach
from poollint.model.pool import Address, Pool, PoolKind, is_local
from poollint.model.quantity import UNLIMITED, assumed, unknown
from poollint.parsing.options import program_of
from poollint.readers import databases, poolers, products
from poollint.readers.clients import jvm, languages, other, python
from poollint.readers.containers.addresses import other_hosts_in
from poollint.readers.containers.container import Container
from poollint.readers.containers.launch import commands_of
from poollint.readers.containers.mounted import as_deployed, mounted_settings
from poollint.readers.poolers import pgbouncer
from poollint.readers.products import dropwizard
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree


class Reader(NamedTuple):
    container: Callable[[Container], Reading | None]  # None for a container that is not its own
    # Reads its kind of file from the tree, skipping each path for which the function is true.
    unclaimed: Callable[[Tree, Callable[[str], bool]], Reading] | None = None


# The first to take a container has it. Servers and poolers come before clients, since their
# variables hold database addresses too. The last row takes any container that has an address.
READERS = (
    Reader(products.read_product),
    Reader(pgbouncer.read_pooler, pgbouncer.read_unclaimed),
    Reader(poolers.read_other_pooler),
    Reader(databases.read_server, databases.read_unclaimed),
    Reader(dropwizard.read_pools),
    Reader(jvm.read_pools, jvm.read_unclaimed),
    Reader(python.read_pools, python.read_unclaimed),
    Reader(languages.read_pools),
    Reader(other.read_pools),
)
_RAILS_TASKS = ("rake", "rails")
_RUNNERS = r"(?:.*/)?(?:make|just|task|inv|invoke|poe|honcho|foreman|supervisord|runsvdir)"


def read_program(container: Container) -> Reading:
    try:
        reading = _claimed(container) or _tentative(container)
    except InputError as error:
        return Reading(problems=[error.problem()])
    if container.unread and not (container.runs_only_utilities or never_connects(container.image)):
        reach = None if reading.endpoints else Reach(container.namespace)
        said = {(each.origin.document, each.origin.keys) for each in reading.problems}
        unsaid = (e for e in container.unread if (e.origin.document, e.origin.keys) not in said)
        reading.problems += [replace(each, reach=reach) for each in unsaid]
    if container.language and any(p.size.unknowns or not p.address.host for p in reading.pools):
        from poollint.readers.clients.likeliest import fill_in

        fill_in(reading.pools, container)
    for pool in reading.pools:
        if container.is_job and pool.fills_if and container.language == "python":
            pool.threads = None  # a script's threads are a guess, so allow it the whole pool
        if pool.kind is PoolKind.POOLED and pool.threads is None:
            _doubt_filling(pool, container, container.is_job or container.is_init)
        if pool.kind is PoolKind.UNPOOLED and pool.threads is None:
            if pool.library == "Django" and container.is_job:
                pool.threads = assumed(1, "a job serves no requests", at_least=1)
            elif _is_unfollowed(container):
                pool.threads = unknown("its command runs a script that is not in sight")
        if container.env.mounted and not pool.tentative:
            pool.address = as_deployed(pool.address, container.env)
        if not pool.address.is_read:
            pool.address.secrets = container.env.secrets
    return reading


def _doubt_filling(pool: Pool, container: Container, ends: bool) -> None:
    """HikariCP opens its whole pool at once. Others open a connection when one is wanted."""
    is_task = pool.library == "Rails" and program_of(container.last_command.argv) in _RAILS_TASKS
    if is_task or (ends and pool.library != "HikariCP"):
        pool.fills_if = "it runs enough at once to fill its pool"


def _is_unfollowed(container: Container) -> bool:
    """A script that could be read would have given way to the programs that it starts."""
    program = container.last_command.argv[0].value if container.commands else ""
    return bool(re.fullmatch(rf".*\.(?:ba)?sh|(?!.*/bin/).*/[^.]+|{_RUNNERS}", program))


def _claimed(container: Container) -> Reading | None:
    container.commands = commands_of(container)
    has_more = container.files or container.unseen_mounts or container.args or container.command
    if has_more and (settings := mounted_settings(container)):
        for env in (container.env, *(command.env for command in container.commands)):
            env.mounted = settings
    readings = (each for reader in READERS if (each := reader.container(container)) is not None)
    first = next(readings, None)
    is_product = first and first.product and any(pool.is_serving for pool in first.pools)
    if first and is_product and products.is_built_here(container):
        own = next(readings, None)
        return own if own and _is_settled(own, container) else first
    pools = [pool for pool in first.pools if pool.kind is not PoolKind.MIGRATION] if first else []
    if first is None or (pools and not first.product and all(map(_is_unsized, pools))):
        own = products.read_own_build(container, pools)
        return own if own and any(not pool.tentative for pool in own.pools) else first
    return first


def _is_unsized(pool: Pool) -> bool:
    """With no source in sight, a library's default is only a guess from the URL's form."""
    return bool(pool.size.unknowns or (pool.size.assumptions and pool.size.origin.default_of))


def _is_settled(reading: Reading, container: Container) -> bool:
    """A product's own source says more than its entry does, if it was followed to the end."""
    serving = [pool for pool in reading.pools if pool.is_serving]
    return bool(serving) and all(
        pool.origin.path != container.origin.path
        and not (pool.origin.keys or (pool.per_process() * pool.processes).unknowns)
        and pool.per_process().value < UNLIMITED
        and pool.address.is_read
        and not is_local(pool.address.host)
        for pool in serving
    )


def _tentative(container: Container) -> Reading:
    """Whatever its name, a host or a Secret may turn out to be a database's once all is linked."""
    addresses = other_hosts_in(container.env)
    if container.env.secrets:
        addresses.append(Address(engine="", origin=container.origin))
    size = unknown("its pool size is not in sight")
    return Reading([Pool("unknown", each.origin, each, size, tentative=True) for each in addresses])
