"""Python's built-in functions that look into objects, classes and modules."""

import posixpath

from poollint.evaluation.logic import some
from poollint.readers.clients.python.interpreter import attributes, calls, modules, operators
from poollint.readers.clients.python.interpreter.doubts import cast_doubt
from poollint.readers.clients.python.interpreter.models import each, last_name, model
from poollint.readers.clients.python.interpreter.objects import (
    Call,
    Class,
    Function,
    Instance,
    Module,
    class_of,
)
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Unknown,
    Value,
    is_none,
    plain,
    seq_of,
    string,
)

_TYPES = {"str": str, "int": int, "float": float, "bool": bool}


@model("builtins.isinstance")
def _isinstance(call: Call) -> Value:
    value, wanted = call.arg(0), call.arg(1)
    types = operators.listed(wanted)
    result = some(_is_a(value, modules.force(call.machine, kind)) for kind in types)
    return operators.computed(result, call.origin, value, wanted)


@model("builtins.issubclass")
def _issubclass(call: Call) -> Value:
    """Code asks this of a pool class before it gives it a size."""
    names = [arg.name if isinstance(arg, Unknown) else "" for arg in call.args]
    if len(names) == 2 and all(name.endswith("Pool") for name in names):
        is_one = names[1].endswith(".Pool") or names[0].endswith(last_name(names[1]))
        return operators.computed(is_one, call.origin, *call.args)
    return call.unknown()


def _is_a(value: Value, wanted: Value) -> bool | None:
    if isinstance(value, Unknown):
        return None
    if isinstance(wanted, Class):
        cls = None if isinstance(value, Class) else class_of(value)
        return cls is not None and wanted in cls.lineage
    name = last_name(wanted.name) if isinstance(wanted, Unknown) else ""
    if name in _TYPES:
        return isinstance(value, Const) and isinstance(value.value, _TYPES[name])
    if name == "Path":
        return value.kind == "path"
    if name in ("dict", "Mapping", "list", "tuple", "set") and not isinstance(value, Instance):
        is_mapping = name in ("dict", "Mapping")
        return isinstance(value, Dict) if is_mapping else getattr(value, "form", "") == name
    return False if is_none(value) else None


@model("builtins.getattr builtins.hasattr")
def _getattr(call: Call) -> Value:
    machine, owner, name = call.machine, call.arg(0), string(call.arg(1))
    if not name:
        return call.unknown()
    if isinstance(owner, Module):
        is_absent = name not in owner.table and not (owner.stars or owner.trace.gaps)
    else:
        is_closed = isinstance(owner, Class | Instance) and owner.kind in _CLOSED_KINDS
        hooks = (attributes.defined(machine, owner, each) for each in (name, "__getattr__"))
        is_absent = (is_closed or is_none(owner)) and not any(hooks)
    asks = call.name.endswith("hasattr")
    if is_absent and (asks or len(call.args) > 2):
        tables = [each.table for each in getattr(class_of(owner), "lineage", ())]
        doubt = owner.trace.joined(call.arg(1).trace).influence
        for table in [*tables, owner.table] if isinstance(owner, Instance | Module) else tables:
            doubt = doubt.joined(table.doubt_about(name))
        return (Const(False) if asks else call.args[2]).traced(doubt)
    if is_absent:
        machine.fail("AttributeError")
    value = modules.force(machine, attributes.attribute(machine, owner, name))
    if asks:
        return operators.computed(None if isinstance(value, Unknown) else True, call.origin, value)
    return value.traced(call.arg(1).trace.influence)


# Objects whose attributes are all in sight.
_CLOSED_KINDS = (
    "",
    "pydantic.BaseModel",
    "pydantic.BaseSettings",
    "pydantic_settings.BaseSettings",
)


@model("builtins.setattr builtins.object.__setattr__")
def _setattr(call: Call) -> Value:
    is_raw = call.name.endswith("__setattr__")
    owner, name, value = call.arg(0), call.arg(1), call.arg(2)
    if string(name) and not name.trace.assumed:
        attributes.set_attribute(call.machine, owner, string(name), value, is_raw)
    else:
        cast_doubt(call.machine, [owner, value], operators.OVERWRITABLE.assumed)
    return NONE


@model("builtins.__new__")
def _new(call: Call) -> Value:
    cls = call.arg(0)
    return calls.new_instance(cls) if isinstance(cls, Class) else Unknown()


@model("builtins.type.__call__")
def _make(call: Call) -> Value:
    cls, given = call.arg(0), call.with_args(*call.args[1:], keywords=call.keywords)
    return calls.make_instance(cls, given) if isinstance(cls, Class) else call.unknown()


@model("builtins.object")
def _sentinel(call: Call) -> Value:
    return Instance()


@model("builtins.type")
def _type(call: Call) -> Value:
    value = call.arg(0)
    builtin = type(plain(value)).__name__
    found = class_of(value) or Unknown(f"builtins.{builtin}" if builtin in _TYPES else "")
    return found.traced(value.trace.influence) if len(call.args) == 1 else call.unknown()


@model("builtins.globals")
def _globals(call: Call) -> Value:
    return Dict(call.machine.here.table)


@model("builtins.locals")
def _locals(call: Call) -> Value:
    return Unknown() if call.machine.frames[-1].function else _globals(call)


@model("split_settings.optional")
def _optional(call: Call) -> Value:
    return call.arg(0)


@model("split_settings.include")
def _include(call: Call) -> Value:
    """Runs each file among the variables of the module that asks for it."""
    machine, here = call.machine, call.machine.here
    folder = posixpath.dirname(machine.files.image_path(here.origin.path or ""))
    for name in call.args:
        text = machine.files.read(posixpath.join(folder, string(name))) if string(name) else None
        if not (
            text and text.complete and isinstance(modules.run_text(machine, text, here), Module)
        ):
            _exec(call)
    return NONE


@model("builtins.exec builtins.eval")
def _exec(call: Call) -> Value:
    """Its code is not read, and may set any of the module's settings again."""
    machine, why = call.machine, f"the code that {last_name(call.name)}() runs changes no setting"
    cast_doubt(machine, [machine.here, machine.environ, *call.everything], why)
    machine.unseen_imports.add("")
    return call.unknown()


@model("builtins.dir")
def _dir(call: Call) -> Value:
    value = call.arg(0)
    if not isinstance(value, Class | Instance | Module):
        return call.unknown()
    return seq_of(map(Const, sorted(map(str, attributes.members(value)))))


@model("builtins.vars")
def _vars(call: Call) -> Value:
    value = call.arg(0)
    if isinstance(value, Instance | Class | Module):
        return Dict(value.table, trace=value.trace)
    return call.unknown() if call.args else _locals(call)


@model("builtins.super")
def _super(call: Call) -> Value:
    frame = call.machine.frames[-1]
    receiver = frame.function and frame.function.receiver
    if frame.function and isinstance(receiver, Class | Instance):
        return receiver.but(after=frame.function.scope.cls)
    return Unknown("builtins.super()")


@model(each("builtins", "property classmethod staticmethod"), "*.cached_property")
def _flavoured(call: Call) -> Value:
    given = call.arg(0)
    return given.but(flavour=last_name(call.name)) if isinstance(given, Function) else given
