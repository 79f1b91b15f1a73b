"""What if one setting were different? Every remedy and "most that fits" is recomputed here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property, lru_cache

from poollint.model.database import Database
from poollint.model.fleet import Client, Fleet
from poollint.model.limits import Limit, all_limits, serving_pods
from poollint.model.load import Load, load_of
from poollint.model.pooler import Pooler
from poollint.model.quantity import UNLIMITED, Quantity, as_is, known
from poollint.model.traffic import COMFORTABLE_USE, pooled_traffic, use_of
from poollint.model.workload import Workload

Owner = Workload | Pooler
_SEARCH_CEILING = 1 << 20


class Headroom:
    def __init__(self, load: Load) -> None:
        self.load = load

    def of(self, owner: Owner, *settings: Quantity) -> WhatIf:
        """Vary `settings` of `owner`, and of whatever else reads them from the same line."""
        owners = {owner: None}
        for setting in settings:
            owners |= dict.fromkeys(
                self._readers.get(setting_key(setting), ()) if _shared(setting) else ()
            )
        clients = [client for each in owners for client in self._clients.get(each, ())]
        return WhatIf(self.load, settings, list(owners), clients)

    @cached_property
    def _clients(self) -> Mapping[Owner, list[Client]]:
        index: dict[Owner, list[Client]] = defaultdict(list)
        for client in self.load.fleet.clients:
            for owner in filter(None, (client.workload, client.workload and client.pooler)):
                index[owner].append(client)
        return index

    @cached_property
    def _readers(self) -> Mapping[Hashable, list[Owner]]:
        index: dict[Hashable, list[Owner]] = defaultdict(list)
        fleet = self.load.fleet
        for workload in fleet.workloads:
            for setting in settings_of(workload):
                index[setting.origin].append(workload)
        for pooler in fleet.poolers:
            for setting in (*pooler.scale.ceilings, *pooler.settings.numbers.values()):
                index[setting.origin].append(pooler)
        return index


class WhatIf:
    """Each method takes one new value for each of the settings that it was made for."""

    def __init__(
        self, load: Load, settings: tuple[Quantity, ...], owners: list[Owner], clients: list[Client]
    ) -> None:
        self._settings = settings
        self._owners = set(owners)
        # Only the terms that can change are recomputed, so the cost follows them and not the fleet.
        self._part = _narrowed(load.fleet, clients)
        self._rest = {
            database: _rest(load, self._part, database) for database in self._part.databases
        }
        self._before = {limit.key: limit.excess for limit in self.limits()}

    def limits(self, *values: float) -> list[Limit]:
        """The limits that the settings bear on."""
        return [
            limit._replace(demand=limit.demand + self._rest[limit.holder])
            if isinstance(limit.holder, Database)
            else limit
            for limit in all_limits(self._load(values))
        ]

    def limit(self, before: Limit, *values: float) -> Limit:
        return next((each for each in self.limits(*values) if each.key == before.key), before)

    def harms_nothing(self, *values: float) -> bool:
        """No limit is newly passed or passed by more, and no pool gets too small."""
        load = self._load(values)
        return all(
            limit.excess <= max(0, self._before.get(limit.key, 0)) for limit in self.limits(*values)
        ) and all(_still_served(load, owner) for owner in self._owners)

    def largest(self, clearing: Limit | None = None, *others: float) -> float | None:
        """The most that the first setting can be while one limit holds, or by default all do.

        UNLIMITED if nothing known bounds it; None if even its least value is too much.
        """

        def fits(value: float) -> bool:
            limits = self.limits(value, *others)
            return all(
                each.excess <= 0 for each in limits if not clearing or each.key == clearing.key
            )

        first = self._settings[0]
        least = int(first.setting.minimum) if first.setting else 0
        # To PgBouncer, a size of 0 is no limit at all.
        least = max(least, any(isinstance(owner, Pooler) for owner in self._owners))
        if not fits(least):
            return None
        start = max(1, least + 1, int(first.value) if first.value < UNLIMITED else 0)
        return _last_true(fits, least, start)

    def _load(self, values: tuple[float, ...]) -> Load:
        changes = {setting_key(old): new for old, new in zip(self._settings, values, strict=False)}

        def vary(quantity: Quantity) -> Quantity:
            new = changes.get(setting_key(quantity))
            return quantity if new is None else known(new, quantity.origin, quantity.setting)

        return Load(self._part, vary, self._owners)


@lru_cache(maxsize=1)
def headroom_of(fleet: Fleet) -> Headroom:
    return Headroom(load_of(fleet))


def settings_of(workload: Workload) -> Iterator[Quantity]:
    yield from workload.scale.ceilings
    for pool in workload.pools:
        yield pool.size
        yield pool.processes
        if pool.overflow:
            yield pool.overflow


def setting_key(quantity: Quantity) -> Hashable:
    """Equal for quantities that one edit changes together."""
    return quantity.origin if _shared(quantity) else quantity


def _shared(quantity: Quantity) -> bool:
    return bool(quantity.origin.document and quantity.setting and quantity.setting.literal)


def _narrowed(fleet: Fleet, clients: list[Client]) -> Fleet:
    part = Fleet(fleet.environment, count_terminating_pods=fleet.count_terminating_pods)
    for client in dict.fromkeys(clients):
        if client.pooler:
            part.poolers[client.pooler] = fleet.poolers[client.pooler]
        elif client.database and client.proxy:
            part.databases[client.database] = fleet.databases[client.database]
        elif (
            client.database
            and part.databases.get(client.database) is not fleet.databases[client.database]
        ):
            part.databases.setdefault(client.database, []).append(client)
    for pooler in part.poolers:
        for name in pooler.entries:
            if database := fleet.backends.get((pooler, name)):
                part.backends[pooler, name] = database
                part.databases.setdefault(database, [])
    return part


def _rest(load: Load, part: Fleet, database: Database) -> Quantity:
    whole, changing = load.bounded_demand(database), Load(part).bounded_demand(database)
    rest = whole.value - changing.value
    return Quantity(rest, whole.at_least - changing.at_least, rest, assumptions=whole.assumptions)


def _still_served(load: Load, owner: Owner) -> bool:
    vary = load.vary_for(owner)
    if isinstance(owner, Pooler):
        pods = serving_pods(load, owner).value
        return all(
            pool.usable(vary).value >= pool.usable(as_is).value
            or pooled_traffic(pool) <= pool.usable(vary).value * pods * COMFORTABLE_USE
            for pool in (load.server_pools(owner) if owner in load.fleet.poolers else ())
        )
    before, after = use_of(owner), use_of(owner, vary)
    return not before or (after is not None and after.busy <= max(COMFORTABLE_USE, before.busy))


def _last_true(holds: Callable[[float], bool], low: int, high: int) -> float:
    while holds(high):
        if high >= _SEARCH_CEILING:
            return UNLIMITED
        low, high = high, high * 4
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
