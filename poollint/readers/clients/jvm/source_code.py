"""The source files of an application's modules, searched as bytes."""

import re
from collections.abc import Iterable
from functools import cache, cached_property

from poollint.model.finding import InputError, Problem
from poollint.parsing.decoding import decode
from poollint.sources.recording import shared
from poollint.sources.tree import Tree, join

_CODE = (".java", ".kt", ".scala", ".groovy")
_COMMENT = re.compile(r"(?sm)^[ \t]*(?://[^\n]*|/\*.*?(?:\*/|\Z))")


def read_all(tree: Tree, paths: Iterable[str], problems: list[Problem]) -> dict[str, bytes]:
    contents = {}
    for path in paths:
        try:
            contents[path] = tree.read_bytes(path)
        except InputError as error:
            problems.append(error.problem())
    return contents


class _Module:
    """One module's code, without tests."""

    def __init__(self, tree: Tree, directory: str) -> None:
        self.problems: list[Problem] = []
        paths = (path for path in tree.under(join(directory, "src/main")) if path.endswith(_CODE))
        self.sources = read_all(tree, paths, self.problems)
        self.matching = cache(self._matching)

    def _matching(self, pattern: bytes) -> list[str]:
        search = re.compile(pattern).search
        return [path for path, data in self.sources.items() if search(data)]


# A library is read and searched once, however many applications depend on it.
_module = shared(_Module)


class SourceCode:
    def __init__(self, tree: Tree, directories: list[str], problems: list[Problem]) -> None:
        self.tree, self.problems = tree, problems
        self._modules = [_module(tree, directory) for directory in directories]
        self.problems += [problem for each in self._modules for problem in each.problems]

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return {path: data for each in self._modules for path, data in each.sources.items()}

    def matching(self, *patterns: bytes) -> list[str]:
        """The source files that hold any of these. Each is quick if it starts with plain text."""
        found = (each.matching(pattern) for each in self._modules for pattern in patterns)
        return sorted({path for paths in found for path in paths})

    def uncommented(self, path: str) -> str:
        """A source file without the comments that start a line. Each line keeps its number."""
        code = decode(self.sources[path])
        return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), code)
