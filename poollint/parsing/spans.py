"""Parts of a text that keep their place in its file."""

import re

from poollint.model.origin import Origin
from poollint.model.text import HOLE, Text


def excerpt(text: Text, start: int, end: int | None = None, name: str = "") -> Text:
    """Part of a text, with its own place."""
    value = text.value[start:end]
    gaps = text.gaps if HOLE in value else ()
    return Text(value, _place(text, start, value), name, gaps, text.assumed, text.secret)


def past_closing(source: str, start: int) -> int:
    """The position after whatever closes the quote or bracket at `start`, or would at the end."""
    opener = source[start]
    closer, depth = {"(": ")", "{": "}"}.get(opener, opener), 1
    for mark in re.compile(f"[{opener}{closer}]").finditer(source, start + 1):
        depth += -1 if mark[0] == closer else 1
        if not depth:
            return mark.end()
    return len(source) + 1


def _place(text: Text, start: int, part: str) -> Origin:
    span, value = text.origin.span, text.value
    if span and span.width != len(value.partition("\n")[0]):
        return text.origin  # escapes or variables have moved it from where it was written
    line, column = value.count("\n", 0, start) + 1, start - value.rfind("\n", 0, start)
    return text.origin.at(line, column, len(part.partition("\n")[0]))
