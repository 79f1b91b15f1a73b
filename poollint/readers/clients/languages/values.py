"""What a term may stand for. Numbers and strings are `Possible`s, as in every evaluator."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from poollint.evaluation import values
from poollint.evaluation.operators import Scalar
from poollint.evaluation.values import Possible
from poollint.model.origin import NOWHERE, Origin
from poollint.readers.clients.languages.terms import Term

Leaks = frozenset[tuple[str, ...]]
BY_ADDRESS = "&"  # ends the path of a leak through which even a number can be changed
NULL, TRUE = Possible.of(None, NOWHERE), Possible.of(True, NOWHERE)


class Frame(NamedTuple):
    """One run of a function. With no `call`, what runs it is out of sight."""

    function: Term
    call: Term | None
    caller: Frame | None
    outer: Frame | None  # the run of the function or class that it is written in


class At(NamedTuple):
    term: Term
    frame: Frame | None  # None at the top of a file


@dataclass(frozen=True)
class Made:
    """An object, known by where it is made. Its fields are worked out when they are asked for."""

    at: At
    type: str = field(default="", compare=False)
    assumed: str = field(default="", compare=False)
    leaks: Leaks = field(default=frozenset(), compare=False)  # what unread code was handed
    is_pointer: bool = field(default=False, compare=False)
    copy_of: Made | None = field(default=None, compare=False)


class Closure(NamedTuple):
    function: Term
    outer: Frame | None


class Outside(NamedTuple):
    """Something of the runtime's or a dependency's, by its full name."""

    name: str


class Module(NamedTuple):
    paths: tuple[str, ...]


class Either(NamedTuple):
    test: Possible
    then: Value
    otherwise: Value


Value = Possible | Made | Closure | Outside | Module | Either


def unfollowed(origin: Origin) -> Possible:
    return Possible.unknown(f"it is worked out at run time in {origin.path}", origin)


def scalar(value: Value, origin: Origin) -> Possible:
    return value if isinstance(value, Possible) else unfollowed(origin)


def is_null(value: Value) -> bool:
    return isinstance(value, Possible) and value.options == (None,)


def is_unknown(value: Value) -> bool:
    return isinstance(value, Outside) or (isinstance(value, Possible) and not value.options)


def string(value: Value | None) -> str:
    only = value.options if isinstance(value, Possible) else ()
    return only[0] if len(only) == 1 and isinstance(only[0], str) else ""


def numbers(value: Possible) -> Possible:
    """Libraries take digits for a number, and NaN for nothing."""

    def number(each: Scalar | None) -> Scalar | None:
        if isinstance(each, str) and re.fullmatch(r"\s*-?[0-9]{1,15}\s*", each):
            return int(each)
        return None if isinstance(each, float) and math.isnan(each) else each

    return value.mapped(number)


def assuming(value: Value, why: str) -> Value:
    if why and isinstance(value, Made):
        return replace(value, assumed=value.assumed or why)
    if why and isinstance(value, Either):
        return Either(value.test, assuming(value.then, why), assuming(value.otherwise, why))
    return value.assuming(why) if why and isinstance(value, Possible) else value


def chosen(test: Possible, then: Value, otherwise: Value) -> Value:
    """`test` is true, false or unknown."""
    if len(test.options) == 1:
        return assuming(then if test.options[0] else otherwise, test.assumed)
    if isinstance(then, Possible) and isinstance(otherwise, Possible):
        return values.either(then, otherwise, test)
    return then if then == otherwise else Either(test, then, otherwise)


def alternatives(value: Value) -> list[Value]:
    """Without null, since code that goes on to use an object has one."""
    if not isinstance(value, Either):
        return [value]
    found = alternatives(value.then) + alternatives(value.otherwise)
    return [each for each in found if not is_null(each)]
