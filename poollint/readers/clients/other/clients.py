"""Sorts a container's programs into tools and clients that keep a pool."""

import re
from collections.abc import Callable

from poollint.catalogue.images import never_connects
from poollint.model.pool import MIGRATION_CONNECTIONS, PoolKind
from poollint.model.quantity import assumed
from poollint.model.text import Text
from poollint.parsing.options import program_of
from poollint.readers.clients.other.tool_pools import tool_pool
from poollint.readers.clients.other.tools import for_serving, is_setup_job, tool_in, tool_of
from poollint.readers.containers.addresses import address_variables, unplaced
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.conventions import POOL_SIZE, conventional
from poollint.readers.reading import Reading


def read_clients(
    container: Container, read: Callable[[Command, Container], Reading] | None = None
) -> Reading | None:
    """`read` takes each program that is no tool, where there is source to go by."""
    if _opens_nothing(container):
        return Reading()
    whole, reading, is_mine = tool_in(container), Reading(), False
    # The `migrate` of a tool's own image is that tool's subcommand.
    is_subcommand = whole and whole.images and not container.command
    for command in container.commands or [container.last_command]:
        own = tool_of(command.argv) if container.commands and not is_subcommand else None
        tool = own or whole
        if tool:
            is_mine = True
            pool = tool_pool(tool, command.argv, command.env, container)
            # One after another, so the same tool on the same server counts once.
            counted = [(other.kind, other.address.host) for other in reading.pools]
            if pool and (pool.kind, pool.address.host) not in counted:
                if command.is_setup:
                    pool.make_way()
                reading.pools.append(pool)
        elif not command.is_setup:
            reading.add((read or by_variables)(command, container))
            is_mine |= bool(read and not reading.pools and _pool_evidence(command, container))
    return reading if is_mine or reading.pools or reading.problems else None


def _opens_nothing(container: Container) -> bool:
    """It shares its neighbours' variables, and runs only a web server, a cache or utilities."""
    if container.runs_only_utilities:
        return True
    return not container.language and never_connects(container.base_image or container.image)


def by_variables(command: Command, container: Container) -> Reading:
    given = for_serving(address_variables(command.env))
    if not given and (evidence := _pool_evidence(command, container)):
        given = [unplaced(command.env, evidence)]
    reading = Reading()
    if given:
        from poollint.readers.clients.other.pools import Client

        for one in given:
            reading.add(Client(one, command, container).read())
    for pool in reading.pools if container.is_init or is_setup_job(container) else ():
        if pool.library == "unknown" and pool.size.unknowns:
            what = "an init container" if container.is_init else "a Job with such a name"
            why = f"{what} only prepares its database, or waits for it"
            only_waits = re.search("wait|check|ready", container.name)
            pool.size = assumed(1 if only_waits else MIGRATION_CONNECTIONS, why, pool.origin)
            pool.kind = pool.kind if container.is_init else PoolKind.MIGRATION
    return reading


def _pool_evidence(command: Command, container: Container) -> Text | None:
    """With no address in sight, a pool's size, a driver or Rails still shows a client."""
    if container.application is None:
        if command.env.unseen and program_of(command.argv) in ("puma", "rails", "sidekiq"):
            return Text("", container.origin.child("image"))
        return conventional(command.env, POOL_SIZE)
    from poollint.readers.clients.other.recognition import has_driver

    return Text("", container.origin.child("image")) if has_driver(container.application) else None
