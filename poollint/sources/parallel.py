"""Share work on many files between processes."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import cycle
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
_WORTH_FORKING = 1500
_MAX_WORKERS = 4
_BATCH = 250


def count_workers() -> int:
    return min(len(os.sched_getaffinity(0)), _MAX_WORKERS) if sys.platform == "linux" else 1


def in_parallel(work: Callable[[str], T], paths: Sequence[str]) -> Iterator[T]:
    """As `map`. Side effects may be lost, since `work` may run in a forked copy of this process.

    A process pool would need a thread here, which starves while the caller uses the results.
    """
    workers = count_workers()
    if len(paths) < _WORTH_FORKING or workers < 2:
        yield from map(work, paths)
        return
    import multiprocessing

    context = multiprocessing.get_context("fork")
    batches = [paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)]
    with ExitStack() as stack:
        pipes = []
        for first in range(workers):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_serve, args=(work, batches[first::workers], theirs))
            worker.start()
            theirs.close()
            stack.callback(worker.join)
            stack.callback(worker.kill)
            pipes.append(stack.enter_context(ours))
        for _, pipe in zip(batches, cycle(pipes)):
            yield from pipe.recv()


def _serve(work: Callable[[str], T], batches: list[Sequence[str]], pipe: Connection) -> None:
    for batch in batches:
        pipe.send(list(map(work, batch)))
