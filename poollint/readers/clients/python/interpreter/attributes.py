"""Reading and setting attributes and items."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from poollint.model.origin import Origin
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.interpreter import calls, modules
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import (
    ATTRIBUTES,
    CALLS,
    is_modelled,
    look_up,
)
from poollint.readers.clients.python.interpreter.objects import (
    NAMED_TUPLE,
    Builtin,
    Call,
    Class,
    Function,
    Handle,
    Import,
    Instance,
    Member,
    Module,
    class_of,
)
from poollint.readers.clients.python.interpreter.operators import (
    computed,
    elements,
    items_of,
    update,
)
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    REST,
    Collection,
    Const,
    Dict,
    Seq,
    Table,
    Trace,
    Unknown,
    Value,
    is_missing,
    is_none,
    one_of,
    plain,
    string,
    unknown_because,
)

_MAX_NAME = 200
_VARIABLE = re.compile(r"[\w.-]+")


def follow(machine: Machine, value: Value, names: Iterable[str]) -> Value:
    for name in names:
        value = attribute(machine, value, name)
    return value


def attribute(machine: Machine, owner: Value, name: str) -> Value:
    """It may be an Import, which `modules.force` resolves."""
    if isinstance(owner, Import):
        return Import(owner.location, (*owner.names, name), trace=owner.trace)
    if isinstance(owner, Module):
        return Import(owner.location, (name,), trace=owner.trace.influence)
    if not isinstance(owner, Unknown):
        found = defined(machine, owner, name) or _fallback(machine, owner, name)
        return found.traced(owner.trace.influence)
    if options := [option for option in owner.options if not is_none(option)]:
        each = [modules.force(machine, attribute(machine, option, name)) for option in options]
        return one_of(each, owner.trace).traced(owner.trace.influence)
    if owner.table and name in owner.table:
        return owner.table[name]
    dotted = f"{owner.name[:_MAX_NAME]}.{name}"
    if get := look_up(ATTRIBUTES, dotted):
        return get(machine, owner)
    return Unknown(dotted, origin=owner.origin, trace=owner.trace)


def defined(machine: Machine, owner: Value, name: str) -> Value | None:
    """An attribute that the source or a model gives the value."""
    table = None if isinstance(owner, Collection) else getattr(owner, "table", None)
    if isinstance(owner, Instance) and owner.after:
        table = None
    if table and name in table and not isinstance(owner, Class):
        stored: Value = table[name]
        return stored
    cls = class_of(owner)
    lineage = cls.lineage if cls else []
    if isinstance(owner, Class | Instance) and owner.after:
        lineage = lineage[lineage.index(owner.after) + 1 :] if owner.after in lineage else []
        owner = owner.but(after=None)
    for ancestor in lineage:
        if name in ancestor.table:
            member = modules.force(machine, ancestor.table[name])
            if name in ancestor.annotations and owner.kind and not is_modelled(owner.kind):
                # The library that the class is built on may fill its fields, as pydantic does.
                member = member.traced(Trace(assumed=f"{owner.kind} leaves the default of {name}"))
            return _bound(machine, member, owner, name)
    if isinstance(owner, Instance) and name == "__dict__":
        return Dict(owner.table)
    if cls and name in ("__class__", "__name__"):
        return cls if name == "__class__" else Const(cls.name)
    for kind in _kinds(owner):
        if get := ATTRIBUTES.get(f"{kind}.{name}"):
            return get(machine, owner)
        if run := CALLS.get(f"{kind}.{name}"):
            return Builtin(run, owner, kind=name)
    return None


def _kinds(value: Value) -> tuple[str, ...]:
    if isinstance(value, Const):
        return value.kind, "str" if isinstance(value.value, str) else "", "const"
    return value.kind, "dict" if isinstance(value, Dict) else ""


def _bound(machine: Machine, member: Value, owner: Value, name: str) -> Value:
    if isinstance(member, Builtin):
        return member.but(receiver=owner)
    if isinstance(member, Instance) and (hook := defined(machine, member, "__get__")):
        instance = owner if isinstance(owner, Instance) else NONE
        return calls.invoke(machine, hook, member.origin, instance, class_of(owner) or NONE)
    if not isinstance(member, Function) or member.receiver or member.flavour == "staticmethod":
        return member
    if member.flavour == "classmethod":
        return member.but(receiver=class_of(owner))
    if not isinstance(owner, Instance | Member):
        return member
    method = member.but(receiver=owner)
    if not member.flavour.endswith("property"):
        return method
    value = calls.invoke(machine, method, member.origin)
    if member.flavour == "cached_property" and isinstance(owner, Instance):
        machine.store(owner.table, name, value)
    return value


def _fallback(machine: Machine, owner: Value, name: str) -> Value:
    if not name.startswith("_") and (hook := defined(machine, owner, "__getattr__")):
        return calls.invoke(machine, hook, owner.origin, Const(name))
    if isinstance(owner, Class) and name == "as_view":
        return Builtin(lambda _: owner)
    prefix = f"{owner.kind}()" if "." in owner.kind else "?"
    return attribute(machine, Unknown(prefix, origin=owner.origin, trace=owner.trace), name)


def members(value: Value) -> dict[Any, Value]:
    """All that a module, class, object or dict holds, as a framework reads settings from it."""
    cls = class_of(value)
    tables = [each.table for each in reversed(cls.lineage)] if cls else []
    if isinstance(value, Module | Instance):
        tables.append(value.table)
    return (
        {name: each for table in tables for name, each in table.items()}
        if tables
        else items_of(value)
    )


def set_attribute(machine: Machine, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Unknown):
        for option in owner.options:
            set_attribute(machine, option, name, value)
        owner.table = owner.table or Table()
        machine.escapes += not isinstance(value, Const | Unknown)
    if hook := CALLS.get(f"{owner.kind}.__setattr__"):
        hook(Call(machine, [Const(name), value], Dict(), value.origin, owner))
    elif isinstance(owner, Instance) and (setter := defined(machine, owner, f"{name}.setter")):
        calls.invoke(machine, setter, value.origin, value)
    elif not isinstance(owner, Collection) and (table := getattr(owner, "table", None)) is not None:
        machine.store(table, name, value)


def item(machine: Machine, owner: Value, key: Value, origin: Origin) -> Value:
    if isinstance(owner, Unknown) and owner.options:
        return one_of([item(machine, each, key, origin) for each in owner.options], owner.trace)
    if isinstance(owner, Instance) and (hook := defined(machine, owner, "__getitem__")):
        return calls.invoke(machine, hook, origin, key)
    if isinstance(owner, Class) and owner.kind.startswith("enum."):
        return owner.table.get(plain(key), Unknown()).traced(key.trace.influence)
    if isinstance(owner, Class | Unknown):
        # Generic[T] and the like are still the class.
        is_type = isinstance(owner, Class) or owner.name.rpartition(".")[2][:1].isupper()
        return owner if is_type else computed(None, origin, owner)
    found = look_up_item(machine, owner, key, MISSING)
    if not is_missing(found):
        return found
    machine.fail("KeyError" if isinstance(owner, Dict) else "IndexError", found.trace)
    return (
        owner.required(str(plain(key)))
        if isinstance(owner, Environ)
        else Unknown(trace=found.trace)
    )


def look_up_item(machine: Machine, owner: Value, key: Value, default: Value) -> Value:
    machine.consumed |= key.trace.reads
    index = plain(key)
    if isinstance(owner, Environ) and (
        key.trace.secret or not _VARIABLE.fullmatch(str(index or ""))
    ):
        # The name would go into messages, and this may be a password.
        return unknown_because("a variable's name cannot be told", key.origin)
    if isinstance(owner, Dict) and (index is not None or is_none(key)):
        return owner.get(index, default).traced(key.trace.influence)
    if (isinstance(owner, Seq) or owner.kind == NAMED_TUPLE) and isinstance(index, int):
        found, rest = elements(owner)
        if index < 0 and rest:
            return rest
        return found[index] if -len(found) <= index < len(found) else rest or default
    if isinstance(index, int) and -len(string(owner)) <= index < len(string(owner)):
        return computed(string(owner)[index], owner.origin, owner)
    if isinstance(owner, Collection):
        choices = [each for _, each in owner.table.items()][:9]
        choices += [] if is_missing(default) else [default]
        return one_of(choices, key.trace) if choices else default
    return computed(None, owner.origin, owner, key)


def set_item(machine: Machine, owner: Value, key: Value, value: Value) -> None:
    if isinstance(owner, Unknown):
        for option in owner.options:
            set_item(machine, option, key, value)
        machine.escapes += not isinstance(value, Const | Unknown)
    elif isinstance(owner, Instance) and (hook := defined(machine, owner, "__setitem__")):
        calls.invoke(machine, hook, value.origin, key, value)
    elif isinstance(owner, Collection) and (plain(key) is not None or is_none(key)):
        machine.store(owner.table, plain(key), value)
    elif isinstance(owner, Dict) and isinstance(value, Const | Unknown) and owner.kind != "environ":
        update(machine, owner, Unknown())
    elif isinstance(owner, Collection):
        if not isinstance(value, Const | Unknown):
            why = "a pool is kept for each key of a cache"
            machine.multiply_clients(machine.frames[-1].first_client, why)
        machine.store(owner.table, REST, value if isinstance(value, Handle) else Unknown())
