"""Lowers to info the warnings that are true, and give a repository's owner nothing to do.

The totals are untouched, so they still say what they lack. A rule whose level is set is left alone.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from poollint.model.config import Config
from poollint.model.database import Database
from poollint.model.finding import BLIND_SPOTS, LIMIT_UNKNOWN, Finding, Severity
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
    for finding in idle:
        if finding.severity is Severity.WARNING and finding.rule not in config.rules:
            finding.severity = Severity.INFO


def _line(finding: Finding) -> object:
    return finding.rule, *((at.path, at.keys, at.span, text) for at, text in finding.labels[:1])


def _idle(assessment: Assessment, cluster: Cluster, config: Config) -> Iterator[Finding]:
    fleet = assessment.fleet
    is_placed = cluster.is_deployed or cluster.stage or config.environments
    is_offered = not is_placed and all(map(_is_chart_for_image, fleet.workloads))
    small = set(_small_databases(assessment, is_offered))
    yield from (f for f in assessment.findings if f.rule == LIMIT_UNKNOWN and f.subject in small)
    # Where a server's limit matters, database-limit-unknown asks for its chart.
    needless = {each.message for each in fleet.problems if each.is_stock_server and fleet.workloads}
    yield from (f for f in assessment.findings if f.rule in BLIND_SPOTS and f.message in needless)


def _is_chart_for_image(workload: Workload) -> bool:
    trace = workload.origin.document and workload.origin.document.trace
    return bool(trace and trace.recipe and trace.recipe.tool == "helm" and not workload.source)


def _small_databases(assessment: Assessment, is_offered: bool) -> Iterator[str]:
    """`is_offered`: they are a published chart's, so each installer picks a server of its own."""
    # A guess at a pool's size does not show that a stock server is enough.
    pools = (each.pool for each in assessment.fleet.clients if each.is_counted)
    is_offered = is_offered and all(pool.size.is_known for pool in pools if pool.is_serving)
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
            yield database.name
    # Those whose hosts are out of sight may all be one server, so the largest speaks for them.
    unplaced.sort(key=lambda each: demand(each).value)
    if sum(demand(each).value for each in unplaced) > most:
        unplaced.pop()
    yield from (each.name for each in unplaced if is_offered or demand(each).value <= most)
