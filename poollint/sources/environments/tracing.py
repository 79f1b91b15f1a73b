"""Finds the line behind a rendered value, by experiment.

Every place in the inputs that spells the value gets a different marker, and the unit is rendered
again. The marker that arrives in the field names the one place that a person would edit. If none
arrives the value is computed, and there is no such place.
"""

from __future__ import annotations

import base64
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import orjson

from poollint.model.finding import InputError
from poollint.model.origin import Document, Keys, Origin, Span, in_file
from poollint.sources.environments.unit import Inline, Recipe, map_scalars, string
from poollint.sources.manifests import objects_in
from poollint.sources.objects import GroupKind, KubeObject, dig, items
from poollint.sources.yaml import load_documents

MAX_PLACES = 2000
_FIRST_MARKER = 301  # small enough for a template that loops over it
_UNMARKED = ("Chart.yaml", "requirements.yaml", ".md", ".txt", ".lock", ".schema.json", ".tgz")


@dataclass(slots=True)
class _Experiment:
    """One value, marked wherever the inputs spell it."""

    value: str
    places: dict[str, Origin] = field(default_factory=dict)  # by marker
    objects: list[KubeObject] = field(default_factory=list)

    def mark(self, text: str, origin: Origin) -> str:
        starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]

        def marker(match: re.Match[str]) -> str:
            line = bisect_right(starts, match.start())
            before = text[starts[line - 1] : match.start()]
            # In a template's code, only a default is a value: `indent 4` is not.
            in_code = before.rfind("{{") > before.rfind("}}")
            if len(self.places) >= MAX_PLACES or (
                in_code and not re.search(r'default\s+"?$', before)
            ):
                return match[0]
            number = str(_FIRST_MARKER + len(self.places))
            suffix = self.value.lstrip("0123456789")
            made = number + suffix if suffix != self.value else self.value + number
            column = len(before.removeprefix("\ufeff")) + 1
            whole = text == self.value
            self.places[made] = origin if whole else origin.at(line, column, len(self.value))
            return made

        # Not within a name, a version or a JSON pointer: svc-10, 1.10, /env/10/value.
        return re.sub(rf"(?<![\w.])(?<!\w[/-]){re.escape(self.value)}(?!\w|[.-]\w)", marker, text)

    def mark_inline(self, inline: Inline) -> Inline:
        def mark_scalar(keys: Keys, value: Any) -> Any:
            marked = self.mark(str(value), inline.origin.child(*keys))
            if marked == str(value):
                return value
            return int(marked) if type(value) is int and marked.isdigit() else marked

        body = map_scalars(orjson.loads(inline.json), mark_scalar)
        return inline._replace(json=orjson.dumps(body))

    def place_of(self, line: str, start: int, marked: str) -> Origin | None:
        """The place whose marker stands where the value starts in `line`, if nothing else moved."""
        markers = "|".join(map(re.escape, self.places))
        restored, found = "", None
        for number, part in enumerate(re.split(rf"(?<!\d)({markers})(?!\d)", marked)):
            is_marker = number % 2 and not line.startswith(part, len(restored))
            if is_marker and len(restored) == start:
                found = self.places[part]
            restored += self.value if is_marker else part
        return found if restored == line else None


@dataclass(slots=True)
class Tracer:
    recipe: Recipe
    inputs: dict[str, bytes]
    remake: Callable[[dict[str, bytes], Recipe], list[KubeObject]]
    census: Counter[GroupKind]
    _experiments: dict[str, _Experiment] = field(default_factory=dict)

    def for_object(
        self, one: KubeObject, rank: int
    ) -> Callable[[Keys, Span | None], Origin | None]:
        """`rank` is the object's place among those of its kind, which outlasts a change of name."""
        return partial(self._trace, one, rank)

    def _trace(self, one: KubeObject, rank: int, keys: Keys, span: Span | None) -> Origin | None:
        if isinstance(dig(one.body, *keys), dict | list):
            return self._in_base(one, keys) if self.recipe.tool == "kustomize" else None
        lines = _lines_at(one, keys)
        span = span or (Span(1, 1, len(lines[0])) if len(lines) == 1 else None)
        if span is None or span.line > len(lines):
            return None
        line, start = lines[span.line - 1], span.column - 1
        if not (value := line[start : start + span.width]).strip():
            return None
        experiment = self._experiment(value)
        peers = [other for other in experiment.objects if other.type == one.type]
        if len(peers) != self.census[one.type] or not _same_shape(one.body, peers[rank].body, keys):
            return None
        marked = _lines_at(peers[rank], keys)
        if len(marked) != len(lines):
            return None
        place = experiment.place_of(line, start, marked[span.line - 1])
        return followed(place) if place else None

    def _experiment(self, value: str) -> _Experiment:
        if value not in self._experiments:
            experiment = self._experiments[value] = _Experiment(value)
            altered = {}
            for path, data in self.inputs.items():
                if value.encode() in data and not path.endswith(_UNMARKED):
                    with suppress(UnicodeDecodeError):
                        altered[path] = experiment.mark(data.decode(), in_file(path)).encode()
            inline = tuple(map(experiment.mark_inline, self.recipe.inline))
            if experiment.places:
                with suppress(InputError):
                    experiment.objects = self.remake(altered, self.recipe._replace(inline=inline))
        return self._experiments[value]

    def _in_base(self, one: KubeObject, keys: Keys) -> Origin | None:
        """Where a mapping or list is written in the manifest that the object started from."""
        sources: list[KubeObject] = []
        for path, data in self.inputs.items():
            if one.kind.encode() in data:
                with suppress(InputError):
                    for position, body in enumerate(load_documents(data, path)):
                        sources += objects_in(body, Origin(Document(path, position)))
        sources = [s for s in sources if s.type == one.type and s.name and s.name in one.name]
        if self.census[one.type] > 1 and len({source.name for source in sources}) > 1:
            sources = [source for source in sources if source.name == one.name]
        if len({source.name for source in sources}) != 1:
            return None
        # Resources are read before patches, so the base comes first.
        found = (
            s.origin.child(*own) for s in sources if (own := _keys_in(s, one, keys)) is not None
        )
        return next(found, None)


def followed(origin: Origin) -> Origin | None:
    """An origin in a file, given one that may be in another rendered object."""
    trace = origin.document.trace if origin.document else None
    return trace(origin.keys, origin.span) if trace else origin


def _lines_at(one: KubeObject, keys: Keys) -> list[str]:
    value = dig(one.body, *keys)
    if value is None or isinstance(value, bool):
        return []
    if one.kind == "Secret" and keys[:1] == ("data",):
        try:
            value = base64.b64decode(str(value)).decode()
        except ValueError:
            return []
    return str(value).removesuffix("\n").split("\n")


def _same_shape(body: Any, other: Any, keys: Keys) -> bool:
    """Whether the positions in `keys` mean the same in both."""
    lists = (keys[:depth] for depth, key in enumerate(keys) if isinstance(key, int))
    return all(len(items(body, *at)) == len(items(other, *at)) for at in lists)


def _keys_in(source: KubeObject, rendered: KubeObject, keys: Keys) -> Keys | None:
    """The same place in `source`. Patches reorder lists, so items are matched by name."""
    own: Keys = ()
    for depth, key in enumerate(keys):
        if isinstance(key, int):
            name = string(rendered.body, *keys[: depth + 1], "name")
            named = [at for at, item in items(source.body, *own) if item.get("name") == name]
            if len(named) != 1:
                return None
            key = named[0]
        own += (key,)
    return None if dig(source.body, *own) is None else own
