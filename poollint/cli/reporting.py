"""What check and comment share: their options, the report and the exit status."""

from __future__ import annotations

import importlib

import click

from poollint.cli.common import F, emit
from poollint.model.finding import Severity
from poollint.reports import json, text
from poollint.reports.view import View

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
