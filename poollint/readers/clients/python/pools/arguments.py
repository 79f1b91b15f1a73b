"""The arguments that a pool is made with, turned into quantities and an address."""

import math
from dataclasses import replace

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import Origin, default_of
from poollint.model.pool import Address
from poollint.model.quantity import UNLIMITED, Quantity, Setting, assumed, known, unknown
from poollint.model.text import HOLE, Gap, Missing
from poollint.parsing.durations import SECONDS
from poollint.parsing.urls import Url, address_from, host_gap, is_embedded, may_hide_host, parse_url
from poollint.readers.clients.python.conversions import as_string, as_text, converted
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    REST,
    Const,
    Dict,
    Trace,
    Unknown,
    Value,
    dict_of,
    is_missing,
    is_none,
    one_of,
    options_of,
    plain,
    trace_of,
    truth,
)

LARGEST = 10**12
_LOCAL = (None, "localhost", "127.0.0.1", "::1", "0.0.0.0")


def number_in(value: object) -> float | None:
    return value if isinstance(value, int | float) and abs(value) < LARGEST else None


def why_unknown(value: Value, name: str) -> str:
    gaps = value.trace.gaps
    return gaps[0].reason if gaps else f"{name} is computed in a way that cannot be followed"


def quantity(value: Value, name: str, unit: float = 1, minimum: float = 0) -> Quantity:
    """A number in model units. Where branches disagree, the largest is assumed."""
    if isinstance(value, Const) and (number := number_in(value.value)) is not None:
        fallback = converted(Const(value.fallback), float)
        default = number_in(plain(fallback))
        from_variable = value.variable and not value.origin.span and not value.origin.default_of
        setting = Setting(
            value.variable if from_variable else name,
            unit,
            minimum,
            value.literal,
            value.variable,
            default and round(default * unit),
        )
        figure = known(round(number * unit), value.origin, setting)
        return figure.assuming(value.trace.assumed, minimum)
    setting = Setting(name, unit, minimum, literal=False)
    numbers = [number_in(plain(option)) for option in options_of(value)]
    figures = [round(number * unit) for number in numbers if number is not None and number >= 0]
    if len(figures) < len(numbers):
        return unknown(why_unknown(value, name), value.origin, setting)
    why = f"{name} is the largest of the values that its branches give"
    is_sure = not any(each.trace.assumed for each in (value, *options_of(value)))
    least = min(figures) if is_sure else min(*figures, minimum)
    return assumed(max(figures), why, value.origin, setting, at_least=least)


def unlimited(figure: Quantity) -> Quantity:
    """The same setting, where its value means that there is no limit."""
    if figure.unknowns:
        return figure
    floor = UNLIMITED if figure.is_known else 0
    return replace(figure, value=UNLIMITED, at_least=floor, at_most=UNLIMITED)


class Options:
    """Collects what is wrong with the arguments as they are read."""

    def __init__(self, library: str, given: Dict, origin: Origin) -> None:
        self.library = library
        self.given = given
        self.origin = origin
        self.problems: list[Problem] = []

    def has(self, name: str) -> bool:
        return name in self.given.table and not is_missing(self.given.get(name, MISSING))

    def get(self, name: str, default: object = None) -> Value:
        return self.given.get(name, Const(default, True, origin=default_of(self.library)))

    def switch(self, name: str, default: bool = False) -> bool | None:
        return truth(self.get(name, default))

    def count(self, name: str, default: int, minimum: int = 0) -> Quantity:
        return self._number(self.get(name, default), name, 1, minimum)

    def seconds(self, name: str, default: float | None) -> Quantity:
        """A time, where None means no limit."""
        value = self.get(name, default)
        if is_none(value):
            return unlimited(quantity(value.but(value=0), name, SECONDS))
        return self._number(value, name, SECONDS, 0)

    def _number(self, value: Value, name: str, unit: int, minimum: int) -> Quantity:
        if value.kind == "refused":
            what = f"{why_unknown(value, name)}, so the application raises an error on reading it"
            self.report(Trouble.INVALID, name, what, f"give {name} a plain number")
        if not (isinstance(value, Const) and value.complete):
            return quantity(value, name, unit, minimum)
        if value.value == math.inf:
            return unlimited(quantity(value.but(value=0), name, unit))
        if isinstance(value.value, str):
            what = f"{name} is given a string, and {self.library} raises TypeError on it"
            cure = f"convert {name} with int() in {self.origin.path or 'the code'}"
            self.report(Trouble.INVALID, name, what, cure)
            value = converted(value, float) or value
        elif value.value is None:
            what = f"{name} is None, and {self.library} raises TypeError on it"
            self.report(Trouble.INVALID, name, what, f"give {name} a number, or leave it out")
        return quantity(value, name, unit, minimum)

    def report(self, trouble: Trouble, name: str, message: str, cure: str) -> None:
        value = self.get(name)
        origin = value.origin if value.origin.document else self.origin
        doubt = value.trace.assumed
        if len(options_of(self.given.table.get(name, NONE))) > 1:
            doubt = f"the branch that sets {name} is taken"
        self.problems.append(Problem(trouble, message, origin, Remedy(cure), name, doubt))


_PARTS = {
    "host": ("host",),
    "port": ("port",),
    "dbname": ("dbname", "database", "db"),
    "user": ("user",),
}
_LIBPQ_VARIABLES = {"host": "PGHOST", "port": "PGPORT", "dbname": "PGDATABASE", "user": "PGUSER"}


def keywords_in(value: Value) -> Dict:
    """A dict of keywords that is given as one argument, such as connect_args."""
    if isinstance(value, Dict):
        return value
    if truth(value) is False:
        return Dict(trace=value.trace)
    if isinstance(value, Unknown) and value.options:
        return keywords_in(one_of([*map(keywords_in, value.options)], value.trace, to_read=True))
    return dict_of({REST: Unknown(origin=value.origin, trace=value.trace)})


def url_of(target: Value, keywords: Dict, environ: Dict, engine: str = "") -> Url | None:
    """Where a client connects: its keywords, else its URL, else libpq's variables.

    None for SQLite and the like.
    """
    servers = [o for o in options_of(target) if not is_embedded(as_string(o).value)]
    if not servers:
        return None
    target = servers[0] if len(servers) == 1 else target
    text = as_text(NONE.but(value="", trace=target.trace) if is_none(target) else target)
    url = parse_url(text) or Url(Address(engine=engine, origin=text.origin), "", {})
    address, used = url.address, [target]
    if address.host is None and not text.complete and "://" not in text.value:
        address.gap = host_gap(text)
    found = {"port": address.port, "dbname": address.database, "user": address.user}
    for part, names in _PARTS.items():
        value = next((keywords.get(name) for name in names if name in keywords.table), NONE)
        absent = not found.get(part, address.host) and not address.gap
        if truth(value) is False and absent and address.engine == "postgresql":
            value = environ.get(_LIBPQ_VARIABLES[part])
        if truth(value) is not False or (part == "host" and absent):
            used.append(value)
        if truth(value) is not False:
            _set_part(address, part, value)
    if address.host is None and keywords.is_open:
        address.gap = address.gap or host_gap(as_text(keywords.get("host")))
    _doubt_host(address, trace_of(used))
    if address.host is None and is_none(target) and not address.gap:
        unset = ", ".join(sorted(target.trace.reads)) or "the database's address"
        address.gap = Gap("{} is not set in the pod", Missing.VARIABLE, unset)
    return url


def _set_part(address: Address, part: str, value: Value) -> None:
    text = as_text(value)
    read = address_from({part: text.value}, address.engine, text)
    if part == "host":
        address.host, address.other_hosts, address.gap = read.host, read.other_hosts, read.gap
        address.port, address.origin = read.port or address.port, text.origin
    else:
        field = "database" if part == "dbname" else part
        setattr(address, field, getattr(read, field))


def _doubt_host(address: Address, trace: Trace) -> None:
    """A doubt about the port or the password says nothing about the host."""
    host = address.host
    guesses = [guess for guess in trace.guesses if may_hide_host(guess.gap)]
    behind = [guess for guess in guesses if (host or HOLE) in str(guess.default).lower()]
    if host in _LOCAL and not address.gap:
        behind = behind or guesses
    if behind:
        address.gap = behind[0].gap
    doubtful = behind or not trace.guesses
    address.assumed = trace.assumed if doubtful and host else ""
