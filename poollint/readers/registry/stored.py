"""Keeps the readings of each render's objects between runs, so that a commit reads what it changed.

They depend on those objects, on the objects that they looked up, on what is declared, and on
there being no source for their containers. An object that has source is read each time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import orjson

from poollint.errors import BUG
from poollint.model.finding import Remedy
from poollint.model.origin import Recipe
from poollint.parsing import plain
from poollint.readers.containers.applications import Applications
from poollint.readers.context import Context
from poollint.readers.reading import Reading
from poollint.readers.registry.repeats import Read
from poollint.sources.cache import digest
from poollint.sources.objects import GroupKind, KubeObject, Reference
from poollint.sources.recording import Recording
from poollint.sources.tree import Question, Tree

_OBJECT, _REFERRERS, _SOURCES = "object", "referrers", "sources"
_NONE = plain.dump({})


def recipe_of(obj: KubeObject) -> Recipe | None:
    document = obj.origin.document
    return document.trace.recipe if document and document.trace else None


class StoredReadings:
    def __init__(self, applications: Applications, reader: Read) -> None:
        self.applications, self.reader = applications, reader
        self.tree = Tree("", [], cache=applications.cache)  # a reading opens no file
        self.digest_of = cache(self._digest)
        self._of_recipe = cache(lambda recipe: digest(repr(recipe)))

    def read(
        self, objects: list[KubeObject], context: Context, others: Iterator[Reading | None]
    ) -> list[Reading | None]:
        """One environment's, in order. `others` has the readings of those with no recipe."""
        members = defaultdict(list)
        for obj in objects:
            if recipe := recipe_of(obj):
                members[recipe].append(obj)
        declared = digest(plain.dump(context.config)) if members else b""
        renders = [_Render(self, own, context, declared) for own in members.values()]
        homes = {obj: render for render in renders for obj in render.positions}
        readings = [homes[obj].reading_of(obj) if obj in homes else next(others) for obj in objects]
        missed = [render for render in renders if render.is_new]
        if missed and (consulted := self.applications.consulted()) is not None:
            for render in missed:
                render.store(consulted)
        return readings

    def _digest(self, obj: KubeObject) -> bytes:
        try:
            body = orjson.dumps(obj.body)
        except orjson.JSONEncodeError:
            body = repr(obj.body).encode()
        # A recipe may hold all of a chart's values, so it is spelt out once for its objects.
        document, *place = obj.origin
        *where, trace = document or [None]
        recipe, *how = trace or [None]
        about = repr((obj.key, obj.assumed, where, place, how))
        return digest(body, self._of_recipe(recipe), about)


class _Render(Recording):
    """One render's objects in one environment. It notes what they look up there."""

    def __init__(
        self, stored: StoredReadings, members: list[KubeObject], context: Context, declared: bytes
    ) -> None:
        super().__init__(stored.tree)
        self._all, self._objects = stored, context.objects
        self._context = context._replace(objects=self)
        self._key = digest("readings", declared, *map(stored.digest_of, members))
        found = self.recall(self._key)
        self.is_new = found is None
        # By position, each with what `applications` had learnt by then.
        self._readings: dict[int, tuple[object, Reading | None]] = plain.load(found or _NONE)
        self.positions = {obj: position for position, obj in enumerate(members)}

    def reading_of(self, obj: KubeObject) -> Reading | None:
        applications, position = self._all.applications, self.positions[obj]
        attached, learnt = applications.attached, applications.learnt()
        if position in self._readings and self._readings[position][0] == learnt:
            return self._readings[position][1]
        reading = self._all.reader(obj, self._context)
        has_failed = reading and any(each.remedy == Remedy(BUG) for each in reading.problems)
        if applications.attached == attached and not has_failed:
            self._readings[position], self.is_new = (learnt, reading), True
        return reading

    def store(self, consulted: str) -> None:
        self._asked[_SOURCES, consulted] = None
        self.keep(self._key, self._readings)

    def get(self, type: GroupKind, namespace: str, name: str) -> KubeObject | None:
        self._asked[_OBJECT, *type, namespace, name] = None
        return self._objects.get(type, namespace, name)

    def referring(self, reference: Reference) -> Iterable[KubeObject]:
        self._asked[_REFERRERS, *reference] = None
        return self._objects.referring(reference)

    def _answer(self, question: Question) -> bytes:
        kind, *words = question
        if kind == _SOURCES:
            return self._all.applications.fingerprint(*words)
        if kind == _REFERRERS:
            return b"".join(map(self._all.digest_of, self._objects.referring(tuple(words))))
        found = self._objects.get((words[0], words[1]), *words[2:])
        return self._all.digest_of(found) if found else b""
