"""Which files of the checked tree a Dockerfile puts where."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.parsing.paths import absolute, is_within, relative
from poollint.readers.containers.applications.dockerfile import Copy, Stage
from poollint.sources.tree import Tree, join

Placed = tuple[str, str]  # a path in the image, and its path in the tree
_MAX_PLACED = 500


def matches(tree: Tree, context: str, source: str) -> list[str]:
    """The files and directories that one source of a COPY names."""
    path = join(context, source.lstrip("/"))
    if not any(mark in path for mark in "*?["):
        return [path] if path in tree or tree.under(path) else []
    directory, pattern = posixpath.split(path)
    names = {relative(below, directory).partition("/")[0] for below in tree.under(directory)}
    return [join(directory, name) for name in sorted(names) if fnmatchcase(name, pattern)]


def placed_by(stages: list[Stage], tree: Tree, context: str) -> dict[Stage, list[Placed]]:
    placed: dict[Stage, list[Placed]] = {}
    found = cache(partial(matches, tree, context))

    def place(copy: Copy) -> Iterator[Placed]:
        for source in copy.sources:
            if copy.stage is None:
                pairs = [("", path) for path in found(source)]
            else:
                pairs = list(_within(placed[copy.stage], absolute("/", source), tree))
            for below, path in pairs:
                if not below and path in tree and copy.destination.endswith("/"):
                    below = posixpath.basename(path)
                yield absolute(copy.destination, below), path

    for stage in stages:
        pairs = (pair for copy in stage.copies for pair in place(copy))
        placed[stage] = list(islice(pairs, _MAX_PLACED))
    return placed


def _within(placed: list[Placed], source: str, tree: Tree) -> Iterator[Placed]:
    """What an earlier stage holds at or below `source`, by its path from there."""
    for target, path in placed:
        if is_within(target, source):
            yield relative(target, source), path
        elif is_within(source, target):
            yield from (("", found) for found in matches(tree, path, source[len(target) :]))


def ignored_files(tree: Tree, dockerfile: str, context: str) -> Callable[[str], bool] | None:
    """Tells whether .dockerignore keeps a file out of the image."""
    candidates = (f"{dockerfile}.dockerignore", join(context, ".dockerignore"))
    listing = next((path for path in candidates if path in tree), None)
    if listing is None:
        return None
    from poollint.parsing.ignore_patterns import ignore_patterns

    patterns = []
    for line in tree.read(listing).value.splitlines():
        pattern = line.strip()
        if pattern and not pattern.startswith("#") and "\\" not in pattern:
            # Unlike git's, every pattern starts at the top.
            anchored = posixpath.normpath("/" + pattern.lstrip("!").strip().lstrip("/"))
            patterns.append(f"!{anchored}" if pattern.startswith("!") else anchored)
    try:
        spec = ignore_patterns(patterns)
    except (ValueError, re.error):
        raise InputError("it holds a malformed pattern", in_file(listing)) from None

    def ignores(path: str) -> bool:
        """The last pattern wins, even one that lets a directory back in after `**`."""
        name, patterns = relative(path, context), spec.patterns[::-1] if path in tree else []
        return next((bool(each.include) for each in patterns if each.match_file(name)), False)

    return ignores
