"""The one table of Kubernetes kinds. The webhook's watches and the chart's rules follow it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from poollint.readers import operators
from poollint.readers.jvm import keycloak_operator
from poollint.readers.kind import Context, Kind
from poollint.readers.kubernetes import routes, scale, workloads
from poollint.readers.reading import Reading
from poollint.sources.objects import GroupKind, Json, KubeObject, items

KINDS: dict[GroupKind, Kind] = {
    kind.type: kind
    for kind in (
        *workloads.KINDS,
        *scale.KINDS,
        *routes.KINDS,
        *operators.KINDS,
        *keycloak_operator.KINDS,
        Kind("", "v1", "ConfigMap", "configmaps"),
        Kind("", "v1", "Secret", "secrets"),
        Kind("", "v1", "Namespace", "namespaces", in_cluster=False),
    )
}
DEFINING = frozenset(type for type, kind in KINDS.items() if kind.read)
# Owners whose pods are counted through something else: a Knative Service, a Flagger target.
_COUNTED = DEFINING | {("serving.knative.dev", "Revision"), ("flagger.app", "Canary")}


def read_object(obj: KubeObject, context: Context) -> Reading | None:
    """None for an object that defines nothing, or whose controlling owner is counted instead."""
    kind = KINDS.get(obj.type)
    if kind is None or kind.read is None or is_owned(obj.body):
        return None
    return kind.read(obj, context)


def is_owned(body: Json) -> bool:
    return any(
        owner.get("controller")
        and (str(owner.get("apiVersion")).rpartition("/")[0], owner.get("kind")) in _COUNTED
        for _, owner in items(body, "metadata", "ownerReferences")
    )


def images_in(objects: Iterable[KubeObject]) -> Iterator[str]:
    for obj in objects:
        if obj.type in DEFINING:
            yield from _images(obj.body)


def _images(value: Any) -> Iterator[str]:
    for key, each in value.items() if isinstance(value, dict) else ():
        if key in ("containers", "initContainers"):
            yield from (str(container.get("image")) for _, container in items(each))
        else:
            yield from _images(each)
