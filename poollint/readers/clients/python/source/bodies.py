"""Parses a module without the bodies of its functions, most of which are never called.

The bodies are found by their indentation. What that misjudges does not parse, or leaves a
function that is not where it was expected, and the module is then parsed whole.
"""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

_FUNCTION = re.compile(
    r"(\n( *+)(?:async )?def (?:.*:|.*+\n(?:\2 .*+\n)*+\2\).*:))"
    r"((?:\n(?: *+(?:#.*+)?\n)*+\2 ++[^#\s].*+)++)"
)
_BLOCKS = ("body", "orelse", "handlers", "finalbody")
UNPARSABLE = (SyntaxError, ValueError, LookupError, RecursionError, MemoryError)


class _Unparsed:
    parse: Callable[[], ast.Module]

    @cached_property
    def body(self) -> Any:
        """Empty if it does not parse."""
        with suppress(*UNPARSABLE):
            return getattr(self.parse().body[0], "body", [])
        return []


class Function(ast.FunctionDef, _Unparsed):
    pass


class Coroutine(ast.AsyncFunctionDef, _Unparsed):
    pass


def without_bodies(text: str, parse: Callable[[str], ast.Module]) -> ast.Module:
    bodies: dict[int, tuple[int, str]] = {}  # by last line: the header's last line, and the text
    line = position = 0

    def cut(match: re.Match[str]) -> str:
        nonlocal line, position
        header, indent, body = match.groups()
        if body.count('"""') % 2 or body.count("'''") % 2 or body.endswith("\\"):
            return match[0]
        line, position = line + text.count("\n", position, match.end(1)), match.end(1)
        bodies[line + 1 + (length := body.count("\n"))] = line, body
        return header + "\n" * length + indent + " pass"

    def parse_body(above: int, body: str) -> ast.Module:
        return parse("\n" * above + f"def _():{body}\n")

    with suppress(*UNPARSABLE):
        tree = ast.parse(_FUNCTION.sub(cut, text))
        pending: list[Any] = [*tree.body]
        for node in pending:
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            if is_function and node.body[0].lineno == node.end_lineno in bodies:
                del node.body
                node.__class__ = Function if type(node) is ast.FunctionDef else Coroutine
                node.parse = partial(parse_body, *bodies.pop(node.end_lineno))
            elif hasattr(node, "body"):
                pending += (each for name in _BLOCKS for each in getattr(node, name, ()))
        if not bodies:
            return tree
    return parse(text)
