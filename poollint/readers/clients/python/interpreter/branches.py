"""Taking both arms of a branch that cannot be decided, and merging what they did."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from poollint.evaluation.limits import LimitReachedError
from poollint.model.finding import Problem
from poollint.model.pool import SessionUse
from poollint.model.text import Doubt
from poollint.readers.clients.python.interpreter.machine import (
    NOTHING_FAILS,
    Exit,
    Machine,
    RaisedError,
    put,
)
from poollint.readers.clients.python.interpreter.objects import (
    Callback,
    Client,
    Handle,
    Instance,
    Note,
)
from poollint.readers.clients.python.pools.usage import doubt_size, either
from poollint.readers.clients.python.values import (
    MISSING,
    UNDECIDED,
    Collection,
    Const,
    Items,
    Table,
    Trace,
    Unknown,
    Value,
    clock,
    is_missing,
    is_none,
    merge,
    tested,
    truth,
)

Arm = Callable[[], Exit | None]
_PERHAPS_STEPS = 1_500


class Outcome(NamedTuple):
    """What one branch did, after it has been undone."""

    exit: Exit | None
    writes: dict[tuple[int, object], tuple[Table, Value | None]]
    clients: list[Client]
    notes: list[Note]
    callbacks: list[Callback]


def branch(machine: Machine, test: Value, then: Arm, otherwise: Arm) -> Exit | None:
    """Take the arm that `test` picks, or both where that is not known or only assumed."""
    test = tested(test)
    machine.consumed |= test.trace.reads
    taken = truth(test)
    first, second = (otherwise, then) if taken is False else (then, otherwise)
    if taken is not None and not test.trace.assumed:
        exit = first()
        # A process that fails a check opens nothing, so only one that passes it can be counted.
        return second() if exit and exit.kind == "raise" else exit
    presumed, since = taken is not None, next(clock)
    one = _attempt(machine, first)
    still_open = [client for client in machine.clients if not client.is_closed] if presumed else []
    other = _attempt(machine, second)
    for client in still_open:
        client.is_closed = False
    for kept, dropped in ((one, other), (other, one)):
        if dropped.exit and dropped.exit.kind == "raise":
            if any(catcher.at_risk for catcher in machine.catchers):
                _merge_writes(machine, kept, dropped, Trace(assumed=NOTHING_FAILS), True, since)
                kept = kept._replace(writes={})
            _adopt(machine, kept)
            return kept.exit
    _merge_writes(machine, one, other, test.trace, presumed, since)
    _merge_effects(machine, one, other, test, presumed)
    return _merge_exits(machine, one.exit, other.exit, test.trace, presumed, since)


def perhaps(machine: Machine, arm: Arm, why: str) -> bool:
    """Code that is taken not to run, and casts doubt on all that it would change.

    It has few steps, and imports nothing. False if it was cut short.
    """
    if not machine.relevance.may_size_a_pool(machine.here.location):
        return False
    entered, steps, was_whole = len(machine.entered), machine.steps, [False]
    kept, was_speculating = max(steps.left - _PERHAPS_STEPS, 0), machine.is_speculating

    def bounded() -> Exit | None:
        with suppress(LimitReachedError):
            exit, was_whole[0] = arm(), True
            return exit
        return None

    steps.left, machine.is_speculating = steps.left - kept, True
    try:
        branch(machine, Const(False, trace=Trace(assumed=why)), bounded, lambda: None)
    finally:
        steps.left, machine.is_speculating = steps.left + kept, was_speculating
    while len(machine.entered) > entered:
        machine.entered.popitem()
    return was_whole[0]


def _attempt(machine: Machine, arm: Arm) -> Outcome:
    outer = machine.journal, machine.branch_start
    marks = len(machine.clients), len(machine.notes), len(machine.callbacks)
    journal = machine.journal = []
    machine.branch_start = next(clock)
    is_risky = False
    try:
        exit = arm()
    except LimitReachedError:
        outer[0].extend(journal)  # for whatever branch encloses it to undo
        raise
    except RaisedError as raised:
        raised.catcher.at_risk[raised.handler] = None
        is_risky = True
        exit = Exit("raise")
    finally:
        machine.journal, machine.branch_start = outer
    writes = {(table.born, key): (table, table.get(key)) for table, key, _ in journal}
    for table, key, old in reversed(journal):
        put(table, key, old)
    for catcher in machine.catchers if is_risky else ():
        catcher.first_risk = catcher.first_risk or machine.mark()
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
    machine: Machine, one: Outcome, other: Outcome, trace: Trace, presumed: bool, since: int
) -> None:
    doubt = trace.influence if presumed else UNDECIDED
    for place, (table, written) in (other.writes | one.writes).items():
        key = place[1]
        untouched = table, table.get(key)
        mine, theirs = (
            one.writes.get(place, untouched)[1],
            other.writes.get(place, untouched)[1],
        )
        if machine.is_speculating and presumed and other.clients and _is_lazy(mine, theirs):
            continue
        if (mine is None or is_missing(mine)) != (theirs is None or is_missing(theirs)):
            table.mark_unsure(key, doubt)
        if isinstance(table, Items):
            mine, theirs = mine or MISSING, theirs or MISSING
        one_sided = place not in one.writes or place not in other.writes
        if not presumed and one_sided and table.born < (machine.request_start or 0):
            # Sooner or later some request takes the branch, and its write stays.
            machine.store(table, key, _in_doubt(written, doubt))
            (table.unsure or {}).pop(key, None)
        elif mine and theirs and table is not machine.modules:
            machine.store(table, key, merge(mine, theirs, trace, presumed, since))
        else:
            machine.store(table, key, _in_doubt(mine if presumed else mine or theirs, doubt))


def _is_lazy(before: Value | None, after: Value | None) -> bool:
    """A pool that is made when it is first wanted is the same pool, whoever wants it first."""
    is_unset = before is None or is_none(before) or is_missing(before)
    return is_unset and isinstance(after, Handle | Instance)


def _in_doubt(value: Value | None, doubt: Trace) -> Value | None:
    return value.traced(doubt) if isinstance(value, Const | Collection | Unknown) else value


def _merge_effects(
    machine: Machine, one: Outcome, other: Outcome, test: Value, presumed: bool
) -> None:
    gaps, why = test.trace.gaps, test.trace.assumed
    why = why or (Doubt("a branch is taken that cannot be told: ", gaps[0]) if gaps else "")
    # With neither, it tests data rather than configuration, and goes both ways in time.
    both_happen = not why and machine.in_request
    client_doubt = why or UNDECIDED.assumed
    for mine, theirs in zip_longest(one.clients, other.clients):
        client: Client = mine or theirs
        if presumed and not mine:
            client.doubt = why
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
    machine: Machine, one: Exit | None, other: Exit | None, trace: Trace, presumed: bool, since: int
) -> Exit | None:
    if one and other and one.kind == other.kind:
        value = merge(one.value, other.value, trace, presumed, since)
        return Exit(one.kind, value, one.unless or other.unless)
    frame, why = machine.frames[-1], trace.assumed or UNDECIDED.assumed
    frame.parted += [(exit.kind, why) for exit in (one, other) if exit]
    leaving = [exit for exit in (one, other) if exit and exit.kind in ("return", "yield")]
    if presumed and one in leaving:
        return one and Exit(one.kind, one.value.traced(trace.influence), why)
    frame.early_exits += [(exit, trace) for exit in leaving]
    kept = one if presumed else one and other and (other if one in leaving else one)
    return kept and kept._replace(unless=why)


def doubted(note: Note, why: str) -> Note:
    what = note.what
    if why and isinstance(what, SessionUse):
        return note._replace(what=what._replace(assumed=what.assumed or why))
    if why and isinstance(what, Problem):
        return note._replace(what=replace(what, assumed=what.assumed or why))
    return note
