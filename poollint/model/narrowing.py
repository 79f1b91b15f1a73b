"""The part of a fleet that a change to a few clients can affect.

Whatever shares a pool, a cap or a proxy with those clients is folded into one fixed figure, so
that recomputing the part costs the same however large the fleet is.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, replace

from poollint.model.database import Database
from poollint.model.fleet import Client, Fleet
from poollint.model.load import Load
from poollint.model.origin import NOWHERE
from poollint.model.pool import Address, Pool
from poollint.model.pooler import Pooler
from poollint.model.quantity import ONE, UNLIMITED, ZERO, Quantity, Vary, as_is, known
from poollint.model.server_pools import ServerPool, server_caps
from poollint.model.workload import Scale, Workload

Owner = Workload | Pooler
_MORE_THAN_ANY_LIMIT = 1e11  # stands for unlimited in sums that are later subtracted from


@dataclass(slots=True, eq=False)
class _FixedPool(ServerPool):
    connections: Quantity = ZERO

    def demand(self, clients: Quantity, pods: Quantity, vary: Vary) -> Quantity:
        return self.connections


class Narrower:
    def __init__(self, load: Load) -> None:
        self._load = load
        self._poolers: dict[Pooler, _PoolerIndex] = {}
        self._proxied: dict[tuple[Database, Pooler], float] = {}

    def part(self, clients: Iterable[Client], owners: Collection[Owner]) -> Load:
        fleet = self._load.fleet
        part = Fleet(fleet.environment, count_terminating_pods=fleet.count_terminating_pods)
        proxied, server_pools = defaultdict(list), {}
        for client in dict.fromkeys(clients):
            if client.pooler:
                part.poolers.setdefault(client.pooler, []).append(client)
            elif client.database:
                part.databases.setdefault(client.database, []).append(client)
                if client.proxy:
                    proxied[client.database, client.proxy].append(client)
        for (database, proxy), members in proxied.items():
            others = self._through(database, proxy) - _connections(self._load, members)
            part.databases[database].append(_stand_in(others, proxy))
        for pooler, members in part.poolers.items():
            if pooler in owners or any(each.shares_pod_with(pooler) for each in members):
                part.poolers[pooler] = fleet.poolers[pooler]
                pools = self._load.server_pools(pooler)
            else:
                if pooler not in self._poolers:
                    self._poolers[pooler] = _PoolerIndex(self._load, pooler)
                pools = self._poolers[pooler].pools_for(members)
            server_pools[pooler] = pools
            for key in ((pooler, pool.entry.name) for pool in pools):
                if server := fleet.backends.get(key):
                    part.backends[key] = server
                    part.databases.setdefault(server, [])
        return Load(part, server_pools)

    def _through(self, database: Database, proxy: Pooler) -> float:
        if (database, proxy) not in self._proxied:
            asked = (t.connections.value for t in self._load.proxied(database) if t.owner is proxy)
            self._proxied[database, proxy] = sum(min(e, _MORE_THAN_ANY_LIMIT) for e in asked)
        return self._proxied[database, proxy]


class _PoolerIndex:
    def __init__(self, load: Load, pooler: Pooler) -> None:
        self._load = load
        self._pools = pools = load.server_pools(pooler)
        self._pool_of = {client: pool for pool in pools for client in pool.clients}
        self._clients = {pool: _connections(load, pool.clients) for pool in pools}
        pods = load.pods(pooler)
        self._demands = {
            pool: pool.demand(known(clients), pods, as_is).value
            for pool, clients in self._clients.items()
        }
        self._database_caps, self._user_caps = server_caps(pools)
        self._shared: dict[Hashable, float] = defaultdict(float)
        for pool, demand in self._demands.items():
            self._shared[self._cap_over(pool)] += demand
        # Two caps on one pool tie groups of pools together, and no sum is left of an unlimited one.
        self._is_separable = not any(
            (pool.database in self._database_caps and pool.account in self._user_caps)
            or demand >= _MORE_THAN_ANY_LIMIT
            for pool, demand in self._demands.items()
        )

    def pools_for(self, clients: list[Client]) -> list[ServerPool]:
        members = defaultdict(list)
        for client in clients:
            if pool := self._pool_of.get(client):
                members[pool].append(client)
        pools = [self._folded(pool, changing) for pool, changing in members.items()]
        if not self._is_separable:
            others = (pool for pool in self._pools if pool not in members)
            return pools + [_fixed(pool, self._demands[pool]) for pool in others]
        capped = defaultdict(list)
        for pool in members:
            if cap := self._cap_over(pool):
                capped[cap].append(pool)
        for cap, (first, *rest) in capped.items():
            demand = self._shared[cap] - sum(self._demands[pool] for pool in (first, *rest))
            # A name that no client has, so that it comes under this cap and no other.
            neighbours = _fixed(first, demand)
            if first.database in self._database_caps:
                neighbours.user = f"\0{first.user}"
            else:
                neighbours.database = f"\0{first.database}"
            pools.append(neighbours)
        return pools

    def _folded(self, pool: ServerPool, changing: list[Client]) -> ServerPool:
        others = self._clients[pool] - _connections(self._load, changing)
        return replace(pool, clients=[*changing, _stand_in(others)] if others else changing)

    def _cap_over(self, pool: ServerPool) -> Hashable:
        if pool.database in self._database_caps:
            return "database", pool.database
        server = self._load.fleet.backends.get((pool.pooler, pool.entry.name))
        return (server, pool.account) if pool.account in self._user_caps else None


def _connections(load: Load, clients: Iterable[Client]) -> float:
    return sum(min(load.connections(each).value, _MORE_THAN_ANY_LIMIT) for each in clients)


def _quantity(connections: float) -> Quantity:
    return known(connections if connections < _MORE_THAN_ANY_LIMIT else UNLIMITED)


def _stand_in(connections: float, proxy: Pooler | None = None) -> Client:
    pool = Pool("", NOWHERE, Address(), _quantity(connections))
    return Client(Workload("", "", "", NOWHERE, Scale([ONE])), pool, proxy=proxy)


def _fixed(pool: ServerPool, demand: float) -> _FixedPool:
    connections = _quantity(demand)
    return _FixedPool(pool.pooler, pool.entry, pool.database, pool.user, connections=connections)
