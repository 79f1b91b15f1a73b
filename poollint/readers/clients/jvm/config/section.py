"""One pool's settings, turned into quantities and problems."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from poollint.model.finding import Edit, Problem, Remedy, Trouble
from poollint.model.origin import Origin, default_of
from poollint.model.quantity import Quantity, Setting, assumed, known, unknown
from poollint.parsing.durations import suffixes, sum_of_terms
from poollint.readers.clients.jvm.config.key_spellings import (
    camel,
    flat,
    remembered,
    spring_binding,
    spring_variable,
    variable,
)
from poollint.readers.clients.jvm.config.settings import Settings, Value, is_editable

MAX_INT = 2**31 - 1
MAX_LONG = 2**63 - 1
_UNITS = suffixes("ms", "s", "m", "h", "d")

# Reads a value as its consumer does; None where that would throw.
Parser = Callable[[str], int | None]


def spring_number(text: str) -> int | None:
    if text.isdigit() and text.isascii() and len(text) < 20:
        return int(text)
    match = re.fullmatch(r"(-?)(?:0[xX]|#)([\da-fA-F]{1,16})", compact := "".join(text.split()))
    return int(match[1] + match[2], 16) if match else java_number(compact)


def java_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,30}", text) else None


def suffixed_time(text: str) -> int | None:
    match = re.fullmatch(r"([0-9]{1,18})(ms|[smhd])", text)
    return int(match[1]) * int(_UNITS[match[2]]) if match else java_number(text)


def duration(text: str, unit: int = 1) -> int | None:
    """A java.time.Duration: a bare number of `unit`, a suffixed one, or ISO 8601."""
    text = text.strip().lower()
    if (bare := java_number(text)) is not None:
        return bare * unit
    terms = re.sub(r"^-?(?:p([0-9]+d)?t?)?", r"\1", text)
    if text.endswith("t") or (time := sum_of_terms(terms, _UNITS, digits=18)) is None:
        return None
    return round(-time if text.startswith("-") else time)


def leaves(keys: Iterable[str]) -> dict[str, str]:
    return {flat(key): key for key in keys}


@dataclass(slots=True)
class Section:
    library: str
    settings: Settings
    prefix: str  # empty where the library's own camelCase names are used, in a file or in code
    values: dict[str, Value]  # by kebab-case key
    problems: list[Problem] = field(default_factory=list)
    parse_time: Parser = spring_number
    parse_size: Parser = spring_number
    opaque: str = ""  # why a setting that is not in sight is unknown, and not its default
    is_whole: bool = False  # nothing out of sight adds to these settings

    def string(self, leaf: str) -> str:
        return self.values[leaf].text.value.strip() if leaf in self.values else ""

    def default(self, leaf: str, value: float, minimum: float = 0, unit: int = 1) -> Quantity:
        origin, setting = self._unset(leaf, value, minimum, unit)
        if self.opaque:
            return unknown(self.opaque, origin, setting)
        doubt = "" if self.is_whole else self.settings.doubt(setting.name, setting.variable)
        return assumed(value, doubt, origin, setting) if doubt else known(value, origin, setting)

    def _unset(self, leaf: str, value: float, minimum: float, unit: int) -> tuple[Origin, Setting]:
        style = self.settings.blind, self.settings.binding is spring_binding
        return _default(self.library, self.prefix, leaf, value, unit, minimum, *style)

    def size(self, leaf: str, default: int, minimum: int = 1) -> Quantity:
        return self._number(leaf, default, minimum, 1, self.parse_size, MAX_INT)

    def time(self, leaf: str, default: int, minimum: int = 0, unit: int = 1) -> Quantity:
        return self._number(leaf, default, minimum, unit, self.parse_time, MAX_LONG)

    def _number(
        self, leaf: str, default: int, minimum: int, unit: int, parse: Parser, largest: int
    ) -> Quantity:
        value = self.values.get(leaf)
        if value is None:
            return self.default(leaf, default, minimum, unit)
        text = value.text
        number = parse(text.value)
        name, fallback = value.variable, parse(value.fallback) if value.fallback else default
        if not name:
            name, fallback = self._unset(leaf, default, minimum, unit)[1].variable, number
        literal = value.literal and is_editable(text)
        setting = Setting(text.name, unit, minimum, literal, name, fallback if name else None)
        if number is not None and abs(number) <= largest:
            return known(number, text.origin, setting).assuming(text.assumed or self.opaque)
        if value.dangling:
            cure = Remedy(f"set {value.dangling}, or give the placeholder a default")
            self.refuse(leaf, f"needs {value.dangling}, which nothing sets", cure)
        elif text.complete:
            shown = "a value in quotation marks" if text.value[:1] == '"' else text.quoted()
            self.refuse(leaf, f"cannot take {shown} as a number", _as_number(value, largest))
        else:
            return unknown(text.why_unknown, text.origin, setting)
        return unknown(f"{text.name} is not valid", text.origin, setting)

    def refuse(self, leaf: str, fault: str, remedy: Remedy) -> None:
        self.report(Trouble.INVALID, leaf, f"{fault}, so the application will not start", remedy)

    def report(self, trouble: Trouble, leaf: str, fault: str, remedy: Remedy, *doubts: str) -> None:
        text = self.values[leaf].text
        message, doubt = f"{text.name} {fault}", doubts[0] if doubts else text.assumed
        self.problems.append(Problem(trouble, message, text.origin, remedy, text.name, doubt))


def rewrite(value: Value, text: str) -> Edit | None:
    return Edit(value.text.origin, text) if value.literal and is_editable(value.text) else None


def _as_number(value: Value, largest: int) -> Remedy:
    """Where the meaning is plain, as in 30s or a quoted 20, the number that was meant."""
    bare = re.sub(r"\s[#;].*", "", value.text.value).strip(" \t\"'")
    meant = duration(bare) if largest == MAX_LONG else java_number(bare)
    if meant is None or not 0 < meant <= largest or value.text.secret:
        return Remedy("write a whole number" + (" of milliseconds" if largest == MAX_LONG else ""))
    edit = rewrite(value, str(meant))
    return Remedy(f"write {meant}, with nothing after it", edit, safe=edit is not None)


@remembered
def _default(
    library: str,
    prefix: str,
    leaf: str,
    value: float,
    unit: int,
    minimum: float,
    is_blind: bool,
    is_spring: bool,
) -> tuple[Origin, Setting]:
    if not prefix:
        return default_of(library), Setting(camel(leaf), unit, minimum)
    key = f"{prefix}.{leaf}"
    name = spring_variable(key) if is_spring else variable(key)
    spelt = name if is_blind else key  # with the image's files out of sight, a variable is easier
    return default_of(library), Setting(spelt, unit, minimum, True, name, value)
