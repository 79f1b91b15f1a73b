"""The files that a program may run. Each is parsed only once a search of its bytes calls for it."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Self

from poollint.evaluation.limits import LimitReachedError
from poollint.parsing.searching import searcher
from poollint.parsing.spelling import words_of
from poollint.readers.clients.languages.table import Table
from poollint.readers.clients.languages.terms import MAX_PARSED_BYTES, File, Term
from poollint.sources.tree import Tree

MAX_FILES = 3000


class Program:
    def __init__(self, tree: Tree, table: Table, paths: Iterable[str] = ()) -> None:
        self.tree, self.table, self.paths = tree, table, list(paths)
        self.doubt = ""  # why these may be more files than it runs
        self._files: dict[str, File] = {}
        self._parsed = cache(lambda path: File(path, tree.read(path), table))
        self._holders: dict[bytes, set[str]] = defaultdict(set)  # the files that have each word
        self._indexed: set[str] = set()
        self._order: dict[str, int] = {}
        self.data = cache(lambda path: tree.read_or_empty(path) if path in tree else b"")
        self._found: dict[str, list[str]] = {}
        self._matches = cache(lambda pattern, path: searcher(pattern)(self.data(path)))
        self._declaration = table.declares.format(r"(?=([\w\x80-\xff]+))")
        self.declared = cache(self._find_declared)
        self._declarers: dict[str, list[str]] = {}
        self._room = MAX_PARSED_BYTES

    def anew(self) -> Self:
        """One with no files yet, which need not repeat this one's searches or parsing."""
        other = copy.copy(self)
        other.paths, other.doubt, other._room = [], "", MAX_PARSED_BYTES
        other._files, other._found, other._order, other._declarers = {}, {}, {}, {}
        return other

    def file(self, path: str) -> File:
        if path not in self._files:
            if self._room < len(self.data(path)):
                raise LimitReachedError
            self._room -= len(self.data(path))
            self._files[path] = self._parsed(path)
        return self._files[path]

    def matching(self, pattern: str, spelt: str = "") -> list[str]:
        """`spelt` is a whole name that every match has, by which most files are passed over."""
        if pattern not in self._found:
            paths = self._with_words(words_of(spelt.encode()))
            self._found[pattern] = [path for path in paths if self._matches(pattern, path)]
        return self._found[pattern]

    def _with_words(self, words: set[bytes]) -> list[str]:
        if not words:
            return self.paths
        if len(self._order) != len(self.paths):
            self._order = {path: position for position, path in enumerate(self.paths)}
            for path in self._order.keys() - self._indexed:
                for word in words_of(self.data(path)):
                    self._holders[word].add(path)
            self._indexed.update(self._order)
        holders = set.intersection(*(self._holders[word] for word in words))
        return sorted(filter(self._order.__contains__, holders), key=self._order.__getitem__)

    def calls_in(self, pattern: str, spelt: str = "") -> Iterator[Term]:
        """Every call in the files that match."""
        for path in self.matching(pattern, spelt):
            yield from self.file(path).kinds["call"]

    def named_in(self, paths: Iterable[str], name: str) -> Iterator[Term]:
        return (term for path in paths for term in self.file(path).named[name])

    def imported(self, name: str, importer: str) -> list[str]:
        """The files of a module that is part of the source; none for a dependency."""
        return []

    def imports_of(self, path: str) -> Iterable[str]:
        return ()

    def is_unasked(self, handler: Term) -> bool:
        """Whether it is given to a subcommand other than the one that the pod runs."""
        return False

    def outside_name(self, name: str) -> str:
        """A dependency's name, as the table spells it."""
        return name

    def neighbours(self, name: str, path: str) -> list[str]:
        """The files whose declaration of `name` is seen from `path` with no import."""
        if self._declaration and name not in self._declarers:
            words = words_of(name.encode())
            holders = self._with_words(words)
            self._declarers[name] = [each for each in holders if words <= self.declared(each)]
        return self._declarers.get(name, [])

    def _find_declared(self, path: str) -> set[bytes]:
        """The words that a file may declare for others."""
        return words_of(b" ".join(re.findall(self._declaration.encode(), self.data(path))))

    def reach(self, entries: Iterable[str]) -> list[str]:
        """These files, and all that they import."""
        found = list(dict.fromkeys(entries))
        seen = set(found)
        for path in found:
            for name in self.imports_of(path):
                new = [each for each in self.imported(name, path) if each not in seen]
                seen.update(new)
                found += new
            if len(found) > MAX_FILES:
                raise LimitReachedError
        return found
