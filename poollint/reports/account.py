"""What was checked, what was not, and what to do next."""

from collections.abc import Iterator

from poollint.model.account import Accounted, Status
from poollint.model.causes import one_by_one
from poollint.model.finding import LIMIT_UNKNOWN, UNRESOLVED, Finding, Severity, Trouble
from poollint.model.fleet import Fleet
from poollint.model.report import Report
from poollint.model.units import count, plural

_LIMITS = "run `poollint init`, and fill in each database's max_connections"


def entries(fleet: Fleet) -> Iterator[Accounted]:
    """Each workload that is counted has, as its reason, what it reaches."""
    reached: dict[str, dict[str, None]] = {}
    for client in fleet.clients:
        if target := client.database or client.pooler:
            reached.setdefault(client.subject, {})[target.name] = None
    for entry in fleet.account:
        if entry.status is Status.COUNTED:
            reason = f"it reaches {', '.join(reached.get(entry.id, ()))}"
            entry = Accounted(entry.id, entry.kind, entry.origin, entry.status, reason)
        yield entry


def unread(report: Report) -> list[Finding]:
    return [each for each in one_by_one(report.findings) if each.rule == Trouble.NOT_CHECKED.value]


def listing(report: Report) -> Iterator[str]:
    """For --verbose."""
    for fleet in report.fleets:
        rows = sorted(entries(fleet), key=lambda each: each.id)
        if rows:
            yield "workloads" + f" in {fleet.environment}" * (len(report.fleets) > 1) + ":"
            width = max(len(each.id) + len(each.kind) for each in rows) + 3
            for each in rows:
                yield f"  {f'{each.id} ({each.kind})':<{width}}  {each.status.value}: {each.reason}"
            yield ""


def extent(report: Report) -> str:
    """A workload that stands in several environments is numbered once."""
    seen = {status: set[tuple[str, str]]() for status in Status}
    for entry in (entry for fleet in report.fleets for entry in fleet.account):
        seen[entry.status].add((entry.id, entry.kind))
    counted, possible = seen[Status.COUNTED], seen[Status.POSSIBLE] - seen[Status.COUNTED]
    others = seen[Status.NOT_A_CLIENT] - counted - possible
    line = plural(len(counted | possible | others), "workload")
    line += f" in {len(report.fleets)} environments" if len(report.fleets) > 1 else ""
    parts = [f"{count(len(counted))} counted"]
    parts += [plural(len(possible), "possible client")] if possible else []
    parts += [f"{count(len(others))} not a client"] if others else []
    inputs = {(each.subject, each.aspect) for each in unread(report)}
    rest = f"; {plural(len(inputs), 'input')} not read in full" if inputs else ""
    return f"{line}: {', '.join(parts)}{rest}"


def next_step(report: Report) -> str:
    rules = {each.rule for each in report.findings if each.severity is Severity.WARNING}
    if report.count(Severity.ERROR):
        return "fix each error above, as its help says"
    wanting = [each for each in unread(report) if not each.assumptions and each.remedies]
    pull = [each for each in wanting if "poollint pull" in each.remedies[0].text]
    if pull:
        return "run `poollint pull` to bring in what is remote, and check again"
    if LIMIT_UNKNOWN in rules:
        return _LIMITS
    if UNRESOLVED in rules:
        return "run `poollint init`, and fill in what could not be read"
    if wanting:
        return wanting[0].remedies[0].text
    if not any(fleet.clients for fleet in report.fleets) and report.objects:
        return "run `poollint check -v` to see why each workload is not counted"
    if any(each.rule == LIMIT_UNKNOWN for each in report.findings) and not rules:
        return _LIMITS
    return ""
