"""Share work on many files between processes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
_WORTH_FORKING = 4000
_MAX_WORKERS = 4
_CHUNK = 250
_work: Callable[[str], Any]


def in_parallel(work: Callable[[str], T], paths: Sequence[str]) -> Iterator[T]:
    """As `map`. Side effects may be lost, since `work` may run in a forked copy of this process."""
    workers = min(len(os.sched_getaffinity(0)), _MAX_WORKERS) if sys.platform == "linux" else 1
    if len(paths) < _WORTH_FORKING or workers < 2:
        yield from map(work, paths)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(workers, get_context("fork"), _inherit, (work,)) as pool:
        yield from pool.map(_run, paths, chunksize=_CHUNK)


def _inherit(work: Callable[[str], Any]) -> None:
    """A fork hands `work` over without pickling it."""
    global _work
    _work = work


def _run(path: str) -> Any:
    return _work(path)
