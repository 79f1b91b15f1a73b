"""A small, bounded reading of Java methods, statement by statement. Nothing is run."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto

from tree_sitter import Node

from poollint.evaluation.limits import LimitReachedError, Steps
from poollint.model.origin import Origin
from poollint.model.text import Text
from poollint.parsing.syntax_trees import children, part, spelling
from poollint.readers.clients.jvm.java import effects, literals
from poollint.readers.clients.jvm.java.classes import Classes, JavaClass, simple_name
from poollint.readers.clients.jvm.java.literals import ANYTHING, FAILS, Surroundings

MAX_STEPS = 20_000  # for one method and all that it calls
FEW_STEPS = MAX_STEPS // 4
MAX_CALL_DEPTH = 7
_INEXACT = re.compile("(?i:double|float|byte|short)|char")  # their arithmetic is not modelled
_LOOPS = ("do_statement", "for_statement", "enhanced_for_statement", "while_statement")


class Flow(Enum):
    """How statements ended, where their own branches have been accounted for. It is no value."""

    RETURNED = auto()
    WENT_ON = auto()

    def __bool__(self) -> bool:
        return False


@dataclass(slots=True, eq=False)
class Instance:
    declared: JavaClass | None
    fields: dict[str, object] = field(default_factory=dict)
    level: int = 0  # the branch depth of its constructor, while that runs
    is_shared: bool = False  # code that runs at any time can reach it

    def has(self, name: str) -> bool:
        found = self.declared and self.declared.fields.get(name)
        return bool(found and not effects.is_static(found[0]))


@dataclass(slots=True)
class Frame:
    owner: JavaClass
    depth: int = 0
    variables: dict[str, object] = field(default_factory=dict)
    levels: dict[str, int] = field(default_factory=dict)  # the branch depth of each declaration
    result: object = None
    base: int = 0  # the conditions that its caller is under
    inexact: set[str] = field(default_factory=set)
    this: Instance | None = None  # None where fields are kept by class


class Evaluator(ABC):
    """A value is a Text, a JavaClass, an Instance, a subclass's own, or None if it is not known."""

    def __init__(self, classes: Classes, around: Surroundings) -> None:
        self.classes, self.around = classes, around
        self.steps = Steps(MAX_STEPS)
        self.conditions: list[str] = []  # those that the current statement is under
        self.last_condition = ANYTHING
        self.while_unset = False  # in the arm for a look-up that is not set
        self.repeats = 0
        self.catching = 0  # the try blocks that the current statement may leave half done
        self.skipped: set[str] = set()  # the words in arms that are not taken
        self.cut_short: list[Node] = []  # the methods that were under way when a limit was reached
        self.escaped: set[JavaClass | None] = set()  # those with an instance that is shared
        self.unresolved: set[str] = set()  # methods that are called on what is not known
        self._initialised: set[JavaClass] = set()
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

    @property
    def reach(self) -> int:
        """How deep calls are followed. The last steps are kept for the method that was entered."""
        return MAX_CALL_DEPTH if self.steps.left > FEW_STEPS else 1

    def share(self, value: object, owner: JavaClass | None = None, name: str = "") -> None:
        """Code that runs at any time can reach this object, as it can in that field."""
        if isinstance(value, Instance):
            value.is_shared = True
            self.escaped.add(value.declared)

    def skip(self, nodes: list[Node]) -> None:
        self.skipped.update(*(re.findall(r"\w+", spelling(node)) for node in nodes))

    @contextmanager
    def under(self, condition: str, *, repeats: bool = False) -> Iterator[None]:
        at = len(self.conditions)
        self.conditions.append(condition)
        self.repeats += repeats
        yield
        self.repeats -= repeats
        del self.conditions[at:]

    def either(self, first: object, second: object, origin: Origin, under: list[str]) -> object:
        is_instance = isinstance(first, Instance) or isinstance(second, Instance)
        if first and second and first != second and (is_instance or type(first) is type(second)):
            for each in (first, second):
                self.lose(each, f"the branches in {origin.path} lead to the same settings")
            if is_instance:
                return literals.unfollowed(origin)
        return literals.either(first, second, origin, under)

    def call(self, method: Node, given: list[object], frame: Frame) -> object:
        self.called.add(method.id)
        return self.run(method, given, frame)

    def run(self, method: Node, given: list[object] | None, frame: Frame) -> object:
        """With `given` None the framework supplies the arguments; empty, they are unknown."""
        owner, frame.base = frame.owner, len(self.conditions)
        for position, each in enumerate(children(method.child_by_field_name("parameters"))):
            name = part(each, "name")
            passed = given[position] if given else None
            passed = self.injected(each, name, owner) if given is None else passed
            passed = passed or literals.unfollowed(owner.origin(each))
            self.declare(name, type_of(each), passed, frame)
        try:
            self.value(method.child_by_field_name("body") or method.children[-1], frame)
        except (LimitReachedError, RecursionError):
            self.cut_short.append(method)
            raise
        del self.conditions[frame.base :]
        return exact(type_of(method), frame.result)

    def declare(self, name: str, type: str, value: object, frame: Frame) -> None:
        frame.variables[name] = literals.as_type(type, value)
        frame.levels[name] = len(self.conditions)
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
        if node.type in _LOOPS or node.type in effects.OWN_FLOW:
            self._repeat(node, frame)
        else:
            self.each(node.named_children, frame)
        return None

    def each(self, nodes: list[Node], frame: Frame) -> None:
        """The parts of what is not modelled, which may keep any object that they give."""
        for node in nodes:
            if isinstance(value := self.value(node, frame), Instance):
                self.lose(value, "")

    def _on_expression_statement(self, node: Node, frame: Frame) -> None:
        self.value(node.named_child(0), frame)

    def _on_labeled_statement(self, node: Node, frame: Frame) -> None:
        with self.under(ANYTHING):  # a break may leave it anywhere
            self.value(node.children[-1], frame)

    def _on_catch_clause(self, node: Node, frame: Frame) -> None:
        with self.under(FAILS):
            self.each(node.named_children, frame)

    def _repeat(self, node: Node, frame: Frame, given: object = None) -> object:
        """Any number of turns, at any time: what they assign is unknown within and after them."""
        unknown = literals.unfollowed(frame.owner.origin(node))
        own = re.findall(r"\w+", part(node, "parameters") or part(node, "name"))
        for name in own:
            if isinstance(frame.variables.get(name, unknown), Text):
                frame.variables[name] = given or unknown
        for name in effects.written_in(node):
            if isinstance(frame.variables.get(name), Text):
                frame.variables[name] = unknown
            if name in frame.owner.fields and isinstance(self.field_value(frame.owner, name), Text):
                self._fields[frame.owner, name] = unknown
        result = frame.result
        with self.under(ANYTHING, repeats=True):
            self.each(node.named_children[:-1], frame)
            last = self.value(node.named_children[-1], frame) if node.named_child_count else None
        if node.type in effects.OWN_FLOW:
            self.share(last)
            self.share(frame.result if frame.result is not result else None)
            frame.result = result
        return last

    def in_order(self, nodes: list[Node], frame: Frame) -> Flow:
        """What follows a statement that may return is under that statement's condition."""
        for position, each in enumerate(nodes):
            flow = self.value(each, frame)
            if flow is Flow.RETURNED:
                self.skip(nodes[position + 1 :])
                return Flow.RETURNED
            if flow is not Flow.WENT_ON and effects.may_return(each):
                is_plain = each.type == "if_statement" and spelling(each).count("if (") < 2
                other = FAILS if each.type == "try_statement" else ANYTHING
                self.conditions.append(self.last_condition if is_plain else other)
        return Flow.WENT_ON

    def _on_block(self, node: Node, frame: Frame) -> Flow:
        outer = set(frame.variables)
        flow = self.in_order(children(node), frame)
        for name in (frame.variables.keys() - outer) & frame.owner.fields.keys():
            del frame.variables[name]
        return flow

    _on_constructor_body = _on_block

    def _on_try_statement(self, node: Node, frame: Frame) -> None:
        before, origin = dict(frame.variables), frame.owner.origin(node)
        clauses = [each for each in children(node) if each.type.endswith("_clause")]
        goes_on = any(c.type == "catch_clause" and "throw " not in spelling(c) for c in clauses)
        self.catching += goes_on
        with self.under(ANYTHING) if goes_on and "throw " in part(node, "body") else nullcontext():
            self.each([each for each in children(node) if each not in clauses], frame)
        self.catching -= goes_on
        if goes_on:
            for name, old in before.items():  # the body may have stopped anywhere
                if isinstance(old, Text) and isinstance(new := frame.variables[name], Text):
                    write = rf"\b{re.escape(name)}\s*(?:[-+*/%]?=[^=]|\+\+|--)"
                    writes = len(re.findall(write, part(node, "body")))
                    merged = literals.either(old, new, origin, [FAILS])
                    frame.variables[name] = merged if writes < 2 else literals.unfollowed(origin)
        self.each(clauses, frame)

    _on_try_with_resources_statement = _on_try_statement

    def text(self, node: Node, frame: Frame) -> Text:
        return literals.text_of(self.value(node, frame), frame.owner.origin(node))

    def initialise(self, owner: JavaClass) -> None:
        """Runs the static blocks of a class, the first time that it is needed."""
        if owner not in self._initialised:
            self._initialised.add(owner)
            for block in (each for each in owner.methods if each.type == "static_initializer"):
                self.initial(block.children[-1], owner)
            for name in owner.fields:
                self._forget_if_written(owner, name)

    def field_value(self, owner: JavaClass, name: str) -> object:
        declaration, initial = owner.fields[name]
        if effects.is_static(declaration):
            self.initialise(owner)
        if (owner, name) not in self._fields:
            self._fields[owner, name] = None  # in case it refers to itself
            value = self.injected(declaration, name, owner) or self.initial(initial, owner)
            is_open = value is None or literals.is_constant(value)
            if (is_open and effects.is_set_unseen(owner, name)) or (initial and not value):
                value = literals.unfollowed(owner.origin(declaration))
            self._keep(owner, name, value)
            self._forget_if_written(owner, name)
        return exact(type_of(declaration), self._fields[owner, name])

    def _keep(self, owner: JavaClass, name: str, value: object) -> None:
        self.share(value, owner, name)
        self._fields[owner, name] = value

    def start(self) -> None:
        """Before a method that may run at any time, and so after any other."""
        self.steps, self.conditions, self.repeats, self.catching = Steps(MAX_STEPS), [], 0, 0
        for owner, name in self._assigned:
            self._forget_if_written(owner, name)
        self._assigned.clear()

    def _forget_if_written(self, owner: JavaClass, name: str) -> None:
        is_followed = isinstance(self._fields.get((owner, name)), Text | Instance)
        if is_followed and effects.is_written_later(self.classes, owner, name):
            self._fields[owner, name] = literals.unfollowed(owner.origin(owner.fields[name][0]))

    def initial(self, node: Node | None, owner: JavaClass) -> object:
        return self.value(node, Frame(owner))

    def arguments(self, node: Node, frame: Frame, receiver: object = None) -> list[object]:
        return [self.value(each, frame) for each in children(node.child_by_field_name("arguments"))]


def exact(type: str, value: object) -> object:
    return None if _INEXACT.fullmatch(type) else literals.as_type(type, value)


def type_of(declaration: Node) -> str:
    return simple_name(part(declaration, "type"))
