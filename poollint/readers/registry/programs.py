"""The readers of what a container runs, in the order that they are asked."""

from __future__ import annotations

from poollint.model.finding import InputError
from poollint.model.pool import Address, Pool
from poollint.model.quantity import unknown
from poollint.readers import databases
from poollint.readers.clients import jvm, other, python
from poollint.readers.containers.addresses import other_hosts_in
from poollint.readers.containers.container import Container
from poollint.readers.containers.launch import commands_of
from poollint.readers.poolers import pgbouncer
from poollint.readers.reading import Reading

# Servers and poolers come first: they are handed database addresses, but are no clients.
_READERS = (
    pgbouncer.read_pooler,
    databases.read_server,
    jvm.read_pools,
    python.read_pools,
    other.read_pools,
)


def read_program(container: Container) -> Reading:
    try:
        reading = _claimed(container) or _suspected(container)
    except InputError as error:
        return Reading(problems=[error.problem()])
    for pool in reading.pools:
        if not pool.address.is_read:
            pool.address.secrets = container.env.secrets
    return reading


def _claimed(container: Container) -> Reading | None:
    container.commands = commands_of(container)
    for read in _READERS:
        if (reading := read(container)) is not None:
            return reading
    return None


def _suspected(container: Container) -> Reading:
    """A host or a Secret with no telling name may still turn out to be a database's."""
    addresses = other_hosts_in(container.env)
    if container.env.secrets:
        addresses.append(Address(engine="", origin=container.origin))
    size = unknown("its pool size is not in sight")
    return Reading([Pool("unknown", each.origin, each, size, tentative=True) for each in addresses])
