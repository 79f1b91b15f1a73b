"""Which pools a Spring Boot application has: the automatic one, its own beans, or R2DBC's."""

from __future__ import annotations

import re

from poollint.model.finding import Remedy
from poollint.model.pool import Habit, Observation, PoolKind
from poollint.model.quantity import UNLIMITED, known
from poollint.readers.jvm.data_source import DataSource
from poollint.readers.jvm.libraries import DBCP2, HIKARI, R2DBC, TOMCAT, Library, library_of
from poollint.readers.jvm.migrations import add_spring_migrations
from poollint.readers.jvm.names import remembered
from poollint.readers.jvm.project import Project
from poollint.readers.jvm.runtime import Runtime
from poollint.readers.jvm.section import Section
from poollint.readers.jvm.settings import Value

BASE = "spring.datasource"
_BRINGS_JDBC = (
    r"spring-boot-(?:starter-)?(?:(?:data-|batch-|session-)?jdbc|data-jpa|jooq|batch)$"
    r"|:spring-(?:jdbc|orm|data-jpa)$|mybatis.*starter|:HikariCP$"
)
_EMBEDDED_DRIVERS = r":(?:h2|hsqldb|derby)$"
_FURTHER_URL = re.compile(r"(.*datasources?(?:\.[\w-]+)*?)(?:\.hikari)?\.(?:jdbc[._-]?)?url", re.I)


def open_spring(runtime: Runtime) -> None:
    """Runs after the data sources that the application's own code builds have been opened."""
    project = runtime.project
    is_reactive = _open_r2dbc(runtime)
    if not (project and project.has_own_bean(runtime.settings)):
        further = _open_further(runtime)
        if not is_reactive and _has_automatic_pool(runtime, further):
            _open_automatic(runtime)
    add_spring_migrations(runtime)
    if project and runtime.opened:
        _observe_open_in_view(runtime, project)


def default_library(runtime: Runtime) -> Library:
    """Spring Boot's choice, which the class path makes unless a setting does."""
    chosen = runtime.settings.get(f"{BASE}.type")
    if chosen and chosen.text.value.strip():
        return library_of(chosen.text.value.strip() if chosen.text.complete else "?")
    build = runtime.project and runtime.project.build
    if build and build.has(":druid-spring-boot"):
        return library_of("DruidDataSource")
    if (
        build
        and (build.excludes_hikari or (build.boot or (2,)) < (2,))
        and not build.has(":HikariCP$")
    ):
        if build.has(":tomcat-jdbc$") or not build.excludes_hikari:
            return TOMCAT
        return DBCP2 if build.has(":commons-dbcp2$") else HIKARI
    return HIKARI


def _has_automatic_pool(runtime: Runtime, has_further: bool) -> bool:
    settings, project = runtime.settings, runtime.project
    has_url = settings.has(f"{BASE}.url") or settings.has(f"{HIKARI.spring_prefix}.jdbc-url")
    if project is None:
        return has_url or (not has_further and settings.has_under(BASE))
    excluded = [each.value for each in settings.listed("spring.autoconfigure.exclude")]
    if any(each.endswith(".DataSourceAutoConfiguration") for each in excluded):
        return False
    if (
        project.matching(rb"exclude\s*=[^)]*\bDataSourceAutoConfiguration")
        and not project.code.unread
    ):
        return False
    if has_url:
        # A library that is out of sight can bring the JDBC starter with it.
        return (
            project.build.has(_BRINGS_JDBC) or runtime.has_server_driver or not project.build.closed
        )
    could_be_set = settings.gap("") and runtime.has_server_driver
    is_embedded = project.build.has(_EMBEDDED_DRIVERS) and not could_be_set
    has_driver = runtime.has_server_driver or not project.build.closed
    return project.build.has(_BRINGS_JDBC) and has_driver and not (has_further or is_embedded)


def _open_automatic(runtime: Runtime) -> None:
    library = default_library(runtime)
    source = DataSource(runtime.container.origin, base=BASE, prefix=library.spring_prefix)
    if runtime.project and (unread := runtime.project.code.unread):
        source.doubt = f"the data source that {unread} builds keeps to {source.prefix}"
    if runtime.open(source, library):
        runtime.opened.insert(0, runtime.opened.pop())


@remembered
def _further_prefix(name: str, in_env: bool) -> str:
    if in_env and "." not in name:
        name = (
            name.lower().replace("_", ".") if name.upper().startswith("SPRING_DATASOURCE_") else ""
        )
    match = _FURTHER_URL.fullmatch(name[:200])
    if match is None or re.search(
        r"(?i)^spring\.datasource\.(?:url$|hikari|tomcat|dbcp2|xa)", name
    ):
        return ""
    return match[1].lower()


def _open_further(runtime: Runtime) -> bool:
    """Code that is out of sight chooses these prefixes, so a URL under one is the only sign."""
    settings, project = runtime.settings, runtime.project
    prefixes = {
        prefix: None
        for source in settings.sources
        for name in source.values
        if (prefix := _further_prefix(name, source.is_env))
    }
    if not prefixes:
        return False
    if project and settings.has(f"{BASE}.url") and not project.code.unread:
        return False
    for base in prefixes:
        url = settings.get(f"{base}.url") or settings.get(f"{base}.jdbc-url")
        if url and (url.text.value.startswith("jdbc:") or not url.text.complete):
            nested = (
                each
                for each in (f"{base}.hikari", f"{base}.configuration")
                if settings.has_under(each)
            )
            source = DataSource(url.text.origin, name=base, base=base, prefix=next(nested, base))
            source.doubt = f"the application builds a HikariCP pool from {base}"
            runtime.open(source, HIKARI, url)
    return bool(runtime.opened)


def _open_r2dbc(runtime: Runtime) -> bool:
    settings, project = runtime.settings, runtime.project
    url = settings.get("spring.r2dbc.url")
    if not (
        project.build.has("r2dbc") and (url or not project.build.has(_BRINGS_JDBC))
        if project
        else url
    ):
        return False
    source = DataSource(
        runtime.container.origin, name="r2dbc", base="spring.r2dbc", prefix=R2DBC.spring_prefix
    )
    if opened := runtime.open(source, R2DBC):
        opened.pool.session_uses = ()  # those are pgjdbc's
        if url and url.text.value.startswith("r2dbc:pool:"):
            _size_from_url(opened.section, url, opened.target.string("maxSize"))
            opened.pool.size = opened.section.number("max-size", 10, 1)
        elif settings.is_off(f"{R2DBC.spring_prefix}.enabled"):
            opened.pool.kind, opened.pool.size = (
                PoolKind.UNPOOLED,
                known(UNLIMITED, opened.pool.origin),
            )
    return True


def _size_from_url(section: Section, url: Value, size: str) -> None:
    for key in section.values.keys() - {"url", "username"}:
        section.refuse(
            key, "cannot be used with an r2dbc:pool: URL", Remedy("remove pool: from the URL")
        )
    if size:
        section.values["max-size"] = Value(url.text.with_value(size), literal=False)


def _observe_open_in_view(runtime: Runtime, project: Project) -> None:
    key, main = "spring.jpa.open-in-view", runtime.opened[0].pool
    is_servlet_with_jpa = project.build.has("data-jpa$") and project.build.has(
        "starter-web(?:mvc)?$"
    )
    written = runtime.settings.get(key)
    if (
        is_servlet_with_jpa
        and not runtime.settings.is_off(key)
        and (not written or written.text.complete)
    ):
        what = f"{key} is on, so a request keeps its connection from its first query to its end"
        origin = written.text.origin if written else main.origin
        main.observations += (
            Observation(Habit.OPEN_IN_VIEW, what, origin, Remedy(f"set {key} to false")),
        )
