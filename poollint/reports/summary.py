"""The closing lines: each database's total, and what was and was not checked."""

from __future__ import annotations

from collections.abc import Iterator

from poollint.model.database import Database
from poollint.model.finding import Severity
from poollint.model.load import Load
from poollint.model.report import Report
from poollint.model.units import count, figure, plural
from poollint.model.working import parts_text, term_name

_NAMES_SHOWN = 3


def database_line(load: Load, database: Database) -> str:
    demand, usable = load.demand(database), database.usable
    limit = "an unknown limit" if usable.unknowns else f"{count(usable.value)} usable"
    if usable.assumptions and not usable.unknowns:
        limit = f"about {limit}"
    line = f"{database.name}: peak {figure(demand)} of {limit}{parts_text(load, database)}"
    terms = load.terms(database) if not demand.is_known else []
    missing = [term_name(term) for term in terms if term.connections.unknowns]
    missing += [client.name for client in load.fleet.strays.get(database, ())]
    if load.fleet.partial:
        missing.append("inputs that were not checked")
    guessed = [
        term_name(t) for t in terms if t.connections.assumptions and not t.connections.unknowns
    ]
    for title, names in (("assumed", guessed), ("not counted", missing)):
        line += f"; {title}: {some(names)}" if names else ""
    return line


def some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    rest = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {rest} more" if rest > 0 else "")


def gaps(report: Report) -> Iterator[str]:
    """What a clean run has not shown."""
    fleets = [each.fleet for each in report.assessments]
    if report.is_partial:
        yield "only part of the repository was checked; whatever lies elsewhere is in no total"
    if report.passed_over:
        names = some(report.passed_over)
        yield f"not checked, as tests, examples or fragments (name one to check it): {names}"
    if not any(fleet.clients for fleet in fleets):
        found = f"in {plural(len(report.objects), 'Kubernetes object')} or any other file"
        nothing = "no Kubernetes object and no pool configuration was found"
        yield f"no connection pool was found {found}" if report.objects else nothing
        return
    if undeployed := [
        client.subject for f in fleets for client in f.clients if not client.workload
    ]:
        yield f"in no total, since no workload in sight runs them: {some(undeployed)}"
    if old := [each.environment for each in fleets if each.measured and each.measured.is_old]:
        yield f"the measurements of {some(old)} are over a month old; run poollint measure again"
    workloads = {each.id: each.traffic for fleet in fleets for each in fleet.workloads}
    silent = {
        "pool size": sum(not traffic.figures for traffic in workloads.values()),
        "acquire timeout": sum(not traffic.request_budget for traffic in workloads.values()),
    }
    for (what, number), needs in zip(
        silent.items(), ("traffic, which poollint measure gives", "request_budget"), strict=True
    ):
        if number:
            yield f"{what} was not checked for {plural(number, 'workload')} without {needs}"


def tally(report: Report, *, lists_info: bool) -> str:
    parts = [plural(report.count(each), each.label) for each in (Severity.ERROR, Severity.WARNING)]
    if info := report.count(Severity.INFO):
        parts.append(f"{count(info)} info" + ("" if lists_info else " (--verbose lists them)"))
    if report.suppressed:
        parts.append(f"{len(report.suppressed)} suppressed")
    return ", ".join(parts)
