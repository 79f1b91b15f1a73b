"""What if one setting were different? Every remedy and "most that fits" is recomputed here."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from poollint.model.database import Database
from poollint.model.fleet import Client, Fleet, Share
from poollint.model.limits import Limit, LimitKind, all_limits, serving_pods
from poollint.model.load import Load, load_of
from poollint.model.narrowing import Narrower, Owner
from poollint.model.origin import Origin
from poollint.model.pooler import Pooler
from poollint.model.quantity import UNLIMITED, Quantity, as_is, known
from poollint.model.traffic import COMFORTABLE_USE, pooled_traffic, use_of
from poollint.model.workload import Workload

_SEARCH_CEILING = 1 << 22
_GUESSES = 8  # after which a search halves what is left


class Headroom:
    def __init__(self, load: Load) -> None:
        self.load = load
        self._narrower = Narrower(load)
        self._neighbours: dict[Fleet, Headroom] = {}

    def of(self, owner: Owner, *settings: Quantity) -> WhatIf:
        """Vary `settings` of `owner`, and of whatever else reads them from the same line."""
        what_if = self._in_this_cluster(owner, settings)
        for limit in what_if.before.values() if self.load.fleet.shares else ():
            if isinstance(limit.holder, Database):
                for share in self.load.fleet.shares.get(limit.holder, ()):
                    what_if.echoes += self._echo(limit, share, owner, settings)
        return what_if

    def _echo(
        self, limit: Limit, share: Share, owner: Owner, settings: tuple[Quantity, ...]
    ) -> Iterator[_Echo]:
        """The same edit in another cluster, whose copy of the workload may read the same line."""
        if share.fleet not in self._neighbours:
            self._neighbours[share.fleet] = Headroom(self.load.neighbour(share))
        there = self._neighbours[share.fleet]
        readers = (reader for setting in settings for reader in there.readers_of(setting))
        twin = there._by_name.get(_name(owner)) or next(readers, None)
        if twin is None or _name(twin) in share.counted_here:
            return
        theirs = {(each.name, each.value): each for each in settings_of(twin)}
        alike = tuple(theirs.get((each.name, each.value), each) for each in settings)
        what_if = there._in_this_cluster(twin, alike)
        if before := what_if.before.get((LimitKind.SERVER, share.database, "")):
            pairs = list(zip(settings, alike, strict=True))
            is_certain = all(_shared(a) and a.origin == b.origin for a, b in pairs)
            # A render, or a default, does not show which line an edit would go on.
            if is_certain or any(not b.origin.document or b.origin.document.trace for b in alike):
                yield _Echo(limit.key, what_if, before, is_certain)

    @cached_property
    def _by_name(self) -> Mapping[str, Owner]:
        return {_name(owner): owner for owner in self._clients}

    def _in_this_cluster(self, owner: Owner, settings: tuple[Quantity, ...]) -> WhatIf:
        owners = {owner: None}
        for setting in settings:
            owners |= dict.fromkeys(self.readers_of(setting))
        # A sidecar has as many pods as its workload.
        if any(setting in owner.scale.ceilings for setting in settings):
            poolers = (client.pooler for client in self.clients_of(owner))
            owners |= {each: None for each in poolers if each and each.scale is owner.scale}
        spared = _spared(owner, settings)
        clients = [
            client
            for each in owners
            for client in self.clients_of(each)
            if id(client.pool) not in spared or client.followed_by
        ]
        return WhatIf(self._narrower.part(clients, owners), self.limits, settings, set(owners))

    def readers_of(self, setting: Quantity) -> Sequence[Owner]:
        """Whatever takes a number from the line that holds `setting`."""
        return self._readers.get(setting.origin, ()) if _shared(setting) else ()

    def clients_of(self, owner: Owner) -> Sequence[Client]:
        return self._clients.get(owner, ())

    @cached_property
    def limits(self) -> Mapping[Hashable, Limit]:
        return {limit.key: limit for limit in all_limits(self.load)}

    @cached_property
    def _clients(self) -> Mapping[Owner, list[Client]]:
        index: dict[Owner, list[Client]] = defaultdict(list)
        for client in self.load.fleet.clients:
            for owner in filter(None, (client.workload, client.workload and client.pooler)):
                index[owner].append(client)
        return index

    @cached_property
    def _readers(self) -> Mapping[Origin, list[Owner]]:
        index: dict[Origin, list[Owner]] = defaultdict(list)
        owners: list[Owner] = [*self.load.fleet.workloads, *self.load.fleet.poolers]
        for owner in owners:
            for origin in {setting.origin for setting in settings_of(owner)}:
                index[origin].append(owner)
        return index


class _Echo(NamedTuple):
    key: Hashable  # of the limit in this cluster
    what_if: WhatIf
    before: Limit
    is_certain: bool  # if not, a rise there is counted, and a fall is not counted on

    def rise(self, values: tuple[float, ...]) -> float:
        rise = self.what_if.limit(self.before, *values).demand.value - self.before.demand.value
        return rise if self.is_certain else max(0, rise)


class WhatIf:
    """Each method takes one new value for each of the settings that it was made for."""

    def __init__(
        self,
        part: Load,
        whole: Mapping[Hashable, Limit],
        settings: tuple[Quantity, ...],
        owners: set[Owner],
    ) -> None:
        self._part, self._settings, self._owners = part, settings, owners
        # Only the terms that can change are recomputed, so the cost follows them and not the fleet.
        changing = list(all_limits(part))
        self.before = {limit.key: whole[limit.key] for limit in changing}
        self.echoes: list[_Echo] = []
        self._tried: dict[tuple[float, ...], list[Limit]] = {}
        self._rest = {each.key: _rest(whole[each.key].demand, each.demand) for each in changing}

    def limits(self, *values: float) -> list[Limit]:
        """The limits that the settings bear on."""
        if values not in self._tried:
            self._tried[values] = self._limits(values)
        return self._tried[values]

    def _limits(self, values: tuple[float, ...]) -> list[Limit]:
        rest = dict[Hashable, Quantity](self._rest.items())
        for echo in self.echoes:
            rest[echo.key] += known(echo.rise(values))
        return [
            limit._replace(demand=limit.demand + rest[limit.key])
            for limit in all_limits(self._load(values))
            if limit.key in self._rest
        ]

    def limit(self, before: Limit, *values: float) -> Limit:
        return next((each for each in self.limits(*values) if each.key == before.key), before)

    def harms_nothing(self, *values: float) -> bool:
        """No limit is newly passed or passed by more, and no pool gets too small."""
        load = self._load(values)
        return all(
            limit.excess <= max(0, self.before[limit.key].excess) for limit in self.limits(*values)
        ) and all(_still_served(load, owner) for owner in self._owners)

    def keeps_up(self, *values: float) -> bool:
        """No workload's pool is smaller than its declared traffic needs."""
        load = self._load(values)
        uses = (use_of(o, load.vary_for(o)) for o in self._owners if isinstance(o, Workload))
        return all(use.busy <= 1 for use in uses if use)

    def largest(self, clearing: Limit | None = None, *others: float) -> float | None:
        """The most that the first setting can be while one limit holds, or by default all do.

        UNLIMITED if nothing known bounds it; None if even its least value is too much.
        """
        first = self._settings[0]
        least = int(first.setting.minimum) if first.setting else 0
        # To PgBouncer, a size of 0 is no limit at all.
        least = max(least, any(isinstance(owner, Pooler) for owner in self._owners))
        return self.search(lambda value: (value, *others), least, clearing)

    def search(
        self, values: Callable[[float], Sequence[float]], least: int, clearing: Limit | None = None
    ) -> float | None:
        """As `largest`, for a figure from which `values` gives every setting."""

        def excesses(value: int) -> dict[Hashable, float]:
            limits = self.limits(*values(value))
            return {e.key: e.excess for e in limits if not clearing or e.key == clearing.key}

        now = self._settings[0].value
        return _last_fitting(excesses, least, now if now < UNLIMITED else least)

    def _load(self, values: tuple[float, ...]) -> Load:
        changes = {setting_key(old): new for old, new in zip(self._settings, values, strict=False)}

        def vary(quantity: Quantity) -> Quantity:
            new = changes.get(setting_key(quantity))
            return quantity if new is None else known(new, quantity.origin, quantity.setting)

        return self._part.varying(self._owners, vary)


@lru_cache(maxsize=1)
def headroom_of(fleet: Fleet) -> Headroom:
    return Headroom(load_of(fleet))


def settings_of(owner: Owner) -> list[Quantity]:
    if isinstance(owner, Pooler):
        return [*owner.scale.ceilings, *owner.settings.numbers.values()]
    of_pools = (each for pool in owner.pools for each in (*pool.sizes, pool.processes))
    return [*owner.scale.ceilings, *of_pools]


def _name(owner: Owner) -> str:
    return owner.id if isinstance(owner, Workload) else owner.name


def setting_key(quantity: Quantity) -> Origin | Quantity:
    """Equal for quantities that one edit changes together."""
    return quantity.origin if _shared(quantity) else quantity


def _shared(quantity: Quantity) -> bool:
    return bool(quantity.origin.document and quantity.setting and quantity.setting.literal)


def _spared(owner: Owner, settings: Sequence[Quantity]) -> set[int]:
    """Pools made elsewhere in the workload have equal defaults, but an edit leaves them alone."""
    pools = owner.pools if isinstance(owner, Workload) else []
    edited = {p.origin for p in pools if any(a is b for a in p.sizes for b in settings)}
    lines = {setting.origin for setting in settings if setting.origin.document}
    return {
        id(pool)
        for pool in (pools if edited else ())
        if pool.origin not in edited and not any(size.origin in lines for size in pool.sizes)
    }


def _rest(whole: Quantity, changing: Quantity) -> Quantity:
    rest = whole.value - changing.value
    # One reason is enough to keep the doubt, and a large fleet can have thousands.
    doubts = whole.assumptions[:1], whole.unknowns[:1]
    return Quantity(rest, whole.at_least - changing.at_least, rest, whole.origin, None, *doubts)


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


def _last_fitting(
    excesses: Callable[[int], Mapping[Hashable, float]], least: int, guess: float
) -> float | None:
    """The value that is within every limit where the next is not.

    Demand is nearly linear in most settings, so a line through two tries lands on it or beside it.
    """
    value, found = least, excesses(least)
    if any(excess > 0 for excess in found.values()):
        return None
    low, high, tries = least, _SEARCH_CEILING + 1, 0
    while high - low > 1:
        overshoots = high <= _SEARCH_CEILING and guess > high
        if overshoots or tries >= _GUESSES:
            guess = (low + high) // 2
        last, earlier = value, found
        value = int(max(low + 1, min(guess, high - 1)))
        found, tries = excesses(value), tries + 1
        low, high = (low, value) if any(each > 0 for each in found.values()) else (value, high)
        slopes = ((e, (e - earlier.get(key, e)) / (value - last)) for key, e in found.items())
        guess = min((value - e / s for e, s in slopes if 0 < s < UNLIMITED), default=UNLIMITED)
    return low if low < _SEARCH_CEILING else UNLIMITED
