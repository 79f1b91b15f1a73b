"""The words and cells that the terminal and the HTML page share."""

from collections.abc import Iterator
from typing import NamedTuple

from poollint.capacity.budget.accounts import Account, Budget
from poollint.capacity.budget.room import Most, Room, limit_name
from poollint.model.load import Load
from poollint.model.quantity import UNLIMITED, Quantity
from poollint.model.units import count, duration, figure, plural
from poollint.model.working import usable_formula
from poollint.reports.summary import database_line, some


class Table(NamedTuple):
    heading: tuple[str, ...]
    rows: list[tuple[str, ...]]
    figures: range  # the columns that hold numbers


def cell(quantity: Quantity) -> str:
    return _about(_is_assumed(quantity)) + figure(quantity)


def verdict(load: Load, account: Account) -> str:
    limit, demand = account.limit, load.demand(account.database)
    if limit.capacity.unknowns:
        return "its limit is unknown"
    about = "about " if demand.assumptions or limit.capacity.assumptions else ""
    is_partial = not load.is_complete(account.database) or demand.value == UNLIMITED
    if limit.excess > 0:
        return f"{'at least ' * is_partial}{about}{count(limit.excess)} over"
    if demand.value == UNLIMITED:
        return "a client has no bound"
    return f"{'at most ' * is_partial}{about}{count(abs(limit.excess))} free"


def headline(load: Load, account: Account) -> str:
    line = database_line(load, account.database)
    return line.replace(": peak ", ": draining ", load.fleet.count_terminating_pods)


def is_over(account: Account) -> bool:
    return account.limit.excess > 0 or account.total.peak.value == UNLIMITED


def share_of_bar(account: Account, connections: Quantity) -> float:
    figures = (each.value for each in (*account.total, account.database.usable))
    end = max([1, *(each for each in figures if each < UNLIMITED)])
    return min(1, max(0, connections.value) / end)


def account_table(account: Account) -> Table:
    database = account.database
    rows = [(line.name, line.formula, *map(cell, line.figures)) for line in account.lines]
    usable = "?" if database.usable.unknowns else cell(database.usable)
    rows.append(("total", "", *map(cell, account.total)))
    if account.observed is not None:
        rows.append(("most seen", "by Prometheus", "", count(account.observed), ""))
    rows.append(("usable", usable_formula(database), usable, usable, usable))
    return Table(("client", "at peak", "steady", "peak", "draining"), rows, range(2, 5))


def pooler_table(budget: Budget) -> Table:
    rows: list[tuple[str, ...]] = [
        (
            limit_name(limit),
            cell(limit.demand),
            cell(limit.capacity),
            f"{count(limit.excess)} over" if limit.excess > 0 else "",
        )
        for limit in budget.pooler_limits
    ]
    return Table(("limit", "clients", "allowed", ""), rows, range(1, 3))


def room_table(budget: Budget) -> Table:
    heading = ("workload", "replicas", "most", "pool", "largest", "hold", "saturates at")
    return Table((*heading, "stopped by"), [_room_row(each) for each in budget.rooms], range(1, 7))


def _room_row(room: Room) -> tuple[str, ...]:
    largest = room.largest_pool
    stops = (each.stopped_by for each in (room.most_replicas, largest) if each and each.stopped_by)
    return (
        room.client.name,
        cell(room.replicas),
        _most(room.most_replicas) if room.most_replicas else "-",
        cell(room.client.pool.max_size()),
        _most(largest) + ("*" if room.shared_by > 1 else "") if largest else "-",
        _time(room.hold_time),
        _time(room.saturating_hold),
        "; ".join(dict.fromkeys(stops)),
    )


def _about(assumed: object) -> str:
    return "~" if assumed else ""


def _most(most: Most) -> str:
    if most.value == UNLIMITED:
        return "?" if most.unknown else _about(most.assumed) + "any"
    mark = ("≤" if most.unknown and most.value else "") + _about(most.assumed)
    return mark + (count(most.value) if most.value else "none")


def _time(time: Quantity | None) -> str:
    if time is None:
        return "-"
    return "never" if time.value == UNLIMITED else _about(_is_assumed(time)) + duration(time.value)


def _is_assumed(quantity: Quantity) -> bool:
    return bool(quantity.assumptions and quantity.value)


def footnotes(budget: Budget) -> Iterator[str]:
    rooms = budget.rooms
    mosts = [most for room in rooms for most in (room.most_replicas, room.largest_pool) if most]
    if assumed := [most.assumed for most in mosts if most.assumed]:
        yield f"~ rests on an assumption: {some(assumed)}"
    if unknown := [most.unknown for most in mosts if most.unknown]:
        yield f"? is unknown, and ≤ only an upper bound: {some(unknown)}"
    if any(room.largest_pool and room.shared_by > 1 for room in rooms):
        yield "* one line sets this size for several workloads, so they all grow together"
    owners = filter(None, (room.client.workload for room in rooms))
    if silent := {each.id for each in owners if not each.traffic.classes}:
        workloads = plural(len(silent), "workload")
        yield f"no saturation point for {workloads} without peak_rps and hold_time"
