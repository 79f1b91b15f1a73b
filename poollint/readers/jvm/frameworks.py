"""Reads one JVM container: finds its framework, its settings and then its pools."""

from __future__ import annotations

from copy import copy

from poollint.model.finding import InputError
from poollint.readers.applications.images import never_connects
from poollint.readers.container import Container
from poollint.readers.jvm import keycloak, look_alikes, micronaut, plain, quarkus, spring
from poollint.readers.jvm.libraries import HIKARI
from poollint.readers.jvm.locations import Locations
from poollint.readers.jvm.migrations import only_migrating
from poollint.readers.jvm.project import Project, project_of
from poollint.readers.jvm.runtime import Runtime
from poollint.readers.jvm.signs import Framework, sign_in
from poollint.readers.jvm.source_use import add_usage, open_from_code
from poollint.readers.jvm.spring_config import spring_settings
from poollint.readers.jvm.startup import Startup, startup_of
from poollint.readers.other_stacks.tools import tool_in, tool_of
from poollint.readers.reading import Reading

_READERS = {
    Framework.SPRING: (spring_settings, spring.open_spring),
    Framework.QUARKUS: (quarkus.quarkus_settings, quarkus.open_quarkus),
    Framework.MICRONAUT: (micronaut.micronaut_settings, micronaut.open_micronaut),
    Framework.KEYCLOAK: (keycloak.keycloak_settings, keycloak.open_keycloak),
    Framework.PLAIN: (plain.plain_settings, plain.open_hikari_files),
}


def read_jvm(container: Container, sign: Framework | None) -> Reading | None:
    """`sign` is the framework that the container's variables, arguments and mounts point to."""
    application = container.application
    is_jvm = application and application.language == "jvm" and sign is not Framework.KEYCLOAK
    project = project_of(application) if application and is_jvm else None
    tool = tool_in(container)
    is_another_program = project is None and (tool or never_connects(container.image))
    commands = container.commands
    if is_another_program or (commands and all(tool_of(each.argv) for each in commands)):
        return None  # it has merely inherited its neighbours' variables
    framework = (project and _framework_of(project)) or sign or Framework.PLAIN
    reading = read_as(framework, container, project)
    if tool and reading.pools:
        reading.pools = only_migrating(reading.pools, tool.name)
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
