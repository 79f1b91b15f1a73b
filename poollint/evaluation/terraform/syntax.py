"""HCL as blocks and attributes. Expressions stay as syntax trees until something needs them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from poollint.model.finding import InputError
from poollint.model.origin import Origin, in_file
from poollint.parsing.decoding import decode
from poollint.parsing.syntax_trees import children, first_line, spelling

MAX_BYTES = 1024 * 1024


class Source(NamedTuple):
    path: str
    data: bytes

    def origin(self, node: Node, inset: int = 0) -> Origin:
        return first_line(node, self.data, in_file(self.path), inset)


class Syntax(NamedTuple):
    """A block, or a whole file."""

    source: Source
    node: Node

    @property
    def header(self) -> list[str]:
        """Its type and labels: ["resource", "aws_db_instance", "orders"]."""
        labels = (each for each in self.node.children if each.type in ("identifier", "string_lit"))
        return [spelling(label).strip('"') for label in labels]

    def attributes(self) -> dict[str, Node]:
        found = map(children, self._members("attribute"))
        return {spelling(each[0]): each[-1] for each in found}

    def blocks(self) -> list[Syntax]:
        return [Syntax(self.source, each) for each in self._members("block")]

    def _members(self, type: str) -> Iterator[Node]:
        for body in self.node.children:
            if body.type == "body":
                yield from (each for each in body.children if each.type == type)


def parse(path: str, data: bytes) -> Syntax:
    if len(data) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MiB", in_file(path))
    source = Source(path, decode(data).encode())
    root = node = _parser().parse(source.data).root_node
    if root.has_error:
        while faulty := next((each for each in node.children if each.has_error), None):
            node = faulty
        raise InputError("it is not valid HCL", source.origin(node))
    return Syntax(source, root)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_hcl.language()))
