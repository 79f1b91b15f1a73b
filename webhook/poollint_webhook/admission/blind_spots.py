"""Warnings for a raise that cannot be counted. Each names the setting that would count it."""

from __future__ import annotations

from collections.abc import Iterator

from poollint.model.config import ANNOTATION_PREFIX
from poollint.model.fleet import Client, Fleet
from poollint.model.quantity import Quantity, total
from poollint.model.units import figure
from poollint.model.workload import Workload
from poollint.sources.objects import Json, dig, items


def blind_spots(
    old: Workload | None, new: Workload | None, body: Json | None, fleets: tuple[Fleet, Fleet]
) -> Iterator[str]:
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
    if new is None:
        return
    has_more_pods = new.scale.peak().value > (old.scale.peak().value if old else -1)
    if has_more_pods or after.value > before.value or (before.is_known and not after.is_known):
        doubts = [each for client in now for each in _doubts(client)] if now else _hidden(new, body)
        yield from (f"{new.id} is not counted in full; {cure}: {why}" for cure, why in doubts)


def _connections(clients: list[Client]) -> Quantity:
    return total(each.connections(each.workload.scale.peak()) for each in clients if each.workload)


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
        if not term.is_known and not (term.value and term.at_least == term.value):
            yield f"set {ANNOTATION_PREFIX}{setting}", (*term.unknowns, *term.assumptions)[0]
    if client.assumed:
        yield f"set {ANNOTATION_PREFIX}database", f"it is assumed that {client.assumed}"
    if server and server.max_connections.unknowns:
        cure = "declare max_connections under config.databases in poollint's chart"
        yield cure, f"the limit of {server.name} is unknown"


def _hidden(workload: Workload, body: Json | None) -> list[tuple[str, str]]:
    """A Secret that is taken whole may hold anything. A single key shows by its name what it is."""
    cure = (
        f"set {ANNOTATION_PREFIX}database and {ANNOTATION_PREFIX}pool-size, or add"
        f" {workload.namespace} to secretNamespaces in poollint's chart"
    )
    return [
        (cure, f"its variables are in Secret {secret}")
        for pool in (() if workload.database else workload.pools)
        for _, source in items(body, *pool.origin.keys, "envFrom")
        if (secret := f"{workload.namespace}/{dig(source, 'secretRef', 'name')}")
        in pool.address.secrets
    ]
