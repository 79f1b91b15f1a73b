"""Executing loops: turn by turn where their length is known."""

from __future__ import annotations

import ast
from functools import lru_cache
from typing import NamedTuple

from poollint.readers.clients.python.interpreter import expressions, operators, statements
from poollint.readers.clients.python.interpreter.machine import Exit, Machine
from poollint.readers.clients.python.interpreter.objects import Scope
from poollint.readers.clients.python.values import CLEAN, REST, Const, Seq, Unknown, truth

UNKNOWN_LOOP = "a pool is made on each turn of a loop whose length is not known"
_MAX_TURNS = 200
_RESIZES = {"append", "add", "extend", "insert", "pop", "remove"}

Loop = ast.For | ast.AsyncFor | ast.While


def execute_for(machine: Machine, scope: Scope, node: ast.For | ast.AsyncFor) -> Exit | None:
    iterable = expressions.evaluate(machine, scope, node.iter)
    found, rest = operators.elements(iterable)
    is_count = isinstance(node.iter, ast.Call) and statements.dotted_name(node.iter.func) == "range"
    may_retry = is_count and _may_leave(node)
    if may_retry and rest and not found:
        statements.assign(machine, scope, node.target, Unknown())
        return _first_attempt(machine, scope, node)
    frame, exit = machine.frames[-1], None
    parted = frame.parted
    for element in found[:_MAX_TURNS]:
        statements.assign(machine, scope, node.target, element)
        exit = statements.execute(machine, scope, node.body)
        exit = None if exit and exit.kind == "continue" else exit
        # In a loop of retries, the first attempt that may succeed is taken to.
        if exit or (may_retry and frame.parted > parted):
            break
    if frame.parted > parted and _may_leave(node):
        _forget(machine, scope, _places(node).written)
    if exit or (may_retry and frame.parted > parted):
        return _after_loop(exit)
    has_grown = len(operators.elements(iterable)[0]) > len(found)
    if rest or has_grown or len(found) > _MAX_TURNS:
        statements.assign(machine, scope, node.target, rest or Unknown())
        first_client = len(machine.clients)
        machine.escapes += 1
        if exit := _some_turns(machine, scope, node):
            return exit
        if machine.made_again(first_client, lambda: _some_turns(machine, scope, node)):
            machine.multiply_clients(first_client, UNKNOWN_LOOP)
    return statements.execute(machine, scope, node.orelse)


def execute_while(machine: Machine, scope: Scope, node: ast.While) -> Exit | None:
    test = expressions.evaluate(machine, scope, node.test)
    machine.escapes += 1
    counts = isinstance(node.test, ast.Compare) and not _may_leave(node)
    if counts and _places(node).carried:
        for _ in range(_MAX_TURNS):
            if not truth(test) or test.trace.assumed:
                break
            statements.execute(machine, scope, node.body)
            test = expressions.evaluate(machine, scope, node.test)
    if truth(test) is False:
        return statements.execute(machine, scope, node.orelse)
    if isinstance(node.test, ast.Constant):
        return _first_attempt(machine, scope, node)
    return _some_turns(machine, scope, node)


def _may_leave(loop: Loop) -> bool:
    return any(isinstance(inner, ast.Break | ast.Return) for inner in ast.walk(loop))


def _first_attempt(machine: Machine, scope: Scope, loop: Loop) -> Exit | None:
    """One turn of a loop of retries. Unless it surely leaves, later ones may set other numbers."""
    frame = machine.frames[-1]
    returns = len(frame.early_exits)
    exit = statements.execute(machine, scope, loop.body)
    if not exit or exit.kind == "continue":
        _forget(machine, scope, _places(loop).written)
        may_return = any(isinstance(inner, ast.Return) for inner in ast.walk(loop))
        if may_return and len(frame.early_exits) == returns:
            frame.early_exits.append((Exit("return", Unknown()), CLEAN))
    return _after_loop(exit)


def _some_turns(machine: Machine, scope: Scope, loop: Loop) -> Exit | None:
    """One turn stands for them all, and what it changes is no longer known."""
    _forget(machine, scope, _places(loop).carried)
    exit = statements.either(machine, scope, Unknown(), loop.body, [], is_guard=True)
    _forget(machine, scope, _places(loop).written)
    return _after_loop(exit)


def _forget(machine: Machine, scope: Scope, places: list[ast.expr]) -> None:
    for place in places:
        held = expressions.evaluate(machine, scope, place)
        if isinstance(held, Const) and type(held.value) in (int, float):
            statements.assign(machine, scope, place, Unknown(trace=held.trace))
        elif isinstance(held, Seq) and held.kind != "tuple" and REST not in held.table:
            machine.store(held.table, REST, Unknown())


class _Places(NamedTuple):
    written: list[ast.expr]
    carried: list[ast.expr]  # also read, so that each turn may build on the last


@lru_cache(maxsize=1024)
def _places(loop: Loop) -> _Places:
    nodes = [inner for statement in loop.body for inner in ast.walk(statement)]
    places = [node for node in nodes if isinstance(node, ast.Name | ast.Attribute | ast.Subscript)]
    read = {ast.unparse(node) for node in places if isinstance(node.ctx, ast.Load)}
    read |= {ast.unparse(node.target) for node in nodes if isinstance(node, ast.AugAssign)}
    stored: list[ast.expr] = [node for node in places if isinstance(node.ctx, ast.Store)]
    stored += [
        node.value for node in places if isinstance(node, ast.Attribute) and node.attr in _RESIZES
    ]
    # Looking at a place must not call anything.
    plain = (node for node in stored if not any(isinstance(n, ast.Call) for n in ast.walk(node)))
    written = {ast.unparse(node): node for node in plain}
    carried = [node for text, node in written.items() if text in read]
    counter = [] if isinstance(loop, ast.While) else [loop.target]
    return _Places([*written.values(), *counter], carried)


def _after_loop(exit: Exit | None) -> Exit | None:
    return exit if exit and exit.kind in ("return", "yield") else None
