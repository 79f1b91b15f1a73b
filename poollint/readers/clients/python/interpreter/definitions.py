"""Defining functions and classes."""

from __future__ import annotations

import ast

from poollint.readers.clients.python.interpreter import attributes, calls, expressions, statements
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import is_modelled, short_name
from poollint.readers.clients.python.interpreter.objects import (
    Call,
    Class,
    Function,
    Instance,
    Scope,
)
from poollint.readers.clients.python.values import Const, Dict, Unknown, Value, dict_of

_MAX_ANCESTORS = 50
# Bases that give a class no behaviour of its own.
_INERT = ("builtins.", "typing.", "abc.", "typing_extensions.")


def define_function(
    machine: Machine, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef
) -> None:
    function = Function(node.name, node, scope, origin=scope.place(node))
    for default in (*node.args.defaults, *node.args.kw_defaults):
        # A name may be bound anew before the call. Anything else can wait for it.
        if isinstance(default, ast.Name | ast.Attribute):
            function.defaults[default] = expressions.peek(machine, scope, default)
    if any(statements.dotted_name(each).endswith(".setter") for each in node.decorator_list):
        statements.bind(machine, scope, f"{node.name}.setter", function)
        return
    machine.defined.append(function)
    statements.bind(machine, scope, node.name, _decorated(machine, scope, node, function))


def define_class(machine: Machine, scope: Scope, node: ast.ClassDef) -> None:
    bases = [expressions.evaluate(machine, scope, base) for base in node.bases]
    keywords = {
        each.arg: expressions.evaluate(machine, scope, each.value) for each in node.keywords
    }
    cls = Class(node.name, bases, dict_of(keywords), origin=scope.place(node))
    ancestors = [each for base in bases if isinstance(base, Class) for each in base.lineage]
    # A shared ancestor comes after all that inherit from it.
    cls.lineage = [cls, *reversed(dict.fromkeys(reversed(ancestors)))][:_MAX_ANCESTORS]
    cls.kind = _kind(bases)
    statements.execute(machine, Scope(scope.module, cls.table, scope.enclosing, cls), node.body)
    _announce(machine, cls)
    statements.bind(machine, scope, node.name, _decorated(machine, scope, node, cls))


def _announce(machine: Machine, cls: Class) -> None:
    """Tell its descriptors and its bases that a class has been made."""
    for name, member in list(cls.table.items()):
        if isinstance(member, Instance) and (
            hook := attributes.defined(machine, member, "__set_name__")
        ):
            calls.invoke(machine, hook, cls.origin, cls, Const(name))
    if hook := attributes.defined(machine, cls.but(after=cls), "__init_subclass__"):
        calls.call(hook.but(receiver=cls), Call(machine, [], cls.keywords, cls.origin))


def _kind(bases: list[Value]) -> str:
    """The library class that decides most about a class with these bases."""
    kinds = [short_name(base.name) if isinstance(base, Unknown) else base.kind for base in bases]
    kinds = [kind for kind in kinds if is_modelled(kind) or (kind and not kind.startswith(_INERT))]
    return max(kinds, key=lambda kind: (is_modelled(kind), "Settings" in kind), default="")


def _decorated(
    machine: Machine,
    scope: Scope,
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef,
    value: Value,
) -> Value:
    for each in reversed(node.decorator_list):
        decorator = expressions.evaluate(machine, scope, each)
        applied = Call(machine, [value], Dict(), scope.place(each), is_decoration=True)
        result = calls.call(decorator, applied)
        # A library's decorator is taken to leave the function callable as it was.
        value = value if isinstance(result, Unknown) else result
    return value
