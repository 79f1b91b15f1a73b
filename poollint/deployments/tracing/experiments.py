"""Finds the line behind a rendered value, by experiment.

Every place in the inputs that spells the value gets a different marker, and the unit is rendered
again. The marker that arrives in the field names the one place that a person would edit. If none
arrives the value is computed, and there is no such place. Values that are wanted together share
one render.
"""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from poollint.deployments.lockstep import before_slow_work, in_step
from poollint.deployments.rendering import make, render
from poollint.deployments.tracing.elimination import by_elimination, objects_of
from poollint.deployments.tracing.markers import Field, Markers, lines_at
from poollint.deployments.workbench import MishapError, Workbench, programs_for
from poollint.model.finding import InputError
from poollint.model.origin import Keys, Origin, Recipe, Span
from poollint.parsing import plain
from poollint.sources.cache import digest
from poollint.sources.objects import GroupKind, KubeObject, dig, items, string
from poollint.sources.places import RenderedField, Wanted
from poollint.sources.recording import NotKept, Recording
from poollint.sources.tree import Tree

_ACTION = re.compile(rb"\{\{.*?\}\}", re.S)
# Template code that may choose by a value, or that hands it to other code which may.
_CHOOSES = re.compile(
    rb"\b(?:eq|ne|lt|le|gt|ge|min|max|has\w*|contains|regex\w+|index|get|until|include|template)\s|="
)


def trace(tree: Tree, wanted: Wanted) -> dict[Recipe, list[Origin | None]]:
    """The source of each field, from the cache if the same was asked of the same inputs."""

    def sources(recipe: Recipe) -> list[Origin | None]:
        recording, fields = Recording(tree), list(wanted[recipe])
        key = digest(
            "trace", plain.dump(recipe), repr(fields), programs_for(recipe.tool, tree.cache)
        )
        return recording.remember(key, lambda: _Tracer(recording, recipe).find(fields))

    return in_step(sources, wanted)


class _Tracer:
    """The experiments on one unit."""

    def __init__(self, tree: Tree, recipe: Recipe) -> None:
        before_slow_work()
        self.tree, self.result = tree, render(tree, recipe)
        self.objects, self.recipe = self.result.objects, recipe._replace(unset=self.result.unset)
        self.had_mishap = False

    @cached_property
    def inputs(self) -> dict[str, bytes]:
        return {path: self.tree.read_bytes(path) for path in self.result.inputs}

    def find(self, wanted: list[RenderedField]) -> list[Origin | None]:
        try:
            places = [(self.objects[position], keys, span) for position, keys, span in wanted]
            fields = [_field(*place) for place in places]
            found = self._sources(list(filter(None, fields)))
            sources = [
                found[each] if each else self._in_base(one, keys)
                for each, (one, keys, _) in zip(fields, places, strict=True)
            ]
        except (IndexError, InputError):  # a file has changed since it was checked
            raise NotKept([None] * len(wanted)) from None
        if self.had_mishap:
            raise NotKept(sources)
        return sources

    def _sources(self, fields: list[Field]) -> dict[Field, Origin | None]:
        found: dict[Field, Origin | None] = dict.fromkeys(fields)
        found |= by_elimination(self.tree, self.recipe, self.inputs, fields)
        experiment = cache(self._experiment)

        def places_any(values: set[str]) -> bool:
            lost = [each for each in fields if each.value in values and not found[each]]
            found.update({each: experiment(*sorted(values)).source_of(each) for each in lost})
            return any(map(found.get, lost))

        values = {each.value for each in fields if not found[each]}
        shared = {value for value in values if not (self._deciding and self._may_steer(value))}
        if not places_any(shared):
            # A marked name may break the render, which should not cost the numbers their answer.
            places_any(numbers := {value for value in shared if value[0].isdigit()})
            places_any(shared - numbers)
        for value in sorted(values):
            places_any({value})
        return found

    def _experiment(self, *values: str) -> _Experiment:
        markers, objects = Markers(values), []
        files = markers.in_files(self.inputs)
        recipe = self.recipe._replace(inline=tuple(map(markers.in_inline, self.recipe.inline)))
        if markers.spellings:
            try:
                objects = make(Workbench(self.tree, files), recipe)[0]
            except InputError as error:
                self.had_mishap |= isinstance(error, MishapError)
        return _Experiment(markers, objects, self.objects)

    def _may_steer(self, value: str) -> bool:
        """Whether marking it might send a template down another branch, to another value's twin."""
        texts = (*self.inputs.values(), *(inline.json for inline in self.recipe.inline))
        # The key before it, in YAML or JSON, or the name of the Argo CD parameter that it is.
        spelt = value.encode()
        key = re.compile(rb"""\b(\w++)"?(?::|","value":)\s*["']?%s\b""" % re.escape(spelt))
        return any(self._deciding.intersection(key.findall(t)) for t in texts if spelt in t)

    @cached_property
    def _deciding(self) -> set[bytes]:
        """The words in template code that chooses."""
        actions = (action for text in self.inputs.values() for action in _ACTION.findall(text))
        return {w for code in actions if _CHOOSES.search(code) for w in re.findall(rb"\w+", code)}

    def _in_base(self, one: KubeObject, keys: Keys) -> Origin | None:
        """Where a mapping or list is written in the manifest that the object started from."""
        if self.recipe.tool != "kustomize" or not isinstance(dig(one.body, *keys), dict | list):
            return None
        sources = [
            source
            for source in self._manifests[one.type]
            if source.name and source.name in one.name
        ]
        has_peers = any(other.type == one.type for other in self.objects if other is not one)
        if has_peers and len({source.name for source in sources}) > 1:
            sources = [source for source in sources if source.name == one.name]
        if len({source.name for source in sources}) != 1:
            return None
        # Resources are read before patches, so the base comes first.
        for source in sources:
            if (own := _keys_in(source, one, keys)) is not None:
                return source.origin.child(*own)
        return None

    @cached_property
    def _manifests(self) -> dict[GroupKind, list[KubeObject]]:
        found = defaultdict(list)
        for path, data in self.inputs.items():
            with suppress(InputError):
                for one in objects_of(path, data):
                    found[one.type].append(one)
        return found


def _field(one: KubeObject, keys: Keys, span: Span | None) -> Field | None:
    lines = lines_at(one, keys)
    if span is None and len(lines) == 1:
        span = Span(1, 1, len(lines[0]))
    if span is None or span.line > len(lines):
        return None
    value = lines[span.line - 1][span.column - 1 :][: span.width]
    return Field(one, keys, span, value) if value.strip() else None


class _Experiment:
    """A render of marked inputs. It has no objects if that failed."""

    def __init__(
        self, markers: Markers, objects: list[KubeObject], unmarked: list[KubeObject]
    ) -> None:
        self._markers = markers
        self._plain = {(one.type, one.id) for one in unmarked}
        self._by_id: dict[tuple[GroupKind, str], list[KubeObject]] = defaultdict(list)
        for one in objects:
            self._by_id[one.type, markers.unmarked(one.id)].append(one)

    def source_of(self, wanted: Field) -> Origin | None:
        one, keys, span, value = wanted
        twins = self._by_id.get((one.type, one.id)) or self._renamed(one)
        if len(twins) != 1 or not _same_shape(one.body, twins[0].body, keys):
            return None
        written, marked = lines_at(one, keys), lines_at(twins[0], keys)
        if len(written) != len(marked):
            return None
        arrivals = self._markers.arrivals(written[span.line - 1], marked[span.line - 1]) or {}
        spelling = arrivals.get(span.column - 1)
        return spelling.origin if spelling and spelling.value == value else None

    def _renamed(self, one: KubeObject) -> list[KubeObject]:
        """The last word of a name may be random, or a hash of the object's content."""
        stem = one.id.rpartition("-")[0]
        return [
            twin
            for (kind, name), twins in self._by_id.items()
            if kind == one.type and name.rpartition("-")[0] == stem
            if len(name) == len(one.id) and (kind, name) not in self._plain
            for twin in twins
        ]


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
