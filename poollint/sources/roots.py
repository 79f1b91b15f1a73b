"""Several repositories, checked as one tree whose root is the directory above them all."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from poollint.model.config import Config
from poollint.model.finding import Problem
from poollint.sources.tree import STDIN, Scope, Tree, join
from poollint.sources.walk import find_root, walk

_ORIGIN = re.compile(r"^\s*url\s*=.*[/:]([^/\s]+?)(?:\.git)?/?\s*$", re.M)


class Root(NamedTuple):
    directory: Path
    config_path: Path | None
    targets: list[str]


def roots_of(targets: Sequence[str]) -> list[Root]:
    """Empty unless there are several. The one that the command is run in comes first."""
    roots: dict[Path, Root] = {}
    for target in targets if sum(map(os.path.isdir, targets)) > 1 else ():
        directory, config = find_root([target])
        roots.setdefault(directory, Root(directory, config, [])).targets.append(target)
    here = Path.cwd().resolve()
    nearest = sorted(roots, key=lambda each: -len(each.parts) * here.is_relative_to(each))
    return [roots[each] for each in nearest] if len(roots) > 1 else []


def merged(configs: Sequence[Config]) -> Config:
    """Where two declare one thing the later wins, so an application cannot overrule its fleet."""
    values: dict[str, Any] = {}
    for name in {field.name for field in fields(Config)} - {"exclude", "directory"}:
        for value in filter(None, (getattr(config, name) for config in configs)):
            if isinstance(value, dict):
                value = values.get(name, {}) | value
            values[name] = values.get(name, ()) + value if isinstance(value, tuple) else value
    return replace(configs[-1] if configs else Config(), **values)


def walk_all(top: Path, roots: dict[Path, tuple[list[str], Config]], stdin: bytes | None) -> Tree:
    """Each root is listed by its own targets, its own .gitignore and its own `exclude`."""
    paths, directories, given, names = set[str](), list[str](), {STDIN}, {}
    unlisted: list[Problem] = []
    for directory, (targets, config) in roots.items():
        prefix = join("", directory.relative_to(top).as_posix())
        within = join("", os.path.relpath(top / config.directory, directory))
        tree = walk(directory, targets, replace(config, directory=within))
        inner = [e.relative_to(directory) for e in roots if directory in e.parents]
        theirs = tuple(f"{each.as_posix()}/" for each in inner)
        paths |= {join(prefix, path) for path in tree.paths if not path.startswith(theirs)}
        directories += (join(prefix, path) for path in tree.scope.directories)
        given |= {join(prefix, path) for path in tree.scope.given}
        unlisted += tree.scope.unlisted
        names[prefix] = _names(directory)
    piped = {} if stdin is None else {STDIN: stdin}
    scope = Scope(directories, given, unlisted, names)
    return Tree(str(top), [*paths, *piped], piped, scope, tree.cache)


def _names(directory: Path) -> tuple[str, ...]:
    """What an address may call this repository. CI often checks one out under another name."""
    names = [directory.name]
    with suppress(OSError):
        names += _ORIGIN.findall((directory / ".git/config").read_text(errors="replace"))
    return tuple(name.lower() for name in names)
