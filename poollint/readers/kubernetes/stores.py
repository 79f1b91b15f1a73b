"""The keys of ConfigMaps and Secrets, for variables and mounted files alike."""

import re
from typing import Any

from poollint.model.finding import Problem
from poollint.model.origin import Origin
from poollint.model.text import HOLE, Gap, Missing, Text
from poollint.parsing.decoding import from_base64
from poollint.readers.kubernetes import compositions, external_secrets
from poollint.readers.kubernetes.fields import refused
from poollint.sources.objects import MAY_HOLD_MORE, SECRET, GroupKind, KubeObject, Objects, mapping

_OF_CONNECTIONS = r"(?i)pool|conn|worker|thread|concurrency|data(?:base|source)|db|pg|postgres|sql"


def entries_of(
    objects: Objects, type: GroupKind, namespace: str, name: Any, problems: list[Problem]
) -> dict[str, Text] | None:
    """None if the object is not in sight."""
    obj = objects.get(type, namespace, str(name))
    if obj is None or "sops" in obj.body:
        return _to_be_written(objects, namespace, str(name)) if type == SECRET else None
    is_secret = type == SECRET
    entries = {}
    for field in ("data", "stringData") if is_secret else ("data",):
        for key, value in mapping(obj.body, field).items():
            origin = obj.origin.child(field, key)
            text = value if value.__class__ is str else as_text(obj, value, origin, key, problems)
            if is_secret and field == "data":
                text = HOLE if (plain := from_base64(text)) is None else plain
            gaps = (gap(type, namespace, name, key, "is filled in later"),) if HOLE in text else ()
            entries[key] = Text(text, origin, key, gaps, obj.assumed, is_secret)
    return entries


def _to_be_written(objects: Objects, namespace: str, name: str) -> dict[str, Text] | None:
    writer = external_secrets.writer_of(objects, namespace, name)
    if writer is None:
        return compositions.fixed_keys(objects, namespace, name) or None
    entries = {}
    for key, (text, origin) in external_secrets.templates_of(writer, objects).items():
        value = external_secrets.filled(text)
        gaps = (gap(SECRET, namespace, name, key, "is fetched from a store"),) * (HOLE in value)
        # The width as written tells readers that offsets in the text no longer fit the file.
        place = origin if value == text else origin.at(1, 1, len(text.partition("\n")[0]))
        entries[key] = Text(value, place, key, gaps, writer.assumed, True)
    return entries or None


def may_hold_more(objects: Objects, type: GroupKind, namespace: str, name: Any) -> bool:
    """Whether it has keys besides its entries."""
    store = objects.get(type, namespace, str(name))
    if store and MAY_HOLD_MORE in store.body:
        return True
    if type != SECRET:
        return False
    if writer := external_secrets.writer_of(objects, namespace, str(name)):
        return external_secrets.has_other_keys(writer, objects)
    return store is None or "sops" in store.body


def as_text(obj: KubeObject, value: Any, origin: Origin, name: str, problems: list[Problem]) -> str:
    """What a field that must be a string would hold, once it is quoted."""
    if value is None:
        return ""
    if isinstance(value, dict | list):
        return HOLE  # such as {{ name }}, which YAML reads as a mapping
    kind = "a boolean" if isinstance(value, bool) else "a number"
    document = origin.document
    is_templated = document and document.label and "templates/" in (document.path or "")
    cure = "add `| quote` to it in the template" if is_templated else "put the value in quotes"
    problems.append(problem := refused(obj, origin, name, f"is {kind}, not text", cure))
    if is_templated and not re.search(_OF_CONNECTIONS, name):
        problem.assumed = problem.assumed or f"whoever installs the chart leaves {name} as it is"
    return str(value).lower()


def gap(
    type: GroupKind, namespace: str, name: Any, key: str = "", why: str = "is not in sight"
) -> Gap:
    kind = Missing.SECRET if type == SECRET else Missing.CONFIG_MAP
    return Gap(f"{type[1]} {{}} {why}", kind, f"{namespace}/{name}", key)
