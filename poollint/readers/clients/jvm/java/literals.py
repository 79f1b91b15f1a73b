"""Strings and numbers in Java code. What is read from outside becomes a ${placeholder}."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from poollint.evaluation import operators
from poollint.evaluation.operators import JAVA, Scalar
from poollint.model.origin import Origin
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.durations import BY_NAME
from poollint.readers.clients.jvm.config.section import java_number

MAX_STRING_LENGTH = 20_000
_UNITS = {"MILLIS": 1} | {name.upper(): size for name, size in BY_NAME.items()}
_BARE_PLACEHOLDER = re.compile(r"\$\{[^:{}]+\}")
_LOOK_UP = re.compile(
    r"get(?:env|(?:Required)?Property|Integer|Long|OrDefault)|contains(?:Key|Property)"
)
_KEEPS_VALUE = re.compile(r"::(?:parseInt|parseLong|valueOf|trim|strip)$")
_UNCHANGED = re.compile(r"trim|strip(?:Indent)?|toString|(?:int|long)Value|toMillis|get")
# A stream stands for the name of its file.
_WRAPS = re.compile(
    r"parse(?:Int|Long)|valueOf|toString|ofNullable|requireNonNull|getResourceAsStream"
)
_NUMBER_TYPES = ("Integer", "Long")
# A condition is the key whose presence it tests, or one of these.
ANYTHING, FAILS = "?", "!"  # any other test; that something throws


class Number(Text):
    """A text that + adds to, where it would join a string."""

    __slots__ = ()


def unfollowed(origin: Origin) -> Text:
    return Text.unknown(Gap(f"it is worked out at run time in {origin.path}"), origin)


def text_of(value: object, origin: Origin) -> Text:
    return value if isinstance(value, Text) else unfollowed(origin)


def string(written: str, origin: Origin) -> Text:
    body = written[3:-3] if written.startswith('"""') else written[1:-1]
    return Text(re.sub(r"(?s)\\(.)", lambda m: " " if m[1] in "nrts\n" else m[1], body), origin)


def joined(value: str, origin: Origin, parts: Sequence[Text]) -> Text:
    """With no width, since what is written there is code and not the value."""
    origin = origin.at(1, 1, 0)
    return (
        Text.built(value, origin, parts) if len(value) < MAX_STRING_LENGTH else unfollowed(origin)
    )


def combine(symbol: str, left: Text, right: Text, origin: Origin) -> Text:
    numbers = [side for side in (left, right) if isinstance(side, Number)]
    if len(numbers) == 2:
        return _calculated(lambda pair: operators.binary(JAVA, symbol, *pair), numbers, origin)
    # A look-up can return a number as well as a string.
    if symbol != "+" or any(
        key_of(side) for side in (left, right) if numbers and side not in numbers
    ):
        return unfollowed(origin)
    return joined(left.value + right.value, origin, (left, right))


def _calculated(
    operation: Callable[[list[int]], Scalar | None], operands: Sequence[Text], origin: Origin
) -> Text:
    numbers = [number for each in operands if (number := java_number(each.value)) is not None]
    result = operation(numbers) if len(numbers) == len(operands) else None
    if type(result) is not int:
        return Number(HOLE, origin, gaps=unfollowed(origin).gaps)
    return Number(str(result), origin)


def key_of(text: Text) -> str:
    """What a text looks up, if that is all that it does."""
    match = re.fullmatch(r"\$\{([^:{}]+)(?::[^{}]*)?\}", text.value)
    return match[1] if match else ""


def is_constant(value: object) -> bool:
    return isinstance(value, Text) and "${" not in value.value


def is_bare_look_up(text: Text) -> bool:
    return _BARE_PLACEHOLDER.fullmatch(text.value) is not None


def with_default(look_up: Text, default: Text) -> Text:
    if not is_bare_look_up(look_up):
        return look_up
    value = f"{look_up.value[:-1]}:{default.value}}}"
    return type(default)(value, default.origin, gaps=default.gaps)


def only_tests(conditions: Sequence[str], text: Text) -> bool:
    """Whether each condition asks no more than if what `text` looks up is set."""
    return all(each in (FAILS, key_of(text) or FAILS) for each in conditions)


def has_value_when_unset(text: Text) -> bool:
    """A constant, or a look-up with a default, which a branch on that look-up would skip."""
    return is_constant(text) or bool(re.search(r"\$\{[^:{}]*:[^}]", text.value))


def either(first: object, second: object, origin: Origin, conditions: Sequence[str]) -> object:
    """One of two branches. A look-up beside a constant is a default, if it is what was tested."""
    if not (isinstance(first, Text) and isinstance(second, Text)):
        kept = [each for each in (first, second) if each is not None and not isinstance(each, Text)]
        return kept[0] if kept else first or second
    if first.value == second.value:
        return first
    for look_up, default in ((first, second), (second, first)):
        has_it = look_up.value.endswith(f":{default.value}}}")
        if (has_it or is_bare_look_up(look_up)) and only_tests(conditions, look_up):
            return with_default(look_up, default)
    return unfollowed(origin)


def library_call(
    owner: str, receiver: object, name: str, given: list[Text], origin: Origin
) -> Text | None:
    """The JDK's and Spring's own methods. `owner` is the receiver as it is written."""
    owner = owner.rpartition(".")[2] if "(" not in owner else owner
    if given and (_LOOK_UP.fullmatch(name) or (name == "get" and owner.endswith("getenv()"))):
        return _look_up(owner, name, given, origin)
    # TimeUnit.SECONDS.toMillis(n), or Duration.ofSeconds(n).
    unit = owner if name == "toMillis" else name[2:] if owner == "Duration" else ""
    if given and (size := _UNITS.get(unit.upper())):
        return combine("*", given[0], Number(str(size), origin), origin)
    if owner in ("Math", *_NUMBER_TYPES) and name in ("max", "min", "abs"):
        return _calculated(lambda each: operators.function(JAVA, name, each), given, origin)
    if given and _WRAPS.fullmatch(name) and (len(given) == 1 or name == "requireNonNull"):
        kind = Number if owner in _NUMBER_TYPES and name != "toString" else Text
        return kind(given[0].value, given[0].origin, gaps=given[0].gaps)
    if name in ("requireNonNullElse", "firstNonNull", "defaultIfBlank") and len(given) == 2:
        return with_default(*given)
    if (owner, name) == ("String", "format") and given:
        return _formatted(given[0], given[1:], origin)
    if not isinstance(receiver, Text):
        return None
    if name == "formatted":
        return _formatted(receiver, given, origin)
    if name == "map" and given and _KEEPS_VALUE.search(given[0].value):
        return receiver
    if name == "orElse" and given:
        return with_default(receiver, given[0])
    return receiver if _UNCHANGED.fullmatch(name) and not given else None


def _look_up(owner: str, name: str, given: list[Text], origin: Origin) -> Text | None:
    from_outside = owner in ("System", *_NUMBER_TYPES) or re.search(
        r"(?i)env(?:ironment|\(\))?$", owner
    )
    if not (from_outside or name == "getenv") or not given[0].complete:
        return None
    look_up = joined(f"${{{given[0].value}}}", origin, ())
    # Environment.getProperty(key, Integer.class) names a type, which is no default.
    has_default = len(given) > 2 or (len(given) == 2 and given[1].value != "class")
    return with_default(look_up, given[-1]) if has_default else look_up


def _formatted(template: Text, given: list[Text], origin: Origin) -> Text:
    fillings = (each.value for each in given)
    value = re.sub(r"%[sd]", lambda _: next(fillings, HOLE), template.value)
    return joined(value, origin, (template, *given))
