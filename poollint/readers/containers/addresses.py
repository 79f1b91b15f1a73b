"""The database addresses that a pod has in its variables, whatever runs in it."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from poollint.model.finding import InputError
from poollint.model.origin import NOWHERE
from poollint.model.pool import Address, is_local
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.urls import Url, address_from, host_gap, is_embedded, parse_url
from poollint.readers.containers.container import Env
from poollint.readers.containers.conventions import OTHER_STORES, names_a_database

_HOST_NAME = (
    r"(?i)(?P<before>PG|.*[_.-])(?:HOST|HOSTNAME|SERVER|ADDR|ADDRESS|ENDPOINT)(?P<after>_\w+)?"
)
# Whole words, so that DB_HOST_CATALOG and DB_HOST_IDENTITY are hosts.
_NOT_A_HOST = (
    r"(?i)_(?:(?:PORT|AUTH(?:ENTICATION)?|METHOD|ID(?:ENTIFIER)?|(?:CA|KEY)(?:FILE|PATH|STORE)?"
    r"|FILE(?:NAME|PATH)?)(?![a-z])|(?:CA)?CERT|SSL|TLS|VERSION|TIMEOUT)"
)
_URL_NAME = r"(?i)(?:URL|URI|DSN|CONN|CONNECTION|CONN(?:ECTION)?_?STR(?:ING)?)$"
_ALWAYS_URL_NAME = r"(?i)ConnectionStrings(?:__|:)\w+|DSN|DATA_SOURCE_NAME"
_PASSWORD_NAME = r"(?i)PASS(?:WORD)?$"
_BARE_HOST = r"(?=[\w.-]*[a-z.])[a-z0-9][a-z0-9.-]{1,252}(?::\d{1,5})?"
# Go's MySQL driver: user:password@tcp(host:3306)/name
_GO_MYSQL = r"(?:(?P<user>[^:@]*+).*@)?tcp\((?P<host>[^()]*)\)/(?P<dbname>[^?]*)"
_SIBLINGS = {
    "port": ("PORT",),
    "dbname": ("NAME", "DATABASE", "DB", "DBNAME", "DB_NAME", "DATABASE_NAME"),
    "user": ("USER", "USERNAME"),
    "engine": ("ENGINE", "TYPE", "DRIVER", "DIALECT", "VENDOR", "CONNECTION", "ADAPTER", "CLIENT"),
}
_ENGINE_WORDS = {
    "mysql": r"(?i)mysql|maria|\b3306\b",
    "sqlserver": r"(?i)mssql|sqlserver|\b1433\b",
    "postgresql": r"(?i)postg|timescale|(?<![a-z])(?:pg|psql)|\b[56]432\b",
}
_MAX_URL, _MAX_ADDRESSES = 4096, 200
_ONLY_A_PASSWORD = Gap("it is given a database's password, but no variable names its host")
_OTHER_HOST = rf"(?i)(?:{OTHER_STORES[4:]})_?(?:DB_)?HOST"
_OTHER_PORTS = (6379, 8086, 9042, 9200, 27017)


class AddressVariable(NamedTuple):
    address: Address
    variable: Text
    url: Url | None = None


def addresses_in(env: Env) -> list[Address]:
    return [given.address for given in address_variables(env)]


def address_variables(env: Env) -> list[AddressVariable]:
    """Each distinct address, with the variable that holds it."""
    # A stored reading is keyed by this result, and so not by every value that is looked at here.
    variables = Env(_without_other_stores(env.unwatched), env.unseen)
    found = _distinct(variables)
    if env.mounted and not found:
        found = _distinct(Env(env.mounted))
        found = [one for one in found if not is_local(one.address.host)] or found
    return found or [*_credentials(variables), *_families(variables, left_blank=True)][:1]


def _without_other_stores(variables: Mapping[str, Text]) -> dict[str, Text]:
    """DB_HOST is no SQL server's if it is from MongoDB's Secret, or is a copy of REDIS_HOST."""
    hidden = {n: t.gaps[0] for n, t in variables.items() if t.value == HOLE and t.gaps}
    hosts = (name for name in hidden if re.fullmatch(_HOST_NAME, name) and hidden[name].key)
    theirs = {hidden[name] for name in hosts if re.search(_OTHER_HOST, name)}
    theirs |= {gap for gap in hidden.values() if "mongo" in gap.secret.partition("/")[2]}
    return {n: t for n, t in variables.items() if hidden.get(n) not in theirs or _engine(n)}


def address_in(url: Text) -> AddressVariable | None:
    """Of a text that is known to be meant for a database's URL or connection string."""
    return next(iter(address_variables(Env({"DATABASE_URL": url}))), None)


def _distinct(env: Env) -> list[AddressVariable]:
    found: list[AddressVariable] = []
    for given in (*_urls(env), *_families(env)):
        if not any(_repeats(given, earlier) for earlier in found):
            found.append(given)
        if len(found) > _MAX_ADDRESSES:
            cause = f"one container has over {_MAX_ADDRESSES} database addresses"
            raise InputError(cause, given.variable.origin)
    return found


def unplaced(env: Env, evidence: Text) -> AddressVariable:
    """The address of a client that surely connects, though no variable is named for it."""
    likely = [one for one in other_hosts_in(env) if _engine(f"{one.host} {one.port}")]
    if len(likely) == 1:
        return AddressVariable(likely[0], evidence)
    gap = env.unseen[0] if env.unseen else Gap("no variable names its host")
    return AddressVariable(Address(engine="", origin=evidence.origin, gap=gap), evidence)


def other_hosts_in(env: Env) -> list[Address]:
    """Values shaped like a host. One is a database's only if it leads to a known database."""
    return [
        address_from({"host": text.value}, "", text)
        for name, text in env.variables.items()
        if not text.secret
        and re.fullmatch(_BARE_HOST, text.value)
        and _may_hold_host(name, text.value)
    ]


def _may_hold_host(name: str, value: str) -> bool:
    if _role(name) == "host" or re.search(_PASSWORD_NAME, name):
        return False
    # DB_USER=postgres does not name the Service called postgres.
    return "." in value or ":" in value or re.fullmatch(_HOST_NAME, f"_{name}") is not None


@lru_cache(maxsize=4096)
def _role(name: str) -> str:
    """What a variable of this name holds: "url", "host", "password", or none of them."""
    if re.fullmatch(_ALWAYS_URL_NAME, name):
        return "" if re.search(OTHER_STORES, name) else "url"
    if not (names_a_database(name) or name in ("PGHOST", "PGPASSWORD")):
        return ""
    if re.search(_URL_NAME, name):
        return "url"
    if re.search(_PASSWORD_NAME, name):
        return "password"
    host = re.fullmatch(_HOST_NAME, name)
    return "host" if host and not re.search(_NOT_A_HOST, host["after"] or "") else ""


def _urls(env: Env) -> Iterator[AddressVariable]:
    for name, text in env.variables.items():
        value = text.value
        if len(value) > _MAX_URL or _role(name) == "password":
            continue
        url = parse_url(text) if "://" in value or "=" in value else None
        if url and (url.address.engine or url.driver == "ado" or _role(name) == "url"):
            if not url.address.user and value.startswith("jdbc:"):
                url.address.user = _user_beside(env, name)
            yield AddressVariable(url.address, text, url)
        elif "tcp(" in value and (dsn := re.match(_GO_MYSQL, value)):
            yield AddressVariable(address_from(dsn.groupdict(""), "mysql", text), text)
        elif value.startswith(HOLE) and _role(name) == "url":
            address = Address(engine=_engine(name), origin=text.origin, gap=host_gap(text))
            yield AddressVariable(address, text)


def _user_beside(env: Env, name: str) -> str | None:
    """A JDBC URL seldom holds the user: FLYWAY_URL goes with FLYWAY_USER."""
    found = (env.get(name.removesuffix("URL") + ending) for ending in _SIBLINGS["user"])
    return next((text.value for text in found if text and text.complete), None)


def _families(env: Env, *, left_blank: bool = False) -> Iterator[AddressVariable]:
    """DB_HOST with its DB_PORT, DB_NAME and DB_USER, under any prefix or suffix.

    A host that is `left_blank` beside a port is one that whoever installs it must give.
    """
    for name, text in env.variables.items():
        match = re.fullmatch(_HOST_NAME, name) if _role(name) == "host" else None
        if not match or "://" in text.value or text.value.isdecimal():  # MAX_CONNECTIONS_SERVER=8
            continue
        parts = {part: _sibling(env, match, endings) for part, endings in _SIBLINGS.items()}
        kind = parts.pop("engine")
        if not (text.value.strip() or (left_blank and parts["port"] and not match["after"])):
            continue
        words = f"{kind} {name} {parts['port']} {text.value}"
        address = address_from({**parts, "host": text.value.strip()}, _engine(words), text)
        foreign = re.search(OTHER_STORES, kind if address.engine else words) or is_embedded(kind)
        if not text.value.strip():
            address.gap = Gap("its host is not set")
        if not foreign and address.port not in _OTHER_PORTS:
            yield AddressVariable(address, text)


def _sibling(env: Env, host: re.Match[str], endings: tuple[str, ...]) -> str:
    for after in (host["after"] or "", ""):
        for ending in endings:
            spelt = ending if host.string.isupper() else ending.lower()
            if text := env.get(f"{host['before']}{spelt}{after}"):
                return text.value.strip()
    return ""


def _credentials(env: Env) -> Iterator[AddressVariable]:
    """With no host beside it, a database's password or Secret still shows a client."""
    for name, text in env.variables.items():
        if text.gaps and text.gaps[0].secret and _role(name) == "password":
            address = Address(engine=_engine(name), origin=text.origin, gap=_ONLY_A_PASSWORD)
            yield AddressVariable(address, text)
    for gap in env.unseen:
        secret = gap.secret.partition("/")[2]
        if names_a_database(secret):
            address = Address(engine=_engine(secret), gap=gap)
            yield AddressVariable(address, Text.unknown(gap, NOWHERE))


def _engine(words: str) -> str:
    return next((name for name, pattern in _ENGINE_WORDS.items() if re.search(pattern, words)), "")


def _repeats(later: AddressVariable, earlier: AddressVariable) -> bool:
    new, old = later.address, earlier.address
    if new.gap and old.gap:
        same_secret = bool(new.gap.secret) and new.gap.secret == old.gap.secret
        roles = {_role(later.variable.name), _role(earlier.variable.name)}
        return new.gap == old.gap or (same_secret and roles == {"url", "host"})
    return (
        new.host == old.host
        and (new.port == old.port or None in (new.port, old.port))
        and new.database in (old.database, None)
    )
