"""A Terragrunt unit, read as a call to the module that it names, with its inputs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from poollint.evaluation.terraform.functions import Value, assuming, member, word
from poollint.evaluation.terraform.module import Block, Module, Run
from poollint.evaluation.terraform.syntax import Syntax
from poollint.model.text import Text
from poollint.parsing.paths import lineage, parent
from poollint.parsing.syntax_trees import spelling
from poollint.sources.tree import join

NAME = "terragrunt.hcl"


@dataclass(eq=False, kw_only=True)
class Configuration(Module):
    """One .hcl file. `directory` is the unit's, which most of Terragrunt's functions start from.

    Those give absolute paths, so here the tree's root is /.
    """

    syntax: Syntax
    load: Callable[[str], Syntax | None]
    unit: list[Block] = field(default_factory=list)

    def declared(self, *header: str) -> Iterator[Block]:
        blocks = (each for each in self.syntax.blocks() if each.header[:1] == [*header])
        return (Block(self, each) for each in blocks)

    def all(self, *header: str) -> list[Block]:
        return self.unit if header == ("module",) else []

    def lookup(self, *header: str) -> Value:
        """`include.root.locals`, or `include.locals` where the include has no label."""
        if header[:2] != ("resource", "include"):
            return None
        found = self.includes.get(header[2]) or self.includes.get("include")
        exposed = found.exposed if found else None
        return exposed if header[2] in self.includes else member(exposed, header[2])

    @cached_property
    def includes(self) -> dict[str, Configuration]:
        found = {b.syntax.header[-1]: self._at(word(b, "path")) for b in self.declared("include")}
        return {label: each for label, each in found.items() if each}

    @cached_property
    def exposed(self) -> Value:
        own: Value = {k: b.get(k) for b in self.declared("locals") for k in b.syntax.attributes()}
        return {"locals": own, "inputs": Block(self, self.syntax).get("inputs")}

    def _at(self, path: str, is_read: bool = False) -> Configuration | None:
        path = join(f"/{self.directory}", path).lstrip("/")
        syntax, directory = self.load(path), parent(path) if is_read else self.directory
        return syntax and Configuration(self.run, directory, syntax=syntax, load=self.load)

    def function(self, name: str, arguments: list[Value]) -> Value:
        first = word(arguments[0]) if arguments else ""
        if name == "read_terragrunt_config":
            return found.exposed if (found := self._at(first, is_read=True)) else None
        if name == "get_env" and arguments[1:]:
            return assuming(arguments[1], f"{first} is not set when Terragrunt runs")
        here, own = f"/{self.directory}", f"/{parent(self.syntax.source.path)}"
        paths = {
            "get_terragrunt_dir": here,
            "get_parent_terragrunt_dir": own,
            "get_repo_root": "/.",
            "get_path_to_repo_root": posixpath.relpath("/", here),
            "path_relative_to_include": posixpath.relpath(here, own),
            "path_relative_from_include": posixpath.relpath(own, here),
            "dirname": posixpath.dirname(first),
            "basename": posixpath.basename(first),
        }
        if name == "find_in_parent_folders":
            above = (join(each, first or NAME) for each in lineage(self.directory)[1:])
            paths[name] = next((f"/{each}" for each in above if self.load(each)), "")
        if path := paths.get(name):
            return Text(path, self.syntax.source.origin(self.syntax.node))
        return super().function(name, arguments)


@dataclass(eq=False, kw_only=True)
class Unit(Block):
    layers: list[Configuration]  # its own file, then what that includes, last first
    terraform: list[Block]  # their blocks of that name
    modules: Container[str]  # the directories that hold Terraform

    @cached_property
    def _inputs(self) -> list[Value]:
        return [Block(layer, layer.syntax).get("inputs") for layer in self.layers]

    @property
    def only_runs_terraform(self) -> bool:
        """It names no module and gives no inputs, so the files beside it are a plain root."""
        return not (self.get("source") or any(self._inputs))

    def gives(self, name: str) -> bool:
        return any(member(inputs, name) is not None for inputs in self._inputs)

    def get(self, name: str) -> Value:
        if name == "source":
            return next(filter(None, (block.get(name) for block in self.terraform)), None)
        given = (member(inputs, name) for inputs in self._inputs)
        return assuming(next((each for each in given if each is not None), None), self.doubt)

    @property
    def doubt(self) -> str:
        if any(
            re.search(r"var.file|-var\b|TF_VAR", spelling(b.syntax.node)) for b in self.terraform
        ):
            return f"the extra_arguments of {self.syntax.source.path} do not change it"
        if ":" in word(self, "source") and self.child:
            return f"the module that {self.syntax.source.path} fetches is {self.child.directory}"
        return ""

    @cached_property
    def child(self) -> Module | None:
        """A module from git may be published from this repository."""
        source = word(self, "source").partition("?")[0]
        if ":" in source:
            directory = source.split("://")[-1].partition("//")[2] or "?"
        else:
            directory = join(f"/{self.module.directory}", source).lstrip("/")
        return Module(self.module.run, directory, self) if directory in self.modules else None


def read_unit(
    run: Run, syntax: Syntax, load: Callable[[str], Syntax | None], modules: Container[str]
) -> tuple[Configuration, Unit]:
    directory = parent(syntax.source.path)
    root = Configuration(run, directory, syntax=syntax, load=load)
    layers = [root, *reversed(root.includes.values())]
    blocks = [block for layer in layers for block in layer.declared("terraform")]
    name = posixpath.basename(directory)
    unit = Unit(root, syntax, name, layers=layers, terraform=blocks, modules=modules)
    root.unit = [unit]
    return root, unit
