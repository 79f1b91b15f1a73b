"""Where a value came from. Lines are looked up later, and only for what is reported."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

Keys = tuple[str | int, ...]


class Span(NamedTuple):
    """Characters on one line. Lines and columns start at 1."""

    line: int
    column: int
    width: int


class Trace(Protocol):
    """Finds the values or patch line behind a field of a rendered object, where it can."""

    def find(self, keys: Keys, span: Span | None) -> Origin | None: ...

    def expect(self, keys: Keys, span: Span | None) -> Callable[[], None] | None:
        """The slow work that `find` would have to do. Fields that can share it return the same."""


class Document(NamedTuple):
    """A file, one YAML document of a file, a rendered object, or an object in a cluster."""

    path: str | None
    position: int = 0
    label: str = ""  # such as "Deployment shop/orders"
    secret: bool = False  # its lines are never quoted
    trace: Trace | None = None  # set on rendered objects


class Origin(NamedTuple):
    """A place in a document, or a default.

    With both `keys` and `span`, the span lies within the text at those keys, as a line of an
    ini file in a ConfigMap does. With neither, the origin is the whole document.
    """

    document: Document | None
    keys: Keys = ()
    span: Span | None = None
    default_of: str = ""

    def child(self, *keys: str | int) -> Origin:
        return Origin(self.document, self.keys + keys)

    def at(self, line: int, column: int, width: int) -> Origin:
        """A place within the text that starts here."""
        if self.document is None:
            return self
        if self.span:
            column += self.span.column - 1 if line == 1 else 0
            line += self.span.line - 1
        return Origin(self.document, self.keys, Span(line, column, width))

    @property
    def path(self) -> str | None:
        return self.document.path if self.document else None


NOWHERE = Origin(None)


def in_file(path: str) -> Origin:
    return Origin(Document(path))


def default_of(product: str) -> Origin:
    return Origin(None, default_of=product)
