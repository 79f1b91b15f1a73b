"""A syntax tree in any of the languages, as terms of a few kinds that they share.

A table's rule is a kind and its parts. A part is a path of steps, with / between them and | before
an alternative. A step is a field, a child's position, `:type`, `*` (all children), `..`, `.`,
`^` (the operator), `>` (what follows an =) or `-` (nothing). Before a path, `*` takes all that it
finds, `+` makes a list of them, `{}` a block, and `=` declares names whose values are unknown.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from tree_sitter import Node, Parser

from poollint.evaluation.limits import LimitReachedError
from poollint.model.origin import Origin
from poollint.model.text import Text
from poollint.parsing.syntax_trees import children, first_line, spelling
from poollint.readers.clients.languages.table import Table

MAX_PARSED_BYTES = 3_000_000  # of one program
FUNCTIONS = ("function", "method", "class")  # a class is read as a function that makes an object
_PATTERNS = ("list", "record", "pair", "spread", "default")
_SCOPES = ("block", "if", "loop", "maybe", *FUNCTIONS)


@dataclass(eq=False, repr=False, slots=True)
class Term:
    kind: str
    file: File
    node: Node
    name: str = ""
    parts: list[Term] = field(default_factory=list)
    parent: Term = field(init=False)  # a file's root is its own
    _function: Term | None = field(init=False)  # itself, until it is asked for

    @property
    def source(self) -> str:
        return spelling(self.node)

    @property
    def origin(self) -> Origin:
        """Of a string, the place of what is between its quotes."""
        node = self.parts[0].node if self.kind == "string" and len(self.parts) == 1 else self.node
        return first_line(node, self.file.data, self.file.text.origin)

    @property
    def place(self) -> str:
        return f"{self.file.path}:{self.node.start_point[0] + 1}"

    @property
    def is_called(self) -> bool:
        return self.parent.kind == "call" and self is self.parent.parts[0]

    @property
    def above(self) -> Iterator[Term]:
        term = self
        while term.parent is not term:
            term = term.parent
            yield term

    @property
    def function(self) -> Term | None:
        if self._function is self:
            self._function = next((each for each in self.above if each.kind in FUNCTIONS), None)
        return self._function

    @property
    def binder(self) -> Term | None:
        """The declaration, assignment, import or function that gives this term a value."""
        term = self
        while term.parent.kind in _PATTERNS:
            if term.parent.kind == "default" and term is not term.parent.parts[0]:
                return None
            term = term.parent
        owner = term.parent
        if owner.kind in FUNCTIONS:
            return owner if term.kind == "list" and term is not owner.parts[1] else None
        is_target = owner.kind in ("bind", "assign") and term is owner.parts[0]
        return owner if is_target or owner.kind == "import" else None

    @property
    def scope(self) -> Term:
        statement = self.parent.node.parent
        kinds = FUNCTIONS if statement and statement.type == self.file.table.hoisted else _SCOPES
        return next((each for each in self.above if each.kind in kinds), self.file.root)


class File:
    def __init__(self, path: str, text: Text, table: Table) -> None:
        self.path, self.text, self.table = path, text, table
        self.data = text.value.encode(errors="replace")
        if len(self.data) > MAX_PARSED_BYTES:
            raise LimitReachedError
        self.named: dict[str, list[Term]] = defaultdict(list)
        self.kinds: dict[str, list[Term]] = defaultdict(list)
        root = Parser(table.grammar).parse(self.data).root_node
        self.root = self._term("block", root, "", list(map(self._lower, _found(root, "*"))))
        self.root.parent = self.root

    @cached_property
    def returns(self) -> dict[Term | None, list[Term]]:
        """By function."""
        found = defaultdict(list)
        for each in self.kinds["return"]:
            found[each.function].append(each)
        return found

    def _term(self, kind: str, node: Node, name: str, parts: list[Term]) -> Term:
        term = Term(kind, self, node, name, parts)
        term._function = term
        for part in parts:
            part.parent = term
        self.kinds[kind].append(term)
        if name and kind != "text":
            self.named[name].append(term)
        return term

    def _lower(self, node: Node) -> Term:
        kind, *specs = self.table.syntax.get(node.type, ("other", "**"))
        name, parts = "", []
        for spec in specs:
            if spec.startswith("name="):
                found = _found(node, spec[5:])
                name = _name(found[0], kind) if found else ""
            else:
                parts += self._parts(node, spec)
        if node.type == "argument" and (node.text or b"").startswith((b"out ", b"ref ")):
            kind, name = "unary", "&"
        if kind == "same" or (node.type == "expression_list" and len(parts) == 1):
            return parts[0]
        if kind == "send":  # Ruby's call holds its method's name
            receiver = parts[:1] if parts[0].kind != "absent" else []
            parts[0] = self._term("member" if receiver else "name", node, name, receiver)
            kind, name = "call", ""
        elif kind == "constructor":
            kind, name = "function", "constructor"
        elif kind == "import" and parts and parts[0].kind == "absent":  # Go names it by its path
            last = re.sub(r"[./]v\d+$", "", name).rpartition("/")[2]
            parts = [self._term("name", node, last, [])]
        elif kind == "assign" and node.parent and node.parent.type == "initializer_expression":
            kind, name, parts[0].kind = "pair", parts[0].name, "other"
            parts[0].parent, parts = parts[1], parts[1:]
        return self._term(kind, node, name, parts)

    def _parts(self, node: Node, spec: str) -> list[Term]:
        many = spec[0] in "*+{="
        found = _found(node, spec[1:].rstrip("}") if many else spec)
        if found and not many:
            return [self._lower(found[0])]
        terms = [self._lower(each) for each in found]
        if spec[0] == "=":
            unknown = self._term("other", node, "", [])
            return [self._term("bind", node, "", [self._term("list", node, "", terms), unknown])]
        if spec[0] in "+{":
            return [self._term("list" if spec[0] == "+" else "block", node, "", terms)]
        return terms if many else [self._term("absent", node, "", [])]


def _name(node: Node, kind: str) -> str:
    written = spelling(node)
    if node.type == "computed_property_name":
        return ""
    if node.type == "escape_sequence":
        return " " if written[1:] in "nrt" else written[1:]
    if "symbol" in node.type:
        return written.lstrip(":")
    return written if kind == "text" else written.strip("\"'`")


def _found(node: Node, path: str) -> list[Node]:
    for first, rest in _alternatives(path):
        nodes = _step(node, first)
        for step in rest:
            nodes = [found for each in nodes for found in _step(each, step)]
        if nodes:
            return nodes
    return []


@cache
def _alternatives(path: str) -> list[tuple[str, list[str]]]:
    return [(first, rest) for first, *rest in (each.split("/") for each in path.split("|"))]


def _step(node: Node, step: str) -> list[Node]:
    if step[0].isalpha():
        return [each for each in node.children_by_field_name(step) if each.type not in (",", ";")]
    if step in (".", "..", "-"):
        return [node] if step == "." else [node.parent] if step == ".." and node.parent else []
    if step == "^":
        return [each for each in node.children if not each.is_named][:1]
    if step == ">":
        signs = (each for each in (*node.children, node.next_sibling) if each and each.type == "=")
        return [sign.next_sibling for sign in signs if sign.next_sibling][:1]
    if step[0] == ":":
        return [each for each in children(node) if each.type in step[1:].split(",")]
    return children(node) if step == "*" else children(node)[int(step) :][:1]
