"""Limits on evaluation. What a limit cuts short is unknown, like anything else not modelled."""

from __future__ import annotations

import time

MAX_OPTIONS = 8  # values that are kept apart after branches
MAX_STRING = 100_000
MAX_CALL_DEPTH = 30


class LimitReachedError(Exception):
    pass


class Steps:
    """Counts work. Steps differ in cost, so processor time is limited too."""

    __slots__ = ("_deadline", "left")

    def __init__(self, left: int, seconds: float = 20) -> None:
        self.left = left
        self._deadline = time.thread_time() + seconds

    @property
    def is_late(self) -> bool:
        return time.thread_time() > self._deadline

    def take(self) -> None:
        self.left -= 1
        if self.left < 0 or (not self.left % 128 and self.is_late):
            self.left = -1
            raise LimitReachedError
