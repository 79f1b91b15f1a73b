"""Strings and numbers in Java code. What is read from outside becomes a ${placeholder}."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from poollint.evaluation import texts
from poollint.evaluation.operators import JAVA, Scalar
from poollint.evaluation.texts import Boolean, Number
from poollint.model.origin import NOWHERE, Origin
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.durations import BY_NAME
from poollint.readers.clients.jvm.config.settings import A_PROPERTY, A_VARIABLE, Settings

MAX_STRING_LENGTH = 20_000
_UNITS = {"MILLIS": 1} | {name.upper(): size for name, size in BY_NAME.items()}
_BARE_PLACEHOLDER = re.compile(r"\$\{[^:{}]+\}")
_LOOK_UP = re.compile(
    r"get(?:env|(?:Required)?Property|Integer|Long|OrDefault)|contains(?:Key|Property)"
)
_UNCHANGED = re.compile(r"stripIndent|toString|(?:int|long)Value|toMillis|get|orElseThrow")
# A stream stands for the name of its file.
_WRAPS = re.compile(
    r"parse(?:Int|Long)|valueOf|toString|ofNullable|requireNonNull|getResourceAsStream"
)
SCALARS = ("String", "int", "Integer", "long", "Long", "boolean", "Boolean", "Duration")
_NUMBER_TYPES = ("Integer", "Long")
_KINDS: dict[str, type[Text]] = dict.fromkeys(("int", "long", *_NUMBER_TYPES), Number)
_KINDS |= dict.fromkeys(("boolean", "Boolean"), Boolean)
_ON_STRINGS: dict[tuple[str, int], Callable[..., Scalar]] = {
    ("toUpperCase", 0): str.upper,
    ("toLowerCase", 0): str.lower,
    ("isEmpty", 0): lambda one: not one,
    ("isBlank", 0): lambda one: not one.strip(),
    ("equals", 1): str.__eq__,
    ("equalsIgnoreCase", 1): lambda one, other: one.lower() == other.lower(),
    ("contains", 1): str.__contains__,
    ("startsWith", 1): str.startswith,
    ("endsWith", 1): str.endswith,
    ("replace", 2): str.replace,
}
# A condition is the key whose presence it tests, or one of these.
ANYTHING, FAILS = "?", "!"  # any other test; that something throws


class Null(Text):
    """What a look-up gives when nothing sets it. It is a hole to whatever does not ask."""


class Presence(Boolean):
    """Whether the look-up that it spells is set."""


class Variables(Text):
    """What System.getenv() gives."""


class Environment(Text):
    """A framework's view of all its settings."""


class Reference(Text):
    """A class or a method, as it is written."""


@dataclass(slots=True)
class Surroundings:
    """One container, for code that computes with what it looks up."""

    settings: Settings
    find_file: Callable[[str], Text | None]
    is_set_in_code: Callable[[str], bool]  # of a system property
    was_asked: bool = False

    def resolved(self, text: Text) -> Text:
        if is_constant(text):
            return text
        if isinstance(text, Presence):
            return is_set(texts.typed(Text, text), self)
        self.was_asked = True
        value = self.settings.expand(text)
        found = value.text
        if value.dangling and not text.assumed and is_bare_look_up(text):
            return texts.typed(Null, found)
        # A placeholder does not say if it was trimmed, or if its default is for an empty value too.
        is_exact = found.value == found.value.strip() and (found.value or not value.fallback)
        return texts.typed(type(text), found) if is_exact else unfollowed(text.origin)


def as_type(name: str, value: object) -> object:
    if name.endswith("Environment") and (value is None or type(value) is Text):
        return Environment(HOLE, NOWHERE)
    return texts.typed(_KINDS[name], value) if name in _KINDS and type(value) is Text else value


def unfollowed(origin: Origin) -> Text:
    return Text.unknown(Gap(f"it is worked out at run time in {origin.path}"), origin)


def text_of(value: object, origin: Origin) -> Text:
    return value if isinstance(value, Text) else unfollowed(origin)


def string(written: str, origin: Origin) -> Text:
    body = written[3:-3] if written.startswith('"""') else written[1:-1]
    return Text(re.sub(r"(?s)\\(.)", lambda m: " " if m[1] in "nrts\n" else m[1], body), origin)


def joined(value: str, origin: Origin, parts: Sequence[Text]) -> Text:
    """With no width, since what is written there is code and not the value."""
    origin, fits = origin.at(1, 1, 0), len(value) < MAX_STRING_LENGTH
    return Text.built(value, origin, parts) if fits else unfollowed(origin)


def calculated(sign: str, operands: Sequence[Text], origin: Origin, around: Surroundings) -> Text:
    """An operator, or one of Math's functions."""
    if sign == "+" and len(operands) == 2 and not all(type(each) is Number for each in operands):
        # A look-up can return a number as well as a string.
        kinds = {Number if type(each) is Number else bool(key_of(each)) for each in operands}
        value = "".join(each.value for each in operands)
        return unfollowed(origin) if kinds == {Number, True} else joined(value, origin, operands)
    result = None
    # Strings are compared by identity, and nothing else is an operand.
    if sign in ("&&", "||") or all(isinstance(each, Number | Boolean) for each in operands):
        if not all(is_constant(e) and e.origin.span and e.origin.span.width for e in operands):
            origin = origin.at(1, 1, 0)
        result = texts.operate(JAVA, sign, [around.resolved(each) for each in operands], origin)
    return result or texts.typed(Number, unfollowed(origin))


def is_set(look_up: Text, around: Surroundings) -> Text:
    found = around.resolved(look_up) if key_of(look_up) else unfollowed(look_up.origin)
    if isinstance(found, Null):
        return Boolean("false", look_up.origin)
    if found.value and found.complete and is_bare_look_up(look_up):
        return Boolean("true", look_up.origin, assumed=found.assumed)
    return unfollowed(found.origin)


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
    keeps_kind = isinstance(look_up, Number | Boolean) or not default.complete
    text = Text(value, default.origin, "", default.gaps, look_up.assumed or default.assumed)
    return texts.typed(type(look_up if keeps_kind else default), text)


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
    if agreed := texts.either(second, first):
        return agreed
    for look_up, default in ((first, second), (second, first)):
        has_it = look_up.value.endswith(f":{default.value}}}")
        if (has_it or is_bare_look_up(look_up)) and only_tests(conditions, look_up):
            return with_default(look_up, default)
    return unfollowed(origin)


def library_call(
    owner: str, receiver: object, name: str, given: list[Text], origin: Origin, around: Surroundings
) -> Text | None:
    """The JDK's and Spring's own methods. `owner` is the receiver as it is written."""
    owner = owner.rpartition(".")[2] if "(" not in owner else owner
    if (owner, name) == ("System", "getenv") and not given:
        return texts.typed(Variables, unfollowed(origin))
    if given and (_LOOK_UP.fullmatch(name) or (name == "get" and isinstance(receiver, Variables))):
        return _look_up(owner, receiver, name, given, origin, around)
    # TimeUnit.SECONDS.toMillis(n), or Duration.ofSeconds(n).
    unit = owner if name == "toMillis" else name[2:] if owner == "Duration" else ""
    if given and (size := _UNITS.get(unit.upper())):
        return calculated("*", [given[0], Number(str(size), origin)], origin, around)
    if owner in ("Math", *_NUMBER_TYPES) and name in ("max", "min", "abs"):
        return calculated(name, given, origin, around)
    if owner == "Boolean" and name in ("parseBoolean", "valueOf") and given:
        sides = [Text("true", origin), Text.built(given[0].value, origin, given)]
        return _on_strings("equalsIgnoreCase", sides, origin, around)
    wraps = _WRAPS.fullmatch(name) or (owner, name) == ("Optional", "of")
    if given and wraps and (len(given) == 1 or name == "requireNonNull"):
        kind = Number if owner in _NUMBER_TYPES and name != "toString" else Text
        is_same = owner in ("Optional", "Objects") and name != "toString"
        return given[0] if is_same else texts.typed(kind, given[0])
    if name in ("requireNonNullElse", "firstNonNull", "defaultIfBlank") and len(given) == 2:
        return with_default(*given)
    if (owner, name) == ("String", "format") and given:
        return _formatted(given[0], given[1:], origin)
    return _method(receiver, name, given, origin, around) if isinstance(receiver, Text) else None


def _method(
    receiver: Text, name: str, given: list[Text], origin: Origin, around: Surroundings
) -> Text | None:
    """Of a string, a number or an Optional."""
    if name == "formatted":
        return _formatted(receiver, given, origin)
    if name == "map" and given and isinstance(given[0], Reference):
        owner, _, name = given[0].value.rpartition("::")
        on, given = (
            (receiver, []) if owner == "String" and name != "valueOf" else (None, [receiver])
        )
        return mapped(receiver, library_call(owner, on, name, given, origin, around), around)
    if name == "orElse" and given:
        return with_default(receiver, given[0])
    if name == "isPresent":
        return is_set(receiver, around)
    if name in ("trim", "strip"):
        return replace(receiver, value=receiver.value.strip())
    if _UNCHANGED.fullmatch(name) and not given:
        return texts.typed(Text, receiver) if name == "toString" else receiver
    operands = [receiver] if name.endswith("erCase") else [receiver, *given]
    return _on_strings(name, operands, origin, around)


def mapped(optional: Text, result: object, around: Surroundings) -> Text | None:
    """Optional.map, given what its function makes of the value."""
    if isinstance(result, Text) and result.value == optional.value:
        return result
    is_bare = is_bare_look_up(optional)
    is_there = is_set(optional, around) if is_bare else Boolean("true", optional.origin)
    if texts.truth(is_there) is False:
        return optional
    if optional.complete and texts.truth(is_there) and isinstance(result, Text):
        return texts.assuming(result, is_there.assumed)
    return None


def _on_strings(name: str, given: list[Text], origin: Origin, around: Surroundings) -> Text | None:
    method = _ON_STRINGS.get((name, len(given) - 1))
    if method is None or any(type(each) is not Text for each in given):
        return None
    found = [around.resolved(each) for each in given]
    if name.startswith("equals") and isinstance(found[1], Null) and found[0].complete:
        return Boolean("false", origin)
    # An Optional that holds "" is not empty.
    is_unclear = is_bare_look_up(given[0]) and name == "isEmpty" and not found[0].value
    values = [each.value for each in found]
    is_long = len(values[0]) * len(values[-1]) > MAX_STRING_LENGTH
    if is_unclear or is_long or not "".join(values).isascii():
        return None
    return texts.worked_out(JAVA, method(*values), origin.at(1, 1, 0), found)


def _look_up(
    owner: str, receiver: object, name: str, given: list[Text], origin: Origin, around: Surroundings
) -> Text | None:
    only = A_VARIABLE if name == "getenv" or isinstance(receiver, Variables) else ""
    only = only or (A_PROPERTY if owner in ("System", *_NUMBER_TYPES) else "")
    from_framework = isinstance(receiver, Environment) or owner.endswith("getEnvironment()")
    if not ((only or from_framework) and (key := given[0]).complete):
        return None
    look_up = joined(f"${{{only}{key.value}}}", origin, [key])
    if only != A_VARIABLE and around.is_set_in_code(key.value):
        look_up.assumed = f"System.setProperty() leaves {key.value} as it is"
    # Environment.getProperty(key, Integer.class) names a type, which is no default.
    kind = given[1].name if given[1:] and isinstance(given[1], Reference) else ""
    if name.startswith("contains"):
        return texts.typed(Presence, look_up)
    look_up = texts.typed(_KINDS.get(kind or owner, Text), look_up)
    return with_default(look_up, given[-1]) if len(given) > 1 + bool(kind) else look_up


def _formatted(template: Text, given: list[Text], origin: Origin) -> Text:
    fillings = (each.value for each in given)
    value = re.sub(r"%[sd]", lambda _: next(fillings, HOLE), template.value)
    return joined(value, origin, (template, *given))
