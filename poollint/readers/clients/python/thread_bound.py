"""A server's threads bound a pool only while each holds one connection, and nothing else does."""

from __future__ import annotations

import re
from dataclasses import replace

from poollint.model.pool import Pool, PoolKind
from poollint.model.quantity import UNLIMITED, Quantity, unknown
from poollint.readers.clients.python.interpreter.objects import Client
from poollint.readers.clients.python.process import Process

_STARTS_THREADS = re.compile(r"Thread\(|ThreadPool|PoolExecutor|Scheduler\(|Timer\(|\.spawn\(")


def widen_bounds(process: Process, clients: list[Client]) -> None:
    """The lower bounds stand, so they can still prove an error."""
    machine = process.machine
    pools = [(client, client.pool) for client in clients if client.pool]
    bounded = [
        (client, pool, pool.threads)
        for client, pool in pools
        if pool.threads and pool.kind is not PoolKind.PER_REQUEST
        if pool.threads.at_most < pool.max_size().at_most
    ]
    others = process.users_beside_the_server() if bounded or machine.forks else 0
    unseen = _unseen_threads(process) if bounded else ""
    for client, pool, threads in bounded:
        if client.most_held > 1:
            why = f"each thread holds {client.most_held} connections at once"
            threads = _raised(threads, threads.value * client.most_held, why)
        if others:
            why = "each thread or job that the application starts holds one connection"
            threads = _raised(threads, threads.value + others, why)
        if _may_outgrow_minimum(pool, threads):
            why = "no request comes while the pool is filling, which would make it grow"
            threads = _raised(threads, threads.value, why)
        pool.threads_are_a_floor = bool(pool.threads and pool.threads.is_known)
        pool.threads = _raised(threads, threads.value, unseen)
    children_connect = others and process.users_beside_the_server(only_children=True)
    for _, pool in pools:
        if children_connect and not machine.launch.role:
            why = "it starts processes that each have their own connections, and are not counted"
            pool.processes += unknown(why)
        elif machine.forks and others and machine.launch.role:
            why = "the processes that the application starts open no pools"
            pool.processes = _raised(pool.processes, pool.processes.value, why)
        if machine.launch.preloads and (machine.connects_at_start or pool.min_size):
            why = "the master process, which loads the application, keeps no connection"
            pool.processes = _raised(pool.processes, pool.processes.value, why)


def _may_outgrow_minimum(pool: Pool, threads: Quantity) -> bool:
    """psycopg's pool fills in the background, and adds a connection for a client that waits."""
    if pool.library not in ("psycopg_pool", "Django") or pool.min_size is None:
        return False
    return threads.value <= pool.min_size.value < pool.max_size().at_most


def _raised(figure: Quantity, value: float, why: str) -> Quantity:
    if not why or figure.unknowns:
        return figure
    return replace(figure.assuming(why, figure.at_least, UNLIMITED), value=value)


def _unseen_threads(process: Process) -> str:
    machine = process.machine
    if process.skipped_handlers:
        return "handlers that are too long to follow hold one connection each"
    for location in sorted(machine.relevance.reached - machine.starting_threads):
        if _STARTS_THREADS.search(machine.project.text(location)):
            return f"the threads of {machine.project.file(location)} use no connection"
    return ""
