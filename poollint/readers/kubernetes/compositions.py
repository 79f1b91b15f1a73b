"""The connection Secrets that Crossplane Compositions write, as far as their values are fixed."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from poollint.model.origin import Keys
from poollint.model.text import Text
from poollint.readers.context import Kind
from poollint.sources.objects import KubeObject, Objects, dig, items, string

_ANY = ("composes",)
KIND = Kind(
    "apiextensions.crossplane.io",
    "v1",
    "Composition",
    "compositions",
    refers_to=lambda _: [_ANY],
    in_cluster=False,
)


def fixed_keys(objects: Objects, namespace: str, name: str) -> dict[str, Text]:
    """Nothing unless just one Composition names its Secrets like this one."""
    writers = [
        (obj, keys)
        for obj in objects.referring(_ANY)
        for step, _ in items(obj.body, "spec", "pipeline")
        for keys in [("spec", "pipeline", step, "input")]
        if any(fnmatchcase(name, each) for each in _names(obj, keys, namespace))
    ]
    if len(writers) != 1:
        return {}
    ((obj, keys),) = writers
    why = f"Composition {obj.name} writes Secret {namespace}/{name}"
    found = {}
    for position, resource in items(obj.body, *keys, "resources"):
        for at, detail in items(resource, "connectionDetails"):
            if detail.get("type") == "FromValue" and (key := string(detail, "name")):
                origin = obj.origin.child(*keys, "resources", position, "connectionDetails", at)
                found[key] = Text(
                    string(detail, "value"), origin.child("value"), key, (), why, True
                )
    return found


def _names(obj: KubeObject, keys: Keys, namespace: str) -> Iterator[str]:
    """As patterns, since the composite resource fills in a part."""
    yield string(obj.body, *keys, "writeConnectionSecretToRef", "name")
    for _, patch in items(obj.body, *keys, "writeConnectionSecretToRef", "patches"):
        formats = [string(each, "string", "fmt") for _, each in items(patch, "transforms")]
        if patch.get("toFieldPath") == "name" and len(formats) == 1 and formats != ["%s"]:
            is_namespace = dig(patch, "fromFieldPath") == "metadata.namespace"
            yield formats[0].replace("%s", namespace if is_namespace else "*")
