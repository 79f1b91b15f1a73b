"""Run the check that the options ask for: of files, a cluster, or a change to a git checkout."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from poollint import engine
from poollint.cli.common import (
    Checked,
    check_cluster,
    check_paths,
    open_targets,
    without_collection,
)
from poollint.cli.progress import progress
from poollint.deployments import locator_for
from poollint.model.config import Config
from poollint.reports.view import View
from poollint.sources.tree import Tree, join

if TYPE_CHECKING:
    from poollint.review import Base


def check_paths_or_cluster(
    paths: Sequence[str],
    config_file: str | None,
    environment: str | None,
    cluster: bool,
    kubeconfig: str | None,
    context: str | None,
) -> Checked:
    if not cluster:
        if kubeconfig or context:
            raise click.UsageError("--kubeconfig and --context need --cluster")
        return check_paths(paths, config_file, environment)
    if paths or environment:
        raise click.UsageError("--cluster takes no PATH or --env")
    return check_cluster(config_file, kubeconfig, context)


def open_tree(
    paths: Sequence[str], config_file: str | None, tracked: bool = False
) -> tuple[Tree, Config, Path | None]:
    tree, config, config_path = open_targets(paths or ["."], config_file)
    if tracked:
        from poollint.sources.altered import AlteredTree
        from poollint.sources.revision import Repository

        untracked = Repository(Path(tree.root, tree.scope.home)).untracked()
        tree = AlteredTree(tree, {join(tree.scope.home, path): None for path in untracked})
    return tree, config, config_path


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


def check_checkout(
    paths: Sequence[str],
    config_file: str | None,
    environment: str | None,
    base: str | None,
    tracked: bool = False,
) -> View:
    from poollint.review import reviewer

    tree, config, config_path = open_tree(paths, config_file, tracked)
    locator = locator_for(tree)
    if base is None:
        with without_collection() as kept, progress("checking"):
            kept.append(report := engine.check_tree(tree, config, locator, environment))
            return View(report, locator, tree.root)
    before = base_of(tree, config, config_path, config_file, environment, base)
    with without_collection() as kept, reviewer(before) as review, progress("checking"):
        kept.append(report := engine.check_tree(tree, config, locator, environment))
        return View(report, locator, tree.root, review(report, locator))
