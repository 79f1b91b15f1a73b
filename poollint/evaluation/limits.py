"""Limits on evaluation. What a limit cuts short is unknown, like anything else not modelled."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
MAX_OPTIONS = 8  # values that are kept apart after branches
MAX_STRING = 100_000
MAX_CALL_DEPTH = 30


class LimitReachedError(Exception):
    pass


class Steps:
    """Counts work. Steps differ in cost, so processor time is limited too."""

    __slots__ = ("_deadline", "_depth", "_earliest", "left")

    def __init__(self, left: int, seconds: float = 20, depth: int = 0) -> None:
        self.left, self._depth = left, depth
        self._deadline, self._earliest = time.thread_time() + seconds, time.monotonic() + seconds

    @property
    def is_late(self) -> bool:
        # Processor time takes a system call to read, and cannot pass faster than the clock.
        return time.monotonic() >= self._earliest and time.thread_time() > self._deadline

    def take(self) -> None:
        self.left -= 1
        if self.left < 0 or (not self.left % 128 and self.is_late):
            self.left = -1
            raise LimitReachedError

    @contextmanager
    def nested(self) -> Iterator[None]:
        """A step that has others within it, as far down as `depth`."""
        self.take()
        if not self._depth:
            raise LimitReachedError
        self._depth -= 1
        try:
            yield
        finally:
            self._depth += 1


def in_one_block(action: Callable[[], T]) -> T:
    """CPython maps and unmaps a block of its stack each time that calls cross the block's edge.

    Evaluation recurses deeply, and would spend a fifth of its time on that. This function claims
    a frame of just over 512 KiB, so it gets a block of 1 MiB, and the rest is room for all below.
    """
    return action()


in_one_block.__code__ = in_one_block.__code__.replace(co_stacksize=2**16)
