"""Aligned columns for a terminal."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from click import style

from poollint.reports.safe import printable


def columns(
    heading: Sequence[str], rows: Sequence[Sequence[str]], figures: Collection[int]
) -> Iterator[str]:
    """The columns numbered in `figures` are aligned to the right."""
    cells = [[printable(cell) for cell in row] for row in (heading, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        aligned = (
            cell.rjust(widths[at]) if at in figures else cell.ljust(widths[at])
            for at, cell in enumerate(row)
        )
        line = f"  {'  '.join(aligned)}".rstrip()
        yield style(line, dim=True) if row is cells[0] else line


def title(text: str, colour: str | None = None) -> str:
    return style(printable(text), fg=colour, bold=True)


def note(text: str) -> str:
    return style(printable(f"note: {text}"), dim=True)
