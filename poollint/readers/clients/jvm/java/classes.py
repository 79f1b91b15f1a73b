"""Java classes as tree-sitter parses them, found by name and parsed on first use."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import tree_sitter_java
from tree_sitter import Language, Node, Parser

from poollint.model.origin import Origin, in_file
from poollint.parsing.syntax_trees import children, first_line, part

MAX_SOURCE_BYTES = 1 << 20
_MAX_NESTED_CLASSES = 10
_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_PARSER = Parser(Language(tree_sitter_java.language()))

Annotations = dict[str, dict[str, Node]]


def simple_name(name: str) -> str:
    return name.partition("<")[0].rpartition(".")[2].strip()


def modifiers(node: Node) -> list[Node]:
    first = node.named_child(0) if node.named_child_count else None
    return first.children if first and first.type == "modifiers" else []


def has_modifier(node: Node, *words: str) -> bool:
    return any(each.type in words for each in modifiers(node))


def annotations_of(node: Node) -> Annotations:
    found: Annotations = {}
    for annotation in modifiers(node):
        if annotation.type.endswith("annotation"):
            arguments = found.setdefault(simple_name(part(annotation, "name")), {})
            for each in children(annotation.child_by_field_name("arguments")):
                is_pair = each.type == "element_value_pair"
                arguments[part(each, "key") or "value"] = each.children[-1] if is_pair else each
    return found


@dataclass(slots=True, eq=False)
class JavaClass:
    name: str
    path: str
    data: bytes
    node: Node
    outer: JavaClass | None
    # A field's declaration, which has its type and annotations, and its initial value.
    fields: dict[str, tuple[Node, Node | None]] = field(default_factory=dict)
    methods: list[Node] = field(default_factory=list)  # constructors and initializers too

    def origin(self, node: Node, trim: int = 0) -> Origin:
        """`trim` leaves out quotes. A node that spans lines gets no width."""
        origin = first_line(node, self.data, in_file(self.path), trim)
        return origin if node.start_point[0] == node.end_point[0] else origin.at(1, 1, 0)

    def enclosing(self) -> Iterator[JavaClass]:
        yield self
        yield from self.outer.enclosing() if self.outer else ()

    def method(self, name: str, arity: int) -> Node | None:
        """A constructor goes by the name of its class. Overloads are not told apart by type."""
        found = self.overloads(name, arity)
        return found[0] if len(found) == 1 else None

    def overloads(self, name: str, arity: int) -> list[Node]:
        named = (each for each in self.methods if part(each, "name") == name)
        return [m for m in named if len(children(m.child_by_field_name("parameters"))) == arity]

    @property
    def body(self) -> Node | None:
        return self.node.child_by_field_name("body")

    @property
    def compact_constructor(self) -> Node | None:
        """The statements that a record runs on its components before it keeps them."""
        found = (each for each in children(self.body) if each.type.startswith("compact_"))
        return next((each.child_by_field_name("body") for each in found), None)

    def imported_from(self, member: str) -> list[str]:
        """The classes whose static imports may supply `member`."""
        pattern = rf"import\s+static\s+[\w.]*?(\w+)\.(?:{re.escape(member)}|\*)\s*;"
        return [name.decode() for name in re.findall(pattern.encode(), self.data)]


class Classes:
    def __init__(self, sources: dict[str, bytes]) -> None:
        self._sources = sources
        self.in_file, self.search = cache(self._parse), cache(self._search)
        self._paths: dict[str, list[str]] = {}
        for path in sources:
            if path.endswith(".java"):
                self._paths.setdefault(posixpath.basename(path)[:-5], []).append(path)

    def _parse(self, path: str) -> list[JavaClass]:
        data = self._sources[path]
        top = children(_PARSER.parse(data).root_node) if len(data) <= MAX_SOURCE_BYTES else []
        types = (JavaClass(part(n, "name"), path, data, n, None) for n in top if n.type in _TYPES)
        return [each for outermost in types for each in _declared(outermost)]

    def _search(self, word: str, pattern: str) -> list[re.Match[bytes]]:
        """Every match in the files that hold `word`."""
        needed, shape = word.encode(), re.compile(pattern.encode())
        files = (data for data in self._sources.values() if needed in data)
        return [match for data in files for match in shape.finditer(data)]

    def may_set_property(self, key: str) -> bool:
        found = self.search("System.setProperty", r'System\.setProperty\(\s*(?:"([^"]*)"\s*,)?')
        return any(each[1] in (None, key.encode()) for each in found)

    def heirs(self, name: str) -> list[re.Match[bytes]]:
        """The declarations of its subclasses, each with the name as its first group."""
        return self.search(name, rf"class (\w+)[^{{;]{{0,200}}?\sextends\s+{re.escape(name)}\b")

    def instances(self, name: str, depth: int = 0) -> int:
        """The places that make one. A subclass that nothing makes is made by the framework."""
        made = self.search(name, rf"new {re.escape(name)}\b|\b{re.escape(name)}::new")
        heirs = self.heirs(name) if depth < _MAX_NESTED_CLASSES else ()
        return len(made) + sum(self.instances(h[1].decode(), depth + 1) or 1 for h in heirs)

    def find(self, name: str, near: JavaClass) -> JavaClass | None:
        """A class in the same file, else the only one of that name, or the one in its package."""
        paths = self._paths.get(name, [])
        if len(paths) > 1:
            paths = [p for p in paths if posixpath.dirname(p) == posixpath.dirname(near.path)]
        found = (each for path in (near.path, *paths) for each in self.in_file(path))
        return next((each for each in found if each.name == name), None)


def _declared(owner: JavaClass) -> Iterator[JavaClass]:
    yield owner
    for component in children(owner.node.child_by_field_name("parameters")):
        owner.fields[part(component, "name")] = component, None
    members = children(owner.body)
    if members and members[-1].type == "enum_body_declarations":
        members = children(members[-1])
    for member in members:
        if member.type in ("field_declaration", "constant_declaration"):
            for each in member.children_by_field_name("declarator"):
                owner.fields[part(each, "name")] = member, each.child_by_field_name("value")
        elif member.type in ("method_declaration", "constructor_declaration", "static_initializer"):
            owner.methods.append(member)
        elif member.type in _TYPES and len(list(owner.enclosing())) < _MAX_NESTED_CLASSES:
            inner = JavaClass(part(member, "name"), owner.path, owner.data, member, owner)
            yield from _declared(inner)
