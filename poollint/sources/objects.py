"""Kubernetes objects, from files, renders or a cluster, and the look-ups that readers make."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from poollint.model.origin import Document, Origin, Trace

Json = dict[str, Any]
GroupKind = tuple[str, str]
ObjectKey = tuple[GroupKind, str, str]

PARTLY_RENDERED = "what does not render in its template would not change it"
MAY_HOLD_MORE = "poollint/mayHoldMore"  # marks a store that is known only from a command
CONFIG_MAP: GroupKind = ("", "ConfigMap")
SECRET: GroupKind = ("", "Secret")
SERVICE: GroupKind = ("", "Service")
TEMPLATES = {("template.openshift.io", "Template"), ("", "Template")}


@dataclass(slots=True, eq=False)
class KubeObject:
    type: GroupKind
    namespace: str
    name: str
    body: Json
    origin: Origin
    assumed: str = ""  # why it may not be what is deployed: stand-in values, an example file
    spellings: dict[str, str] | None = None  # of fields that its author knows by other names

    @property
    def kind(self) -> str:
        return self.type[1]

    @property
    def key(self) -> ObjectKey:
        return self.type, self.namespace, self.name

    @property
    def id(self) -> str:
        return f"{self.namespace}/{self.name}"

    def spelt(self, field: str) -> str:
        return self.spellings.get(field, field) if self.spellings else field

    def traced(self, trace: Trace | None) -> Origin:
        """Its origin once a tool has made it, so that its fields are on no line of their own."""
        label = f"{self.kind} {self.id}"
        return Origin(Document(self.origin.path, 0, label, self.kind == "Secret", trace))


def dig(value: Any, *keys: str | int) -> Any:
    """The value at `keys`, or None where the way there is missing or has the wrong shape."""
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def mapping(value: Any, *keys: str | int) -> Json:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def items(value: Any, *keys: str | int) -> list[tuple[int, Json]]:
    """The mappings in a list, with their positions."""
    found = dig(value, *keys)
    if not isinstance(found, list):
        return []
    return [(position, item) for position, item in enumerate(found) if isinstance(item, dict)]


def string(body: Any, *keys: str | int) -> str:
    found = dig(body, *keys)
    return found if isinstance(found, str) else ""


def strings(body: Any, *keys: str | int) -> list[tuple[int, str]]:
    """The strings in a list, with their positions."""
    found = dig(body, *keys)
    listed = enumerate(found) if isinstance(found, list) else ()
    return [(position, item) for position, item in listed if isinstance(item, str)]


def merged(under: Any, over: Any) -> Any:
    """Mappings are merged at every depth, and anything else is replaced."""
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: merged(under.get(key), value) for key, value in over.items()}
    return over


class Objects(Protocol):
    """All that readers may ask about other objects. The webhook tracks these as dependencies."""

    def get(self, type: GroupKind, namespace: str, name: str) -> KubeObject | None: ...

    def referring(self, reference: Reference) -> Iterable[KubeObject]:
        """The objects whose kind lists `reference` among those that they refer to."""


# What an object points at, such as ("scales", namespace, "deployment", name).
Reference = tuple[str, ...]
