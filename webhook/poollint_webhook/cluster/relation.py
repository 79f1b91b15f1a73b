"""A many-to-many relation that can be looked up from either side."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable

from poollint.sources.objects import ObjectKey


class Relation:
    def __init__(self) -> None:
        self._values: dict[ObjectKey, tuple[Hashable, ...]] = {}
        self._keys: dict[Hashable, set[ObjectKey]] = {}

    def values_of(self, key: ObjectKey) -> tuple[Hashable, ...]:
        return self._values.get(key, ())

    def keys_with(self, value: Hashable) -> Collection[ObjectKey]:
        return self._keys.get(value, ())

    def keys_with_any(self, values: Iterable[Hashable]) -> set[ObjectKey]:
        return {key for value in values for key in self.keys_with(value)}

    def assign(self, key: ObjectKey, values: Collection[Hashable]) -> None:
        for value in self._values.pop(key, ()):
            self._keys[value].discard(key)
            if not self._keys[value]:
                del self._keys[value]
        if values:
            self._values[key] = tuple(values)
        for value in values:
            self._keys.setdefault(value, set()).add(key)
