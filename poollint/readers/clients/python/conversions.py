"""Values from text and data, and values as text, numbers and switches."""

from typing import Any

from poollint.model.text import HOLE, Gap, Text
from poollint.readers.clients.python.values import (
    Const,
    Trace,
    Unknown,
    Value,
    dict_of,
    is_none,
    plain,
    seq_of,
    string,
)

_TRUE = "1", "true", "yes", "on", "y", "t"


def not_a_number(text: Value) -> Unknown:
    """What stands for the result of a conversion that raises."""
    name = text.variable if isinstance(text, Const) and text.variable else "a setting"
    why = f"{name} is not set" if is_none(text) else f"{name} is not a number"
    trace = text.trace.joined(Trace((Gap(why),)))
    return Unknown(origin=text.origin, trace=trace, kind="" if is_none(text) else "refused")


def from_text(text: Text, variable: str = "") -> Const:
    trace = Trace(text.gaps, text.assumed, text.secret, frozenset([variable] if variable else ()))
    return Const(text.value, True, variable, origin=text.origin, trace=trace)


def as_string(value: Value) -> Const:
    """What str() gives."""
    if not isinstance(value, Const):
        return Const(HOLE, origin=value.origin, trace=value.trace)
    return value.but(value=str(value.value), kind="")


def as_text(value: Value) -> Text:
    const = as_string(value)
    gaps, assumed, secret, *_ = const.trace
    return Text(const.value, const.origin, const.variable, gaps, assumed, secret)


def converted(value: Value, to: type[int] | type[float]) -> Value | None:
    """What int() or float() gives; None where that raises."""
    if not (isinstance(value, Const) and value.complete):
        return Unknown(origin=value.origin, trace=value.trace)
    try:
        return value.but(value=to(value.value))
    except (ValueError, TypeError, OverflowError):
        return None


def as_switch(value: Value) -> Value:
    """A string read as settings libraries read a truth value."""
    if isinstance(plain(value), str):
        return value.but(value=string(value).strip().lower() in _TRUE)
    return Unknown(trace=value.trace) if isinstance(value, Const) and not value.complete else value


def from_data(data: object, source: Value, keyed: bool) -> Value:
    """Data parsed from the text `source`. With `keyed`, its keys lead to its place in the file."""

    def inner(key: Any, item: object) -> Value:
        place = source.but(origin=source.origin.child(key)) if keyed else source
        return from_data(item, place, keyed)

    if isinstance(data, dict):
        return dict_of({key: inner(key, item) for key, item in data.items()}, source.origin)
    if isinstance(data, list):
        return seq_of(inner(position, item) for position, item in enumerate(data))
    if data is None or isinstance(data, str | int | float):
        return Const(data, keyed, origin=source.origin, trace=source.trace)
    return Unknown(origin=source.origin)
