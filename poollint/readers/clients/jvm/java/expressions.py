"""Java's expressions: literals, operators, names, assignments and calls."""

import re
from contextlib import nullcontext

from tree_sitter import Node

from poollint.evaluation.texts import Boolean, Number
from poollint.model.origin import Origin
from poollint.model.text import Text
from poollint.parsing.syntax_trees import children, part, spelling
from poollint.readers.clients.jvm.java import effects, literals
from poollint.readers.clients.jvm.java.classes import JavaClass
from poollint.readers.clients.jvm.java.evaluate import (
    MAX_CALL_DEPTH,
    Flow,
    Frame,
    Instance,
    exact,
    type_of,
)
from poollint.readers.clients.jvm.java.instances import Instances
from poollint.readers.clients.jvm.java.literals import ANYTHING, Reference


class Expressions(Instances):
    def _on_string_literal(self, node: Node, frame: Frame) -> object:
        return literals.string(spelling(node), frame.owner.origin(node, trim=1))

    def _on_decimal_integer_literal(self, node: Node, frame: Frame) -> object:
        return Number(re.sub("[_lL]", "", spelling(node)), frame.owner.origin(node))

    def _on_true(self, node: Node, frame: Frame) -> object:
        return Boolean(spelling(node), frame.owner.origin(node))

    _on_false = _on_true

    def _on_character_literal(self, node: Node, frame: Frame) -> object:
        """Elsewhere it may be a number."""
        call = node.parent and node.parent.parent
        is_text = call and part(call, "name") == "replace"
        return self._on_string_literal(node, frame) if is_text else None

    def _on_method_reference(self, node: Node, frame: Frame) -> object:
        """Whoever is given it may call it any number of times."""
        self.share(frame.this)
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
                        self.call(method, [], Frame(receiver, frame.depth + 1))
        return Reference(spelling(node), frame.owner.origin(node))

    def _on_class_literal(self, node: Node, frame: Frame) -> object:
        return Reference("class", frame.owner.origin(node), spelling(node).removesuffix(".class"))

    def _on_this(self, node: Node, frame: Frame) -> object:
        return frame.this or self.this(frame.owner)

    def _on_parenthesized_expression(self, node: Node, frame: Frame) -> object:
        return self.value(children(node)[-1] if children(node) else None, frame)

    def _on_cast_expression(self, node: Node, frame: Frame) -> object:
        return exact(type_of(node), self._on_parenthesized_expression(node, frame))

    def _on_unary_expression(self, node: Node, frame: Frame) -> object:
        operand, origin = self.text(node.children[-1], frame), frame.owner.origin(node)
        return literals.calculated(part(node, "operator"), [operand], origin, self.around)

    def _on_binary_expression(self, node: Node, frame: Frame) -> object:
        origin, steps = frame.owner.origin(node), []
        while node.type == "binary_expression":  # a long concatenation is deep on its left
            steps.append((part(node, "operator"), node.children[-1]))
            node = node.children[0]
        result = self.text(node, frame)
        for sign, right in reversed(steps):
            with self.under(ANYTHING) if sign in ("&&", "||") else nullcontext():
                sides = [result, self.text(right, frame)]
            if right.type == "null_literal" and sign in ("==", "!="):
                sides = [literals.is_set(result, self.around), Boolean("false", origin)]
            result = literals.calculated(sign, sides, origin, self.around)
        return result

    def _on_identifier(self, node: Node, frame: Frame) -> object:
        name = spelling(node)
        if name in frame.variables:
            return None if name in frame.inexact else frame.variables[name]
        if frame.this and frame.this.has(name):
            return self._field(frame.this, name, frame.owner.origin(node))
        owners: list[JavaClass | None] = [*frame.owner.enclosing()]
        if name.isupper() and not any(owner and name in owner.fields for owner in owners):
            owners = [self.classes.find(c, frame.owner) for c in frame.owner.imported_from(name)]
        for owner in owners:
            if owner and name in owner.fields:
                return self.field_value(owner, name)
        return self.classes.find(name, frame.owner) if name[:1].isupper() else None

    def _on_field_access(self, node: Node, frame: Frame) -> object:
        holder, name = self._holder(node, frame)
        return self._field(holder, name, frame.owner.origin(node))

    def _holder(self, access: Node, frame: Frame) -> tuple[object, str]:
        target = access.children[0]
        holder = (frame.this or frame.owner) if target.type == "this" else self.value(target, frame)
        return holder, part(access, "field")

    def _field(self, holder: object, name: str, origin: Origin) -> object:
        owner = holder.declared if isinstance(holder, Instance) else holder
        if not (isinstance(owner, JavaClass) and name in owner.fields):
            return None
        if isinstance(holder, Instance) and holder.has(name):
            return exact(type_of(owner.fields[name][0]), self.member(holder, name, origin))
        return self.field_value(owner, name)

    def _on_variable_declarator(self, node: Node, frame: Frame) -> None:
        initial, type = node.child_by_field_name("value"), type_of(node.parent or node)
        value = self.value(initial, frame)
        # An object that starts as null is the one that it is later given.
        if initial and (initial.type != "null_literal" or type in literals.SCALARS):
            value = value or literals.unfollowed(frame.owner.origin(node))
        self.declare(part(node, "name"), type, value, frame)

    def _on_assignment_expression(self, node: Node, frame: Frame) -> object:
        origin, old = frame.owner.origin(node), self.value(node.children[0], frame)
        value = self.value(node.children[-1], frame) or literals.unfollowed(origin)
        if (symbol := part(node, "operator")) != "=":
            sides = literals.text_of(old, origin), literals.text_of(value, origin)
            value = literals.calculated(symbol[:-1], sides, origin, self.around)
        elif frame.this or isinstance(old, Instance):
            pass  # nothing is injected there
        elif old and not isinstance(old, Text) and value == literals.unfollowed(origin):
            value = value if part(node, "left") in frame.variables else old  # it stays injected
        elif part(node, "left").startswith("this.") and isinstance(value, Text):
            is_look_up = isinstance(old, Text) and not literals.is_constant(old)
            value = old if is_look_up and not value.complete else value
        self._assign(node.children[0], value, frame)
        return value

    def _on_update_expression(self, node: Node, frame: Frame) -> None:
        for target in children(node):
            self._assign(target, literals.unfollowed(frame.owner.origin(node)), frame)

    def _assign(self, target: Node, value: object, frame: Frame) -> None:
        old, origin, name = self.value(target, frame), frame.owner.origin(target), spelling(target)
        held, member = (
            self._holder(target, frame) if target.type == "field_access" else (frame.this, name)
        )
        if isinstance(held, Instance) and held.has(member) and name not in frame.variables:
            self.set_member(held, member, value, origin)
            return
        if conditions := self.conditions[frame.levels.get(name, 0) :]:
            value = self.either(old, value, origin, conditions)
        if name in frame.variables:
            frame.variables[name] = value
            return
        holder, _, name = name.rpartition(".")
        is_own = holder in ("", "this")
        owners = frame.owner.enclosing() if is_own else [self.classes.find(holder, frame.owner)]
        if owner := next((each for each in owners if each and name in each.fields), None):
            self._keep(owner, name, value)
            self._assigned.add((owner, name))
        else:
            self.lose(value, f"nothing changes the settings that {frame.owner.name} stores")

    def _on_return_statement(self, node: Node, frame: Frame) -> Flow:
        origin = frame.owner.origin(node)
        for returned in children(node):
            value = self.value(returned, frame) or literals.unfollowed(origin)
            frame.result = self.either(frame.result, value, origin, self.conditions[frame.base :])
        return Flow.RETURNED

    def _on_object_creation_expression(self, node: Node, frame: Frame) -> object:
        given, depth = self.arguments(node, frame), frame.depth + 1
        owner, made = self.classes.find(type_of(node), frame.owner), None
        if node.children[-1].type == "class_body":
            self.value(node.children[-1], frame)
        elif owner:
            made = self.construct(owner, given, depth)
        constructor = owner and not made and owner.method(owner.name, len(given))
        if owner and constructor and depth <= self.reach:
            # Fields are kept by class, so one instance's must not stand for all the others.
            fields = {key: value for key, value in self._fields.items() if key[0] is owner}
            self.call(constructor, given, Frame(owner, depth))
            self._fields |= fields
        other = self.create(part(node, "type"), given, node, frame)
        for each in [made] if made and other else () if made or constructor else given:
            self.lose(_instance(each), "")
        return other or made

    def _on_method_invocation(self, node: Node, frame: Frame) -> object:
        target, name = node.child_by_field_name("object"), part(node, "name")
        origin = frame.owner.origin(node)
        arguments = children(node.child_by_field_name("arguments"))
        receiver = self.value(target, frame) if target else self._on_this(node, frame)
        if isinstance(receiver, Text) and [a.type for a in arguments] == ["lambda_expression"]:
            return self._on_optional(receiver, name, arguments[0], frame)
        given = self.arguments(node, frame, receiver)
        own, held = target is None or target.type == "this", _instance(receiver)
        for owner in frame.owner.enclosing() if own else [held.declared if held else receiver]:
            method = owner.method(name, len(given)) if isinstance(owner, JavaClass) else None
            if isinstance(owner, JavaClass) and method and frame.depth < self.reach:
                self.followed.setdefault(method.id, set()).add(node.id)
                this = held if held and held.declared is owner else None
                result = self.call(method, given, Frame(owner, frame.depth + 1, this=this))
                is_open = isinstance(result, Text | Instance)
                is_open = is_open and effects.is_overridden(self.classes, owner, method)
                return None if is_open else result
        # A record's accessor, or a getter that Lombok writes.
        getter = re.sub(r"^(?:get|is)([A-Z])", lambda match: match[1].lower(), name)
        if held and held.has(getter) and not given and frame.depth < MAX_CALL_DEPTH:
            return self._field(held, getter, origin)
        if target:
            self.unresolved.add(name)
        if held and held.declared and (target or held.declared.overloads(name, len(given))):
            self.lose(held, "")
        if name == "filter" and isinstance(receiver, Text):
            tests_more = any(None in effects.tested_for_presence(each) for each in arguments)
            return None if tests_more else receiver
        if found := self.invoke(receiver, given, node, frame):
            return found
        texts = [literals.text_of(each, origin) for each in given]
        return literals.library_call(spelling(target), receiver, name, texts, origin, self.around)

    def _on_optional(self, optional: Text, name: str, function: Node, frame: Frame) -> object:
        """An Optional stands for what it holds."""
        result = self._repeat(function, frame, optional if name in ("map", "filter") else None)
        if name == "filter":
            passes = isinstance(result, Boolean) and result.value == "true" and not result.assumed
            is_kept = passes or None not in effects.tested_for_presence(function)
            return optional if is_kept else literals.mapped(optional, None, self.around)
        if name == "orElseGet":
            return literals.with_default(optional, literals.text_of(result, optional.origin))
        if name == "map":
            return literals.mapped(optional, result, self.around)
        return optional if name == "orElseThrow" else None


def _instance(value: object) -> Instance | None:
    return value if isinstance(value, Instance) else None
