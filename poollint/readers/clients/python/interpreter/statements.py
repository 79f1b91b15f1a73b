"""Executing statements."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from poollint.readers.clients.python.interpreter import (
    attributes,
    calls,
    definitions,
    expressions,
    loops,
    modules,
    operators,
    patterns,
)
from poollint.readers.clients.python.interpreter.branches import branch
from poollint.readers.clients.python.interpreter.machine import Exit, Machine, RaisedError
from poollint.readers.clients.python.interpreter.objects import Scope
from poollint.readers.clients.python.values import (
    CLEAN,
    NONE,
    Collection,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    plain,
    truth,
)

_LEAVING = (ast.Return, ast.Continue, ast.Break)
_EXITS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit")


def execute(machine: Machine, scope: Scope, body: list[ast.stmt]) -> Exit | None:
    for position, node in enumerate(body):
        machine.step()
        if isinstance(node, ast.If):
            test = expressions.evaluate(machine, scope, node.test)
            is_decided = truth(test) is not None and not test.trace.assumed
            then, otherwise = node.body, node.orelse
            if not is_decided and (_leaves(then) or _leaves(otherwise)):
                # What follows an early return is the other branch.
                rest = body[position + 1 :]
                then, otherwise = (arm if _leaves(arm) else arm + rest for arm in (then, otherwise))
                return either(machine, scope, test, then, otherwise, is_guard=True)
            exit = either(machine, scope, test, then, otherwise)
        else:
            executor = _EXECUTORS.get(type(node))
            exit = executor(machine, scope, node) if executor else None
        if exit:
            return exit
    return None


def _leaves(body: list[ast.stmt]) -> bool:
    return bool(body) and isinstance(body[-1], _LEAVING)


def either(
    machine: Machine,
    scope: Scope,
    test: Value,
    then: list[ast.stmt],
    otherwise: list[ast.stmt],
    is_guard: bool = False,
) -> Exit | None:
    arms = (lambda: execute(machine, scope, then), lambda: execute(machine, scope, otherwise))
    return branch(machine, test, *arms, is_guard)


def bind(machine: Machine, scope: Scope, name: str, value: Value | None) -> None:
    machine.store(scope.declared.get(name, scope.table), name, value)


def assign(machine: Machine, scope: Scope, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        bind(machine, scope, target.id, value)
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
        parts = operators.unpacked(value, starred) or [
            Unknown(trace=value.trace)
            if any(starred[: position + 1])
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
    if isinstance(old, Dict):
        operators.update(machine, old, operand)
    elif isinstance(old, Seq) and isinstance(node.value, ast.List):
        # Tuples are kept as lists too, but only a list can have a list added to it.
        calls.invoke(machine, attributes.attribute(machine, old, "extend"), old.origin, operand)
    else:
        assign(
            machine, scope, node.target, operators.binary(node.op, old, operand, scope.place(node))
        )


def _delete(machine: Machine, scope: Scope, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            owner = expressions.evaluate(machine, scope, target.value)
            if isinstance(owner, Collection):
                key = plain(expressions.evaluate(machine, scope, target.slice))
                machine.store(owner.table, key, None)


def _expression(machine: Machine, scope: Scope, node: ast.Expr) -> Exit | None:
    inner = node.value
    if isinstance(inner, ast.Yield | ast.YieldFrom):
        # What follows is clean-up, for the lifespans and dependencies that matter here.
        value = expressions.evaluate(machine, scope, inner.value) if inner.value else NONE
        return Exit("yield", entered(value) if isinstance(inner, ast.YieldFrom) else value)
    if isinstance(inner, ast.Call) and dotted_name(inner.func) in _EXITS:
        return _exit(machine, scope, inner)
    if not isinstance(inner, ast.Constant):
        expressions.evaluate(machine, scope, inner)
    return None


def _exit(machine: Machine, scope: Scope, node: ast.Call) -> Exit:
    status = [expressions.evaluate(machine, scope, arg) for arg in node.args]
    failed = node.args and not isinstance(node.args[0], ast.Call) and truth(status[0])
    return Exit("raise" if failed else "return")


def dotted_name(node: ast.expr | None) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _return(machine: Machine, scope: Scope, node: ast.Return) -> Exit:
    return Exit("return", expressions.evaluate(machine, scope, node.value) if node.value else NONE)


def _raise(machine: Machine, scope: Scope, node: ast.Raise) -> Exit:
    raised = node.exc
    name = dotted_name(raised.func if isinstance(raised, ast.Call) else raised)
    if name in _EXITS and isinstance(raised, ast.Call):
        return _exit(machine, scope, raised)
    machine.fail(name.rpartition(".")[2])
    return Exit("raise")


def _try(machine: Machine, scope: Scope, node: ast.Try) -> Exit | None:
    """Handlers run only for what is certain to fail, such as int("many")."""
    handlers = [
        (dotted_name(caught).rpartition(".")[2], handler)
        for handler in node.handlers
        for caught in (handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type])
    ]
    machine.catchers.append((handlers, len(machine.frames)))
    exit, following, cause = None, node.orelse, CLEAN
    try:
        exit = execute(machine, scope, node.body)
    except RaisedError as raised:
        if raised.handler not in node.handlers:
            raise
        following, cause = raised.handler.body, raised.cause
    finally:
        machine.catchers.pop()
    exit = exit or either(machine, scope, Const(True, trace=cause), following, [])
    return (
        exit if exit and exit.kind == "yield" else execute(machine, scope, node.finalbody) or exit
    )


def entered(value: Value) -> Value:
    """What a generator first yields; anything else is itself."""
    return value.get(0) if isinstance(value, Seq) and value.kind == "generator" else value


def _with(machine: Machine, scope: Scope, node: ast.With | ast.AsyncWith) -> Exit | None:
    def hook(manager: Value, name: str) -> Value | None:
        spellings = (f"__{name}__", f"__a{name}__")
        found = next(
            filter(None, (attributes.defined(machine, manager, s) for s in spellings)), None
        )
        nothing = [NONE] * (3 if name == "exit" else 0)
        return found and calls.invoke(machine, found, manager.origin, *nothing)

    first = node.items[0].context_expr
    if isinstance(first, ast.Call) and dotted_name(first.func).endswith("suppress"):
        handler = ast.ExceptHandler(ast.Tuple(first.args), None, [])
        return _try(machine, scope, ast.Try(node.body, [handler], [], []))
    holding, managers = machine.holding, []
    for item in node.items:
        manager = expressions.evaluate(machine, scope, item.context_expr)
        managers.append(manager)
        value = hook(manager, "enter") or entered(manager)
        if item.optional_vars:
            assign(machine, scope, item.optional_vars, value)
    exit = execute(machine, scope, node.body)
    if not (exit and exit.kind == "yield"):
        for manager in reversed(managers):
            hook(manager, "exit")
        machine.holding = holding
    return exit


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
    ast.Raise: _raise,
    ast.Break: lambda *_: Exit("break"),
    ast.Continue: lambda *_: Exit("continue"),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _declare),
    # Looked up late, since these modules and this one import each other.
    **dict.fromkeys((ast.For, ast.AsyncFor), lambda *where: loops.execute_for(*where)),
    ast.While: lambda *where: loops.execute_while(*where),
    ast.Match: lambda *where: patterns.execute_match(*where),
    ast.Import: lambda *where: modules.import_modules(*where),
    ast.ImportFrom: lambda *where: modules.import_names(*where),
    **dict.fromkeys(
        (ast.FunctionDef, ast.AsyncFunctionDef), lambda *where: definitions.define_function(*where)
    ),
    ast.ClassDef: lambda *where: definitions.define_class(*where),
}
