"""The pool libraries: what each calls its settings, and its defaults."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from poollint.model.origin import Origin
from poollint.model.pool import Address, Pool, PoolKind
from poollint.model.quantity import UNLIMITED, Quantity, known, unknown
from poollint.readers.clients.jvm.config.section import (
    Parser,
    Section,
    duration,
    leaves,
    spring_number,
)
from poollint.readers.clients.jvm.pools import hikari


class Limit(NamedTuple):
    key: str
    default: int  # as for a value that is written, zero or less is no limit


@dataclass(slots=True)
class Library:
    name: str
    spring_prefix: str = ""
    size: Limit | None = None
    wait: Limit | None = None
    lifetime: Limit | None = None
    keepalive: Limit | None = None
    time: Parser = spring_number
    unit: int = 1
    pre_ping: bool | None = False
    is_jdbc: bool = True
    url: str = "url"
    init_sql: str = ""
    schema: str = ""
    isolation: str = ""
    driver_properties: str = ""
    keys: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        limits = (one.key for one in (self.size, self.wait, self.lifetime, self.keepalive) if one)
        others = (self.url, "username", self.init_sql, self.schema, self.isolation)
        self.keys = self.keys or leaves([*limits, *filter(None, others)])

    def pool(self, section: Section, origin: Origin, address: Address) -> Pool:
        if self.size:
            size = section.size(*self.size)
            size = hikari.never(size) if size.value < 0 else size
        else:
            size = unknown(f"poollint does not read the settings of {self.name}", origin)
        return Pool(
            self.name,
            origin,
            address,
            size,
            acquire_timeout=self._time(section, self.wait),
            max_lifetime=self._time(section, self.lifetime),
            keepalive=self._time(section, self.keepalive),
            pre_ping=self.pre_ping,
        )

    def _time(self, section: Section, limit: Limit | None) -> Quantity | None:
        time = limit and section.time(*limit, self.unit, self.unit)
        return hikari.never(time) if time and time.value <= 0 else time or None


HIKARI = Library(
    hikari.LIBRARY,
    "spring.datasource.hikari",
    url="jdbc-url",
    init_sql="connection-init-sql",
    schema="schema",
    isolation="transaction-isolation",
    driver_properties="data-source-properties",
    keys=hikari.KEYS,
)
TOMCAT = Library(
    "Tomcat JDBC",
    "spring.datasource.tomcat",
    Limit("max-active", 100),
    Limit("max-wait", 30_000),
    Limit("max-age", 0),
    pre_ping=None,
    init_sql="init-s-q-l",
    driver_properties="db-properties",
)
DBCP2 = Library(
    "DBCP2",
    "spring.datasource.dbcp2",
    Limit("max-total", 8),
    Limit("max-wait-millis", -1),
    Limit("max-conn-lifetime-millis", -1),
    pre_ping=True,
    init_sql="connection-init-sqls",
    schema="default-schema",
)
R2DBC = Library(
    "R2DBC",
    "spring.r2dbc.pool",
    Limit("max-size", 10),
    Limit("max-acquire-time", -1),
    Limit("max-life-time", -1),
    time=duration,
    pre_ping=None,
    is_jdbc=False,
)
AGROAL = Library(
    "Agroal",
    size=Limit("max-size", 50),
    wait=Limit("acquisition-timeout", 5000),
    lifetime=Limit("max-lifetime", 0),
    keepalive=Limit("background-validation-interval", 120_000),
    time=partial(duration, unit=1000),
    unit=1000,
    init_sql="new-connection-sql",
    isolation="transaction-isolation-level",
    driver_properties="additional-jdbc-properties",
)
VERTX = Library("Vert.x SQL client", size=Limit("max-size", 20), pre_ping=None, is_jdbc=False)
UNPOOLED = Library("JDBC")
_BY_CLASS = {
    "Hikari": HIKARI,
    "tomcat": TOMCAT,
    "BasicDataSource": DBCP2,
    "DriverManager": UNPOOLED,
    "Simple": UNPOOLED,
}


def unpool(pool: Pool) -> None:
    pool.kind, pool.size = PoolKind.UNPOOLED, known(UNLIMITED, pool.origin)


def library_of(class_name: str) -> Library:
    known = (library for mark, library in _BY_CLASS.items() if mark in class_name)
    name = class_name.rpartition(".")[2].strip("?")
    return next(known, None) or Library(name or "a custom data source", pre_ping=None)
