"""Python's built-in functions."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import compress
from typing import Any

from poollint.readers.python.interpreter import (
    attributes,
    calls,
    modules,
    operators,
)
from poollint.readers.python.interpreter.models import (
    CALLS,
    each,
    last_name,
    model,
    short_name,
)
from poollint.readers.python.interpreter.objects import (
    Call,
    Class,
    Function,
    Instance,
    Module,
    class_of,
)
from poollint.readers.python.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    as_string,
    converted,
    dict_of,
    is_none,
    not_a_number,
    one_of,
    options_of,
    plain,
    seq_of,
    string,
    trace_of,
    truth,
)

_TYPES = {"str": str, "int": int, "float": float, "bool": bool}


@model("builtins.int builtins.float")
def _number(call: Call) -> Value:
    to = int if call.name.endswith("int") else float
    value = call.arg(0, default=Const(0))
    results = [converted(option, to) for option in options_of(value)]
    if numbers := [result for result in results if result]:
        return one_of(numbers, value.trace)
    call.machine.fail("TypeError" if is_none(value) else "ValueError", value.trace)
    # A handler too far away to be followed may still catch it.
    return not_a_number(value).but(kind="") if call.machine.catchers else not_a_number(value)


@model("builtins.str os.fspath")
def _str(call: Call) -> Value:
    value = call.arg(0, default=Const(""))
    hook = attributes.defined(call.machine, value, "__str__")
    return calls.call(hook, call.with_args()) if hook else as_string(value)


@model("builtins.bool")
def _bool(call: Call) -> Value:
    return operators.computed(truth(call.arg(0)), call.origin, call.arg(0))


@model("builtins.len")
def _len(call: Call) -> Value:
    value = call.arg(0)
    found, rest = operators.elements(value)
    length = len(string(value)) if isinstance(plain(value), str) else None if rest else len(found)
    return operators.computed(length, call.origin, value)


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "builtins.min": lambda *numbers: min(numbers),
    "builtins.max": lambda *numbers: max(numbers),
    "builtins.sum": lambda *numbers: sum(numbers),
    "builtins.abs": abs,
    "builtins.round": lambda number, digits=0: round(number, max(min(digits, 9), 0) or None),
    "math.ceil": math.ceil,
    "math.floor": math.floor,
}


@model(*_ARITHMETIC)
def _arithmetic(call: Call) -> Value:
    values, rest = call.args, None
    if len(values) == 1 and isinstance(values[0], Seq):
        values, rest = operators.elements(values[0])
    numbers = [plain(value) for value in values]
    if rest or not all(isinstance(number, int | float) for number in numbers):
        return operators.computed(None, call.origin, *call.args)
    try:
        result = _ARITHMETIC[short_name(call.name)](*numbers)
    except (TypeError, ValueError, ArithmeticError):
        return Unknown()
    # max(size, 1) is still the setting that it lets through.
    kept = [v for v in values if isinstance(v, Const) and v.variable and v.value == result]
    return (
        kept[0].traced(trace_of(values))
        if kept
        else operators.computed(result, call.origin, *values)
    )


@model("builtins.dict collections.OrderedDict typing.TypedDict.__new__")
def _dict(call: Call) -> Value:
    made = Dict(origin=call.origin)
    for source in (*call.args[:1], call.keywords):
        operators.update(call.machine, made, source)
    return made


@model(each("builtins", "list tuple iter"))
def _list(call: Call) -> Value:
    return operators.concatenated(call.args[:1])


@model("builtins.set builtins.frozenset")
def _set(call: Call) -> Value:
    return operators.distinct(_list(call))


@model("builtins.sorted builtins.reversed")
def _ordered(call: Call) -> Value:
    found, rest = operators.elements(call.arg(0))
    if call.name.endswith("reversed"):
        return seq_of(reversed(found), rest)
    with suppress(TypeError):
        found.sort(key=plain, reverse=bool(truth(call.keywords.get("reverse"))))
    return seq_of(found, rest)


@model("builtins.map builtins.filter")
def _map(call: Call) -> Value:
    function, (found, rest) = call.arg(0), operators.elements(call.arg(1))
    if rest or len(call.args) != 2:
        return CALLS["*"](call)
    results = [e if is_none(function) else calls.call(function, call.with_args(e)) for e in found]
    if call.name.endswith("map"):
        return seq_of(results)
    truths = [truth(result) for result in results]
    return seq_of(compress(found, truths), Unknown() if None in truths else None)


@model("builtins.next builtins.anext")
def _next(call: Call) -> Value:
    found, rest = operators.elements(call.arg(0))
    return found[0] if found else Unknown() if rest else call.arg(1, default=Unknown())


@model("builtins.range")
def _range(call: Call) -> Value:
    bounds = [plain(arg) for arg in call.args]
    with suppress(TypeError, ValueError):
        return operators.computed(
            list(range(*bounds)[: operators.MAX_ITEMS + 1]), call.origin, *call.args
        )
    return call.unknown()


@model("builtins.enumerate builtins.zip")
def _pairs(call: Call) -> Value:
    is_zip = call.name.endswith("zip")
    spread = [operators.elements(arg) for arg in (call.args if is_zip else call.args[:1])]
    columns = [found for found, _ in spread]
    if not is_zip and columns:
        start = plain(call.arg(1, "start"))
        first = start if isinstance(start, int) else 0
        columns.insert(0, [Const(first + position) for position in range(len(columns[0]))])
    rest = Unknown() if any(rest for _, rest in spread) else None
    return seq_of(map(seq_of, zip(*columns, strict=False)), rest)


@model("builtins.any builtins.all")
def _quantifier(call: Call) -> Value:
    found, rest = operators.elements(call.arg(0))
    combine = operators.any_of if call.name.endswith("any") else operators.all_of
    return combine([*found, Unknown()] if rest else found)


@model("builtins.isinstance")
def _isinstance(call: Call) -> Value:
    value, wanted = call.arg(0), call.arg(1)
    types = operators.listed(wanted)
    result = operators.some(_is_a(value, modules.force(call.machine, kind)) for kind in types)
    return operators.computed(result, call.origin, value)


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
    if name in ("dict", "Mapping", "list", "tuple", "set"):
        return isinstance(value, Dict if name in ("dict", "Mapping") else Seq)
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
        return Const(False) if asks else call.args[2]
    value = modules.force(machine, attributes.attribute(machine, owner, name))
    return (
        operators.computed(None if isinstance(value, Unknown) else True, call.origin)
        if asks
        else value
    )


# Objects whose attributes are all in sight.
_CLOSED_KINDS = (
    "",
    "pydantic.BaseModel",
    "pydantic.BaseSettings",
    "pydantic_settings.BaseSettings",
)


@model("builtins.setattr builtins.object.__setattr__")
def _setattr(call: Call) -> Value:
    if name := string(call.arg(1)):
        attributes.set_attribute(call.machine, call.arg(0), name, call.arg(2))
    elif isinstance(owner := call.arg(0), Class | Instance | Module):
        for key, value in attributes.members(owner).items():
            if isinstance(value, Const):
                call.machine.store(owner.table, key, value.traced(operators.OVERWRITABLE))
    return NONE


@model("builtins.__new__")
def _new(call: Call) -> Value:
    cls = call.arg(0)
    return calls.new_instance(cls) if isinstance(cls, Class) else Unknown()


@model("builtins.type")
def _type(call: Call) -> Value:
    value = call.arg(0)
    builtin = type(plain(value)).__name__
    return class_of(value) or (Unknown(f"builtins.{builtin}") if builtin in _TYPES else Unknown())


@model("builtins.globals")
def _globals(call: Call) -> Value:
    return Dict(call.machine.here.table)


@model("builtins.dir")
def _dir(call: Call) -> Value:
    value = call.arg(0)
    if not isinstance(value, Class | Instance | Module):
        return call.unknown()
    return seq_of(map(Const, sorted(map(str, attributes.members(value)))))


@model("builtins.vars")
def _vars(call: Call) -> Value:
    value = call.arg(0)
    return dict_of(value.table) if isinstance(value, Instance | Class | Module) else Unknown()


@model("builtins.super")
def _super(call: Call) -> Value:
    frame = call.machine.frames[-1]
    receiver = frame.function and frame.function.receiver
    if frame.function and isinstance(receiver, Class | Instance):
        return receiver.but(after=frame.function.scope.cls)
    return Unknown("builtins.super()")


@model(each("builtins", "property classmethod staticmethod"), "*.cached_property")
def _flavoured(call: Call) -> Value:
    function = call.arg(0)
    return (
        function.but(flavour=last_name(call.name)) if isinstance(function, Function) else function
    )


@model("builtins.print", *(each(log, "debug info") for log in ("logging", "loguru", "structlog")))
def _print(call: Call) -> Value:
    """A setting that is only printed configures nothing."""
    return NONE
