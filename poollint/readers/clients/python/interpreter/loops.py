"""Executing loops: turn by turn as far as that is certain, and in doubt from there on."""

import ast
from collections.abc import Iterator
from functools import partial

from poollint.readers.clients.python.interpreter import expressions, operators, statements
from poollint.readers.clients.python.interpreter.branches import perhaps
from poollint.readers.clients.python.interpreter.doubts import doubt_all_named, doubt_writes
from poollint.readers.clients.python.interpreter.machine import NOTHING_FAILS, Exit, Machine
from poollint.readers.clients.python.interpreter.objects import Scope
from poollint.readers.clients.python.values import (
    Collection,
    Const,
    Trace,
    Unknown,
    Value,
    plain,
    shape_of,
    tested,
    truth,
)

UNKNOWN_LOOP = "a pool is made on each turn of a loop whose length is not known"
_NO_MORE_TURNS = "the turns of a loop that were not followed change nothing"
_CHANGED = Const(True, trace=Trace(assumed="a loop does not change what it goes through"))
_MAX_TURNS = 200
_MAX_YIELDS = 20  # of a generator that may have no end
_MAX_ROUNDS = 6  # for doubt to spread from one variable to the next

Loop = ast.For | ast.AsyncFor | ast.While


def execute_for(machine: Machine, scope: Scope, node: ast.For | ast.AsyncFor) -> Exit | None:
    iterable = expressions.evaluate(machine, scope, node.iter)
    doubt, (found, rest) = shape_of(iterable), operators.elements(iterable)
    is_count = isinstance(node.iter, ast.Call) and statements.dotted_name(node.iter.func) == "range"
    may_retry = is_count and any(isinstance(n, ast.Break | ast.Return) for n in ast.walk(node))
    if may_retry and rest and not found:
        found, rest, doubt = [rest], None, Trace(assumed=_NO_MORE_TURNS)

    def turns() -> Iterator[Value]:
        table = iterable.table if isinstance(iterable, Collection) else None
        for element in found[:_MAX_TURNS]:
            statements.assign(machine, scope, node.target, element)
            mark = machine.mark()
            yield Const(True, trace=doubt)
            if any(each is table for each, _, _ in machine.writes_since(mark)):
                yield _CHANGED
        if rest or len(found) > _MAX_TURNS:
            statements.assign(machine, scope, node.target, rest or Unknown())
            yield Unknown()
        yield Const(False, trace=doubt)

    anything = Unknown(trace=iterable.trace.holding(iterable))
    return _run(machine, scope, node, turns(), may_retry, anything)


def execute_while(machine: Machine, scope: Scope, node: ast.While) -> Exit | None:
    def turns() -> Iterator[Value]:
        is_endless = isinstance(node.test, ast.Constant) and machine.frames[-1].yielded
        for _ in range(_MAX_YIELDS if is_endless else _MAX_TURNS):
            test = tested(expressions.evaluate(machine, scope, node.test))
            mark, risks = machine.mark(), machine.risks
            yield test
            # A process's main loop would go on for ever.
            is_counting = isinstance(node.test, ast.Compare) or machine.risks == risks
            if not (is_counting and machine.writes_since(mark)):
                break
        else:
            yield Unknown()  # the limit was hit, so what it has counted so far means nothing
        if truth(test := tested(expressions.evaluate(machine, scope, node.test))) is False:
            yield test

    machine.escapes += 1
    return _run(machine, scope, node, turns(), True, Unknown())


def _run(
    machine: Machine,
    scope: Scope,
    loop: Loop,
    turns: Iterator[Value],
    may_retry: bool,
    anything: Value,
) -> Exit | None:
    """`turns` gets each turn ready, and gives whether it happens. `anything` is any element."""
    frame, start = machine.frames[-1], machine.mark()
    parted, since, why = len(frame.parted), start, ""
    exit, has_ended = None, False
    for test in turns:
        machine.consumed |= test.trace.reads
        if test.trace.assumed and not why:
            since, why = machine.mark(), test.trace.assumed
        if test is _CHANGED:
            continue
        if not truth(test):
            has_ended = truth(test) is False
            exit = None if has_ended else _unknown_turns(machine, scope, loop)
            break
        exit = statements.execute(machine, scope, loop.body)
        exit = None if exit and exit.kind == "continue" and not exit.unless else exit
        leaving = [reason for kind, reason in frame.parted[parted:] if kind != "continue"]
        if leaving and not why:
            since, why = machine.mark(), leaving[0]
        # In a loop of retries, later attempts take the place of the first that may succeed.
        if (exit and exit.kind != "continue") or (may_retry and {*leaving} - {NOTHING_FAILS}):
            break
        exit = None
    is_sure = has_ended or (exit and not exit.unless)
    if why and not (may_retry and not has_ended):
        # Here a failure would change how many pools there are, and not just prevent one.
        reason = f"{why} that the loop rests on" if why == NOTHING_FAILS else why
        statements.doubt_clients(machine, since, reason)
    if why or not is_sure:
        doubt_writes(machine, start if machine.in_request else since, why or _NO_MORE_TURNS)
        if not (machine.in_request or (exit and exit.kind == "yield")):
            _doubt_later_turns(machine, scope, loop, anything)
    may_break = any(kind == "break" for kind, _ in frame.parted[parted:])
    frame.parted[parted:] = [each for each in frame.parted[parted:] if each[0] == "return"]
    if exit and exit.kind == "break" and (why or exit.unless):
        perhaps(machine, partial(statements.execute, machine, scope, loop.orelse), _NO_MORE_TURNS)
    if exit:
        is_leaving = exit.kind in ("return", "yield")
        return exit._replace(unless=exit.unless or why) if is_leaving else None
    return statements.either(
        machine, scope, Unknown() if may_break else Const(True), loop.orelse, []
    )


def _unknown_turns(machine: Machine, scope: Scope, loop: Loop) -> Exit | None:
    """One turn that may happen stands for them all."""
    first_client = len(machine.clients)
    machine.escapes += 1
    turn = partial(statements.either, machine, scope, Unknown(), loop.body, [])
    exit = turn()
    if not isinstance(loop, ast.While) and machine.made_again(first_client, turn):
        machine.multiply_clients(first_client, UNKNOWN_LOOP)
    return exit


def _doubt_later_turns(machine: Machine, scope: Scope, loop: Loop, anything: Value) -> None:
    def turn() -> Exit | None:
        if isinstance(loop, ast.While):
            expressions.evaluate(machine, scope, loop.test)
        else:
            statements.assign(machine, scope, loop.target, anything)
        return statements.execute(machine, scope, loop.body)

    for _ in range(_MAX_ROUNDS):
        mark = machine.mark()
        if not perhaps(machine, turn, _NO_MORE_TURNS):
            doubt_all_named(machine, scope, loop, _NO_MORE_TURNS)
            return
        is_spreading = False
        for table, key, old in machine.first_writes_since(mark):
            new = table.get(key)
            is_spreading |= bool(old and new and new.trace.assumed and not old.trace.assumed)
            if isinstance(new, Unknown) and new.options and all(map(plain, new.options)):
                machine.store(table, key, new.but(options=()))  # a running total has no largest
        if not is_spreading:
            return
