"""Filling in templates whose values may be partly unknown."""

import re
from collections.abc import Callable
from contextlib import suppress

from poollint.model.origin import Origin
from poollint.readers.clients.python.interpreter.operators import (
    MAX_ITEMS,
    computed,
    joined,
    listed,
)
from poollint.readers.clients.python.values import Const, Dict, Unknown, Value, plain

_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?([-\d.]*[sdirf%])")
_BRACE_FIELD = re.compile(r"\{\{|\}\}|\{(\w*)(?:!s)?:?([^{}]*)\}")


def with_format(value: Value, spec: str) -> Value:
    """What format(value, spec) gives."""
    if spec in ("", "s") or (spec == "d" and not isinstance(plain(value), float | bool)):
        return value
    with suppress(TypeError, ValueError, OverflowError):
        if plain(value) is not None and not re.search(r"\d{3}", spec):
            return computed(format(plain(value), spec), value.origin, value)
    return Unknown(origin=value.origin, trace=value.trace)


def percent(template: Const, given: Value, origin: Origin) -> Value:
    positional = iter(listed(given))

    def field(match: re.Match[str]) -> Value:
        if match[2] == "%":
            return Const("%")
        named = match[1] and isinstance(given, Dict) and given.get(match[1], Unknown())
        return with_format(named or next(positional, Unknown()), match[2].replace("i", "d"))

    return substituted(template, _PERCENT_FIELD, field, origin)


def formatted(template: Const, args: list[Value], keywords: Dict, origin: Origin) -> Value:
    numbered, positional = dict(enumerate(args)), iter(args)

    def field(match: re.Match[str]) -> Value:
        if match[1] is None:
            return Const(match[0][0])
        if match[1].isdecimal():
            value = numbered.get(int(match[1][:3]), Unknown())
        else:
            value = keywords.get(match[1], Unknown()) if match[1] else next(positional, Unknown())
        return with_format(value, match[2])

    return substituted(template, _BRACE_FIELD, field, origin)


def substituted(
    template: Const, pattern: re.Pattern[str], field: Callable[[re.Match[str]], Value], at: Origin
) -> Value:
    parts: list[Value] = []
    end = 0
    for match, _ in zip(pattern.finditer(template.value), range(MAX_ITEMS), strict=False):
        parts += [Const(template.value[end : match.start()]), field(match)]
        end = match.end()
    return joined([*parts, template.but(value=template.value[end:])], at)
