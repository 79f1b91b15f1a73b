"""Reading and setting attributes and items."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

from poollint.evaluation.limits import MAX_OPTIONS
from poollint.model.origin import Origin
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.interpreter import calls, expressions, modules
from poollint.readers.clients.python.interpreter.doubts import cast_doubt, doubt_writes
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import (
    ATTRIBUTES,
    CALLS,
    Getter,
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
    OVERWRITABLE,
    computed,
    elements,
    items_of,
    key_of,
)
from poollint.readers.clients.python.values import (
    CLEAN,
    MISSING,
    NONE,
    REST,
    UNDECIDED,
    Collection,
    Const,
    Dict,
    Seq,
    Table,
    Trace,
    Unknown,
    Value,
    filled,
    is_missing,
    is_none,
    one_of,
    options_of,
    plain,
    shape_of,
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
    if type(owner) is not Unknown:
        if type(owner) is Import:
            return Import(owner.location, (*owner.names, name), trace=owner.trace)
        if type(owner) is Module:
            return Import(owner.location, (name,), trace=owner.trace.influence)
        found = defined(machine, owner, name) or _fallback(machine, owner, name)
        return found if owner.trace is CLEAN else found.traced(owner.trace.influence)
    if options := owner.options and [option for option in owner.options if not is_none(option)]:
        each = [modules.force(machine, attribute(machine, option, name)) for option in options]
        if len(options) < len(owner.options):
            machine.risk()
        return one_of(each, owner.trace).traced(owner.trace.influence)
    if owner.table and name in owner.table:
        return owner.table[name]
    dotted, get = _of_library(owner.name, name)
    return get(machine, owner) if get else Unknown(dotted, origin=owner.origin, trace=owner.trace)


@lru_cache(maxsize=65_536)
def _of_library(owner: str, name: str) -> tuple[str, Getter | None]:
    dotted = f"{owner[:_MAX_NAME]}.{name}"
    return dotted, look_up(ATTRIBUTES, dotted)


def defined(machine: Machine, owner: Value, name: str) -> Value | None:
    """An attribute that the source or a model gives the value."""
    table = None if isinstance(owner, Collection) else getattr(owner, "table", None)
    after = owner.after if type(owner) is Instance or type(owner) is Class else None
    if after and type(owner) is Instance:
        table = None
    if table and name in table and type(owner) is not Class:
        stored: Value = table[name]
        if table.unsure and name in table.unsure:
            machine.risk("AttributeError")  # what set it may not have run
        return stored
    cls = class_of(owner)
    lineage = cls.lineage if cls else []
    if after:
        lineage = lineage[lineage.index(after) + 1 :] if after in lineage else []
        owner = owner.but(after=None)
    hiders = [table] if table is not None and table.unsure else []
    for ancestor in lineage:
        if name in ancestor.table:
            member = modules.force(machine, ancestor.table[name])
            if name in ancestor.annotations and owner.kind and not is_modelled(owner.kind):
                # The library that the class is built on may fill its fields, as pydantic does.
                member = member.traced(Trace(assumed=f"{owner.kind} leaves the default of {name}"))
            for hider in hiders if type(member) is not Function else ():
                member = member.traced(hider.doubt_about(name))
            return _bound(machine, member, owner, name)
        if ancestor.table.unsure:
            hiders.append(ancestor.table)
    if isinstance(owner, Class) and isinstance(meta := owner.metaclass, Class):
        found = next((each.table[name] for each in meta.lineage if name in each.table), None)
        if found and not after:
            return found.but(receiver=owner) if isinstance(found, Function) else found
        if name == "__call__":
            return Builtin(partial(calls.make_instance, owner))
    return _modelled(machine, owner, name)


def _modelled(machine: Machine, owner: Value, name: str) -> Value | None:
    cls = class_of(owner)
    if isinstance(owner, Instance) and name == "__dict__":
        return Dict(owner.table, trace=owner.trace)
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
    # The object's own method, where it has no model, may change it.
    is_inert = name == "__init__" and not owner.kind
    trace = owner.trace if is_inert else owner.trace.holding(owner)
    return attribute(machine, Unknown(prefix, origin=owner.origin, trace=trace), name)


def members(value: Value) -> dict[Any, Value]:
    """All that a module, class, object or dict holds, as a framework reads settings from it."""
    cls = class_of(value)
    tables = [each.table for each in reversed(cls.lineage)] if cls else []
    if isinstance(value, Module | Instance):
        tables.append(value.table)
    found: dict[Any, Value] = {}
    for table in tables:
        for name, doubt in (table.unsure or {}).items():
            found[name] = found.get(name, MISSING).traced(doubt)
        found |= table
    return found if tables else items_of(value)


def _write_to_each(
    machine: Machine, owner: Value, key: object, write: Callable[[Value], None]
) -> bool:
    """Doubt what else `owner` may be. True if it has options, which have then been written to."""
    cast_doubt(machine, owner.trace.holds, "it is not changed under another name", key)
    options = [each for each in options_of(owner) if not is_none(each)]
    if options == [owner]:
        return False
    mark = machine.mark()
    for option in options:
        write(option)
    if len(options) > 1:
        doubt_writes(machine, mark, UNDECIDED.assumed)
    return True


def set_attribute(
    machine: Machine, owner: Value, name: str, value: Value, is_raw: bool = False
) -> None:
    """With `is_raw`, as object.__setattr__ does."""
    if _write_to_each(machine, owner, name, lambda each: set_attribute(machine, each, name, value)):
        return
    if isinstance(owner, Unknown):
        owner.table = owner.table or Table()
        machine.escapes += not isinstance(value, Const | Unknown)
    elif owner.trace.assumed and isinstance(value, Const):
        value = value.traced(owner.trace.influence)
    own = isinstance(owner, Instance) and owner.cls and defined(machine, owner, "__setattr__")
    if isinstance(own, Function) and not is_raw:
        calls.invoke(machine, own, value.origin, Const(name), value)
    elif name == "__dict__":
        cast_doubt(machine, [owner, value], "a new __dict__ changes no setting")
    elif hook := CALLS.get(f"{owner.kind}.__setattr__"):
        hook(Call(machine, [Const(name), value], Dict(), value.origin, owner))
    elif isinstance(owner, Instance) and (setter := defined(machine, owner, f"{name}.setter")):
        calls.invoke(machine, setter, value.origin, value)
    elif isinstance(owner, Instance) and (setter := _descriptor(machine, owner, name)):
        calls.invoke(machine, setter, value.origin, owner, value)
    elif not isinstance(owner, Collection) and (table := getattr(owner, "table", None)) is not None:
        machine.store(table, name, value)


def _descriptor(machine: Machine, owner: Instance, name: str) -> Value | None:
    lineage = owner.cls.lineage if owner.cls else ()
    member = next((each.table[name] for each in lineage if name in each.table), None)
    return defined(machine, member, "__set__") if isinstance(member, Instance) else None


def item(machine: Machine, owner: Value, key: Value, origin: Origin) -> Value:
    if isinstance(owner, Unknown) and owner.options:
        first, *others = owner.options
        arms = (
            partial(item, machine, each, key, origin)
            for each in (first, one_of(others or [first], owner.trace))
        )
        return expressions.choose(machine, Unknown(trace=owner.trace), *arms)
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
        if found.trace.assumed or key_of(key) is REST:
            machine.risk("KeyError" if isinstance(owner, Dict) else "IndexError")
        return filled(found, Unknown())
    machine.fail("KeyError" if isinstance(owner, Dict) else "IndexError", found.trace)
    return (
        owner.required(str(plain(key)))
        if isinstance(owner, Environ)
        else Unknown(trace=found.trace)
    )


def look_up_item(machine: Machine, owner: Value, key: Value, default: Value) -> Value:
    machine.consumed |= key.trace.reads
    index, chosen = plain(key), key.trace.influence
    chosen = chosen.holding(owner) if chosen.assumed else chosen
    if isinstance(owner, Environ) and (
        key.trace.secret or not _VARIABLE.fullmatch(str(index or ""))
    ):
        # The name would go into messages, and this may be a password.
        return unknown_because("a variable's name cannot be told", key.origin)
    if isinstance(owner, Dict) and key_of(key) is not REST:
        return owner.get(key_of(key), default).traced(chosen)
    if (isinstance(owner, Seq) or owner.kind == NAMED_TUPLE) and isinstance(index, int):
        found, rest = elements(owner)
        if index < 0 and rest:
            return Unknown(trace=rest.trace.holding(owner))
        if 0 <= index < len(found):
            return found[index].traced(chosen)
        last = found[index] if -len(found) <= index < 0 else rest or default
        return last.traced(chosen.joined(shape_of(owner)))
    if isinstance(index, int) and -len(string(owner)) <= index < len(string(owner)):
        return computed(string(owner)[index], owner.origin, owner, key)
    if isinstance(owner, Collection) and len(owner.table) <= MAX_OPTIONS:
        choices = [each.traced(shape_of(owner)) for _, each in owner.table.items()]
        choices += [] if is_missing(default) else [default]
        return one_of(choices, key.trace) if choices else default
    return computed(None, owner.origin, owner, key)


def set_item(machine: Machine, owner: Value, key: Value, value: Value) -> None:
    index, why = key_of(key), OVERWRITABLE.assumed
    if _write_to_each(machine, owner, index, lambda each: set_item(machine, each, key, value)):
        return
    if isinstance(value, Const) and (owner.trace.assumed or key.trace.assumed):
        value = value.traced(owner.trace.influence.joined(key.trace.influence))
    if isinstance(owner, Seq) and isinstance(index, int):
        index = index + len(owner.table) if index < 0 and not owner.is_open else index
        index = index if index in owner.table and not owner.table.unsure else REST
    if isinstance(owner, Seq) and index is REST:
        machine.risk("IndexError")
    if isinstance(owner, Unknown):
        machine.escapes += not isinstance(value, Const | Unknown)
    elif isinstance(owner, Instance) and (hook := defined(machine, owner, "__setitem__")):
        calls.invoke(machine, hook, value.origin, key, value)
    elif isinstance(owner, Collection) and index is not REST:
        if key.trace.assumed:
            _doubt_items(machine, owner, key.trace.assumed)
        if index not in owner.table:  # another dict may be the one that gets the key
            owner.table.mark_unsure(index, owner.trace.influence)
        machine.store(owner.table, index, value)
    elif isinstance(owner, Collection):
        if not isinstance(value, Const | Unknown):
            reason = "a pool is kept for each key of a cache"
            machine.multiply_clients(machine.frames[-1].first_client, reason)
        _doubt_items(machine, owner, why)
        unknown = Unknown(trace=CLEAN.holding(value))
        machine.store(owner.table, REST, value if isinstance(value, Handle) else unknown)
    else:
        cast_doubt(machine, [owner], why, index)


def _doubt_items(machine: Machine, owner: Collection, why: str) -> None:
    """Any of them may have been replaced."""
    if isinstance(owner, Environ):
        owner.doubt(why)
        return
    owner.table.mark_unsure(REST, Trace(assumed=why))
    if isinstance(owner, Dict) and REST not in owner.table:
        machine.store(owner.table, REST, MISSING)
    for key, value in list(owner.table.items()):
        if not (value.trace.assumed or isinstance(value, Handle)):
            machine.store(owner.table, key, value.traced(Trace(assumed=why)))
