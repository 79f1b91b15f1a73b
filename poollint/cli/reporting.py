"""What check and comment share: the options, the check against a base, the report, the status."""

from __future__ import annotations

import importlib
import os
from collections.abc import Sequence
from pathlib import Path

import click

from poollint import engine
from poollint.cli.common import F, emit, read_config, without_collection
from poollint.cli.progress import progress
from poollint.model.config import Config
from poollint.model.finding import Severity
from poollint.reports import json, text
from poollint.reports.view import View
from poollint.sources.places import Locator
from poollint.sources.tree import Tree
from poollint.sources.walk import find_root, walk

_FORMATS = ("text", "json", "sarif", "github", "gitlab", "markdown")
_OPTIONS = (
    click.option("--format", "format_name", type=click.Choice(_FORMATS), default="text"),
    click.option("--output", "-o", metavar="FILE", help="Write the report to a file."),
    click.option(
        "--fail-on",
        type=click.Choice(["error", "warning", "never"]),
        default="error",
        show_default=True,
        help="The least severity that gives exit status 1.",
    ),
    click.option("--verbose", "-v", is_flag=True, help="Show each origin, and every finding."),
    click.option("--base", metavar="GIT_REF", help="Fail only on what is new or worse since then."),
)


def report_options(command: F) -> F:
    """Adds `format_name`, `output`, `fail_on`, `verbose` and `base`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def open_tree(
    paths: Sequence[str], config_file: str | None, tracked: bool = False
) -> tuple[Tree, Config, Path | None]:
    root, found = find_root(paths or ["."])
    config_path = Path(config_file) if config_file else found
    config = read_config(config_path, root)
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
    locator = Locator(tree)
    if base is None:
        with without_collection(), progress("checking"):
            return View(engine.check_tree(tree, config, locator, environment), locator, tree.root)
    if base == "HEAD":
        # `pre-commit run --from-ref` judges commits that have been made already.
        base = os.environ.get("PRE_COMMIT_FROM_REF") or base
    repository = Repository(Path(tree.root))
    changes = repository.changes(repository.fork_point(base))
    name = os.path.relpath(config_path.resolve(), tree.root) if config_path else None
    before = Base(changes, tree, config, name, bool(config_file), environment)
    with without_collection(), reviewer(before) as review, progress("checking"):
        report = engine.check_tree(tree, config, locator, environment)
        return View(report, locator, tree.root, review(report, locator))


def write_report(view: View, format_name: str, output: str | None) -> None:
    emit(view.locator.batched(lambda: _written(view, format_name)), output)


def _written(view: View, format_name: str) -> str:
    """A plain check imports no other format."""
    if format_name not in ("text", "json"):
        return str(importlib.import_module(f"poollint.reports.{format_name}").render(view))
    if view.comparison:
        from poollint.reports.change import as_json, as_text

        return as_text(view) if format_name == "text" else as_json(view)
    if format_name == "text":
        return text.render(view.report, view.locator, verbose=view.verbose)
    return json.render(view.report, view.locator)


def exit_status(view: View, fail_on: str) -> int:
    if fail_on == "never":
        return 0
    return int(any(each.severity >= Severity[fail_on.upper()] for each in view.charged))
