"""What an expression may evaluate to, and how far that can be trusted."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeVar

from poollint.evaluation.limits import MAX_OPTIONS
from poollint.evaluation.logic import agreed
from poollint.model.origin import NOWHERE, Origin
from poollint.model.text import HOLE, Gap
from poollint.parsing.urls import is_embedded

MAX_NESTED_ITEMS = 20_000  # shared out among the levels, when a whole structure is gone through
# What a process needs in order to connect at all: were it empty, there would be nothing to count.
_GIVEN = re.compile(r"(?i)^(?!.*(?:REPLICA|READ)).*(?:URL|URI|DSN|HOST|PORT|NAME|USER|PASS|PWD)")
clock = itertools.count()
REST = object()  # the key of whatever else a collection may hold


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
    holds: tuple[Value, ...] = ()  # objects that it may be, or be a part of

    def joined(self, other: Trace) -> Trace:
        if other is CLEAN or self is CLEAN or self is other:
            return other if self is CLEAN else self
        gaps, assumed, secret, reads, guesses, holds = other
        both = (
            _union(self.gaps, gaps) if gaps else self.gaps,
            self.assumed or assumed,
            self.secret or secret,
            self.reads | reads if reads else self.reads,
            _union(self.guesses, guesses) if guesses else self.guesses,
            _union(self.holds, holds) if holds else self.holds,
        )
        return tuple.__new__(Trace, both)

    def holding(self, *values: Value) -> Trace:
        objects = tuple([each for each in values if type(each) is not Const and is_mutable(each)])
        return tuple.__new__(Trace, (*self[:-1], _union(self.holds, objects))) if objects else self

    @property
    def influence(self) -> Trace:
        """What passes to a value that this one only chose, and is no part of."""
        if self.gaps or self.secret or self.holds:
            is_clean = not (self.assumed or self.reads or self.guesses)
            return CLEAN if is_clean else Trace((), self.assumed, False, self.reads, self.guesses)
        return self


CLEAN = Trace()
UNDECIDED = Trace(assumed="a branch is taken that cannot be told")


def _union(one: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[Any, ...]:
    return one if not other or one is other else tuple(dict.fromkeys(one + other))


def trace_of(values: Iterable[Value]) -> Trace:
    trace = CLEAN
    for value in values:
        if value.trace is not CLEAN:
            trace = trace.joined(value.trace)
    return trace


class Table(dict[Any, "Value"]):
    """Variables, attributes or items. Its age tells whether a branch must undo a write to it."""

    __slots__ = ("born", "unsure")

    def __init__(self, entries: Mapping[Any, Value] | Iterable[tuple[Any, Value]] = ()) -> None:
        if entries:
            self.update(entries)
        self.born = next(clock)
        self.unsure: dict[object, Trace] | None = None  # keys that may be there or not; REST is any

    def mark_unsure(self, key: object, doubt: Trace) -> None:
        if doubt.assumed:
            self.unsure = self.unsure or {}
            self.unsure.setdefault(key, doubt)

    def doubt_about(self, key: object) -> Trace:
        return (self.unsure.get(key) or self.unsure.get(REST) or CLEAN) if self.unsure else CLEAN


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
        return self if trace is CLEAN else super().traced(trace)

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


@dataclass(eq=False, repr=False)
class Collection(Value):
    table: Table = field(default_factory=Items)

    def get(self, key: object, default: Value = NONE) -> Value:
        found = self.table.get(key) or self.table.get(REST)
        value = filled(found, default) if found else default
        return value if self.trace is CLEAN else value.traced(self.trace)

    def entries(self) -> dict[Any, Value]:
        """The items that are, or may be, there."""
        found = {k: v for k, item in self.table.items() if k is not REST and (v := _present(item))}
        return found if self.trace is CLEAN else {k: v.traced(self.trace) for k, v in found.items()}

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
    form: str = "list"  # or "tuple", "set" or "iterator"

    def entries(self) -> dict[Any, Value]:
        # A branch that is undone puts items back in any order.
        return dict(sorted(super().entries().items()))


Shaped = TypeVar("Shaped", bound=Collection)


def dict_of(entries: Mapping[Any, Value], origin: Origin = NOWHERE) -> Dict:
    return Dict(Items(entries), origin=origin)


def seq_of(values: Iterable[Value], rest: Value | None = None, form: str = "list") -> Seq:
    seq = Seq(Items(enumerate(values)), form=form)
    if rest:
        seq.table[REST] = rest
    return seq


def is_mutable(value: Value) -> bool:
    if type(value) is Unknown:
        return bool(value.options) and any(map(is_mutable, value.options))
    return hasattr(value, "table") and value.kind != "handle"


def shape_of(value: Value) -> Trace:
    """The doubt about which items a collection has, and in what order."""
    if not isinstance(value, Collection):
        return CLEAN
    doubt = value.trace.influence if value.trace.assumed else CLEAN
    if isinstance(value, Dict) and (rest := dict.get(value.table, REST)) and rest.trace.assumed:
        return doubt.joined(rest.trace.influence)
    return doubt.joined(next(iter(value.table.unsure.values()))) if value.table.unsure else doubt


def shaped(value: Shaped, doubt: Trace) -> Shaped:
    """A new collection, which has the items that it has only as far as `doubt` allows."""
    value.table.mark_unsure(REST, doubt)
    return value


def tested(value: Value) -> Value:
    """The value, with any doubt about whether it is empty."""
    if isinstance(value, Const):
        is_setting = value.value == HOLE and value.variable and not _GIVEN.search(value.variable)
        return (
            value.traced(Trace(assumed=f"{value.variable} is not empty")) if is_setting else value
        )
    if isinstance(value, Unknown) and value.options:
        return value.traced(trace_of(map(tested, value.options)).influence)
    if isinstance(value, Collection) and (doubt := shape_of(value)).assumed:
        keys = (key for key, item in value.table.items() if not is_missing(item))
        return (
            value.traced(doubt) if all(value.table.doubt_about(k).assumed for k in keys) else value
        )
    return value


def is_missing(value: Value) -> bool:
    return isinstance(value, Const) and value.value is MISSING.value


def is_none(value: Value) -> bool:
    return isinstance(value, Const) and value.value is None


def plain(value: Value | None) -> Any:
    """The Python value of a constant that has no holes, else None."""
    if not isinstance(value, Const) or (found := value.value) is MISSING.value:
        return None
    return None if isinstance(found, str) and HOLE in found else found


def string(value: Value | None) -> str:
    found = plain(value)
    return found if isinstance(found, str) else ""


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Unknown and value.options else (value,)


def filled(value: Value, default: Value) -> Value:
    """The value, with `default` on the paths where it is missing."""
    if is_missing(value):
        return default.traced(value.trace)
    if isinstance(value, Unknown) and any(map(is_missing, value.options)):
        return one_of([default if is_missing(o) else o for o in value.options], value.trace)
    return value


def _present(value: Value) -> Value | None:
    if not (type(value) is Unknown and value.options):
        return None if type(value) is Const and value.value is MISSING.value else value
    options = value.options
    there = [option for option in options if not is_missing(option)]
    return value if len(there) == len(options) else one_of(there, value.trace) if there else None


def hole(gap: Gap, origin: Origin = NOWHERE) -> Const:
    return Const(HOLE, origin=origin, trace=Trace((gap,)))


def unknown_because(why: str, origin: Origin = NOWHERE) -> Unknown:
    return Unknown(origin=origin, trace=Trace((Gap(why),)))


def truth(value: Value) -> bool | None:
    """None if it cannot be told. `tested` gives the doubt about the answer."""
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Collection):
        items = (item for key, item in value.table.items() if key is not REST)
        return True if not all(map(is_missing, items)) else None if value.is_open else False
    if isinstance(value, Unknown):
        return agreed(map(truth, value.options)) if value.options else None
    return None if value.may_be_false else True


def same(one: Value, other: Value) -> bool:
    if isinstance(one, Const) and isinstance(other, Const):
        return bool(one.value == other.value)
    if isinstance(one, Unknown) and isinstance(other, Unknown) and one.name:
        return one.name == other.name and not (one.trace.holds or other.trace.holds)
    table = getattr(one, "table", None)
    if getattr(one, "receiver", None) is not getattr(other, "receiver", None):
        return False
    return one is other or (table is not None and table is getattr(other, "table", None))


def merge(
    one: Value,
    other: Value,
    condition: Trace,
    presumed: bool = False,
    since: float = math.inf,
    room: int = MAX_NESTED_ITEMS,
) -> Value:
    """The value after a branch. With `presumed`, `one` is right unless an assumption fails.

    Two dicts become one only if both were made `since` the branch, so that no other name has them.
    """
    if same(one, other):
        return one if one is other else one.traced(other.trace)
    fits = one.kind == other.kind == "dict" and len(getattr(one, "table", ())) < room
    fits = fits and all(isinstance(each, Dict) and each.table.born > since for each in (one, other))
    if fits and isinstance(one, Dict) and isinstance(other, Dict):
        return _fused(one, other, condition, presumed, since, room)
    if one.kind == other.kind == "logging.LoggerAdapter" and _are_twins(one, other, since):
        return one
    if presumed:
        return one.traced(condition.influence.holding(other))
    for value, rival in ((one, other), (other, one)):
        # A client that is made on one path only is the one that later code goes on to use.
        if is_none(rival) and value.kind == "handle":
            return value.traced(UNDECIDED)
    trace = one.trace.joined(other.trace).joined(condition)
    if isinstance(one, Const) and isinstance(other, Const) and _are_urls(one.value, other.value):
        return Const(_shared(one.value, other.value), origin=one.origin, trace=trace)
    options: list[Value] = []
    for option in (*options_of(one), *options_of(other)):
        if not any(same(option, seen) for seen in options):
            options.append(option)
    if len(options) > MAX_OPTIONS:
        return Unknown(origin=one.origin, trace=trace.holding(*options))
    return Unknown(options=tuple(options), origin=one.origin, trace=trace)


def _are_twins(one: Any, other: Any, since: float) -> bool:
    """Two new and empty objects of one class, of which either will do."""
    are_new = all(each.table.born > since and not each.table for each in (one, other))
    return are_new and getattr(one, "cls", one) is getattr(other, "cls", other)


def _fused(
    one: Dict, other: Dict, condition: Trace, presumed: bool, since: float, room: int
) -> Dict:
    keys, fused = dict.fromkeys([*one.table, *other.table]), Dict(origin=one.origin)
    for key in keys:
        pair = one.get(key, MISSING), other.get(key, MISSING)
        fused.table[key] = merge(*pair, condition, presumed, since, room // len(keys))
        if is_missing(pair[0]) != is_missing(pair[1]):
            fused.table.mark_unsure(key, condition.influence if presumed else UNDECIDED)
    for key, doubt in ((one.table.unsure or {}) | (other.table.unsure or {})).items():
        fused.table.mark_unsure(key, doubt)
    return fused


def one_of(values: list[Value], condition: Trace, to_read: bool = False) -> Value:
    """With `to_read`, nothing will be written to it, so dicts may become one."""
    merged = values[0]
    for value in values[1:]:
        merged = merge(merged, value, condition, since=-1 if to_read else math.inf)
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
