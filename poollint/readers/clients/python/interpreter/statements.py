"""Executing statements."""

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from poollint.readers.clients.python.interpreter import (
    attributes,
    calls,
    definitions,
    exceptions,
    expressions,
    loops,
    modules,
    operators,
    patterns,
)
from poollint.readers.clients.python.interpreter.branches import Arm, branch, perhaps
from poollint.readers.clients.python.interpreter.doubts import cast_doubt, doubt_writes
from poollint.readers.clients.python.interpreter.machine import (
    NOTHING_FAILS,
    Exit,
    Machine,
    Mark,
)
from poollint.readers.clients.python.interpreter.objects import (
    UNLISTED,
    Class,
    Instance,
    Module,
    Scope,
)
from poollint.readers.clients.python.pools.usage import doubt_size
from poollint.readers.clients.python.source import bodies
from poollint.readers.clients.python.values import (
    NONE,
    Collection,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    tested,
    truth,
)

_LEAVING = (ast.Return, ast.Continue, ast.Break)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, bodies.Function, bodies.Coroutine)
_IN_PLACE = {("list", ast.Add): "extend", ("set", ast.BitOr): "update"}


def execute(machine: Machine, scope: Scope, body: list[ast.stmt]) -> Exit | None:
    parted = machine.frames[-1].parted
    before = len(parted)
    for position, node in enumerate(body):
        machine.step()
        if type(node) is ast.If:
            test = tested(expressions.evaluate(machine, scope, node.test))
            is_decided = truth(test) is not None and not test.trace.assumed
            then, otherwise = node.body, node.orelse
            if not is_decided and (_leaves(then) or _leaves(otherwise)):
                # What follows an early return is the other branch.
                rest = body[position + 1 :]
                then, otherwise = (arm if _leaves(arm) else arm + rest for arm in (then, otherwise))
                return either(machine, scope, test, then, otherwise)
            exit = either(machine, scope, test, then, otherwise)
        else:
            executor = _EXECUTORS.get(type(node))
            exit = executor(machine, scope, node) if executor else None
        if exit:
            if (exit.unless or exit.kind == "yield") and (rest := body[position + 1 :]):
                _pass_over(machine, partial(execute, machine, scope, rest), exit)
            return exit
        if len(parted) > before and not machine.in_request:
            return _on_some_paths(machine, scope, body[position + 1 :], parted[before:])
    return None


def _pass_over(machine: Machine, rest: Arm, exit: Exit) -> None:
    if exit.kind == "yield":
        machine.frames[-1].after_yield.append(rest)
    elif not machine.in_request:
        perhaps(machine, rest, exit.unless)


def _on_some_paths(
    machine: Machine, scope: Scope, rest: list[ast.stmt], parted: list[tuple[str, str]]
) -> Exit | None:
    """The rest of a block that some paths have left."""
    mark, why = machine.mark(), parted[0][1]
    exit = execute(machine, scope, rest)
    returns = all(kind in ("return", "yield") for kind, _ in parted)
    # A module returns only by ending the process, and a function's variables end with it.
    if not returns or machine.frames[-1].function:
        doubt_writes(machine, mark, why, ended=scope.table if returns else None)
        doubt_clients(machine, mark, why)
    return exit if returns or not exit else exit._replace(unless=why)


def doubt_clients(machine: Machine, since: Mark, why: str) -> None:
    """They may not be made. A pool that only a failure would prevent still counts in a peak."""
    for client in machine.clients[since.clients :]:
        if client.pool and why != NOTHING_FAILS and not machine.in_request:
            doubt_size(client.pool, why)


def _leaves(body: list[ast.stmt]) -> bool:
    return bool(body) and isinstance(body[-1], _LEAVING)


def either(
    machine: Machine,
    scope: Scope,
    test: Value,
    then: list[ast.stmt],
    otherwise: list[ast.stmt],
) -> Exit | None:
    run = partial(execute, machine, scope)
    return branch(machine, test, partial(run, then), partial(run, otherwise))


def bind(machine: Machine, scope: Scope, name: str, value: Value | None) -> None:
    machine.store(scope.declared.get(name, scope.table), name, value)


def assign(machine: Machine, scope: Scope, target: ast.expr, value: Value) -> None:
    if type(target) is ast.Name:
        machine.store(scope.declared.get(target.id, scope.table), target.id, value)
    elif isinstance(target, ast.Attribute):
        owner = expressions.evaluate(machine, scope, target.value)
        attributes.set_attribute(machine, owner, target.attr, value)
    elif isinstance(target, ast.Subscript):
        owner, key = (expressions.evaluate(machine, scope, n) for n in (target.value, target.slice))
        attributes.set_item(machine, owner, key, value)
    elif isinstance(target, ast.Starred):
        assign(machine, scope, target.value, value)
    elif isinstance(target, ast.Tuple | ast.List):
        starred = [isinstance(element, ast.Starred) for element in target.elts]
        if (parts := operators.unpacked(value, starred)) is None:
            machine.risk()
        parts = parts or [
            Unknown(trace=value.trace.holding(value))
            if any(starred[: position + 1]) or isinstance(value, Dict | Instance)
            else attributes.item(machine, value, Const(position), value.origin)
            for position in range(len(starred))
        ]
        for element, part in zip(target.elts, parts, strict=True):
            assign(machine, scope, element, part)


def _assign(machine: Machine, scope: Scope, node: ast.Assign) -> None:
    value = expressions.evaluate(machine, scope, node.value)
    for target in node.targets:
        assign(machine, scope, target, value)


def _annotate(machine: Machine, scope: Scope, node: ast.AnnAssign) -> None:
    if scope.cls and isinstance(node.target, ast.Name):
        scope.cls.annotations[node.target.id] = node.annotation, scope
    if node.value:
        assign(machine, scope, node.target, expressions.evaluate(machine, scope, node.value))


def _augment(machine: Machine, scope: Scope, node: ast.AugAssign) -> None:
    old, operand = (expressions.evaluate(machine, scope, n) for n in (node.target, node.value))
    result = old
    if isinstance(old, Dict) and isinstance(node.op, ast.BitOr):
        operators.update(machine, old, operand)
    elif isinstance(old, Seq) and (method := _IN_PLACE.get((old.form, type(node.op)))):
        calls.invoke(machine, attributes.attribute(machine, old, method), old.origin, operand)
    else:
        if not (isinstance(old, Seq) and old.form == "tuple"):
            cast_doubt(machine, [old], "an operator that is not followed changes nothing")
        result = operators.binary(node.op, old, operand, scope.place(node))
        if isinstance(result, Unknown):
            machine.risk()
    assign(machine, scope, node.target, result)


def _delete(machine: Machine, scope: Scope, node: ast.Delete | ast.Tuple | ast.List) -> None:
    for target in node.targets if isinstance(node, ast.Delete) else node.elts:
        if isinstance(target, ast.Name):
            bind(machine, scope, target.id, None)
        elif isinstance(target, ast.Tuple | ast.List):
            _delete(machine, scope, target)
        elif isinstance(target, ast.Subscript | ast.Attribute):
            owner = expressions.evaluate(machine, scope, target.value)
            if isinstance(target, ast.Subscript):
                key = expressions.evaluate(machine, scope, target.slice)
                if isinstance(owner, Collection):
                    calls.invoke(
                        machine, attributes.attribute(machine, owner, "pop"), key.origin, key
                    )
                    continue
            elif isinstance(owner, Instance | Class | Module):
                machine.store(owner.table, target.attr, None)
                continue
            cast_doubt(machine, [owner], "what is deleted is no setting")


def _expression(machine: Machine, scope: Scope, node: ast.Expr) -> Exit | None:
    inner = node.value
    if isinstance(inner, ast.Yield) and machine.frames[-1].yielded is None:
        return Exit(
            "yield", expressions.evaluate(machine, scope, inner.value) if inner.value else NONE
        )
    if isinstance(inner, ast.Call) and exceptions.is_exit(inner):
        return exceptions.execute_exit(machine, scope, inner)
    if not isinstance(inner, ast.Constant):
        result = expressions.evaluate(machine, scope, inner)
        if isinstance(result, Unknown) and result.kind == UNLISTED and not machine.in_request:
            # It was called for its effect, which may be to load settings over the pod's.
            overrides = "()." not in result.name
            machine.environ.doubt(f"{result.name} sets no variable", overrides=overrides)
    return None


def dotted_name(node: ast.expr | None) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _return(machine: Machine, scope: Scope, node: ast.Return) -> Exit:
    return Exit("return", expressions.evaluate(machine, scope, node.value) if node.value else NONE)


def entered(value: Value) -> Value:
    """What a generator first yields; anything else is itself."""
    return value.get(0) if isinstance(value, Seq) and value.kind == "generator" else value


def _declare(machine: Machine, scope: Scope, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        owner = scope.parent if isinstance(node, ast.Nonlocal) else None
        while owner and name not in owner.table:
            owner = owner.parent
        scope.declared[name] = owner.table if owner else scope.module.table


_EXECUTORS: dict[type[ast.stmt], Callable[[Machine, Scope, Any], Exit | None]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _annotate,
    ast.AugAssign: _augment,
    ast.Delete: _delete,
    ast.Expr: _expression,
    ast.Return: _return,
    ast.Break: lambda *_: Exit("break"),
    ast.Continue: lambda *_: Exit("continue"),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _declare),
    # Looked up late, since these modules and this one import each other.
    **dict.fromkeys((ast.For, ast.AsyncFor), lambda *where: loops.execute_for(*where)),
    ast.Raise: lambda *where: exceptions.execute_raise(*where),
    ast.Assert: lambda *where: exceptions.execute_assert(*where),
    **dict.fromkeys((ast.Try, ast.TryStar), lambda *where: exceptions.execute_try(*where)),
    **dict.fromkeys((ast.With, ast.AsyncWith), lambda *where: exceptions.execute_with(*where)),
    ast.While: lambda *where: loops.execute_while(*where),
    ast.Match: lambda *where: patterns.execute_match(*where),
    ast.Import: lambda *where: modules.import_modules(*where),
    ast.ImportFrom: lambda *where: modules.import_names(*where),
    **dict.fromkeys(_FUNCTIONS, lambda *where: definitions.define_function(*where)),
    ast.ClassDef: lambda *where: definitions.define_class(*where),
}
