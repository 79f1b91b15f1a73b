"""Terraform's values, and the few functions and operators that settings are commonly built with."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from poollint.evaluation import texts
from poollint.evaluation.operators import HCL
from poollint.evaluation.texts import Boolean, Number
from poollint.model.finding import InputError
from poollint.model.origin import Origin
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.yaml import load_mapping

MAX_REFERENCES = 10
MAX_ITEMS = 1000
MAX_TEXT = 4096


class Body(ABC):
    """A block, whose attributes are evaluated only when they are asked for."""

    address: str

    @property
    @abstractmethod
    def origin(self) -> Origin: ...

    @abstractmethod
    def get(self, name: str) -> Value: ...


class Attribute(NamedTuple):
    """Of another block. It is kept as a reference, since most are only known once applied."""

    block: Body
    name: str


# A Number and a Boolean are Texts too, and None is null. What cannot be followed is a hole.
Value: TypeAlias = "Text | list[Value] | dict[str, Value] | Body | Attribute | None"

_TYPES = {"string": Text, "number": Number, "bool": Boolean}
_HOSTS = (
    *("address", "endpoint", "private_ip_address", "public_ip_address", "first_ip_address"),
    *("db_instance_address", "db_instance_endpoint", "cluster_endpoint", "connection_name"),
    "instance_connection_name",
)
_NAMES = ("identifier", "cluster_identifier", "name")


def member(value: Value, key: str) -> Value:
    value = resolved(value)
    if isinstance(value, Body):
        return value.get(key)
    if isinstance(value, list):
        return value[int(key)] if key.isdecimal() and int(key) < len(value) else None
    return value.get(key) if isinstance(value, dict) else value


def text(value: Value, *keys: str) -> Text | None:
    for key in keys:
        value = member(value, key)
    value = resolved(value)
    return value if isinstance(value, Text) else None


def word(value: Value, *keys: str) -> str:
    found = text(value, *keys)
    return found.value if found else ""


def elements(value: Value) -> list[Value]:
    """Of a list or a map. One that cannot be followed is its own only element."""
    value = resolved(value)
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else [value] if value else []


def resolved(value: Value) -> Value:
    for _ in range(MAX_REFERENCES):
        if not isinstance(value, Attribute):
            return value
        block, name = value
        names = _NAMES if name == "id" else (name,)
        found = next(filter(None, map(block.get, names)), None)
        if not found and name in _HOSTS:
            return Text(stand_in_host(block), block.origin)
        if not found and name.endswith("reader_endpoint"):
            return Text(f"reader.{stand_in_host(block)}", block.origin)
        value = found or Text.unknown(Gap(f"{block.address}.{name} is not in sight"), block.origin)
    return None


def stand_in_host(block: Body) -> str:
    """For an address that is only known once applied. As a Service's, it is one cluster's own."""
    return re.sub(r"[\W_]+", "-", block.address.lower()).strip("-") + ".terraform"


def assuming(value: Value, why: str) -> Value:
    if why and isinstance(value, Text):
        return texts.assuming(value, why)
    if why and isinstance(value, list):
        return [assuming(item, why) for item in value]
    if why and isinstance(value, dict):
        return {key: assuming(item, why) for key, item in value.items()}
    return value


def operate(sign: str, sides: list[Value], origin: Origin, name: str) -> Text | None:
    given = [side for side in map(resolved, sides) if isinstance(side, Text)]
    if sign in ("==", "!=") and None in sides:
        is_told = all(each.complete for each in given) and len(given) + sides.count(None) == 2
        result = bool(given) == (sign == "!=")
        return texts.worked_out(HCL, result, origin, given, name) if is_told else None
    if len(set(map(type, given))) > 1 and any(isinstance(side, Attribute) for side in sides):
        # The provider converts what a resource is given to a type that is not in sight.
        given = [texts.typed(Text, each) for each in given]
    return texts.operate(HCL, sign, given, origin, name) if len(given) == len(sides) else None


def converted(value: Text, type: str) -> Text:
    """To a string, a number or a bool. A number has one spelling."""
    made = texts.typed(_TYPES[type], value)
    return (type == "number" and texts.operate(HCL, "+", [made], made.origin, made.name)) or made


def call(function: str, arguments: list[Value]) -> Value:
    first = resolved(arguments[0]) if arguments else None
    if function in ("max", "min", "abs", "ceil", "floor", "pow") and isinstance(first, Text):
        return operate(function, arguments, first.origin, first.name)
    if function.removeprefix("to") in _TYPES and isinstance(first, Text):
        return converted(first, function.removeprefix("to"))
    if function in ("toset", "tolist", "tomap", "sensitive", "nonsensitive"):
        return first
    if function in ("yamlencode", "jsonencode"):  # only what would decode it again takes the result
        return None if isinstance(first, Text) else first
    if function in ("yamldecode", "jsondecode") and isinstance(first, Text):
        with suppress(InputError):
            return _decoded(load_mapping(first.value.encode(), "") or HOLE, first)
    if function in ("try", "coalesce"):
        return next((each for each in arguments if each and (word(each) or not text(each))), None)
    if function == "lower" and isinstance(first, Text):
        return first.with_value(first.value.lower())
    if function in ("format", "join") and isinstance(first, Text):
        return _spelt(function, first, arguments[1:])
    return _on_collections(function, first, arguments)


def _on_collections(function: str, first: Value, arguments: list[Value]) -> Value:
    lists = [each for each in arguments if isinstance(each, list)]
    maps = [each for each in arguments if isinstance(each, dict)]
    if function == "lookup" and isinstance(first, dict) and len(arguments) > 1:
        key, fallback = text(arguments[1]), arguments[2] if arguments[2:] else None
        if key and key.complete:
            return assuming(first.get(key.value, fallback), key.assumed)
    if function == "concat" and len(lists) == len(arguments) and sum(map(len, lists)) <= MAX_ITEMS:
        return [item for each in lists for item in each]
    if function in ("one", "element") and isinstance(first, list) and first:
        index = word(arguments[1]) if arguments[1:] else "0"
        return first[int(index) % len(first)] if index.isdecimal() else None
    if function == "flatten":
        return _flattened(first)
    if function == "merge" and len(maps) == len(arguments):
        return {key: item for each in maps for key, item in each.items()}
    return None


def _flattened(value: Value) -> list[Value] | None:
    if not isinstance(value, list):
        return None
    flat: list[Value] = []
    for each in value:
        inner = _flattened(each) if isinstance(each, list) else [each]
        if inner is None or len(flat := flat + inner) > MAX_ITEMS:
            return None
    return flat


def _decoded(data: object, whole: Text) -> Value:
    if isinstance(data, dict):
        return {str(key): _decoded(each, whole) for key, each in data.items()}
    if isinstance(data, list):
        return [_decoded(each, whole) for each in data]
    if isinstance(data, bool | int | float):
        kind = "bool" if isinstance(data, bool) else "number"
        return converted(Text(str(data).lower(), whole.origin, assumed=whole.assumed), kind)
    return None if data is None else whole.with_value(str(data))


def _spelt(function: str, pattern: Text, arguments: list[Value]) -> Text | None:
    given = elements(arguments[0]) if function == "join" and arguments else arguments
    parts = [part for part in map(text, given) if part]
    if function == "join":
        between = ["", *[pattern.value] * (len(parts) - 1), ""]
    else:
        between = re.split("%[sdv]", pattern.value)
    if not len(given) == len(parts) == len(between) - 1 or "%" in "".join(between):
        return None
    value = "".join(gap + part.value for gap, part in zip(between, parts, strict=False))
    value += between[-1]
    too_long = len(value) > MAX_TEXT
    return None if too_long else Text.built(value, pattern.origin, [pattern, *parts])
