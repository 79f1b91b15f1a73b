"""How many connections a fleet can ask of each database and pooler."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from poollint.model.database import Database
from poollint.model.fleet import Client, Fleet, Share
from poollint.model.pool import PoolKind
from poollint.model.pooler import Pooler
from poollint.model.quantity import UNLIMITED, Quantity, Vary, as_is, derive, least, total
from poollint.model.server_pools import ServerPool, server_connections, server_pools
from poollint.model.workload import Scale, Workload

# Which pod count a total is taken at: Scale.steady, Scale.peak or Scale.draining.
Moment = Callable[[Scale, Vary], Quantity]


class Term(NamedTuple):
    """One line of a database's sum."""

    owner: Client | Pooler | Share | str  # a str names a client declared in other_clients
    connections: Quantity
    is_overhead: bool = False


class Load:
    """The totals of one fleet, each worked out once."""

    def __init__(self, fleet: Fleet, pools: dict[Pooler, list[ServerPool]] | None = None) -> None:
        self.fleet = fleet
        self.budgeted: Moment = Scale.draining if fleet.count_terminating_pods else Scale.peak
        self._varied: dict[Workload | Pooler, Vary] = {}
        self._terms: dict[tuple[Database, Moment], list[Term]] = {}
        self._sums: dict[tuple[Database, Moment], Quantity] = {}
        self._server_pools = pools or {}
        self._neighbours: dict[Fleet, Load] = {}
        self._poolers_of: dict[Database, dict[Pooler, None]] = defaultdict(dict)
        for (pooler, _), database in fleet.backends.items():
            self._poolers_of[database][pooler] = None

    def varying(self, owners: Collection[Workload | Pooler], vary: Vary) -> Load:
        load = Load(self.fleet, self._server_pools)
        load._varied = dict.fromkeys(owners, vary)
        return load

    def vary_for(self, owner: Workload | Pooler) -> Vary:
        return self._varied.get(owner, as_is)

    def pods(self, owner: Workload | Pooler, moment: Moment | None = None) -> Quantity:
        return (moment or self.budgeted)(owner.scale, self.vary_for(owner))

    def connections(self, client: Client, moment: Moment | None = None) -> Quantity:
        """What one pool can open across all its workload's pods."""
        assert client.workload
        vary = self.vary_for(client.workload)
        return client.connections((moment or self.budgeted)(client.workload.scale, vary), vary)

    def demand(self, database: Database, moment: Moment | None = None) -> Quantity:
        """A database's total: at peak, or while draining where policy makes that the budget."""
        key = database, moment or self.budgeted
        if key not in self._sums:
            self._sums[key] = total(term.connections for term in self.terms(*key))
        return self._sums[key]

    def bounded_demand(self, database: Database) -> Quantity:
        """The total without pools that have no bound, which are a finding of their own."""
        demand = self.demand(database)
        if demand.value < UNLIMITED:
            return demand
        figures = (term.connections for term in self.terms(database))
        return total(figure for figure in figures if figure.value < UNLIMITED)

    def terms(self, database: Database, moment: Moment | None = None) -> list[Term]:
        key = database, moment or self.budgeted
        if key not in self._terms:
            self._terms[key] = list(self._sum(*key))
        return self._terms[key]

    def neighbour(self, share: Share) -> Load:
        if share.fleet not in self._neighbours:
            self._neighbours[share.fleet] = Load(share.fleet)
        return self._neighbours[share.fleet]

    def own_demand(self, database: Database) -> Quantity:
        """What this cluster alone asks, but for what it sends through a managed proxy."""
        return total(term.connections for term in self._own(database, self.budgeted))

    def terms_of(self, share: Share, moment: Moment | None = None) -> list[Term]:
        return [
            term
            for term in self.neighbour(share)._own(share.database, moment or self.budgeted)
            if _subject(term) not in share.counted_here
        ]

    def proxied(self, database: Database, moment: Moment | None = None) -> list[Term]:
        """What each client asks of a managed proxy, whose one cap is over all the clusters."""
        shares = self.fleet.shares.get(database, ())
        others = ((self.neighbour(each), each.database, each.assumed) for each in shares)
        return [
            Term(client.proxy, load.connections(client, moment).assuming(doubt))
            for load, server, doubt in ((self, database, ""), *others)
            for client in load.fleet.databases[server]
            if client.proxy and client.is_counted and not client.pooler
        ]

    def is_complete(self, database: Database) -> bool:
        shares = self.fleet.shares.get(database, ())
        others = (self.neighbour(share)._is_complete(share.database) for share in shares)
        return self._is_complete(database) and all(others)

    def _is_complete(self, database: Database) -> bool:
        is_open = database in self.fleet.strays or database in self.fleet.unseen
        return not (is_open or self.demand(database).unknowns)

    def server_pools(self, pooler: Pooler, database: Database | None = None) -> list[ServerPool]:
        if pooler not in self._server_pools:
            self._server_pools[pooler] = server_pools(pooler, self.fleet.poolers[pooler])
        pools, backends = self._server_pools[pooler], self.fleet.backends
        if database is None:
            return pools
        return [pool for pool in pools if backends.get((pooler, pool.entry.name)) is database]

    def server_connections(
        self, pooler: Pooler, pools: list[ServerPool], moment: Moment | None = None
    ) -> Quantity:
        return server_connections(
            pools,
            lambda client: self.connections(client, moment),
            self.pods(pooler, moment),
            self.vary_for(pooler),
        )

    def _sum(self, database: Database, moment: Moment) -> Iterator[Term]:
        yield from self._own(database, moment)
        proxied = self.proxied(database, moment)
        for proxy in dict.fromkeys(term.owner for term in proxied):
            assert isinstance(proxy, Pooler) and proxy.share
            asked = total(term.connections for term in proxied if term.owner is proxy)
            cap = derive(_percentage, [database.max_connections, proxy.share])
            doubt = f"{proxy.name} passes every connection on"
            yield Term(proxy, asked.assuming(doubt) if cap.unknowns else least(asked, cap))
        for share in self.fleet.shares.get(database, ()):
            if terms := self.terms_of(share, moment):
                yield Term(share, total(t.connections for t in terms).assuming(share.assumed))
        for name, connections in database.other_clients.items():
            yield Term(name, connections)

    def _own(self, database: Database, moment: Moment) -> Iterator[Term]:
        for client in self.fleet.databases[database]:
            if client.pooler or client.proxy or not client.is_counted:
                continue
            connections = self.connections(client, moment)
            if not client.followed_by or connections.value or client.unknown_terms():
                yield Term(client, connections, client.pool.kind is PoolKind.MIGRATION)
        for pooler in self._poolers_of.get(database, ()):
            yield from self._pooled(pooler, self.server_pools(pooler, database), moment)

    def _pooled(self, pooler: Pooler, pools: list[ServerPool], moment: Moment) -> Iterator[Term]:
        serving = [pool for pool in pools if not pool.is_lookup]
        connections = self.server_connections(pooler, serving, moment)
        if connections.at_most:
            yield Term(pooler, connections)
        if len(serving) < len(pools) and connections.value < UNLIMITED:
            # Lookups share the pooler's caps, so they add only what the caps leave room for.
            everything = self.server_connections(pooler, pools, moment)
            extra = everything.value - connections.value
            proven = min(extra, everything.at_least - connections.at_least)
            yield Term(pooler, Quantity(extra, proven, extra, pooler.origin), is_overhead=True)


def _subject(term: Term) -> str:
    owner = term.owner
    return owner.subject if isinstance(owner, Client) else getattr(owner, "name", "")


def _percentage(figures: Collection[float]) -> float:
    whole, percent = figures
    return UNLIMITED if UNLIMITED in figures else whole * percent // 100


@lru_cache(maxsize=1)
def load_of(fleet: Fleet) -> Load:
    """The same Load for each rule that asks about the same fleet."""
    return Load(fleet)
