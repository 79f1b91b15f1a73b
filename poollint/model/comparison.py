"""What a change does to a fleet. The webhook, --base and the PR comment all judge by this."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from poollint.model.database import Database
from poollint.model.finding import BLIND_SPOTS, UNRESOLVED, UNUSED, Finding, Remedy
from poollint.model.fleet import Fleet
from poollint.model.load import Load
from poollint.model.old_pods import Running, Stages, running, stages
from poollint.model.report import Assessment
from poollint.model.units import figure
from poollint.model.working import term_name
from poollint.model.workload import Traffic


class Total(NamedTuple):
    """A database's peak against its limit."""

    peak: float
    usable: float | None  # None if unknown
    is_complete: bool
    assumptions: int
    unknowns: int
    terms: dict[str, str]  # each one's figure, by name

    @staticmethod
    def of(load: Load, database: Database) -> Total:
        demand, usable = load.demand(database), database.usable
        return Total(
            demand.value,
            None if usable.unknowns else usable.value,
            load.is_complete(database),
            len(demand.assumptions + usable.assumptions),
            len(demand.unknowns + usable.unknowns),
            {term_name(term): figure(term.connections) for term in load.terms(database)},
        )


class Standing(NamedTuple):
    """As much of one environment's assessment as is compared."""

    environment: str
    findings: list[Finding]
    totals: dict[str, Total]
    traffic: dict[str, set[str]]  # what is known of it, for each workload with a pool
    defined: set[str]  # every workload, with a pool or not
    running: dict[tuple[str, str], Running]

    @staticmethod
    def of(assessment: Assessment) -> Standing:
        fleet = assessment.fleet
        totals = {each.name: Total.of(assessment.load, each) for each in fleet.databases}
        traffic = {each.id: _facts(each.traffic) for each in fleet.workloads}
        findings, pods = assessment.findings, running(fleet)
        return Standing(fleet.environment, findings, totals, traffic, fleet.defined, pods)


class Shift(NamedTuple):
    """A database whose total or limit changed. A side is None where it does not exist."""

    environment: str
    name: str
    before: Total | None
    after: Total | None


@dataclass(slots=True)
class Comparison:
    """Each finding is the later one, except in `fixed` and `unseen`."""

    new: list[Finding] = field(default_factory=list)
    worse: list[Finding] = field(default_factory=list)
    unchanged: list[Finding] = field(default_factory=list)
    better: list[Finding] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)
    # Gone or smaller only because something can no longer be read, which is no fix.
    unseen: list[Finding] = field(default_factory=list)
    shifts: list[Shift] = field(default_factory=list)
    unjudged: list[str] = field(default_factory=list)  # what it edits that is not read in full
    failure: str = ""  # why some of the earlier side could not be checked

    @property
    def regressions(self) -> list[Finding]:
        return self.new + self.worse

    @property
    def present(self) -> dict[str, list[Finding]]:
        """The findings that still stand, by what the change did to them, gravest first."""
        return {name: getattr(self, name) for name in ("new", "worse", "better", "unchanged")}


def compare(before: Sequence[Assessment], after: Sequence[Assessment]) -> Comparison:
    return compare_standings(list(map(Standing.of, before)), list(map(Standing.of, after)))


def compare_standings(before: Sequence[Standing], after: Sequence[Standing]) -> Comparison:
    """Each finding in the result is of one environment."""
    comparison = Comparison()
    standing = set()
    for was, now in _successions(before, after):
        standing |= _compare_one(comparison, was, now)
    # Where an environment was split, a finding is gone only if it is gone from every part.
    for gone in (comparison.fixed, comparison.unseen):
        gone[:] = [each for each in gone if id(each) not in standing]
    return comparison


def rollout_overloads(
    before: Sequence[Standing],
    after: Sequence[Standing],
    fleets: Sequence[Fleet],
    check: Callable[[Fleet], list[Finding]],
) -> Iterator[Finding]:
    """What a change does only until it has rolled out. `fleets` are those of `after`."""
    by_name = {fleet.environment: fleet for fleet in fleets}
    for was, now in _successions(before, after):
        if now.environment in by_name and was.running != now.running:
            rollout = stages(was.running, by_name[now.environment])
            yield from while_rolling(was.findings, now.findings, rollout, check)


def while_rolling(
    before: list[Finding],
    settled: list[Finding],
    rollout: Stages,
    check: Callable[[Fleet], list[Finding]],
) -> Iterator[Finding]:
    """The findings that are new or worse while old pods run, and that are milder afterwards."""
    if not rollout.causes:
        return
    lasting = {each.identity: each.severity for each in regressions(before, settled)}
    for finding in regressions(before, check(rollout.rolling)):
        if finding.severity > lasting.get(finding.identity, -1):
            message = f"{finding.message}, while {' and '.join(rollout.causes[:3])}"
            steps = [Remedy(text) for text in dict.fromkeys(rollout.steps)]
            yield replace(finding, message=message, remedies=steps or finding.remedies)


def regressions(before: list[Finding], after: list[Finding]) -> list[Finding]:
    pairs = _paired(before, after)
    return [now for was, now in pairs if now and (not was or _weight(now) > _weight(was))]


def _successions(
    before: Sequence[Standing], after: Sequence[Standing]
) -> Iterator[tuple[Standing, Standing]]:
    earlier = {each.environment: each for each in before}
    gone = sorted(earlier.keys() - {each.environment for each in after})
    succeeded = set()
    for now in after:
        name = now.environment
        if name not in earlier and gone:
            # A moved directory renames its environment, and a first overlay splits one.
            name = max((_likeness(earlier[each], now), each) for each in gone)[1]
            succeeded.add(name)
        yield earlier.get(name) or _empty(name), now
    yield from ((earlier[name], _empty(name)) for name in gone if name not in succeeded)


def _empty(environment: str) -> Standing:
    return Standing(environment, [], {}, {}, set(), {})


def _likeness(was: Standing, now: Standing) -> tuple[int, int]:
    shared = was.totals.keys() & now.totals.keys()
    return len(shared), sum(was.totals[name] == now.totals[name] for name in shared)


def _compare_one(comparison: Comparison, before: Standing, after: Standing) -> set[int]:
    """Returns the ids of the earlier findings that are seen to stand."""
    # Deleting a declaration silences the rules that need it.
    blind = {name for name, now in after.traffic.items() if before.traffic.get(name, now) - now}
    for database in sorted(before.totals.keys() | after.totals.keys()):
        was, now = before.totals.get(database), after.totals.get(database)
        if _figures(was) != _figures(now):
            comparison.shifts.append(Shift(after.environment, database, was, now))
        if was and now and now.assumptions + now.unknowns > was.assumptions + was.unknowns:
            blind.add(database)

    pairs = _paired(before.findings, after.findings)
    appeared = [now for was, now in pairs if now and not was and now.rule in BLIND_SPOTS]
    blind.update(finding.subject for finding in appeared if finding.cause != UNUSED)
    # An unread file, or a client whose host or pool is lost from sight, could bear on any total.
    lost = (before.traffic.keys() - after.traffic.keys()) & after.defined
    all_blind = bool(lost) or any(finding.rule != UNRESOLVED for finding in appeared)
    standing = set()
    for earlier, later in pairs:
        if earlier is None:
            comparison.new += [later] if later else []
        elif later and _weight(later) >= _weight(earlier):
            same = _weight(later) == _weight(earlier)
            (comparison.unchanged if same else comparison.worse).append(later)
            standing.add(id(earlier))
        elif earlier.rule not in BLIND_SPOTS and (all_blind or earlier.subject in blind):
            comparison.unseen.append(earlier)
            comparison.unchanged += [later] if later else []
        elif later:
            comparison.better.append(later)
            standing.add(id(earlier))
        else:
            comparison.fixed.append(earlier)
    return standing


def _paired(
    before: list[Finding], after: list[Finding]
) -> list[tuple[Finding | None, Finding | None]]:
    """The closest likeness first, and among equals the worst with the worst."""
    pairs: list[tuple[Finding | None, Finding | None]] = []
    for key in _LIKENESSES:
        waiting: dict[Hashable, list[Finding]] = defaultdict(list)
        for finding in sorted(before, key=_weight):
            waiting[key(finding)].append(finding)
        unmatched = []
        for finding in sorted(after, key=_weight, reverse=True):
            if matches := waiting[key(finding)]:
                pairs.append((matches.pop(), finding))
            else:
                unmatched.append(finding)
        before, after = [finding for left in waiting.values() for finding in left], unmatched
    return [*pairs, *((None, each) for each in after), *((each, None) for each in before)]


def _whatever_its_path(finding: Finding) -> Hashable:
    """A finding about a file or a chart is still the same one after that is moved."""
    subject = finding.subject
    paths = [label.origin.path or "" for label in finding.labels]
    if not any(f"{path}/".startswith(f"{subject}/") for path in paths):
        return finding.identity
    return finding.rule, *(text.replace(subject, "") for text in (finding.aspect, finding.message))


_LIKENESSES: tuple[Callable[[Finding], Hashable], ...] = (
    lambda finding: (finding.identity, finding.message),
    lambda finding: finding.identity,
    _whatever_its_path,
)


def _facts(traffic: Traffic) -> set[str]:
    return {name for name in ("classes", "hold_time", "request_budget") if getattr(traffic, name)}


def _weight(finding: Finding) -> tuple[int, float]:
    return finding.severity, finding.excess


def _figures(total: Total | None) -> tuple[float, float | None, bool] | None:
    return total and (total.peak, total.usable, bool(total.unknowns))
