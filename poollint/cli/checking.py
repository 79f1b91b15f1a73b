"""Run the check that the options ask for: of files, a cluster, or a change to a git checkout."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from poollint import engine
from poollint.cli.terminal import progress
from poollint.deployments import locator_for
from poollint.errors import CannotRunError
from poollint.model.config import Config
from poollint.model.origin import in_file
from poollint.model.report import Report
from poollint.model.text import Text
from poollint.parsing.decoding import decode
from poollint.readers.registry.kinds import KINDS
from poollint.reports.view import View
from poollint.sources.places import Locator
from poollint.sources.pulled import Pulled
from poollint.sources.roots import merged, roots_of, walk_all
from poollint.sources.tree import MAX_FILE_BYTES, Tree, join
from poollint.sources.walk import find_root, walk

if TYPE_CHECKING:
    from poollint.review import Base


class Checked(NamedTuple):
    report: Report
    locator: Locator
    config: Config
    tree: Tree | None  # None for a cluster


def check_paths_or_cluster(
    paths: Sequence[str],
    config_file: str | None,
    environment: str | None,
    cluster: bool,
    kubeconfig: str | None,
    context: str | None,
    tracked: bool = False,
) -> Checked:
    if not cluster:
        if kubeconfig or context:
            raise click.UsageError("--kubeconfig and --context need --cluster")
        return check_paths(paths, config_file, environment, tracked)
    if paths or environment:
        raise click.UsageError("--cluster takes no PATH or --env")
    return _check_cluster(config_file, kubeconfig, context)


def check_paths(
    paths: Sequence[str],
    config_file: str | None = None,
    environment: str | None = None,
    tracked: bool = False,
) -> Checked:
    """`paths` are as typed: none means the working directory, and - standard input."""
    stdin = _read_stdin() if "-" in paths else None
    with progress("checking"), without_collection() as kept:
        tree, config, _ = open_tree(paths, config_file, tracked, stdin)
        locator = locator_for(tree)
        kept += [report := engine.check_tree(tree, config, locator, environment), locator]
        return Checked(report, locator, config, tree)


def check_change(
    paths: Sequence[str], config_file: str | None, wanted: str | None, ref: str, tracked: bool
) -> View:
    from poollint.review import reviewer

    tree, config, config_path = open_tree(paths, config_file, tracked)
    locator, base = locator_for(tree), base_of(tree, config, config_path, config_file, wanted, ref)
    with without_collection() as kept, reviewer(base) as review, progress("checking"):
        kept.append(report := engine.check_tree(tree, config, locator, wanted))
        return View(report, locator, review(report, locator), root=tree.root)


def base_of(
    tree: Tree, config: Config, path: Path | None, named: str | None, wanted: str | None, ref: str
) -> Base:
    """Of several repositories, only the one that the command is run in goes back to `ref`."""
    from poollint.review import Base
    from poollint.sources.revision import Repository

    if ref == "HEAD":
        # `pre-commit run --from-ref` judges commits that have been made already.
        ref = os.environ.get("PRE_COMMIT_FROM_REF") or ref
    repository = Repository(Path(tree.root, tree.scope.home))
    changed = repository.changes(repository.fork_point(ref))
    changes = {join(tree.scope.home, name): file for name, file in changed.items()}
    name = os.path.relpath(path.resolve(), tree.root) if path else None
    return Base(changes, tree, config, name, bool(named or tree.scope.roots), wanted)


def open_tree(
    paths: Sequence[str], config_file: str | None, tracked: bool = False, stdin: bytes | None = None
) -> tuple[Tree, Config, Path | None]:
    """The tree, its configuration, and the current repository's own poollint.yaml."""
    targets = [path for path in paths or ["."] if path != "-" or stdin is None]
    tree, config, config_path = _walk(targets, config_file, stdin)
    if tracked:
        from poollint.sources.altered import AlteredTree
        from poollint.sources.revision import Repository

        if untracked := Repository(Path(tree.root, tree.scope.home)).untracked():
            tree = AlteredTree(tree, {join(tree.scope.home, path): None for path in untracked})
    return tree, config, config_path


def _walk(
    targets: Sequence[str], config_file: str | None, stdin: bytes | None
) -> tuple[Tree, Config, Path | None]:
    if roots := roots_of(targets):
        top = Path(os.path.commonpath([root.directory for root in roots]))
        above = find_root(targets)[1]
        files = [Path(config_file) if config_file else root.config_path or above for root in roots]
        configs = {file: read_config(file, top) for file in files}
        own = {r.directory: (r.targets, configs[f]) for r, f in zip(roots, files, strict=True)}
        tree, path = walk_all(top, own, stdin), files[0]
        config = merged([each for file, each in configs.items() if file])
        tree.pulled = Pulled(tree.root, config.mirrors, tree.scope.roots)
        return tree, config, path
    root, config, path = find_config(targets, config_file)
    return walk(root, targets, config, stdin), config, path


def _check_cluster(config_file: str | None, kubeconfig: str | None, context: str | None) -> Checked:
    from poollint.sources.cluster import list_objects

    root, config, _ = find_config([], config_file)
    with progress("reading the cluster"):
        kinds = [kind for kind in KINDS.values() if kind.in_cluster]
        objects, problems = list_objects(kinds, kubeconfig, context)
        report = engine.check_objects(objects, config, problems=problems)
    return Checked(report, Locator(Tree(str(root), [])), config, None)


def find_config(
    targets: Sequence[str], config_file: str | None = None
) -> tuple[Path, Config, Path | None]:
    """The root above `targets`, its configuration, and the file that this came from."""
    root, found = find_root(targets)
    path = Path(config_file) if config_file else found
    return root, read_config(path, root), path


def read_config(path: Path | None, root: Path) -> Config:
    if path is None:
        return Config()
    real = path.resolve()
    is_inside = real.is_relative_to(root)
    name = real.relative_to(root).as_posix() if is_inside else str(path)
    try:
        text = Text(decode(real.read_bytes(), "strict"), in_file(name))
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8 text")
        raise CannotRunError(f"{path}: {cause}") from None
    return engine.read_config(text, name.rpartition("/")[0] if is_inside else "")


@contextmanager
def without_collection() -> Iterator[list[object]]:
    """A check makes millions of objects and next to no garbage, so searching them is waste.

    So is freeing them just before exit. What is put in the list, a frozen cycle, never is.
    """
    kept: list[object] = []
    kept.append(kept)
    gc.disable()
    try:
        yield kept
    finally:
        gc.freeze()
        gc.enable()


def _read_stdin() -> bytes:
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_FILE_BYTES:
        raise CannotRunError(f"standard input is over the limit of {MAX_FILE_BYTES >> 20} MiB")
    if not data.strip():
        raise CannotRunError("standard input is empty; did the command before the pipe fail?")
    return data
