"""A server's threads bound a pool only while each holds one connection, and nothing else does."""

import ast
import re
from dataclasses import replace

from poollint.model.pool import Pool, PoolKind
from poollint.model.quantity import UNLIMITED, Quantity, assumed, unknown
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.objects import Client, Function, Trigger
from poollint.readers.clients.python.process import Process

_STARTS_THREADS = re.compile(r"Thread\(|ThreadPool|PoolExecutor|Scheduler\(|Timer\(|\.spawn\(")
_STARLETTE_THREADS = 40
_YIELDING_DRIVERS = ("psycopg", "pg8000", "pymysql")
_BLOCKING_DRIVERS = ("psycopg2", "psycopg2-binary", "mysqlclient")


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
    unseen = "handlers that are too long to follow hold one connection each"
    if not process.skipped_handlers:
        unseen = _unseen_threads(machine) if bounded else ""
    for client, pool, threads in bounded:
        if client.most_held > 1:
            why = f"each thread holds {client.most_held} connections at once"
            threads = _raised(threads, threads.value * client.most_held, why)
        if others:
            why = "each thread or job that the application starts holds one connection"
            # A function that an unknown library is given, as by a decorator, only lifts the bound.
            started = min(others, sum(each.trigger is Trigger.THREAD for each in machine.beside))
            why = why if started else "the libraries that call its functions start no threads"
            threads = _raised(threads, threads.value + started, why)
        if _may_outgrow_minimum(pool, threads):
            why = "no request comes while the pool is filling, which would make it grow"
            threads = _raised(threads, threads.value, why)
        pool.threads_are_a_floor = bool(pool.threads and pool.threads.is_known)
        pool.threads = _raised(threads, threads.value, unseen)
    children_connect = others and process.users_beside_the_server(only_children=True)
    _lower_floors(process, clients)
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


def _lower_floors(process: Process, clients: list[Client]) -> None:
    """A pool fills only as far as its users run at once. The upper bounds stand."""
    machine = process.machine
    for client in clients:
        pool = client.pool
        if pool is None or pool.kind not in (PoolKind.POOLED, PoolKind.UNPOOLED):
            continue
        if pool.threads and machine.launch.is_green and not _driver_yields(machine):
            why = "its driver lets other greenlets run while it waits"
            pool.threads = pool.threads.assuming(why, 1, pool.threads.at_most)
        elif not pool.threads and client.blocks and "starlette" in machine.shared:
            _cap_floor(pool, *_starlette_users(machine, client))
        elif not (pool.threads or machine.launch.role) and pool.kind is PoolKind.POOLED:
            why = "the script runs enough at once to fill its pool"
            if (threads := _script_threads(machine)) > 1:
                _cap_floor(pool, threads, why)
                continue
            pool.fills_if = why
            is_bounded = 1 < pool.max_size().value < UNLIMITED
            if client.blocks and is_bounded and _has_one_thread(process):
                why = "the script starts no threads"
                pool.threads = assumed(max(client.most_held, 1), why, at_least=1)


def _has_one_thread(process: Process) -> bool:
    """It was followed to its end, and leaves no function for a library or a thread to run."""
    machine = process.machine
    is_followed = process.is_complete and not machine.runs_unseen_code
    # A lambda that is given to nothing like a scheduler is a column's default, or a key to sort by.
    has_tasks = any(
        each.trigger is Trigger.THREAD or getattr(each.function, "name", "") != "lambda"
        for each in machine.beside
    )
    is_shared = has_tasks or machine.starting_threads or _unseen_threads(machine)
    return is_followed and not is_shared and machine.launch.concurrency.processes.is_known


def _script_threads(machine: Machine) -> int:
    """Those that it is seen to start, or the size of the executor that it gives work to."""
    started = sum(each.trigger is Trigger.THREAD and not each.in_child for each in machine.beside)
    return started and max(started, machine.executor_threads)


def _driver_yields(machine: Machine) -> bool:
    lists = machine.versions.lists
    # The patch is often in a hook of the server's, which is not evaluated with the application.
    is_patched = "wait_callback" in machine.shared or lists("psycogreen")
    has_only_such = any(map(lists, _YIELDING_DRIVERS)) and not any(map(lists, _BLOCKING_DRIVERS))
    return is_patched or has_only_such


def _starlette_users(machine: Machine, client: Client) -> tuple[int, str]:
    """How many are sure to hold a connection at once. One that a dependency holds can add more."""
    if any("total_tokens" in machine.project.text(each) for each in machine.relevance.reached):
        return 1, "its limit on threads lets the pool fill"
    in_threads = (Trigger.REQUEST, Trigger.ONCE, Trigger.THREAD)
    called = (each.function for each in machine.callbacks if each.trigger in in_threads)
    if client.used_in_handler and all(
        isinstance(each, Function) and isinstance(each.node, ast.AsyncFunctionDef)
        for each in called
    ):
        return 1, "its coroutines, which the driver blocks, let the pool fill"
    why = f"more requests hold a connection than Starlette's {_STARLETTE_THREADS} threads"
    return _STARLETTE_THREADS, why


def _cap_floor(pool: Pool, users: float, why: str) -> None:
    users = max(users, pool.min_size.at_least if pool.min_size else 0)
    size, overflow = pool.size, pool.overflow
    if size.at_least > users:
        pool.size = size.assuming(why, users, size.at_most)
    if overflow and overflow.at_least > (spare := max(users - size.at_least, 0)):
        pool.overflow = overflow.assuming(why, spare, overflow.at_most)


def _may_outgrow_minimum(pool: Pool, threads: Quantity) -> bool:
    """psycopg's pool fills in the background, and adds a connection for a client that waits."""
    if pool.library not in ("psycopg_pool", "Django") or pool.min_size is None:
        return False
    return threads.value <= pool.min_size.value < pool.max_size().at_most


def _raised(figure: Quantity, value: float, why: str) -> Quantity:
    if not why or figure.unknowns:
        return figure
    return replace(figure.assuming(why, figure.at_least, UNLIMITED), value=value)


def _unseen_threads(machine: Machine) -> str:
    for location in sorted(machine.relevance.reached - machine.starting_threads):
        if _STARTS_THREADS.search(machine.project.text(location)):
            return f"the threads of {machine.project.file(location)} use no connection"
    return ""
