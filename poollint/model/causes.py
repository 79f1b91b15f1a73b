"""What poollint could not do is said once for each cause, however many inputs it holds for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from poollint.model.finding import Finding, Label, Trouble


def by_cause(findings: Iterable[Finding]) -> list[Finding]:
    """Each group stands where its first member did, and keeps its members."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        key = (finding.rule, finding.cause, finding.severity) if finding.cause else id(finding)
        groups[key].append(finding)
    return [_together(group) if group[1:] else group[0] for group in groups.values()]


def one_by_one(findings: Iterable[Finding]) -> list[Finding]:
    return [member for finding in findings for member in finding.members or [finding]]


def _particular(finding: Finding) -> str:
    """What its message adds to its cause and its place."""
    detail = finding.message.partition(": ")[2]
    is_named = finding.subject == finding.labels[0].origin.path
    return ": ".join(
        filter(None, [finding.subject * (not is_named), detail * (detail != finding.cause)])
    )


def _together(group: list[Finding]) -> Finding:
    group.sort(key=lambda each: bool(each.assumptions))  # first, those that may reach a database
    first = group[0]
    things = {(each.subject, each.aspect) for each in group}
    places = {each.labels[0].origin: _particular(each) for each in group if each.labels}
    is_unread = first.rule == Trouble.NOT_CHECKED.value
    lead = "inputs were not checked in full" if is_unread else "workloads are not counted"
    shared = [each for each in first.remedies if all(each in other.remedies for other in group)]
    return replace(
        first,
        subject="inputs" if is_unread else "workloads",
        aspect=first.cause,
        message=f"{len(things)} {lead}: {first.cause}" if len(things) > 1 else first.message,
        labels=[Label(*place) for place in places.items()],
        remedies=shared or first.remedies,
        environments=tuple(dict.fromkeys(name for each in group for name in each.environments)),
        members=tuple(group),
    )
