"""check's --fix and --diff."""

from __future__ import annotations

import re

import click

from poollint.cli.progress import progress
from poollint.edits.files import replace_file, unified_diff
from poollint.edits.fixes import plan_fixes
from poollint.errors import CannotRunError
from poollint.model.config import Config
from poollint.reports.safe import is_secret, printable
from poollint.sources.places import Locator
from poollint.sources.tree import Tree


def apply_fixes(tree: Tree, config: Config, environment: str | None, *, writes: bool) -> None:
    """Remarks go to standard error, which leaves standard output to the report or the diff."""
    with progress("trying fixes"):
        plan = plan_fixes(tree, config, environment)
    shown = Locator(tree).shown
    for path, (old, _) in plan.files.items():
        if tree.read_bytes(path) != old:
            raise CannotRunError(f"{shown(path)} was edited meanwhile, so nothing was fixed")
    for path, (old, new) in plan.files.items():
        if writes:
            replace_file(tree, path, new)
        else:
            click.echo(unified_diff(path, old, _showable(shown(path), old, new)), nl=False)
    for splice, remedy, _ in plan.fixes:
        _remark(
            f"{'fixed' if writes else 'would fix'} {shown(splice.path)}:{splice.line}: {remedy}"
        )
    for remedy, why in dict.fromkeys(plan.left):
        _remark(f"left to you: {remedy}; {why}")
    if not (plan.fixes or plan.left):
        _remark("no finding has a fix with one right answer")


def _showable(path: str, old: bytes, new: bytes) -> bytes:
    """`new`, without its changes to lines that may hold a password or a control sequence."""
    lines = []
    pairs = zip(old.splitlines(keepends=True), new.splitlines(keepends=True), strict=True)
    for number, (was, now) in enumerate(pairs, 1):
        text = was.decode(errors="replace").expandtabs().rstrip()
        if was != now and (is_secret(text) or re.search("://.*@", text) or printable(text) != text):
            _remark(f"not in the diff, since the line may hold a password: {path}:{number}")
            now = was
        lines.append(now)
    return b"".join(lines)


def _remark(text: str) -> None:
    click.echo(printable(text), err=True)
