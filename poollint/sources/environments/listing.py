"""The files that might be deployed."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from poollint.sources.environments.naming import holds_examples, holds_tests, parent
from poollint.sources.manifests import SUFFIXES
from poollint.sources.tree import STDIN, Tree


@dataclass
class Listing:
    tree: Tree
    scope: str  # the deepest directory that holds everything to be checked
    directories: dict[str, list[str]]  # each with its YAML and JSON files

    def named(self, *names: str) -> list[str]:
        return [path for path in self.tree.named(*names) if parent(path) in self.directories]

    def under(self, directory: str) -> list[str]:
        return [path for path in self.tree.under(directory) if parent(path) in self.directories]

    def charts_called(self, name: str) -> list[str]:
        return self._charts.get(name, [])

    @cached_property
    def _charts(self) -> dict[str, list[str]]:
        """By the directory's name. A chart with no templates only wraps the remote one."""
        charts = defaultdict(list)
        for directory in map(parent, self.named("Chart.yaml")):
            if directory and self.tree.under(f"{directory}/templates"):
                charts[posixpath.basename(directory)].append(directory)
        return charts


def scope_of(tree: Tree) -> str:
    ends = [parent(path) for path in tree.paths[:1] + tree.paths[-1:]]
    return posixpath.commonpath(ends) if ends else ""


def list_files(tree: Tree, with_examples: bool) -> Listing:
    """Only what lies below the scope is judged by its name, so `check tests/shop` checks it."""
    directories = defaultdict(list)
    for path in tree.paths:
        if path.lower().endswith(SUFFIXES) or path == STDIN or path.endswith("Kustomization"):
            directories[path.rpartition("/")[0]].append(path)
    scope = scope_of(tree)
    kept = {
        directory: paths
        for directory, paths in directories.items()
        if not holds_tests(directory, scope)
        and (with_examples or not holds_examples(directory[len(scope) :]))
    }
    return Listing(tree, scope, kept)
