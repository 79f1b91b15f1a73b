"""Executing loops: turn by turn where their length is known."""

from __future__ import annotations

import ast
from functools import lru_cache

from poollint.readers.python.interpreter import expressions, operators, statements
from poollint.readers.python.interpreter.machine import Exit, Machine
from poollint.readers.python.interpreter.objects import Scope
from poollint.readers.python.values import Const, Unknown, truth

UNKNOWN_LOOP = "a pool is made on each turn of a loop whose length is not known"
_MAX_TURNS = 200


def execute_for(machine: Machine, scope: Scope, node: ast.For | ast.AsyncFor) -> Exit | None:
    iterable = expressions.evaluate(machine, scope, node.iter)
    found, rest = operators.elements(iterable)
    is_count = isinstance(node.iter, ast.Call) and statements.dotted_name(node.iter.func) == "range"
    if is_count and _may_leave(node):
        # A loop of retries, whose first attempt is taken to succeed.
        statements.assign(machine, scope, node.target, found[0] if found else Unknown())
        return _after_loop(statements.execute(machine, scope, node.body))
    for element in found[:_MAX_TURNS]:
        statements.assign(machine, scope, node.target, element)
        exit = statements.execute(machine, scope, node.body)
        if exit and exit.kind != "continue":
            return _after_loop(exit)
    if rest or len(found) > _MAX_TURNS:
        statements.assign(machine, scope, node.target, rest or Unknown())
        first_client = len(machine.clients)
        machine.escapes += 1
        if exit := _some_turns(machine, scope, node.body):
            return exit
        if machine.made_again(first_client, lambda: _some_turns(machine, scope, node.body)):
            machine.multiply_clients(first_client, UNKNOWN_LOOP)
    return statements.execute(machine, scope, node.orelse)


def execute_while(machine: Machine, scope: Scope, node: ast.While) -> Exit | None:
    test = expressions.evaluate(machine, scope, node.test)
    machine.escapes += 1
    counts = isinstance(node.test, ast.Compare) and not _may_leave(node)
    if counts and _carried(*node.body):
        for _ in range(_MAX_TURNS):
            if not truth(test) or test.trace.assumed:
                break
            statements.execute(machine, scope, node.body)
            test = expressions.evaluate(machine, scope, node.test)
    if truth(test) is False:
        return statements.execute(machine, scope, node.orelse)
    if isinstance(node.test, ast.Constant):
        return _after_loop(statements.execute(machine, scope, node.body))
    return _some_turns(machine, scope, node.body)


def _may_leave(loop: ast.stmt) -> bool:
    return any(isinstance(inner, ast.Break | ast.Return) for inner in ast.walk(loop))


@lru_cache(maxsize=1024)
def _carried(*body: ast.stmt) -> list[ast.expr]:
    """The places that a turn both reads and sets, so that each turn may build on the last."""
    nodes = [inner for statement in body for inner in ast.walk(statement)]
    places = [node for node in nodes if isinstance(node, ast.Name | ast.Attribute | ast.Subscript)]
    read: list[ast.expr] = [node for node in places if isinstance(node.ctx, ast.Load)]
    read += [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    written = {ast.unparse(node) for node in places if isinstance(node.ctx, ast.Store)}
    # Looking at a place must not call anything.
    plain = (node for node in read if not any(isinstance(n, ast.Call) for n in ast.walk(node)))
    spelt = {ast.unparse(node): node for node in plain}
    return [node for text, node in spelt.items() if text in written]


def _some_turns(machine: Machine, scope: Scope, body: list[ast.stmt]) -> Exit | None:
    """One turn stands for them all, and what it changes is no longer known."""
    for target in _carried(*body):
        counter = expressions.evaluate(machine, scope, target)
        if isinstance(counter, Const) and type(counter.value) in (int, float):
            statements.assign(machine, scope, target, Unknown(trace=counter.trace))
    return _after_loop(statements.either(machine, scope, Unknown(), body, [], is_guard=True))


def _after_loop(exit: Exit | None) -> Exit | None:
    return exit if exit and exit.kind in ("return", "yield") else None
