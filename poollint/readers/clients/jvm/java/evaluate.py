"""A small, bounded reading of Java methods, statement by statement. Nothing is run."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from tree_sitter import Node

from poollint.model.text import Text
from poollint.readers.clients.jvm.java import literals
from poollint.readers.clients.jvm.java.classes import (
    Classes,
    JavaClass,
    annotations_of,
    children,
    has_modifier,
    part,
    simple_name,
    spelling,
)

MAX_STEPS = 20_000  # for one method and all that it calls
MAX_CALL_DEPTH = 5
_BRANCHES = ("if_statement", "switch_expression", "catch_clause")
_REPEATS = (
    "do_statement",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "lambda_expression",
)


class TooComplexError(Exception):
    pass


@dataclass(slots=True)
class Frame:
    owner: JavaClass
    depth: int = 0
    variables: dict[str, object] = field(default_factory=dict)
    levels: dict[str, int] = field(default_factory=dict)  # the branch depth of each declaration
    result: object = None


class Evaluator(ABC):
    """A value is a Text, a JavaClass, something of a subclass's own, or None if it is not known."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.steps = 0
        self.branches = 0  # how many conditions the current statement is under
        self.repeats = 0
        self.called: set[int] = set()
        self._fields: dict[tuple[JavaClass, str], object] = {}

    @abstractmethod
    def injected(self, declaration: Node, name: str, owner: JavaClass) -> object:
        """What the framework hands to a field or a parameter."""

    @abstractmethod
    def create(self, type: str, given: list[object], node: Node, frame: Frame) -> object: ...

    @abstractmethod
    def invoke(self, receiver: object, given: list[object], node: Node, frame: Frame) -> object: ...

    @abstractmethod
    def this(self, owner: JavaClass) -> object: ...

    def run(self, owner: JavaClass, method: Node, given: list[object] | None, depth: int) -> object:
        """With `given` None the framework supplies the arguments; empty, they are unknown."""
        frame = Frame(owner, depth)
        for position, each in enumerate(children(method.child_by_field_name("parameters"))):
            name = part(each, "name")
            passed = given[position] if given else None
            frame.variables[name] = self.injected(each, name, owner) if given is None else passed
        self.value(method.child_by_field_name("body") or method.children[-1], frame)
        return frame.result

    def constant(self, node: Node | None, owner: JavaClass) -> list[Text]:
        """An annotation's argument, which may be an array."""
        items = children(node) if node and node.type.endswith("array_initializer") else [node]
        found = (self.value(item, Frame(owner)) for item in items)
        return [each for each in found if isinstance(each, Text)]

    def value(self, node: Node | None, frame: Frame) -> object:
        if node is None:
            return None
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise TooComplexError
        if handler := getattr(self, f"_on_{node.type}", None):
            return handler(node, frame)
        branches, repeats = node.type in _BRANCHES + _REPEATS, node.type in _REPEATS
        self.branches += branches
        self.repeats += repeats
        for child in node.named_children:
            self.value(child, frame)
        self.branches -= branches
        self.repeats -= repeats
        return None

    def text(self, node: Node, frame: Frame) -> Text:
        return literals.text_of(self.value(node, frame), frame.owner.origin(node))

    def field_value(self, owner: JavaClass, name: str) -> object:
        if (owner, name) not in self._fields:
            self._fields[owner, name] = None  # in case it refers to itself
            declaration, initial = owner.fields[name]
            value = self.injected(declaration, name, owner) or self.initial(initial, owner)
            if not (literals.is_constant(value) and _can_change(owner, declaration, name)):
                self._fields[owner, name] = value
        return self._fields[owner, name]

    def initial(self, node: Node | None, owner: JavaClass) -> object:
        return self.value(node, Frame(owner))

    def arguments(self, node: Node, frame: Frame, receiver: object = None) -> list[object]:
        return [self.value(each, frame) for each in children(node.child_by_field_name("arguments"))]

    def _on_string_literal(self, node: Node, frame: Frame) -> object:
        return literals.string(spelling(node), frame.owner.origin(node, trim=1))

    def _on_decimal_integer_literal(self, node: Node, frame: Frame) -> object:
        return literals.Number(re.sub("[_lL]", "", spelling(node)), frame.owner.origin(node))

    def _on_true(self, node: Node, frame: Frame) -> object:
        return Text(spelling(node), frame.owner.origin(node))

    _on_false = _on_method_reference = _on_true

    def _on_class_literal(self, node: Node, frame: Frame) -> object:
        return Text("class", frame.owner.origin(node), spelling(node).removesuffix(".class"))

    def _on_this(self, node: Node, frame: Frame) -> object:
        return self.this(frame.owner)

    def _on_parenthesized_expression(self, node: Node, frame: Frame) -> object:
        return self.value(children(node)[-1] if children(node) else None, frame)

    _on_cast_expression = _on_parenthesized_expression

    def _on_unary_expression(self, node: Node, frame: Frame) -> object:
        origin = frame.owner.origin(node)
        operand = self.text(node.children[-1], frame)
        negated = node.children[0].type == "-"
        return (
            literals.combine("-", literals.Number("0", origin), operand, origin)
            if negated
            else None
        )

    def _on_binary_expression(self, node: Node, frame: Frame) -> object:
        origin, steps = frame.owner.origin(node), []
        while node.type == "binary_expression":  # a long concatenation is deep on its left
            steps.append((part(node, "operator"), node.children[-1]))
            node = node.children[0]
        result = self.text(node, frame)
        for symbol, right in reversed(steps):
            result = literals.combine(symbol, result, self.text(right, frame), origin)
        return result

    def _on_ternary_expression(self, node: Node, frame: Frame) -> object:
        origin = frame.owner.origin(node)
        self.branches += 1
        found = [self.value(each, frame) or literals.unfollowed(origin) for each in children(node)]
        self.branches -= 1
        return literals.either(found[-2], found[-1], origin) if len(found) == 3 else None

    def _on_identifier(self, node: Node, frame: Frame) -> object:
        name = spelling(node)
        if name in frame.variables:
            return frame.variables[name]
        owners: list[JavaClass | None] = [*frame.owner.enclosing()]
        if name.isupper() and not any(owner and name in owner.fields for owner in owners):
            owners = [
                self.classes.find(each, frame.owner) for each in frame.owner.imported_from(name)
            ]
        for owner in owners:
            if owner and name in owner.fields:
                return self.field_value(owner, name)
        return self.classes.find(name, frame.owner) if name[:1].isupper() else None

    def _on_field_access(self, node: Node, frame: Frame) -> object:
        target, name = node.children[0], part(node, "field")
        owner = frame.owner if target.type == "this" else self.value(target, frame)
        known = isinstance(owner, JavaClass) and name in owner.fields
        return self.field_value(owner, name) if isinstance(owner, JavaClass) and known else None

    def _on_variable_declarator(self, node: Node, frame: Frame) -> None:
        name = part(node, "name")
        frame.variables[name] = self.value(node.child_by_field_name("value"), frame)
        frame.levels[name] = self.branches

    def _on_assignment_expression(self, node: Node, frame: Frame) -> object:
        target, origin = part(node, "left"), frame.owner.origin(node)
        value = self.value(node.children[-1], frame) or literals.unfollowed(origin)
        old, name = self.value(node.children[0], frame), target.removeprefix("this.")
        if (symbol := part(node, "operator")) != "=":
            sides = literals.text_of(old, origin), literals.text_of(value, origin)
            value = literals.combine(symbol[:-1], *sides, origin)
        if self.branches > frame.levels.get(target, 0):
            value = literals.either(old, value, origin)
        stays_injected = (
            old and not literals.is_constant(old) and value == literals.unfollowed(origin)
        )
        if target in frame.variables:
            frame.variables[target] = value
        elif name in frame.owner.fields and not stays_injected:
            self._fields[frame.owner, name] = value
        return value

    def _on_update_expression(self, node: Node, frame: Frame) -> None:
        for name in (each.text.decode() for each in children(node) if each.text):
            if name in frame.variables:
                frame.variables[name] = literals.unfollowed(frame.owner.origin(node))

    def _on_return_statement(self, node: Node, frame: Frame) -> None:
        origin = frame.owner.origin(node)
        for returned in children(node):
            value = self.value(returned, frame) or literals.unfollowed(origin)
            frame.result = literals.either(frame.result, value, origin)

    def _on_object_creation_expression(self, node: Node, frame: Frame) -> object:
        given = self.arguments(node, frame)
        if node.children[-1].type == "class_body":
            self.value(node.children[-1], frame)
        owner = self.classes.find(type_of(node), frame.owner)
        constructor = owner and owner.method(owner.name, len(given))
        if owner and constructor and frame.depth < MAX_CALL_DEPTH:
            # Fields are kept by class, so one instance's must not stand for all the others.
            fields = {key: value for key, value in self._fields.items() if key[0] is owner}
            self.call(owner, constructor, given, frame.depth + 1)
            self._fields |= fields
        return self.create(part(node, "type"), given, node, frame)

    def _on_method_invocation(self, node: Node, frame: Frame) -> object:
        target, name = node.child_by_field_name("object"), part(node, "name")
        receiver = self.value(target, frame) if target else self.this(frame.owner)
        given = self.arguments(node, frame, receiver)
        own = target is None or target.type == "this"
        for owner in frame.owner.enclosing() if own else [receiver]:
            method = owner.method(name, len(given)) if isinstance(owner, JavaClass) else None
            if isinstance(owner, JavaClass) and method and frame.depth < MAX_CALL_DEPTH:
                return self.call(owner, method, given, frame.depth + 1)
        if found := self.invoke(receiver, given, node, frame):
            return found
        origin = frame.owner.origin(node)
        texts = [literals.text_of(each, origin) for each in given]
        return literals.library_call(spelling(target), receiver, name, texts, origin)

    def call(self, owner: JavaClass, method: Node, given: list[object], depth: int) -> object:
        self.called.add(method.id)
        return self.run(owner, method, given, depth)


def _can_change(owner: JavaClass, declaration: Node, name: str) -> bool:
    if has_modifier(declaration, "final") or declaration.type == "constant_declaration":
        return False
    marks = annotations_of(owner.node).keys() | annotations_of(declaration).keys()
    return bool(marks & {"Data", "Setter"} or owner.method(f"set{name[0].upper()}{name[1:]}", 1))


def type_of(declaration: Node) -> str:
    return simple_name(part(declaration, "type"))
