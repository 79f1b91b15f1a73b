"""Worker and thread counts, which a command line or the application's own code can give."""

import re

from poollint.model.origin import default_of
from poollint.model.quantity import ONE, Quantity, Setting, known, unknown
from poollint.readers.clients.python.conversions import as_text, converted
from poollint.readers.clients.python.inputs.command_line import Concurrency, Launch
from poollint.readers.clients.python.pools.arguments import quantity
from poollint.readers.clients.python.values import (
    Const,
    Dict,
    Unknown,
    Value,
    is_none,
    string,
    unknown_because,
)


def count(name: str, *choices: Value | None, default: int = 1, doubt: str = "") -> Quantity:
    """The first choice that is given, else the default. `name` is the setting to add."""
    variable = name if name.isupper() else ""
    chosen = next((choice for choice in choices if choice and not is_none(choice)), None)
    if chosen:
        value = chosen if isinstance(chosen, Unknown) else converted(chosen, int) or chosen
        if isinstance(value, Const) and variable and value.variable == variable:
            value = value.but(fallback=value.fallback or default)
        figure = quantity(value, "--workers" if variable else name, minimum=1)
        return figure if figure.value > 0 or figure.unknowns else unknown(f"{name} is below 1")
    setting = Setting(name, minimum=1, variable=variable, fallback=default if variable else None)
    return known(default, default_of("the server"), setting).assuming(doubt, 1)


def huey_concurrency(launch: Launch, configured: Dict) -> Concurrency:
    workers = count("--workers", launch.option("-w", "--workers"), configured.get("workers"))
    kind = string(launch.option("-k", "--worker-type") or configured.get("worker_type"))
    launch.is_green = kind in ("greenlet", "gevent")
    return Concurrency(workers, ONE) if kind == "process" else Concurrency(ONE, workers)


def dramatiq_concurrency(launch: Launch, *, in_django: bool = False) -> Concurrency:
    processes, threads = launch.option("-p", "--processes"), launch.option("-t", "--threads")
    if in_django:
        processes = processes or launch.variable("DRAMATIQ_NPROCS")
        threads = threads or launch.variable("DRAMATIQ_NTHREADS")
    each_cpu = unknown_because("Dramatiq starts a process for each of the node's CPUs")
    return Concurrency(
        count("--processes", processes, each_cpu), count("--threads", threads, default=8)
    )


def celery_concurrency(launch: Launch, configured: dict[str, Value]) -> Concurrency:
    """`configured` is the application's own Celery configuration, as far as it is in sight."""
    named = launch.option("-P", "--pool") or launch.variable("CELERY_WORKER_POOL")
    pool = named or configured.get("worker_pool")
    if string(pool) == "solo":
        return Concurrency(ONE, ONE)
    scale = launch.option("--autoscale") or launch.variable("CELERY_WORKER_AUTOSCALE")
    given = (
        scale and scale.but(value=scale.value.partition(",")[0], literal=False),
        launch.option("-c", "--concurrency"),
        launch.variable("CELERY_WORKER_CONCURRENCY"),
        configured.get("worker_concurrency"),
    )
    chosen = next((value for value in given if value and not is_none(value)), None)
    if chosen and as_text(chosen).value not in ("0", "auto"):
        tasks = count("--concurrency", chosen)
    else:
        why = "Celery runs one task for each of the node's CPUs unless given --concurrency"
        tasks = unknown(why, launch.command.argv[0].origin, Setting("--concurrency", literal=False))
    in_one_process = re.search("thread|gevent|eventlet", string(pool))
    launch.preloads = not in_one_process
    launch.is_green = bool(in_one_process and in_one_process[0] != "thread")
    return Concurrency(ONE, tasks) if in_one_process else Concurrency(tasks, ONE)
