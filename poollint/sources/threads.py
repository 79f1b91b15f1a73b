"""Threads, for work that mostly waits for another program."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def map_in_threads(work: Callable[[T], R], inputs: Iterable[T]) -> list[R]:
    # One more than the cores, since each thread also waits for its turn at the interpreter.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1) as pool:
        return list(pool.map(work, inputs))
