"""poollint's own records to JSON and back. Unlike pickle, loading calls nothing that it names.

The JSON is a table, with a row for each container or record. A part that is shared stays shared.
Large JSON values, such as an object's body, pass quicker as bytes from orjson.
"""

import math
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

import orjson

from poollint.model.text import Doubt

_Parts = Callable[[Any], Any]
_Build = Callable[[list[Any]], Any]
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
        if _is_json(part):
            return part
        if id(part) not in seen:
            name = _name_of(part.__class__)
            rows.append([name, *map(cell, _codec(name)[0](part))])
            seen[id(part)] = [len(rows) - 1], part
        return seen[id(part)][0]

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
    return value is None or kind is bool or (kind is int and abs(value) < 2**63)


@cache
def _name_of(kind: Any) -> str:
    return f"{kind.__module__}:{kind.__name__}"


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
        if issubclass(kind, tuple):
            return iter, lambda row: tuple.__new__(kind, row)
        if is_dataclass(kind):
            return _dataclass_codec(kind)
    raise TypeError(f"{name} is not plain data")


def _dataclass_codec(kind: Any) -> tuple[_Parts, _Build]:
    names = [each.name for each in fields(kind)]

    is_simple = all(f.init and not f.kw_only for f in fields(kind))
    is_simple &= kind.__dataclass_params__.init and not hasattr(kind, "__post_init__")

    def build(row: list[Any]) -> Any:
        if is_simple:
            return kind(*row)
        record = object.__new__(kind)
        for name, value in zip(names, row, strict=True):
            object.__setattr__(record, name, value)
        return record

    return lambda record: [getattr(record, name) for name in names], build
