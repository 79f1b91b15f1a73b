"""A small, bounded reading of Java methods, statement by statement. Nothing is run."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from tree_sitter import Node

from poollint.evaluation.limits import Steps
from poollint.model.origin import Origin
from poollint.model.text import Text
from poollint.readers.clients.jvm.java import effects, literals
from poollint.readers.clients.jvm.java.classes import (
    Classes,
    JavaClass,
    children,
    part,
    simple_name,
    spelling,
)
from poollint.readers.clients.jvm.java.literals import ANYTHING, FAILS

MAX_STEPS = 20_000  # for one method and all that it calls
MAX_CALL_DEPTH = 5
_BRANCHES = {"switch_expression": ANYTHING, "catch_clause": FAILS}
_INEXACT = re.compile("(?i:double|float|byte|short)|char")  # their arithmetic is not modelled
_ASKS_IF_SET = re.compile(r"!|> ?0|\b(?:has[TL]|isNot|isPresent|nonNull|contains)")
_REPEATS = (
    "do_statement",
    "for_statement",
    "enhanced_for_statement",
    "while_statement",
    "lambda_expression",
)


@dataclass(slots=True)
class Frame:
    owner: JavaClass
    depth: int = 0
    variables: dict[str, object] = field(default_factory=dict)
    levels: dict[str, int] = field(default_factory=dict)  # the branch depth of each declaration
    result: object = None
    base: int = 0  # the conditions that its caller is under
    inexact: set[str] = field(default_factory=set)


class Evaluator(ABC):
    """A value is a Text, a JavaClass, something of a subclass's own, or None if it is not known."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.steps = Steps(MAX_STEPS)
        self.conditions: list[str] = []  # those that the current statement is under
        self._last_condition = ANYTHING
        self.while_unset = False  # in the arm for a look-up that is not set
        self.repeats = 0
        self._assigned: set[tuple[JavaClass, str]] = set()
        self.called: set[int] = set()
        self.followed: dict[int, set[int]] = {}  # the calls of each method that were traced to it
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

    @abstractmethod
    def lose(self, value: object, why: str, *, by_setter: bool = False) -> None:
        """Code that is not followed can reach this object."""

    @contextmanager
    def under(self, condition: str, *, repeats: bool = False) -> Iterator[None]:
        at = len(self.conditions)
        self.conditions.append(condition)
        self.repeats += repeats
        yield
        self.repeats -= repeats
        del self.conditions[at:]

    def either(self, first: object, second: object, origin: Origin, level: int) -> object:
        for each in (first, second) if type(first) is type(second) and first != second else ():
            self.lose(each, f"the branches in {origin.path} lead to the same settings")
        return literals.either(first, second, origin, self.conditions[level:])

    def run(self, owner: JavaClass, method: Node, given: list[object] | None, depth: int) -> object:
        """With `given` None the framework supplies the arguments; empty, they are unknown."""
        frame = Frame(owner, depth, base=len(self.conditions))
        for position, each in enumerate(children(method.child_by_field_name("parameters"))):
            name = part(each, "name")
            passed = given[position] if given else None
            passed = self.injected(each, name, owner) if given is None else passed
            self._declare(
                name, type_of(each), passed or literals.unfollowed(owner.origin(each)), frame
            )
        self.value(method.child_by_field_name("body") or method.children[-1], frame)
        del self.conditions[frame.base :]
        return None if _INEXACT.fullmatch(type_of(method)) else frame.result

    def _declare(self, name: str, type: str, value: object, frame: Frame) -> None:
        frame.variables[name], frame.levels[name] = value, len(self.conditions)
        if _INEXACT.fullmatch(type):
            frame.inexact.add(name)

    def constant(self, node: Node | None, owner: JavaClass) -> list[Text]:
        """An annotation's argument, which may be an array."""
        items = children(node) if node and node.type.endswith("array_initializer") else [node]
        found = (self.value(item, Frame(owner)) for item in items)
        return [each for each in found if isinstance(each, Text)]

    def value(self, node: Node | None, frame: Frame) -> object:
        if node is None:
            return None
        self.steps.take()
        if handler := getattr(self, f"_on_{node.type}", None):
            return handler(node, frame)
        if node.type in _REPEATS:
            self._repeat(node, frame)
        elif node.type in _BRANCHES:
            with self.under(_BRANCHES[node.type]):
                self._each(node.named_children, frame)
        else:
            self._each(node.named_children, frame)
        return None

    def _each(self, nodes: list[Node], frame: Frame) -> None:
        for node in nodes:
            self.value(node, frame)

    def _repeat(self, node: Node, frame: Frame) -> None:
        """Any number of turns, at any time: what they assign is unknown within and after them."""
        unknown = literals.unfollowed(frame.owner.origin(node))
        own = re.findall(r"\w+", part(node, "parameters") or part(node, "name"))
        for name in own:
            if isinstance(frame.variables.get(name, unknown), Text):
                frame.variables[name] = unknown
        for name in effects.written_in(node):
            if isinstance(frame.variables.get(name), Text):
                frame.variables[name] = unknown
            if name in frame.owner.fields and isinstance(self.field_value(frame.owner, name), Text):
                self._fields[frame.owner, name] = unknown
        with self.under(ANYTHING, repeats=True):
            self._each(node.named_children, frame)

    def _condition(self, test: Node, frame: Frame) -> str:
        tested = effects.tested_for_presence(test)
        if None in tested:
            with self.under(ANYTHING):
                self.value(test, frame)
            return ANYTHING
        keys = {literals.key_of(self.text(each, frame)) for each in tested if each}
        return (keys.pop() if len(keys) == 1 else "") or ANYTHING

    def _on_if_statement(self, node: Node, frame: Frame) -> None:
        test, *arms = children(node)
        condition = self._condition(test, frame)
        outer, asks_if_set = self.while_unset, bool(_ASKS_IF_SET.search(spelling(test)))
        for position, arm in enumerate(arms):
            self.while_unset = outer or asks_if_set == bool(position)
            with self.under(condition):
                self.value(arm, frame)
        self.while_unset = outer
        self._last_condition = condition

    def _on_block(self, node: Node, frame: Frame) -> None:
        """What follows a statement that may return is under that statement's condition."""
        outer = set(frame.variables)
        for each in children(node):
            self.value(each, frame)
            if each.type != "return_statement" and effects.may_return(each):
                is_plain = each.type == "if_statement" and spelling(each).count("if (") < 2
                other = FAILS if each.type == "try_statement" else ANYTHING
                self.conditions.append(self._last_condition if is_plain else other)
        for name in (frame.variables.keys() - outer) & frame.owner.fields.keys():
            del frame.variables[name]

    _on_constructor_body = _on_block

    def _on_try_statement(self, node: Node, frame: Frame) -> None:
        before, origin = dict(frame.variables), frame.owner.origin(node)
        clauses = [each for each in children(node) if each.type.endswith("_clause")]
        self._each([each for each in children(node) if each not in clauses], frame)
        if any(c.type == "catch_clause" and "throw " not in spelling(c) for c in clauses):
            for name, old in before.items():  # the body may have stopped anywhere
                if isinstance(old, Text) and isinstance(new := frame.variables[name], Text):
                    write = rf"\b{re.escape(name)}\s*(?:[-+*/%]?=[^=]|\+\+|--)"
                    writes = len(re.findall(write, part(node, "body")))
                    merged = literals.either(old, new, origin, [FAILS])
                    frame.variables[name] = merged if writes < 2 else literals.unfollowed(origin)
        self._each(clauses, frame)

    _on_try_with_resources_statement = _on_try_statement

    def text(self, node: Node, frame: Frame) -> Text:
        return literals.text_of(self.value(node, frame), frame.owner.origin(node))

    def field_value(self, owner: JavaClass, name: str) -> object:
        if (owner, name) not in self._fields:
            self._fields[owner, name] = None  # in case it refers to itself
            declaration, initial = owner.fields[name]
            value = self.injected(declaration, name, owner) or self.initial(initial, owner)
            is_settable = not effects.is_final(declaration) and effects.has_setter(owner, name)
            if (is_settable and literals.is_constant(value)) or (initial and not value):
                value = literals.unfollowed(owner.origin(declaration))
            self._fields[owner, name] = value
            self._forget_if_written(owner, name)
        is_inexact = _INEXACT.fullmatch(type_of(owner.fields[name][0]))
        return None if is_inexact else self._fields[owner, name]

    def start(self) -> None:
        """Before a method that may run at any time, and so after any other."""
        self.steps, self.conditions, self.repeats = Steps(MAX_STEPS), [], 0
        for owner, name in self._assigned:
            self._forget_if_written(owner, name)
        self._assigned.clear()

    def _forget_if_written(self, owner: JavaClass, name: str) -> None:
        value = self._fields[owner, name]
        if isinstance(value, Text) and effects.is_written_later(self.classes, owner, name):
            self._fields[owner, name] = literals.unfollowed(value.origin)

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

    _on_false = _on_true

    def _on_method_reference(self, node: Node, frame: Frame) -> object:
        """Whoever is given it may call it any number of times."""
        target, name = node.children[0], spelling(node.children[-1])
        receiver = frame.owner if target.type == "this" else self.value(target, frame)
        why = f"{spelling(node)} in {frame.owner.name} changes no setting"
        if not name.startswith(("get", "addDataSourceProperty")):
            self.lose(receiver, why, by_setter=name.startswith("set"))
        with self.under(ANYTHING, repeats=True):
            if name == "new":
                self.create(spelling(target), [None], node, frame)
            if isinstance(receiver, JavaClass) and frame.depth < MAX_CALL_DEPTH:
                for method in receiver.methods:
                    if part(method, "name") == (receiver.name if name == "new" else name):
                        self.call(receiver, method, [], frame.depth + 1)
        return self._on_true(node, frame)

    def _on_class_literal(self, node: Node, frame: Frame) -> object:
        return Text("class", frame.owner.origin(node), spelling(node).removesuffix(".class"))

    def _on_this(self, node: Node, frame: Frame) -> object:
        return self.this(frame.owner)

    def _on_parenthesized_expression(self, node: Node, frame: Frame) -> object:
        return self.value(children(node)[-1] if children(node) else None, frame)

    def _on_cast_expression(self, node: Node, frame: Frame) -> object:
        value = self._on_parenthesized_expression(node, frame)
        return None if _INEXACT.fullmatch(type_of(node)) else value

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
            with self.under(ANYTHING) if symbol in ("&&", "||") else nullcontext():
                result = literals.combine(symbol, result, self.text(right, frame), origin)
        return result

    def _on_ternary_expression(self, node: Node, frame: Frame) -> object:
        origin, (test, *arms) = frame.owner.origin(node), children(node)
        with self.under(self._condition(test, frame)):
            found = [self.value(each, frame) or literals.unfollowed(origin) for each in arms]
            return self.either(found[0], found[1], origin, -1) if len(found) == 2 else None

    def _on_identifier(self, node: Node, frame: Frame) -> object:
        name = spelling(node)
        if name in frame.variables:
            return None if name in frame.inexact else frame.variables[name]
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
        initial = node.child_by_field_name("value")
        value = self.value(initial, frame)
        if initial and initial.type != "null_literal":
            value = value or literals.unfollowed(frame.owner.origin(node))
        self._declare(part(node, "name"), type_of(node.parent or node), value, frame)

    def _on_assignment_expression(self, node: Node, frame: Frame) -> object:
        origin, old = frame.owner.origin(node), self.value(node.children[0], frame)
        value = self.value(node.children[-1], frame) or literals.unfollowed(origin)
        if (symbol := part(node, "operator")) != "=":
            sides = literals.text_of(old, origin), literals.text_of(value, origin)
            value = literals.combine(symbol[:-1], *sides, origin)
        elif old and not isinstance(old, Text) and value == literals.unfollowed(origin):
            value = value if part(node, "left") in frame.variables else old  # it stays injected
        elif part(node, "left").startswith("this.") and _is_look_up(old):
            value = old if isinstance(value, Text) and not value.complete else value
        self._assign(node.children[0], value, frame)
        return value

    def _on_update_expression(self, node: Node, frame: Frame) -> None:
        for target in children(node):
            self._assign(target, literals.unfollowed(frame.owner.origin(node)), frame)

    def _assign(self, target: Node, value: object, frame: Frame) -> None:
        old, origin, name = self.value(target, frame), frame.owner.origin(target), spelling(target)
        if len(self.conditions) > (level := frame.levels.get(name, 0)):
            value = self.either(old, value, origin, level)
        if name in frame.variables:
            frame.variables[name] = value
            return
        holder, _, name = name.rpartition(".")
        owners = (
            frame.owner.enclosing()
            if holder in ("", "this")
            else [self.classes.find(holder, frame.owner)]
        )
        if owner := next((each for each in owners if each and name in each.fields), None):
            self._fields[owner, name] = value
            self._assigned.add((owner, name))
        else:
            self.lose(value, f"nothing changes the settings that {frame.owner.name} stores")

    def _on_return_statement(self, node: Node, frame: Frame) -> None:
        origin = frame.owner.origin(node)
        for returned in children(node):
            value = self.value(returned, frame) or literals.unfollowed(origin)
            frame.result = self.either(frame.result, value, origin, frame.base)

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
                self.followed.setdefault(method.id, set()).add(node.id)
                result = self.call(owner, method, given, frame.depth + 1)
                is_open = isinstance(result, Text) and effects.is_overridden(
                    self.classes, owner, method
                )
                return None if is_open else result
        if name == "filter" and isinstance(receiver, Text):
            tests = children(node.child_by_field_name("arguments"))
            return None if any(None in effects.tested_for_presence(t) for t in tests) else receiver
        if found := self.invoke(receiver, given, node, frame):
            return found
        origin = frame.owner.origin(node)
        texts = [literals.text_of(each, origin) for each in given]
        return literals.library_call(spelling(target), receiver, name, texts, origin)

    def call(self, owner: JavaClass, method: Node, given: list[object], depth: int) -> object:
        self.called.add(method.id)
        return self.run(owner, method, given, depth)


def _is_look_up(value: object) -> bool:
    return isinstance(value, Text) and not literals.is_constant(value)


def type_of(declaration: Node) -> str:
    return simple_name(part(declaration, "type"))
