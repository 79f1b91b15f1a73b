"""Changes to a pool once more is known about how it is used."""

from dataclasses import replace

from poollint.model.pool import Address, Pool
from poollint.model.quantity import Quantity
from poollint.model.text import Gap
from poollint.readers.clients.other.tools import tool_in
from poollint.readers.clients.python.inputs.command_line import split_command
from poollint.readers.containers.container import Container

_TIMES = ("acquire_timeout", "max_lifetime", "statement_timeout", "idle_in_transaction_timeout")


def only_migrates(container: Container) -> bool:
    """By its last command, or as a Job or init container that is named for migrations."""
    tool = tool_in(container)
    last = [split_command(command) for command in container.commands[-1:]]
    return bool(tool and tool.migrates) or any(launch.migrates for launch in last)


def as_migration(pool: Pool) -> Pool:
    """A migration holds a connection or two, whatever pool settings it inherits."""
    return Pool.migration(pool.library, pool.origin, pool.address, *pool.session_uses)


def doubt_size(pool: Pool, why: str) -> None:
    pool.size = pool.size.assuming(why)
    pool.overflow = pool.overflow and pool.overflow.assuming(why)


def either(one: Pool, other: Pool, why: str, presumed: bool) -> Pool:
    """One pool for two alternatives: the presumed or larger one, unproven where they differ."""
    if not presumed and other.max_size().value > one.max_size().value:
        one, other = other, one

    def agreed(mine: Quantity | None, theirs: Quantity | None) -> Quantity | None:
        if mine is None or (theirs and theirs.is_known and theirs.value == mine.value):
            return mine
        return mine.assuming(why, theirs.at_least if theirs else 0)

    pool = replace(one, size=agreed(one.size, other.size) or one.size)
    for name in ("overflow", *_TIMES):
        setattr(pool, name, agreed(getattr(one, name), getattr(other, name)))
    if one.pre_ping != other.pre_ping and not presumed:
        pool.pre_ping = None
    if one.address.host != other.address.host and not presumed:
        gap = one.address.gap or other.address.gap or Gap("the host depends on a branch")
        pool.address = Address(engine=one.address.engine, origin=one.address.origin, gap=gap)
    shared = {use.what for use in one.session_uses} & {use.what for use in other.session_uses}
    uses = one.session_uses + tuple(u for u in other.session_uses if u.what not in shared)
    pool.session_uses = tuple(
        use if use.what in shared else use._replace(assumed=use.assumed or why)
        for use in (one.session_uses if presumed else uses)
    )
    return pool
