"""Reads one JVM container: finds its framework, its settings and then its pools."""

from __future__ import annotations

from copy import copy
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from poollint.catalogue.images import never_connects
from poollint.model.finding import InputError
from poollint.readers.clients.jvm.data_source import DIRECT
from poollint.readers.clients.jvm.frameworks.migrations import only_migrating
from poollint.readers.clients.jvm.loading.locations import Locations
from poollint.readers.clients.jvm.loading.startup import Startup, startup_of
from poollint.readers.clients.jvm.pools import look_alikes
from poollint.readers.clients.jvm.pools.libraries import HIKARI
from poollint.readers.clients.jvm.recognition import Framework
from poollint.readers.clients.jvm.runtime import Runtime
from poollint.readers.clients.other.tools import tool_in, tool_of
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading

if TYPE_CHECKING:
    from poollint.readers.clients.jvm.project import Project


@cache
def _reader(framework: Framework) -> ModuleType:
    """The module that is named after the framework, with its read_settings and open_pools."""
    return import_module(f"{__package__}.frameworks.{framework.name.lower()}")


def read_jvm(container: Container, indicated: Framework | None) -> Reading | None:
    """`indicated` is what the container's variables, arguments and mounts point to."""
    application = container.application
    project = None
    if application and application.language == "jvm":
        from poollint.readers.clients.jvm.project import Project

        project = application.once(Project)
        is_bare = not (project.sources or project.resources or project.build.dependencies)
        project = None if is_bare and indicated else project  # only its settings are in sight
    tool = tool_in(container)
    is_another_program = project is None and (tool or never_connects(container.image))
    commands = container.commands
    if is_another_program or (commands and all(tool_of(each.argv) for each in commands)):
        return None  # it has merely inherited its neighbours' variables
    framework = (project and project.framework) or indicated or Framework.PLAIN
    reading = read_as(framework, container, project)
    if tool and reading.pools:
        reading.pools = only_migrating(reading.pools, tool.name)
    is_understood = project and project.build.closed and framework is not Framework.PLAIN
    return reading if reading.pools or reading.problems or is_understood else None


def read_as(framework: Framework, container: Container, project: Project | None = None) -> Reading:
    reading, startup = Reading(), startup_of(container)
    files = Locations(container, project, startup.directory, reading.problems)
    reader = _reader(framework)
    try:
        runtime = Runtime(container, project, reader.read_settings(files, startup), files, reading)
        if project:
            from poollint.readers.clients.jvm.source_use import add_usage, open_own_pools

            project.follow_code(runtime.settings, files.find)
            open_own_pools(runtime, project.code, framework is Framework.SPRING)
            reader.open_pools(runtime)
            add_usage(runtime, project.code)
        else:
            reader.open_pools(runtime)
        _check_settings(runtime, startup, framework)
    except InputError as error:
        reading.problems.append(error.problem())
    if project:
        # Each workload becomes the subject of its own copy.
        reading.problems += map(copy, project.problems)
    return reading


def _check_settings(runtime: Runtime, startup: Startup, framework: Framework) -> None:
    settings, project, problems = runtime.settings, runtime.project, runtime.reading.problems
    sections = [each.section for each in runtime.opened if each.source.type != DIRECT]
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
