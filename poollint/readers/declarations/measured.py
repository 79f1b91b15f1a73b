"""poollint.measured.yaml, and what it fills in. It never replaces what was read or declared."""

from datetime import UTC, datetime
from typing import Any, TypeVar

from poollint.errors import CannotRunError
from poollint.model.database import SUPERUSER_SLOTS
from poollint.model.finding import InputError
from poollint.model.fleet import Fleet
from poollint.model.measured import Measured, MeasuredDatabase, MeasuredWorkload
from poollint.model.origin import Origin, in_file
from poollint.model.quantity import ZERO, Quantity, known
from poollint.model.workload import TrafficClass, Workload
from poollint.parsing.spelling import suggestion
from poollint.parsing.yaml import load_documents
from poollint.sources.places import dotted
from poollint.sources.tree import Tree

VERSION = 1
_LARGEST = 1e9
Figures = TypeVar("Figures", MeasuredWorkload, MeasuredDatabase)


def read_measured(tree: Tree, path: str) -> dict[str, Measured]:
    """By environment."""
    origin = in_file(path)
    try:
        documents = [each for each in load_documents(tree.read_bytes(path), path) if each]
        top = _mapping(documents[0] if len(documents) == 1 else [], origin)
        if top.get("version") != VERSION:
            raise InputError(f"this poollint reads version {VERSION}", origin.child("version"))
        entries = _mapping(top.get("environments"), origin := origin.child("environments"))
        return {name: _environment(each, origin.child(name)) for name, each in entries.items()}
    except InputError as error:
        line = f":{error.origin.span.line}" if error.origin.span else ""
        parts = path + line, dotted(error.origin.keys), str(error)
        cure = "delete it, and run poollint measure again"
        raise CannotRunError(f"{': '.join(filter(None, parts))}; {cure}") from None


def _environment(body: Any, origin: Origin) -> Measured:
    body = _mapping(body, origin, ("from", "to", "workloads", "databases", "queries"))

    def entries(key: str, kind: type[Figures]) -> dict[str, Figures]:
        given = _mapping(body.get(key, {}), origin.child(key))
        return {name: _figures(each, kind, origin.child(key, name)) for name, each in given.items()}

    start, end = (_time(body.get(key), origin.child(key)) for key in ("from", "to"))
    queries = _mapping(body.get("queries", {}), origin.child("queries"))
    workloads = entries("workloads", MeasuredWorkload)
    return Measured(start, end, workloads, entries("databases", MeasuredDatabase), queries, origin)


def _mapping(body: Any, origin: Origin, keys: tuple[str, ...] = ()) -> dict[str, Any]:
    if not isinstance(body, dict):
        raise InputError("a mapping was expected", origin)
    for key in body if keys else ():
        if key not in keys:
            advice = suggestion(str(key), keys, f"there are: {', '.join(keys)}")
            raise InputError(f"there is no such key; {advice}", origin.child(key))
    return body


def _figures(body: Any, kind: type[Figures], origin: Origin) -> Figures:
    for key, value in _mapping(body, origin, kind._fields).items():
        if type(value) not in (int, float) or not 0 <= value <= _LARGEST:
            raise InputError("a number from 0 to a billion was expected", origin.child(key))
    return kind(**body)


def _time(value: Any, origin: Origin) -> datetime:
    try:
        time = datetime.fromisoformat(str(value))
    except ValueError:
        raise InputError("a time such as 2027-01-31T00:00:00Z was expected", origin) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def apply_measured(fleet: Fleet, measured: Measured) -> None:
    fleet.measured = measured
    doubt = f"what was {measured.title}, over a month ago, still holds" if measured.is_old else ""
    for workload in fleet.workloads:
        if figures := measured.workloads.get(workload.id):
            origin = measured.origin.child("workloads", workload.id)
            given = {
                key: known(value, origin.child(key)).assuming(doubt)
                for key, value in figures._asdict().items()
                if value is not None
            }
            _fill_traffic(workload, given, measured.title)
            _fill_size(workload, given.get("pool_size"))
    for database in fleet.databases:
        limit = measured.databases.get(database.name, MeasuredDatabase()).max_connections
        if limit and _is_open(database.max_connections):
            origin = measured.origin.child("databases", database.name, "max_connections")
            setting = database.max_connections.setting
            setting = setting and setting._replace(literal=False)
            database.max_connections = known(limit, origin, setting).assuming(doubt)
            if database.reserved == ZERO and database.engine != "mysql":
                database.reserved = SUPERUSER_SLOTS


def _is_open(figure: Quantity) -> bool:
    """Unknown, or only a default that is taken for granted."""
    return bool(figure.unknowns or (figure.assumptions and figure.origin.document is None))


def _fill_traffic(workload: Workload, given: dict[str, Quantity], title: str) -> None:
    traffic = workload.traffic
    if traffic.classes:
        return
    rate, hold = given.get("checkouts_per_second"), traffic.hold_time or given.get("hold_time_ms")
    unrated = []
    if rate and hold and rate.value and hold.value:
        traffic = traffic._replace(classes=(TrafficClass(title, rate, hold),), hold_time=hold)
    elif "in_use" in given:
        unrated.append((f"in use, {title}", given["in_use"]))
    if "waiting" in given:
        doubt = "the pool was saturated, which hides the true demand, and each waiter needs one"
        unrated.append(("waiting", given["waiting"].assuming(doubt)))
    workload.traffic = traffic._replace(unrated=tuple(unrated))


def _fill_size(workload: Workload, size: Quantity | None) -> None:
    """It is the sum of a process's pools, so it can settle only one of them."""
    pools = workload.serving_pools
    unsized = [pool for pool in pools if _is_open(pool.size)]
    if size and len(unsized) == 1:
        rest = size
        for pool in pools:
            rest = rest if pool is unsized[0] else rest - pool.max_size()
        if rest.value > 0 and not rest.unknowns:
            unsized[0].size, unsized[0].overflow = rest, None
