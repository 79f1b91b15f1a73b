"""One write to one object, and the kinds of write that always pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from poollint.model.config import ANNOTATION_PREFIX
from poollint.model.origin import Keys
from poollint.model.workload import Scale
from poollint.readers.context import Kind
from poollint.readers.reading import Reading
from poollint.readers.registry.kinds import is_owned
from poollint.sources.cluster import cluster_object, essentials
from poollint.sources.objects import Json, ObjectKey, dig
from poollint_webhook.admission.override import OVERRIDE
from poollint_webhook.cluster.cache import created_at, key_of, references_of
from poollint_webhook.cluster.watch import version_of

_IMAGE_FIELDS = ("image", "imageName", "dockerImage")
_INERT_ANNOTATIONS = (OVERRIDE, "kubectl.kubernetes.io/restartedAt")
_CEILINGS = ("maxReplicas", "maxReplicaCount", "parallelism")
_AUTOSCALER_BOUNDS = (("spec", "minReplicas"), ("spec", "maxReplicas"))


class Change(NamedTuple):
    kind: Kind
    old: Json | None
    new: Json
    uid: str
    replaces: int  # the resourceVersion of `old`
    created: str = ""

    @staticmethod
    def between(kind: Kind, old: Json | None, new: Json) -> Change:
        uid, replaces = new["metadata"].get("uid", ""), version_of(old) if old else 0
        before, after = old and essentials(kind, old), essentials(kind, new)
        return Change(kind, before, after, uid, replaces, created_at(new))

    @staticmethod
    def scaling(kind: Kind, parent: Json, old: Json, new: Json) -> Change:
        """A write to /scale, as the same write to its parent."""
        before, after = (with_value(parent, kind.replicas_at, replicas(s)) for s in (old, new))
        return Change(kind, before, after, old["metadata"].get("uid", ""), version_of(old))

    @property
    def key(self) -> ObjectKey:
        return key_of(self.kind.type, self.new)

    @property
    def is_scaler(self) -> bool:
        references = references_of(cluster_object(self.kind.type, self.new))
        return any(reference[0] == "scales" for reference in references)

    @property
    def is_owned(self) -> bool:
        return is_owned(self.new)

    def places(self) -> list[Keys]:
        return list(_differences(self.old, self.new)) if self.old else [()]

    def is_routine(self) -> bool:
        """A re-apply, a restart, an image bump or a scale-down, and nothing else."""
        return all(_is_image(at) or _is_inert(at) or self._is_fewer(at) for at in self.places())

    def adds_pods(self) -> bool:
        """By its fields alone, since a workload with no pool in sight has no scale read."""
        if not self.old:
            return bool(self.kind.read) or self.is_scaler
        counts = (at for at in self.places() if at == self.kind.replicas_at or at[-1] in _CEILINGS)
        pairs = ((dig(self.old, *at) or 0, dig(self.new, *at)) for at in counts)
        return any(isinstance(new, int) and new > old for old, new in pairs)

    def baseline(self) -> Json | None:
        """The old object plus the edits that are never held against a change.

        Those are images, and annotations that only reveal what the pods already do. An annotation
        that is rewritten along with the image describes the new image, so that one counts.
        """
        places, baseline = self.places(), self.old
        new_image = any(map(_is_image, places))
        for at in places:
            if _is_image(at) or (_is_declaration(at) and not (new_image and dig(self.old, *at))):
                baseline = with_value(baseline, at, dig(self.new, *at))
        return baseline

    def _is_fewer(self, at: Keys) -> bool:
        before, after = dig(self.old, *at), dig(self.new, *at)
        counts = isinstance(before, int) and isinstance(after, int)
        return at in (self.kind.replicas_at, *_AUTOSCALER_BOUNDS) and counts and after < before


class Proposal(NamedTuple):
    """What is judged as one: a single write, or a Helm release."""

    namespace: str
    changes: Sequence[Change]
    removed: Sequence[ObjectKey] = ()
    release: str = ""  # its namespace and name
    foretold: Json | None = None  # what an admitted release said that this one write would be

    @property
    def write(self) -> Change | None:
        """None for a release."""
        return None if self.release else self.changes[0]


def replicas(scale: Json | None) -> int:
    return int(dig(scale, "spec", "replicas") or 0)  # a Scale leaves out zero


def with_value(body: Any, at: Keys, value: Any) -> Any:
    """A copy with `value` at that place, or with nothing there if it is None."""
    if not at:
        return value
    copy = body.copy() if body else {}
    copy[at[0]] = with_value(dig(body, at[0]), at[1:], value)
    if copy[at[0]] is None:
        del copy[at[0]]
    return copy


def at_most_scales_down(before: Reading, after: Reading) -> bool:
    """Whether two readings differ in nothing, or only in running fewer pods."""
    pairs = (
        (before.workloads, after.workloads),
        (before.poolers, after.poolers),
        (before.databases, after.databases),
    )
    return (
        all(len(old) == len(new) and all(map(_is_no_larger, old, new)) for old, new in pairs)
        and before.problems == after.problems
        and (before.ports, before.in_mesh) == (after.ports, after.in_mesh)
    )


def _is_no_larger(old: Any, new: Any) -> bool:
    others = (field.name for field in fields(new) if field.name != "scale")
    if any(getattr(old, name) != getattr(new, name) for name in others):
        return False
    return not hasattr(new, "scale") or _runs_no_more_pods(old.scale, new.scale)


def _runs_no_more_pods(old: Scale, new: Scale) -> bool:
    # Ceiling by ceiling: a rise beneath another ceiling matters if that one has just been lowered.
    return (
        old == replace(new, ceilings=old.ceilings)
        and len(old.ceilings) == len(new.ceilings)
        and all(
            b.at_most <= a.at_least or a == b
            for a, b in zip(old.ceilings, new.ceilings, strict=True)
        )
    )


def _is_image(at: Keys) -> bool:
    return bool(at) and at[0] == "spec" and at[-1] in _IMAGE_FIELDS


def _is_inert(at: Keys) -> bool:
    # The garbage collector orphans an object by editing its owners, and its pods already run.
    return bool(at) and (at[-1] in _INERT_ANNOTATIONS or at[:2] == ("metadata", "ownerReferences"))


def _is_declaration(at: Keys) -> bool:
    return at[-2:-1] == ("annotations",) and str(at[-1]).startswith(ANNOTATION_PREFIX)


def _differences(old: Any, new: Any, at: Keys = ()) -> Iterator[Keys]:
    if old == new:
        return
    if dict in (type(old), type(new)) and all(isinstance(each or {}, dict) for each in (old, new)):
        for key in {**(old or {}), **(new or {})}:
            yield from _differences(dig(old, key), dig(new, key), (*at, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(*pair, (*at, position))
    else:
        yield at
