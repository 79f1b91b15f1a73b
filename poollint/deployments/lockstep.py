"""Keeps the renders of one chart in step, and all kustomizations, so that they share a process."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from poollint.model.origin import Recipe

T = TypeVar("T")
R = TypeVar("R")
_MAX_TEAM = 16
_current = threading.local()


class _NeedsThreadError(Exception):
    pass


class _Team:
    def __init__(self, size: int) -> None:
        self._size = size  # of those that have not finished
        self._waiting: dict[Any, list[tuple[Any, Future[Any]]]] = defaultdict(list)  # by server
        self._lock = threading.Lock()

    def ask(self, serve: Callable[[list[T]], list[R]], request: T) -> R:
        answer: Future[R] = Future()
        with self._lock:
            self._waiting[serve].append((request, answer))
            self._serve_if_all_wait()
        return answer.result()

    def take_part(self, work: Callable[[Recipe], R], recipe: Recipe) -> R:
        _current.team = self
        try:
            return work(recipe)
        finally:
            with self._lock:
                self._size -= 1
                self._serve_if_all_wait()

    def _serve_if_all_wait(self) -> None:
        if 0 < sum(map(len, self._waiting.values())) == self._size:
            serve, waiting = self._waiting.popitem()
            requests, answers = zip(*waiting, strict=True)
            try:
                for answer, result in zip(answers, serve(list(requests)), strict=True):
                    answer.set_result(result)
            except Exception as error:
                for answer in answers:
                    answer.set_exception(error)


def in_step(work: Callable[[Recipe], R], recipes: Iterable[Recipe]) -> dict[Recipe, R]:
    """What `work` gives for each recipe. Those of a team meet whenever they call `jointly`."""
    teams: dict[object, list[list[Recipe]]] = defaultdict(lambda: [[]])
    cached: dict[Recipe, R] = {}
    for recipe in recipes:
        _current.is_trying = True
        try:
            cached[recipe] = work(recipe)
        except _NeedsThreadError:
            own = teams[recipe.path if recipe.tool == "helm" else None]
            own += [[]] if len(own[-1]) == _MAX_TEAM else []
            own[-1].append(recipe)
        finally:
            _current.is_trying = False

    def run(members: list[Recipe]) -> Iterable[tuple[Recipe, R]]:
        if len(members) == 1:
            return [(members[0], work(members[0]))]
        team = _Team(len(members))
        with ThreadPoolExecutor(len(members)) as pool:
            results = pool.map(lambda recipe: team.take_part(work, recipe), members)
            return zip(members, results, strict=True)

    # One more than the cores, since each thread also waits for its turn at the interpreter.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1) as pool:
        done = list(pool.map(run, [members for own in teams.values() for members in own]))
    return cached | {recipe: result for team in done for recipe, result in team}


def before_slow_work() -> None:
    """`in_step` starts the work again in a thread. Threads would double the time of cache hits."""
    if getattr(_current, "is_trying", False):
        raise _NeedsThreadError


def jointly(serve: Callable[[list[T]], list[R | None]], request: T) -> R | None:
    """One call of `serve` answers this and the rest of its team. None if it is in no team."""
    team: _Team | None = getattr(_current, "team", None)
    return team.ask(serve, request) if team else None
