"""The cluster's objects as last seen, and the versions of them that are admitted but not seen."""

import asyncio
import sys
import time
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import orjson

from poollint.readers.registry.kinds import KINDS, is_owned
from poollint.sources.cluster import cluster_object, document_of, essentials
from poollint.sources.objects import (
    CONFIG_MAP,
    SECRET,
    GroupKind,
    Json,
    KubeObject,
    ObjectKey,
    Reference,
    mapping,
)
from poollint_webhook import logs
from poollint_webhook.cluster.kinds import is_counted_with_its_owner
from poollint_webhook.cluster.masking import masked_secret, without_bulk
from poollint_webhook.cluster.relation import Relation
from poollint_webhook.cluster.watch import version_of

# These can be large, and few matter, so their contents are kept only while a reading uses them.
KEPT_ON_DEMAND = (CONFIG_MAP, SECRET)

Choice = Mapping[ObjectKey, KubeObject | None]


class Stored(NamedTuple):
    version: int
    uid: str
    created: str
    data: bytes | None  # JSON, a tenth of the size that it has when parsed; None if not kept
    edited: int  # the version at which `data` last changed


class Reservation(NamedTuple):
    key: ObjectKey
    uid: str
    replaces: int  # the resourceVersion that the write is conditional on; 0 for a creation
    created: str  # the object's creationTimestamp
    data: bytes  # empty for a deletion
    release: str = ""  # the Helm release that is about to make this write


def compact(body: Json) -> bytes:
    return bytes(memoryview(orjson.dumps(body)))  # orjson's own result holds on to 4 KiB


def parsed(key: ObjectKey, data: bytes | None) -> KubeObject | None:
    return cluster_object(key[0], orjson.loads(data)) if data else None


def references_of(obj: KubeObject | None) -> set[Reference]:
    refers_to = obj and KINDS[obj.type].refers_to
    return set(refers_to(obj)) if obj and refers_to else set()


class Cache:
    def __init__(self) -> None:
        self.stored: dict[ObjectKey, Stored] = {}
        self.pending: dict[ObjectKey, list[Reservation]] = {}
        self.references = Relation[ObjectKey]()  # what any version of each object refers to
        self.lookups = Relation[ObjectKey]()  # the keys and references that each reading used
        self.releases = Relation[ObjectKey]()  # the Helm release that would delete each object
        self.unread: set[ObjectKey] = set()  # objects whose readings are out of date
        self.generation = 0  # rises with every change
        self.has_news = asyncio.Event()  # a stored object has changed
        self._listed_at: dict[GroupKind, int] = {}
        self._deleted_at: dict[str, float] = {}  # by uid, for reservations that arrive late

    def observed(self, key: ObjectKey) -> KubeObject | None:
        stored = self.stored.get(key)
        return parsed(key, stored and stored.data)

    def reserved(self, key: ObjectKey) -> list[KubeObject | None]:
        versions = dict.fromkeys(reservation.data for reservation in self.pending.get(key, ()))
        return [parsed(key, data) for data in versions]

    def foretold(self, key: ObjectKey) -> Json | None:
        """The object as an admitted release is about to write it."""
        writes = (each.data for each in self.pending.get(key, ()) if each.release and each.data)
        return next(map(orjson.loads, writes), None)

    def is_unfetched(self, key: ObjectKey) -> bool:
        stored = self.stored.get(key)
        return stored is not None and stored.data is None

    def readers_of(self, key: ObjectKey, references: set[Hashable]) -> set[ObjectKey]:
        """The objects whose readings can change with this one."""
        readers = self.lookups.keys_with_any((key, *references))
        return readers | {key} if KINDS[key[0]].read else readers

    def put(self, type: GroupKind, body: Json, *, wanted: bool = False) -> None:
        key, version = key_of(type, body), version_of(body)
        old = self.stored.get(key)
        if old and (old.version > version or (old.version == version and old.data)):
            return
        if is_counted_with_its_owner(type, body):
            self.remove(key, version)
            return
        data = None
        if wanted or type not in KEPT_ON_DEMAND or self.lookups.keys_with(key):
            lean = essentials(KINDS[type], body)
            data = compact(masked_secret(lean) if type == SECRET else without_bulk(lean))
        is_same = old and (old.version == version or (data and old.data == data))
        edited = old.edited if old and is_same else version
        self.stored[key] = Stored(version, body["metadata"]["uid"], created_at(body), data, edited)
        self.releases.assign(key, _release_of(body))
        if self._settle(key) or old is None or old.data != data:
            self._changed(key)
            self.has_news.set()

    def remove(self, key: ObjectKey, version: int) -> None:
        old = self.stored.get(key)
        if old and old.version <= version:
            del self.stored[key]
            self.releases.assign(key, ())
            self._deleted_at[old.uid] = time.monotonic()
            self._settle(key)
            self._changed(key)

    def listed(self, type: GroupKind, version: int) -> None:
        self._listed_at[type] = version
        for key in [key for key in self.pending if key[0] == type]:
            if self._settle(key):
                self._changed(key)

    def reserve(self, reservation: Reservation) -> None:
        if reservation.key[0] in KINDS and not self._is_settled(reservation):
            self.pending.setdefault(reservation.key, []).append(reservation)
            self._changed(reservation.key)

    def release(self, reservation: Reservation) -> None:
        pending = self.pending.get(reservation.key, [])
        if reservation in pending:
            pending.remove(reservation)
            self._settle(reservation.key)
            self._changed(reservation.key)

    def prune(self, reservation_seconds: float) -> None:
        horizon = time.monotonic() - reservation_seconds
        self._deleted_at = {uid: at for uid, at in self._deleted_at.items() if at > horizon}
        for key, stored in self.stored.items():
            if key[0] in KEPT_ON_DEMAND and stored.data and not self.lookups.keys_with(key):
                self.stored[key] = stored._replace(data=None)

    def _is_settled(self, reservation: Reservation) -> bool:
        """Whether this cache shows the write, or one that it has lost to."""
        stored = self.stored.get(reservation.key)
        if reservation.uid in self._deleted_at:
            return True
        if reservation.release and stored:
            # Helm has yet to make the write, and a new status in the meantime does not stop it.
            return bool(reservation.data) and stored.edited > reservation.replaces
        if not reservation.replaces:
            return stored is not None and (
                stored.uid == reservation.uid or stored.created > reservation.created
            )
        if stored:
            return stored.version > reservation.replaces
        return self._listed_at.get(reservation.key[0], 0) >= reservation.replaces

    def _settle(self, key: ObjectKey) -> bool:
        before = self.pending.pop(key, [])
        if after := [reservation for reservation in before if not self._is_settled(reservation)]:
            self.pending[key] = after
        return len(after) < len(before)

    def _changed(self, key: ObjectKey) -> None:
        self.generation += 1
        former = self.references.values_of(key)
        if KINDS[key[0]].refers_to:
            versions = [self.observed(key), *self.reserved(key)]
            self.references.assign(key, set().union(*map(references_of, versions)))
        self.unread |= self.readers_of(key, {*former, *self.references.values_of(key)})


def _release_of(body: Json) -> list[str]:
    marks = mapping(body, "metadata", "annotations")
    name, namespace = (marks.get(f"meta.helm.sh/release-{each}") for each in ("name", "namespace"))
    is_kept = marks.get("helm.sh/resource-policy") == "keep" or "helm.sh/hook" in marks
    # A Deployment copies its annotations to its ReplicaSets.
    is_its_own = name and namespace == body["metadata"]["namespace"] and not is_owned(body)
    return [f"{namespace}/{name}"] if is_its_own and not is_kept else []


def created_at(body: Json) -> str:
    return sys.intern(body["metadata"].get("creationTimestamp") or "")


def key_of(type: GroupKind, body: Json) -> ObjectKey:
    return type, body["metadata"]["namespace"], body["metadata"]["name"]


class Collection(NamedTuple):
    """The part of the cache that one watch fills."""

    cache: Cache
    type: GroupKind
    namespace: str = ""

    def put(self, body: Json) -> None:
        try:
            self.cache.put(self.type, body)
        except Exception:  # or one odd object would keep the whole listing from ending
            label = document_of(key_of(self.type, body)).label
            logs.bug("an object could not be cached and is not counted", object=label)

    def remove(self, body: Json) -> None:
        self.cache.remove(key_of(self.type, body), version_of(body))

    def listed(self, names: set[tuple[str, str]], version: int) -> None:
        mine = (key for key in self.cache.stored if key[0] == self.type)
        for key in [k for k in mine if self.namespace in ("", k[1]) and k[1:] not in names]:
            # Version 0: the kind itself has been uninstalled.
            self.cache.remove(key, version or self.cache.stored[key].version)
        self.cache.listed(self.type, version)


class View:
    """The cache with some objects swapped for chosen ones. It records what is looked up."""

    def __init__(self, cache: Cache, chosen: Choice) -> None:
        self.keys: set[ObjectKey] = set()
        self.references: set[Reference] = set()
        self._cache = cache
        self._chosen = chosen
        self._found = dict(chosen)

    def get(self, type: GroupKind, namespace: str, name: str) -> KubeObject | None:
        key = type, namespace, name
        self.keys.add(key)
        if key not in self._found:
            self._found[key] = self._cache.observed(key)
        return self._found[key]

    def referring(self, reference: Reference) -> Iterator[KubeObject]:
        self.references.add(reference)
        chosen = (key for key, obj in self._chosen.items() if reference in references_of(obj))
        candidates = [
            self.get(*k) for k in sorted({*self._cache.references.keys_with(reference), *chosen})
        ]
        return (obj for obj in candidates if obj and reference in references_of(obj))
