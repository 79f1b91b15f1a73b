"""poollint check."""

from __future__ import annotations

import click

from poollint.cli.common import (
    check_cluster,
    check_paths,
    cluster_options,
    emit,
    repository_options,
)
from poollint.model.finding import Severity
from poollint.reports import json, text


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH...|-]")
@click.option("--format", "format_name", type=click.Choice(["text", "json"]), default="text")
@click.option("--output", "-o", metavar="FILE", help="Write the report to a file.")
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "never"]),
    default="error",
    show_default=True,
    help="The least severity that gives exit status 1.",
)
@click.option("--verbose", "-v", is_flag=True, help="Show each link and origin, and info findings.")
@repository_options
@cluster_options
def command(
    paths: tuple[str, ...],
    format_name: str,
    output: str | None,
    fail_on: str,
    verbose: bool,
    environment: str | None,
    config_file: str | None,
    cluster: bool,
    kubeconfig: str | None,
    context: str | None,
) -> int:
    """Check a repository, manifests on standard input, or a cluster."""
    if cluster and paths:
        raise click.UsageError("--cluster takes no PATH")
    if cluster:
        report, locator, *_ = check_cluster(config_file, kubeconfig, context)
    else:
        report, locator, *_ = check_paths(paths, config_file, environment)
    if format_name == "json":
        emit(json.render(report, locator), output)
    else:
        emit(text.render(report, locator, verbose=verbose), output)
    if fail_on == "never":
        return 0
    return int(any(each.severity >= Severity[fail_on.upper()] for each in report.findings))
