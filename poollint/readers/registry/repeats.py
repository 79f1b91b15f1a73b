"""Reads once an object that many environments hold and that has nothing to do with a database."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from poollint.readers.context import Context
from poollint.readers.reading import Reading
from poollint.sources.objects import GroupKind, KubeObject, ObjectKey, Objects, Reference

Read = Callable[[KubeObject, Context], Reading | None]


@dataclass(slots=True)
class _LookUps:
    """Stands for an environment's objects, and keeps its answers."""

    objects: Objects
    named: dict[ObjectKey, KubeObject | None] = field(default_factory=dict)
    referrers: dict[Reference, list[KubeObject]] = field(default_factory=dict)

    def get(self, type: GroupKind, namespace: str, name: str) -> KubeObject | None:
        found = self.objects.get(type, namespace, name)
        return self.named.setdefault((type, namespace, name), found)

    def referring(self, reference: Reference) -> Iterable[KubeObject]:
        return self.referrers.setdefault(reference, list(self.objects.referring(reference)))

    def hold_in(self, other: Objects) -> bool:
        return all(other.get(*key) is found for key, found in self.named.items()) and all(
            list(other.referring(reference)) == found for reference, found in self.referrers.items()
        )


def without_repeats(read: Read, environments: list[list[KubeObject]]) -> Read:
    """Pools and servers are read for each environment, since later stages add to them."""
    if len(environments) < 2:
        return read
    holders = Counter(obj for objects in environments for obj in objects)
    known: dict[KubeObject, tuple[Reading | None, Context, _LookUps]] = {}

    def read_once(obj: KubeObject, context: Context) -> Reading | None:
        if holders[obj] < 2:
            return read(obj, context)
        if obj in known:
            reading, earlier, look_ups = known[obj]
            if earlier.config == context.config and look_ups.hold_in(context.objects):
                return reading
        look_ups = _LookUps(context.objects)
        reading = read(obj, context._replace(objects=look_ups))
        if not (reading and (reading.workloads or reading.pools or reading.endpoints)):
            known[obj] = reading, context, look_ups
        return reading

    return read_once
