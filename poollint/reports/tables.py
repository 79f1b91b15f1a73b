"""Aligned columns for a terminal."""

from collections.abc import Collection, Iterator, Sequence

from click import style

from poollint.model.finding import Row
from poollint.model.working import subtotal
from poollint.reports.safe import printable

_ROWS_SHOWN = 12


def columns(
    heading: Sequence[str], rows: Sequence[Sequence[str]], figures: Collection[int]
) -> Iterator[str]:
    first, *rest = aligned([heading, *rows], figures)
    yield from (style(first, dim=True), *rest)


def aligned(rows: Sequence[Sequence[str]], figures: Collection[int]) -> Iterator[str]:
    """The columns numbered in `figures` are aligned to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.rjust(widths[at]) if at in figures else cell.ljust(widths[at])
            for at, cell in enumerate(row)
        )
        yield f"  {'  '.join(padded)}".rstrip()


def table(rows: list[Row], indent: int) -> Iterator[str]:
    """A finding's working."""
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
    first, rest = rows[: _ROWS_SHOWN - 3], rows[_ROWS_SHOWN - 3 : -2]
    return [*first, subtotal(f"{len(rest)} more", rest, "--verbose lists them"), *rows[-2:]]


def title(text: str, colour: str | None = None) -> str:
    return style(printable(text), fg=colour, bold=True)


def note(text: str) -> str:
    return style(printable(f"note: {text}"), dim=True)
