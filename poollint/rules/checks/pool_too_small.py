import math
from collections.abc import Iterator

from poollint.model.finding import Finding, Label, Remedy, Row, Severity
from poollint.model.fleet import Client, Fleet
from poollint.model.headroom import headroom_of
from poollint.model.limits import serving_pods
from poollint.model.load import load_of
from poollint.model.quantity import UNLIMITED, Quantity, as_is, known, total
from poollint.model.server_pools import ServerPool, capped_groups
from poollint.model.traffic import COMFORTABLE_USE, Use, crowding, in_use, pooled_traffic, use_of
from poollint.model.units import count, duration, figure
from poollint.model.working import label
from poollint.model.workload import TrafficClass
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

    The rule needs traffic, from `poollint measure` or declared, and is silent without it.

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
        pools = [each for each in load.server_pools(pooler) if is_multiplexed(each.mode)]
        for pool in pools:
            usable = pool.usable(as_is)
            yield from _pooler_pools(fleet, pool.name, [pool], usable, pool.size_setting)
        for name, cap, members in capped_groups(pools):
            if len(members) > 1:
                yield from _pooler_pools(fleet, name, members, cap, cap)


def _application_pool(fleet: Fleet, client: Client, use: Use) -> Finding:
    pool, size, needed = client.pool, count(use.size.value), count(_rounded_up(use.per_process))
    each = "process" if pool.processes.value != 1 else "pod"
    enough = _comfortable(use.per_process)
    is_proven = use.in_use > use.size.at_most * use.processes.at_most
    doubts = () if is_proven else use.size.assumptions + use.processes.assumptions
    assert client.workload
    traffic = client.workload.traffic
    doubts += total(traffic.figures).assumptions
    has, remedies = f"its pool has {size}", []
    if use.is_thread_bound:
        has = f"its threads can use {size}"
        doubts += (f"{client.subject} starts no threads of its own",)
        remedies = [Remedy(f"run {enough} threads in each process, with a pool to match")]
    elif len(use.pools) == 1:
        remedies = resize(fleet, client, enough)
    message = f"{client.subject} needs {needed} connections per {each} ({count(use.in_use)} in all)"
    return Finding(
        client.subject,
        f"{message} but {has}" if use.busy > 1 else f"{message} and {has}, so bursts will queue",
        [
            label(pool.size, f"{size} per {each}", pool.origin),
            Label(traffic.figures[0].origin, "traffic"),
        ],
        [
            *map(_class_row, use.classes),
            *(Row(name, "", count(n.value), origin=n.origin) for name, n in traffic.unrated),
            Row(f"needed per {each}", f"{count(use.in_use)} / {figure(use.processes)}", needed),
            Row("available", "", size, _outcome(client, use)),
        ],
        [*remedies, _shorter_hold(use.busy)],
        doubts,
        Severity.ERROR if use.busy > 1 else Severity.WARNING,
        excess=use.busy,
    )


def _class_row(traffic: TrafficClass) -> Row:
    formula = f"{count(traffic.peak_rps.value)}/s × {duration(traffic.hold_time.value)}"
    return Row(traffic.name, formula, count(in_use([traffic])), origin=traffic.peak_rps.origin)


def _outcome(client: Client, use: Use) -> str:
    if use.busy <= 1:
        return f"{math.ceil(round(use.busy * 100, 6))}% busy"
    if use.in_use > in_use(use.classes):
        return "requests wait for a connection"
    arriving = sum(each.peak_rps.value for each in use.classes) / use.processes.value
    served, wait = arriving / use.busy, client.pool.acquire_timeout
    left = arriving - served
    outcome = f"serves {count(served)}/s of {count(arriving)}/s; the backlog grows {count(left)}/s"
    if wait and 0 < wait.value < UNLIMITED:
        outcome += f", to {count(round(left * wait.value / 1000))} after {duration(wait.value)}"
    return outcome


def _pooler_pools(
    fleet: Fleet, name: str, pools: list[ServerPool], per_pod: Quantity, setting: Quantity
) -> Iterator[Finding]:
    pooler = pools[0].pooler
    pods = serving_pods(load_of(fleet), pooler)
    needed, capacity = sum(map(pooled_traffic, pools)), per_pod * pods
    if capacity.unknowns or not capacity.value or needed <= capacity.value * COMFORTABLE_USE:
        return
    busy, enough = round(needed / capacity.value, 9), _comfortable(needed / pods.value)
    remedies = [_shorter_hold(busy)]
    raised = pools[0].usable(lambda each: known(enough) if each == setting else each)
    is_enough = setting.setting and (len(pools) > 1 or raised.value >= enough)
    if is_enough and headroom_of(fleet).of(pooler, setting).harms_nothing(enough):
        remedies.insert(0, set_to(setting, enough))
    doubts = () if needed > capacity.at_most else capacity.assumptions
    yield Finding(
        pooler.name,
        f"traffic to {name} needs {count(_rounded_up(needed))} server connections, and"
        f" {pooler.name} has {count(capacity.value)}",
        [label(setting, f"{count(capacity.value)} across its pods", pooler.origin)],
        remedies=remedies,
        assumptions=(*doubts, *(pool.merged for pool in pools)),
        severity=Severity.ERROR if busy > 1 else Severity.WARNING,
        aspect=name,
        excess=busy,
    )


def _rounded_up(value: float) -> float:
    """So that a shortfall never prints as an exact fit."""
    return math.ceil(round(value * 10, 6)) / 10


def _comfortable(in_use: float) -> int:
    return math.ceil(round(in_use / COMFORTABLE_USE, 9))


def _shorter_hold(busy: float) -> Remedy:
    percent = math.ceil(100 - 100 * COMFORTABLE_USE / busy)
    return Remedy(f"cut the time that a connection is held by {percent}%")
