"""Terraform's values, and the few functions and operators that settings are commonly built with."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from typing import NamedTuple, TypeAlias

from poollint.evaluation import operators
from poollint.evaluation.operators import HCL, Scalar
from poollint.model.origin import Origin
from poollint.model.text import Gap, Text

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


# Numbers and booleans are text too, and None is null. What cannot be followed is a hole.
Value: TypeAlias = "Text | list[Value] | dict[str, Value] | Body | Attribute | None"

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
        value = found or Text.unknown(Gap(f"{block.address}.{name} is not in sight"), block.origin)
    return None


def assuming(value: Value, why: str) -> Value:
    if why and isinstance(value, Text):
        return Text(value.value, value.origin, value.name, value.gaps, value.assumed or why)
    if why and isinstance(value, list):
        return [assuming(item, why) for item in value]
    if why and isinstance(value, dict):
        return {key: assuming(item, why) for key, item in value.items()}
    return value


def operate(sign: str, sides: list[Value]) -> str | None:
    """A number has one spelling, so equal numbers are equal texts."""
    values = [side.value for side in sides if isinstance(side, Text) and side.complete]
    result: Scalar | None = None
    if sign in ("==", "!=") and len(values) + sides.count(None) == 2:
        result = (len(values) != 1 and len(set(values)) < 2) == (sign == "==")
    elif len(values) < len(sides):
        return None
    elif sign in ("&&", "||", "!") and {*values} <= {"true", "false"}:
        result = (any if sign == "||" else all)(each == "true" for each in values) != (sign == "!")
    elif sign.isalpha():
        result = operators.function(HCL, sign, values)
    elif len(values) == 1:
        result = operators.unary(HCL, sign, values[0])
    else:
        result = operators.binary(HCL, sign, *values)
    return None if result is None else operators.text(HCL, result)


def as_number(written: Text) -> Text:
    return written.with_value(operate("+", [written]) or written.value)


def call(function: str, arguments: list[Value]) -> Value:
    first = resolved(arguments[0]) if arguments else None
    lists = [each for each in arguments if isinstance(each, list)]
    maps = [each for each in arguments if isinstance(each, dict)]
    if function in ("max", "min", "abs", "ceil", "floor", "pow") and isinstance(first, Text):
        sides = [resolved(each) for each in arguments]
        result, texts = operate(function, sides), filter(None, map(text, sides))
        return Text.built(result, first.origin, list(texts), first.name) if result else None
    if function == "tonumber" and isinstance(first, Text):
        return as_number(first)
    if function in ("tostring", "toset", "tolist", "tomap"):
        return first
    if function in ("try", "coalesce"):
        return next((each for each in arguments if each and (word(each) or not text(each))), None)
    if function == "lower" and isinstance(first, Text):
        return first.with_value(first.value.lower())
    if function in ("format", "join") and isinstance(first, Text):
        return _spelt(function, first, arguments[1:])
    if function == "lookup" and isinstance(first, dict) and len(arguments) > 1:
        key = text(arguments[1])
        fallback = arguments[2] if len(arguments) > 2 else None
        return (
            assuming(first.get(key.value, fallback), key.assumed) if key and key.complete else None
        )
    if function == "concat" and len(lists) == len(arguments) and sum(map(len, lists)) <= MAX_ITEMS:
        return [item for each in lists for item in each]
    if function == "merge" and len(maps) == len(arguments):
        return {key: item for each in maps for key, item in each.items()}
    return None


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
