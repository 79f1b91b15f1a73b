"""PostgreSQL's parameters, wherever they were written, as a Database."""

import re
from dataclasses import dataclass, field

from poollint.model.database import Cutoff, Database
from poollint.model.finding import Problem, Remedy
from poollint.model.origin import Origin, default_of
from poollint.model.quantity import Quantity, Setting, known, unknown
from poollint.model.text import Gap, Text
from poollint.parsing.durations import POSTGRES_UNITS
from poollint.parsing.spelling import closest
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import c_integer, named, quantity, refusal

_MAX_BACKENDS = 262143
_MAX_MILLISECONDS = 2**31 - 1
_COUNTS = {"max_connections": 100, "superuser_reserved_connections": 3, "reserved_connections": 0}
_TIMEOUTS = (
    "idle_session_timeout",
    "idle_in_transaction_session_timeout",
    "statement_timeout",
    "transaction_timeout",
)
MODELLED = [*_COUNTS, *_TIMEOUTS]
_SINCE = {"idle_session_timeout": 14, "reserved_connections": 16, "transaction_timeout": 17}
_UNITS = {"": 1, **POSTGRES_UNITS}
_NUMBER = (
    r"(?a)\s*(?![+-]\.)([+-]?(?:0[xX][\da-fA-F]+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?))"
    r"\s*+([a-z]*+)\s*+"
)


@dataclass(slots=True)
class Parameters:
    """Give `set` the sources in rising order of precedence."""

    version: int | None = None
    doubt: str = ""  # why something out of sight may set what is not set here
    hidden: Gap | None = None  # the configuration as a whole is out of sight
    written: dict[str, Text] = field(default_factory=dict)
    defaults: dict[str, Quantity] = field(default_factory=dict)  # that are not PostgreSQL's own
    limits: list[str] = field(default_factory=list)  # every max_connections, overridden or not
    problems: list[Problem] = field(default_factory=list)

    def set(self, name: str, value: Text) -> None:
        key = name.lower()
        if self.version and self.version < _SINCE.get(key, 0):
            cause = f"{key} needs version {_SINCE[key]}, and this is {self.version}"
            self.refuse(cause, value, f"remove {key}, or upgrade PostgreSQL", key)
        elif key in MODELLED:
            self.written[key] = value if value.name else named(value, name)
            self.limits += [value.value] * (key == "max_connections")
        elif ("con" in key or "time" in key) and (meant := _misspelling_of(key)):
            self.refuse(f"it has no parameter {name}", value, f"write {meant}", key)
            self.doubt = self.doubt or f"{name} was not meant to be {meant}"

    def hide(self, gap: Gap) -> None:
        self.hidden = gap

    def refuse(self, cause: str, at: Text, cure: str, aspect: str = "") -> None:
        self.problems.append(refusal("PostgreSQL", cause, at, Remedy(cure), aspect))

    def reading(self, name: str, origin: Origin) -> Reading:
        limit, superuser, others = (self._count(key) for key in _COUNTS)
        reserved = superuser + others if "reserved_connections" in self.written else superuser
        if reserved.at_least >= limit.at_most and self.written:
            cause = f"{reserved.value:g} of its {limit.value:g} connections are reserved"
            at = next(self.written[key] for key in _COUNTS if key in self.written)
            self.refuse(cause, at, f"raise max_connections above {reserved.value:g}", "reserved")
        idle, in_transaction, statement, transaction = (self._timeout(key) for key in _TIMEOUTS)
        database = Database(name, origin, limit, reserved, version=self.version)
        database.cutoffs = [Cutoff("idle_session_timeout", idle)] if idle else []
        # A limit on the whole transaction bounds each of its statements and pauses too.
        database.statement_timeout = _sooner(statement, transaction)
        database.idle_in_transaction_timeout = _sooner(in_transaction, transaction)
        return Reading(databases=[database], problems=self.problems)

    def _count(self, key: str) -> Quantity:
        least = int(key == "max_connections")
        if text := self.written.get(key):
            value = _number(text.value, {"": 1}, least, _MAX_BACKENDS)
            if value is None and text.complete:
                cure = f"set {text.name} to a whole number from {least} to {_MAX_BACKENDS}"
                self.refuse(f"{text.quoted()} is not valid for {key}", text, cure, key)
            return quantity(text, value, minimum=least)
        default = known(_COUNTS[key], default_of("PostgreSQL"), Setting(key, minimum=least))
        default = self.defaults.get(key, default)
        if key != "max_connections":
            return default
        if self.hidden:
            return unknown(self.hidden.reason, setting=default.setting)
        return default.assuming(self.doubt)

    def _timeout(self, key: str) -> Quantity | None:
        text = self.written.get(key)
        if text is None:
            return None
        value = _number(text.value, _UNITS, 0, _MAX_MILLISECONDS)
        if value is None and text.complete:
            cure = f"set {text.name} to milliseconds, or to a number with ms, s, min, h or d"
            self.refuse(f"{text.quoted()} is not valid for {key}", text, cure, key)
        return None if value == 0 else quantity(text, value)


def _number(written: str, units: dict[str, float], least: int, most: int) -> int | None:
    match = re.fullmatch(_NUMBER, written)
    if match is None or match[2] not in units:
        return None
    digits, unit = match.groups()
    is_fraction = "x" not in digits.lower() and not digits.lstrip("+-").isdigit()
    number = float(digits) if is_fraction else c_integer(digits)
    if number is None or abs(number * units[unit]) > 2 * most:
        return None
    # A fraction is first rounded to the next smaller unit.
    step = max((size for size in units.values() if size < units[unit]), default=0) if unit else 0
    value = round(round(number * units[unit] / step) * step if step else number * units[unit])
    return value if least <= value <= most else None


def _misspelling_of(key: str) -> str | None:
    """Parameters with a dot belong to extensions, and may have any name."""
    return None if "." in key else closest(key, MODELLED, 0.88)


def _sooner(first: Quantity | None, second: Quantity | None) -> Quantity | None:
    limits = (limit for limit in (first, second) if limit)
    return min(limits, key=lambda limit: limit.at_most, default=None)
