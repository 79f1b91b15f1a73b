"""SQL in code that a limit kept from being evaluated."""

import ast
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from poollint.model.finding import InputError
from poollint.model.pool import SessionUse
from poollint.model.text import HOLE, Text
from poollint.parsing.sql import session_uses
from poollint.readers.clients.python.source.project import Project
from poollint.readers.clients.python.source.syntax import Source

# Capitals tell a statement from a message that starts with "Set".
_STATEMENTS = ("SET", "LISTEN", "PREPARE", "TEMP", "TEMPORARY", "HOLD")
_FUNCTIONS = ("advisory_lock", "set_config")
_SQL = re.compile(rf"\b(?:{'|'.join(_STATEMENTS)})\s|{'|'.join(_FUNCTIONS)}")
_MAX_PLACES = 2000  # in one module
_WHY = "the application, which is too large to follow in full, runs this SQL"


def uses_written_in(project: Project, locations: Iterable[str]) -> Iterator[SessionUse]:
    for location in sorted(locations):
        if (path := project.file(location)) and _lines_with_sql(project.text(location)):
            with suppress(InputError):
                for sql in _strings(project.source(path)):
                    yield from session_uses(sql)


@lru_cache(maxsize=8192)
def _lines_with_sql(text: str) -> list[int]:
    # A search for each word is far quicker than one for them all.
    words = (word for word in (*_STATEMENTS, *_FUNCTIONS) if word in text)
    found = (match for word in words for match in re.finditer(word, text))
    starts = [each.start() for each in found if _SQL.match(text, each.start())][:_MAX_PLACES]
    return sorted(text.count("\n", 0, start) + 1 for start in starts)


@lru_cache(maxsize=1024)
def _strings(source: Source) -> list[Text]:
    found = []
    pending: list[ast.AST] = [source.tree]
    lines = _lines_with_sql(source.text)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            first = bisect_left(lines, node.lineno)
            if first == len(lines) or lines[first] > (node.end_lineno or 0):
                continue
        if isinstance(node, ast.Constant | ast.JoinedStr):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node]
            text = "".join(str(p.value) if isinstance(p, ast.Constant) else HOLE for p in parts)
            if _SQL.search(text):
                found.append(Text(text, source.place(node), assumed=_WHY))
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            pending += ast.iter_child_nodes(node)
    return found
