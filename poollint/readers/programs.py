"""The readers of what a container runs, in the order that they are asked."""

from __future__ import annotations

from poollint.model.finding import InputError
from poollint.model.pool import Pool
from poollint.model.quantity import unknown
from poollint.readers import jvm, other_stacks, pgbouncer, python, servers
from poollint.readers.container import Container
from poollint.readers.handed import other_hosts_in
from poollint.readers.launch import commands_of
from poollint.readers.reading import Reading

# Servers and poolers come first: they are handed database addresses, but are no clients.
_READERS = (
    pgbouncer.read_pooler,
    servers.read_server,
    jvm.read_pools,
    python.read_pools,
    other_stacks.read_pools,
)


def read_program(container: Container) -> Reading:
    try:
        container.commands = commands_of(container)
        for read in _READERS:
            if (reading := read(container)) is not None:
                return reading
    except InputError as error:
        return Reading(problems=[error.problem()])
    why = "its pool size is not in sight"
    return Reading(
        [
            Pool("unknown", address.origin, address, unknown(why), tentative=True)
            for address in other_hosts_in(container.env)
        ]
    )
