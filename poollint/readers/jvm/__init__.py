"""Pools of applications on the JVM."""

from __future__ import annotations

from collections.abc import Callable

from poollint.readers.container import Container
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree


def read_pools(container: Container) -> Reading | None:
    if not any(name.upper().startswith("SPRING_DATASOURCE_") for name in container.env.variables):
        return None
    from poollint.readers.jvm.spring import read_spring

    return read_spring(container)


def read_loose(tree: Tree, used: Callable[[str], bool]) -> Reading:
    return Reading()
