"""One process's view of the cluster, and the work that keeps it current."""

import asyncio
import gc
import time

from poollint.readers.registry.kinds import KINDS
from poollint.sources.cluster import Cluster, path_of
from poollint.sources.objects import SECRET
from poollint_webhook import logs
from poollint_webhook.cluster.cache import KEPT_ON_DEMAND, Cache, Collection
from poollint_webhook.cluster.events import Events
from poollint_webhook.cluster.index import Index
from poollint_webhook.cluster.kinds import JUDGED
from poollint_webhook.cluster.ledger import Ledger
from poollint_webhook.cluster.refresh import Refresher
from poollint_webhook.cluster.watch import Watch
from poollint_webhook.metrics import Metrics
from poollint_webhook.settings import Settings

POLL_SECONDS = 0.05


class Replica:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.cluster = cluster = Cluster(settings.kubeconfig)
        self.metrics = Metrics()
        self.cache = cache = Cache()
        self.index = Index(cache)
        self.refresher = Refresher(cluster, self.index, self.metrics)
        self.events = Events(cluster)
        seconds = settings.watch_seconds
        self.ledger = Ledger(cluster, cache, settings)
        self._first = [self.ledger.watch]
        self._second: list[Watch] = []
        collections = [Collection(cache, type) for type in JUDGED]
        collections += (Collection(cache, SECRET, name) for name in settings.secret_namespaces)
        for each in collections:
            watch = Watch(cluster, path_of(KINDS[each.type], each.namespace), each, seconds)
            (self._second if each.type in KEPT_ON_DEMAND else self._first).append(watch)
        self._watches = self._first + self._second
        self._started = False
        self.metrics.cache_age.set_function(lambda: max(watch.age for watch in self._watches))
        self.metrics.objects.set_function(lambda: len(cache.stored))
        self.metrics.reservations.set_function(lambda: sum(map(len, cache.pending.values())))

    async def start(self) -> None:
        began = time.monotonic()
        # ConfigMaps come second, when the readings have shown which ones to keep.
        for watches in (self._first, self._second):
            for watch in watches:
                watch.start()
            while any(watch.age > self.settings.stale_seconds for watch in watches):
                await asyncio.sleep(POLL_SECONDS)
            await self.refresher.read_all()
        # Otherwise each full collection walks the whole cache while requests wait.
        gc.collect()
        gc.freeze()
        self._started = True
        logs.info(
            "ready", objects=len(self.cache.stored), seconds=round(time.monotonic() - began, 1)
        )

    @property
    def why_unready(self) -> str:
        for watch in self._watches:
            if watch.age > self.settings.stale_seconds:
                return f"{watch.path}: {watch.trouble or 'its watch has gone silent'}"
        return "" if self._started else "the first listing is still being read"

    @property
    def is_interrupted(self) -> bool:
        return any(watch.trouble for watch in self._watches)

    async def tidy(self) -> None:
        self.cache.prune(self.settings.reservation_seconds)
        await self.ledger.delete_expired()
