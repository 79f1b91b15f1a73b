"""Raising, catching, and the blocks of `with`."""

import ast
from collections.abc import Callable
from functools import partial

from poollint.readers.clients.python.interpreter import attributes, calls, expressions, statements
from poollint.readers.clients.python.interpreter.branches import branch, perhaps
from poollint.readers.clients.python.interpreter.doubts import doubt_all_named, doubt_writes
from poollint.readers.clients.python.interpreter.machine import (
    NOTHING_FAILS,
    Catcher,
    Exit,
    Machine,
    RaisedError,
)
from poollint.readers.clients.python.interpreter.models import last_name
from poollint.readers.clients.python.interpreter.objects import (
    Class,
    Function,
    Generator,
    Scope,
    class_of,
)
from poollint.readers.clients.python.interpreter.operators import listed
from poollint.readers.clients.python.values import NONE, Const, Trace, Unknown, Value, truth

_EXITS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit")
_PASS = ast.ExceptHandler(None, None, [])


def is_exit(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Call) and statements.dotted_name(node.func) in _EXITS


def execute_exit(machine: Machine, scope: Scope, node: ast.Call) -> Exit:
    status = [expressions.evaluate(machine, scope, arg) for arg in node.args]
    failed = node.args and not isinstance(node.args[0], ast.Call) and truth(status[0])
    return Exit("raise" if failed else "return")


def execute_raise(machine: Machine, scope: Scope, node: ast.Raise) -> Exit:
    raised = node.exc
    if isinstance(raised, ast.Call) and is_exit(raised):
        return execute_exit(machine, scope, raised)
    if machine.catchers:
        named = raised.func if isinstance(raised, ast.Call) else raised
        value = expressions.peek(machine, scope, named) if named else NONE
        cls = class_of(value)
        family = [each for own in cls.lineage for each in (own, *own.bases)] if cls else [value]
        names = [_name(each) for each in family]
        if all(names):
            machine.fail(" ".join(names))
        else:
            machine.risk()
    return Exit("raise")


def execute_assert(machine: Machine, scope: Scope, node: ast.Assert) -> Exit | None:
    test = expressions.evaluate(machine, scope, node.test)
    return branch(machine, test, lambda: None, lambda: _failed(machine, "AssertionError"))


def _failed(machine: Machine, exception: str) -> Exit:
    machine.fail(exception)
    return Exit("raise")


def _name(value: Value) -> str:
    """Of a class of exception; empty if it cannot be told."""
    name = last_name(value.name) if isinstance(value, Class | Unknown) else ""
    return name if name.isidentifier() else ""


def gives_up(handler: ast.ExceptHandler) -> bool:
    last = handler.body[-1] if handler.body else None
    return isinstance(last, ast.Raise) or (isinstance(last, ast.Expr) and is_exit(last.value))


def execute_try(machine: Machine, scope: Scope, node: ast.Try) -> Exit | None:
    catcher = Catcher([], len(machine.frames))
    for handler in node.handlers:
        caught = listed(expressions.peek(machine, scope, handler.type)) if handler.type else None
        catcher.handlers += [(name, handler) for name in map(_name, caught or ())]
        catcher.handlers += [("BaseException", handler)] * (caught is None)
    try:
        exit = _catching(machine, scope, node, catcher)
    except RaisedError:
        if exit := statements.execute(machine, scope, node.finalbody):
            return exit
        raise
    if not (exit and exit.kind == "yield"):
        return statements.execute(machine, scope, node.finalbody) or exit
    frame = machine.frames[-1]
    frame.after_yield.append(partial(statements.execute, machine, scope, node.orelse))
    for handler in (each for each in node.handlers if not gives_up(each)):
        frame.swallows = True
        handle = partial(_handle, machine, scope, handler)
        frame.after_yield.append(partial(perhaps, machine, handle, NOTHING_FAILS))
    frame.after_yield.append(partial(statements.execute, machine, scope, node.finalbody))
    return exit


def _catching(machine: Machine, scope: Scope, node: ast.Try, catcher: Catcher) -> Exit | None:
    """What is certain to fail is followed into its handler. What may fail casts doubt."""
    outer, machine.catchers = machine.catchers, [*machine.catchers, catcher]
    failure = None
    try:
        exit = statements.execute(machine, scope, node.body)
    except RaisedError as raised:
        if raised.catcher is not catcher:
            raise
        failure = raised
    finally:
        machine.catchers = outer
    if failure:
        handle = partial(_handle, machine, scope, failure.handler)
        succeed = partial(_uncaught, machine, scope, node.body + node.orelse)
        exit = branch(machine, Const(True, trace=failure.cause), handle, succeed)
    else:
        exit = exit or statements.execute(machine, scope, node.orelse)
    survivors = [handler for handler in catcher.at_risk if not gives_up(handler)]
    if survivors and catcher.first_risk:
        doubt_writes(machine, catcher.first_risk, NOTHING_FAILS, unset=scope.table)
    if survivors and not machine.relevance.may_size_a_pool(machine.here.location):
        for handler in survivors if not machine.in_request else ():
            doubt_all_named(machine, scope, handler, NOTHING_FAILS)
        if exit and isinstance(exit.value, Const):
            exit = exit._replace(value=exit.value.traced(Trace(assumed=NOTHING_FAILS)))
        return exit
    for handler in survivors if not (exit and exit.kind == "yield") else ():
        succeeds = Const(True, trace=Trace(assumed=NOTHING_FAILS))
        handle = partial(_handle, machine, scope, handler)
        exit = branch(machine, succeeds, partial(_as_it_was, exit), handle)
    return exit


def _as_it_was(exit: Exit | None) -> Exit | None:
    return exit


def _handle(machine: Machine, scope: Scope, handler: ast.ExceptHandler) -> Exit | None:
    if handler.name:
        statements.bind(machine, scope, handler.name, Unknown())
    return statements.execute(machine, scope, handler.body)


def _uncaught(machine: Machine, scope: Scope, body: list[ast.stmt]) -> Exit | None:
    outer, machine.catchers = machine.catchers, []
    try:
        return statements.execute(machine, scope, body)
    finally:
        machine.catchers = outer


def execute_with(machine: Machine, scope: Scope, node: ast.With | ast.AsyncWith) -> Exit | None:
    item, *inner = node.items
    body: list[ast.stmt] = [ast.With(inner, node.body)] if inner else node.body
    first, holding = item.context_expr, machine.holding
    if isinstance(first, ast.Call) and statements.dotted_name(first.func).endswith("suppress"):
        handler = ast.ExceptHandler(ast.Tuple(first.args), None, [])
        return execute_try(machine, scope, ast.Try(body, [handler], [], []))
    manager = expressions.evaluate(machine, scope, first)
    enter, leave = (_hook(machine, manager, name) for name in ("enter", "exit"))
    value = calls.invoke(machine, enter, manager.origin) if enter else statements.entered(manager)
    if item.optional_vars:
        statements.assign(machine, scope, item.optional_vars, value)

    def finish(error: Value = NONE) -> None:
        if leave:
            calls.invoke(machine, leave, manager.origin, error, error, error)
        elif isinstance(manager, Generator):
            manager.resume()
        machine.holding = holding

    # With no depth, nothing is followed into its handler: each failure is only a risk.
    catcher = Catcher([("BaseException", _PASS)] * _may_swallow(manager, leave), None)
    try:
        exit = _catching(machine, scope, ast.Try(body, [], [], []), catcher)
    except RaisedError:
        _doubtfully(machine, partial(finish, Unknown()))
        raise
    if exit and exit.kind == "yield":
        machine.frames[-1].after_yield.append(finish)
    else:
        finish(Unknown() if catcher.at_risk else NONE)
    return exit


def _doubtfully(machine: Machine, action: Callable[[], object]) -> None:
    mark = machine.mark()
    action()
    doubt_writes(machine, mark, NOTHING_FAILS)


def _hook(machine: Machine, manager: Value, name: str) -> Value | None:
    found = attributes.defined(machine, manager, f"__{name}__")
    return found or attributes.defined(machine, manager, f"__a{name}__")


def _may_swallow(manager: Value, leave: Value | None) -> bool:
    if not isinstance(leave, Function):
        return isinstance(manager, Generator) and manager.swallows
    results = (node.value for node in ast.walk(leave.node) if isinstance(node, ast.Return))
    return any(each and getattr(each, "value", True) not in (None, False) for each in results)
