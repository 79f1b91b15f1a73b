"""The one table of Kubernetes kinds. The webhook's watches and the chart's rules follow it."""

from collections.abc import Iterable, Iterator
from typing import Any

from poollint.readers.context import Context, Kind
from poollint.readers.kubernetes import (
    compositions,
    external_secrets,
    operators,
    platforms,
    routes,
    scale,
    unseen,
    workloads,
)
from poollint.readers.kubernetes.operators import zalando
from poollint.readers.reading import Reading
from poollint.sources.objects import GroupKind, Json, KubeObject, dig, items

KINDS: dict[GroupKind, Kind] = {
    kind.type: kind
    for kind in (
        *workloads.KINDS,
        *scale.KINDS,
        *routes.KINDS,
        *operators.KINDS,
        *platforms.KINDS,
        external_secrets.KIND,
        compositions.KIND,
        unseen.PROVIDER_CLASS,
        Kind("", "v1", "ConfigMap", "configmaps"),
        Kind("", "v1", "Secret", "secrets"),
        Kind("", "v1", "Namespace", "namespaces", in_cluster=False),
    )
}
DEFINING = frozenset(type for type, kind in KINDS.items() if kind.read)
# Owners whose pods are counted through something else: a Knative Service, a Flagger target,
# a PerconaPGCluster.
_COUNTED = DEFINING | {
    ("serving.knative.dev", "Revision"),
    ("flagger.app", "Canary"),
    ("upstream.pgv2.percona.com", "PostgresCluster"),
}


def has_pod_template(obj: KubeObject) -> bool:
    return isinstance(dig(obj.body, "spec", "template", "spec", "containers"), list)


def read_object(obj: KubeObject, context: Context) -> Reading | None:
    """None for an object that defines nothing, or whose controlling owner is counted instead."""
    read = KINDS[obj.type].read if obj.type in KINDS else workloads.read_unlisted
    for owner in _owners(obj.body) if "ownerReferences" in obj.body["metadata"] else ():
        if _is_in_sight(*owner, obj, context):
            return None
    return read(obj, context) if read and not zalando.is_generated(obj, context) else None


def is_owned(body: Json) -> bool:
    return any(_owners(body))


def _owners(body: Json) -> Iterator[tuple[GroupKind, str]]:
    for _, owner in items(body, "metadata", "ownerReferences"):
        type = str(owner.get("apiVersion")).rpartition("/")[0], str(owner.get("kind"))
        if owner.get("controller") and type in _COUNTED:
            yield type, str(owner.get("name"))


def _is_in_sight(type: GroupKind, name: str, owned: KubeObject, context: Context) -> bool:
    """A cluster shows every owner, and a file may hold only what it owns."""
    is_from_file = owned.origin.path and type in DEFINING
    return not is_from_file or context.objects.get(type, owned.namespace, name) is not None


def images_in(objects: Iterable[KubeObject]) -> Iterator[str]:
    for obj in objects:
        if obj.type in DEFINING:
            yield from _images(obj.body)


def _images(value: Any) -> Iterator[str]:
    for key, each in value.items() if isinstance(value, dict) else ():
        if key in ("containers", "initContainers"):
            yield from (str(container.get("image")) for _, container in items(each))
        elif key == "deployments":  # a ClowdApp's
            yield from (str(dig(one, "podSpec", "image")) for _, one in items(each))
        else:
            yield from _images(each)
