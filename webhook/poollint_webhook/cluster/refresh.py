"""Brings the index up to date without holding up the event loop."""

import asyncio
import time
from collections.abc import Iterable
from http import HTTPStatus

from poollint.readers.registry.kinds import KINDS
from poollint.sources.cluster import Cluster, path_of
from poollint.sources.objects import Json, ObjectKey, dig
from poollint_webhook.cluster.index import Index
from poollint_webhook.metrics import Metrics

SLICE_SECONDS = 0.002


class Pace:
    """Lets requests in during long work."""

    def __init__(self) -> None:
        self._resumed = time.monotonic()

    async def breathe(self) -> None:
        if time.monotonic() - self._resumed > SLICE_SECONDS:
            await asyncio.sleep(0)
            self._resumed = time.monotonic()


class Refresher:
    def __init__(self, cluster: Cluster, index: Index, metrics: Metrics) -> None:
        self._cluster = cluster
        self._index = index
        self._metrics = metrics

    async def read_all(self) -> None:
        pace = Pace()
        while self._index.cache.unread:
            if not self._index.read_next():
                self._metrics.errors.labels("reading").inc()
            await pace.breathe()

    async def settle(self) -> None:
        """On return, every reading reflects the cache and has the ConfigMaps that it uses."""
        index = self._index
        while True:
            await self.read_all()
            index.unfetched = set(filter(index.cache.is_unfetched, index.unfetched))
            if not index.unfetched:
                return
            await self.fetch(index.unfetched)

    async def fetch(self, keys: Iterable[ObjectKey]) -> None:
        """Replace these cached objects with what the API server holds now."""
        await asyncio.gather(*map(self._fetch, keys))

    async def drop_lost_creations(self) -> None:
        """A creation cannot be stored while a namesake is there."""
        cache = self._index.cache
        for each in [each for waiting in cache.pending.values() for each in waiting]:
            stored = None if each.replaces or each.release else cache.stored.get(each.key)
            if stored and dig(await self.live(each.key), "metadata", "uid") == stored.uid:
                cache.release(each)

    async def live(self, key: ObjectKey) -> Json | None:
        path = path_of(KINDS[key[0]], *key[1:])
        return await self._cluster.call("GET", path, unless=HTTPStatus.NOT_FOUND) or None

    async def _fetch(self, key: ObjectKey) -> None:
        cache = self._index.cache
        if stored := cache.stored.get(key):
            body = await self.live(key)
            if body is None:
                cache.remove(key, stored.version)
            elif key in cache.stored:  # else it was deleted while the answer was on its way
                cache.put(key[0], body, wanted=True)
