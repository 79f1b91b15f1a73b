"""Defining functions and classes."""

import ast
from functools import lru_cache

from poollint.catalogue.python_calls import DECLARING, KEEP_ENVIRONMENT
from poollint.readers.clients.python.interpreter import (
    attributes,
    calls,
    expressions,
    modules,
    statements,
)
from poollint.readers.clients.python.interpreter.doubts import cast_doubt, doubt_all_named
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import is_modelled, last_name, short_name
from poollint.readers.clients.python.interpreter.objects import (
    Call,
    Class,
    Function,
    Import,
    Instance,
    Scope,
)
from poollint.readers.clients.python.values import (
    CLEAN,
    Collection,
    Const,
    Dict,
    Trace,
    Unknown,
    Value,
    dict_of,
    options_of,
    seq_of,
    unknown_because,
)

_Dotted = tuple[str, tuple[str, ...]]  # a name, and the attributes that follow it
_MAX_ANCESTORS = 50
_LONG_STEPS = 100
_MARKERS = {"Depends", "Security", "Query", "Path", "Body", "Header", "Form", "File", "Cookie"}
# Bases that give a class no behaviour of its own.
_INERT = ("builtins.", "typing.", "abc.", "typing_extensions.")


def function_of(
    machine: Machine, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
) -> Function:
    function = Function(getattr(node, "name", "lambda"), node, scope, origin=scope.place(node))
    for default in filter(None, (*node.args.defaults, *node.args.kw_defaults)):
        # A constant can wait for the call, and so can a framework's marker, such as Depends().
        called = statements.dotted_name(default.func) if type(default) is ast.Call else ""
        if not (type(default) is ast.Constant or last_name(called) in _MARKERS):
            function.defaults[default] = expressions.peek(machine, scope, default)
    return function


def define_function(
    machine: Machine, scope: Scope, node: ast.FunctionDef | ast.AsyncFunctionDef
) -> None:
    function = function_of(machine, scope, node)
    if any(getattr(each, "attr", "") == "setter" for each in node.decorator_list):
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
    inherited = (each.metaclass for each in cls.lineage if each.metaclass)
    cls.metaclass = keywords.get("metaclass") or next(inherited, None)
    statements.execute(machine, Scope(scope.module, cls.table, scope.enclosing, cls), node.body)
    _announce(machine, cls)
    statements.bind(machine, scope, node.name, _decorated(machine, scope, node, cls))


def call_from_class(helper: Function, given: Call) -> Value:
    """In a large application, many classes have a helper work out a table for each of them.

    Once it has done that at length and changed nothing, it is not followed again, unless it or the
    class's module can come near a pool.
    """
    machine, key = given.machine, helper.table.born
    if machine.relevance.may_size_a_pool(machine.here.location) or machine.in_request:
        return calls.call(helper, given)
    if key in machine.table_makers:
        why = f"{helper.name}() is not followed each time that a class calls it"
        cast_doubt(machine, given.everything, f"{why}, and changes nothing")
        doubt_all_named(machine, helper.scope, helper.node, f"{why}, and changes nothing")
        machine.risk()
        return unknown_because(why, given.origin)
    start, steps, effects = machine.mark(), machine.steps.left, machine.count_effects()
    value = calls.call(helper, given)
    is_long = steps - machine.steps.left > _LONG_STEPS and isinstance(value, Collection)
    is_quiet = is_long and effects == machine.count_effects() and not machine.writes_since(start)
    if is_quiet and not machine.project.leads_to_settings(helper.scope.module.location):
        machine.table_makers.add(key)
    return value


def declared_by(machine: Machine, scope: Scope, call: ast.Call) -> str:
    """What it calls, if it only describes a column or a field, and gives it nothing to call.

    A large application has thousands, and none of them needs evaluating.
    """
    called, named = _parts_of(call)
    callees = [_library_name(scope.find(name), path) for name, path in called]
    if not (callees and all(map(_only_declares, callees))):
        return ""
    return callees[0] * all(_is_inert(machine, scope.find(name), path) for name, path in named)


@lru_cache(maxsize=65_536)
def _parts_of(call: ast.Call) -> tuple[list[_Dotted], list[_Dotted]]:
    """What it calls, itself first, and what else it names. Nothing, if it does more than that."""
    parts: tuple[list[_Dotted], list[_Dotted]] = [], []
    pending: list[ast.AST] = [call]
    for node in pending:
        if isinstance(node, ast.Call | ast.Name | ast.Attribute):
            name, *path = statements.dotted_name(getattr(node, "func", node)).split(".")
            parts[not isinstance(node, ast.Call)].append((name, (*path,)))
            if isinstance(node, ast.Call):
                pending += [*node.args, *(each.value for each in node.keywords)]
            if not name:
                return [], []
        elif isinstance(node, ast.List | ast.Tuple):
            pending += node.elts
        elif not isinstance(node, ast.Constant):
            return [], []
    return parts


@lru_cache(maxsize=4096)
def _only_declares(name: str) -> bool:
    return name.startswith(DECLARING) and "()" not in name and not calls.has_model(name)


def _library_name(value: Value | None, path: tuple[str, ...]) -> str:
    is_bare = type(value) is Unknown and value.trace is CLEAN and not (value.table or value.options)
    return ".".join((value.name, *path)) if is_bare and isinstance(value, Unknown) else ""


def _is_inert(machine: Machine, value: Value | None, path: tuple[str, ...]) -> bool:
    """Whether a library that is given it can call nothing new, and learns no setting."""
    value = value and modules.force(machine, value, only_loaded=True)
    if type(value) is Class:
        if not path:
            is_data = not value.kind or value.kind.startswith(("pydantic", "enum"))
            return is_data or value in machine.classes_passed_to_libraries
        member = next(
            (each.table[path[0]] for each in value.lineage if path[0] in each.table), None
        )
        return not value.metaclass and _is_inert(machine, member, path[1:])
    if isinstance(value, Const | Unknown):
        return not value.trace.reads and len(options_of(value)) == 1
    return value is None or isinstance(value, Import)


def _announce(machine: Machine, cls: Class) -> None:
    """Tell its descriptors and its bases that a class has been made."""
    for name, member in list(cls.table.items()):
        if isinstance(member, Instance) and (
            hook := attributes.defined(machine, member, "__set_name__")
        ):
            calls.invoke(machine, hook, cls.origin, cls, Const(name))
    if hook := attributes.defined(machine, cls.but(after=cls), "__init_subclass__"):
        calls.call(hook.but(receiver=cls), Call(machine, [], cls.keywords, cls.origin))
    if isinstance(meta := cls.metaclass, Class):
        if any("__new__" in each.table for each in meta.lineage):
            cast_doubt(machine, [cls], f"{meta.name} leaves the class as it is written")
        if isinstance(hook := attributes.defined(machine, meta, "__init__"), Function):
            made = Const(cls.name), seq_of(cls.bases), dict_of(cls.table)
            calls.invoke(machine, hook.but(receiver=cls), cls.origin, *made)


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
        if not isinstance(result, Unknown):
            value = result
        elif result.name.partition(".")[0] not in KEEP_ENVIRONMENT:
            value = value.traced(Trace(assumed=f"a decorator leaves {node.name} as it is written"))
    return value
