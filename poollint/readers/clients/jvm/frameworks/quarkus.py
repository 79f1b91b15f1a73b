"""Quarkus: its property sources and profiles, and a pool for each data source."""

import posixpath
import re
from dataclasses import replace

from poollint.model.text import Gap
from poollint.parsing.versions import Version
from poollint.readers.clients.jvm.builds.dependencies import QUARKUS
from poollint.readers.clients.jvm.config.key_spellings import quarkus_binding
from poollint.readers.clients.jvm.config.profiles import unproven
from poollint.readers.clients.jvm.config.settings import Settings, Source
from poollint.readers.clients.jvm.data_source import DataSource
from poollint.readers.clients.jvm.frameworks.migrations import add_migrations
from poollint.readers.clients.jvm.loading.locations import Locations
from poollint.readers.clients.jvm.loading.startup import Startup
from poollint.readers.clients.jvm.pools.libraries import AGROAL, VERTX, Library, Limit, unpool
from poollint.readers.clients.jvm.runtime import Opened, Runtime

_LAST_WITH_20 = (3, 29, 99)
_FIRST_SEEN_WITH_50 = (3, 33)
_AGROAL_OF_20 = replace(AGROAL, size=Limit("max-size", 20))
_EXTENSIONS = ("properties", "yml", "yaml")
_LOCATIONS = "quarkus.config.locations"
# Each of these adds a source, or changes the order of the sources.
_REMOTE_SOURCES = (
    *(f"quarkus.{name}-config.enabled" for name in ("kubernetes", "consul", "spring-cloud")),
    *("quarkus.vault.secret-config-kv-path", "smallrye.config.locations", "config_ordinal"),
)
_PROFILED_VARIABLE = re.compile(r"_\w+_QUARKUS_DATASOURCE_\w+")
_DATA_SOURCE = re.compile(
    r"quarkus[._]datasource[._]+(?:\"?(?P<name>[\w-]+?)\"?[._]+)??"
    r"(?:db[-_]kind|username|(?:jdbc|reactive)[._](?:url|max[-_]size))",
    re.I,
)


def read_settings(files: Locations, startup: Startup) -> Settings:
    outside = startup.settings(startup.sources, quarkus_binding, files)
    external = ["./config/"] if files.directory else files.likely_directories("application")

    def documents(profiles: list[str], located: list[str]) -> list[Source]:
        """Lowest first. Files that a setting locates rank with the source of that setting."""
        stems = ["application", *(f"application-{each}" for each in profiles)]
        packaged, mounted = (
            [f"{folder}{stem}.{end}" for folder in folders for stem in stems for end in _EXTENSIONS]
            for folders in (["classpath:"], external)
        )
        is_above = outside.has(_LOCATIONS) or any(
            _LOCATIONS in document.values for path in mounted for document in files.load(path)
        )
        extra = [
            variant
            for stem, end in map(posixpath.splitext, located)
            for variant in (stem + end, *(f"{stem}-{each}{end}" for each in profiles))
        ]
        later = [*mounted, *extra] if is_above else [*extra, *mounted]
        return [
            layer
            for path in ("classpath:META-INF/microprofile-config.properties", *packaged, *later)
            for document in files.load(path)
            for layer in (document, *(_for_profile(document, each) for each in profiles))
        ]

    named = outside.over(documents([], [])).listed("quarkus.profile")
    profiles = [each.value for each in named] or ["prod"]
    settings = outside.over(documents(profiles, []))
    parents = settings.listed("quarkus.config.profile.parent")
    profiles[:0] = [each.value for each in parents]
    found = {each.value: _locate(files, each.value) for each in settings.listed(_LOCATIONS)}
    layers = documents(profiles, [path for path in reversed(found.values()) if path])
    unread = [name for name, path in found.items() if not path]
    unread += [key for key in _REMOTE_SOURCES if settings.has(key) and not settings.is_off(key)]
    unread += [".env"] if files.directory and files.text(".env") else []
    unread += filter(_PROFILED_VARIABLE.fullmatch, settings.env.variables)
    gaps = [Source({}, gap=Gap(f"what {name} supplies is not read")) for name in unread[:1]]
    return outside.over(layers + gaps + unproven(named + parents))


def _locate(files: Locations, location: str) -> str | None:
    """A file on disk, else on the class path. Directories and URLs are not followed."""
    path = re.sub(r"^file:(?://)?", "", location)
    places = (path, f"classpath:{path}") if path.endswith(_EXTENSIONS) else ()
    return next((place for place in places if files.text(place)), None)


def _for_profile(document: Source, profile: str) -> Source:
    values = {}
    for name, text in document.values.items():
        profiles, _, key = name.partition(".")
        if profiles.startswith("%") and profile in profiles[1:].split(","):
            values[key] = text
    return Source(values)


def open_pools(runtime: Runtime) -> None:
    settings, build = runtime.settings, runtime.build
    has_reactive = not build or build.has(r"quarkus-reactive-\w+-client")
    may_hide_jdbc = not build or not (build.closed or has_reactive)
    has_jdbc = may_hide_jdbc or (build and build.has(r"quarkus-(?:jdbc-|agroal)"))
    unnamed = [""] if build and build.engines else []
    for name in settings.groups("quarkus.datasource", _DATA_SOURCE) or unnamed:
        base = f"quarkus.datasource.{name}".rstrip(".")
        is_embedded = settings.string(f"{base}.db-kind") in ("h2", "derby", "sqlite")
        if is_embedded or settings.is_off(f"{base}.active"):
            continue
        reactive = has_reactive and not settings.is_off(f"{base}.reactive")
        reactive = reactive and (not has_jdbc or settings.has(f"{base}.reactive.url"))
        wants_jdbc = not reactive or settings.has(f"{base}.jdbc.url")
        if has_jdbc and wants_jdbc and not settings.is_off(f"{base}.jdbc"):
            _open_agroal(runtime, name, base, build.platform(QUARKUS) if build else None)
        if reactive:
            _open(runtime, f"{name} reactive".strip(), base, "reactive", VERTX)
    for tool in ("Flyway", "Liquibase"):
        prefix = f"quarkus.{tool.lower()}"
        if settings.string(f"{prefix}.migrate-at-start") == "true":
            add_migrations(runtime, tool, prefix, f"{prefix}.jdbc-url", f"{prefix}.username")


def _open(runtime: Runtime, name: str, base: str, client: str, library: Library) -> Opened | None:
    source = DataSource(runtime.container.origin, name=name, base=base, prefix=f"{base}.{client}")
    source.url_key = f"{source.prefix}.url"
    return runtime.open(source, library)


def _open_agroal(runtime: Runtime, name: str, base: str, version: Version | None) -> None:
    is_old = version is not None and version <= _LAST_WITH_20
    opened = _open(runtime, name, base, "jdbc", _AGROAL_OF_20 if is_old else AGROAL)
    if opened is None:
        return
    pool = opened.pool
    if runtime.settings.is_off(f"{base}.jdbc.pooling-enabled"):
        unpool(pool)
    elif pool.size.origin.default_of and not is_old and (version or ()) < _FIRST_SEEN_WITH_50:
        pool.size = pool.size.assuming("this Quarkus has the default of 50, not the older 20", 20)
