"""Puts a different marker in each place where a render's inputs spell a value."""

import re
from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

import orjson

from poollint.model.origin import Inline, Keys, Origin, Span, in_file
from poollint.parsing.decoding import from_base64, unmarked
from poollint.parsing.scalars import map_scalars
from poollint.sources.objects import KubeObject, dig

MAX_PLACES = 2000

# Small enough for a template that loops over one, and so spaced that neither adding nor
# multiplying turns one marker into another.
_FIRST, _STEP = 301, 97
_UNMARKED = ("Chart.yaml", "requirements.yaml", ".md", ".txt", ".lock", ".schema.json", ".tgz")
_LINE_END = re.compile(r"\r\n?|\n")


class Field(NamedTuple):
    """Characters on one line of a rendered value."""

    one: KubeObject
    keys: Keys
    span: Span
    value: str


class Spelling(NamedTuple):
    value: str
    origin: Origin


class Markers:
    def __init__(self, values: Collection[str]) -> None:
        # Not within a name, a version or a JSON pointer: svc-10, 1.10, /env/10/value.
        # The value comes first, since a search for plain text is many times quicker.
        spelt = map(re.escape, sorted(values, key=len, reverse=True))
        choices = "|".join(rf"{each}(?<![\w.]{each})(?<!\w[/-]{each})" for each in spelt)
        self._pattern = re.compile(rf"(?:{choices})(?!\w|[.-]\w)")
        self.spellings: dict[str, Spelling] = {}  # by marker
        self.is_everywhere = True  # no place that spells a value was passed over

    def in_files(self, files: dict[str, bytes]) -> dict[str, bytes]:
        marked = dict(files)
        for path, data in files.items():
            if path.endswith(_UNMARKED):
                self.is_everywhere = False
                continue
            try:
                marked[path] = self._in_text(data.decode(), in_file(path)).encode()
            except UnicodeDecodeError:
                self.is_everywhere = False
        return marked

    def in_inline(self, inline: Inline) -> Inline:
        def mark(keys: Keys, value: Any) -> Any:
            marked = self._in_text(str(value), inline.origin.child(*keys))
            if marked == str(value):
                return value
            return int(marked) if type(value) is int and marked.isdigit() else marked

        return inline._replace(json=orjson.dumps(map_scalars(orjson.loads(inline.json), mark)))

    def _in_text(self, text: str, origin: Origin) -> str:
        if not self._pattern.search(text):
            return text
        starts = [0, *(end.end() for end in _LINE_END.finditer(text))]

        def mark(match: re.Match[str]) -> str:
            value, line = match[0], bisect_right(starts, match.start())
            marker = _marker(value, _FIRST + _STEP * len(self.spellings))
            is_spent = len(self.spellings) >= MAX_PLACES or marker in self.spellings
            if is_spent or _is_code(before := unmarked(text[starts[line - 1] : match.start()])):
                self.is_everywhere = False
                return value
            place = origin if text == value else origin.at(line, len(before) + 1, len(value))
            self.spellings[marker] = Spelling(value, place)
            return marker

        return self._pattern.sub(mark, text)

    def arrivals(self, plain: str, marked: str) -> dict[int, Spelling] | None:
        """What stands at each offset of `plain`; None if more than markers tells the two apart."""
        restored, found = "", {}
        for number, part in enumerate(self._any_marker.split(marked)):
            if number % 2 and not plain.startswith(part, len(restored)):
                found[len(restored)] = self.spellings[part]
                part = self.spellings[part].value
            restored += part
        return found if restored == plain else None

    def would_mark(self, line: str, field: Field) -> bool:
        found = self._pattern.match(line, field.span.column - 1)
        return found is not None and found[0] == field.value

    def within(self, marked: str) -> list[Spelling]:
        return [self.spellings[marker] for marker in self._any_marker.findall(marked)]

    def unmarked(self, text: str) -> str:
        return self._any_marker.sub(lambda marker: self.spellings[marker[0]].value, text)

    @cached_property
    def _any_marker(self) -> re.Pattern[str]:
        """Asked for only once all is marked."""
        choices = "|".join(map(re.escape, sorted(self.spellings, key=len, reverse=True)))
        return re.compile(rf"(?<!\d)({choices})(?!\d)")


def lines_at(one: KubeObject, keys: Keys) -> list[str]:
    value = dig(one.body, *keys)
    if value is None or isinstance(value, bool | dict | list):
        return []
    if one.kind == "Secret" and keys[:1] == ("data",):
        value = from_base64(str(value))
        if value is None:
            return []
    return str(value).removesuffix("\n").split("\n")


def _marker(value: str, number: int) -> str:
    """It keeps the value's form: 30s becomes 301s, and session becomes session301."""
    unit = value.lstrip("0123456789")
    return f"{value}{number}" if unit == value else f"{number}{unit}"


def _is_code(before: str) -> bool:
    """Within a template's {{ }}, only a default is a value: the 4 of `indent 4` is not."""
    return before.rfind("{{") > before.rfind("}}") and not re.search(r'default\s+"?$', before)
