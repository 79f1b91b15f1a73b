"""A connection pool in one process of an application."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Literal, NamedTuple

from poollint.model.finding import Label, Remedy
from poollint.model.origin import NOWHERE, Origin, default_of
from poollint.model.quantity import ONE, Quantity, Vary, as_is, assumed, greatest, least
from poollint.model.text import Gap

_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1|0\.0\.0\.0|/(?!cloudsql/).*")


@lru_cache(maxsize=1024)
def is_local(host: str | None) -> bool:
    """Loopback or a Unix socket: whatever answers runs in the same pod."""
    return host is not None and _LOOPBACK.fullmatch(host) is not None


def engines_agree(one: str, other: str) -> bool:
    """An engine that is unknown may be any."""
    return one == other or not (one and other)


@dataclass(slots=True)
class Address:
    """Where a client connects. A part that is absent or unknown is None; it holds no password."""

    host: str | None = None
    port: int | None = None
    database: str | None = None
    user: str | None = None
    engine: str = "postgresql"  # or "mysql", another server's name, or "" where it is unknown
    origin: Origin = NOWHERE
    gap: Gap | None = None  # why the host is unknown, or what may override a fallback host
    assumed: str = ""  # set where the host is only a fallback
    other_hosts: tuple[str, ...] = ()  # a multi-host URL: any one may get the whole pool
    secrets: tuple[str, ...] = ()  # where the host was not read: the pod's unreadable Secrets

    @property
    def usual_port(self) -> int:
        return self.port or (3306 if self.engine == "mysql" else 5432)

    @property
    def may_be_postgres(self) -> bool:
        return self.engine in ("postgresql", "")

    @property
    def is_read(self) -> bool:
        """Whether the host alone says where it leads."""
        return bool(self.host and not self.assumed and not is_local(self.host))


class Feature(Enum):
    """Something that a client does which depends on keeping one server connection."""

    NAMED_STATEMENTS = auto()  # prepared by the driver, at protocol level
    SQL_PREPARE = auto()
    SESSION_STATE = auto()
    ADVISORY_LOCK = auto()
    LISTEN = auto()
    SESSION_OBJECT = auto()
    STARTUP_PARAMETER = auto()


class SessionUse(NamedTuple):
    """Readers record every use; rules decide whether the pooler on the path minds."""

    feature: Feature
    what: str  # a clause: "pgjdbc names a statement from its fifth use"
    origin: Origin
    remedy: Remedy
    parameter: str = ""  # the server parameter that is set or sent, in lower case
    in_options: bool = False  # sent inside the `options` start-up parameter
    assumed: str = ""
    is_universal: bool = False  # every client of its library sets the same, so a leak is harmless


class Habit(Enum):
    """Something unsafe that code does with its pool. Each value is the rule that reports it."""

    REMOTE_CALL = "remote-call-holds-connection"
    NESTED_CHECKOUT = "nested-checkout"
    SHARED_ACROSS_FORK = "pool-shared-across-fork"
    OPEN_IN_VIEW = "open-in-view"
    NO_LEAK_DETECTION = "leak-detection-off"


class Observation(NamedTuple):
    habit: Habit
    what: str  # a clause: "charge() calls requests.post inside a transaction"
    origin: Origin
    remedy: Remedy
    since: Label | None = None  # the other place that it takes: where a connection is held from
    threads: Quantity | None = None  # that may do it at once, where the pool has no such count
    is_rare: bool = False  # too few do it at once to fill a pool, so it is only info


class PoolKind(Enum):
    POOLED = auto()
    UNPOOLED = auto()  # one connection per concurrent user, as with NullPool; the size is unlimited
    PER_REQUEST = auto()  # a new pool for each request or task; the size is unlimited
    MIGRATION = auto()  # brief and outside any pool: overhead when it goes straight to a server
    TALLY = auto()  # connections that are only added up: their settings are judged elsewhere


MIGRATION_CONNECTIONS = 2
IN_UNSEEN_CODE = "its code, which is not in sight, opens no other pool and starts no other process"


@dataclass(slots=True)
class Pool:
    """Times are in milliseconds. UNLIMITED is "never"; None is "there is no such thing"."""

    library: str  # "HikariCP", "SQLAlchemy"; "unknown" for a client known only by its address
    origin: Origin  # where it is created or configured
    address: Address
    size: Quantity
    overflow: Quantity | None = None  # a second setting that adds to the size
    name: str = ""  # tells apart the pools of one workload; holds no line number
    kind: PoolKind = PoolKind.POOLED
    processes: Quantity = ONE  # per pod
    no_more: str = ""  # what counting no more for a pod takes for granted; the lower bound stands
    fills_if: str = ""  # what filling it takes for granted, where no count of threads says so
    threads: Quantity | None = None  # concurrent users per process, where the server bounds them
    threads_are_a_floor: bool = False  # the server's count is known, and the code may add to it
    threads_hold: bool = False  # each keeps a connection for a whole request or job
    min_size: Quantity | None = None  # kept open, however few threads there are
    acquire_timeout: Quantity | None = None
    max_lifetime: Quantity | None = None
    keepalive: Quantity | None = None  # a query on idle connections, not a TCP probe
    idle_timeout: Quantity | None = None  # only where it closes every idle connection
    pre_ping: bool | None = False  # Hikari's test on borrow is not one; None is unknown
    statement_timeout: Quantity | None = None
    idle_in_transaction_timeout: Quantity | None = None
    idle_session_timeout: Quantity | None = None  # the server's, as each session sets it
    session_uses: tuple[SessionUse, ...] = ()
    observations: tuple[Observation, ...] = ()
    # Closed before the serving pools open, or counted within one of them.
    shadowed: bool = False
    stage: Literal["main", "sidecar", "init"] = "main"  # the kind of container that it is in
    # Only a host name in some variable: a client only if that host is a known database.
    tentative: bool = False
    is_product: bool = False  # an entry describes its image
    is_tool: bool = False  # a backup, an exporter or a shell, which nobody runs a server for

    @staticmethod
    def migration(library: str, origin: Origin, address: Address, *uses: SessionUse) -> Pool:
        why = "a migration holds two connections, one of them for its lock"
        size = assumed(MIGRATION_CONNECTIONS, why, default_of(library), at_least=1)
        kind = PoolKind.MIGRATION
        return Pool(library, origin, address, size, name=library, kind=kind, session_uses=uses)

    def make_way(self) -> None:
        """An entry script runs it to its end. A migration then counts as an init container does."""
        if self.kind is PoolKind.MIGRATION:
            self.stage = "init"
        else:
            self.shadowed = True

    @property
    def is_serving(self) -> bool:
        """Open for as long as its pod runs, and counted in its own right."""
        return self.kind not in (PoolKind.MIGRATION, PoolKind.TALLY) and not self.shadowed

    @property
    def sizes(self) -> list[Quantity]:
        """The settings that add up to its maximum."""
        return [self.size, self.overflow] if self.overflow else [self.size]

    def max_size(self, vary: Vary = as_is) -> Quantity:
        return vary(self.size) + vary(self.overflow) if self.overflow else vary(self.size)

    def _kept(self, vary: Vary) -> float:
        return vary(self.min_size).at_least if self.min_size else 0

    def per_process(self, vary: Vary = as_is) -> Quantity:
        # Abandoned pools keep their connections until garbage collection, whatever the threads.
        if self.threads is None or self.kind is PoolKind.PER_REQUEST:
            most = self.max_size(vary)
            if self.fills_if and most.at_least > (sure := max(self._kept(vary), 1)):
                return most.assuming(self.fills_if, sure, most.at_most)
            return most
        users = vary(self.threads)
        return least(
            self.max_size(vary), greatest(users, vary(self.min_size)) if self.min_size else users
        )
