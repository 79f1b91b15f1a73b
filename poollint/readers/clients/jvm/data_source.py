"""How a data source is put together, by a framework or in code, before any setting is known."""

from dataclasses import dataclass, field
from typing import NamedTuple

from poollint.model.origin import Origin
from poollint.model.pool import Observation, SessionUse
from poollint.model.text import Text
from poollint.readers.clients.jvm.config.profiles import holds
from poollint.readers.clients.jvm.config.settings import Settings

DIRECT = "DriverManager"


class Guard(NamedTuple):
    """What Spring requires before it creates a bean."""

    profiles: tuple[tuple[str, ...], ...] = ()  # one expression of each must hold
    properties: tuple[tuple[str, str, bool], ...] = ()  # key, value wanted, result if it is unset
    doubt: str = ""

    def passes(self, settings: Settings) -> bool:
        for key, wanted, if_unset in self.properties:
            value = settings.get(key)
            if value is None and not if_unset:
                return False
            if value and value.text.complete:
                written = value.text.value.lower()
                if written != wanted.lower() if wanted else written == "false":
                    return False
        return all(any(holds(each, settings.profiles) for each in row) for row in self.profiles)


UNGUARDED = Guard()


def doubt_of_class(path: str, code: str) -> str:
    """For code that is searched and not parsed, so that its conditions cannot be told."""
    return f"the class in {path} is in use" if "@Profile" in code or "@Conditional" in code else ""


@dataclass(slots=True, eq=False)
class DataSource:
    """Texts from code hold what they read from the environment as ${placeholders}."""

    origin: Origin
    type: str = ""  # its class; empty for the one that Spring Boot would choose
    name: str = ""
    base: str = ""  # the prefix of the DataSourceProperties that give its URL, user and type
    prefix: str = ""  # the prefix that is bound onto the pool itself
    url_key: str = ""  # where the URL is not at base.url
    under: dict[str, Text] = field(default_factory=dict)  # set in code before that binding
    values: dict[str, Text] = field(default_factory=dict)  # set in code, by kebab-case key
    driver_properties: dict[str, Text] = field(default_factory=dict)
    file: Text | None = None  # the name of a HikariCP properties file that it starts from
    is_bean: bool = False
    is_primary: bool = False
    is_additional: bool = False  # a bean that is no default candidate, so Boot's own stays
    guard: Guard = UNGUARDED
    doubt: str = ""  # why it may not be created, or not as it was read
    opaque: str = ""  # why settings that were not seen are unknown, and not defaults
    repeated: bool = False  # made in a loop or on demand, so that there can be any number
    per_request: bool = False  # made by a request's handler, which neither keeps nor closes it


class Statement(NamedTuple):
    use: SessionUse
    source: DataSource | None  # None where the connection could not be traced
    guard: Guard


@dataclass(slots=True)
class Code:
    """What an application's source says about its connections."""

    data_sources: list[DataSource] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    observations: list[tuple[Observation, Guard]] = field(default_factory=list)
    connects_directly: bool = False
    asks_settings: bool = False  # it holds only for the container that it was read for
    unread: str = ""  # a file that builds or changes a data source, and could not be followed

    @property
    def doubt(self) -> str:
        return self.unread and f"the code in {self.unread} leaves the pool as its settings have it"
