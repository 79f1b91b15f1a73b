"""poollint's own records to JSON and back. Unlike pickle, loading calls nothing that it names.

The JSON is a table, with a row for each container or record. A part that is shared stays shared.
Large JSON values, such as an object's body, pass quicker as bytes from orjson.
"""

import math
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache, partial
from importlib import import_module
from operator import attrgetter
from typing import Any, cast

import orjson

from poollint.model.text import Doubt

_Parts = Callable[[Any], Any]
_Build = Callable[[list[Any]], Any]
_SCALARS = {str, float, bool, int}
_BUILT_IN: dict[type, tuple[_Parts, _Build]] = {
    **{each: (iter, each) for each in (tuple, list, set, frozenset)},
    dict: (lambda value: value.items(), dict),
    bytes: (lambda value: [value.decode("latin-1")], lambda row: row[0].encode("latin-1")),
    # JSON has no infinity, no number past 64 bits, and no half of a surrogate pair.
    float: (lambda value: [repr(value)], lambda row: float(row[0])),
    int: (lambda value: [hex(value)], lambda row: int(row[0], 16)),
    str: (lambda value: map(ord, value), lambda row: "".join(map(chr, row))),
    Doubt: (lambda value: value.parts, lambda row: Doubt(*row)),
}


def dump(value: Any) -> bytes:
    """Raises TypeError for what is not plain data: built-in values, and poollint's records."""
    rows: list[list[Any]] = []
    seen: dict[int, tuple[list[int], Any]] = {}  # holds each value, so that no id is used again

    def cell(part: Any) -> Any:
        kind = part.__class__
        if (
            part is None
            or (kind is str and part.isascii())
            or (kind in _SCALARS and _is_json(part))
        ):
            return part
        if (key := id(part)) not in seen:
            name, parts = _writer(kind)
            rows.append([name, *map(cell, parts(part))])
            seen[key] = [len(rows) - 1], part
        return seen[key][0]

    cell([value])
    return orjson.dumps(rows)


def load(data: bytes) -> Any:
    made: list[Any] = []
    for name, *cells in orjson.loads(data):
        made.append(_codec(name)[1]([made[c[0]] if type(c) is list else c for c in cells]))
    return made[-1][0]


def _is_json(value: Any) -> bool:
    kind = type(value)
    if kind is str:
        return bool(value.isascii() or value.encode(errors="ignore").decode() == value)
    if kind is float:
        return math.isfinite(value)
    return kind is bool or abs(value) < 2**63


@cache
def _writer(kind: Any) -> tuple[str, _Parts]:
    name = f"{kind.__module__}:{kind.__name__}"
    return name, _codec(name)[0]


@cache
def record_codec(kind: Any) -> tuple[_Parts, _Build] | None:
    """How to take a sequence or a record apart, and put it together again."""
    if kind in (tuple, list, Doubt):
        return _BUILT_IN[kind]
    if issubclass(kind, tuple):
        return iter, partial(tuple.__new__, kind)
    return _dataclass_codec(kind) if is_dataclass(kind) else None


@cache
def _codec(name: str) -> tuple[_Parts, _Build]:
    module, _, attribute = name.partition(":")
    is_allowed = module.partition(".")[0] in ("builtins", "poollint")
    kind: Any = getattr(import_module(module), attribute, None) if is_allowed else None
    if isinstance(kind, type):
        if kind in _BUILT_IN:
            return _BUILT_IN[kind]
        if issubclass(kind, Enum):
            return lambda value: [value.value], lambda row: kind(row[0])
        if codec := record_codec(cast(Any, kind)):
            return codec
    raise TypeError(f"{name} is not plain data")


def is_built_from_fields(kind: Any) -> bool:
    """Whether calling a dataclass with a record's fields, in order, gives that record."""
    is_direct = kind.__dataclass_params__.init and not hasattr(kind, "__post_init__")
    return is_direct and all(each.init and not each.kw_only for each in fields(kind))


def _dataclass_codec(kind: Any) -> tuple[_Parts, _Build]:
    names, is_simple = [each.name for each in fields(kind)], is_built_from_fields(kind)

    def build(row: list[Any]) -> Any:
        if is_simple:
            return kind(*row)
        record = object.__new__(kind)
        for name, value in zip(names, row, strict=True):
            object.__setattr__(record, name, value)
        return record

    return attrgetter(*names) if names[1:] else lambda one: [getattr(one, n) for n in names], build
