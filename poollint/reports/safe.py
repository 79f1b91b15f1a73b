"""Keep users' text harmless in a terminal or a CI log, and their passwords out of excerpts."""

import re
from typing import NamedTuple

from poollint.model.text import HOLE
from poollint.parsing.regex import lazy_regex
from poollint.parsing.secrets import is_secret

_CONTROL = lazy_regex(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_VALUE = lazy_regex(r"[\w.%${}:()\[\]/+* #;!,-]{0,60}")
_NUMBER = lazy_regex(r"(?:\$\{[\w.-]+:)?-?[\d_.]+ ?(?:[a-z]{1,3}|%)?\}?|None|[tT]rue|[fF]alse")
# Under any other key, a word may be a password whose key is misspelt.
_HARMLESS_KEY = lazy_regex(
    r"(?i)pool|size|max|time|replica|worker|mode|name|kind|image|recycle|ignore|schema|isolation"
    r"|instance_?(?:class|type)|\btier\b|\bsku"
)
_KEY = lazy_regex(r"""(?:-{1,2} ?)?["']?[\w./\[\]-]+["']?\s*[:= ]\s*["']?$""")
_PLAIN_LEAD = lazy_regex(r"""[\w\s.:=(/\[\]@#${-]*["']?""")
_MAX_LEAD = 80


def printable(text: str) -> str:
    """One line with no control sequence, and nothing that a CI runner takes for a command."""
    text = _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    text = text.replace(HOLE, "?").replace("##[", "## [")
    return text.replace("::", ": :", 1) if text.lstrip().startswith("::") else text


class Excerpt(NamedTuple):
    text: str
    start: int
    width: int


def excerpt(line: str, column: int, width: int) -> Excerpt | None:
    """Part of a line around a value. What is shown is allowed by its shape; the rest is cut.

    Masking known forms of password would miss the next form, so nothing else is shown.
    """
    lead, value, rest = line[: column - 1], line[column - 1 :][:width], line[column - 1 + width :]
    if not width:
        key = re.match(r"(?:- )?[\w./-]+(?=:)|\[[\w-]+\]", rest)
        if key is None or lead.strip(" -"):
            return None
        value, rest = key[0], rest[key.end() :]
    if "://" in lead or len(lead) > _MAX_LEAD or not _PLAIN_LEAD.fullmatch(lead) or is_secret(lead):
        key = _KEY.search(lead[-_MAX_LEAD:])
        if is_secret(lead) and not (key and _HARMLESS_KEY.search(key[0])):
            return None
        if key and is_secret(key[0]):
            return None
        lead = f"… {key[0]}" if key and "://" not in lead else "… "
    if not _can_show(lead, value, rest):
        scheme = re.match(r"[\w+:]+://", value)
        value = f"{scheme[0]}…" if scheme else "…"
    closing = re.match(r"""["')\]},:;]*""", rest)
    assert closing
    tail = closing[0] + (" …" if rest[closing.end() :].strip() else "")
    lead, value = printable(lead.replace("\t", " ")), printable(value)
    return Excerpt(lead + value + tail, len(lead), len(value))


def _can_show(lead: str, value: str, rest: str) -> bool:
    if not _PLAIN_VALUE.fullmatch(value) or "//" in value or is_secret(value):
        return False
    is_key_or_call = re.match(r" *[:=(]", rest) or value.startswith("[")
    return bool(is_key_or_call or _NUMBER.fullmatch(value) or _HARMLESS_KEY.search(lead))
