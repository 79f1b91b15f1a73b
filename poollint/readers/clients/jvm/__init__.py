"""Pools on the JVM: HikariCP, Spring Boot, Quarkus and Micronaut."""

from collections.abc import Callable

from poollint.readers.clients.jvm.recognition import framework_of
from poollint.readers.containers.container import Application, Container
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree


def read_pools(container: Container) -> Reading | None:
    if container.runs_only_utilities or container.language not in ("", "jvm"):
        return None
    if container.application and container.language:
        from poollint.readers.clients.sharing import read_once

        return read_once(_read, container, container.application)
    return _read(container) if framework_of(container) else None


def _read(container: Container, _: Application | None = None) -> Reading | None:
    from poollint.readers.clients.jvm.framework_choice import read_jvm

    return read_jvm(container, framework_of(container))


def read_unclaimed(tree: Tree, used: Callable[[str], bool]) -> Reading:
    """`used` says whether a file is part of an application, or is mounted by a pod."""
    from poollint.readers.clients.jvm.standalone_files import read_files

    return read_files(tree, used)
