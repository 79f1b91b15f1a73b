"""A scenario from a workload's own numbers, with any that were typed taking their place."""

import re
from dataclasses import dataclass, field
from typing import Any

from poollint.capacity import arguments
from poollint.capacity.simulate.scenario import Scenario, Stream
from poollint.errors import CannotRunError
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import PoolKind
from poollint.model.quantity import UNLIMITED, Quantity, total
from poollint.model.units import count, plural
from poollint.model.workload import ORDINARY


@dataclass(slots=True)
class Figures:
    """What a workload's files or the command line give. Rates are across all its processes."""

    pool_size: float | None = None
    streams: list[Stream] = field(default_factory=list)
    hold: float | None = None
    acquire_timeout: float | None = None
    statement_timeout: float | None = None
    threads: float = UNLIMITED
    processes: float | None = 1
    notes: list[str] = field(default_factory=list)


def parse_class(text: str) -> Stream:
    if not (match := re.fullmatch(r"([\w-]+)=(.+)@(.+)", text)):
        raise ValueError("write NAME=RPS@HOLD, such as reports=1@35s")
    return Stream(match[1], arguments.positive_time(match[3]), arguments.rate(match[2]))


def parse_split(text: str) -> tuple[str, int]:
    name, _, size = text.rpartition("=")
    if not name:
        raise ValueError("write NAME=SIZE, such as reports=5")
    return name, arguments.whole(size)


def figures_of(fleet: Fleet, name: str) -> Figures:
    clients = [
        client
        for client in fleet.clients
        if client.subject == name and client.pool.kind is PoolKind.POOLED
        if not client.pool.shadowed
    ]
    if not clients or clients[0].workload is None:
        raise CannotRunError(f"{name} keeps no pool, so its requests never wait for one")
    workload, pool = clients[0].workload, clients[0].pool
    sizes = {id(client.pool): client.pool.max_size() for client in clients}
    size, processes = total(sizes.values()), workload.serving_pods() * pool.processes
    wait, limit = pool.acquire_timeout, _statement_timeout(clients[0])
    traffic = workload.traffic
    used = [each for each in (size, processes, pool.threads, wait, limit) if each]
    notes = [f"{name} is at its replica ceiling, in the environment {fleet.environment}"]
    notes += dict.fromkeys(why for each in used for why in each.assumptions)
    notes += [f"its {len(sizes)} pools act as one"] * (len(sizes) > 1)
    notes += [f"nothing waits in {c.pooler.name}" for c in clients[:1] if c.pooler]
    return Figures(
        _figure(size) or None,
        [Stream(each.name, each.hold_time.value, each.peak_rps.value) for each in traffic.classes],
        _figure(traffic.hold_time),
        _figure(wait),
        _figure(limit),
        _figure(pool.threads) or UNLIMITED,
        _figure(processes) or None,
        notes,
    )


def _statement_timeout(client: Client) -> Quantity | None:
    of_server = client.database.statement_timeout if client.database else None
    return client.pool.statement_timeout or of_server


def _figure(quantity: Quantity | None) -> float | None:
    return None if quantity is None or quantity.unknowns else quantity.value


def scenario_from(
    read: Figures, typed: Figures, rps: float | None, burst: int | None, **options: Any
) -> Scenario:
    size = typed.pool_size or read.pool_size
    if size is None or size == UNLIMITED:
        raise CannotRunError("the pool's size is unknown or unlimited; give --pool-size")
    streams = _streams(read, typed, rps, burst)
    processes, notes = typed.processes or read.processes, list(read.notes)
    if any(stream.rate for stream in streams):
        if processes is None or processes == UNLIMITED:
            raise CannotRunError("how many processes share the rate is unknown; give --processes")
        streams = [stream._replace(rate=stream.rate / processes) for stream in streams]
        notes += [f"{count(processes)} processes share the rate evenly"] * (processes > 1)
    wait = _first(typed.acquire_timeout, read.acquire_timeout)
    if read.threads <= size:
        size, wait = read.threads, UNLIMITED
        notes.append(f"with {plural(size, 'thread')}, requests wait for a thread and not the pool")
    elif read.threads < UNLIMITED:
        notes.append(f"the wait for one of its {count(read.threads)} threads counts as pool wait")
    limit = _first(typed.statement_timeout, read.statement_timeout)
    return Scenario(
        int(size), streams, wait, limit, processes=processes or 1, notes=notes, **options
    )


def _first(*times: float | None) -> float:
    return next((each for each in times if each is not None), UNLIMITED)


def _streams(read: Figures, typed: Figures, rps: float | None, burst: int | None) -> list[Stream]:
    """--hold, --rps and --burst are about the ordinary class: `requests`, or else the quickest."""
    streams = {stream.name: stream for stream in read.streams}
    quickest = min(read.streams, key=lambda stream: stream.hold, default=Stream(ORDINARY, 0))
    ordinary = streams.get(ORDINARY, quickest)
    if rps or burst or typed.hold:
        if not (hold := typed.hold or ordinary.hold or read.hold):
            raise CannotRunError("how long a request keeps its connection is unknown; give --hold")
        rate = rps or (0 if burst else ordinary.rate)
        streams[ordinary.name] = Stream(ordinary.name, hold, rate, burst or 0)
    kept = [each for each in streams.values() if each.name not in {s.name for s in typed.streams}]
    chosen = kept + typed.streams
    if not chosen or not all(stream.rate or stream.burst for stream in chosen):
        raise CannotRunError("the traffic is unknown; give --rps or --burst, with --hold")
    return chosen
