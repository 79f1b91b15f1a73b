"""The pools of a container whose Python source is in sight."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from functools import partial

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.pool import Address, Observation, Pool, PoolKind, SessionUse
from poollint.model.quantity import Quantity, assumed, unknown
from poollint.model.text import HOLE, Gap, Text
from poollint.readers.container import Application, Command, Container
from poollint.readers.conventions import meaning_of
from poollint.readers.handed import addresses_in
from poollint.readers.python import entry
from poollint.readers.python.drivers import add_timeouts
from poollint.readers.python.files import Files
from poollint.readers.python.ini import read_for
from poollint.readers.python.interpreter import modules
from poollint.readers.python.interpreter.machine import Machine
from poollint.readers.python.interpreter.objects import Client
from poollint.readers.python.launch import Launch, Role
from poollint.readers.python.pools import as_migration, doubt_size, only_migrates
from poollint.readers.python.process import Process
from poollint.readers.python.servers import SERVERS, concurrency_of, launch_of
from poollint.readers.python.values import string
from poollint.readers.reading import Reading

_WRAPPER = re.compile(rf".*(?:{HOLE}|\.sh$)|pserve|supervisord|honcho|make")
# An application often shares its ConfigMap with its database or pooler.
_FOR_A_SERVER = re.compile(r"PGBOUNCER_|(?:POSTGRES(?:QL)?|MYSQL|MARIADB)_MAX_CONNECTIONS")


def read_application(container: Container, application: Application) -> Reading | None:
    """None where the source does not account for the database that the pod may be using."""
    unseen = Command([Text(HOLE, container.origin)], container.env, container.directory)
    commands = [command for command in container.commands if command.argv] or [unseen]
    reading, is_accounted_for = Reading(), False
    for command in commands:
        launch = launch_of(command, container)
        if pasted := _read_paste_file(launch, container):
            return pasted
        if HOLE in launch.program:
            launch.concurrency = concurrency_of(replace(container, commands=[]))
        machine = entry.machine_for(launch, container)
        if process := _evaluate(machine, application):
            part = _reading(process, container)
            for pool in part.pools:
                is_over = command.is_setup and pool.kind is not PoolKind.MIGRATION
                pool.shadowed = pool.shadowed or is_over
            reading.add(part)
            is_accounted_for |= not command.is_setup and _is_accounted_for(machine, application)
    if all(pool.shadowed for pool in reading.pools):
        for pool in reading.pools[-1:]:
            pool.shadowed = False
    _name_apart(reading.pools)
    return reading if reading.pools or is_accounted_for else None


def _read_paste_file(launch: Launch, container: Container) -> Reading | None:
    """Pyramid's servers hand an ini file's settings to the application."""
    paths = launch.arguments if launch.program == "pserve" else [string(launch.option("--paste"))]
    texts = map(Files(container, launch.directory).read, filter(None, paths))
    text = next(filter(None, texts), None)
    return read_for(container, text) if text else None


def _evaluate(machine: Machine, application: Application) -> Process | None:
    """None if the command is none of the application's."""
    process, launch, started = Process(machine), machine.launch, []
    process.start(lambda: started.append(entry.start(machine, application)))
    if started != [False]:
        process.settle()
        return process
    is_python = launch.by_python or launch.program in SERVERS or _WRAPPER.match(launch.program)
    if launch.command.is_setup or launch.migrates or launch.program == "-c" or not is_python:
        return None
    process.start(partial(entry.start_likeliest, machine, application))
    process.settle()
    if not machine.clients:
        opening = entry.opening_modules(machine, application)
        for location in opening:
            begin = partial(modules.start, machine, location)
            if len(opening) == 1:
                process.start(begin)
            else:
                process.guess(begin, f"the process imports {machine.project.file(location)}")
        process.settle()
    if launch.targets or (launch.by_python and launch.program not in SERVERS):
        for pool in _pools(machine.clients):
            doubt_size(pool, "the command, which names no module in sight, runs this source")
    return process


def _is_accounted_for(machine: Machine, application: Application) -> bool:
    """It uses SQLite, or the application opens its pools in code that this process never loads."""
    if machine.clients:
        return True
    # A worker imports its tasks by name, which is easily missed.
    if machine.runs_unseen_code or Role.WORKER in machine.launch.role:
        return False
    opening = entry.opening_modules(machine, application)
    return bool(opening) and machine.relevance.leading.isdisjoint(opening)


def _reading(process: Process, container: Container) -> Reading:
    machine, launch = process.machine, process.machine.launch
    clients = [client for client in machine.clients if client.pool]
    if not machine.clients:
        clients = [client for client in machine.passed_over if client.pool][:1]
        for pool in _pools(clients):
            doubt_size(pool, "the pod is given the settings that make it connect")
    reading = Reading(_pools(clients), problems=_apply_notes(machine, clients))
    if clients and (launch.migrates or (not launch.command.is_setup and only_migrates(container))):
        used = [client for client in clients if client.is_used] or clients[:1]
        return Reading([as_migration(_pools(used)[-1])])
    _shadow_closed(clients)
    for pool in reading.pools:
        if pool.kind is not PoolKind.MIGRATION:
            pool.processes, pool.threads = launch.concurrency
        if pool.threads is None and pool.kind is PoolKind.UNPOOLED:
            pool.threads = _likely_threads(launch, pool)
    if not process.is_complete:
        why = "the application's start-up is too long to follow to its end"
        address = next(iter(addresses_in(container.env)), Address(engine="", gap=Gap(why)))
        reading.pools.append(Pool("unknown", container.origin, address, unknown(why)))
    elif _are_settings_followed(reading.pools):
        reading.problems += _unread_variables(machine)
    return reading


def _pools(clients: list[Client]) -> list[Pool]:
    return [client.pool for client in clients if client.pool]


def _likely_threads(launch: Launch, pool: Pool) -> Quantity | None:
    if HOLE in launch.program and pool.library == "Django":
        return unknown("the server's command, and so its number of threads, is not in sight")
    if launch.role is Role.SCRIPT and pool.library == "Django":
        return assumed(1, "the command starts no threads", at_least=1)
    return None


def _apply_notes(machine: Machine, clients: list[Client]) -> list[Problem]:
    """Hand each use of a session to the pool that it ran on."""
    pools = _pools(clients)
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
    return problems


def _shadow_closed(clients: list[Client]) -> None:
    """What is closed again at start-up, such as a wait for the server, adds nothing to the peak."""
    lasting = _pools([client for client in clients if not client.is_closed])
    brief = [p for p in _pools([c for c in clients if c.is_closed]) if p.kind is PoolKind.POOLED]
    for pool in brief:
        pool.shadowed = any(other.address.host == pool.address.host for other in lasting)


def _are_settings_followed(pools: list[Pool]) -> bool:
    sized = [pool for pool in pools if pool.library != "unknown"]
    return bool(sized) and not any(pool.max_size().unknowns for pool in pools)


def _unread_variables(machine: Machine) -> list[Problem]:
    return [
        Problem(
            Trouble.IGNORED,
            f"{name} does nothing, since the code never gives it to a pool",
            text.origin,
            Remedy(f"pass {name} to the pool where that is made, or remove the variable"),
            name,
        )
        for name, text in machine.launch.command.env.variables.items()
        if meaning_of(name) and name not in machine.consumed and not _FOR_A_SERVER.match(name)
    ]


def _name_apart(pools: list[Pool]) -> None:
    seen: Counter[str] = Counter()
    for pool in pools:
        seen[pool.name] += 1
        if seen[pool.name] > 1:
            pool.name = f"{pool.name or 'pool'} {seen[pool.name]}"
