"""Judge the working tree against a git revision."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection

from poollint import rules
from poollint.model.causes import by_cause, merged, one_by_one, worst_first
from poollint.model.comparison import Comparison, compare_standings, rollout_overloads
from poollint.model.finding import GUESSED, LIMIT_UNKNOWN, UNRESOLVED, Finding, Severity, Trouble
from poollint.model.report import Report
from poollint.readers.declarations.suppressions import Suppressions
from poollint.review.baseline import Base, Baseline, check_base, standings
from poollint.review.blind_spots import Sight
from poollint.review.touched import Touched
from poollint.sources.cache import wait_on_miss
from poollint.sources.places import Locator

__all__ = ["Base", "reviewer"]


@contextmanager
def reviewer(base: Base) -> Iterator[Callable[[Report, Locator], Comparison]]:
    """Checks the base in a process of its own, while the caller checks the working tree."""
    ours, theirs = multiprocessing.Pipe()
    beside = multiprocessing.Process(target=_check_beside, args=(base, ours, theirs))
    with theirs:
        beside.start()

    def review(report: Report, locator: Locator) -> Comparison:
        ours.send_bytes(b"the working tree is checked")
        if isinstance(baseline := ours.recv(), Exception):
            raise baseline
        return _review(base, baseline, report, locator)

    try:
        with ours:
            yield review
    finally:
        beside.join()


def _check_beside(base: Base, other: Connection, pipe: Connection) -> None:
    other.close()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # What the change leaves alone is then rendered once, and not once for each side.
    wait_on_miss(partial(pipe.poll, None))
    try:
        answer: Baseline | Exception = check_base(base)
    except Exception as error:
        answer = error
    with suppress(OSError, EOFError):  # the caller has failed
        pipe.send(answer)
        pipe.recv_bytes()


def _review(base: Base, baseline: Baseline, report: Report, locator: Locator) -> Comparison:
    """The report's own findings, sorted by what the change did. Regressions lead with its lines."""
    now = standings(report)
    comparison = compare_standings(baseline.standings, now)
    verdicts = {
        (each.identity, each.message, each.environments[0]): verdict
        for verdict, findings in comparison.present.items()
        for each in findings
    }
    result = Comparison(
        fixed=merged(comparison.fixed),
        unseen=merged(comparison.unseen),
        shifts=comparison.shifts,
        failure=baseline.failure,
    )
    if only_there := sorted(baseline.unpulled - base.tree.pulled.wanted.keys()):
        result.failure += "; " * bool(result.failure)
        result.failure += f"it names {only_there[0]}, which `poollint pull --base` would bring"
    touched = Touched(base.changes, base.tree, locator, report, baseline.connections)
    judged, was, sight = [], baseline.sight, Sight.of(report)
    blinded = {
        environment
        for environment, _, before, after in comparison.shifts
        if before and before.usable is not None and not (after and after.usable is not None)
    }
    for finding in one_by_one(report.findings):
        found = {verdicts[finding.identity, finding.message, e] for e in finding.environments}
        verdict = next(name for name in result.present if name in found)
        is_unread = finding.rule == Trouble.NOT_CHECKED.value
        is_limit = finding.rule == LIMIT_UNKNOWN
        is_uncounted = finding.rule == UNRESOLVED and finding.cause != GUESSED
        if verdict == "unchanged" and (is_unread or is_uncounted):
            # Nobody can say what an edit does to something that cannot be read.
            if was.is_edited(finding, sight) or (is_unread and touched.reaches(finding)):
                result.unjudged.append(finding.subject)
                verdict = "worse" if is_unread else verdict
        elif is_unread and was.is_lost(finding, sight, base.tree):
            level = base.config.rules.get(finding.rule) or Severity.ERROR
            finding = replace(finding, severity=level, assumptions=(), cause="")
        elif verdict == "new" and is_limit and blinded & {*finding.environments}:
            # However small the peak, a limit that was known is now lost.
            level = base.config.rules.get(finding.rule) or Severity.WARNING
            finding = replace(finding, severity=level)
        judged.append((verdict, finding))
    suppressions = Suppressions(base.tree, locator)
    check = partial(rules.run, config=base.config)
    passing = rollout_overloads(baseline.standings, now, report.active, check)
    judged += (("new", each) for each in merged(passing) if not suppressions.covers(each))

    def led(verdict: str, finding: Finding) -> tuple[str, Finding]:
        is_charged = verdict in ("new", "worse") and finding.severity > Severity.INFO
        return verdict, touched.leading(finding) if is_charged else finding

    for verdict, finding in locator.batched(lambda: [led(*each) for each in judged]):
        result.present[verdict].append(finding)
    for findings in result.present.values():
        findings[:] = by_cause(findings)
    report.findings = worst_first(each for found in result.present.values() for each in found)
    return result
