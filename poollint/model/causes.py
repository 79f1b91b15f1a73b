"""Findings that say one thing are reported as one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from poollint.model.finding import (
    BLIND_SPOTS,
    GUESSED,
    LIMIT_UNKNOWN,
    UNUSED,
    Finding,
    Label,
    Remedy,
    Trouble,
)

_IN_CLUSTER = "in the cluster "
_NAMED = 3
_LEADS = {  # by cause, or else by rule
    GUESSED: "workloads are counted by a guess",
    UNUSED: "databases were not checked",
    LIMIT_UNKNOWN: "databases were not checked",
    Trouble.NOT_CHECKED.value: "inputs were not checked in full",
}


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Worst first, and once where several environments have the very same finding."""
    by_text: dict[tuple[object, ...], Finding] = {}
    for finding in findings:
        key = (
            finding.identity,
            finding.message,
            finding.severity,
            *(r.text for r in finding.remedies if not finding.is_shared),
            *(row[:4] for row in finding.working if not finding.is_shared),
        )
        if same := by_text.get(key):
            names = tuple(dict.fromkeys(same.environments + finding.environments))
            by_text[key] = replace(same, environments=names, labels=same.labels + finding.labels)
            if finding.is_shared:
                by_text[key].remedies = _of_both(same, finding)
        else:
            by_text[key] = finding
    return worst_first(by_text.values())


def _of_both(earlier: Finding, later: Finding) -> list[Remedy]:
    """Each remedy for a shared server is worked out in one cluster, and is enough by itself."""

    def placed(finding: Finding, other: Finding) -> Iterator[Remedy]:
        for each in finding.remedies:
            is_common = each in other.remedies or each.text.startswith(_IN_CLUSTER)
            where = "" if is_common else f"{_IN_CLUSTER}{finding.environments[0]}, "
            yield each._replace(text=where + each.text)

    return list(dict.fromkeys((*placed(earlier, later), *placed(later, earlier))))


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (-each.severity, each.identity, each.message))


def by_cause(findings: Iterable[Finding]) -> list[Finding]:
    """What poollint could not do is said once for each cause, where the first such finding was."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in findings:
        own = finding.identity if finding.rule in BLIND_SPOTS else id(finding)
        groups[finding.rule, finding.cause or own, finding.severity].append(finding)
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


def _named(group: list[Finding]) -> str:
    names = list(dict.fromkeys(each.subject for each in group))
    if len(names) == 1:  # the dependencies of one chart, say
        names = list(dict.fromkeys(each.aspect or each.subject for each in group))
    more = f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
    return ", ".join(names[:_NAMED]) + more


def _together(group: list[Finding]) -> Finding:
    # First, those that may reach a database.
    group.sort(key=lambda each: (bool(each.assumptions), -each.weight))
    first = group[0]
    names = tuple(dict.fromkeys(name for each in group for name in each.environments))
    is_unread = first.rule == Trouble.NOT_CHECKED.value
    things = {(each.subject, each.aspect * is_unread) for each in group}
    if len(things) == 1 and not is_unread:
        labels = [label for each in group for label in each.labels]
        return replace(first, labels=labels, environments=names, members=tuple(group))
    places = (Label(each.labels[0].origin, _particular(each)) for each in group if each.labels)
    lead = _LEADS.get(first.cause) or _LEADS.get(first.rule, "workloads are not counted in full")
    message = f"{len(things)} {lead}, each because {first.cause}: {_named(group)}"
    shared = [each for each in first.remedies if all(each in other.remedies for other in group)]
    return replace(
        first,
        subject=lead.split()[0],
        aspect=first.cause,
        message=message if len(things) > 1 else first.message,
        labels=list(dict.fromkeys(places)),
        working=[],
        remedies=shared or first.remedies,
        environments=names,
        members=tuple(group),
    )
