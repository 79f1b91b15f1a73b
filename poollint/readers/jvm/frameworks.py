"""Reads one JVM container: finds its framework, its settings and then its pools."""

from __future__ import annotations

import posixpath
from copy import copy

from poollint.model.finding import InputError
from poollint.model.pool import PoolKind
from poollint.model.text import Text
from poollint.readers.applications.images import never_connects
from poollint.readers.container import Container
from poollint.readers.jvm import keycloak, look_alikes, micronaut, quarkus, spring
from poollint.readers.jvm.data_source import DataSource
from poollint.readers.jvm.libraries import HIKARI
from poollint.readers.jvm.locations import Locations
from poollint.readers.jvm.migrations import migration_pool
from poollint.readers.jvm.names import exact_binding
from poollint.readers.jvm.project import Project, project_of
from poollint.readers.jvm.runtime import Runtime
from poollint.readers.jvm.settings import Settings, Source
from poollint.readers.jvm.signs import Framework, is_hikari_file, sign_in
from poollint.readers.jvm.source_use import add_usage, open_from_code
from poollint.readers.jvm.spring_config import spring_settings
from poollint.readers.jvm.startup import Startup, startup_of
from poollint.readers.other_stacks.tools import tool_in, tool_of
from poollint.readers.reading import Reading


def _plain_settings(files: Locations, startup: Startup) -> Settings:
    sources = [startup.properties, Source(startup.env.variables, is_env=True)]
    return Settings(sources, startup.env, exact_binding, blind=files.project is None)


def _open_hikari_files(runtime: Runtime) -> None:
    """With no code seen to load one, a HikariCP file that is shipped is taken for the pool."""
    if runtime.opened:
        return
    named = runtime.settings.get("hikaricp.configurationFile")
    paths = [
        path for path, text in runtime.container.files.items() if is_hikari_file(path, text.value)
    ]
    if runtime.project and not paths:
        tree, resources = runtime.project.tree, runtime.project.resources.items()
        found = (
            name
            for name, path in resources
            if path.endswith(".properties") and is_hikari_file(path, tree.read(path).value)
        )
        paths = sorted(found, key=len)[:1]  # the others are variants of it
    for path in [named.text.value] if named else paths:
        name = posixpath.basename(path) if len(paths) > 1 else ""
        origin = (runtime.files.find(path) or runtime.container).origin
        source = DataSource(origin, name=name, file=Text(path, origin))
        if runtime.project and (unread := runtime.project.code.unread):
            source.doubt = f"{unread} loads {posixpath.basename(path)} and changes nothing"
        runtime.open(source, HIKARI)


_READERS = {
    Framework.SPRING: (spring_settings, spring.open_spring),
    Framework.QUARKUS: (quarkus.quarkus_settings, quarkus.open_quarkus),
    Framework.MICRONAUT: (micronaut.micronaut_settings, micronaut.open_micronaut),
    Framework.KEYCLOAK: (keycloak.keycloak_settings, keycloak.open_keycloak),
    Framework.PLAIN: (_plain_settings, _open_hikari_files),
}


def read_jvm(container: Container, sign: Framework | None) -> Reading | None:
    """`sign` is the framework that the container's variables, arguments and mounts point to."""
    application = container.application
    is_jvm = application and application.language == "jvm" and sign is not Framework.KEYCLOAK
    project = project_of(application) if application and is_jvm else None
    tool = tool_in(container)
    only_tools = container.commands and all(tool_of(each.argv) for each in container.commands)
    if (not project and (tool or never_connects(container.image))) or (
        only_tools and not _runs_java(container)
    ):
        return None  # it has merely inherited its neighbours' variables
    framework = (project and _framework_of(project)) or sign or Framework.PLAIN
    reading = read_as(framework, container, project)
    if tool and reading.pools:
        own = [pool for pool in reading.pools if pool.kind is PoolKind.MIGRATION]
        main = reading.pools[0]
        reading.pools = own or [migration_pool(tool.name, main.origin, main.address)]
        reading.pools[0].session_uses = reading.pools[0].session_uses if own else main.session_uses
    is_understood = project and project.build.closed and framework is not Framework.PLAIN
    return reading if reading.pools or reading.problems or is_understood else None


def read_as(framework: Framework, container: Container, project: Project | None = None) -> Reading:
    reading, startup = Reading(), startup_of(container)
    files = Locations(container, project, startup.directory, reading.problems)
    read_settings, open_pools = _READERS[framework]
    try:
        runtime = Runtime(container, project, read_settings(files, startup), files, reading)
        if project:
            is_spring = framework is Framework.SPRING
            default = spring.default_library(runtime) if is_spring else HIKARI
            open_from_code(runtime, project.code, default, has_beans=is_spring)
        open_pools(runtime)
        _check_settings(runtime, startup, framework)
        if project:
            add_usage(runtime, project.code)
    except InputError as error:
        reading.problems.append(error.problem())
    if project:
        # Each workload becomes the subject of its own copy.
        reading.problems += map(copy, project.problems)
    return reading


def _check_settings(runtime: Runtime, startup: Startup, framework: Framework) -> None:
    settings, project, problems = runtime.settings, runtime.project, runtime.reading.problems
    sections = [each.section for each in runtime.opened]
    if not sections:
        return
    if startup.unread:
        problems += look_alikes.unread_options(startup.unread)
    if project and project.code.unread:
        return
    if framework in (Framework.SPRING, Framework.MICRONAUT) and sections[0].library == HIKARI.name:
        problems += look_alikes.ignored_keys(settings, sections, project)
    if project:
        problems += look_alikes.unread_variables(settings, sections, project)


def _runs_java(container: Container) -> bool:
    return any(each.argv[0].value.endswith("java") for each in container.commands)


def _framework_of(project: Project) -> Framework | None:
    build = project.build
    if build.uses(quarkus.GROUP):
        return Framework.QUARKUS
    if build.uses(micronaut.GROUP):
        return Framework.MICRONAUT
    if build.uses(r"org\.springframework\.boot") or project.matching(rb"@SpringBootApplication"):
        return Framework.SPRING
    if build.closed and project.sources:
        return Framework.PLAIN
    files = (data for path, data in project.settings_files.items() if "/application" in path)
    return next(filter(None, (sign_in(data.decode(errors="replace")) for data in files)), None)
