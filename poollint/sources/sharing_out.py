"""Lets several processes fill the cache with slow results, which this one then only looks up.

Each worker does the whole of the same work, and passes over the parts that another has taken.
Nothing comes back but through the cache, so a worker that fails only costs time.
"""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from poollint.sources.parallel import count_workers, fork

T = TypeVar("T")
_work: ContextVar[Callable[[], object] | None] = ContextVar("work", default=None)
_claims: ContextVar[str] = ContextVar("claims", default="")  # a directory, in a worker
_start: ContextVar[float] = ContextVar("start", default=0)  # how far through the work it begins


class TakenError(Exception):
    """Another worker has this part."""


def shareable(work: Callable[[], T]) -> T:
    """What `work` gives. It may call `share_out`, so it must bear being started again midway."""
    token = _work.set(work)
    try:
        return work()
    finally:
        _work.reset(token)


def share_out() -> bool:
    """Wait while workers do the work that is under way. False if they have, or there are none."""
    work, count = _work.get(), count_workers()
    if work is None or count < 2:
        return False
    import tempfile

    _work.set(None)
    with suppress(OSError), ExitStack() as stack:
        claims = stack.enter_context(tempfile.TemporaryDirectory(prefix="poollint-"))
        workers = [fork(partial(_serve, work, claims, n / count), stack) for n in range(count)]
        for worker in workers:
            worker.join()
    return True


def staggered(parts: list[T]) -> list[T]:
    """Each worker begins at a place of its own, so that the long parts are all begun early."""
    first = int(len(parts) * _start.get())
    return parts[first:] + parts[:first]


def claim(part: Callable[[], bytes]) -> None:
    """In a worker, take the part that has this digest, or raise TakenError."""
    if claims := _claims.get():
        try:
            os.mkdir(os.path.join(claims, part().hex()))
        except OSError:
            raise TakenError from None


def _serve(work: Callable[[], object], claims: str, start: float) -> None:
    _claims.set(claims)
    _start.set(start)
    work()
