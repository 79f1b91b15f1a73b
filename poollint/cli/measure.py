"""poollint measure."""

import base64
import os
import re
import time
from pathlib import Path
from typing import Any

import click

from poollint.capacity.choice import omissions, one_environment
from poollint.capacity.measure import text
from poollint.capacity.measure.file import settled, text_of
from poollint.capacity.measure.prometheus import Prometheus
from poollint.capacity.measure.survey import survey, windows_before
from poollint.catalogue.metrics import MATCHER
from poollint.cli.checking import check_paths, without_collection
from poollint.cli.options import FILE_PATH, repository_options
from poollint.cli.terminal import emit, progress
from poollint.edits.files import replace_file
from poollint.errors import CannotRunError
from poollint.model.measured import MEASURED_FILE
from poollint.parsing.decoding import decode
from poollint.parsing.durations import DAYS, SECONDS, parse_duration
from poollint.readers.declarations.measured import read_measured
from poollint.reports.safe import printable
from poollint.reports.tables import note
from poollint.sources.tree import join


def _seconds(written: str) -> float:
    milliseconds = parse_duration(written) or 0
    if not SECONDS <= milliseconds <= 90 * DAYS:
        raise ValueError("write a time from 1s to 90d, such as 12h or 7d")
    return milliseconds / SECONDS


def _matchers(written: str) -> str:
    if not re.fullmatch(f"{MATCHER}(?:,{MATCHER})*", written):
        raise ValueError('write label matchers, such as cluster="prod-eu"')
    return written.strip()


@click.command("measure")
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--prometheus", "url", required=True, metavar="URL", help="Or Thanos, or Mimir.")
@click.option("--since", type=_seconds, default="7d", metavar="TIME", help="By default 7d.")
@click.option("--match", type=_matchers, multiple=True, metavar="MATCHERS", help="Extra labels.")
@click.option("--tenant", metavar="NAME", help="Sent as X-Scope-OrgID and THANOS-TENANT.")
@click.option("--token-file", type=FILE_PATH, help="A bearer token. Or POOLLINT_PROMETHEUS_TOKEN.")
@click.option(
    "--basic-auth-file", type=FILE_PATH, help="USER:PASSWORD. Or POOLLINT_PROMETHEUS_BASIC_AUTH."
)
@click.option("--ca-file", type=click.Path(exists=True), help="The certificates to trust.")
@click.option("--timeout", type=_seconds, default="60s", metavar="TIME", help="For each query.")
@repository_options
def command(
    url: str,
    since: float,
    match: tuple[str, ...],
    tenant: str | None,
    token_file: Path | None,
    basic_auth_file: Path | None,
    ca_file: str | None,
    timeout: float,
    **what: Any,
) -> None:
    """Take traffic, pool sizes and connections from Prometheus, into poollint.measured.yaml."""
    headers = _authorization(token_file, basic_auth_file)
    headers |= dict.fromkeys(("X-Scope-OrgID", "THANOS-TENANT"), tenant) if tenant else {}
    prometheus = Prometheus(url, headers, ca_file, timeout)
    report, locator, config, tree = check_paths(**what)
    assert tree
    fleet = one_environment(report.active)
    with progress("asking Prometheus"), without_collection():
        found = survey(prometheus, fleet, windows_before(time.time(), since), ",".join(match))
    path = join(config.directory, MEASURED_FILE)
    stored = read_measured(tree, path) if tree.is_file(path) else {}
    measured = settled(found.measured, stored.get(fleet.environment))
    emit(text.render(fleet, found._replace(measured=measured)))
    emit("".join(f"{note(each)}\n" for each in omissions([fleet])))
    if not (measured.workloads or measured.databases):
        raise CannotRunError("no metric matches a workload or a database, so nothing was written")
    replace_file(tree, path, text_of(stored | {fleet.environment: measured}).encode())
    done = f"{fleet.environment}, {measured.title} in {prometheus.requests} queries"
    emit(printable(f"wrote {locator.shown(path)}: {done}") + "\n")


def _authorization(token_file: Path | None, basic_auth_file: Path | None) -> dict[str, str]:
    def given(file: Path | None, variable: str) -> str:
        return (decode(file.read_bytes()) if file else os.environ.get(variable, "")).strip()

    token = given(token_file, "POOLLINT_PROMETHEUS_TOKEN")
    login = given(basic_auth_file, "POOLLINT_PROMETHEUS_BASIC_AUTH")
    if token and login:
        raise CannotRunError("give a token or a user and password, not both")
    if login:
        return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
    return {"Authorization": f"Bearer {token}"} if token else {}
