"""A row of the table of Kubernetes kinds, which the CLI, the webhook and the chart all follow."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from poollint.model.config import Config
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading
from poollint.sources.objects import GroupKind, KubeObject, Objects, Reference

if TYPE_CHECKING:
    from poollint.readers.containers.applications import Applications


class Context(NamedTuple):
    objects: Objects
    config: Config
    read_container: Callable[[Container], Reading]  # the registry's choice of reader
    applications: Applications | None = None  # None in a cluster, where there is no source


class Kind(NamedTuple):
    group: str
    version: str
    kind: str
    plural: str
    # None for a kind that only matters to the objects that look it up, as a ConfigMap does.
    read: Callable[[KubeObject, Context], Reading] | None = None
    refers_to: Callable[[KubeObject], Iterable[Reference]] | None = None
    replicas_at: tuple[str, ...] = ()  # the field that its /scale subresource writes
    in_cluster: bool = True  # False for kinds that are read from files only, as Pods are

    @property
    def type(self) -> GroupKind:
        return self.group, self.kind
