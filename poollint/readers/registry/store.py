"""The objects of one environment, indexed for the look-ups that readers make."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from unicodedata import normalize

from poollint.model.finding import Problem, Remedy, Trouble, not_checked
from poollint.parsing.spelling import closest
from poollint.readers.kubernetes.fields import PLACEHOLDER
from poollint.readers.kubernetes.platforms import CLOWD_APP, parts_of
from poollint.readers.kubernetes.scale import scales
from poollint.readers.registry.kinds import DEFINING, KINDS, has_pod_template
from poollint.sources.objects import GroupKind, KubeObject, ObjectKey, Reference

_BUILT_IN = {
    kind.kind.lower(): kind
    for kind in KINDS.values()
    if "." not in kind.group and kind.kind != "Namespace"
}
_NEAR_MISS = 0.75


class Store:
    """Where an object is defined twice, the later one wins, as with kubectl apply."""

    def __init__(self, objects: Iterable[KubeObject]) -> None:
        self.objects: dict[ObjectKey, KubeObject] = {}
        self.problems: list[Problem] = []
        self._referring: dict[Reference, list[KubeObject]] = defaultdict(list)
        moved = []
        for obj in objects:
            if obj.type in KINDS:
                self.objects[obj.type, obj.namespace, obj.name] = obj
            elif obj.type[0] == "extensions" and ("apps", obj.kind) in KINDS:
                moved.append(obj)
            elif problem := _not_served(obj):
                self.problems.append(problem)
            elif has_pod_template(obj):
                self.objects[obj.key] = obj
        for obj in self.objects.values():
            if refers_to := obj.type in KINDS and KINDS[obj.type].refers_to:
                for reference in refers_to(obj):
                    self._referring[reference].append(obj)
        for obj in moved:
            self._move_to_apps(obj)

    def _move_to_apps(self, old: KubeObject) -> None:
        """Kubernetes 1.15 still served it, and whoever deploys it now converts it first."""
        why = old.assumed or f"{old.id} runs as it would in apps/v1"
        new = replace(old, type=("apps", old.kind), assumed=why)
        self.objects.setdefault(new.key, new)
        self._referring[scales(new)] += self._referring.pop(scales(old), [])
        if problem := _not_served(old):
            message = f"{old.kind} {old.id} is counted as if in apps/v1: {problem.cause}"
            self.problems.append(replace(problem, message=message, reach=None))

    @cached_property
    def defining(self) -> list[KubeObject]:
        """In a fixed order, so that the order of files and documents never matters."""
        keys = (key for key in self.objects if key[0] in DEFINING or key[0] not in KINDS)
        found = map(self.objects.__getitem__, sorted(keys))
        return [one for obj in found for one in (parts_of(obj) if obj.type == CLOWD_APP else [obj])]

    def place_stray_scalers(self) -> None:
        """In files, an autoscaler can miss its target, which would then count at its replicas."""
        targets = {scales(obj): obj for obj in self.defining}
        strays = [each for each in self._referring if each[0] == "scales" and each not in targets]
        by_name = defaultdict(list)
        for obj in self.defining if strays else ():
            by_name[obj.name].append(obj)
        for reference in strays:
            for scaler in self._referring[reference]:
                if scaler.type not in DEFINING:
                    self._place(scaler, reference, by_name[reference[-1]])

    def _place(self, scaler: KubeObject, wanted: Reference, namesakes: list[KubeObject]) -> None:
        # What has no namespace of its own goes wherever it is applied.
        near = [
            each
            for each in namesakes
            if scales(each)[2:] == wanted[2:] and not (_is_placed(each) and _is_placed(scaler))
        ]
        if len(near) == 1:
            why = f"{scaler.kind} {scaler.name} is applied beside {near[0].id}"
            self._referring[scales(near[0])].append(replace(scaler, assumed=why))
            return
        scalable = [each for each in self.defining if has_pod_template(each)]
        names = (each.name for each in scalable if each.namespace == scaler.namespace)
        if not (any(map(has_pod_template, namesakes)) or closest(wanted[-1], names, _NEAR_MISS)):
            return  # its target is elsewhere, in a remote chart perhaps
        message = (
            f"{scaler.kind} {scaler.id} counts for nothing: its target {wanted[-1]} is not in sight"
        )
        remedy = Remedy("correct the target's apiVersion, kind, name or namespace")
        origin = scaler.origin.child("metadata", "name")
        self.problems.append(Problem(Trouble.IGNORED, message, origin, remedy, subject=scaler.id))

    def get(self, type: GroupKind, namespace: str, name: str) -> KubeObject | None:
        return self.objects.get((type, namespace, name))

    def referring(self, reference: Reference) -> Iterable[KubeObject]:
        return self._referring.get(reference, ())


def _is_placed(obj: KubeObject) -> bool:
    return obj.namespace != "default" or "namespace" in obj.body["metadata"]


def _not_served(obj: KubeObject) -> Problem | None:
    """A near miss of a built-in kind, which would otherwise be passed over in silence."""
    if "." in obj.type[0]:
        return None
    name = normalize("NFKC", obj.kind).lower()
    if obj.type[0] in ("apps", "batch", "autoscaling") and not PLACEHOLDER.search(name):
        name = closest(name, _BUILT_IN, _NEAR_MISS) or name
    if (kind := _BUILT_IN.get(name)) is None:
        return None
    version = f"{kind.group}/{kind.version}".lstrip("/")
    cause = f"Kubernetes has no {obj.kind} in {obj.body['apiVersion']}"
    cure = f"write apiVersion: {version} and kind: {kind.kind}"
    name, origin = f"{obj.kind} {obj.id}", obj.origin.child("kind")
    is_fault = obj.type[0] != "extensions" and not obj.assumed  # Kubernetes 1.15 served that group
    return not_checked(name, cause, origin, cure, subject=obj.id, is_fault=is_fault)
