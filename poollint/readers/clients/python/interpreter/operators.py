"""Arithmetic, comparison and formatting on values that may be partly unknown."""

import ast
import posixpath
import re
from functools import lru_cache
from typing import Any

from poollint.evaluation import operators as scalars
from poollint.evaluation.limits import MAX_STRING
from poollint.evaluation.logic import agreed, negated, some
from poollint.model.origin import NOWHERE, Origin
from poollint.model.text import HOLE
from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.interpreter.doubts import cast_doubt
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import last_name
from poollint.readers.clients.python.interpreter.objects import (
    NAMED_TUPLE,
    Builtin,
    Class,
    Instance,
    Member,
)
from poollint.readers.clients.python.values import (
    CLEAN,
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
    shape_of,
    shaped,
    tested,
    trace_of,
    truth,
)

MAX_ITEMS = 2_000
_MAX_NUMBER = 10**15
OVERWRITABLE = Trace(assumed="settings that cannot be followed leave it as it is")

_WELL_KNOWN = r"builtins\.(?:str|int|float|bool|list|dict)|.*Pool|pathlib\.Path"
_is_well_known = lru_cache(maxsize=4096)(re.compile(_WELL_KNOWN).fullmatch)
_SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|",
    ast.BitXor: "^", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip
OUT_OF_ORDER = Trace(assumed="a list's items are where they seem to be")
_USED_UP = Trace(assumed="an iterator has not been used up")


def computed(result: object, origin: Origin, *parts: Value) -> Value:
    """A constant that was worked out from `parts`; unknown if `result` is None or too large."""
    trace = trace_of(parts)
    if result is None:
        return Unknown(origin=origin, trace=trace.holding(*parts))
    if isinstance(result, list | tuple) and len(result) <= MAX_ITEMS:
        items = (computed(item, origin, *parts) for item in result)
        return shaped(seq_of(items, form=type(result).__name__), trace.influence)
    fits = isinstance(result, int | float) and abs(result) < _MAX_NUMBER
    if fits or (isinstance(result, str) and len(result) <= MAX_STRING):
        return Const(result, origin=origin, trace=trace)
    return Unknown(origin=origin, trace=trace.holding(*parts))


def joined(parts: list[Value], origin: Origin) -> Value:
    texts = [as_string(part).value for part in parts]
    return computed("".join(texts) if sum(map(len, texts)) <= MAX_STRING else None, origin, *parts)


def binary(op: ast.operator, left: Value, right: Value, origin: Origin) -> Value:
    kinds = {type(value.value) for value in (left, right) if isinstance(value, Const)}
    if isinstance(op, ast.Div) and "path" in (left.kind, right.kind):
        return path_of([left, right], origin)
    if isinstance(op, ast.Add) and kinds == {str}:
        return joined([left, right], origin)
    if isinstance(op, ast.BitOr) and (isinstance(left, Dict) or isinstance(right, Dict)):
        made, added = items_of(left), items_of(right)
        if (rest := added.get(REST)) and (
            doubt := rest.trace if is_missing(rest) else OVERWRITABLE
        ):
            made = {key: value.traced(doubt) for key, value in made.items()}
        made |= {key: filled(value, made.get(key, MISSING)) for key, value in added.items()}
        return shaped(dict_of(made), shape_of(left).joined(shape_of(right)))
    if isinstance(op, ast.Add | ast.BitOr) and (isinstance(left, Seq) or isinstance(right, Seq)):
        both = concatenated([left, right], getattr(left, "form", "list"))
        return both if isinstance(op, ast.Add) else distinct(both)
    return computed(_on_scalars(op, left, right), origin, left, right)


def _on_scalars(op: ast.AST, left: Value, right: Value) -> scalars.Scalar | None:
    one, other = plain(left), plain(right)
    if one is None or other is None:
        return None
    return scalars.binary(scalars.PYTHON, _SIGNS.get(type(op), ""), one, other)


def path_of(parts: list[Value], origin: Origin) -> Value:
    path = posixpath.join("", *(as_string(part).value for part in parts))
    return computed(posixpath.normpath(path), origin, *parts).but(kind="path")


def items_of(value: Value) -> dict[Any, Value]:
    """What `**value` spreads."""
    if isinstance(value, Dict):
        items = {key: item.traced(value.trace) for key, item in value.table.items()}
        doubt = value.table.doubt_about(REST).joined(value.trace.influence)
        return {REST: MISSING.traced(doubt)} | items if doubt.assumed else items
    if truth(value) is False:
        return {}
    if isinstance(value, Unknown) and value.options:
        return items_of(
            one_of([dict_of(items_of(each)) for each in value.options], value.trace, True)
        )
    if isinstance(value, Seq) and not value.is_open:
        pairs = [elements(pair)[0] for pair in value.entries().values()]
        if all(len(pair) == 2 and plain(pair[0]) is not None for pair in pairs):
            items = {plain(key): item.traced(key.trace.influence) for key, item in pairs}
            doubt = trace_of(key for key, _ in pairs).influence.joined(shape_of(value))
            return items | ({REST: MISSING.traced(doubt)} if doubt.assumed else {})
    return {REST: Unknown(origin=value.origin, trace=value.trace.holding(value))}


def elements(value: Value) -> tuple[list[Value], Value | None]:
    """What iterating gives, and what stands for any further items."""
    if isinstance(value, Dict):
        keys = (as_value(key).traced(shape_of(value)) for key in value.entries())
        return list(keys), Unknown() if value.is_open else None
    if isinstance(value, Seq):
        found = list(value.entries().values())
        if value.table.unsure:
            first = min(key if isinstance(key, int) else 0 for key in value.table.unsure)
            doubt = shape_of(value)
            found[first:] = [item.traced(doubt) for item in found[first:]]
        if value.form == "iterator":
            value.table.mark_unsure(REST, _USED_UP)
        return found, value.table.get(REST)
    if isinstance(value, Instance) and value.kind == NAMED_TUPLE:
        return list(value.table.values()), None
    if isinstance(value, Class) and value.kind.startswith("enum."):
        return [each for each in value.table.values() if isinstance(each, Member)], None
    return [], Unknown(origin=value.origin, trace=value.trace.holding(value))


def key_of(value: Value) -> object:
    """What a dict keeps it under; REST if that cannot be told."""
    if isinstance(value, Class):
        return value.lineage[0]
    key = plain(value)
    return key if key is not None or is_none(value) else REST


def as_value(key: object) -> Value:
    return key if isinstance(key, Value) else Const(key)


def concatenated(parts: list[Value], form: str = "list") -> Seq:
    items: list[Value] = []
    rest, doubt = None, CLEAN
    for part in parts:
        doubt = doubt.joined(shape_of(part))
        found, more = elements(part)
        items += found
        doubt = doubt.joined(OUT_OF_ORDER) if rest and found else doubt
        rest = one_of([rest, more], CLEAN) if rest and more else rest or more
    made = seq_of(items[:MAX_ITEMS], Unknown() if len(items) > MAX_ITEMS else rest, form)
    return shaped(made, doubt)


def append(machine: Machine, target: Collection, items: list[Value], rest: Value | None) -> None:
    """`rest` stands for any further items."""
    table = target.table
    if items and REST in table:
        table.mark_unsure(REST, OUT_OF_ORDER)
    for item in items:
        position = len(table) - (REST in table)
        machine.store(table, position if position < MAX_ITEMS else REST, item)
    if rest:
        machine.store(table, REST, one_of([table.get(REST, rest), rest], CLEAN))
    if target.trace.assumed or target.trace.holds:
        cast_doubt(machine, [target], target.trace.assumed or OVERWRITABLE.assumed)


def distinct(value: Value) -> Seq:
    """What set() gives."""
    doubt, (found, rest) = shape_of(value), elements(value)
    keyed = {id(each) if plain(each) is None else (plain(each),): each for each in found}
    doubt = doubt.joined(trace_of(found).influence)
    if len(found) > 1 and any(isinstance(each, Unknown | Seq) for each in found):
        doubt = doubt.joined(OUT_OF_ORDER)
    return shaped(seq_of(keyed.values(), rest, "set"), doubt)


def compare(op: ast.cmpop, left: Value, right: Value, origin: Origin) -> Value:
    parts = [tested(left) if plain(right) == "" else left, right]
    parts += [each for side in (left, right) for each in options_of(side) if each is not side]
    is_search = isinstance(op, ast.In | ast.NotIn)
    for each in options_of(right) if is_search else ():
        if isinstance(each, Seq):
            parts += [Const(0, trace=shape_of(each)), *each.table.values()]
        elif isinstance(each, Dict):
            # Whether a key is there is as doubtful as its value.
            parts.append(each.get(key_of(left), MISSING))
    parts += [
        tested(side) for side in (left, right) if not is_search and isinstance(side, Collection)
    ]
    result = agreed(_compare(op, a, b) for a in options_of(left) for b in options_of(right))
    is_negated = isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn)
    return computed(negated(result) if is_negated else result, origin, *parts)


def _compare(op: ast.cmpop, left: Value, right: Value) -> bool | None:
    if isinstance(op, ast.In | ast.NotIn):
        return _contains(right, left)
    if type(op) in _SIGNS:
        result = _on_scalars(op, left, right)
        return None if result is None else bool(result)
    if isinstance(op, ast.Is | ast.IsNot) and not isinstance(left, Unknown):
        if isinstance(left, Collection | Instance) and not isinstance(right, Unknown):
            return same(left, right)
        if isinstance(plain(left), bool) != isinstance(plain(right), bool):
            return None if isinstance(right, Unknown) else False
    return equal(left, right)


def equal(left: Value, right: Value) -> bool | None:
    classes = [_well_known_class(left), _well_known_class(right)]
    if all(classes):
        return classes[0] == classes[1]
    for one, other in ((left, right), (right, left)):
        if isinstance(one, Unknown):
            # A library's class is never None.
            is_class = one.name[:1].isalpha() and last_name(one.name)[:1].isupper()
            is_class = is_class and not last_name(one.name).isupper() and "()" not in one.name
            return False if (is_class or any(classes)) and is_none(other) else None
        if isinstance(one, Instance) and one.cls and not is_none(other) and not same(one, other):
            # Only a plain object is equal to nothing but itself.
            makers = (cls.table.get("__init__") for cls in one.cls.lineage)
            has_fields = one.kind or any(isinstance(each, Builtin) for each in makers)
            if has_fields or any("__eq__" in cls.table for cls in one.cls.lineage):
                return None
        if isinstance(one, Member) and not isinstance(other, Member) and same(one, other):
            is_mixed = one.cls.kind != "enum.Enum" or len(one.cls.bases) > 1
            return True if is_mixed else None
        if isinstance(one, Const) and not one.complete:
            is_text = isinstance(other, Const) and isinstance(other.value, str) and other.value
            return fits(one.value, plain(other), "whole") if is_text else False
    if isinstance(left, Collection) and isinstance(right, Collection):
        return (
            None
            if None in (truth(left), truth(right)) or (truth(left) and truth(right))
            else truth(left) == truth(right)
            and getattr(left, "form", 0) == getattr(right, "form", 0)
        )
    return same(left, right)


def _well_known_class(value: Value) -> str:
    return last_name(value.name) if type(value) is Unknown and _is_well_known(value.name) else ""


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
        if (key := key_of(item)) is REST:
            return None if truth(container) is not False else False
        stored = container.get(key, MISSING)
        absent = {is_missing(option) for option in options_of(stored)}
        sure = len(absent) == 1 and (key in container.table or not container.is_open)
        return not absent.pop() if sure else None
    found, rest = elements(container)
    return some([*(equal(item, each) for each in found), None if rest else False])


def negation(value: Value, origin: Origin) -> Value:
    return computed(negated(truth(value)), origin, tested(value))


def sliced(value: Value, bounds: list[Value], origin: Origin) -> Value:
    if not all(is_none(bound) or isinstance(plain(bound), int) for bound in bounds):
        return computed(None, origin, value)
    start, stop, stride = (plain(bound) for bound in [*bounds, NONE, NONE][:3])
    part = slice(start, stop, stride or None)
    if isinstance(value, Seq) and not value.is_open:
        doubt = shape_of(value).joined(trace_of(bounds).influence)
        return shaped(seq_of(elements(value)[0][part], form=value.form), doubt)
    if isinstance(value, Const) and isinstance(value.value, str):
        cut = value.but(value=value.value[part] if value.complete else HOLE, literal=False)
        return cut.traced(trace_of(bounds).influence)
    return computed(None, origin, value)


def update(machine: Machine, target: Dict, source: Value) -> None:
    """dict.update. Keys that cannot be told may replace any that are there."""
    if isinstance(source, Unknown) and source.options:
        # As one dict, it knows which keys only some of them have.
        source = one_of(list(source.options), source.trace, to_read=True).traced(source.trace)
    added = items_of(source)
    if isinstance(added.get(REST), Unknown):
        added = {key: value.traced(OVERWRITABLE) for key, value in target.table.items()} | added
    elif isinstance(source, Environ):
        added |= {key: source.get(key, value) for key, value in target.entries().items()}
        added[REST] = MISSING.traced(Trace(assumed=source.env.doubt("the variable")))
    elif REST in added:
        doubt = added[REST].trace.influence
        added = {key: value.traced(doubt) for key, value in target.table.items()} | added
    for key, value in added.items():
        kept = target.table.get(key)
        machine.store(target.table, key, filled(value, kept) if kept else value)
    for key, doubt in (source.table.unsure or {}).items() if isinstance(source, Dict) else ():
        target.table.mark_unsure(key, doubt)
    cast_doubt(machine, target.trace.holds, target.trace.assumed or OVERWRITABLE.assumed)


def any_of(tests: list[Value]) -> Value:
    return computed(some(map(truth, tests)), NOWHERE, *map(tested, tests))


def all_of(tests: list[Value]) -> Value:
    return negation(any_of([negation(test, NOWHERE) for test in tests]), NOWHERE)


def unpacked(value: Value, starred: list[bool]) -> list[Value] | None:
    """A sequence shared out among targets, of which one may be starred. None if it cannot be."""
    doubt, (found, rest) = shape_of(value), elements(value)
    if True in starred and len(found) >= len(starred) - 1:
        start = starred.index(True)
        end = len(found) - (len(starred) - start - 1)
        found[start:end] = [shaped(seq_of(found[start:end]), doubt)]
    return found if len(found) == len(starred) and not rest else None


def listed(value: Value) -> list[Value]:
    """The items of an argument that takes one value or several."""
    return elements(value)[0] if isinstance(value, Seq) else [value]
