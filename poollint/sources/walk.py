"""Find the root of what is being checked, and list the files that may be deployed."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from poollint.errors import CannotRunError
from poollint.model.config import Config
from poollint.model.finding import InputError, Problem
from poollint.model.origin import in_file
from poollint.sources.cache import cache_in_use
from poollint.sources.pulled import Pulled
from poollint.sources.tree import STDIN, Scope, Tree, join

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
    walker = _Walker(str(root), _git_ignored(root) if targets else frozenset(), excluded_by(config))
    relative = {Path(target).resolve().relative_to(root).as_posix(): target for target in targets}
    directories = [join("", path) for path, target in relative.items() if os.path.isdir(target)]
    given = {path for path, target in relative.items() if not os.path.isdir(target)}
    paths = {path for path in given if not (walker.excluded and walker.excluded(path))}
    for directory in directories:
        paths.update(walker.files(directory and f"{directory}/"))
    piped = {} if stdin is None else {STDIN: stdin}
    scope = Scope(directories, {STDIN, *given}, walker.unlisted)
    tree = Tree(str(root), [*paths, *piped], piped, scope, cache_in_use())
    tree.pulled = Pulled(tree.root, config.mirrors)
    return tree


class _Walker:
    def __init__(
        self, root: str, ignored: frozenset[str], excluded: Callable[[str], bool] | None
    ) -> None:
        self._root, self._ignored, self.excluded = root, ignored, excluded
        self.unlisted: list[Problem] = []

    def files(self, top: str) -> Iterator[str]:
        pending, excluded = [top], self.excluded
        while pending:
            prefix = pending.pop()
            entries = self._entries(prefix)
            if "pyvenv.cfg" in entries and prefix != top:
                continue
            for name, entry in entries.items():
                is_directory = entry.is_dir(follow_symlinks=False)
                path = f"{prefix}{name}/" if is_directory else prefix + name
                if path in self._ignored or (excluded and excluded(path)):
                    continue
                if is_directory:
                    if name not in VENDORED:
                        pending.append(path)
                elif entry.is_file(follow_symlinks=False) or self._can_follow(entry, path):
                    yield path

    def _entries(self, prefix: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(f"{self._root}/{prefix}") as listing:
                return {entry.name: entry for entry in listing}
        except OSError as error:
            cure = "make it readable, or list it under exclude in poollint.yaml"
            self._leave_out(InputError(str(error.strerror).lower(), in_file(prefix or "."), cure))
            return {}

    def _can_follow(self, entry: os.DirEntry[str], path: str) -> bool:
        if os.path.isfile(entry) and Path(entry).resolve().is_relative_to(self._root):
            return True
        if entry.is_symlink() and path.lower().endswith((".yaml", ".yml")):
            cure = "check a directory that holds its target too, or exclude it in poollint.yaml"
            self._leave_out(InputError("it links to no file of this tree", in_file(path), cure))
        return False

    def _leave_out(self, error: InputError) -> None:
        problem = error.problem()
        problem.assumed = "it holds something that uses a database"
        self.unlisted.append(problem)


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
    from poollint.parsing.ignore_patterns import ignore_patterns

    patterns = ignore_patterns(config.exclude)
    prefix = f"{config.directory}/" if config.directory else ""
    return lambda path: path.startswith(prefix) and patterns.match_file(path[len(prefix) :])
