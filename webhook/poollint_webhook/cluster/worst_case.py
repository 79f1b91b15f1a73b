"""One reading for an object whose admitted writes may each land or not.

A rise counts from when it is admitted, and a fall only from when it is seen.
"""

from collections.abc import Hashable
from dataclasses import replace

from poollint.model.fleet import Client
from poollint.model.pool import Pool
from poollint.model.pooler import Knob
from poollint.model.quantity import total
from poollint.model.workload import Workload
from poollint.readers.reading import Reading


def worst_case(outcomes: list[Reading]) -> Reading:
    """The most connections to each address, and the most strained server. Ties go to the last."""
    if len(outcomes) == 1:
        return outcomes[0]
    heaviest: dict[Hashable, tuple[tuple[float, float], list[tuple[Workload, Pool]]]] = {}
    for outcome in outcomes:
        for route, pools in _by_route(outcome).items():
            peak = total(Client(w, pool).connections(w.scale.peak()) for w, pool in pools)
            weight = peak.at_least, peak.value
            if route not in heaviest or weight >= heaviest[route][0]:
                heaviest[route] = weight, pools
    kept: dict[Workload, list[Pool]] = {}
    for workload, pool in (pair for _, pools in heaviest.values() for pair in pools):
        kept.setdefault(workload, []).append(pool)
    workloads = [replace(workload, pools=pools) for workload, pools in kept.items()]
    return replace(max(reversed(outcomes), key=_strain), workloads=workloads)


def _by_route(reading: Reading) -> dict[Hashable, list[tuple[Workload, Pool]]]:
    routes: dict[Hashable, list[tuple[Workload, Pool]]] = {}
    for workload, pool in ((each, pool) for each in reading.workloads for pool in each.pools):
        address = pool.address
        where = address.host or (address.gap and address.gap.secret)
        routes.setdefault((workload.database, where, address.port), []).append((workload, pool))
    return routes


def _strain(reading: Reading) -> tuple[float, ...]:
    poolers = reading.poolers
    return (
        len(reading.databases) + len(poolers),
        -sum(database.usable.at_most for database in reading.databases),
        sum(p.scale.peak().value * p.number(Knob.POOL_SIZE).value for p in poolers),
        -sum(pooler.number(Knob.CLIENTS).at_most for pooler in poolers),
    )
