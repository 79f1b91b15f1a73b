from __future__ import annotations

import math
from collections.abc import Iterator

from poollint.model.finding import Finding, Label, Remedy, Row, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.headroom import headroom_of
from poollint.model.limits import serving_pods
from poollint.model.load import load_of
from poollint.model.quantity import UNLIMITED, as_is, known
from poollint.model.server_pools import ServerPool
from poollint.model.traffic import COMFORTABLE_USE, Use, crowding, in_use, pooled_traffic, use_of
from poollint.model.units import count, duration
from poollint.model.working import label
from poollint.rules.definition import rule
from poollint.rules.remedies import resize, set_to
from poollint.rules.sessions import is_multiplexed


@rule("pool-too-small", Severity.ERROR)
def check(fleet: Fleet) -> Iterator[Finding]:
    """A pool is smaller than its traffic needs.

    ## Why it matters

    By Little's law, the connections in use are the request rate times the time that each request
    holds one. A pool below that cannot keep up: its queue grows until requests time out. Above 80%
    busy, ordinary bursts already queue, which is a warning. The same holds for the server
    connections of a transaction pooler.

    The rule needs `peak_rps` and `hold_time`, and is silent without them.

    ## What you would see

        HikariPool-1 - Connection is not available, request timed out after 30000ms
        QueuePool limit of size 5 overflow 10 reached, connection timed out, timeout 30.00

    ## How to fix it

    Raise the pool if the server has room. If it has none, shorten the hold: take the connection
    late, return it early, and make no remote call while holding it.

    ## When to suppress it

    Correct the declared traffic instead.
    """
    for client in fleet.clients:
        use = client.workload and use_of(client.workload)
        if use and client.pool is use.pools[0] and use.busy > COMFORTABLE_USE and not crowding(use):
            yield _application_pool(fleet, client, use)
    load = load_of(fleet)
    for pooler in fleet.poolers:
        for pool in load.server_pools(pooler):
            if is_multiplexed(pooler.mode(pool.entry, pool.user)):
                yield from _pooler_pool(fleet, pool)


def _application_pool(fleet: Fleet, client: Client, use: Use) -> Finding:
    assert client.workload
    classes, pool = client.workload.traffic.classes, client.pool
    each = "process" if pool.processes.value != 1 else "pod"
    working = [
        Row(
            c.name,
            f"{count(c.peak_rps.value)}/s × {duration(c.hold_time.value)}",
            count(in_use([c])),
            origin=c.peak_rps.origin,
        )
        for c in classes
    ]
    working.append(
        Row(
            f"needed per {each}",
            f"{count(use.in_use)} / {count(use.processes.value)}",
            count(use.per_process),
        )
    )
    working.append(Row("pool", "", count(use.size.value), _outcome(client, use)))
    remedies = (
        resize(headroom_of(fleet), client, _comfortable(use.per_process))
        if len(use.pools) == 1
        else []
    )
    needs = f"{count(use.per_process)} connections per {each} ({count(use.in_use)} in all)"
    is_proven = use.in_use > use.size.at_most * use.processes.at_most
    return Finding(
        client.subject,
        (
            f"{client.subject} needs {needs} but its pool has {count(use.size.value)}"
            if use.busy > 1
            else (
                f"the pool of {client.subject} is {use.busy:.0%} busy at peak, so bursts will queue"
            )
        ),
        [
            label(pool.size, f"{count(use.size.value)} per {each}", pool.origin),
            Label(classes[0].peak_rps.origin, "traffic"),
        ],
        working,
        [*remedies, _shorter_hold(use.busy)],
        () if is_proven else use.size.assumptions + use.processes.assumptions,
        Severity.ERROR if use.busy > 1 else Severity.WARNING,
        excess=use.busy,
    )


def _outcome(client: Client, use: Use) -> str:
    assert client.workload
    if use.busy <= 1:
        return f"{use.busy:.0%} busy"
    arriving = (
        sum(each.peak_rps.value for each in client.workload.traffic.classes) / use.processes.value
    )
    served, wait = arriving / use.busy, client.pool.acquire_timeout
    outcome = (
        f"serves {count(served)}/s of {count(arriving)}/s; the backlog grows"
        f" {count(arriving - served)}/s"
    )
    if wait and 0 < wait.value < UNLIMITED:
        outcome += f", to {count(round((arriving - served) * wait.value / 1000))}"
    return outcome


def _pooler_pool(fleet: Fleet, pool: ServerPool) -> Iterator[Finding]:
    load, pooler = load_of(fleet), pool.pooler
    needed, capacity = pooled_traffic(pool), pool.usable(as_is) * serving_pods(load, pooler)
    if capacity.unknowns or not capacity.value or needed <= capacity.value * COMFORTABLE_USE:
        return
    busy, size = round(needed / capacity.value, 9), pool.size_setting
    enough = _comfortable(needed / serving_pods(load, pooler).value)
    is_capped = pool.usable(lambda each: known(enough) if each == size else each).value < enough
    fits = (
        size.setting and not is_capped and headroom_of(fleet).of(pooler, size).harms_nothing(enough)
    )
    yield Finding(
        pooler.name,
        f"traffic to {pool.name} needs {count(needed)} server connections, and {pooler.name} has"
        f" {count(capacity.value)}",
        [label(size, f"{count(capacity.value)} across its pods", pooler.origin)],
        remedies=[*([set_to(size, enough)] if fits else []), _shorter_hold(busy)],
        assumptions=(pool.merged, *(() if needed > capacity.at_most else capacity.assumptions)),
        severity=Severity.ERROR if busy > 1 else Severity.WARNING,
        aspect=pool.name,
        excess=busy,
    )


def _comfortable(in_use: float) -> int:
    return math.ceil(round(in_use / COMFORTABLE_USE, 9))


def _shorter_hold(busy: float) -> Remedy:
    return Remedy(
        "cut the time that a connection is held by"
        f" {math.ceil(100 - 100 * COMFORTABLE_USE / busy)}%"
    )
