"""List, then watch, one collection for as long as the process lives."""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any, Protocol

from poollint.sources.cluster import ApiError, Cluster
from poollint.sources.objects import Json
from poollint_webhook import logs

ABSENT_SECONDS = 10  # between looks for a custom resource that is not installed
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 1.0  # short, because a replica that is behind holds up writers


def version_of(body: Json) -> int:
    return int(body["metadata"].get("resourceVersion") or 0)


class Mirror(Protocol):
    """A copy of a collection. Its methods are called on the event loop."""

    def put(self, body: Json) -> None: ...

    def remove(self, body: Json) -> None: ...

    def listed(self, names: set[tuple[str, str]], version: int) -> None:
        """At `version`, these namespaces and names were all that there was."""


class Watch:
    """Blocks in a thread of its own, so that all other state can belong to the event loop."""

    def __init__(
        self, cluster: Cluster, path: str, mirror: Mirror, seconds: int, **selectors: str
    ) -> None:
        self.path = path
        self.trouble = "not listed yet"  # why changes are not arriving; empty while they are
        self._current_at = -math.inf
        self._cluster = cluster
        self._mirror = mirror
        self._seconds = seconds
        self._selectors = selectors
        self._version = ""

    @property
    def age(self) -> float:
        """The mirror holds every change older than this many seconds."""
        return time.monotonic() - self._current_at

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        threading.Thread(target=self._run, name=self.path, daemon=True).start()

    def _run(self) -> None:
        pause = FIRST_PAUSE
        while not self._loop.is_closed():
            try:
                if self._version or self._list():
                    self._follow()
                else:
                    time.sleep(min(ABSENT_SECONDS, self._seconds))
                pause = FIRST_PAUSE
            except Exception as error:
                self._recover(error)
                time.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)

    def _list(self) -> bool:
        """False if the collection does not exist."""
        started = time.monotonic()
        names: set[tuple[str, str]] = set()
        try:
            for bodies, version in self._cluster.pages(self.path, **self._selectors):
                self._hand_over(self._put_page, bodies, names)
                self._version = version
        except ApiError as error:
            self._version = ""
            if error.status != HTTPStatus.NOT_FOUND:
                raise
        self._hand_over(self._mirror.listed, names, int(self._version or 0))
        self._current_at, self.trouble = started, ""
        return bool(self._version)

    def _put_page(self, bodies: list[Json], names: set[tuple[str, str]]) -> None:
        for body in bodies:
            self._mirror.put(body)
            names.add((body["metadata"]["namespace"], body["metadata"]["name"]))

    def _follow(self) -> None:
        due_to_end = time.monotonic() + self._seconds
        watching = self._cluster.watch(self.path, self._version, self._seconds, **self._selectors)
        with watching as events:
            self.trouble = ""
            for event in events:
                if event["type"] == "DELETED":
                    self._loop.call_soon_threadsafe(self._mirror.remove, event["object"])
                elif "data" in event["object"]:  # it may be large, so these never pile up
                    self._hand_over(self._mirror.put, event["object"])
                elif event["type"] != "BOOKMARK":
                    self._loop.call_soon_threadsafe(self._mirror.put, event["object"])
                self._version = event["object"]["metadata"]["resourceVersion"]
        # An early end proves nothing, and a late one was delayed along with every event.
        if time.monotonic() >= due_to_end:
            self._current_at = due_to_end
        else:
            time.sleep(FIRST_PAUSE)

    def _recover(self, error: Exception) -> None:
        if self._loop.is_closed():
            return
        if not isinstance(error, ApiError):
            logs.bug("a watch failed", path=self.path)
            error = ApiError(HTTPStatus.GONE, "internal error")
        elif error.status != HTTPStatus.GONE and str(error) != self.trouble:
            logs.warning("a watch is interrupted", path=self.path, cause=str(error))
        self.trouble = str(error)
        if error.status in (HTTPStatus.GONE, HTTPStatus.NOT_FOUND, HTTPStatus.GATEWAY_TIMEOUT):
            self._version = ""

    def _hand_over(self, action: Callable[..., None], *arguments: Any) -> None:
        """Waits, so that a long listing is never in memory all at once."""
        done: Future[None] = Future()

        def perform() -> None:
            try:
                action(*arguments)
                done.set_result(None)
            except Exception as error:
                done.set_exception(error)

        self._loop.call_soon_threadsafe(perform)
        done.result()
