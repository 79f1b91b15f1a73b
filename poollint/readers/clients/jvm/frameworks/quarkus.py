"""Quarkus: its property sources and profiles, and a pool for each data source."""

from __future__ import annotations

import re
from dataclasses import replace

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
_DATA_SOURCE = re.compile(
    r"quarkus[._]datasource[._]+(?:\"?(?P<name>[\w-]+?)\"?[._]+)??"
    r"(?:db[-_]kind|username|(?:jdbc|reactive)[._](?:url|max[-_]size))",
    re.I,
)


def read_settings(files: Locations, startup: Startup) -> Settings:
    outside = startup.settings(startup.sources, quarkus_binding, files)
    external = ["./config/"] if files.directory else files.likely_directories("application")

    def documents(profiles: list[str]) -> list[Source]:
        return [
            layer
            for folder in ("classpath:", *external)
            for stem in ("application", *(f"application-{each}" for each in profiles))
            for extension in ("properties", "yml", "yaml")
            for document in files.load(f"{folder}{stem}.{extension}")
            for layer in (document, *(_for_profile(document, each) for each in profiles))
        ]

    named = outside.over(documents([])).listed("quarkus.profile")
    return outside.over(documents([each.value for each in named] or ["prod"]) + unproven(named))


def _for_profile(document: Source, profile: str) -> Source:
    values = {}
    for name, text in document.values.items():
        profiles, _, key = name.partition(".")
        if profiles.startswith("%") and profile in profiles[1:].split(","):
            values[key] = text
    return Source(values)


def open_pools(runtime: Runtime) -> None:
    settings, build = runtime.settings, runtime.project and runtime.project.build
    has_reactive = not build or build.has(r"quarkus-reactive-\w+-client")
    may_hide_jdbc = not build or not (build.closed or has_reactive)
    has_jdbc = may_hide_jdbc or (build and build.has(r"quarkus-(?:jdbc-|agroal)"))
    has_default = build and build.engines
    for name in settings.groups("quarkus.datasource", _DATA_SOURCE) or (
        [""] if has_default else []
    ):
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
