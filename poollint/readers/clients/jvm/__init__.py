"""Pools on the JVM: HikariCP, Spring Boot, Quarkus, Micronaut and Keycloak."""

from __future__ import annotations

from collections.abc import Callable

from poollint.readers.clients.jvm.recognition import sign_of
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree


def read_pools(container: Container) -> Reading | None:
    language = container.application.language if container.application else ""
    if language not in ("", "jvm"):
        return None
    sign = sign_of(container)
    if not (sign or language):
        return None
    from poollint.readers.clients.jvm import framework_choice

    return framework_choice.read_jvm(container, sign)


def read_unclaimed(tree: Tree, used: Callable[[str], bool]) -> Reading:
    """`used` says whether a file is part of an application, or is mounted by a pod."""
    from poollint.readers.clients.jvm.standalone_files import read_files

    return read_files(tree, used)
