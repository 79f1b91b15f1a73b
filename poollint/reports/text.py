"""Diagnostics for a terminal. Colour is added here, and removed by click where it is not wanted."""

from collections.abc import Iterator
from itertools import islice

from click import style

from poollint.model.finding import BLIND_SPOTS, Finding, Label, Severity, Trouble
from poollint.reports import account
from poollint.reports.provenance import provenance
from poollint.reports.safe import excerpt, printable
from poollint.reports.summary import database_table, gaps, some, tally
from poollint.reports.tables import folded, note, table
from poollint.reports.view import View
from poollint.sources.places import Locator, Place

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "cyan"}
_DATABASES_SHOWN = 10
_PLACES_SHOWN = 3
_IN_FULL = 3  # warnings of one kind
_WARNING_LINES, _BRIEF_LINES = 44, 4


def render(view: View) -> str:
    lines: list[str] = []
    if view.verbose:
        lines += (*map(printable, account.listing(view.report)), *provenance(view))
    warnings: dict[tuple[str, str], list[Finding]] = {}
    for finding in view.report.findings:
        if view.verbose or finding.severity is Severity.ERROR:
            lines += (*diagnostic(finding, view), "")
        elif finding.severity is Severity.WARNING:
            stands_alone = finding.rule == Trouble.NOT_CHECKED.value or _is_group(finding)
            warnings.setdefault((finding.rule, finding.cause * stands_alone), []).append(finding)
    lines += (*_on_one_screen(list(warnings.values()), view), *closing(view))
    return "\n".join(lines) + "\n"


def _is_group(finding: Finding) -> bool:
    return bool(finding.members) and finding.subject != finding.members[0].subject


def _on_one_screen(kinds: list[list[Finding]], view: View) -> Iterator[str]:
    """Each kind of warning in full while there is room, and else once, with its count."""
    kinds.sort(key=lambda kind: kind[0].rule in BLIND_SPOTS)
    room = _WARNING_LINES - _BRIEF_LINES * len(kinds)
    for kind in kinds:
        full: list[str] = []
        for finding in kind if len(kind) <= _IN_FULL else ():
            full += (*diagnostic(finding, view), "")
        if full and (len(full) - _BRIEF_LINES <= room or len(kinds) == len(kind) == 1):
            room -= len(full) - _BRIEF_LINES
            yield from full
        else:
            yield from _in_brief(kind, view)


def _in_brief(kind: list[Finding], view: View) -> Iterator[str]:
    first = max(kind, key=lambda each: (each.excess, each.weight, "prod" in each.environments))
    yield _title(first, view)
    places = (view.locator.place(label.origin) for label in first.labels if label.origin.document)
    where = [view.locator.describe(place) for place in islice(places, 1)]
    if others := [each.subject for each in kind if each is not first]:
        where.append(f"{len(others)} more like it (--verbose lists them): {some(others)}")
    elif _is_group(first):
        where = [some([each.subject for each in first.members])]
    if where:
        yield f"  {style('-->', fg='blue')} {printable('; '.join(where))}"
    yield from (_remark(2, "help", each.text) for each in first.remedies[:1])
    yield ""


def closing(view: View) -> Iterator[str]:
    report, verbose = view.report, view.verbose
    yield from map(printable, database_table(report, None if verbose else _DATABASES_SHOWN))
    if report.objects:
        yield f"checked {account.extent(report)}"
    yield from map(note, gaps(report))
    if step := account.next_step(report):
        yield f"{style('next', bold=True)}: {printable(step)}"
    yield style(tally(report, lists_info=verbose), bold=True)


def _title(finding: Finding, view: View) -> str:
    where = f" [{some(list(finding.environments))}]" if view.names_environments else ""
    colour = _COLOURS[finding.severity]
    title = style(f"{finding.severity.label}[{finding.rule}]", fg=colour, bold=True)
    return title + style(printable(f": {finding.message}{where}"), bold=True)


def _remark(gutter: int, kind: str, text: str) -> str:
    return f"{' ' * gutter} {style('=', fg='blue')} {style(kind, bold=True)}: {printable(text)}"


def diagnostic(finding: Finding, view: View) -> Iterator[str]:
    locator, verbose = view.locator, view.verbose
    yield _title(finding, view)
    most = _PLACES_SHOWN if _is_group(finding) and not verbose else None
    labels: dict[Place, Label] = {}
    for label in [each for each in finding.labels if each.origin.document][:most]:
        earlier = labels.setdefault(place := locator.place(label.origin), label)
        if label.text not in earlier.text:
            labels[place] = Label(label.origin, f"{earlier.text}; {label.text}".lstrip("; "))
    gutter = max([2, *(len(str(place.line or "")) for place in labels)])
    for position, (place, label) in enumerate(labels.items()):
        colour = _COLOURS[finding.severity] if position == 0 else ""
        yield from _snippet(label, place, locator, gutter, colour, not _is_group(finding))
    if most and (rest := len(finding.labels) - most) > 0:
        yield f"{' ' * gutter}{style(':::', fg='blue')} and {rest} more (--verbose lists them)"
    if finding.working:
        yield ""
        yield from table(finding.working if verbose else folded(finding.working), gutter + 1)
        yield ""
    notes = [("assumed", why) for why in finding.assumptions]
    notes += [
        ("help" if at == 0 else "  or", each.text) for at, each in enumerate(finding.remedies)
    ]
    for kind, text in (*notes, ("more", f"poollint explain {finding.rule}")):
        yield _remark(gutter, kind, text)


def _snippet(
    label: Label, place: Place, locator: Locator, gutter: int, colour: str, quotes: bool
) -> Iterator[str]:
    """`colour` is given for the primary place only."""
    margin = " " * gutter
    arrow = style("-->" if colour else ":::", fg="blue")
    heading = f"{margin}{arrow} {printable(locator.describe(place))}"
    shown = None
    if quotes and place.path and place.line and place.column and not place.secret:
        line = "".join(locator.lines(place.path)[place.line - 1 : place.line])
        shown = excerpt(line, place.column, place.width)
    if shown is None or not shown.text.strip(" …-:,;\"'"):
        yield f"{heading}  {printable(label.text)}".rstrip()
        return
    marks = f"{('^' if colour else '-') * max(1, shown.width)} {printable(label.text)}".rstrip()
    yield heading
    yield f"{style(f'{place.line:>{gutter}} |', fg='blue')} {shown.text}"
    yield style(f"{margin} | ", fg="blue") + " " * shown.start + style(marks, fg=colour or "blue")
