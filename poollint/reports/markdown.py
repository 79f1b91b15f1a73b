"""The pull request comment: what changed for each database, then why that is a problem."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar
from urllib.parse import quote

from poollint.model.comparison import Shift
from poollint.model.finding import Finding
from poollint.model.quantity import UNLIMITED
from poollint.model.units import count
from poollint.reports import change
from poollint.reports.change import counted, listed
from poollint.reports.marks import Mark, headline, marks, working
from poollint.reports.markup import block, code, prose
from poollint.reports.summary import caveat, database_line
from poollint.reports.view import View

T = TypeVar("T")
MAX_BYTES = 60_000  # GitHub refuses more than 65,536 characters
_IN_FULL = 5
_DATABASES_SHOWN = 10
_MARKS_SHOWN = 6


def render(view: View, limit: int = MAX_BYTES) -> str:
    return _Comment(view, limit).text()


class _Comment:
    def __init__(self, view: View, limit: int) -> None:
        self._view, self._limit = view, limit
        self._verdicts = change.verdicts(view.comparison)

    def text(self) -> str:
        """Each part has a share of the limit, so that no part can crowd out another."""
        view, comparison = self._view, self._view.comparison
        charged = listed(view.charged, view.verbose)
        in_full = self._fitting(charged[:_IN_FULL], self._in_full, 0.35)
        rest = charged[len(in_full) :]
        parts = [self._title(), *self._databases(), *in_full]
        parts += self._folded(f"{count(len(rest))} more", rest, self._in_brief, 0.2)
        if comparison:
            fixed = listed(comparison.fixed, view.verbose)
            old = listed(comparison.better + comparison.unchanged, view.verbose)
            title = f"{count(len(fixed))} fixed"
            parts += self._folded(title, fixed, self._gone, 0.08, is_open=len(fixed) <= _IN_FULL)
            parts += self._folded(f"{counted(old)} already there", old, self._in_brief, 0.15)
        remarks = list(change.notes(view.report, comparison))
        parts += self._folded("Not checked", remarks, lambda note: f"- {prose(note)}", 0.05)
        return "\n\n".join(parts) + "\n"

    def _title(self) -> str:
        found = counted(listed(self._view.charged))
        if self._view.comparison:
            return f"### poollint: {change.headline(self._view.comparison)}"
        return f"### poollint: {found or 'no errors or warnings'}{caveat(self._view.report)}"

    def _databases(self) -> Iterator[str]:
        view = self._view
        if view.comparison:
            lines = list(map(self._shift, change.shifts(view.comparison)))
        else:
            lines = [
                f"- {code(database_line(each.load, database))}{self._in(each.fleet.environment)}"
                for each in view.report.assessments
                for database, clients in each.fleet.databases.items()
                if clients
            ]
        if first := self._fitting(lines[:_DATABASES_SHOWN], str, 0.06):
            yield "\n".join(first)
        rest = lines[len(first) :]
        yield from self._folded(f"{count(len(rest))} more databases", rest, str, 0.05)

    def _shift(self, shift: Shift) -> str:
        line, now = f"- {code(change.shift_line(shift))}{self._in(shift.environment)}", shift.after
        if now and now.usable is not None:
            about = "about " if now.assumptions else ""
            if over := change.excess(now):
                line += f" **{about}{count(over)} over**" if over < UNLIMITED else " **no bound**"
            elif now.is_complete:
                line += f" {about}{count(now.usable - now.peak)} to spare"
        causes = ", ".join(map(code, change.moves(shift)))
        return f"{line}, from {causes}" if causes else line

    def _in(self, environment: str) -> str:
        return f" ({code(environment)})" if self._view.names_environments else ""

    def _in_full(self, finding: Finding) -> str:
        places = list(islice(marks(finding, self._view), _MARKS_SHOWN))
        parts = [
            f"#### {self._tag(finding)}",
            prose(headline(finding, self._view)),
            "\n".join(f"- {_link(mark)} {prose(mark.label)}".rstrip() for mark in places),
            block(working(finding)) if finding.working else "",
            *(f"**Assumed:** {prose(why)}" for why in finding.assumptions[:_MARKS_SHOWN]),
            "\\\n".join(
                f"**{'Or' if at else 'Fix'}:** {prose(remedy.text)}"
                for at, remedy in enumerate(finding.remedies)
            ),
        ]
        return "\n\n".join(filter(None, parts))

    def _in_brief(self, finding: Finding) -> str:
        mark = next(marks(finding, self._view), None)
        line = f"- {self._tag(finding)}: {prose(headline(finding, self._view))}"
        return f"{line} ({_link(mark)})" if mark else line

    def _gone(self, finding: Finding) -> str:
        return f"- {code(finding.rule)}: {prose(headline(finding, self._view))}"

    def _tag(self, finding: Finding) -> str:
        verdict = self._verdicts.get(id(finding), "unchanged")
        kind = f"{verdict} {finding.severity.label}".removeprefix("unchanged ")
        return f"{kind.capitalize()} {code(finding.rule)}"

    def _folded(
        self,
        title: str,
        items: Sequence[T],
        written: Callable[[T], str],
        share: float,
        *,
        is_open: bool = False,
    ) -> Iterator[str]:
        if items:
            lines = self._fitting(items, written, share)
            if left := len(items) - len(lines):
                lines.append(f"- and {count(left)} more, which `poollint check --verbose` lists")
            opening = f"<details{' open' * is_open}><summary>{title}</summary>"
            yield "\n".join([opening, "", *lines, "", "</details>"])

    def _fitting(self, items: Sequence[T], written: Callable[[T], str], share: float) -> list[str]:
        parts, room = [], self._limit * share
        for part in map(written, items):
            room -= len(part.encode()) + 2
            if room < 0:
                break
            parts.append(part)
        return parts


def _link(mark: Mark) -> str:
    name, anchor = (f"{mark.path}:{mark.line}", f"#L{mark.line}") if mark.line else (mark.path, "")
    return f"[{code(name)}]({_files_url()}{quote(mark.path)}{anchor})"


def _files_url() -> str:
    """Where the forge shows the commit that CI checked out. Elsewhere, links are relative."""
    for template in (
        "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/blob/{GITHUB_SHA}/",
        "{CI_PROJECT_URL}/-/blob/{CI_COMMIT_SHA}/",
    ):
        with suppress(KeyError):
            return quote(template.format_map(os.environ), safe=":/")
    return ""
