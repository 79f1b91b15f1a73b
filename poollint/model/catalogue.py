"""How an image or a library sizes its pools: the catalogue's schema, and that of `images:`.

A *place* is where a setting may be written: `NAME` (a variable), `--flag`, `-Dkey` (a JVM's
property), `url:key` (in the connection string), `file:a.b` (in one of the entry's files),
`NAME:a.b` (in a variable that holds YAML or JSON), `property:a.b` (Spring Boot's or Quarkus's),
`operand` (a path that ends the command), `go-cpus` (the CPU limit as Go 1.25 counts it) or
`=value` (when no earlier place has one). Of several, the first that is set wins.
"""

from dataclasses import dataclass, field
from typing import Literal

Places = tuple[str, ...]


@dataclass(frozen=True)
class Figure:
    """A count or a time. A value is a number, a duration such as 30s, or `unlimited`."""

    read: Places = ()
    default: str = ""
    """Without one, the figure is unknown until it is set."""
    before: dict[str, str] = field(default_factory=dict)
    """The default in the releases before each of these."""
    per: Places = ()
    """The default is for each CPU, and these say how many there are."""
    unit: Literal["", "ms", "s", "m"] = ""
    """Of a time that is written as a bare number."""
    zero: str = ""
    """What 0 stands for: a value, or `default`."""
    negative: str = ""
    """What a negative number stands for, if not the same."""
    assumed: str = ""
    """What the default takes for granted; with no default, why there is none."""
    only: bool = False
    """Code cannot set it, so a library's default holds unless one of these places has a value."""


@dataclass(frozen=True)
class Location:
    """Where it connects. With none of these set, the conventional variables are read."""

    url: Places = ()
    host: Places = ()
    port: Places = ()
    database: Places = ()
    user: Places = ()
    engine: Places = ()
    """The kind of server. One that is embedded, such as sqlite, means no pool."""


@dataclass(frozen=True)
class Statements:
    """It prepares statements on the server, unless a place matches one of its patterns here."""

    unless: dict[str, tuple[str, ...]]
    what: str = "names its prepared statements"


@dataclass(frozen=True)
class Sizing:
    """One pool. In `roles` and `also`, it gives only what differs."""

    when: dict[str, str] = field(default_factory=dict)
    """A pattern for each place, or for `command`, `image`, `tag`, `mounts` or `ports`."""
    since: str = ""
    """The first release in which this applies."""
    before: str = ""
    """The first release in which it no longer does."""
    name: str | None = None
    kind: Literal["pooled", "unpooled", "migration", "none"] | None = None
    address: Location | None = None
    size: Figure | None = None
    overflow: Figure | None = None
    """A second setting that adds to the size."""
    processes: Figure | None = None
    threads: Figure | None = None
    """Concurrent users of the pool in each process, where that bounds its connections."""
    acquire_timeout: Figure | None = None
    max_lifetime: Figure | None = None
    idle_timeout: Figure | None = None
    pre_ping: Places | None = None
    statements: Statements | None = None
    assumed: str | None = None
    """What the size takes for granted, even where it is set."""
    no_more: str | None = None
    """What is taken for granted in counting no more than this. The lower bound stands."""


@dataclass(frozen=True)
class Entry(Sizing):
    images: tuple[str, ...] = ()
    """Under any registry, with * as a wildcard. Only their tags are taken for releases."""
    variables: str = ""
    """A pattern for variables that give it away in any other image, where defaults are assumed."""
    files: Places = ()
    """Its YAML, JSON, TOML or ini files: absolute paths, with *, or places that hold a path."""
    unread: Places = ()
    """Other ways to configure it. If one is present, its figures are assumed."""
    roles: tuple[Sizing, ...] = ()
    """Each whose `when` holds is laid over the entry, in order."""
    also: tuple[Sizing, ...] = ()
    """Further pools, each like the first but for what it gives."""
    max_connections: Figure | None = None
    """Makes it a PostgreSQL server."""
    parameters: Places = ()
    """Of a server: the mappings that hold PostgreSQL's parameters."""
    language: str = ""
    """Of a library. Of a product: source in this language may be built into its image."""
    dependency: str = ""
    """Of a library: a pattern for it in a build file. A group captures its version."""
    url_keys: tuple[str, ...] = ()
    """Of a library: parameters that no other library's URL carries."""
    evidence: tuple[str, ...] = ()
    """Where upstream says so."""
