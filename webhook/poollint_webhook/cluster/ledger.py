"""Writes that were admitted and may not be stored yet, shared by every replica.

The ledger is a numbered series of Leases. A replica that has judged a change against entries
1 to n reserves it by creating entry n + 1. The API server lets only one replica create that name,
so the other reads the new entry and judges again.
"""

from __future__ import annotations

import asyncio
import socket
import time
from datetime import UTC, datetime
from http import HTTPStatus
from typing import NamedTuple

import orjson

from poollint.readers.context import Kind
from poollint.sources.cluster import ApiError, Cluster, api_version, path_of
from poollint.sources.objects import Json
from poollint_webhook import logs
from poollint_webhook.cluster.cache import Cache, Reservation, compact
from poollint_webhook.cluster.watch import Watch, version_of
from poollint_webhook.settings import CALL_SECONDS

# Later releases must go on reading format 1. Add fields freely; a changed meaning needs a new one.
FORMAT = 1
LEASE = Kind("coordination.k8s.io", "v1", "Lease", "leases")
LABEL = "poollint.io/ledger"
ANNOTATION = "poollint.io/reservation"
# The chart's Lease of this name owns the entries, so that they go when it is uninstalled.
ANCHOR = "poollint-ledger"
MAX_ENTRY_BYTES = 250_000  # an object's annotations are limited to 256 KiB


class _Entry(NamedTuple):
    version: int
    expires: float
    reservation: Reservation | None  # None once it no longer counts


def encode(reservation: Reservation) -> str:
    (group, kind), namespace, name = reservation.key
    entry = {
        "format": FORMAT,
        "group": group,
        "kind": kind,
        "namespace": namespace,
        "name": name,
        "uid": reservation.uid,
        "replaces": reservation.replaces,
        "created": reservation.created,
        "object": orjson.Fragment(reservation.data),
    }
    return orjson.dumps(entry).decode()


def decode(text: str) -> Reservation:
    entry = orjson.loads(text)
    if entry["format"] != FORMAT:
        raise ValueError("an unknown format")
    key = (entry["group"], entry["kind"]), entry["namespace"], entry["name"]
    data = compact(entry["object"])
    return Reservation(key, entry["uid"], entry["replaces"], entry["created"], data)


class Ledger:
    def __init__(
        self, cluster: Cluster, cache: Cache, namespace: str, seconds: int, watch_seconds: int
    ) -> None:
        self._cluster = cluster
        self._cache = cache
        self._path = path_of(LEASE, namespace)
        self._seconds = seconds
        self._entries: dict[int, _Entry] = {}
        self._owners: list[Json] = []
        self.watch = Watch(cluster, self._path, self, watch_seconds, labelSelector=LABEL)

    @property
    def head(self) -> int:
        """The cache has been told of every entry up to this one."""
        return max(self._entries, default=0)

    async def append(self, number: int, entry: str) -> bool:
        """False if another replica took that number first."""
        lease = {
            "metadata": {
                "name": _name(number),
                "labels": {LABEL: "entry"},
                "annotations": {ANNOTATION: entry},
                "ownerReferences": self._owners,
            },
            "spec": {
                "holderIdentity": socket.gethostname(),
                "acquireTime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
                "leaseDurationSeconds": self._seconds,
            },
        }
        try:
            self.put(
                await asyncio.to_thread(self._cluster.call, "POST", self._path, lease, CALL_SECONDS)
            )
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        return True

    async def catch_up(self) -> None:
        """Read the entries that the watch has not brought yet."""
        while lease := await asyncio.to_thread(
            self._cluster.find, f"{self._path}/{_name(self.head + 1)}", CALL_SECONDS
        ):
            self.put(lease)

    def expire(self) -> None:
        now = time.time()
        for number, entry in self._entries.items():
            if entry.reservation and entry.expires <= now:
                self._cache.release(entry.reservation)
                self._entries[number] = entry._replace(reservation=None)

    async def delete_expired(self) -> None:
        # The newest entry stays, or a replica that starts now would number from 1 again.
        now, head = time.time(), self.head
        for number in [
            n for n, entry in self._entries.items() if entry.expires <= now and n < head
        ]:
            try:
                if number in self._entries:  # else another replica has just deleted it
                    path = f"{self._path}/{_name(number)}"
                    await asyncio.to_thread(self._cluster.call, "DELETE", path, None, CALL_SECONDS)
            except ApiError as error:
                if error.status != HTTPStatus.NOT_FOUND:
                    raise

    def put(self, body: Json) -> None:
        name, uid = body["metadata"]["name"], body["metadata"]["uid"]
        if name == ANCHOR:
            owner = {"apiVersion": api_version(LEASE), "kind": LEASE.kind}
            self._owners = [{**owner, "name": name, "uid": uid}]
        elif (number := _number(name)) and number not in self._entries:
            self._entries[number] = entry = _read(body)
            if entry.reservation:
                self._cache.reserve(entry.reservation)

    def remove(self, body: Json) -> None:
        if body["metadata"]["name"] == ANCHOR:
            self._owners = []
        self._drop(_number(body["metadata"]["name"]), version_of(body))

    def listed(self, names: set[tuple[str, str]], version: int) -> None:
        for number in self._entries.keys() - {_number(name) for _, name in names}:
            self._drop(number, version)

    def _drop(self, number: int, version: int) -> None:
        entry = self._entries.get(number)
        if entry and entry.version <= version:
            del self._entries[number]
            if entry.reservation:
                self._cache.release(entry.reservation)


def _name(number: int) -> str:
    return f"{ANCHOR}-{number:012}"  # padded, so that a listing comes in order


def _number(name: str) -> int:
    digits = name.removeprefix(f"{ANCHOR}-")
    return int(digits) if digits.isdecimal() else 0


def _read(lease: Json) -> _Entry:
    expires, reservation = 0.0, None
    try:
        acquired = datetime.fromisoformat(lease["spec"]["acquireTime"])
        expires = acquired.timestamp() + lease["spec"]["leaseDurationSeconds"]
        if expires > time.time():
            reservation = decode(lease["metadata"]["annotations"][ANNOTATION])
    except (LookupError, TypeError, ValueError):
        logs.warning("a ledger entry is unreadable and not counted", name=lease["metadata"]["name"])
    return _Entry(version_of(lease), expires, reservation)
