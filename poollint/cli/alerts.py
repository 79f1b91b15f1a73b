"""poollint alerts."""

from __future__ import annotations

import click

from poollint.capacity.alerts import parse_selector, rules_file
from poollint.capacity.choice import omissions, one_environment
from poollint.cli.common import check_paths, emit, repository_options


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
def command(
    paths: tuple[str, ...],
    selector: str | None,
    output: str | None,
    environment: str | None,
    config_file: str | None,
) -> None:
    """Write Prometheus alerting rules for the pools found, and for the webhook."""
    report = check_paths(paths, config_file, environment).report
    fleet = one_environment([each.fleet for each in report.assessments])
    emit(rules_file(fleet, selector, omissions([fleet])), output)
