"""Database URLs and connection strings, read as their real consumers read them."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from poollint.model.pool import Address
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.regex import lazy_regex

_ENGINES = {
    **dict.fromkeys(("postgresql", "postgres", "postgis", "pgsql", "psql", "ecto"), "postgresql"),
    **dict.fromkeys(("mysql", "mysql2", "mariadb", "trilogy"), "mysql"),
    **dict.fromkeys(("mssql", "sqlserver"), "sqlserver"),
    "oracle": "oracle",
    "cockroachdb": "cockroachdb",
}
_EMBEDDED = lazy_regex(r"(?:jdbc:|r2dbc:)?(?:sqlite3?|h2|hsqldb|derby|duckdb|spatialite)\b", re.I)
# SQLAlchemy's grammar, not urllib's: a password may hold / ? and #, and ends at its first @.
# But host:port/name?key=a@b has no password before the host, and its tail may be one.
_URL = lazy_regex(
    rf"(?P<scheme>[\w+:{HOLE}-]+)://"
    r"(?:(?![^:/@]*(?::\d*)?/[^@]*\?[^@]*=)(?P<user>[^:/]*)(?::[^@]*)?@)?"
    r"(?P<hosts>[^/?]*)(?:/(?P<database>[^?]*))?(?:\?(?P<query>.*))?",
    re.S,
)
# JDBC has no user:password@, so an @ in the query string must not be taken for one.
_JDBC = lazy_regex(
    r"jdbc:(?P<scheme>[\w:-]+)://(?:[^/?;]*@)?(?P<user>)"
    r"(?P<hosts>[^/?;]*)(?:/(?P<database>[^?;]*))?(?:;[^?]*)?(?:\?(?P<query>.*))?",
    re.S,
)
_HOST = lazy_regex(
    rf"(?:\[(?P<v6>[\da-fA-F:]+)\]|(?P<name>[\w.%-]+))(?::(?P<port>\d{{1,5}}|{HOLE}))?"
)
_STRAY_AT = lazy_regex(r"[^/?]*+(?:/[^?]*@|\?[^&=]*@|\?[^&]*@[^&]*/)", re.S)
_SECOND_AT = Gap("the URL has a second @; one in a password must be written %40")
_PLACEHOLDER = lazy_regex(
    r"(?i:change[-_]?(?:me|this)|replace[-_]?(?:me|with)|placeholder|^your[-_]|^todo\b|^x{3,}\b)|[$<{]"
)
_LIBPQ_PAIR = lazy_regex(r"(\w+)\s*=\s*('(?:\\.|[^'\\])*'|\S*)")
_PLAIN_NAME = lazy_regex(r"[\w.$ @-]+")


class Url(NamedTuple):
    address: Address
    driver: str  # what follows + in the scheme, "jdbc", "libpq", "ado", or empty
    parameters: dict[str, str]  # may hold a password: never print or keep it


def is_embedded(url: str) -> bool:
    """SQLite, H2 and the like use no server, so they are left out of every total."""
    return _EMBEDDED.match(url) is not None


def parse_url(text: Text) -> Url | None:
    """Read a URL, a libpq "host=... dbname=..." string or an ADO.NET one; None if it is none."""
    value = text.value.strip()
    is_jdbc = value.startswith("jdbc:")
    match = (_JDBC if is_jdbc else _URL).fullmatch(value)
    if match is None:
        return _parse_pairs(text) if "=" in value else None
    engine = _engine_of(match["scheme"])
    if engine is None:
        return None
    driver = "jdbc" if is_jdbc else match["scheme"].partition("+")[2]
    if "@" in value and _STRAY_AT.match(value, match.start("hosts")):
        # What stands where the host should is the rest of a password, so none of it is kept.
        return Url(Address(engine=engine, origin=text.origin, gap=_SECOND_AT), driver, {})
    parameters: dict[str, str] = {}
    for pair in match["query"].split("&") if match["query"] else ():
        key, _, setting = pair.partition("=")
        repeated = key == "host" and key in parameters and not is_jdbc
        parameters[key] = (parameters[key] + "," if repeated else "") + unquote_plus(setting)
    named = {"user": unquote(match["user"] or ""), "dbname": unquote(match["database"] or "")}
    parts = {"host": match["hosts"], **named, **parameters}
    return Url(address_from(parts, engine, text), driver, parameters)


@lru_cache(maxsize=256)
def _engine_of(scheme: str) -> str | None:
    """Empty where the scheme is unknown; None where it is no database's."""
    engines = (_ENGINES[part] for part in re.split("[+:]", scheme.lower()) if part in _ENGINES)
    return next(engines, "" if HOLE in scheme else None)


def _parse_pairs(text: Text) -> Url | None:
    if re.search(r"(?i)(?:^|;)\s*(?:host|server)\s*=[^;]*;", text.value):
        pairs = (pair.partition("=") for pair in text.value.split(";"))
        found = {key.replace(" ", "").lower(): value.strip() for key, _, value in pairs}
        parts = {
            "host": found.get("host") or found.get("server", ""),
            "port": found.get("port", ""),
            "dbname": found.get("database", ""),
            "user": found.get("username") or found.get("userid", ""),
        }
        # SQL Server and MySQL say Server= too.
        signs = f"{parts['host']} {parts['port']} {text.name}"
        is_postgres = "host" in found or re.search(r"(?i)postg|npgsql|\b[56]432\b", signs)
        engine = "postgresql" if is_postgres else ""
        return Url(address_from(parts, engine, text), "ado", found) if parts["dbname"] else None
    found = {key: value.strip("'") for key, value in _LIBPQ_PAIR.findall(text.value)}
    if "dbname" in found or {"host", "user"} <= found.keys():
        return Url(address_from(found, "postgresql", text), "libpq", found)
    return None


def address_from(parts: dict[str, str], engine: str, text: Text) -> Address:
    """An address from libpq's host, port, dbname and user. `text` is what they were read from."""
    hosts = parts.get("host", "")
    # An @ here means that this is part of a password, which must not stay in a cache.
    names, port, gap = ((), "", _SECOND_AT) if "@" in hosts else _hosts(hosts)
    port = parts.get("port", "").partition(",")[0] or port
    return Address(
        names[0] if names else None,
        int(port) if port.isascii() and port.isdigit() and len(port) <= 5 else None,
        _name(parts.get("dbname")),
        _name(parts.get("user")),
        engine,
        text.origin,
        host_gap(text) if not names and HOLE in hosts else gap,
        text.assumed,
        names[1:],
    )


@lru_cache(maxsize=1024)
def _hosts(written: str) -> tuple[tuple[str, ...], str, Gap | None]:
    """The names and the first one's port; or no names, and why."""
    if _PLACEHOLDER.search(written):
        return (), "", Gap("its host is a placeholder")
    if written.startswith("/") and HOLE not in written:
        return (written,), "", None
    matches = [match for host in written.split(",") if (match := _HOST.fullmatch(host))]
    if len(matches) > written.count(","):
        names = tuple(unquote(match["v6"] or match["name"]).lower() for match in matches)
        return names, matches[0]["port"] or "", None
    return (), "", Gap("its host is not a valid name") if written else None


def host_gap(text: Text) -> Gap:
    """Of a text's gaps, the one most likely to hide the host rather than the credentials."""
    return next(filter(may_hide_host, text.gaps), None) or Gap(text.why_unknown)


def may_hide_host(gap: Gap) -> bool:
    """By the key that is missing. USERS_DB_HOST and REPORTS_DB_URL are no user and no port."""
    is_host = re.search(r"(?i)(?:host(?:name)?|url|uri|dsn)$", gap.key)
    return bool(is_host) or not re.search(r"(?i)pass|pwd|user|port(?![a-z])", gap.key)


def _name(value: str | None) -> str | None:
    return value if value and _PLAIN_NAME.fullmatch(value) else None
