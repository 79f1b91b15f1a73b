"""The files that might be deployed."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

from poollint.deployments.environments import naming
from poollint.parsing.decoding import searchable
from poollint.parsing.paths import lineage, parent
from poollint.parsing.regex import lazy_regex
from poollint.sources.objects import string
from poollint.sources.tree import Tree, join

# Quarkus and JKube merge these into the manifests that their builds write.
_FRAGMENTS = lazy_regex(r"(?:^|/)src/main/(?:kubernetes|jkube|fabric8)$")
_FAKES = lazy_regex(
    rb"(?i)(?:folder|directory) (?:contains|holds) (?:\w+ ){0,3}"
    rb"(?:(?:fak(?:e|ing)|mock(?:ed|ing)?|dummy|test) (?:data|resources|manifests)|fixtures)"
)
_WORKLOAD = lazy_regex(rb"^kind: *[\"']?(?:Deployment|StatefulSet|Rollout)\b", re.M)


@dataclass
class Listing:
    tree: Tree
    scope: str  # the deepest directory that holds everything to be checked
    directories: dict[str, list[str]]  # each with its YAML and JSON files
    with_examples: bool = field(default=False, compare=False)

    def is_deployed(self, path: str) -> bool:
        """False for a file among tests or examples, whatever its suffix."""
        directory = parent(path)
        return directory in self.directories or not _left_out(
            self.tree, [directory], self.with_examples
        )

    def named(self, *names: str) -> list[str]:
        return [path for path in self.tree.named(*names) if parent(path) in self.directories]

    def under(self, directory: str) -> list[str]:
        return [path for path in self.tree.under(directory) if parent(path) in self.directories]

    def mentioning(self, word: str) -> list[str]:
        paths = (path for own in self.directories.values() for path in own)
        return [path for path in paths if word.encode() in self.tree.read_or_empty(path)]

    def matching(self, pattern: str) -> list[str]:
        """The files and directories that a glob names, in order. Only `**` crosses a slash."""
        fixed = re.split(r"[*?[]", pattern)[0]
        if fixed == pattern:
            return []
        parts = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
        pieces = re.split(r"(\*\*/?|[*?]|\[\w(?:\w|-\w)*\])", pattern)
        regex = "".join(parts.get(p, p) if n % 2 else re.escape(p) for n, p in enumerate(pieces))
        paths = {each for path in self.tree.under(parent(fixed)) for each in lineage(path)}
        with suppress(re.error):  # a range that runs backwards
            return sorted(filter(re.compile(regex).fullmatch, paths))
        return []

    def charts_called(self, name: str) -> list[str]:
        return self._charts.get(name) or self._published.get(name, [])

    @cached_property
    def _published(self) -> dict[str, list[str]]:
        """By the name in Chart.yaml, under which a chart is published."""
        charts = defaultdict(list)
        for directory in (each for same in self._charts.values() for each in same):
            if name := string(self.tree.mapping_or_empty(f"{directory}/Chart.yaml"), "name"):
                charts[name].append(directory)
        return charts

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
    directories, scope = _directories(tree), scope_of(tree)
    left_out = _left_out(tree, directories, with_examples)
    kept = {name: paths for name, paths in directories.items() if name not in left_out}
    return Listing(tree, scope, kept, with_examples)


def passed_over(tree: Tree, inputs: set[str]) -> list[str]:
    """The directories of tests and examples with a workload that is not among `inputs`."""
    directories, found = _directories(tree), set()
    for directory, named in _left_out(tree, directories, with_examples=False).items():
        for path in directories[directory]:
            if named not in found and path not in inputs and holds_workload(tree, path):
                found.add(named)
    return sorted(found)


def holds_workload(tree: Tree, path: str) -> bool:
    return _WORKLOAD.search(searchable(tree.read_or_empty(path))) is not None


@lru_cache(maxsize=1)
def _directories(tree: Tree) -> dict[str, list[str]]:
    directories = defaultdict(list)
    for path in tree.paths:
        if tree.may_be_manifest(path) or path.endswith("Kustomization"):
            directories[parent(path)].append(path)
    return directories


@lru_cache(maxsize=1)
def said_to_be_fakes(tree: Tree) -> set[str]:
    """The directories below the scope whose README opens by saying that they hold test data."""
    below = (path for path in tree.named("README.md") if len(parent(path)) > len(scope_of(tree)))
    return {parent(path) for path in below if _FAKES.search(tree.read_or_empty(path)[:200])}


@lru_cache(maxsize=1)
def model_overlays(tree: Tree) -> set[str]:
    """Each example/ that is the only overlay of the base/ beside it, which users copy to deploy."""
    beside, scope = defaultdict(set), scope_of(tree)
    for directory in {each for path in tree.named("kustomization.yaml") for each in lineage(path)}:
        if len(directory) > len(scope):
            beside[parent(directory)].add(posixpath.basename(directory))
    return {join(above, "example") for above in beside if beside[above] == {"base", "example"}}


def _left_out(tree: Tree, directories: Collection[str], with_examples: bool) -> dict[str, str]:
    """Each directory that is not deployed, with the one at or above it whose name says so.

    Only what lies below the scope is judged by its name, so `check tests/shop` checks it.
    """
    scope, fakes = scope_of(tree), said_to_be_fakes(tree)

    @cache
    def holders_of_prod() -> set[str]:
        every = {above for directory in directories for above in lineage(directory)}
        return {parent(each) for each in every if naming.fold(posixpath.basename(each)) == "prod"}

    @cache
    def named(directory: str) -> str:
        if len(directory) <= len(scope):
            return ""
        above, _, name = directory.rpartition("/")
        if outer := named(above):
            return outer
        if _FRAGMENTS.search(directory) or directory in fakes:
            return directory
        names = name.lower(), posixpath.basename(above).lower()
        if naming.is_for_tests(*names):
            return "" if names[0] == "test" and above in holders_of_prod() else directory
        is_example = naming.is_for_examples(*names) and not with_examples
        return directory if is_example and directory not in model_overlays(tree) else ""

    return {directory: named(directory) for directory in directories if named(directory)}
