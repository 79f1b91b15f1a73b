"""The pools and problems of a process that has been evaluated."""

import re

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.pool import Address, Feature, Observation, Pool, PoolKind, SessionUse
from poollint.model.quantity import Quantity, assumed, unknown
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.sql import add_timeouts
from poollint.readers.clients.python.inputs.command_line import Role
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.objects import Client
from poollint.readers.clients.python.pools.usage import as_migration, doubt_size, only_migrates
from poollint.readers.clients.python.process import Process
from poollint.readers.clients.python.thread_bound import widen_bounds
from poollint.readers.containers.addresses import addresses_in
from poollint.readers.containers.container import Container
from poollint.readers.containers.conventions import ENDINGS, meaning_of
from poollint.readers.containers.watched import names_matching
from poollint.readers.reading import Reading

_FEW_HANDLERS = 2
# An application often shares its ConfigMap with its database or pooler.
_FOR_A_SERVER = re.compile(r"PGBOUNCER_|(?:POSTGRES(?:QL)?|MYSQL|MARIADB)_MAX_CONNECTIONS")


def reading_of(process: Process, container: Container) -> Reading:
    machine, launch = process.machine, process.machine.launch
    clients = [client for client in machine.clients if client.pool]
    if not machine.clients:
        clients = [client for client in machine.passed_over if client.pool][:1]
        for pool in pools_of(clients):
            doubt_size(pool, "the pod is given the settings that make it connect")
    reading = Reading(pools_of(clients), problems=_apply_notes(machine, clients))
    if clients and (launch.migrates or (not launch.command.is_setup and only_migrates(container))):
        used = [client for client in clients if client.is_used] or clients[:1]
        return Reading([as_migration(pools_of(used)[-1])])
    _shadow_closed(clients)
    for client, pool in zip(clients, reading.pools, strict=True):
        if pool.kind is not PoolKind.MIGRATION:
            pool.processes, pool.threads = launch.concurrency
        if pool.threads is None and pool.kind is PoolKind.UNPOOLED:
            pool.threads = _likely_threads(machine, pool, _is_sideline(client, reading.pools))
    widen_bounds(process, clients)
    _doubt_pools(machine, clients)
    if not process.is_complete:
        why = "the application's start-up is too long to follow to its end"
        address = next(iter(addresses_in(container.env)), Address(engine="", gap=Gap(why)))
        reading.pools.append(Pool("unknown", container.origin, address, unknown(why)))
    elif _are_settings_followed(reading.pools):
        reading.problems += _unread_variables(machine)
    return reading


def pools_of(clients: list[Client]) -> list[Pool]:
    return [client.pool for client in clients if client.pool]


def _doubt_pools(machine: Machine, clients: list[Client]) -> None:
    """Which pools there are, and whether each is ever filled."""
    lasting = [pool for pool in pools_of(clients) if pool.is_serving]
    places = {pool.origin for pool in pools_of(clients)}
    others = (c for c in machine.passed_over if c.pool and c not in clients and not c.is_brief)
    new = (c.doubt for c in others if c.is_collected or (c.pool and c.pool.origin not in places))
    if why := next(new, machine.unseen_pools):
        for pool in lasting[:1]:
            pool.processes = pool.processes.assuming(why, pool.processes.at_least)
    for client, pool in zip(clients, pools_of(clients), strict=True):
        doubt_size(pool, client.doubt)
        if client.creates_tables and not client.serves and pool.kind is PoolKind.POOLED:
            why = "the engine that creates the tables does nothing else"
            if len(lasting) > 1 and not pool.shadowed:
                size = pool.max_size()
                pool.size, pool.overflow = assumed(1, why, size.origin, at_most=size.at_most), None
            elif not pool.shadowed:
                doubt_size(pool, "the engine that creates the tables also serves requests")


def _is_sideline(client: Client, pools: list[Pool]) -> bool:
    """A health check or the like connects by itself, while most requests share a pool."""
    has_pool = any(pool.kind is PoolKind.POOLED for pool in pools)
    return has_pool and 0 < client.handlers <= _FEW_HANDLERS


def _likely_threads(machine: Machine, pool: Pool, is_sideline: bool) -> Quantity | None:
    launch = machine.launch
    if is_sideline:
        return assumed(1, "one request at a time opens a connection outside the pool")
    if HOLE in launch.program and pool.library == "Django":
        return unknown("the server's command, and so its number of threads, is not in sight")
    # A management command may answer probes. It serves the site only through Django's handler.
    is_command = "django.command" in machine.shared and "django.handler" not in machine.shared
    if (launch.role is Role.SCRIPT or is_command) and pool.library == "Django":
        return assumed(1, "the command starts no threads", at_least=1)
    return None


def _apply_notes(machine: Machine, clients: list[Client]) -> list[Problem]:
    """Hand each use of a session to the pool that it ran on."""
    pools = pools_of(clients)
    servers = {(pool.address.host, pool.address.port) for pool in pools}
    problems: list[Problem] = []
    # Of two notes on one place, the proven one is kept.
    notes = sorted(machine.notes, key=lambda note: getattr(note.what, "assumed", "") != "")
    for what, client in notes:
        while client and client.rival:
            client = client.rival
        if isinstance(what, Problem):
            if what not in problems and (client is None or client.pool):
                problems.append(what)
            continue
        pool = client.pool if client else next(iter(pools), None)
        if pool and isinstance(what, SessionUse):
            if client is None and len(servers) > 1:
                what = what._replace(assumed=what.assumed or "it runs on the first of the pools")
            if not any(use[:3] == what[:3] for use in pool.session_uses):
                pool.session_uses += (what,)
        elif pool and isinstance(what, Observation) and what not in pool.observations:
            pool.observations += (what,)
        elif pool and isinstance(what, Text):
            add_timeouts(pool, what)
        elif isinstance(what, Feature):
            for each in pools_of([client]) if client else pools:
                each.session_uses = tuple(u for u in each.session_uses if u.feature is not what)
    return problems


def _shadow_closed(clients: list[Client]) -> None:
    """What is closed again at start-up, such as a wait for the server, adds nothing to the peak."""
    lasting = pools_of([client for client in clients if not client.is_closed])
    brief = [p for p in pools_of([c for c in clients if c.is_closed]) if p.kind is PoolKind.POOLED]
    for pool in brief:
        pool.shadowed = any(other.address.host == pool.address.host for other in lasting)
    first: dict[str | None, Pool] = {}
    for pool in pools_of([each for each in clients if each.is_single and each.is_closed]):
        if pool.kind is PoolKind.POOLED and not pool.shadowed:
            kept = first.setdefault(pool.address.host, pool)
            if kept is not pool:
                why = "it closes each connection before it opens the next"
                pool.shadowed, kept.size = True, kept.size.assuming(why, kept.size.at_least)


def _are_settings_followed(pools: list[Pool]) -> bool:
    sized = [pool for pool in pools if pool.library != "unknown"]
    return bool(sized) and not any(pool.max_size().unknowns for pool in pools)


def _unread_variables(machine: Machine) -> list[Problem]:
    variables, problems = machine.launch.command.env.variables, []
    endings = {name.rpartition("_")[2] + "$" for name in machine.consumed if meaning_of(name)}
    for name in names_matching("|".join([ENDINGS, "PRE_PING", *sorted(endings)]), variables):
        if name not in machine.consumed and _is_for_a_pool(name, machine.consumed):
            message = f"{name} does nothing, since the code never gives it to a pool"
            cure = Remedy(f"pass {name} to the pool where that is made, or remove the variable")
            problems.append(Problem(Trouble.IGNORED, message, variables[name].origin, cure, name))
    return problems


def _is_for_a_pool(name: str, read: set[str]) -> bool:
    """By its own name, or as POOL_SIZE is where the code reads DB_POOL_SIZE."""
    lacks_prefix = "_" in name and any(n.endswith(f"_{name}") and meaning_of(n) for n in read)
    is_named = meaning_of(name) or name.endswith("PRE_PING")
    return bool(is_named or lacks_prefix) and not _FOR_A_SERVER.match(name)
