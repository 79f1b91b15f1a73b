"""Run the check that the options ask for: of files, a cluster, or a change to a git checkout."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import click

from poollint import engine
from poollint.cli.common import Checked, check_cluster, check_paths, find_config, without_collection
from poollint.cli.progress import progress
from poollint.deployments import locator_for
from poollint.model.config import Config
from poollint.reports.view import View
from poollint.sources.tree import Tree
from poollint.sources.walk import walk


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
    root, config, config_path = find_config(paths or ["."], config_file)
    tree = walk(root, paths or ["."], config)
    if tracked:
        from poollint.sources.altered import AlteredTree
        from poollint.sources.revision import Repository

        tree = AlteredTree(tree, dict.fromkeys(Repository(root).untracked()))
    return tree, config, config_path


def check_checkout(
    paths: Sequence[str],
    config_file: str | None,
    environment: str | None,
    base: str | None,
    tracked: bool = False,
) -> View:
    from poollint.review import Base, reviewer
    from poollint.sources.revision import Repository

    tree, config, config_path = open_tree(paths, config_file, tracked)
    locator = locator_for(tree)
    if base is None:
        with without_collection() as kept, progress("checking"):
            kept.append(report := engine.check_tree(tree, config, locator, environment))
            return View(report, locator, tree.root)
    if base == "HEAD":
        # `pre-commit run --from-ref` judges commits that have been made already.
        base = os.environ.get("PRE_COMMIT_FROM_REF") or base
    repository = Repository(Path(tree.root))
    changes = repository.changes(repository.fork_point(base))
    name = os.path.relpath(config_path.resolve(), tree.root) if config_path else None
    before = Base(changes, tree, config, name, bool(config_file), environment)
    with without_collection() as kept, reviewer(before) as review, progress("checking"):
        kept.append(report := engine.check_tree(tree, config, locator, environment))
        return View(report, locator, tree.root, review(report, locator))
