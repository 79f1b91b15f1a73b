"""Which pools a Spring Boot application has: the automatic one, its own beans, or R2DBC's."""

import re

from poollint.model.finding import InputError, Problem, Remedy
from poollint.model.pool import Habit, Observation
from poollint.model.text import Gap
from poollint.readers.clients.jvm.builds.dependencies import Build
from poollint.readers.clients.jvm.config.files import problem_of, read_json
from poollint.readers.clients.jvm.config.key_spellings import remembered, spring_binding
from poollint.readers.clients.jvm.config.settings import Settings, Source
from poollint.readers.clients.jvm.data_source import DataSource
from poollint.readers.clients.jvm.frameworks.migrations import add_spring_migrations
from poollint.readers.clients.jvm.loading.locations import Locations
from poollint.readers.clients.jvm.loading.startup import Startup, argument_source
from poollint.readers.clients.jvm.pools.hikari import SIZE
from poollint.readers.clients.jvm.pools.libraries import DBCP2, HIKARI, TOMCAT, Library, library_of
from poollint.readers.clients.jvm.runtime import Runtime

BASE = "spring.datasource"
_URL = f"{BASE}.url"
_TYPE = f"{BASE}.type"
_R2DBC_URL = "spring.r2dbc.url"
_JSON = "SPRING_APPLICATION_JSON"
_OPEN_IN_VIEW = "spring.jpa.open-in-view"
_HIKARI_SINCE_BOOT = (2,)
_BRINGS_POOL = (
    r"spring-boot-(?:starter-)?(?:(?:data-|batch-|session-)?jdbc|data-jpa|jooq|batch)$"
    r"|mybatis.*starter|:HikariCP$"
)
_BRINGS_JDBC = rf"{_BRINGS_POOL}|:spring-(?:jdbc|orm|data-jpa)$"
_EMBEDDED_DRIVERS = r":(?:h2|hsqldb|derby)$"
_EXCLUDED_IN_CODE = (
    rb"@(?<!//@)(?<!// @)(?:SpringBootApplication|EnableAutoConfiguration)\s*"
    rb"\([^)]*\bDataSourceAutoConfiguration"
)
_FURTHER_URL = re.compile(
    r"(?!spring\.datasource\.(?:url$|hikari|tomcat|dbcp2|xa))"
    r"(.*datasources?(?:\.[\w-]+)*?)(?:\.hikari)?\.(?:jdbc[._-]?)?url"
)


def read_settings(files: Locations, startup: Startup) -> Settings:
    outside = _outside_the_files(startup, files.problems)
    if root := startup.env.get("SERVICE_BINDING_ROOT"):
        from poollint.readers.clients.jvm.loading.service_bindings import binding_sources

        outside[:0] = bound = binding_sources(files, root.value)
        startup.hidden = next((each.gap for each in bound if each.gap), startup.hidden)
    settings = startup.settings(outside, spring_binding, files)
    if files.project is None and not files.container.files:
        return settings
    from poollint.readers.clients.jvm.frameworks.spring_config import Loader

    return Loader(files, settings, files.project.build.boot if files.project else None).settings()


def _outside_the_files(startup: Startup, problems: list[Problem]) -> list[Source]:
    sources = startup.sources
    inline = startup.properties.values.get("spring.application.json") or startup.env.get(_JSON)
    if inline and inline.value.strip():
        try:
            sources.insert(0, read_json(inline))
        except InputError as error:
            startup.hidden = inline.gaps[0] if inline.gaps else Gap(f"{inline.name} cannot be read")
            problems += [problem_of(error)] if inline.complete else []
    return [argument_source(startup.arguments), *sources] if startup.arguments else sources


def open_pools(runtime: Runtime) -> None:
    settings, project = runtime.settings, runtime.project
    is_reactive = _is_reactive(settings, runtime.build)
    if is_reactive:
        from poollint.readers.clients.jvm.frameworks.r2dbc import open_r2dbc

        open_r2dbc(runtime)
    if not (project and project.has_own_bean(settings)):
        has_further = _open_further(runtime)
        if not is_reactive and _has_automatic_pool(runtime, has_further):
            _open_automatic(runtime)
    add_spring_migrations(runtime)
    if project and runtime.opened:
        _observe_open_in_view(runtime, project.build)


def default_library(runtime: Runtime) -> Library:
    """Spring Boot's choice, which the class path makes unless a setting does."""
    chosen = runtime.settings.get(_TYPE)
    if chosen and chosen.text.value.strip():
        return library_of(chosen.text.value.strip() if chosen.text.complete else "?")
    return _on_class_path(runtime.build) if runtime.build else HIKARI


def _on_class_path(build: Build) -> Library:
    if build.has(":druid-spring-boot"):
        return library_of("DruidDataSource")
    if build.boot and build.boot < _HIKARI_SINCE_BOOT:
        return TOMCAT
    if build.excludes_hikari and not build.has(":HikariCP$"):
        for artifact, library in ((":tomcat-jdbc$", TOMCAT), (":commons-dbcp2$", DBCP2)):
            if build.has(artifact):
                return library
    return HIKARI


def _is_reactive(settings: Settings, build: Build | None) -> bool:
    has_url = settings.has(_R2DBC_URL)
    return build.has("r2dbc") and (has_url or not build.has(_BRINGS_JDBC)) if build else has_url


def _has_automatic_pool(runtime: Runtime, has_further: bool) -> bool:
    settings, project = runtime.settings, runtime.project
    has_url = settings.has(_URL) or settings.has(f"{HIKARI.spring_prefix}.jdbc-url")
    if project is None:
        return has_url or (not has_further and settings.has_under(BASE))
    excluded = settings.listed("spring.autoconfigure.exclude")
    in_settings = any(each.value.endswith(".DataSourceAutoConfiguration") for each in excluded)
    if (in_settings or project.matching(_EXCLUDED_IN_CODE)) and not project.code.unread:
        return False
    build = project.build
    # A library that is out of sight can bring both the driver and the JDBC starter with it.
    has_driver = runtime.has_server_driver or not build.closed
    if has_url:
        return has_driver or build.has(_BRINGS_JDBC)
    if not (runtime.has_server_driver or settings.gap("") or build.has(_BRINGS_POOL)):
        return False  # it has only the interfaces, as a module that shares entities does
    may_have_url = settings.gap("") and runtime.has_server_driver
    is_embedded = build.has(_EMBEDDED_DRIVERS) and not may_have_url
    return has_driver and build.has(_BRINGS_JDBC) and not (has_further or is_embedded)


def _open_automatic(runtime: Runtime) -> None:
    library = default_library(runtime)
    source = DataSource(runtime.container.origin, base=BASE, prefix=library.spring_prefix)
    source.opaque = runtime.project.unread_size if runtime.project else ""
    if runtime.open(source, library):
        runtime.opened.insert(0, runtime.opened.pop())


@remembered
def _further_prefix(name: str, in_env: bool) -> str:
    dotted = name[:200].lower()
    if in_env and "." not in name:
        dotted = dotted.replace("_", ".") if dotted.startswith("spring_datasource_") else ""
    match = _FURTHER_URL.fullmatch(dotted)
    return match[1] if match else ""


def _open_further(runtime: Runtime) -> bool:
    """Code that is out of sight chooses these prefixes, so only the keys under one show it."""
    settings, project = runtime.settings, runtime.project
    if project and settings.has(_URL) and not project.code.unread:
        return False
    prefixes = [_further_prefix(key, one.is_env) for one in settings.sources for key in one.values]
    bound = {name for each in runtime.opened for name in (each.source.base, each.source.prefix)}
    for base in dict.fromkeys(each for each in prefixes if each and each not in bound):
        url = settings.get(f"{base}.url") or settings.get(f"{base}.jdbc-url")
        if url and (url.text.value.startswith("jdbc:") or not url.text.complete):
            nested = filter(settings.has_under, (f"{base}.hikari", f"{base}.configuration"))
            source = DataSource(url.text.origin, name=base, base=base, prefix=next(nested, base))
            if not settings.has(f"{source.prefix}.{SIZE}"):
                source.doubt = f"the application builds a HikariCP pool from {base}"
            runtime.open(source, HIKARI, url)
    return bool(runtime.opened)


def _observe_open_in_view(runtime: Runtime, build: Build) -> None:
    if not (build.has("data-jpa$") and build.has("starter-web(?:mvc)?$")):
        return
    main, written = runtime.opened[0].pool, runtime.settings.get(_OPEN_IN_VIEW)
    if written is None or written.text.value.strip().lower() == "true":
        what = f"{_OPEN_IN_VIEW} is on, so a request keeps its connection until it ends"
        origin = written.text.origin if written else main.origin
        remedy = Remedy(f"set {_OPEN_IN_VIEW} to false")
        main.observations += (Observation(Habit.OPEN_IN_VIEW, what, origin, remedy),)
