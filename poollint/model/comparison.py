"""What a change does to a fleet. The webhook, --base and the PR comment all judge by this."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from poollint.model.database import Database
from poollint.model.finding import Finding, Trouble
from poollint.model.quantity import Quantity
from poollint.model.report import Assessment

_BLIND_SPOTS = ("value-unresolved", "database-limit-unknown", Trouble.NOT_CHECKED.value)


class Total(NamedTuple):
    database: Database
    demand: Quantity


class Shift(NamedTuple):
    """A database whose total or limit changed. A side is None where it does not exist."""

    environment: str
    name: str
    before: Total | None
    after: Total | None


@dataclass(slots=True)
class Comparison:
    """Each finding is of one environment, and is the later one, except in `fixed` and `unseen`."""

    new: list[Finding] = field(default_factory=list)
    worse: list[Finding] = field(default_factory=list)
    unchanged: list[Finding] = field(default_factory=list)
    better: list[Finding] = field(default_factory=list)
    fixed: list[Finding] = field(default_factory=list)
    # Gone or smaller only because something can no longer be read, which is no fix.
    unseen: list[Finding] = field(default_factory=list)
    shifts: list[Shift] = field(default_factory=list)

    @property
    def regressions(self) -> list[Finding]:
        return self.new + self.worse


def compare(before: Sequence[Assessment], after: Sequence[Assessment]) -> Comparison:
    comparison = Comparison()
    earlier = {each.fleet.environment: each for each in before}
    later = {each.fleet.environment: each for each in after}
    gone, added = earlier.keys() - later.keys(), later.keys() - earlier.keys()
    if len(gone) == len(added) == 1:
        # A moved directory renames its environment.
        earlier[added.pop()] = earlier.pop(gone.pop())
    for name in sorted(earlier.keys() | later.keys()):
        _compare_one(comparison, name, earlier.get(name), later.get(name))
    return comparison


def _compare_one(
    comparison: Comparison, name: str, before: Assessment | None, after: Assessment | None
) -> None:
    old, new = _totals(before), _totals(after)
    blind = set()
    for database in sorted(old.keys() | new.keys()):
        was, now = old.get(database), new.get(database)
        if _figures(was) != _figures(now):
            comparison.shifts.append(Shift(name, database, was, now))
        if was and now and _doubts(now) > _doubts(was):
            blind.add(database)

    pairs = _paired(before.findings if before else [], after.findings if after else [])
    appeared = [now for was, now in pairs if now and not was and now.rule in _BLIND_SPOTS]
    blind.update(finding.subject for finding in appeared)
    # An unread file, or a client whose host is lost, could bear on any total.
    all_blind = any(finding.rule != "value-unresolved" for finding in appeared)
    for earlier, later in pairs:
        if earlier is None:
            comparison.new += [later] if later else []
        elif later and _weight(later) >= _weight(earlier):
            same = _weight(later) == _weight(earlier)
            (comparison.unchanged if same else comparison.worse).append(later)
        elif earlier.rule not in _BLIND_SPOTS and (all_blind or earlier.subject in blind):
            comparison.unseen.append(earlier)
            comparison.unchanged += [later] if later else []
        elif later:
            comparison.better.append(later)
        else:
            comparison.fixed.append(earlier)


def _paired(
    before: Iterable[Finding], after: Iterable[Finding]
) -> list[tuple[Finding | None, Finding | None]]:
    waiting: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in sorted(before, key=_weight):
        waiting[_key(finding)].append(finding)
    pairs: list[tuple[Finding | None, Finding | None]] = []
    for finding in sorted(after, key=_weight, reverse=True):
        matches = waiting[_key(finding)]
        pairs.append((matches.pop() if matches else None, finding))
    return pairs + [(finding, None) for left in waiting.values() for finding in left]


def _key(finding: Finding) -> Hashable:
    """A finding about a file is still the same one after the file is renamed."""
    if any(label.origin.path == finding.subject for label in finding.labels):
        return finding.rule, finding.aspect, finding.message.replace(finding.subject, "")
    return finding.identity


def _weight(finding: Finding) -> tuple[int, float]:
    return finding.severity, finding.excess


def _totals(assessment: Assessment | None) -> dict[str, Total]:
    if assessment is None:
        return {}
    databases = assessment.fleet.databases
    return {each.name: Total(each, assessment.load.demand(each)) for each in databases}


def _figures(total: Total | None) -> tuple[float, float, bool] | None:
    return total and (total.demand.value, total.database.usable.value, bool(total.demand.unknowns))


def _doubts(total: Total) -> int:
    figures = total.demand, total.database.usable
    return sum(len(figure.unknowns) + len(figure.assumptions) for figure in figures)
