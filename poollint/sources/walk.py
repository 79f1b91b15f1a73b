"""Find the root of what is being checked, and list the files that may be deployed."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from poollint.errors import CannotRunError
from poollint.model.config import Config
from poollint.sources.tree import STDIN, Tree

CONFIG_NAMES = ("poollint.yaml", "poollint.yml")
VENDORED = frozenset(
    (".git", ".terraform", "__pycache__", "node_modules", "site-packages", "third_party", "vendor")
)


def find_root(targets: Sequence[str]) -> tuple[Path, Path | None]:
    """The directory that includes may not leave, and the poollint.yaml that applies."""
    for target in targets:
        if not os.path.exists(target):
            raise CannotRunError(f"{target} does not exist")
        if not (os.path.isdir(target) or os.path.isfile(target)):
            raise CannotRunError(f"{target} is neither a file nor a directory; to pipe, use -")
    common = Path(os.path.commonpath([os.path.realpath(target) for target in targets or ["."]]))
    start = common if common.is_dir() else common.parent
    config = None
    for directory in (start, *start.parents):
        found = (directory / name for name in CONFIG_NAMES)
        config = config or next((path for path in found if path.is_file()), None)
        if (directory / ".git").exists():
            return directory, config
    here = Path.cwd().resolve()
    root = here if start.is_relative_to(here) else start
    return (config.parent if config and root.is_relative_to(config.parent) else root), config


def walk(root: Path, targets: Sequence[str], config: Config, stdin: bytes | None = None) -> Tree:
    """`targets` are paths that exist under `root`. One that is named is read even if ignored."""
    skip = _git_ignored(root) if targets else frozenset()
    excluded = excluded_by(config)
    paths = set() if stdin is None else {STDIN}
    directories = []
    for target in targets:
        path = Path(target).resolve().relative_to(root).as_posix()
        if os.path.isdir(target):
            directories.append("" if path == "." else path)
            paths.update(_files(str(root), "" if path == "." else f"{path}/", skip, excluded))
        elif not (excluded and excluded(path)):
            paths.add(path)
    tree = Tree(str(root), list(paths), None if stdin is None else {STDIN: stdin})
    tree.directories = directories
    return tree


def _files(
    root: str, top: str, skip: frozenset[str], excluded: Callable[[str], bool] | None
) -> Iterator[str]:
    pending = [top]
    while pending:
        prefix = pending.pop()
        try:
            with os.scandir(f"{root}/{prefix}") as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            cure = "make it readable, or list it under exclude in poollint.yaml"
            raise CannotRunError(f"{prefix or '.'}: {error.strerror}; {cure}") from None
        if "pyvenv.cfg" in entries and prefix != top:
            continue
        for name, entry in entries.items():
            is_directory = entry.is_dir(follow_symlinks=False)
            path = f"{prefix}{name}/" if is_directory else prefix + name
            if path in skip or (excluded and excluded(path)):
                continue
            if is_directory:
                if name not in VENDORED:
                    pending.append(path)
            elif entry.is_file(follow_symlinks=False) or _links_within(entry.path, root):
                yield path


def _links_within(path: str, root: str) -> bool:
    return os.path.isfile(path) and Path(path).resolve().is_relative_to(root)


def _git_ignored(root: Path) -> frozenset[str]:
    if not (root / ".git").exists():
        return frozenset()
    # A repository's own configuration could otherwise name a program to run.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored"]
    try:
        listed = subprocess.run(
            [*command, "--exclude-standard", "--directory"], cwd=root, capture_output=True
        )
    except FileNotFoundError:
        return frozenset()
    return frozenset(os.fsdecode(listed.stdout).split("\0"))


def excluded_by(config: Config) -> Callable[[str], bool] | None:
    if not config.exclude:
        return None
    from pathspec import GitIgnoreSpec

    patterns = GitIgnoreSpec.from_lines(config.exclude)
    prefix = f"{config.directory}/" if config.directory else ""
    return lambda path: path.startswith(prefix) and patterns.match_file(path[len(prefix) :])
