"""Running sums of the pools that go each way, so that a decision need not visit its neighbours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from operator import add, sub
from typing import NamedTuple

from poollint.linking import meeting_points
from poollint.linking.points import Point, host_points
from poollint.model.fleet import Client
from poollint.model.origin import NOWHERE
from poollint.model.pool import Address, Pool, PoolKind, is_local
from poollint.model.quantity import ONE, UNLIMITED, Quantity
from poollint.model.text import Gap
from poollint.model.units import count
from poollint.model.workload import Scale, Workload
from poollint.readers.context import Context
from poollint.readers.reading import Reading
from poollint.sources.objects import ObjectKey
from poollint_webhook.cluster.relation import Relation

FEW = 10  # so many workloads are linked one by one, and named in a denial
_OTHERS = "*"  # the namespace of a sum over several


class Way(NamedTuple):
    """All that decides which server or pooler a pool reaches."""

    namespace: str  # empty if the host means the same everywhere
    declared: str
    host: str | None = None
    port: int | None = None
    engine: str = ""
    gap: Gap | None = None
    assumed: str = ""
    secrets: tuple[str, ...] = ()


class Login(NamedTuple):
    """What a pooler tells pools apart by."""

    database: str | None = None
    user: str | None = None
    alone: ObjectKey | None = None  # a workload with declared traffic, which is never summed


class Tally(NamedTuple):
    """Connections at peak and while draining, and how many pools have each kind of doubt."""

    peak: tuple[float, ...] = (0, 0, 0)  # the figure and its bounds
    draining: tuple[float, ...] = (0, 0, 0)
    pools: tuple[float, ...] = (0, 0, 0, 0, 0)  # all, open-ended, assumed, unknown, slow to stop

    def plus(self, other: Tally, *, minus: bool = False) -> Tally:
        pairs = zip(self, other, strict=True)
        return Tally(*(tuple(map(sub if minus else add, *pair)) for pair in pairs))


Share = tuple[Way, Login, Tally]
Cell = tuple[Way, Login | None, str | None]  # None stands for every login, or every namespace
_NONE = Tally()


class Crowd:
    def __init__(self) -> None:
        # A plain client is here by its ways; anything else, such as a server, by its own key.
        self._points: Relation[ObjectKey | Way] = Relation()
        self._poolers: set[ObjectKey] = set()
        self._shares: dict[ObjectKey, list[Share]] = {}
        self._members: Relation[ObjectKey] = Relation()  # of each cell
        self._logins: dict[Way, set[Login]] = defaultdict(set)
        self._sums: dict[Cell, Tally] = {}

    def place(
        self, key: ObjectKey, reading: Reading, points: set[Hashable], context: Context
    ) -> None:
        for share in self._shares.pop(key, ()):
            self._count(key, share, minus=True)
        shares = []
        is_plain = not (reading.endpoints or reading.tunnels) and all(
            map(_can_be_summed, reading.workloads)
        )
        for workload in reading.workloads if is_plain else ():
            # A tentative pool has no size, and so proves nothing against a neighbour.
            for pool in (each for each in workload.pools if not each.tentative):
                shares.append(share := _share(key, workload, pool, context))
                self._count(key, share)
                met = points
                if len(workload.pools) > 1 or len(reading.workloads) > 1:
                    alone = Reading(workloads=[replace(workload, pools=[pool])])
                    met = meeting_points(alone, context)
                self._points.assign(share[0], met - {Point("name", workload.id)})
        if shares:
            self._shares[key] = shares
        self._members.assign(key, {cell for share in shares for cell in _cells(key, share)})
        self._points.assign(key, () if is_plain else points)
        (self._poolers.add if reading.poolers else self._poolers.discard)(key)

    def around(
        self, points: Iterable[Hashable], namespace: str, changing: Iterable[ObjectKey]
    ) -> tuple[set[ObjectKey], Reading]:
        """The objects to link one by one, and stand-ins for all others that share these points."""
        found = self._points.reached_from(points)
        ways = sorted((each for each in found if isinstance(each, Way)), key=repr)
        whole = {*changing, *(each for each in found if not isinstance(each, Way))}
        by_login = not self._poolers.isdisjoint(whole)
        lines: list[tuple[Way, Login | None]] = [
            (way, login) for way in ways for login in (self._logins[way] if by_login else [None])
        ]
        for cell in ((*line, each) for line in lines for each in (None, namespace)):
            if len(members := self._members.keys_with(cell)) <= FEW:
                whole.update(members)
        rest = {
            cell: self._sums.get(cell, _NONE)
            for line in lines
            for cell in ((*line, None), (*line, namespace))
        }
        for key, share in ((k, each) for k in whole for each in self._shares.get(k, ())):
            for cell in rest.keys() & _cells(key, share):
                rest[cell] = rest[cell].plus(share[2], minus=True)
        stand_ins = []
        for way, login in lines:
            own = rest[way, login, namespace]
            others = rest[way, login, None].plus(own, minus=True)
            for space, tally in ((namespace, own), (way.namespace or _OTHERS, others)):
                if tally.pools[0]:
                    stand_ins.append(_stand_in(way, login or Login(), space, tally))
        return whole, Reading(workloads=stand_ins)

    def _count(self, key: ObjectKey, share: Share, *, minus: bool = False) -> None:
        way, login, tally = share
        for cell in _cells(key, share):
            self._sums[cell] = (
                self._sums[cell].plus(tally, minus=minus) if cell in self._sums else tally
            )
            if not self._sums[cell].pools[0]:
                del self._sums[cell]
        logins = self._logins[way]
        (logins.add if (way, login, None) in self._sums else logins.discard)(login)
        if not logins:
            del self._logins[way]
            self._points.assign(way, ())


def _cells(key: ObjectKey, share: Share) -> Iterator[Cell]:
    return ((share[0], login, space) for login in (share[1], None) for space in (key[1], None))


def _can_be_summed(workload: Workload) -> bool:
    """Whether its connections can be told without linking it."""
    pools = [pool for pool in workload.pools if not pool.tentative]
    if any(pool.stage == "init" for pool in pools) and len({p.address.host for p in pools}) > 1:
        return False
    return workload.scale.peak().value < UNLIMITED and not any(
        p.address.other_hosts or is_local(p.address.host) or p.per_process().value == UNLIMITED
        for p in pools
    )


def _share(key: ObjectKey, workload: Workload, pool: Pool, context: Context) -> Share:
    address, declared, scale = pool.address, workload.database, workload.scale
    is_named = declared in context.config.databases
    if is_named and not address.is_read:
        way = Way("", declared)
    else:
        host = address.host or ""
        is_near = host_points(host, key[1]) != host_points(host, "") or (declared and not is_named)
        doubts = address.gap, address.assumed, address.secrets
        way = Way(
            key[1] if is_near else "", declared, address.host, address.port, address.engine, *doubts
        )
    client = Client(workload, pool)
    if pool.stage == "init":
        later = (p for p in workload.pools if p.stage == "main" and not (p.shadowed or p.tentative))
        client.followed_by = tuple(Client(workload, each) for each in later)
    peak, draining = client.connections(scale.peak()), client.connections(scale.draining())
    is_slow = bool(scale.drains and scale.slow_to_stop)
    flags = True, peak.at_most == UNLIMITED, peak.assumptions, peak.unknowns, is_slow
    tally = Tally(_bounds(peak), _bounds(draining), tuple(map(bool, flags)))
    return (
        way,
        Login(address.database, address.user, key if workload.traffic.classes else None),
        tally,
    )


def _bounds(figure: Quantity) -> tuple[float, ...]:
    most = figure.at_most if figure.at_most < UNLIMITED else figure.value
    return figure.value, figure.at_least, most


def _stand_in(way: Way, login: Login, namespace: str, tally: Tally) -> Workload:
    pools, open_ended, assumed, unknown, slow = tally.pools

    def pods(value: float, at_least: float, at_most: float) -> list[Quantity]:
        assumptions = ("the sizes of other workloads are as assumed",) if assumed else ()
        unknowns = ("the sizes of some other workloads are unknown",) if unknown else ()
        most = UNLIMITED if open_ended else at_most
        return [Quantity(value, at_least, most, NOWHERE, None, assumptions, unknowns)]

    # One connection to a pod. Those that double while draining, beside those that do not.
    doubling = list(map(sub, tally.draining, tally.peak))
    fixed = Scale(pods(*map(sub, tally.peak, doubling)))
    scale = Scale(pods(*doubling), drains=True, slow_to_stop=NOWHERE if slow else None, twin=fixed)
    address = Address(way.host, way.port, login.database, login.user, way.engine, NOWHERE, way.gap)
    address.assumed, address.secrets = way.assumed, way.secrets
    pool = Pool("unknown", NOWHERE, address, ONE, kind=PoolKind.TALLY, pre_ping=None)
    name = f"({count(pools)} more)"
    return Workload("", namespace, name, NOWHERE, scale, [pool], database=way.declared)
