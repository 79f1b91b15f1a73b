"""Kubernetes Events, which put a finding where `kubectl describe` shows it."""

import hashlib
import time
from collections import deque
from datetime import UTC, datetime
from http import HTTPStatus

from poollint.readers.registry.kinds import KINDS
from poollint.sources.cluster import ApiError, Cluster, api_version
from poollint.sources.objects import Json, ObjectKey

# The API server forgets an Event after an hour, so one that is still true is sent again.
REPEAT_SECONDS = 1800
MAX_QUEUED = 1000
MAX_MESSAGE = 1024


class Events:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._queue: deque[Json] = deque()
        self._period = 0
        self._seen: set[str] = set()

    def add(self, key: ObjectKey, uid: str, reason: str, message: str) -> None:
        period = int(time.time() // REPEAT_SECONDS)
        if period != self._period:
            self._period, self._seen = period, set()
        # Every replica arrives at the same name, so only one of them creates the Event.
        digest = hashlib.sha256(f"{uid} {reason} {message} {period}".encode()).hexdigest()[:20]
        if digest in self._seen or len(self._queue) >= MAX_QUEUED:
            return
        self._seen.add(digest)
        type, namespace, name = key
        about = {"apiVersion": api_version(KINDS[type]), "kind": type[1], "uid": uid}
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        self._queue.append(
            {
                "metadata": {"name": f"poollint.{digest}", "namespace": namespace},
                "involvedObject": {**about, "namespace": namespace, "name": name},
                "type": "Warning",
                "reason": reason,
                "message": message[:MAX_MESSAGE],
                "source": {"component": "poollint"},
                "firstTimestamp": now,
                "lastTimestamp": now,
                "count": 1,
            }
        )

    async def send(self) -> None:
        while self._queue:
            event = self._queue.popleft()
            path = f"/api/v1/namespaces/{event['metadata']['namespace']}/events"
            try:
                await self._cluster.call("POST", path, event, unless=HTTPStatus.CONFLICT)
            except ApiError as error:
                if error.status == 0 or error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    self._queue.appendleft(event)
                raise
