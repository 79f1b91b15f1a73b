"""A tree that notes what it is asked, so that a result is reused while the answers stay alike."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeVar, cast

from poollint.parsing import plain
from poollint.parsing.remotes import Remote
from poollint.sources.cache import digest
from poollint.sources.tree import Question, Tree

T = TypeVar("T")
_MAX_WAYS = 8  # the sets of questions that are kept for one key: a base and a head can differ


class NotKept(Exception):  # noqa: N818
    """Raised by a computation to give a result that is due to the moment, such as a time-out."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


def _noted(method: str) -> Any:
    def ask(self: Recording, *arguments: str) -> Any:
        return self.ask((method, *arguments))

    return ask


class Recording(Tree):
    """Questions add up over its life, so what its user remembers in memory is covered too."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._asked: dict[Question, None] = {}
        self._listings: tuple[str, ...] = ()  # each settles which paths start with it
        self._helpers: dict[Recording, None] = {}  # of what it shares with other recordings
        self.root, self.cache, self.pulled = tree.root, tree.cache, tree.pulled

    absolute = _noted("absolute")
    entries = _noted("entries")
    is_file = _noted("is_file")
    is_whole = _noted("is_whole")
    may_be_manifest = _noted("may_be_manifest")
    named = _noted("named")
    read_bytes = _noted("read_bytes")
    names = property(_noted("names"))
    paths = property(_noted("paths"))

    def __contains__(self, path: str) -> bool:
        if not path.startswith(self._listings):
            self._asked["__contains__", path] = None
        return path in self._tree

    def under(self, directory: str) -> list[str]:
        if not f"{directory}/".startswith(self._listings):
            self._asked["under", directory] = None
            self._listings += (directory and f"{directory}/",)
        return self._tree.under(directory)

    def count_as_read(self, paths: Iterable[str]) -> None:
        self._tree.count_as_read(paths)

    def ask(self, question: Question) -> Any:
        self._asked[question] = None
        return self._tree.ask(question)

    def fingerprint(self, question: Question) -> bytes:
        self._asked[question] = None
        return self._tree.fingerprint(question)

    def remember(self, key: bytes, compute: Callable[[], T]) -> T:
        """What `compute` gives, or gave before. It may depend only on `key` and on this tree.

        The result must be plain data. `plain.dump` makes a key out of records.
        """
        if stored := self.cache.patiently(lambda: self.recall(key)):
            return cast(T, plain.load(stored))
        try:
            result = compute()
        except NotKept as passing:
            return cast(T, passing.result)
        self.keep(key, result)
        return result

    def keep(self, key: bytes, result: object) -> None:
        if self.cache:
            questions = self._questions()
            self.cache.put(plain.dump(result), key, self._answers(questions))
            if questions not in (ways := self._ways(key)):  # another process may have added one
                self.cache.put(json.dumps([questions, *ways][:_MAX_WAYS]).encode(), "ways", key)

    def recall(self, key: bytes) -> bytes | None:
        """What was kept, for `plain.load`, if all that had been asked has the same answer now."""
        for questions in self._ways(key):
            if stored := self.cache.get(key, self._answers(questions)):
                self._asked.update(dict.fromkeys(questions))
                remotes = (Remote(*q[1:]) for q in questions if q[0] == "where_is")
                self.pulled.wanted |= dict.fromkeys(remotes)
                return stored
        return None

    def _questions(self) -> list[Question]:
        for helper in self._helpers:
            self._asked |= helper._asked
        return list(self._asked)

    def _ways(self, key: bytes) -> list[list[Question]]:
        stored = self.cache.get("ways", key)
        return [list(map(tuple, way)) for way in json.loads(stored or b"[]")]

    def _answers(self, questions: Iterable[Question]) -> bytes:
        answers = list(map(self._answer, questions))  # thousands, so they are joined at once
        return digest(repr(list(map(len, answers))), b"".join(answers))

    def _answer(self, question: Question) -> bytes:
        return self._tree.fingerprint(question)


def shared(make: Callable[..., T]) -> Callable[..., T]:
    """Keeps what `make` gives for all the recordings of a tree. What it asks counts for each."""

    @lru_cache(maxsize=1024)
    def made(tree: Tree, /, *arguments: Any) -> tuple[T, Recording]:
        recording = Recording(tree)
        return make(recording, *arguments), recording

    def find(tree: Tree, /, *arguments: Any) -> T:
        if not isinstance(tree, Recording):
            return made(tree, *arguments)[0]
        result, recording = made(tree._tree, *arguments)
        tree._helpers[recording] = None
        return result

    return find
