"""Writes that were admitted and may not be stored yet, shared by every replica.

The ledger is a numbered series of Leases. A replica that has judged a change against entries
1 to n reserves it by creating entry n + 1. The API server lets only one replica create that name,
so the other reads the new entry and judges again.
"""

import socket
import time
from datetime import UTC, datetime
from http import HTTPStatus
from typing import NamedTuple

import orjson

from poollint.readers.context import Kind
from poollint.sources.cluster import Cluster, path_of
from poollint.sources.objects import CONFIG_MAP, Json
from poollint_webhook import logs
from poollint_webhook.cluster.cache import Cache, Reservation, compact
from poollint_webhook.cluster.watch import Watch, version_of
from poollint_webhook.settings import Settings

# Format 1 is one write, and format 2 a Helm release. Later releases must go on reading both. Add
# fields freely; a changed meaning needs a new format.
ONE_WRITE, RELEASE = 1, 2
LEASE = Kind("coordination.k8s.io", "v1", "Lease", "leases")
LABEL = "poollint.io/ledger"
ANNOTATION = "poollint.io/reservation"
MAX_ENTRY_BYTES = 250_000  # an object's annotations are limited to 256 KiB
MAX_HELD_BYTES = 32 << 20  # in all the entries that have not expired
_PREFIX = "poollint-ledger-"


class _Entry(NamedTuple):
    version: int
    expires: float
    reservations: list[Reservation]  # emptied once it no longer counts
    release: str = ""


def encode(reservations: list[Reservation], release: str = "") -> str:
    writes = [
        {
            "group": each.key[0][0],
            "kind": each.key[0][1],
            "namespace": each.key[1],
            "name": each.key[2],
            "uid": each.uid,
            "replaces": each.replaces,
            "created": each.created,
            "object": orjson.Fragment(each.data or b"null"),
        }
        for each in reservations
    ]
    if not release:
        return orjson.dumps({"format": ONE_WRITE, **writes[0]}).decode()
    namespace, _, name = release.partition("/")
    entry = {"format": RELEASE, "namespace": namespace, "name": name, "writes": writes}
    return orjson.dumps(entry).decode()


def decode(text: str) -> tuple[list[Reservation], str]:
    entry = orjson.loads(text)
    if entry["format"] not in (ONE_WRITE, RELEASE):
        raise ValueError("an unknown format")
    release = f"{entry['namespace']}/{entry['name']}" if entry["format"] == RELEASE else ""
    reservations = []
    for each in entry["writes"] if release else [entry]:
        key = (each["group"], each["kind"]), each["namespace"], each["name"]
        data = compact(each["object"]) if each["object"] else b""
        reservations.append(
            Reservation(key, each["uid"], each["replaces"], each["created"], data, release)
        )
    return reservations, release


class Ledger:
    def __init__(self, cluster: Cluster, cache: Cache, settings: Settings) -> None:
        self._cluster = cluster
        self._cache = cache
        self._path = path_of(LEASE, settings.namespace)
        self._seconds = settings.reservation_seconds
        self._entries: dict[int, _Entry] = {}
        self._held_bytes = 0
        self._owner = CONFIG_MAP, settings.namespace, settings.ledger_owner
        self.watch = Watch(cluster, self._path, self, settings.watch_seconds, labelSelector=LABEL)

    @property
    def is_full(self) -> bool:
        return self._held_bytes > MAX_HELD_BYTES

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
                "ownerReferences": self._owners(),
            },
            "spec": {
                "holderIdentity": socket.gethostname(),
                "acquireTime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
                "leaseDurationSeconds": self._seconds,
            },
        }
        if made := await self._cluster.call("POST", self._path, lease, unless=HTTPStatus.CONFLICT):
            self.put(made)
        return bool(made)

    async def catch_up(self) -> None:
        """Read the entries that the watch has not brought yet."""
        while lease := await self._call("GET", self.head + 1):
            self.put(lease)

    async def withdraw(self, release: str) -> None:
        """Give back what a failed release still holds, by an empty entry that replaces its own."""
        while any(each.release == release and each.reservations for each in self._entries.values()):
            if not await self.append(self.head + 1, encode([], release)):
                await self.catch_up()

    def expire(self) -> None:
        now = time.time()
        for entry in self._entries.values():
            if entry.expires <= now:
                self._free(entry)

    async def delete_expired(self) -> None:
        # The newest entry stays, or a replica that starts now would number from 1 again.
        now, head = time.time(), self.head
        for number, entry in list(self._entries.items()):
            # Another replica may delete one while this waits.
            if entry.expires <= now and number < head and number in self._entries:
                await self._call("DELETE", number)

    async def _call(self, method: str, number: int) -> Json:
        path = f"{self._path}/{_name(number)}"
        return await self._cluster.call(method, path, unless=HTTPStatus.NOT_FOUND)

    def put(self, body: Json) -> None:
        if (number := _number(body["metadata"]["name"])) and number not in self._entries:
            entry = _read(body)
            for position, earlier in self._entries.items() if entry.release else ():
                if earlier.release == entry.release and position < number:
                    self._free(earlier)
            self._entries[number] = entry
            for reservation in entry.reservations:
                self._held_bytes += len(reservation.data)
                self._cache.reserve(reservation)

    def remove(self, body: Json) -> None:
        self._drop(_number(body["metadata"]["name"]), version_of(body))

    def listed(self, names: set[tuple[str, str]], version: int) -> None:
        for number in self._entries.keys() - {_number(name) for _, name in names}:
            self._drop(number, version)

    def _drop(self, number: int, version: int) -> None:
        entry = self._entries.get(number)
        if entry and entry.version <= version:
            del self._entries[number]
            self._free(entry)

    def _free(self, entry: _Entry) -> None:
        while entry.reservations:
            reservation = entry.reservations.pop()
            self._held_bytes -= len(reservation.data)
            self._cache.release(reservation)

    def _owners(self) -> list[Json]:
        """So that the entries go when the chart is uninstalled."""
        owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": self._owner[2]}
        stored = self._cache.stored.get(self._owner)
        return [owner | {"uid": stored.uid}] if stored else []


def _name(number: int) -> str:
    return f"{_PREFIX}{number:012}"  # padded, so that a listing comes in order


def _number(name: str) -> int:
    digits = name.removeprefix(_PREFIX)
    return int(digits) if digits.isdecimal() else 0


def _read(lease: Json) -> _Entry:
    expires, reservations, release = 0.0, list[Reservation](), ""
    try:
        acquired = datetime.fromisoformat(lease["spec"]["acquireTime"])
        expires = acquired.timestamp() + lease["spec"]["leaseDurationSeconds"]
        if expires > time.time():
            reservations, release = decode(lease["metadata"]["annotations"][ANNOTATION])
    except (LookupError, TypeError, ValueError):
        logs.warning("a ledger entry is unreadable and not counted", name=lease["metadata"]["name"])
    return _Entry(version_of(lease), expires, reservations, release)
