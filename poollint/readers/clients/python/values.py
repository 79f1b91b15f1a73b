"""What an expression may evaluate to, and how far that can be trusted."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from poollint.model.origin import NOWHERE, Origin
from poollint.model.text import HOLE, Gap
from poollint.parsing.urls import is_embedded

MAX_OPTIONS = 8
MAX_NESTED_ITEMS = 20_000  # shared out among the levels, when a whole structure is gone through
clock = itertools.count()


class Guess(NamedTuple):
    """A default that was taken for a variable which an unreadable source may set."""

    default: object
    gap: Gap


class Trace(NamedTuple):
    """What a value hands on to everything that is computed from it."""

    gaps: tuple[Gap, ...] = ()
    assumed: str = ""
    secret: bool = False
    reads: frozenset[str] = frozenset()  # environment variables
    guesses: tuple[Guess, ...] = ()

    def joined(self, other: Trace) -> Trace:
        if other is CLEAN or self is CLEAN or self is other:
            return other if self is CLEAN else self
        return Trace(
            _union(self.gaps, other.gaps),
            self.assumed or other.assumed,
            self.secret or other.secret,
            self.reads | other.reads,
            _union(self.guesses, other.guesses),
        )

    @property
    def influence(self) -> Trace:
        """What passes to a value that this one only chose, and is no part of."""
        if self.gaps or self.secret:
            return Trace((), self.assumed, False, self.reads, self.guesses)
        return self


CLEAN = Trace()


def _union(one: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[Any, ...]:
    return one if not other or one is other else tuple(dict.fromkeys(one + other))


def trace_of(values: Iterable[Value]) -> Trace:
    trace = CLEAN
    for value in values:
        trace = trace.joined(value.trace)
    return trace


class Table(dict[Any, "Value"]):
    """Variables, attributes or items. Its age tells whether a branch must undo a write to it."""

    __slots__ = ("born",)

    def __init__(self, entries: Mapping[Any, Value] | Iterable[tuple[Any, Value]] = ()) -> None:
        if entries:
            self.update(entries)
        self.born = next(clock)


class Items(Table):
    """The table of a collection, where it matters that a key is absent."""

    __slots__ = ()


@dataclass(eq=False, repr=False, kw_only=True)
class Value:
    origin: Origin = NOWHERE
    trace: Trace = CLEAN
    kind: str = ""  # the prefix of its methods in the table of models

    @property
    def may_be_false(self) -> bool:
        return False

    def but(self, **changes: Any) -> Self:
        changed = object.__new__(type(self))
        changed.__dict__ = self.__dict__ | changes
        return changed

    def traced(self, trace: Trace) -> Value:
        return self if trace is CLEAN else self.but(trace=self.trace.joined(trace))


@dataclass(eq=False, repr=False)
class Const(Value):
    """None, a truth value, a number, or a string that may have holes."""

    value: Any
    literal: bool = False  # its origin holds just this value
    variable: str = ""  # the environment variable that it is, or would be if that were set
    fallback: Any = None

    def traced(self, trace: Trace) -> Value:
        # SQLite as a default is for laptops: the source that cannot be read names a server.
        if trace.guesses and isinstance(self.value, str) and is_embedded(self.value):
            return hole(trace.guesses[0].gap, self.origin)
        return super().traced(trace)

    @property
    def complete(self) -> bool:
        return not (isinstance(self.value, str) and HOLE in self.value)


@dataclass(eq=False, repr=False)
class Unknown(Value):
    """Anything from outside the source, or one of several options."""

    name: str = ""  # how it was got, such as "httpx.Client().get"
    options: tuple[Value, ...] = ()
    table: Table | None = None  # attributes that the code set on it


NONE = Const(None)
MISSING = Const(object())  # stands for an item on a path that never sets it
REST = object()  # the key of whatever else a collection may hold


@dataclass(eq=False, repr=False)
class Collection(Value):
    table: Table = field(default_factory=Items)

    def get(self, key: object, default: Value = NONE) -> Value:
        found = self.table.get(key) or self.table.get(REST)
        value = filled(found, default) if found else default
        return value if self.trace is CLEAN else value.traced(self.trace)

    def entries(self) -> dict[Any, Value]:
        """The items that are, or may be, there."""
        found = {key: _present(value) for key, value in self.table.items() if key is not REST}
        return {key: value.traced(self.trace) for key, value in found.items() if value}

    @property
    def is_open(self) -> bool:
        return not is_missing(self.table.get(REST, MISSING))


@dataclass(eq=False, repr=False, kw_only=True)
class Dict(Collection):
    kind: str = "dict"


@dataclass(eq=False, repr=False, kw_only=True)
class Seq(Collection):
    """A list, tuple or set, keyed by position."""

    kind: str = "list"


def dict_of(entries: Mapping[Any, Value], origin: Origin = NOWHERE) -> Dict:
    return Dict(Items(entries), origin=origin)


def seq_of(values: Iterable[Value], rest: Value | None = None) -> Seq:
    seq = Seq(Items(enumerate(values)))
    if rest:
        seq.table[REST] = rest
    return seq


def is_missing(value: Value) -> bool:
    return isinstance(value, Const) and value.value is MISSING.value


def is_none(value: Value) -> bool:
    return isinstance(value, Const) and value.value is None


def plain(value: Value | None) -> Any:
    """The Python value of a constant that has no holes, else None."""
    if isinstance(value, Const) and value.complete and value.value is not MISSING.value:
        return value.value
    return None


def string(value: Value | None) -> str:
    found = plain(value)
    return found if isinstance(found, str) else ""


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Unknown) and value.options else (value,)


def filled(value: Value, default: Value) -> Value:
    """The value, with `default` on the paths where it is missing."""
    if is_missing(value):
        return default.traced(value.trace)
    if isinstance(value, Unknown) and any(map(is_missing, value.options)):
        return one_of([default if is_missing(o) else o for o in value.options], value.trace)
    return value


def _present(value: Value) -> Value | None:
    options = options_of(value)
    there = [option for option in options if not is_missing(option)]
    return value if len(there) == len(options) else one_of(there, value.trace) if there else None


def hole(gap: Gap, origin: Origin = NOWHERE) -> Const:
    return Const(HOLE, origin=origin, trace=Trace((gap,)))


def unknown_because(why: str, origin: Origin = NOWHERE) -> Unknown:
    return Unknown(origin=origin, trace=Trace((Gap(why),)))


def truth(value: Value) -> bool | None:
    """None if it cannot be told. Text that cannot be read is taken not to be empty."""
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Collection):
        items = (item for key, item in value.table.items() if key is not REST)
        return True if not all(map(is_missing, items)) else None if value.is_open else False
    if isinstance(value, Unknown):
        truths = {truth(option) for option in value.options}
        return truths.pop() if len(truths) == 1 else None
    return None if value.may_be_false else True


def same(one: Value, other: Value) -> bool:
    if isinstance(one, Const) and isinstance(other, Const):
        return bool(one.value == other.value)
    if isinstance(one, Unknown) and isinstance(other, Unknown) and one.name:
        return one.name == other.name
    table = getattr(one, "table", None)
    return one is other or (table is not None and table is getattr(other, "table", None))


def merge(
    one: Value, other: Value, condition: Trace, presumed: bool = False, room: int = MAX_NESTED_ITEMS
) -> Value:
    """The value after a branch. With `presumed`, `one` is right unless an assumption fails."""
    if same(one, other):
        return one if one is other else one.traced(other.trace)
    fits = one.kind == other.kind == "dict" and len(getattr(one, "table", ())) < room
    if fits and isinstance(one, Dict) and isinstance(other, Dict):
        keys, merged = dict.fromkeys([*one.table, *other.table]), Dict(origin=one.origin)
        for key in keys:
            pair = one.get(key, MISSING), other.get(key, MISSING)
            merged.table[key] = merge(*pair, condition, presumed, room // len(keys))
        return merged
    if presumed:
        return one.traced(condition.influence)
    for value, rival in ((one, other), (other, one)):
        # An object that is made on one path only is the one that later code goes on to use.
        if is_none(rival) and not isinstance(value, Const | Unknown | Collection):
            return value
    trace = one.trace.joined(other.trace).joined(condition)
    if isinstance(one, Const) and isinstance(other, Const) and _are_urls(one.value, other.value):
        return Const(_shared(one.value, other.value), origin=one.origin, trace=trace)
    options: list[Value] = []
    for option in (*options_of(one), *options_of(other)):
        if not any(same(option, seen) for seen in options):
            options.append(option)
    kept = tuple(options) if len(options) <= MAX_OPTIONS else ()
    return Unknown(options=kept, origin=one.origin, trace=trace)


def one_of(values: list[Value], condition: Trace) -> Value:
    merged = values[0]
    for value in values[1:]:
        merged = merge(merged, value, condition)
    return merged


def _are_urls(*values: object) -> bool:
    return all(isinstance(value, str) and ("://" in value or HOLE in value) for value in values)


def _shared(one: str, other: str) -> str:
    """What two URLs have in common at each end, with a hole between."""
    head = _common_start(one, other)
    tail = _common_start(one[len(head) :][::-1], other[len(head) :][::-1])[::-1]
    return head + HOLE + tail


def _common_start(one: str, other: str) -> str:
    agreeing = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return "".join(character for character, _ in agreeing)
