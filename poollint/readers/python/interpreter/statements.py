"""Executing statements."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any

from poollint.readers.python.interpreter import (
    attributes,
    calls,
    definitions,
    expressions,
    modules,
    operators,
)
from poollint.readers.python.interpreter.machine import Exit, Machine, RaisedError
from poollint.readers.python.interpreter.objects import Scope
from poollint.readers.python.values import (
    CLEAN,
    NONE,
    Collection,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    plain,
    seq_of,
    truth,
)

UNKNOWN_LOOP = "a pool is made on each turn of a loop whose length is not known"
_LEAVING = (ast.Return, ast.Continue, ast.Break)
_MAX_TURNS = 200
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
                return _either(machine, scope, test, then, otherwise, is_guard=True)
            exit = _either(machine, scope, test, then, otherwise)
        else:
            executor = _EXECUTORS.get(type(node))
            exit = executor(machine, scope, node) if executor else None
        if exit:
            return exit
    return None


def _leaves(body: list[ast.stmt]) -> bool:
    return bool(body) and isinstance(body[-1], _LEAVING)


def _either(
    machine: Machine,
    scope: Scope,
    test: Value,
    then: list[ast.stmt],
    otherwise: list[ast.stmt],
    is_guard: bool = False,
) -> Exit | None:
    arms = (lambda: execute(machine, scope, then), lambda: execute(machine, scope, otherwise))
    return machine.branch(test, *arms, is_guard)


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
        assign(machine, scope, target.value, Unknown(trace=value.trace))
    elif isinstance(target, ast.Tuple | ast.List):
        is_aligned = True
        for position, element in enumerate(target.elts):
            is_aligned = is_aligned and not isinstance(element, ast.Starred)
            index = Const(position if is_aligned else position - len(target.elts))
            assign(machine, scope, element, attributes.item(machine, value, index, value.origin))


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
    exit = exit or _either(machine, scope, Const(True, trace=cause), following, [])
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


def _for(machine: Machine, scope: Scope, node: ast.For | ast.AsyncFor) -> Exit | None:
    iterable = expressions.evaluate(machine, scope, node.iter)
    found, rest = operators.elements(iterable)
    is_count = isinstance(node.iter, ast.Call) and dotted_name(node.iter.func) == "range"
    if is_count and any(isinstance(inner, ast.Break | ast.Return) for inner in ast.walk(node)):
        # A loop of retries, whose first attempt is taken to succeed.
        assign(machine, scope, node.target, found[0] if found else Unknown())
        return _after_loop(execute(machine, scope, node.body))
    for element in found[:_MAX_TURNS]:
        assign(machine, scope, node.target, element)
        exit = execute(machine, scope, node.body)
        if exit and exit.kind != "continue":
            return _after_loop(exit)
    if rest or len(found) > _MAX_TURNS:
        assign(machine, scope, node.target, rest or Unknown())
        first_client = len(machine.clients)
        machine.escapes += 1
        if exit := _some_turns(machine, scope, node.body):
            return exit
        if machine.made_again(first_client, lambda: _some_turns(machine, scope, node.body)):
            machine.multiply_clients(first_client, UNKNOWN_LOOP)
    return execute(machine, scope, node.orelse)


def _while(machine: Machine, scope: Scope, node: ast.While) -> Exit | None:
    test = expressions.evaluate(machine, scope, node.test)
    machine.escapes += 1
    if truth(test) is False:
        return execute(machine, scope, node.orelse)
    if isinstance(node.test, ast.Constant):
        return _after_loop(execute(machine, scope, node.body))
    return _some_turns(machine, scope, node.body)


def _some_turns(machine: Machine, scope: Scope, body: list[ast.stmt]) -> Exit | None:
    """One turn stands for them all, and what it changes is no longer known."""
    return _after_loop(_either(machine, scope, Unknown(), body, [], is_guard=True))


def _after_loop(exit: Exit | None) -> Exit | None:
    return exit if exit and exit.kind in ("return", "yield") else None


def _match(machine: Machine, scope: Scope, node: ast.Match) -> Exit | None:
    subject = expressions.evaluate(machine, scope, node.subject)

    def matches(pattern: ast.pattern) -> Value:
        if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
            bind(machine, scope, pattern.name or "_", subject)
            return Const(True)
        wanted: list[Value] = [
            expressions.evaluate(machine, scope, each.value)
            if isinstance(each, ast.MatchValue)
            else Const(each.value)
            if isinstance(each, ast.MatchSingleton)
            else Unknown()
            for each in (pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern])
        ]
        return operators.compare(ast.In(), subject, seq_of(wanted), subject.origin)

    def attempt(cases: list[ast.match_case]) -> Exit | None:
        if not cases:
            return None
        test = matches(cases[0].pattern)
        if cases[0].guard and truth(test) is not False:
            guard = expressions.evaluate(machine, scope, cases[0].guard)
            test = test if truth(guard) else guard
        return machine.branch(
            test, lambda: execute(machine, scope, cases[0].body), lambda: attempt(cases[1:])
        )

    return attempt(node.cases)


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
    **dict.fromkeys((ast.For, ast.AsyncFor), _for),
    ast.While: _while,
    ast.Match: _match,
    **dict.fromkeys((ast.Global, ast.Nonlocal), _declare),
    # Looked up late, since these modules and this one import each other.
    ast.Import: lambda *where: modules.import_modules(*where),
    ast.ImportFrom: lambda *where: modules.import_names(*where),
    **dict.fromkeys(
        (ast.FunctionDef, ast.AsyncFunctionDef), lambda *where: definitions.define_function(*where)
    ),
    ast.ClassDef: lambda *where: definitions.define_class(*where),
}
