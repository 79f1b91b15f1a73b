"""Arithmetic, comparison and formatting on values that may be partly unknown."""

from __future__ import annotations

import ast
import operator
import posixpath
import re
from collections.abc import Callable, Iterable
from typing import Any

from poollint.model.origin import NOWHERE, Origin
from poollint.model.text import HOLE
from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import last_name
from poollint.readers.clients.python.interpreter.objects import NAMED_TUPLE, Class, Instance, Member
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    REST,
    Collection,
    Const,
    Dict,
    Seq,
    Trace,
    Unknown,
    Value,
    dict_of,
    filled,
    is_missing,
    is_none,
    one_of,
    options_of,
    plain,
    same,
    seq_of,
    trace_of,
    truth,
)

MAX_STRING = 100_000
MAX_ITEMS = 2_000
_MAX_NUMBER = 10**15
OVERWRITABLE = Trace(assumed="settings that cannot be followed leave it as it is")

_WELL_KNOWN = re.compile(r"builtins\.(?:str|int|float|bool|list|dict)|.*Pool|pathlib\.Path")
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, power: base**power if abs(power) <= 64 else None,
}
_ORDER: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def computed(result: object, origin: Origin, *parts: Value) -> Value:
    """A constant that was worked out from `parts`; unknown if `result` is None or too large."""
    trace = trace_of(parts)
    if isinstance(result, list | tuple) and len(result) <= MAX_ITEMS:
        return seq_of(computed(item, origin, *parts) for item in result)
    fits = isinstance(result, int | float) and abs(result) < _MAX_NUMBER
    if fits or (isinstance(result, str) and len(result) <= MAX_STRING):
        return Const(result, origin=origin, trace=trace)
    return Unknown(origin=origin, trace=trace)


def joined(parts: list[Value], origin: Origin) -> Value:
    texts = [as_string(part).value for part in parts]
    return computed("".join(texts) if sum(map(len, texts)) <= MAX_STRING else None, origin, *parts)


def binary(op: ast.operator, left: Value, right: Value, origin: Origin) -> Value:
    kinds = {type(value.value) for value in (left, right) if isinstance(value, Const)}
    if isinstance(op, ast.Div) and "path" in (left.kind, right.kind):
        return path_of([left, right], origin)
    if isinstance(op, ast.Add) and str in kinds:
        return joined([left, right], origin)
    if isinstance(op, ast.BitOr) and (isinstance(left, Dict) or isinstance(right, Dict)):
        return dict_of(items_of(left) | items_of(right))
    if isinstance(op, ast.Add | ast.BitOr) and (isinstance(left, Seq) or isinstance(right, Seq)):
        return concatenated([left, right])
    numbers = plain(left), plain(right)
    if type(op) in _ARITHMETIC and all(isinstance(number, int | float) for number in numbers):
        try:
            return computed(_ARITHMETIC[type(op)](*numbers), origin, left, right)
        except ArithmeticError:
            pass
    return computed(None, origin, left, right)


def path_of(parts: list[Value], origin: Origin) -> Value:
    path = posixpath.join("", *(as_string(part).value for part in parts))
    return computed(posixpath.normpath(path), origin, *parts).but(kind="path")


def items_of(value: Value) -> dict[Any, Value]:
    """What `**value` spreads."""
    if isinstance(value, Dict):
        return {key: item.traced(value.trace) for key, item in value.table.items()}
    if truth(value) is False:
        return {}
    if isinstance(value, Unknown) and value.options:
        return items_of(one_of([dict_of(items_of(each)) for each in value.options], value.trace))
    if isinstance(value, Seq) and not value.is_open:
        pairs = [elements(pair)[0] for pair in value.entries().values()]
        if all(len(pair) == 2 and plain(pair[0]) is not None for pair in pairs):
            return {plain(key): item for key, item in pairs}
    return {REST: Unknown(origin=value.origin, trace=value.trace)}


def elements(value: Value) -> tuple[list[Value], Value | None]:
    """What iterating gives, and what stands for any further items."""
    if isinstance(value, Dict):
        return [Const(key) for key in value.entries()], Unknown() if value.is_open else None
    if isinstance(value, Seq):
        return list(value.entries().values()), value.table.get(REST)
    if isinstance(value, Instance) and value.kind == NAMED_TUPLE:
        return list(value.table.values()), None
    if isinstance(value, Class) and value.kind.startswith("enum."):
        return [each for each in value.table.values() if isinstance(each, Member)], None
    return [], Unknown(origin=value.origin, trace=value.trace)


def concatenated(parts: list[Value]) -> Seq:
    spread = [elements(part) for part in parts]
    items = [item for found, _ in spread for item in found]
    rest = next((rest for _, rest in spread if rest), None)
    return seq_of(items[:MAX_ITEMS], Unknown() if len(items) > MAX_ITEMS else rest)


def distinct(value: Value) -> Seq:
    """What set() gives."""
    found, rest = elements(value)
    keyed = {id(each) if plain(each) is None else (plain(each),): each for each in found}
    return seq_of(keyed.values(), rest)


def compare(op: ast.cmpop, left: Value, right: Value, origin: Origin) -> Value:
    results = {_compare(op, one, other) for one in options_of(left) for other in options_of(right)}
    parts = [left, right]
    if isinstance(op, ast.In | ast.NotIn) and isinstance(right, Dict):
        # Whether a key is there is as doubtful as its value.
        parts.append(right.get(plain(left), MISSING))
    negated = isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn)
    result = results.pop() if len(results) == 1 else None
    return computed(None if result is None else result != negated, origin, *parts)


def _compare(op: ast.cmpop, left: Value, right: Value) -> bool | None:
    if isinstance(op, ast.In | ast.NotIn):
        return _contains(right, left)
    if type(op) not in _ORDER:
        return equal(left, right)
    numbers = plain(left), plain(right)
    comparable = all(isinstance(number, int | float) for number in numbers)
    return bool(_ORDER[type(op)](*numbers)) if comparable else None


def equal(left: Value, right: Value) -> bool | None:
    classes = [_well_known_class(left), _well_known_class(right)]
    if all(classes):
        return classes[0] == classes[1]
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Unknown):
            # A library's class is never None.
            is_class = one.name[:1].isalpha() and last_name(one.name)[:1].isupper()
            return False if (is_class or any(classes)) and is_none(other) else None
        if isinstance(one, Const) and not one.complete:
            is_text = isinstance(other, Const) and isinstance(other.value, str) and other.value
            return fits(one.value, plain(other), "whole") if is_text else False
    if isinstance(left, Collection) and isinstance(right, Collection):
        return (
            None
            if truth(left) is not False and truth(right) is not False
            else truth(left) == truth(right)
        )
    return same(left, right)


def _well_known_class(value: Value) -> str:
    match = _WELL_KNOWN.fullmatch(value.name) if isinstance(value, Unknown) else None
    return last_name(match[0]) if match else ""


def fits(text: str, part: str | None, where: str) -> bool | None:
    """Whether a text with holes is `part`, or has it at its "start", "end" or "anywhere"."""
    if part is None:
        return None
    head, tail = text.partition(HOLE)[0], text.rpartition(HOLE)[2]
    if {"start": head.startswith(part), "end": tail.endswith(part), "anywhere": part in text}.get(
        where
    ):
        return True
    # A URL that is kept in a Secret is taken to be a server's, and to be well formed.
    if re.search("sqlite|:memory:", part) or HOLE not in text:
        return False
    if where in ("start", "whole") and not part.startswith(head):
        return False
    return False if where in ("end", "whole") and not part.endswith(tail) else None


def _contains(container: Value, item: Value) -> bool | None:
    if isinstance(container, Const) and isinstance(container.value, str):
        return fits(
            container.value, plain(item) if isinstance(plain(item), str) else None, "anywhere"
        )
    if isinstance(container, Dict):
        if plain(item) is None and not is_none(item):
            return None if truth(container) is not False else False
        stored = container.get(plain(item), MISSING)
        absent = {is_missing(option) for option in options_of(stored)}
        sure = len(absent) == 1 and (plain(item) in container.table or not container.is_open)
        return not absent.pop() if sure else None
    found, rest = elements(container)
    return some([*(equal(item, each) for each in found), None if rest else False])


def negation(value: Value, origin: Origin) -> Value:
    taken = truth(value)
    return computed(None if taken is None else not taken, origin, value)


def sliced(value: Value, bounds: list[Value], origin: Origin) -> Value:
    if not all(is_none(bound) or isinstance(plain(bound), int) for bound in bounds):
        return computed(None, origin, value)
    start, stop, stride = (plain(bound) for bound in [*bounds, NONE, NONE][:3])
    part = slice(start, stop, stride or None)
    if isinstance(value, Seq) and not value.is_open:
        return seq_of(elements(value)[0][part])
    if isinstance(value, Const) and isinstance(value.value, str):
        return value.but(value=value.value[part] if value.complete else HOLE, literal=False)
    return computed(None, origin, value)


def update(machine: Machine, target: Dict, source: Value) -> None:
    """dict.update. Keys that cannot be told may replace any that are there."""
    added = items_of(source)
    if isinstance(added.get(REST), Unknown):
        added = {key: value.traced(OVERWRITABLE) for key, value in target.table.items()} | added
    elif isinstance(source, Environ):
        added |= {key: source.get(key, value) for key, value in target.entries().items()}
        added[REST] = MISSING.traced(Trace(assumed=source.env.doubt("the variable")))
    elif source.trace.assumed:
        added = {REST: MISSING.traced(source.trace.influence)} | added
    for key, value in added.items():
        kept = target.table.get(key)
        machine.store(target.table, key, filled(value, kept) if kept else value)


def any_of(tests: list[Value]) -> Value:
    return computed(some(map(truth, tests)), NOWHERE, *tests)


def all_of(tests: list[Value]) -> Value:
    return negation(any_of([negation(test, NOWHERE) for test in tests]), NOWHERE)


def some(answers: Iterable[bool | None]) -> bool | None:
    """any(), where None is an answer that cannot be told."""
    found = set(answers)
    return True if True in found else None if None in found else False


def unpacked(value: Value, starred: list[bool]) -> list[Value] | None:
    """A sequence shared out among targets, of which one may be starred. None if it cannot be."""
    found, rest = elements(value)
    if True in starred and len(found) >= len(starred) - 1:
        start = starred.index(True)
        end = len(found) - (len(starred) - start - 1)
        found[start:end] = [seq_of(found[start:end])]
    return found if len(found) == len(starred) and not rest else None


def listed(value: Value) -> list[Value]:
    """The items of an argument that takes one value or several."""
    return elements(value)[0] if isinstance(value, Seq) else [value]
