"""Builds a Pooler from PgBouncer's settings, whether a file, an image or an operator gave them."""

import re

from poollint.catalogue.pgbouncer_keys import DATABASE_KEYS, GLOBAL_KEYS, USER_KEYS, Key, Type
from poollint.catalogue.poolers import PGBOUNCER
from poollint.model.finding import Edit, Problem, Remedy, Trouble
from poollint.model.origin import Origin
from poollint.model.pool import Address
from poollint.model.pooler import Entry, Pooler, Section, Version
from poollint.model.quantity import Quantity, Setting, known, unknown
from poollint.model.text import HOLE, Gap, Text
from poollint.model.workload import Scale
from poollint.parsing.spelling import closest
from poollint.parsing.urls import address_from, host_gap
from poollint.readers.containers.container import Env
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import c_integer, named, piece, quantity, refusal
from poollint.readers.servers.templates import filled, masked

DEFAULT_PORT = 6432
NEWEST_VERSION: Version = (1, 25)

# Only a space separates, not a tab; whatever follows a closing quote is taken for one.
_PAIR = re.compile(r" *+([^ =]++) *+= *+(?:'((?:[^']|'')*+)'.?|([^ '][^ ]*+))")
_LONGEST_SECONDS = 2**64 // 10**6
_LEADING_DIGITS = re.compile(r"\s*[+-]?\d{1,10}", re.A)
_LIBPQ_KEYS = ("sslmode", "sslrootcert", "options", "connect_timeout", "database", "username")
_OFTEN_MEANT = {
    "pool_size": "default_pool_size",
    "default_pool_size": "pool_size",
    "max_client_connections": "max_client_conn",
    "database": "dbname",
}
# Nothing in the model needs these, and they can hold a password.
_NOT_KEPT = ("password", "auth_ldap_options")


def key_meant(written: str, keys: list[str]) -> str | None:
    meant = _OFTEN_MEANT.get(written)
    return meant if meant in keys else closest(written.lower(), keys, 0.8)


class Settings:
    """`template` holds the variables that fill placeholders; with None they are plain text."""

    def __init__(
        self, name: str, origin: Origin, version: Version | None, template: Env | None = None
    ) -> None:
        self.pooler = Pooler(name, origin, Scale([known(1, origin)]), PGBOUNCER, version=version)
        self.template = template
        self.problems: list[Problem] = []
        self.unlisted: Gap | None = None  # why there may be entries that were not read

    def reading(self) -> Reading:
        if self.unlisted:
            address = Address(origin=self.pooler.origin, gap=self.unlisted)
            self.pooler.entries.setdefault("*", Entry("*", address))
        default = known(DEFAULT_PORT).assuming(self.pooler.unseen)
        port = self.pooler.settings.numbers.get("listen_port", default)
        self.pooler.port = int(port.value) if port.is_known else None
        return Reading(poolers=[self.pooler], problems=self.problems)

    def shape(self, text: Text) -> str:
        return masked(text.value) if self.template else text.value

    def fill(self, text: Text) -> Text:
        return filled(text, self.template) if self.template else text

    def refuse(self, cause: str, at: Text, cure: Remedy, aspect: str, assumed: str = "") -> None:
        self.problems.append(refusal("PgBouncer", cause, at, cure, aspect, assumed))

    def doubt(self, why: str) -> None:
        self.pooler.unseen = self.pooler.unseen or why

    def hide(self, gap: Gap) -> None:
        """The whole configuration is out of sight, so its defaults say nothing."""
        origin, section = self.pooler.origin, self.pooler.settings
        for key in ("default_pool_size", "max_client_conn"):
            section.numbers[key] = unknown(gap.reason, origin, Setting(key))
        section.words["pool_mode"] = Text.unknown(gap, origin, "pool_mode")
        self.doubt(gap.despite("PgBouncer's configuration keeps the defaults"))
        self.unlisted = gap

    def set(self, key: str, value: Text, key_at: Text | None = None) -> None:
        """A setting of [pgbouncer]. `key_at` is the key's own text, where a person wrote it."""
        if spec := self._key(key, GLOBAL_KEYS, "[pgbouncer]", key_at or value, bool(key_at)):
            self._store(self.pooler.settings, key, spec, value, strict=True)

    def add_database(self, name: Text, connection: Text) -> None:
        before = len(self.problems)
        values = self._pairs(connection, DATABASE_KEYS, "[databases]")
        self.add_entry(name, values or {}, connection)
        if values is None and name.complete:
            gap = Gap(f"the connection string of {name.value} cannot be read")
            gap = gap if connection.complete else host_gap(connection)
            self.pooler.entries[name.value].address = Address(origin=connection.origin, gap=gap)
        if name.value == "*" and self.problems[before:]:
            # It is parsed on first use, so PgBouncer starts and then knows no such database.
            del self.pooler.entries["*"]
            for problem in self.problems[before:]:
                cause = problem.message.partition(": ")[2]
                problem.trouble = Trouble.IGNORED
                problem.message = f"the * entry serves no database: {cause}"

    def add_entry(self, name: Text, values: dict[str, Text], at: Text) -> None:
        if not name.complete:
            address = self._address("*", values, at)
            address.assumed = name.gap.despite("the entry with an unknown name serves it")
            entry = self.pooler.entries.setdefault("*", Entry("*", address))
        elif name.value == "pgbouncer":
            cure = Remedy("give the entry another name")
            self.refuse("the database name pgbouncer is reserved", name, cure, "pgbouncer")
            entry = self.pooler.entries[name.value] = Entry(name.value, Address())
        else:
            earlier = self.pooler.entries.get(name.value)
            entry = Entry(name.value, self._address(name.value, values, at))
            # A repeated name replaces the entry, all but its forced user.
            if earlier and name.value != "*":
                entry.address.user = entry.address.user or earlier.address.user
            self.pooler.entries[name.value] = entry
        for key, value in values.items():
            if key not in ("host", "port", "dbname", "user"):
                stored = "reserve_pool_size" if key == "reserve_pool" else key
                self._store(entry.settings, stored, DATABASE_KEYS[key], value)

    def add_user(self, name: Text, settings: Text) -> None:
        values = self._pairs(settings, USER_KEYS, "[users]")
        if values is None or not name.complete:
            self.doubt("the line of [users] that cannot be read changes no limit")
            return
        section = self.pooler.users[name.value] = Section()
        for key, value in values.items():
            self._store(section, key, USER_KEYS[key], value)

    def _address(self, name: str, values: dict[str, Text], at: Text) -> Address:
        # With no host it uses a Unix socket, which only a server in the same pod can answer.
        parts = {"host": "localhost", "port": "5432", "dbname": name}
        parts |= {key: text.value for key, text in values.items() if key != "password"}
        host = values.get("host", at)
        address = address_from(parts, "postgresql", host)
        if address.host is None and host.complete:
            address.gap = Gap(f"the host of PgBouncer's entry {name} is not a host name")
        if name != "*" and HOLE not in parts["dbname"]:
            address.database = parts["dbname"]
        if "user" in values and address.user is None:
            address.user = "its forced user"
        port = values.get("port")
        if port and port.complete and not _atoi(port.value) and not self.template:
            cure = Remedy("set port to a number")
            self.refuse("an entry's port is not a number", port, cure, "port")
        return address

    def _pairs(self, text: Text, keys: dict[str, Key], section: str) -> dict[str, Text] | None:
        """The settings of a connection string, or None if it cannot be read."""
        shape, position = self.shape(text).rstrip(), 0
        found: dict[str, Text] = {}
        while position < len(shape):
            match = _PAIR.match(shape, position)
            if match is None or HOLE in match[1]:
                if HOLE not in shape[position:]:
                    cure = Remedy("write key=value pairs, with no URL, empty value or comment")
                    cause = f"a line of {section} has a syntax error"
                    self.refuse(cause, text, cure, section)
                return None
            key, position = match[1], match.end()
            # What looks like a key may be the rest of a password that has a space in it.
            key_at = piece(text, *match.span(1))
            key_at.secret = key_at.secret or ("password" in found and key not in _LIBPQ_KEYS)
            if not self._key(key, keys, section, key_at, editable=True):
                return None
            value = self.fill(piece(text, *match.span(match.lastindex or 0), key))
            found[key] = value.with_value(value.value.replace("''", "'")) if match[2] else value
        return found

    def _key(
        self, key: str, keys: dict[str, Key], section: str, at: Text, editable: bool
    ) -> Key | None:
        spec, version = keys.get(key), self.pooler.version
        if spec and version and version < spec.since:
            needed = spec.since[1]
            cause = f"{key} in {section} needs version 1.{needed}, and this is 1.{version[1]}"
            self.refuse(cause, at, Remedy(f"upgrade PgBouncer, or remove {key}"), key)
            return None
        if spec is None:
            meant = key_meant(key, list(keys))
            shown = key if key.isidentifier() and not at.secret else "such"
            cause = f"{section} has no " + (f"setting {key}" if shown == key else "such key")
            edit = Edit(at.origin, meant) if meant and editable else None
            cure = Remedy(f"write {meant}", edit, key.lower() == meant) if meant else None
            is_newer = version is not None and version > NEWEST_VERSION
            doubt = "no newer release has added it" if is_newer else ""
            self.refuse(cause, at, cure or Remedy("remove it"), shown, doubt)
        return spec

    def _store(
        self, section: Section, key: str, spec: Key, value: Text, strict: bool = False
    ) -> None:
        """Only [pgbouncer] is strict about numbers; elsewhere the leading digits count."""
        value = value if value.name else named(value, key)
        if isinstance(spec.type, tuple):
            word = value.with_value(value.value.lower())
            if value.complete and word.value not in spec.type:
                self._bad_value(key, value, f"one of {', '.join(spec.type)}")
                word = Text.unknown(Gap(f"{value.name} is not valid"), value.origin, value.name)
            section.words[key] = word
        elif spec.type is Type.STRING:
            if key not in _NOT_KEPT:
                section.words[key] = value
        elif number := self._number(key, spec.type, value, strict):
            section.numbers[key] = number

    def _number(self, key: str, type: Type, value: Text, strict: bool) -> Quantity | None:
        unit = 1000 if type is Type.SECONDS else 1
        number: float | None
        if self.template and re.fullmatch(r"[^\d\s'\"+.-]\S*", value.value) and value.complete:
            # sed can look for any word.
            value = Text.unknown(Gap(f"{key} is filled in at start-up"), value.origin, value.name)
        if not value.complete:
            number = None
        elif not strict:
            number = _atoi(value.value)
        elif type is Type.SECONDS:
            number = _seconds(value.value.lstrip())
        else:
            number = c_integer(value.value.lstrip())
        if number is None and value.complete:
            self._bad_value(key, value, "a number of seconds" if unit > 1 else "a whole number")
        if number is not None and number < 0:
            # A negative size on an entry inherits, and a negative cap or reserve is none.
            if not strict:
                return None
            number = None if key in ("default_pool_size", "max_client_conn") else 0
        minimum = int(key in ("default_pool_size", "pool_size", "max_client_conn"))
        return quantity(value, None if number is None else round(number * unit), unit, minimum)

    def _bad_value(self, key: str, value: Text, wanted: str) -> None:
        cause, cure = f"{value.quoted()} is not valid for {key}", f"set {value.name} to {wanted}"
        if re.search(r"\s[;#]", value.value):
            cause = f"a comment follows {key}'s value"
            cure = "move the comment to a line of its own"
        elif value.value[:1] in ("'", '"'):
            cause, cure = f"{key}'s value is in quotes", "remove the quotes"
        elif "$" in value.value:
            cure += ": PgBouncer expands no variables"
        self.refuse(cause, value, Remedy(cure), key)


def _atoi(written: str) -> int:
    match = _LEADING_DIGITS.match(written)
    return int(match[0]) if match else 0


def _seconds(written: str) -> float | None:
    """As strtod reads it. A negative time is refused."""
    try:
        seconds = float.fromhex(written) if "x" in written.lower() else float(written)
    except (ValueError, OverflowError):
        return None
    is_plain = written.isascii() and "_" not in written
    return min(seconds, _LONGEST_SECONDS) if is_plain and seconds >= 0 else None
