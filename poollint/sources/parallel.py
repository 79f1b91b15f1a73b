"""Share work on many files or objects between processes."""

import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from dataclasses import fields, is_dataclass
from functools import partial
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from poollint.parsing.plain import is_built_from_fields

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

T = TypeVar("T")
R = TypeVar("R")
_MAX_WORKERS = 4
_FEWEST_BATCHES = 6  # that are worth a fork
_MOST_BATCHES = 256  # so that a batch's ticket is one byte
_is_helper = ContextVar("is_helper", default=False)


def count_workers() -> int:
    return min(len(os.sched_getaffinity(0)), _MAX_WORKERS) if sys.platform == "linux" else 1


def in_parallel(work: Callable[[T], R], inputs: Sequence[T], batch: int) -> Iterator[R]:
    """As `map`, but forked helpers do some of it, so side effects may be lost.

    Whichever process is free takes the next `batch` inputs. What a helper fails at is done here.
    """
    count = min(len(inputs) // batch, _MOST_BATCHES)
    if count < _FEWEST_BATCHES or count_workers() < 2:
        yield from map(work, inputs)
        return
    from multiprocessing.connection import wait

    ends = list(pairwise(len(inputs) * number // count for number in range(count + 1)))

    def do(number: int) -> list[R]:
        return list(map(work, inputs[slice(*ends[number])]))

    done = {0: do(0)}  # so that helpers inherit what it imports
    with ExitStack() as stack:
        tickets, issuer = os.pipe()
        stack.callback(os.close, tickets)
        os.write(issuer, bytes(range(1, count)))
        os.close(issuer)
        pipes = _start_helpers(do, tickets, stack)
        for number in range(count):
            while number not in done:
                ready = wait(pipes, 0)
                if not ready and (ticket := os.read(tickets, 1)):
                    done[ticket[0]] = do(ticket[0])
                elif pipes:
                    _receive((ready or wait(pipes))[0], pipes, done)
                else:
                    done[number] = do(number)
            yield from done.pop(number)


def leave_to_the_parent() -> None:
    """Call this before a side effect that must not be lost."""
    if _is_helper.get():
        sys.exit()


def fork(work: Callable[[], object], stack: ExitStack) -> "BaseProcess":
    """A process that does `work`, and ends no later than `stack` does."""
    import multiprocessing

    def quietly() -> None:
        with suppress(Exception, KeyboardInterrupt):  # the parent meets the same, and reports it
            work()

    process = multiprocessing.get_context("fork").Process(target=quietly)
    process.start()
    stack.callback(process.join)
    stack.callback(process.kill)
    return process


def _start_helpers(do: Callable[[int], Any], tickets: int, stack: ExitStack) -> "list[Connection]":
    from multiprocessing import Pipe

    pipes = []
    with suppress(OSError):
        for _ in range(count_workers() - 1):
            ours, theirs = Pipe()
            with theirs:
                fork(partial(_serve, do, tickets, ours, theirs), stack)
            pipes.append(stack.enter_context(ours))
    return pipes


def _receive(pipe: Any, pipes: "list[Connection]", done: dict[int, Any]) -> None:
    try:
        done.update(pipe.recv())
    except (EOFError, OSError):
        pipes.remove(pipe)


def _serve(do: Callable[[int], Any], tickets: int, other: "Connection", pipe: "Connection") -> None:
    import pickle

    other.close()  # or a helper whose parent is killed would wait for ever
    _is_helper.set(True)
    while ticket := os.read(tickets, 1):
        pickler = pickle.Pickler(data := io.BytesIO())
        pickler.dispatch_table = _Reducers()
        pickler.dump({ticket[0]: do(ticket[0])})
        pipe.send_bytes(data.getbuffer())


class _Reducers(dict[Any, Callable[[Any], Any]]):
    """Pickles records by their fields, in half the time that the usual way takes."""

    def __missing__(self, kind: Any) -> Callable[[Any], Any]:
        if issubclass(kind, tuple):
            self[kind] = lambda record: (tuple.__new__, (kind, record[:]))
        elif is_dataclass(kind) and is_built_from_fields(kind) and len(fields(kind)) > 1:
            values = attrgetter(*(each.name for each in fields(kind)))
            self[kind] = lambda record: (kind, values(record))
        else:
            raise KeyError(kind)
        return self[kind]
