"""A module's syntax tree, and the place of each node in it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Callable
from importlib.util import decode_source

from poollint.model.finding import InputError
from poollint.model.origin import Origin

MAX_SOURCE_BYTES = 2_000_000
_MAX_REPAIRS = 40


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _requoted(field: re.Match[str]) -> str:
    return field[0].translate({ord('"'): "'", ord("'"): '"'})


# Syntax from after Python 3.11, with an older form of the same length where columns matter.
_NEWER_SYNTAX: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"^(\s*)type (\w+)(\[[^=]*\])?", lambda m: m[1] + m[2].ljust(len(m[0]) - len(m[1]))),
    (r"(?<=\w)\[(?:[^\[\]]|\[[^\[\]]*\])*\](?=[(:])", _blank),
    (r"^(\s*except\*? )([\w., ]+):", r"\1(\2):"),
    (r"""\bt(?=["'])""", "f"),
    (r"""\{[^{}\n]*["'][^{}\n]*\}""", _requoted),
    (r"""\{[^{}\n]*["'\\][^{}\n]*\}""", lambda m: "{..." + " " * (len(m[0]) - 5) + "}"),
)


class Source:
    def __init__(self, data: bytes, origin: Origin) -> None:
        self.origin = origin
        self.size = len(data)
        if self.size > MAX_SOURCE_BYTES:
            raise InputError(f"it is over the limit of {MAX_SOURCE_BYTES:,} bytes", origin)
        try:
            self.text = decode_source(data)
            self._lines = self.text.split("\n")
            self.tree = self._parse(list(self._lines))
        except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError) as error:
            place = origin.at(getattr(error, "lineno", None) or 1, 1, 1)
            raise InputError("it does not parse as Python", place) from None

    def _parse(self, lines: list[str]) -> ast.Module:
        with warnings.catch_warnings(action="ignore"):
            for _ in range(_MAX_REPAIRS):
                try:
                    return ast.parse("\n".join(lines))
                except SyntaxError as error:
                    number = min(error.lineno or 1, len(lines)) - 1
                    repairs = (re.sub(*rule, lines[number][:2000]) for rule in _NEWER_SYNTAX)
                    repaired = next(
                        (line for line in repairs if line != lines[number][:2000]), None
                    )
                    if repaired is None:
                        raise
                    lines[number] = repaired
            return ast.parse("\n".join(lines))

    def lines_of(self, node: ast.expr | ast.stmt) -> str:
        return "\n".join(self._lines[node.lineno - 1 : node.end_lineno])

    def place(self, node: ast.expr | ast.stmt, inset: int = 0) -> Origin:
        """The node's part of its first line, less `inset` characters at each end."""
        line = self._lines[min(node.lineno, len(self._lines)) - 1]
        start = node.col_offset
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        if not line.isascii():
            # Python counts columns in bytes of UTF-8.
            start, end = (len(line.encode()[:n].decode(errors="ignore")) for n in (start, end))
        width = (end or len(line)) - start
        return self.origin.at(node.lineno, start + inset + 1, max(width - 2 * inset, 1))
