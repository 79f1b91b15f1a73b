"""PgBouncer, however it is configured: an ini file, an image's variables or an operator."""

from __future__ import annotations

from dataclasses import dataclass, field

from poollint.model.origin import Origin, default_of
from poollint.model.pool import Address
from poollint.model.quantity import ZERO, Quantity, Setting, assumed, known
from poollint.model.text import Text
from poollint.model.workload import Scale

Version = tuple[int, int]

NEWEST_VERSION: Version = (1, 25)
_PGBOUNCER = default_of("PgBouncer")
_DEFAULT_COUNTS = {"default_pool_size": 20, "max_client_conn": 100}
_DEFAULT_SECONDS = {"reserve_pool_timeout": 5, "query_wait_timeout": 120}
_DEFAULT_WORDS = {"pool_mode": "session", "track_extra_parameters": "IntervalStyle"}


@dataclass(slots=True)
class Section:
    """The settings of [pgbouncer], of one database entry or of one user, as written.

    Numbers keep PgBouncer's zero, whatever it means there; times are in milliseconds. An
    entry's `reserve_pool` is stored as `reserve_pool_size`. `pool_mode` is in lower case.
    """

    numbers: dict[str, Quantity] = field(default_factory=dict)
    words: dict[str, Text] = field(default_factory=dict)


@dataclass(slots=True)
class Entry:
    """One line of [databases]. The address's user is the forced user, if there is one."""

    name: str
    address: Address
    settings: Section = field(default_factory=Section)


@dataclass(slots=True, eq=False)
class Pooler:
    name: str  # the declared key, else namespace/name
    origin: Origin
    scale: Scale
    settings: Section = field(default_factory=Section)
    entries: dict[str, Entry] = field(default_factory=dict)
    users: dict[str, Section] = field(default_factory=dict)
    version: Version | None = None
    unseen: str = ""  # why some of its configuration is out of sight, which puts defaults in doubt
    spelling: str = "{key}"  # how a setting is written here, such as "PGBOUNCER_{KEY}"
    listed_users: frozenset[str] | None = None  # in auth_file: their logins need no lookup

    # How clients find it, as on Database.
    namespace: str = ""
    port: int | None = None
    services: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)

    def since(self, version: Version) -> bool:
        return (self.version or NEWEST_VERSION) >= version

    def spelt(self, key: str) -> str:
        return self.spelling.format(key=key, KEY=key.upper())

    def number(self, key: str) -> Quantity:
        """A [pgbouncer] setting or its default. Those not in the tables above default to 0."""
        if key in self.settings.numbers:
            return self.settings.numbers[key]
        setting = Setting(self.spelt(key), 1000 if key.endswith("_timeout") else 1)
        value = _DEFAULT_COUNTS.get(key, _DEFAULT_SECONDS.get(key, 0) * 1000)
        if key == "max_prepared_statements" and self.since((1, 24)):
            if self.version is None:
                return assumed(200, f"{self.name} is PgBouncer 1.24 or later", _PGBOUNCER, setting)
            value = 200
        return known(value, _PGBOUNCER, setting).assuming(self.unseen)

    def word(self, key: str) -> Text:
        return self.settings.words.get(key) or Text(
            _DEFAULT_WORDS.get(key, ""), _PGBOUNCER, self.spelt(key), assumed=self.unseen
        )

    def entry_for(self, database: str | None) -> Entry | None:
        return self.entries.get(database or "") or self.entries.get("*")

    def user_settings(self, entry: Entry, user: str) -> Section:
        # Before 1.23 no [users] line applies to a forced user.
        applies = entry.address.user is None or self.since((1, 23))
        return self.users.get(user, _NOTHING) if applies else _NOTHING

    def pool_number(self, entry: Entry, user: str, key: str, fallback: str = "") -> Quantity:
        """A pool's own setting: the user's, else the entry's, else the global one."""
        for section in (self.user_settings(entry, user), entry.settings):
            if key in section.numbers:
                return section.numbers[key]
        return self.number(fallback or key)

    def cap(self, section: Section | None, key: str) -> Quantity | None:
        """A limit where 0 inherits the global value, and a global 0 is no limit."""
        own = section.numbers.get(key, ZERO) if section else ZERO
        limit = own if own.value or own.unknowns else self.number(key)
        return limit if limit.value or limit.unknowns else None

    def mode(self, entry: Entry, user: str) -> Text:
        own = self.user_settings(entry, user).words.get("pool_mode")
        return own or entry.settings.words.get("pool_mode") or self.word("pool_mode")


_NOTHING = Section()
