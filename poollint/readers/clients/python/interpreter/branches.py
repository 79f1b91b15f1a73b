"""Taking both arms of a branch that cannot be decided, and merging what they did."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from poollint.model.finding import Problem
from poollint.model.pool import SessionUse
from poollint.model.text import Doubt
from poollint.readers.clients.python.interpreter.machine import Exit, Machine, RaisedError, put
from poollint.readers.clients.python.interpreter.objects import Callback, Client, Note
from poollint.readers.clients.python.pools.usage import doubt_size, either
from poollint.readers.clients.python.values import (
    MISSING,
    Const,
    Items,
    Table,
    Trace,
    Value,
    clock,
    merge,
    truth,
)

Arm = Callable[[], Exit | None]


class Outcome(NamedTuple):
    """What one branch did, after it has been undone."""

    exit: Exit | None
    writes: dict[tuple[int, object], tuple[Table, Value | None]]
    clients: list[Client]
    notes: list[Note]
    callbacks: list[Callback]


def branch(
    machine: Machine, test: Value, then: Arm, otherwise: Arm, is_guard: bool = False
) -> Exit | None:
    """Take the arm that `test` picks, or both where that is not known or only assumed."""
    machine.consumed |= test.trace.reads
    taken = truth(test)
    first, second = (otherwise, then) if taken is False else (then, otherwise)
    if taken is not None and not test.trace.assumed:
        exit = first()
        # A check that fails here passes in production, given what is injected at run time.
        return second() if exit and exit.kind == "raise" else exit
    one, other = _attempt(machine, first), _attempt(machine, second)
    for kept, dropped in ((one, other), (other, one)):
        if dropped.exit and dropped.exit.kind == "raise":
            _adopt(machine, kept)
            return kept.exit
    presumed = taken is not None
    _merge_writes(machine, one, other, test.trace, presumed)
    _merge_effects(machine, one, other, test, presumed, is_guard)
    return _merge_exits(machine, one.exit, other.exit, test.trace, presumed)


def _attempt(machine: Machine, arm: Arm) -> Outcome:
    outer = machine.journal, machine.branch_start
    marks = len(machine.clients), len(machine.notes), len(machine.callbacks)
    journal = machine.journal = []
    machine.branch_start = next(clock)
    try:
        exit = arm()
    except RaisedError:
        exit = Exit("raise")
    finally:
        machine.journal, machine.branch_start = outer
    writes = {(table.born, key): (table, table.get(key)) for table, key, _ in journal}
    for table, key, old in reversed(journal):
        put(table, key, old)
    made = machine.clients[marks[0] :], machine.notes[marks[1] :], machine.callbacks[marks[2] :]
    del machine.clients[marks[0] :], machine.notes[marks[1] :], machine.callbacks[marks[2] :]
    return Outcome(exit, writes, *made)


def _adopt(machine: Machine, outcome: Outcome) -> None:
    for (_, key), (table, value) in outcome.writes.items():
        machine.store(table, key, value)
    machine.clients += outcome.clients
    machine.notes += outcome.notes
    machine.callbacks += outcome.callbacks


def _merge_writes(
    machine: Machine, one: Outcome, other: Outcome, trace: Trace, presumed: bool
) -> None:
    for place, (table, written) in (other.writes | one.writes).items():
        key = place[1]
        untouched = table, table.get(key)
        mine, theirs = (
            one.writes.get(place, untouched)[1],
            other.writes.get(place, untouched)[1],
        )
        if isinstance(table, Items):
            mine, theirs = mine or MISSING, theirs or MISSING
        one_sided = place not in one.writes or place not in other.writes
        if not presumed and one_sided and table.born < (machine.request_start or 0):
            # Sooner or later some request takes the branch, and its write stays.
            machine.store(table, key, written)
        elif mine and theirs and table is not machine.modules:
            machine.store(table, key, merge(mine, theirs, trace, presumed))
        elif presumed and isinstance(mine, Const):
            machine.store(table, key, mine.traced(trace.influence))
        else:
            machine.store(table, key, mine if presumed else mine or theirs)


def _merge_effects(
    machine: Machine, one: Outcome, other: Outcome, test: Value, presumed: bool, is_guard: bool
) -> None:
    gaps, why = test.trace.gaps, test.trace.assumed
    why = why or (Doubt("a branch is taken that cannot be told: ", gaps[0]) if gaps else "")
    # With neither, it tests data rather than configuration, and goes both ways in time.
    both_happen = not why and (is_guard or machine.request_start is not None)
    client_doubt = why or "a branch is taken that cannot be told"
    for mine, theirs in zip_longest(one.clients, other.clients):
        client: Client = mine or theirs
        if presumed and not mine:
            machine.passed_over.append(client)
            continue
        if mine and theirs:
            theirs.rival = mine
            mine.is_kept = mine.is_kept or theirs.is_kept
        if mine and theirs and mine.pool and theirs.pool:
            mine.pool = either(mine.pool, theirs.pool, client_doubt, presumed)
        else:
            sqlite_is_doubted = not presumed or test.trace.guesses
            client.pool = client.pool or (theirs.pool if theirs and sqlite_is_doubted else None)
            if client.pool and not both_happen:
                doubt_size(client.pool, client_doubt)
        client.conditional = client.conditional or not presumed
        machine.clients.append(client)
    notes = one.notes if presumed else one.notes + other.notes
    machine.notes += [doubted(note, why) for note in notes]
    machine.callbacks += one.callbacks if presumed else one.callbacks + other.callbacks


def _merge_exits(
    machine: Machine, one: Exit | None, other: Exit | None, trace: Trace, presumed: bool
) -> Exit | None:
    if one and other and one.kind == other.kind:
        return Exit(one.kind, merge(one.value, other.value, trace, presumed))
    machine.frames[-1].parted += bool(one or other)
    leaving = [exit for exit in (one, other) if exit and exit.kind in ("return", "yield")]
    if presumed and one in leaving:
        return one and Exit(one.kind, one.value.traced(trace.influence))
    machine.frames[-1].early_exits += [(exit, trace) for exit in leaving]
    if presumed:
        return one
    return one and other and (other if one in leaving else one)


def doubted(note: Note, why: str) -> Note:
    what = note.what
    if why and isinstance(what, SessionUse):
        return note._replace(what=what._replace(assumed=what.assumed or why))
    if why and isinstance(what, Problem):
        return note._replace(what=replace(what, assumed=what.assumed or why))
    return note
