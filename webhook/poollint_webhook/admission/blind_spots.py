"""Warnings for a raise that cannot be counted. Each names the setting that would count it."""

from collections.abc import Iterator

from poollint.model.account import Status
from poollint.model.config import ANNOTATION_PREFIX
from poollint.model.fleet import Client, Fleet
from poollint.model.quantity import Quantity, total
from poollint.model.text import gap_behind
from poollint.model.units import figure
from poollint.readers.reading import Reading


def may_be_a_client(reading: Reading) -> bool:
    return bool(reading.accounted and reading.accounted.status is Status.POSSIBLE)


def blind_spots(
    readings: tuple[Reading, Reading], fleets: tuple[Fleet, Fleet], adds_pods: bool
) -> Iterator[str]:
    """Each pair is from before the change and after it."""
    old, new = (next(iter(each.workloads), None) for each in readings)
    was, now = (
        [client for client in fleet.clients if workload and client.workload is workload]
        for workload, fleet in zip((old, new), fleets, strict=True)
    )
    before, after = _connections(was), _connections(now)
    if old and after.at_least < before.at_least and _has_lost_a_declaration(was, now):
        yield (
            f"{old.id} is now counted as {figure(after)} connections, not {figure(before)}, because"
            f" a {ANNOTATION_PREFIX} annotation was lowered or removed; its pools may be no smaller"
        )
    entry = readings[1].accounted
    if entry and may_be_a_client(readings[1]) and not now and (adds_pods or was):
        readable = ", or secretNamespaces in poollint's chart" * bool(
            gap_behind(entry.reason).secret
        )
        yield (
            f"{entry.id} is not counted; set {ANNOTATION_PREFIX}database (or to none) and"
            f" {ANNOTATION_PREFIX}pool-size{readable}: {entry.reason}"
        )
    elif new and (
        adds_pods or after.value > before.value or _is_proven(before) > _is_proven(after)
    ):
        for cure, why in (each for client in now for each in _doubts(client)):
            yield f"{new.id} is not counted in full; {cure}: {why}"


def _connections(clients: list[Client]) -> Quantity:
    return total(each.connections(each.workload.scale.peak()) for each in clients if each.workload)


def _is_proven(count: Quantity) -> bool:
    """Doubt about its upper bound alone cannot let a raise through."""
    return count.is_known or 0 < count.value == count.at_least


def _has_lost_a_declaration(was: list[Client], now: list[Client]) -> bool:
    def declared(clients: list[Client]) -> float:
        sizes = (each for c in clients for each in (c.pool.size, c.pool.overflow, c.pool.processes))
        return sum(
            each.value for each in sizes if each and "annotations" in each.origin.keys[-2:-1]
        )

    def named(clients: list[Client]) -> bool:
        return any(each.workload and each.workload.database for each in clients)

    return declared(now) < declared(was) or (named(was) and not named(now))


def _doubts(client: Client) -> Iterator[tuple[str, str]]:
    assert client.workload
    pool, server = client.pool, client.database
    terms = {"pool-size": pool.per_process(), "processes": pool.processes}
    terms["max-pods"] = client.workload.scale.steady()
    for setting, term in terms.items() if client.is_counted else ():
        if not _is_proven(term):
            yield f"set {ANNOTATION_PREFIX}{setting}", (*term.unknowns, *term.assumptions)[0]
    if client.assumed:
        yield f"set {ANNOTATION_PREFIX}database", f"it is assumed that {client.assumed}"
    if server and server.max_connections.unknowns:
        cure = "declare max_connections under config.databases in poollint's chart"
        yield cure, f"the limit of {server.name} is unknown"
