"""A many-to-many relation that can be looked up from either side."""

from collections.abc import Collection, Hashable, Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class Relation(Generic[Key]):
    def __init__(self) -> None:
        self._values: dict[Key, tuple[Hashable, ...]] = {}
        self._keys: dict[Hashable, set[Key]] = {}

    def values_of(self, key: Key) -> tuple[Hashable, ...]:
        return self._values.get(key, ())

    def keys_with(self, value: Hashable) -> Collection[Key]:
        return self._keys.get(value, ())

    def keys_with_any(self, values: Iterable[Hashable]) -> set[Key]:
        return {key for value in values for key in self.keys_with(value)}

    def reached_from(self, values: Iterable[Hashable]) -> set[Key]:
        """Every key that shares one of these values, directly or through others."""
        found: set[Key] = set()
        seen = set(values)
        frontier = set(seen)
        while frontier:
            fresh = self.keys_with_any(frontier) - found
            found |= fresh
            frontier = {value for key in fresh for value in self.values_of(key)} - seen
            seen |= frontier
        return found

    def assign(self, key: Key, values: Collection[Hashable]) -> None:
        for value in self._values.pop(key, ()):
            self._keys[value].discard(key)
            if not self._keys[value]:
                del self._keys[value]
        if values:
            self._values[key] = tuple(values)
        for value in values:
            self._keys.setdefault(value, set()).add(key)
