"""Turn an origin into a file, line and column. A file is parsed again only when it is reported."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from poollint.model.finding import InputError
from poollint.model.origin import NOWHERE, Keys, Origin, Recipe, Span, in_file
from poollint.model.text import Text
from poollint.parsing.decoding import decode
from poollint.sources.pulled import PULLED
from poollint.sources.tree import STDIN, Tree

if TYPE_CHECKING:
    from ruamel.yaml.nodes import Node

T = TypeVar("T")
RenderedField = tuple[int, Keys, Span | None]  # in the object at that position
Wanted = dict[Recipe, dict[RenderedField, None]]
Tracer = Callable[[Wanted], dict[Recipe, list[Origin | None]]]
_LINE_END = re.compile(r"\r\n|\r|\n")


class Place(NamedTuple):
    """`path` is None for a default or a cluster object; `line` where it cannot be established."""

    path: str | None
    line: int | None = None
    column: int | None = None
    width: int = 0  # not 0 only where exactly these characters are the value
    within: str = ""  # the object and field, where there is no line
    secret: bool = False


class Locator:
    def __init__(self, tree: Tree | None, tracer: Tracer | None = None) -> None:
        self._tree, self._tracer = tree, tracer
        self._traced: dict[Recipe, dict[RenderedField, Origin | None]] = defaultdict(dict)
        self.shown = cache(self._shown)
        self._lines: dict[str, list[str]] = {}
        self._roots: dict[str, list[Node]] = {}
        self._templates: set[str] = set()
        self._put_off: list[Origin] | None = None  # while a draft is written

    def batched(self, write: Callable[[], T]) -> T:
        """What `write` returns, with all the rendered values that it places traced at once.

        A draft shows which those are, so `write` may be called twice.
        """
        put_off = self._put_off = []
        try:
            draft = write()
        finally:
            self._put_off = None
        if not put_off:
            return draft
        self._trace(put_off)
        return write()

    def place(self, origin: Origin) -> Place:
        document = origin.document
        if document is None:
            return Place(None, within=origin.default_of and f"default of {origin.default_of}")
        if document.trace and (traced := self._in_file(origin)):
            place = self.place(traced)
            return place._replace(secret=place.secret or document.secret)
        if document.path is None or document.label or self._tree is None:
            return Place(document.path, within=f"{document.label} {dotted(origin.keys)}".strip())
        span = origin.span
        if not (origin.keys or span) and self._tree.may_be_manifest(document.path):
            origin = origin.child("metadata", "name")
        if origin.keys:
            span = self._yaml_span(document.path, document.position, origin)
        if span is None:
            return Place(document.path)
        return Place(document.path, *span, secret=document.secret)

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = _LINE_END.split(decode(self._bytes(path)))
        return self._lines[path]

    def _shown(self, path: str) -> str:
        """The path as it is typed from the working directory, if that is inside the tree."""
        is_ours = path != STDIN and not path.startswith(PULLED)
        if not (self._tree and is_ours and Path.cwd().is_relative_to(self._tree.root)):
            return path
        return Path(os.path.relpath(os.path.join(self._tree.root, path))).as_posix()

    def committed(self, path: str) -> str | None:
        """As a forge knows it, with links followed. None for a file of another repository."""
        if self._tree is None:
            return path
        home = os.path.join(self._tree.root, self._tree.scope.home)
        real = os.path.relpath(os.path.realpath(os.path.join(self._tree.root, path)), home)
        is_ours = self._tree.scope.root_of(path) == self._tree.scope.home
        return Path(real).as_posix() if is_ours and not path.startswith(PULLED) else None

    def describe(self, place: Place) -> str:
        if place.path is None:
            return place.within
        where = ":".join(map(str, filter(None, (self.shown(place.path), place.line, place.column))))
        return f"{where} ({place.within})" if place.within else where

    def _in_file(self, origin: Origin) -> Origin | None:
        """The place in a file that gave a rendered field its value."""
        if self._put_off is None:
            self._trace([origin])
        source = self._followed(origin)
        if source.document and source.document.trace and self._put_off is not None:
            self._put_off.append(source)
        return source if source.document and not source.document.trace else None

    def _followed(self, origin: Origin) -> Origin:
        """As far back as is known without rendering. One render may take values from another."""
        while trace := origin.document and origin.document.trace:
            field = trace.position, origin.keys, origin.span
            if trace.written:
                written = trace.written.child(*origin.keys)
                given = dict(trace.variables).get(origin.keys, written)
                # A parameter file has no keys, and its span is the value's own.
                origin = given._replace(span=origin.span if given.keys else given.span)
            elif trace.recipe and self._tracer and field not in self._traced[trace.recipe]:
                break
            else:
                origin = (trace.recipe and self._traced[trace.recipe].get(field)) or NOWHERE
        return origin

    def _trace(self, origins: list[Origin]) -> None:
        wanted: Wanted = defaultdict(dict)
        for document, keys, span, _ in map(self._followed, origins):
            if document and (trace := document.trace) and trace.recipe:
                wanted[trace.recipe][trace.position, keys, span] = None
        if wanted and self._tracer:
            for recipe, sources in self._tracer(wanted).items():
                self._traced[recipe].update(zip(wanted[recipe], sources, strict=True))
            self._trace(origins)

    def _bytes(self, path: str) -> bytes:
        return self._tree.read_or_empty(path) if self._tree else b""

    def roots(self, path: str) -> list[Node]:
        """The nodes of a YAML file's documents. None, for a template."""
        roots = self._composed(path)
        return [] if path in self._templates else roots

    def _composed(self, path: str) -> list[Node]:
        from poollint.parsing.yaml_nodes import compose_bytes

        if path not in self._roots:
            try:
                self._roots[path] = compose_bytes(self._bytes(path), in_file(path))
            except InputError:
                from poollint.parsing.templates import load_template

                filled = load_template(self._bytes(path), path)
                self._roots[path] = []
                self._templates.add(path)
                with suppress(InputError):  # JSON objects back to back have no lines to give
                    self._roots[path] = compose_bytes(filled.data, in_file(path)) if filled else []
        return self._roots[path]

    def _yaml_span(self, path: str, position: int, origin: Origin) -> Span | None:
        from poollint.parsing.yaml_nodes import node_origin

        if position >= len(self._composed(path)):
            return None
        key, node, found = descend(self._roots[path][position], origin.keys)
        if not (found or key):
            return None
        is_value = found and isinstance(node.value, str)
        span = node_origin(Text("", in_file(path)), node if is_value else key or node).span
        if span and path in self._templates:  # where a hole is not as wide as its placeholder
            return span._replace(width=0)
        if span is None or (is_value and origin.span is None):
            return span
        inner = self._within(path, node, span, origin.span) if is_value and origin.span else None
        return inner or span._replace(width=0)

    def _within(self, path: str, node: Node, outer: Span, inner: Span) -> Span | None:
        """Place `inner`, a span of a scalar's value, where the file spells that value out."""
        value, lines = node.value.split("\n"), self.lines(path)
        if len(value) == 1 and outer.width == len(node.value):
            return Span(outer.line, outer.column + inner.column - 1, inner.width)
        line = outer.line + inner.line
        if getattr(node, "style", "") != "|" or inner.line > len(value) or line > len(lines):
            return None
        indent = len(lines[line - 1]) - len(value[inner.line - 1])
        return Span(line, indent + inner.column, inner.width)


def descend(node: Node, keys: Keys) -> tuple[Node | None, Node, bool]:
    """Follow `keys` as far as they go: the last key, the node reached, and whether that is all."""
    from ruamel.yaml.nodes import MappingNode, SequenceNode

    from poollint.parsing.yaml_values import entries

    key = None
    for step in keys:
        if isinstance(node, MappingNode) and (pair := entries(node).get(str(step))):
            key, node = pair
        elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
            key, node = None, node.value[step]
        else:
            return key, node, False
    return key, node, True


def dotted(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")
