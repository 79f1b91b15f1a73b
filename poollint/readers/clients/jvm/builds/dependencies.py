"""What an application depends on, and at which versions."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from poollint.parsing.versions import Version, parse_version


class Versions(NamedTuple):
    """None where the version is not in sight."""

    hikari: Version | None = None
    pgjdbc: Version | None = None
    flyway: Version | None = None
    liquibase: Version | None = None


NO_VERSIONS = Versions()
QUARKUS = r"(?:io|com\.redhat)\.quarkus\b"
_FRAMEWORKS = ("org.springframework", "io.quarkus", "io.micronaut")
_DRIVERS = {
    "postgresql": r"[:-]postgresql$|-pg-client$|:postgres-socket-factory$",
    "mysql": r"mysql-(?:connector|client)|mariadb-java-client|(?:jdbc|r2dbc)-(?:mysql|mariadb)$",
    "sqlserver": r"mssql",
    "oracle": r"ojdbc|jdbc-oracle",
}
# Each library's artifact, and the property by which a Spring Boot build overrides its version.
_LIBRARIES = (
    ("com.zaxxer:HikariCP", "hikaricp.version"),
    ("org.postgresql:postgresql", "postgresql.version"),
    ("org.flywaydb:flyway-core", "flyway.version"),
    ("org.liquibase:liquibase-core", "liquibase.version"),
)
# What Spring Boot manages, from each release at which something that matters here changed.
_MANAGED_BY_BOOT = (
    ((2, 0), Versions((2, 7), (42, 2), (5, 0), (3, 5))),
    ((2, 1), Versions((3, 2), (42, 2), (5, 2), (3, 6))),
    ((2, 2), Versions((3, 4), (42, 2), (6,), (3, 8))),
    ((2, 4), Versions((3, 4), (42, 2), (7,), (3, 10))),
    ((2, 5), Versions((4, 0), (42, 2), (7,), (4, 3))),
    ((2, 6), Versions((4, 0), (42, 3), (8,), (4, 5))),
    ((3, 0), Versions((5, 0), (42, 5), (9, 5), (4, 17))),
    ((3, 1), Versions((5, 0), (42, 6), (9, 16), (4, 20))),
    ((3, 3), Versions((5, 1), (42, 7, 3), (10,), (4, 27))),
    ((3, 3, 8), Versions((5, 1), (42, 7, 5), (10,), (4, 27))),
    ((3, 4), Versions((5, 1), (42, 7, 4), (10,), (4, 29))),
    ((3, 4, 2), Versions((5, 1), (42, 7, 5), (10,), (4, 29))),
    ((3, 5), Versions((6, 3), (42, 7, 5), (11,), (4, 31))),
    ((4, 0), Versions((7, 0), (42, 7, 8), (11,), (5, 0, 1))),
    ((4, 1), Versions((7, 0), (42, 7, 11), (12,), (5, 0, 3))),
)


def version_of(text: str) -> Version | None:
    """A major version alone does not tell which defaults apply."""
    return version if len(version := parse_version(text)) > 1 else None


def is_in_house(dependency: str, own_group: str) -> bool:
    """A library of the same organisation, which may bring anything with it."""
    theirs, ours = (re.split("[.:]", name)[:2] for name in (dependency, own_group))
    return theirs == ours and not dependency.startswith(_FRAMEWORKS)


@dataclass(slots=True)
class Build:
    """Versions are as written, and empty where something else manages them."""

    modules: list[str]  # directories: the application's own, then those that it depends on
    dependencies: dict[str, str] = field(default_factory=dict)  # "group:artifact"; none for tests
    managed: dict[str, str] = field(default_factory=dict)  # parents, BOMs, plug-ins, constraints
    overrides: dict[str, str] = field(default_factory=dict)  # properties that Spring Boot honours
    excludes_hikari: bool = False
    closed: bool = True  # no parent, plug-in or in-house library that is out of sight adds to it

    def has(self, pattern: str) -> bool:
        return any(re.search(pattern, name) for name in self.dependencies)

    @property
    def engines(self) -> list[str]:
        """The database servers that it has a driver for."""
        return [engine for engine, driver in _DRIVERS.items() if self.has(driver)]

    def platform(self, group: str) -> Version | None:
        """The version of the framework whose artifacts or plug-ins start with `group`."""
        written = (*self.managed.items(), *self.dependencies.items())
        found = (version_of(version) for name, version in written if re.match(group, name))
        return next(filter(None, found), None)

    def uses(self, group: str) -> bool:
        return any(re.match(group, name) for name in (*self.managed, *self.dependencies))

    @property
    def boot(self) -> Version | None:
        return self.platform(r"org\.springframework\.boot:")

    def versions(self) -> Versions:
        boot = self.boot or ()
        managed = next((row for since, row in _MANAGED_BY_BOOT[::-1] if boot >= since), NO_VERSIONS)
        found = []
        for (name, override), fallback in zip(_LIBRARIES, managed, strict=True):
            written = self.dependencies.get(name) or self.managed.get(name)
            written = written or self.overrides.get(override)
            found.append(version_of(written) if written else fallback)
        return Versions(*found)
