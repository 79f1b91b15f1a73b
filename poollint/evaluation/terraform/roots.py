"""Finds the root modules that matter, and reads each with each of its variable files."""

import posixpath
import re
from collections.abc import Callable, Collection
from functools import cache
from typing import Generic, TypeVar

from poollint.evaluation.terraform import terragrunt
from poollint.evaluation.terraform.functions import Attribute, text, word
from poollint.evaluation.terraform.module import Block, Module, Run
from poollint.evaluation.terraform.syntax import Syntax, parse
from poollint.model.finding import InputError, Problem
from poollint.parsing.decoding import decode
from poollint.sources.tree import Tree, join

T = TypeVar("T")
Files = dict[str, dict[str, bytes]]  # by directory and path
MAX_MODULES = 200
_LOCAL_SOURCE = re.compile(rb'\bsource\s*=\s*"(\.\.?/[^"\n]*)"')


class Stack:
    """A root module, and the modules in the tree that it calls on the way to what is wanted."""

    def __init__(self, root: Module, directories: set[str], files: Files) -> None:
        self.modules, self.files = [root], files
        for module in self.modules:
            called = (call.child for call in module.all("module"))
            self.modules += [each for each in called if each and each.directory in directories]
            del self.modules[MAX_MODULES:]

    def find(self, type: str, source: str = "") -> list[Block]:
        """The resources of a type, and the calls to the public module whose source matches."""
        found = [block for module in self.modules for block in module.all("resource", type)]
        calls = [call for module in self.modules for call in module.all("module")] if source else []
        return found + [call for call in calls if re.search(source, word(call, "source"))]

    def referring(self, type: str, key: str, target: Block) -> list[Block]:
        return [block for block in self.find(type) if referent(block, key, [target])]


def referent(block: Block, key: str, candidates: Collection[Block]) -> Block | None:
    """The block that an attribute points at, by reference or by spelling out its name."""
    value = block.get(key)
    target = value.block if isinstance(value, Attribute) else None
    if isinstance(target, Block) and target in candidates:
        return target
    name = text(value)
    if name is None or not name.complete:
        return None
    return next((each for each in candidates if word(Attribute(each, "id")) == name.value), None)


def read_roots(
    tree: Tree, holders: set[str], read: Callable[[Stack], T]
) -> dict[str, tuple[T, list[Problem]]]:
    """By root module. One with files such as prod.tfvars is read, at .../prod, for each."""
    units = tree.named(terragrunt.NAME)
    files: Files = {}
    for path in tree.ending(".tf"):
        files.setdefault(posixpath.dirname(path), {})[path] = tree.read_or_empty(path)
    calls = {
        directory: {
            join(directory, decode(source))
            for data in contents.values()
            for source in _LOCAL_SOURCE.findall(data)
        }
        - {directory}
        for directory, contents in files.items()
    }
    wanted = holders & files.keys()
    while callers := {each for each, called in calls.items() if called & wanted} - wanted:
        wanted |= callers
    reader = _Reader(tree, files, wanted, read)
    readings: dict[str, tuple[T, list[Problem]]] = {}
    for path in units:
        readings |= reader.read_unit(path)
    for directory in sorted(wanted.difference(*calls.values(), reader.in_units)):
        readings |= reader.read_root(directory)
    return readings


class _Reader(Generic[T]):
    def __init__(
        self, tree: Tree, files: Files, wanted: set[str], read: Callable[[Stack], T]
    ) -> None:
        self.tree, self.files, self.wanted, self.read = tree, files, wanted, read
        self.problems: list[Problem] = []
        self.blocks, self._parse = cache(self._blocks), cache(self._parse_file)
        self.in_units: set[str] = set()  # the modules that Terragrunt gives their variables

    def read_unit(self, path: str) -> dict[str, tuple[T, list[Problem]]]:
        def load(path: str) -> Syntax | None:
            return self._parse(path) if self.tree.is_file(path) else None

        module = Module(Run(self.tree, lambda *_: [], []), "?")  # which has nothing in it
        if syntax := self._parse(path):
            run = Run(self.tree, self.blocks, [])
            root, unit = terragrunt.read_unit(run, syntax, load, self.files)
            if unit.child and unit.only_runs_terraform:
                return {}
            self.in_units.update([unit.child.directory] if unit.child else [])
            # One that others include, and that so lies above them, is no unit itself.
            below = self.tree.under(posixpath.dirname(path))
            if sum(each.endswith(terragrunt.NAME) for each in below) == 1 or root.includes:
                module = root
        return self._with_problems({posixpath.dirname(path): self._stack(module)})

    def read_root(self, directory: str) -> dict[str, tuple[T, list[Problem]]]:
        paths = [path for path in self.tree.under(directory) if path.endswith(".tfvars")]
        own = [path for path in paths if posixpath.dirname(path) == directory]
        automatic = [path for path in own if path == join(directory, "terraform.tfvars")]
        automatic += [path for path in own if path.endswith(".auto.tfvars")]
        plain, asked = self._read(directory, automatic)
        readings = {}
        for path in paths:
            in_another_module = path not in own and posixpath.dirname(path) in self.files
            if path in automatic or in_another_module or re.search("example|sample", path):
                continue
            syntax = self._parse(path)
            if syntax and not asked.isdisjoint(syntax.attributes()):
                reading, _ = self._read(directory, [*automatic, path])
                readings[path.removesuffix(".tfvars")] = reading
        return self._with_problems(readings or {directory: plain})

    def _with_problems(self, readings: dict[str, T]) -> dict[str, tuple[T, list[Problem]]]:
        problems, self.problems = self.problems, []
        return {key: (each, list(problems)) for key, each in readings.items()}

    def _read(self, directory: str, variable_files: list[str]) -> tuple[T, set[str]]:
        run = Run(self.tree, self.blocks, list(filter(None, map(self._parse, variable_files))))
        return self._stack(Module(run, directory)), run.asked

    def _stack(self, root: Module) -> T:
        return self.read(Stack(root, self.wanted, self.files))

    def _blocks(self, directory: str, name: str) -> list[Syntax]:
        files = self.files.get(directory, {})
        paths = (path for path, data in files.items() if name.encode() in data)
        return [block for file in map(self._parse, paths) if file for block in file.blocks()]

    def _parse_file(self, path: str) -> Syntax | None:
        try:
            return parse(path, self.tree.read_bytes(path))
        except InputError as error:
            self.problems.append(error.problem())
            return None
