"""Diagnostics for a terminal. Colour is added here, and removed by click where it is not wanted."""

from __future__ import annotations

from collections.abc import Iterator

from click import style

from poollint.model.finding import Finding, Label, Row, Severity
from poollint.model.report import Report
from poollint.model.working import subtotal
from poollint.reports.provenance import provenance
from poollint.reports.safe import excerpt, printable
from poollint.reports.summary import database_line, gaps, some, tally
from poollint.sources.places import Locator, Place

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "cyan"}
_ROWS_SHOWN = 12


def render(report: Report, locator: Locator, *, verbose: bool = False) -> str:
    several = len(report.assessments) > 1
    lines = list(provenance(report, locator)) if verbose else []
    for finding in report.findings:
        if verbose or finding.severity > Severity.INFO:
            lines += diagnostic(finding, locator, names_environment=several, verbose=verbose)
            lines.append("")
    lines += closing(report, verbose=verbose)
    return "\n".join(lines) + "\n"


def closing(report: Report, *, verbose: bool = False) -> Iterator[str]:
    for assessment in report.assessments:
        fleet = assessment.fleet
        prefix = f"[{fleet.environment}] " if len(report.assessments) > 1 else ""
        for database in sorted(fleet.databases, key=lambda each: each.name):
            if fleet.databases[database] or database in fleet.strays:
                yield printable(prefix + database_line(assessment.load, database))
    yield from (style(printable(f"note: {gap}"), dim=True) for gap in gaps(report))
    yield style(tally(report, lists_info=verbose), bold=True)


def diagnostic(
    finding: Finding, locator: Locator, *, names_environment: bool = False, verbose: bool = False
) -> Iterator[str]:
    colour = _COLOURS[finding.severity]
    where = f" [{some(list(finding.environments))}]" if names_environment else ""
    title = style(f"{finding.severity.label}[{finding.rule}]", fg=colour, bold=True)
    yield title + style(printable(f": {finding.message}{where}"), bold=True)
    labels = [label for label in dict.fromkeys(finding.labels) if label.origin.document]
    places = [locator.place(label.origin) for label in labels]
    gutter = max([2, *(len(str(place.line or "")) for place in places)])
    for position, (label, place) in enumerate(zip(labels, places, strict=True)):
        yield from _snippet(label, place, locator, gutter, colour if position == 0 else "")
    if finding.working:
        yield ""
        yield from table(finding.working if verbose else folded(finding.working), gutter + 1)
        yield ""
    notes = [("assumed", why) for why in finding.assumptions]
    notes += [
        ("help" if at == 0 else "  or", each.text) for at, each in enumerate(finding.remedies)
    ]
    for kind, text in (*notes, ("more", f"poollint explain {finding.rule}")):
        yield f"{' ' * gutter} {style('=', fg='blue')} {style(kind, bold=True)}: {printable(text)}"


def _snippet(
    label: Label, place: Place, locator: Locator, gutter: int, colour: str
) -> Iterator[str]:
    """`colour` is given for the primary place only."""
    margin = " " * gutter
    arrow = style("-->" if colour else ":::", fg="blue")
    heading = f"{margin}{arrow} {printable(locator.describe(place))}"
    shown = None
    if place.path and place.line and place.column and not place.secret:
        line = "".join(locator.lines(place.path)[place.line - 1 : place.line])
        shown = excerpt(line, place.column, place.width)
    if shown is None:
        yield f"{heading}  {printable(label.text)}".rstrip()
        return
    marks = f"{('^' if colour else '-') * max(1, shown.width)} {printable(label.text)}".rstrip()
    yield heading
    yield f"{style(f'{place.line:>{gutter}} |', fg='blue')} {shown.text}"
    yield style(f"{margin} | ", fg="blue") + " " * shown.start + style(marks, fg=colour or "blue")


def table(rows: list[Row], indent: int) -> Iterator[str]:
    cells = [[printable(cell) for cell in row[:4]] for row in rows]
    name, formula, figure = (max(len(row[column]) for row in cells) for column in range(3))
    for row in cells:
        sign = "=" if row[1] else " "
        line = f"{row[0]:<{name}}  {row[1]:<{formula}} {sign} {row[2]:>{figure}}   {row[3]}"
        yield " " * indent + line.rstrip()


def folded(rows: list[Row]) -> list[Row]:
    """A long sum keeps its largest terms and its last two lines."""
    if len(rows) <= _ROWS_SHOWN:
        return rows
    rest = rows[_ROWS_SHOWN - 3 : -2]
    return [
        *rows[: _ROWS_SHOWN - 3],
        subtotal(f"{len(rest)} more", rest, "--verbose lists them"),
        *rows[-2:],
    ]
