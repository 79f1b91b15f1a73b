"""The objects of one environment, indexed for the look-ups that readers make."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.readers.kinds import KINDS
from poollint.sources.objects import GroupKind, KubeObject, ObjectKey, Reference

_BUILT_IN = {
    kind.kind.lower(): kind
    for kind in KINDS.values()
    if "." not in kind.group and kind.kind != "Namespace"
}


class Store:
    """Where an object is defined twice, the later one wins, as with kubectl apply."""

    def __init__(self, objects: Iterable[KubeObject]) -> None:
        self.objects: dict[ObjectKey, KubeObject] = {}
        self.problems: list[Problem] = []
        self._referring: dict[Reference, list[KubeObject]] = defaultdict(list)
        for obj in objects:
            if obj.type in KINDS:
                self.objects[obj.type, obj.namespace, obj.name] = obj
            elif problem := _not_served(obj):
                self.problems.append(problem)
        for obj in self.objects.values():
            if refers_to := KINDS[obj.type].refers_to:
                for reference in refers_to(obj):
                    self._referring[reference].append(obj)

    def get(self, type: GroupKind, namespace: str, name: str) -> KubeObject | None:
        return self.objects.get((type, namespace, name))

    def referring(self, reference: Reference) -> Iterable[KubeObject]:
        return self._referring.get(reference, ())


def _not_served(obj: KubeObject) -> Problem | None:
    """A near miss of a built-in kind, which would otherwise be passed over in silence."""
    kind = _BUILT_IN.get(obj.kind.lower())
    if kind is None or "." in obj.type[0]:
        return None
    version = f"{kind.group}/{kind.version}".lstrip("/")
    message = (
        f"{obj.kind} {obj.id} was not checked: Kubernetes has no {obj.kind} in"
        f" {obj.body['apiVersion']}"
    )
    remedy = Remedy(f"write apiVersion: {version} and kind: {kind.kind}")
    return Problem(Trouble.NOT_CHECKED, message, obj.origin.child("kind"), remedy, subject=obj.id)
