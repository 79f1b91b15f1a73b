"""URL objects, which are kept as their text."""

from collections.abc import Callable

from poollint.model.origin import Origin
from poollint.model.text import HOLE
from poollint.parsing.urls import parse_url
from poollint.readers.clients.python.conversions import as_string, as_text
from poollint.readers.clients.python.interpreter import operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import getter, model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Value,
    dict_of,
    trace_of,
    truth,
)


def build_url(
    scheme: Value,
    user: Value,
    host: Value,
    port: Value,
    database: Value,
    query: Value,
    origin: Origin,
) -> Value:
    """The password is left out, since nothing here needs it."""
    if isinstance(query, Dict):
        pairs = [(Const(f"&{key}="), value) for key, value in query.entries().items()]
        query = operators.joined([part for pair in pairs for part in pair], origin)
    parts = [scheme, Const("://")]
    for before, value, after in (
        ("", user, "@"),
        ("", host, ""),
        (":", port, ""),
        ("/", database, ""),
        ("?", query, ""),
    ):
        absent = Const("", trace=value.trace)
        parts += [absent] if truth(value) is False else [Const(before), value, Const(after)]
    return operators.joined(parts, host.origin if host.origin.document else origin).but(kind="url")


@model("sqlalchemy.create sqlalchemy.URL")
def _create(call: Call) -> Value:
    if "URL" not in call.name:
        return call.unknown()
    names = ("drivername", "username", "password", "host", "port", "database", "query")
    scheme, user, _, host, port, database, query = (call.arg(*place) for place in enumerate(names))
    return build_url(scheme, user, host, port, database, query, call.origin)


@model("sqlalchemy.make_url urllib.urlparse urllib.urlsplit yarl.URL")
def _parse(call: Call) -> Value:
    return as_string(call.arg(0)).but(kind="url")


def url_parts(url: Value) -> dict[str, Value]:
    """Each part by its name in SQLAlchemy's URL."""
    text = as_string(url)
    parsed = parse_url(as_text(text))
    scheme, separator, _ = text.value.partition("://")
    absent = text.but(value=None if text.complete else HOLE, literal=False)
    parts: dict[str, Value] = dict.fromkeys(("username", "host", "port", "database"), absent)
    query = {}
    if parsed:
        address = parsed.address
        found = address.user, address.host, address.port, address.database
        parts |= {name: absent.but(value=v) for name, v in zip(parts, found, strict=True) if v}
        query = {key: absent.but(value=each) for key, each in parsed.parameters.items()}
    driver = absent.but(value=scheme if separator else HOLE)
    return parts | {"drivername": driver, "query": dict_of(query)}


def _part_getter(name: str) -> Callable[[Machine, Value], Value]:
    return lambda _, url: url_parts(url)[name]


for _name in ("username", "host", "port", "database", "drivername"):
    getter(f"url.{_name}")(_part_getter(_name))
getter("url.hostname")(_part_getter("host"))
getter("url.scheme")(_part_getter("drivername"))


@getter("url.path")
def _path(machine: Machine, url: Value) -> Value:
    return operators.joined([Const("/"), url_parts(url)["database"]], url.origin)


@model("url.get_backend_name")
def _backend(call: Call) -> Value:
    scheme = as_string(url_parts(call.receiver)["drivername"])
    return scheme.but(value=scheme.value.partition("+")[0])


@model("url.set url._replace url.update_query_dict url.difference_update_query")
def _set(call: Call) -> Value:
    url, changes = as_string(call.receiver), call.keywords.entries()
    scheme = changes.pop("drivername", None) or changes.pop("scheme", None)
    if scheme:
        rest = url.but(value=url.value.partition("://")[2] or HOLE)
        url = as_string(operators.joined([scheme, Const("://"), rest], url.origin))
    changes.pop("password", None)
    if path := changes.pop("path", None):
        changes["database"] = as_string(path).but(value=as_string(path).value.lstrip("/"))
    if not (changes or call.args) or HOLE in url.value.rpartition("@")[2].partition("/")[0]:
        return url.but(kind="url")
    parts = url_parts(url)
    if changes.keys() - parts.keys():
        return call.unknown()
    # What is done to the query is not followed, so nothing is claimed about it.
    parts |= changes | ({"query": NONE} if call.args else {})
    order = ("drivername", "username", "host", "port", "database", "query")
    scheme, user, host, port, database, query = (parts[name] for name in order)
    return build_url(scheme, user, host, port, database, query, url.origin)


@model("url.geturl urllib.urlunparse urllib.urlunsplit")
def _unparse(call: Call) -> Value:
    url = call.arg(0, default=call.receiver)
    if url.kind == "url":
        return url
    return Const(HOLE, origin=call.origin, trace=trace_of(operators.elements(url)[0]))
