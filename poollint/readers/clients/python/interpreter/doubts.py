"""Casting doubt on what code that is not followed, or may not run, can have changed."""

import ast
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from poollint.catalogue.python_calls import CHANGING_METHODS
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.interpreter.machine import Machine, Mark
from poollint.readers.clients.python.interpreter.objects import Function, Handle, Scope
from poollint.readers.clients.python.values import (
    MISSING,
    REST,
    Const,
    Dict,
    Items,
    Seq,
    Table,
    Trace,
    Unknown,
    Value,
    is_missing,
    same,
)


def cast_doubt(machine: Machine, values: Iterable[Value], why: str, key: object = REST) -> None:
    """On all that can be reached from `values`, or only on what is kept under `key` there."""
    if not (pending := list(values)):
        return
    doubt, seen = Trace(assumed=why), set()
    oldest_write = machine.oldest_write
    while pending:
        value = pending.pop()
        if id(value) in seen or isinstance(value, (Const, Handle, Function)):
            continue
        seen.add(id(value))
        pending += value.trace.holds
        if isinstance(value, Unknown):
            pending += value.options
        table: Table | None = getattr(value, "table", None)
        if isinstance(value, Environ):
            value.doubt(why, key)
        elif table is not None and not (machine.in_request and table.doubt_about(key).assumed):
            pending += [each for each in table.values() if type(each) is not Const]
            if not (isinstance(value, Seq) and value.form == "tuple"):
                _doubt_table(machine, value, table, REST if isinstance(value, Seq) else key, doubt)
    machine.oldest_write = oldest_write


def _doubt_table(machine: Machine, owner: Value, table: Table, key: object, doubt: Trace) -> None:
    if isinstance(owner, Dict) and key not in table:
        machine.store(table, key, table.get(REST, MISSING))
    if key is REST or key not in table or is_missing(table[key]):
        table.mark_unsure(key, doubt)
    reached = table.items() if key is REST else [(key, table[key])] if key in table else []
    for name in [name for name, value in reached if not value.trace.assumed]:
        if not isinstance(table[name], (Handle, Function)):
            machine.store(table, name, table[name].traced(doubt))


def doubt_all_named(machine: Machine, scope: Scope, code: ast.AST, why: str) -> None:
    """What code that was cut short is seen to assign to, or to call a changing method of."""
    bound, changed = _targets(code)
    outer: Scope | None = scope
    while outer:
        table = outer.table
        cast_doubt(machine, [table[name] for name in changed if name in table], why)
        for name in (name for name in bound if name in table):
            machine.store(table, name, table[name].traced(Trace(assumed=why)))
        outer = outer.parent


@lru_cache(maxsize=4096)
def _targets(code: ast.AST) -> tuple[list[str], list[str]]:
    """The variables that it binds, and those whose objects it changes."""
    nodes = list(ast.walk(code))
    declared = (node.names for node in nodes if isinstance(node, ast.Global | ast.Nonlocal))
    is_function = isinstance(code, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    bound, changed = {*chain(*declared)}, set()
    for node in nodes:
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if isinstance(node, ast.Name) and is_stored and not is_function:
            bound.add(node.id)
        elif isinstance(node, ast.Attribute | ast.Subscript):
            is_stored |= getattr(node, "attr", "") in CHANGING_METHODS
            owners = ast.walk(node.value) if is_stored else ()
            changed |= {each.id for each in owners if isinstance(each, ast.Name)}
    return sorted(bound), sorted(changed)


def doubt_writes(
    machine: Machine, since: Mark, why: str, unset: Table | None = None, ended: Table | None = None
) -> None:
    """What has been written since then may not have been.

    On such a path, nothing can read a variable that is `unset`, or any of those that have `ended`.
    """
    doubt = Trace(assumed=why)
    for table, key, old in machine.first_writes_since(since):
        new = table.get(key)
        if old is new or (old and new and same(old, new) and not old.trace.assumed):
            continue
        if table is ended or (old is None and table is unset):
            continue
        if not (old and new) or is_missing(old) or is_missing(new):
            table.mark_unsure(key, doubt)
        if new is None and isinstance(table, Items) and not isinstance(key, int):
            new = MISSING
        if new and not isinstance(new, Handle):
            machine.store(table, key, new.traced(doubt.holding(old or new)))
