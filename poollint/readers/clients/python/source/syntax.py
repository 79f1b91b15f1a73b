"""A module's syntax tree, and the place of each node in it."""

import ast
import warnings
from functools import cache
from importlib.util import decode_source

from poollint.model.finding import InputError
from poollint.model.origin import Origin
from poollint.readers.clients.python.source.bodies import UNPARSABLE, without_bodies

MAX_SOURCE_BYTES = 2_000_000
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


class Source:
    def __init__(self, data: bytes, origin: Origin, is_lazy: bool = False) -> None:
        self.origin = origin
        self.size = len(data)
        self.yields_many = cache(self._yields_many)
        if self.size > MAX_SOURCE_BYTES:
            raise InputError(f"it is over the limit of {MAX_SOURCE_BYTES:,} bytes", origin)
        try:
            self.text = decode_source(data)
            self._lines = self.text.split("\n")
            with warnings.catch_warnings(action="ignore"):
                self.tree = without_bodies(self.text, _parse) if is_lazy else _parse(self.text)
        except UNPARSABLE as error:
            place = origin.at(getattr(error, "lineno", None) or 1, 1, 1)
            raise InputError("it does not parse as Python", place) from None

    def lines_of(self, node: ast.expr | ast.stmt) -> str:
        return "\n".join(self._lines[node.lineno - 1 : node.end_lineno])

    def _yields_many(self, function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> bool:
        """Whether it is a generator of items, and not one that sets up, yields and cleans up."""
        if "yield" not in self.lines_of(function):
            return False
        pending: list[tuple[ast.AST, bool]] = [(function, False)]
        while pending:
            node, repeats = pending.pop()
            if isinstance(node, ast.YieldFrom) or (repeats and isinstance(node, ast.Yield)):
                return True
            if node is function or not isinstance(node, _SCOPES):
                inner = list(ast.iter_child_nodes(node))
                yields = [one for one in inner if isinstance(getattr(one, "value", 0), ast.Yield)]
                repeats |= isinstance(node, ast.For | ast.AsyncFor | ast.While)
                repeats |= any(not isinstance(each, ast.Expr) for each in yields)
                repeats |= len(yields) > 1 and not isinstance(node, ast.If)
                pending += [(each, repeats) for each in inner]
        return False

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


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(text)
        except SyntaxError:
            from poollint.readers.clients.python.source import newer_syntax

            return newer_syntax.parse(text.encode())
