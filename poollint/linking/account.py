"""Accounts for every workload, and finds the databases that what is unseen could reach."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice

from poollint.model.account import Accounted, Status
from poollint.model.database import Database
from poollint.model.finding import Reach, Trouble
from poollint.model.fleet import Client, Fleet
from poollint.model.pool import PoolKind, engines_agree
from poollint.readers.reading import Reading

_ENOUGH = 5  # to show that a total is open, and to keep this linear


def account_for(fleet: Fleet, readings: Sequence[Reading]) -> None:
    counted = set(fleet.workloads)
    doubts: dict[Reach, list[str]] = defaultdict(list)
    for reading in readings:
        if reading.workloads and reading.workloads[0] in counted:
            one = reading.accounted or reading.workloads[0]
            fleet.account.append(Accounted(one.id, one.kind, one.origin, Status.COUNTED, ""))
        elif entry := reading.accounted:
            if entry.status is Status.COUNTED:
                entry = entry._replace(status=Status.NOT_A_CLIENT, reason="it reaches no server")
            elif entry.status is Status.POSSIBLE:
                doubts[Reach(entry.id.partition("/")[0])].append(entry.id)
            fleet.account.append(entry)
    for problem in fleet.problems:
        if problem.trouble is Trouble.NOT_CHECKED and problem.reach and not problem.assumed:
            doubts[problem.reach].append(problem.subject or problem.origin.path or "an input")
    _doubt_nameless(fleet)
    if doubts:
        scopes = _Scopes(fleet)
        for reach, names in doubts.items():
            for database in scopes.within(reach):
                fleet.unseen.setdefault(database, []).append(names)
    fleet.unused = [each for each in fleet.databases if _is_unused(each, fleet)]
    for database in fleet.unused:
        fleet.unseen.setdefault(database, [["its applications"]])


def _is_unused(database: Database, fleet: Fleet) -> bool:
    """Nobody deploys a server for no application. Admission sees only part of a cluster at once."""
    if not (database.namespace and database.origin.path) or database.other_clients:
        return False
    return not any(
        each.workload and each.pool.kind is not PoolKind.MIGRATION and not each.pool.is_tool
        for each in chain(fleet.databases[database], fleet.strays.get(database, ()))
    )


def _doubt_nameless(fleet: Fleet) -> None:
    """A database that is known only by a client may be any other that its namespace uses."""
    if not any(each.is_nameless for each in fleet.databases):
        return
    used: dict[str, dict[Database, list[Client]]] = defaultdict(dict)
    for database, clients in fleet.databases.items():
        for client in clients:
            if client.workload:
                used[client.workload.namespace].setdefault(database, []).append(client)
    for nearby in used.values():
        nameless = [each for each in nearby if each.is_nameless]
        for database in nearby if nameless else ():
            if database.hosts or database.namespace:
                continue  # the linker has given it its strays
            others = nearby if database.is_nameless else nameless
            alike = (e for e in others if engines_agree(e.engine, database.engine))
            for other in islice((each for each in alike if each is not database), _ENOUGH):
                fleet.strays.setdefault(database, []).extend(nearby[other])


class _Scopes:
    """A database that one namespace keeps to itself is out of any other namespace's reach."""

    def __init__(self, fleet: Fleet) -> None:
        self._all = list(fleet.databases)
        self._shared: list[Database] = []
        self._private: dict[str, list[Database]] = defaultdict(list)
        self._by_name: dict[str, list[Database]] = defaultdict(list)
        for database, clients in fleet.databases.items():
            users = {client.workload.namespace for client in clients if client.workload}
            # Nothing makes a server outside the cluster one namespace's own.
            home = {database.namespace} if database.namespace or database.hosts else users
            is_private = len(users) == 1 and users == home and len(self._all) > 1
            (self._private[users.pop()] if is_private else self._shared).append(database)
            for name in (*database.hosts, *database.services):
                self._by_name[name].append(database)
        for (pooler, _), database in fleet.backends.items():
            for name in (*pooler.hosts, *pooler.services):
                self._by_name[name].append(database)

    def within(self, reach: Reach) -> list[Database]:
        named = [self._named(host) for host in reach.hosts]
        if named and None not in named:
            return list(dict.fromkeys(each for found in named for each in found or ()))
        return self._shared + self._private[reach.namespace] if reach.namespace else self._all

    def _named(self, host: str) -> list[Database] | None:
        """None for a name in the cluster, which a Service may lead anywhere."""
        is_outside = host.count(".") > 1 and ".svc" not in host
        if is_outside and any(each.host_patterns for each in self._all):
            return self._by_name.get(host)
        found = self._by_name.get(host if is_outside else host.partition(".")[0])
        return found or self._by_name.get(host) or ([] if is_outside else None)
