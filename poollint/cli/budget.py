"""poollint budget."""

from typing import Any

import click

from poollint.capacity.budget import json, page, text
from poollint.capacity.budget.accounts import budget_of
from poollint.capacity.budget.changes import Change, apply_changes, parse_change
from poollint.capacity.choice import omissions
from poollint.cli.checking import check_paths_or_cluster, without_collection
from poollint.cli.options import cluster_options, format_option, repository_options
from poollint.cli.terminal import emit, progress

_FORMATS = {"text": text.render, "json": json.render, "html": page.render}


@click.command("budget")
@click.argument("paths", nargs=-1, metavar="[PATH...|-]")
@click.option(
    "--set",
    "changes",
    multiple=True,
    type=parse_change,
    metavar="NAME.KEY=VALUE",
    help="What if: a workload's max_replicas, pool_size, processes, peak_rps or hold_time, "
    "or a database's max_connections.",
)
@format_option(_FORMATS)
@click.option("--output", "-o", metavar="FILE", help="Write the budget to a file.")
@repository_options
@cluster_options
def command(changes: tuple[Change, ...], format_name: str, output: str | None, **what: Any) -> None:
    """Show who can take how many connections, and the most that still fits."""
    fleets = check_paths_or_cluster(**what).report.active
    applied = apply_changes(fleets, changes)
    with progress("working out the budget"), without_collection():
        budgets = [budget_of(fleet) for fleet in fleets]
    emit(_FORMATS[format_name](budgets, applied, omissions(fleets)), output)
