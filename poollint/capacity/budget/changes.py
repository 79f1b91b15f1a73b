"""--set: change a number in the fleet before its budget is worked out."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from poollint.capacity import arguments
from poollint.capacity.budget.room import is_chained, sizing
from poollint.capacity.choice import full_name
from poollint.errors import CannotRunError
from poollint.model.fleet import Fleet
from poollint.model.headroom import Headroom, setting_key
from poollint.model.load import Load
from poollint.model.narrowing import Owner
from poollint.model.pool import PoolKind
from poollint.model.quantity import Quantity, known
from poollint.model.workload import ORDINARY, TrafficClass, Workload
from poollint.reports.summary import some

_KEYS: dict[str, Callable[[str], float]] = {
    "max_replicas": arguments.whole,
    "pool_size": arguments.whole,
    "processes": arguments.whole,
    "peak_rps": arguments.rate,
    "hold_time": arguments.positive_time,
    "max_connections": arguments.whole,
}


class Change(NamedTuple):
    subject: str
    key: str
    value: float
    text: str  # as typed


def parse_change(text: str) -> Change:
    target, equals, value = text.partition("=")
    subject, _, key = target.strip().rpartition(".")
    if not (equals and subject):
        raise ValueError("write NAME.KEY=VALUE, such as shop/checkout.max_replicas=30")
    if key not in _KEYS:
        *for_workloads, for_databases = _KEYS
        raise ValueError(
            f"{key!r} cannot be set; a workload takes {', '.join(for_workloads)}, "
            f"and a database takes {for_databases}"
        )
    return Change(subject, key, _KEYS[key](value), text)


def apply_changes(fleets: Sequence[Fleet], changes: Sequence[Change]) -> list[str]:
    """Changes `fleets` in place, and returns a line about each change."""
    workloads = [(fleet, each) for fleet in fleets for each in fleet.workloads]
    databases = [each for fleet in fleets for each in fleet.databases]
    traffic: dict[Workload, dict[str, Quantity]] = {}
    lines = []
    for change in changes:
        others: list[str] = []
        if change.key == "max_connections":
            name = full_name(change.subject, {each.name for each in databases}, "database", "--set")
            for database in (each for each in databases if each.name == name):
                database.max_connections = _changed(database.max_connections, change.value)
        else:
            name = full_name(change.subject, {w.id for _, w in workloads}, "workload", "--set")
            for fleet, workload in (pair for pair in workloads if pair[1].id == name):
                if change.key in ("peak_rps", "hold_time"):
                    traffic.setdefault(workload, {})[change.key] = known(change.value)
                else:
                    others += _resize(fleet, workload, change)
        also = f" (the same line sets it for {some(others)})" if others else ""
        lines.append(change.text + also)
    for workload, figures in traffic.items():
        _set_traffic(workload, **figures)
    return lines


def _resize(fleet: Fleet, workload: Workload, change: Change) -> Iterator[str]:
    """Yields the other workloads that the change reaches."""
    headroom = Headroom(Load(fleet))
    if any(map(is_chained, headroom.clients_of(workload))):
        raise CannotRunError(f"--set cannot follow {workload.id} through two poolers in a row")
    edits: list[tuple[Quantity, float]] = []
    if change.key == "max_replicas":
        edits = [(ceiling, change.value) for ceiling in workload.scale.ceilings]
    elif not workload.serving_pools:
        raise CannotRunError(f"{workload.id} only runs migrations, so it has no {change.key}")
    for pool in workload.serving_pools:
        if change.key == "processes":
            edits.append((pool.processes, change.value))
        elif change.key == "pool_size":
            pool.kind = PoolKind.POOLED
            edits += zip(pool.sizes, sizing(pool, change.value), strict=True)
    for old, value in edits:
        for owner in dict.fromkeys((workload, *headroom.readers_of(old))):
            _swap(owner, old, value, change.key)
            if isinstance(owner, Workload) and owner is not workload and value != old.value:
                yield owner.id


def _swap(owner: Owner, old: Quantity, value: float, key: str) -> None:
    def swapped(quantity: Quantity) -> Quantity:
        return _changed(quantity, value) if setting_key(quantity) == setting_key(old) else quantity

    if key == "max_replicas":
        for scale in filter(None, (owner.scale, owner.scale.twin)):
            scale.ceilings = [swapped(ceiling) for ceiling in scale.ceilings]
    for pool in owner.serving_pools if isinstance(owner, Workload) else ():
        if key == "processes":
            pool.processes = swapped(pool.processes)
        elif key == "pool_size":
            pool.size, pool.overflow = swapped(pool.size), pool.overflow and swapped(pool.overflow)


def _changed(quantity: Quantity, value: float) -> Quantity:
    return known(value, quantity.origin, quantity.setting)


def _set_traffic(
    workload: Workload, peak_rps: Quantity | None = None, hold_time: Quantity | None = None
) -> None:
    """Where there are several classes, the one that changes is the ordinary or the quickest."""
    traffic = workload.traffic
    classes = sorted(traffic.classes, key=lambda c: (c.name != ORDINARY, c.hold_time.value))
    name, rate, hold = classes[0] if classes else (ORDINARY, None, traffic.hold_time)
    rate, hold = peak_rps or rate, hold_time or hold
    if not (rate and hold):
        missing = "hold_time" if rate else "peak_rps"
        raise CannotRunError(f"{workload.id} declares no {missing}; --set that too")
    changed = (TrafficClass(name, rate, hold), *classes[1:])
    workload.traffic = traffic._replace(classes=changed, hold_time=hold)
