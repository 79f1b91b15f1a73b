"""Searching much source for a pattern."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

_ATOM = re.compile(r"\\x..|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]*\}")
_GROUP = re.compile(r"\([^()]*\)")
_TEXT = re.compile(r"(?:[\w ](?![?*#]))+", re.A)


@lru_cache(maxsize=4096)
def searcher(pattern: str) -> Callable[[bytes], bool]:
    """Whether a text has a match. A flag may stand only at the start, or within a group.

    `re` is quick only if a pattern starts with plain text. So each alternative is searched for by
    itself, and only where the longest plain text that it needs is found.
    """
    flags = "".join(re.findall(r"^\(\?[ims]+\)", pattern))
    pattern, choices, start = pattern[len(flags) :], [], 0
    # What may be repeated or left out is marked with #, and any other form that is not text with ~.
    masked = _ATOM.sub(lambda atom: "~#"[atom[0][0] == "{"] * len(atom[0]), pattern)
    while _GROUP.search(masked):
        masked = _GROUP.sub(lambda group: "~" * len(group[0]), masked)
    for part in masked.split("|"):
        text = max(_TEXT.findall(part), key=len, default="").encode()
        search = re.compile((flags + pattern[start : start + len(part)]).encode()).search
        choices.append((text.lower() if "i" in flags else text, search))
        start += len(part) + 1

    def has_match(data: bytes) -> bool:
        folded = data.lower() if "i" in flags else data
        return any(text in folded and search(data) for text, search in choices)

    return has_match
