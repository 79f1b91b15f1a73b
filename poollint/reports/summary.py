"""The closing lines: each database's total, and what was and was not checked."""

from collections.abc import Iterator

from poollint.model.database import Database
from poollint.model.finding import Severity
from poollint.model.load import Load
from poollint.model.report import Report
from poollint.model.units import count, figure, plural
from poollint.model.working import parts_text, term_name

_NAMES_SHOWN = 3
_NAME_WIDTH = 64


def database_line(load: Load, database: Database) -> str:
    peak, limit, doubts = _cells(load, database)
    return f"{database.name}: peak {peak} of {limit}{doubts}"


def _cells(load: Load, database: Database, in_numbers: bool = False) -> tuple[str, str, str]:
    demand, usable = load.demand(database), database.usable
    limit = "an unknown limit" if usable.unknowns else f"{count(usable.value)} usable"
    if usable.assumptions and not usable.unknowns:
        limit = f"about {limit}"
    terms = load.terms(database) if demand.assumptions else []
    guessed = [term_name(each) for each in terms if each.connections.doubt == "assumed"]
    doubts = ("assumed", guessed), ("not counted", not_counted(load, database))
    said = "".join(f"; {title}: {some(names)}" for title, names in doubts if names)
    if in_numbers:
        said = "".join(f"; {len(names)} {title}" for title, names in doubts if names)
    return figure(demand), limit, parts_text(load, database) + said


def not_counted(load: Load, database: Database) -> list[str]:
    """What keeps a total from being complete."""
    terms = load.terms(database) if load.demand(database).unknowns else []
    missing = [term_name(term) for term in terms if term.connections.unknowns]
    missing += [client.name for client in load.fleet.strays.get(database, ())]
    missing += [name for group in load.fleet.unseen.get(database, ()) for name in group]
    return list(dict.fromkeys(missing))


def database_table(report: Report, most: int | None) -> Iterator[str]:
    """The tightest first, then the largest of those whose limit is unknown."""

    def tightness(row: tuple[Load, Database]) -> tuple[float, float, str]:
        peak, usable = row[0].demand(row[1]).value, row[1].usable
        return 0 if usable.unknowns else -peak / max(usable.value, 1), -peak, row[1].name

    found = [
        (each.load, database)
        for each in report.assessments
        for database, clients in each.fleet.databases.items()
        if clients or database in each.fleet.strays or database in each.fleet.unseen
    ]
    several, is_long = len(report.assessments) > 1, most is not None and len(found) > _NAMES_SHOWN
    rows = [
        (
            f"[{load.fleet.environment}] " * several + f"{database.name}:",
            *_cells(load, database, is_long),
        )
        for load, database in sorted(found, key=tightness)[:most]
    ]
    names, peaks = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    for name, peak, limit, doubts in rows:
        yield f"{name:<{min(names, _NAME_WIDTH)}} peak {peak:>{peaks}} of {limit}{doubts}"
    if len(found) > len(rows):
        yield f"and {plural(len(found) - len(rows), 'more database')} (--verbose lists them)"


def some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    shown = names[:_NAMES_SHOWN]
    while len(shown) > 1 and sum(map(len, shown)) > _NAME_WIDTH:
        shown.pop()
    rest = len(names) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest else "")


def gaps(report: Report) -> Iterator[str]:
    """What a clean run has not shown."""
    fleets = report.active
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
    if undeployed := [c.subject for fleet in fleets for c in fleet.clients if not c.workload]:
        yield f"in no total, since no workload in sight runs them: {some(undeployed)}"
    if old := [each.environment for each in fleets if each.measured and each.measured.is_old]:
        yield f"the measurements of {some(old)} are over a month old; run poollint measure again"
    workloads = {each.id: each.traffic for fleet in fleets for each in fleet.workloads}
    if number := sum(not traffic.figures for traffic in workloads.values()):
        without = f"{plural(number, 'workload')} without traffic, which poollint measure gives"
        yield f"pool size was not checked for {without}"
    if number := sum(not traffic.request_budget for traffic in workloads.values()):
        without = f"{plural(number, 'workload')} without request_budget"
        yield f"acquire timeout was not checked for {without}"


def tally(report: Report, *, lists_info: bool) -> str:
    parts = [plural(report.count(each), each.label) for each in (Severity.ERROR, Severity.WARNING)]
    if info := report.count(Severity.INFO):
        parts.append(f"{count(info)} info" + ("" if lists_info else " (--verbose lists them)"))
    if report.suppressed:
        parts.append(f"{len(report.suppressed)} suppressed")
    return ", ".join(parts) + caveat(report)


def caveat(report: Report) -> str:
    """So that a run with no error and no warning does not read as a proof, where it is none."""
    if any(each.severity > Severity.INFO for each in report.findings):
        return ""
    totals = [(each.load, one) for each in report.assessments for one in each.fleet.databases]
    unproven = sum(
        not (load.is_complete(one) and (load.demand(one) + one.usable).is_known)
        for load, one in totals
    )
    if not totals:
        return "; no total was checked"
    return f"; {count(unproven)} of {plural(len(totals), 'total')} not proven" * bool(unproven)
