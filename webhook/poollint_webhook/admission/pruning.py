"""An object with only the text that its reading uses, for the ledger.

More people can read the ledger than the object, and no list of patterns finds every credential. So
each value, and then each word of those that are left, is blanked unless that changes the reading.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

from poollint.model.config import ANNOTATION_PREFIX
from poollint.model.origin import NOWHERE, Keys, Origin
from poollint.model.text import HOLE, Text
from poollint.parsing.urls import parse_url
from poollint.readers.containers.conventions import names_a_database
from poollint.sources.objects import Json, dig
from poollint_webhook.admission.change import with_value
from poollint_webhook.cluster.masking import masked

T = TypeVar("T")
MAX_TRIES = 400  # for the words of one value; those of a longer one are only masked
# How objects find each other, which shows in no reading until the other one has arrived.
_REFERENCES = re.compile(
    r"apiVersion|kind|name(?:space)?|uid|type|image|prefix|secretName|externalName|targetPort"
    r"|mountPath|subPath|(?:restart|concurrency)Policy"
)
_SELECTORS = ("labels", "matchLabels", "selector")
_FIGURE = re.compile(rf"\s*-?\d{{1,5}}(?:%|ms|[smh])?\s*|{HOLE}")
_PLAIN_URL = re.compile(r"([\w+:-]+://)(?:[^/\s]*@)?([\w.-]+(?::\d+)?/[\w-]*)(?:\?\S*)?")
_BETWEEN_WORDS = re.compile(r"([\s&?;@/,'\"]+)")


def pruned(written: Json, read: Callable[[Json], object]) -> Json:
    """`read` gives all that is made of an object."""
    body: Json = masked(written)
    blanks = [(at, least) for at, text, least in _texts(body) if least != text]
    expected = _figures(read(body)) if blanks else None

    def attempt(edits: Sequence[tuple[Keys, str]]) -> bool:
        nonlocal body
        edited = body
        for at, text in edits:
            edited = with_value(edited, at, text)
        is_same: bool = _figures(read(edited)) == expected
        body = edited if is_same else body
        return is_same

    for at, _ in _needed(blanks, attempt):
        _blank_words(dig(body, *at), lambda text, at=at: attempt([(at, text)]))  # type: ignore[misc]
    return body


def _blank_words(text: str, attempt: Callable[[str], bool]) -> None:
    parts, tries = _BETWEEN_WORDS.split(text), iter(range(MAX_TRIES))

    def blank(positions: Sequence[int], filler: str = "") -> bool:
        edited = list(parts)
        for position in positions:
            edited[position] = filler
        if next(tries, None) is None or not attempt("".join(edited)):
            return False
        parts[:] = edited
        return True

    words = [n for n in range(0, len(parts), 2) if parts[n] and not _FIGURE.fullmatch(parts[n])]
    for position in _needed(words, blank):
        blank([position], "x")  # it may matter only that a word is there


def _needed(parts: Sequence[T], drop: Callable[[Sequence[T]], bool]) -> list[T]:
    if not parts or drop(parts):
        return []
    half = len(parts) // 2
    return _needed(parts[:half], drop) + _needed(parts[half:], drop) if half else list(parts)


def _texts(value: Any, at: Keys = (), name: str = "") -> Iterator[tuple[Keys, str, str]]:
    """Each text, and how much of it stays even if nothing uses it yet."""
    if isinstance(value, dict):
        for key, each in value.items():
            if key not in _SELECTORS and not (isinstance(each, str) and _is_reference(at, key)):
                yield from _texts(
                    each, (*at, key), str(value.get("name")) if key == "value" else key
                )
    elif isinstance(value, list):
        for position, each in enumerate(value):
            yield from _texts(each, (*at, position))
    elif isinstance(value, str):
        yield at, value, _least(name, value)


def _is_reference(within: Keys, field: str) -> bool:
    parent = str(within[-1]) if within else ""
    if field == "key":
        return parent.endswith("KeyRef") or "items" in within
    return parent not in ("data", "annotations") and bool(_REFERENCES.fullmatch(field))


def _least(name: str, text: str) -> str:
    """A figure, or the way to a database."""
    is_host = name.upper().endswith("HOST") and (name == "host" or names_a_database(name))
    if _FIGURE.fullmatch(text) or name.startswith(ANNOTATION_PREFIX):
        return text
    if (url := _PLAIN_URL.fullmatch(text)) and parse_url(Text(text, NOWHERE)):
        return url[1] + url[2]
    return text if is_host and re.fullmatch(r"[a-z0-9.-]+", text) else ""


def _figures(value: Any) -> Any:
    """Without origins, which move when words go."""
    if isinstance(value, str | float | int | None):
        return value
    if isinstance(value, list | tuple):
        return None if isinstance(value, Origin) else list(map(_figures, value))
    if isinstance(value, dict):
        return _figures(list(value.items()))
    if is_dataclass(value):
        return [_figures(getattr(value, f.name)) for f in fields(value) if f.name != "problems"]
    return value
