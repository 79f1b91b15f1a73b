"""poollint alerts."""

from typing import Any

import click

from poollint.capacity.alerts import parse_selector, rules_file
from poollint.capacity.choice import omissions, one_environment
from poollint.cli.checking import check_paths
from poollint.cli.options import repository_options
from poollint.cli.terminal import emit


@click.command("alerts")
@click.argument("paths", nargs=-1, metavar="[PATH...|-]")
@click.option(
    "--selector",
    type=parse_selector,
    metavar="MATCHERS",
    help="The labels that pick one workload's metrics, with {namespace}, {name} and {pods} "
    'filled in. By default: namespace="{namespace}",pod=~"{pods}"',
)
@click.option("--output", "-o", metavar="FILE", help="Write the rules to a file.")
@repository_options
def command(selector: str | None, output: str | None, **what: Any) -> None:
    """Write Prometheus alerting rules for the pools found, and for the webhook."""
    fleet = one_environment(check_paths(**what).report.active)
    emit(rules_file(fleet, selector, omissions([fleet])), output)
