"""The fields of a resource that its reader knows. Any other could change what the reader finds."""

from collections.abc import Iterator, Mapping
from typing import Any

from poollint.model.origin import Keys
from poollint.sources.objects import KubeObject, dig


class Fields:
    """Each argument maps a dotted path to the names, between spaces, that may stand below it.

        Fields(understood={"spec": "source", "spec.source": "path"}, harmless={"spec": "project"})

    Only the listed paths are looked into. A path passes through a list to each of its items.
    """

    def __init__(self, understood: Mapping[str, str], harmless: Mapping[str, str]) -> None:
        self._names = {
            tuple(path.split(".")) if path else (): frozenset(
                f"{understood.get(path, '')} {harmless.get(path, '')}".split()
            )
            for path in (*understood, *harmless)
        }

    def others(self, body: Any) -> list[Keys]:
        """The fields that are set, and are neither understood nor harmless."""
        return [
            (*keys, name)
            for path, names in self._names.items()
            if not (type(plain := dig(body, *path)) is dict and names.issuperset(plain))
            for keys, found in _mappings(body, path, ())
            if not names.issuperset(found)
            for name, value in found.items()
            if name not in names and value not in (None, "", [], {})
        ]

    def doubt(self, obj: KubeObject) -> str:
        """What figures from the object assume, as a clause. Empty if every field is known."""
        if not (others := self.others(obj.body)):
            return ""
        return f"{obj.kind} {obj.id} is the same without {listed(others)}, which is not read"


def listed(fields: list[Keys]) -> str:
    """Each once, whatever its position in a list."""
    paths = (".".join(key for key in keys if isinstance(key, str)) for keys in fields)
    return ", ".join(dict.fromkeys(paths))


def _mappings(value: Any, path: tuple[str, ...], keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, list):
        for position, item in enumerate(value):
            yield from _mappings(item, path, (*keys, position))
    elif isinstance(value, dict):
        if not path:
            yield keys, value
        elif path[0] in value:
            yield from _mappings(value[path[0]], path[1:], (*keys, path[0]))
