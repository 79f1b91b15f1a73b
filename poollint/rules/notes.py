"""Lowers to info the warnings that are true, and give a repository's owner nothing to do.

The totals are untouched, so they still say what they lack. A rule whose level is set is left alone.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from poollint.model.config import Config
from poollint.model.database import Database
from poollint.model.finding import BLIND_SPOTS, LIMIT_UNKNOWN, UNUSED, Finding, Severity
from poollint.model.fleet import Cluster, Fleet
from poollint.model.report import Assessment
from poollint.model.workload import Workload

_OF_A_LINE = ("pool-unbounded", "acquire-timeout-unbounded", "acquire-timeout-over-budget")
_SMALLEST_SERVER = 20  # the smallest hosted plans accept about 25
_STOCK_SERVER = 92  # what PostgreSQL's default leaves usable


def lower_to_notes(
    assessments: Sequence[Assessment],
    clusters: Mapping[Fleet, Cluster],
    config: Config,
    is_lower: Callable[[str], bool],
) -> None:
    """`is_lower` says of an environment's name that it is not production's."""
    lower = [each for each in assessments if is_lower(each.fleet.environment)]
    others = [each for each in assessments if not is_lower(each.fleet.environment)]
    if not any(each.fleet.workloads or clusters[each.fleet].stage for each in others):
        lower, others = [], list(assessments)
    idle = [found for each in others for found in _idle(each, clusters[each.fleet], config)]
    # What another environment reports anyway is reported once, for them all.
    noted = set(map(id, idle))
    standing = {f.identity for each in others for f in each.findings if id(f) not in noted}
    lines = {_line(f) for each in others for f in each.findings if f.severity > Severity.INFO}
    for each in lower:
        # One line's fault, met again under another stage's names.
        repeats = (f for f in each.findings if f.rule in _OF_A_LINE and _line(f) in lines)
        idle += (found for found in repeats if found.identity not in standing)
        idle += _idle(each, clusters[each.fleet], config)
        idle += (
            found
            for found in each.findings
            if found.rule == LIMIT_UNKNOWN
            or (found.rule in BLIND_SPOTS and not (each.fleet.shares or found.identity in standing))
        )
    every = [found for each in assessments for found in each.findings]
    proven = {(f.identity, f.message) for f in every if f.severity is Severity.ERROR}
    idle += (f for f in every if proven and f.assumptions and (f.identity, f.message) in proven)
    # Of one server, the environment with a large peak speaks for those with a small one.
    noted = set(map(id, idle))
    limits = [f for f in every if f.rule == LIMIT_UNKNOWN and id(f) not in noted]
    large = {f.identity for f in limits if not f.cause and f.severity > Severity.INFO}
    idle += (f for f in limits if f.cause and f.identity in large)
    # A server's own chart may be rendered apart from its clients.
    used = {d.name for e in others for d in e.fleet.databases if d not in e.fleet.unused}
    idle += (f for each in assessments for f in _accounted_for(each, used, noted))
    for finding in idle:
        if finding.severity is Severity.WARNING and finding.rule not in config.rules:
            finding.severity = Severity.INFO


def _accounted_for(assessment: Assessment, used: set[str], noted: set[int]) -> Iterator[Finding]:
    """Servers with no application, where a warning about what may hold one already stands."""
    fleet, findings = assessment.fleet, assessment.findings
    standing = (f for f in findings if f.severity > Severity.INFO and id(f) not in noted)
    warned = {f.subject for f in standing if f.rule in BLIND_SPOTS and f.cause != UNUSED}
    spoken = {d.name for d in fleet.unused if not all(map(warned.isdisjoint, fleet.unseen[d]))}
    return (f for f in findings if f.cause == UNUSED and (f.subject in used or f.subject in spoken))


def _line(finding: Finding) -> object:
    return finding.rule, *((at.path, at.keys, at.span, text) for at, text in finding.labels[:1])


def _idle(assessment: Assessment, cluster: Cluster, config: Config) -> Iterator[Finding]:
    fleet = assessment.fleet
    is_placed = cluster.is_deployed or cluster.stage or config.environments
    is_offered = not is_placed and all(map(_is_chart_for_image, fleet.workloads))
    small = {each.name: each for each in _small_databases(assessment, is_offered)}
    for found in assessment.findings:
        if found.rule == LIMIT_UNKNOWN and found.subject in small:
            pools = (each.pool for each in fleet.databases[small[found.subject]])
            if all(p.per_process().is_known or p.is_tool or not p.is_serving for p in pools):
                yield found
            elif LIMIT_UNKNOWN not in config.rules:
                found.cause = "its limit is unknown, and its small peak is not proven"
    # Where a server's limit matters, database-limit-unknown asks for its chart.
    needless = {each.message for each in fleet.problems if each.is_stock_server and fleet.workloads}
    yield from (f for f in assessment.findings if f.rule in BLIND_SPOTS and f.message in needless)


def _is_chart_for_image(workload: Workload) -> bool:
    trace = workload.origin.document and workload.origin.document.trace
    return bool(trace and trace.recipe and trace.recipe.tool == "helm" and not workload.source)


def _small_databases(assessment: Assessment, is_offered: bool) -> Iterator[Database]:
    """`is_offered`: they are a published chart's, so each installer picks a server of its own."""
    demand, most = assessment.load.demand, _STOCK_SERVER if is_offered else _SMALLEST_SERVER
    unplaced: list[Database] = []
    for database, clients in assessment.fleet.databases.items():
        if not (clients and database.max_connections.unknowns):
            continue
        if database.is_only_declared:
            continue  # declared, and so its limit is wanted
        if not (database.hosts or database.namespace):
            unplaced.append(database)
        elif demand(database).value <= most:
            yield database
    # Those whose hosts are out of sight may all be one server, so the largest speaks for them.
    unplaced.sort(key=lambda each: demand(each).value)
    if sum(demand(each).value for each in unplaced) > most:
        unplaced.pop()
    yield from (each for each in unplaced if is_offered or demand(each).value <= most)
