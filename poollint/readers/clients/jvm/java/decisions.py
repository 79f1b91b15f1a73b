"""Branches that a container's settings decide, of which only one arm is followed."""

import re

from tree_sitter import Node

from poollint.evaluation import logic, texts
from poollint.evaluation.operators import JAVA, Scalar
from poollint.evaluation.texts import Boolean
from poollint.model.text import Text
from poollint.parsing.syntax_trees import children, spelling
from poollint.readers.clients.jvm.java import effects, literals
from poollint.readers.clients.jvm.java.evaluate import Flow, Frame
from poollint.readers.clients.jvm.java.expressions import Expressions
from poollint.readers.clients.jvm.java.literals import ANYTHING

_ASKS_IF_SET = re.compile(r"!|> ?0|\b(?:has[TL]|isNot|isPresent|nonNull|contains)")
_DOES_MORE = re.compile(r"[*+]|\bMath\.|\bnew ")
_ENDS_A_CASE = ("break_statement", "yield_statement", "return_statement", "throw_statement")


class Decider(Expressions):
    def _settled(self, value: object) -> Scalar | None:
        """Nothing is settled within a loop, whose later turns may differ."""
        found = self.around.resolved(value) if isinstance(value, Text) else None
        return texts.scalar(JAVA, found) if found and not (found.assumed or self.repeats) else None

    def _condition(self, test: Node, arms: list[Node], frame: Frame) -> str | bool:
        """A choice between a look-up and its default is left open, so that both can be shown."""
        tested = effects.tested_for_presence(test)
        code = "".join(map(spelling, arms))
        is_default = re.search(r"return|\bget[eP]|\.get\(", code) or any(
            spelling(each) in code for each in tested
        )
        # Where the arm for an unset variable reads it, the other arm is no default.
        asks_if_set = _ASKS_IF_SET.search(spelling(test))
        unset = "".join(map(spelling, arms[1:] if asks_if_set else arms[:1]))
        reads = (rf"(?<![\w.]){re.escape(spelling(each))}(?!\w|\s*=[^=])" for each in tested)
        is_default = is_default and not any(re.search(each, unset) for each in reads)
        if None not in tested and is_default and not _DOES_MORE.search(code):
            keys = (literals.key_of(self.text(each, frame)) for each in tested if each)
            return logic.agreed(keys) or ANYTHING
        with self.under(ANYTHING):
            value = self.value(test, frame)
        taken = self._settled(value) if isinstance(value, Boolean) else None
        return ANYTHING if taken is None else bool(taken)

    def _on_if_statement(self, node: Node, frame: Frame) -> Flow | None:
        test, *arms = children(node)
        condition = self._condition(test, arms, frame)
        if isinstance(condition, bool):
            self.skip(arms[1:] if condition else arms[:1])
            return self.in_order(arms[:1] if condition else arms[1:], frame)
        outer, asks_if_set = self.while_unset, bool(_ASKS_IF_SET.search(spelling(test)))
        for position, arm in enumerate(arms):
            self.while_unset = outer or asks_if_set == bool(position)
            with self.under(condition):
                self.value(arm, frame)
        self.while_unset = outer
        self.last_condition = condition
        return None

    def _on_ternary_expression(self, node: Node, frame: Frame) -> object:
        origin, (test, *arms) = frame.owner.origin(node), children(node)
        if len(arms) != 2:
            return None
        condition = self._condition(test, arms, frame)
        if isinstance(condition, bool):
            self.skip([arms[condition]])
            return self.value(arms[not condition], frame)
        with self.under(condition):
            one, other = (self.value(each, frame) or literals.unfollowed(origin) for each in arms)
            return self.either(one, other, origin, [condition])

    def _on_switch_expression(self, node: Node, frame: Frame) -> object:
        subject, cases = self.value(children(node)[0], frame), children(children(node)[-1])
        steps = self._case_taken(self._settled(subject), cases, frame)
        if steps is None:
            with self.under(ANYTHING):
                self.each(cases, frame)
            return None
        self.skip([node])
        last = steps[-1] if steps else node
        is_result = last.type == "expression_statement" and last.parent in cases
        if is_result or last.type == "yield_statement":
            self.in_order(steps[:-1], frame)
            return self.value(children(last)[0], frame)
        return self.in_order(steps, frame)

    def _case_taken(
        self, subject: Scalar | None, cases: list[Node], frame: Frame
    ) -> list[Node] | None:
        """The statements that run, to the one that ends them. None if that cannot be told."""
        if subject is None:
            return None
        starts: dict[Scalar | None, int] = {}
        for position, case in enumerate(cases):
            for label in (each for each in children(case) if each.type == "switch_label"):
                values = [self._settled(self.value(each, frame)) for each in children(label)]
                if any(type(each) is not type(subject) for each in values):
                    return None
                starts |= dict.fromkeys(values or [None], position)
        steps: list[Node] = []
        for case in cases[starts.get(subject, starts.get(None, len(cases))) :]:
            for part in (each for each in children(case) if each.type != "switch_label"):
                for step in children(part) if part.type == "block" else [part]:
                    if step.type in _ENDS_A_CASE:
                        return None if re.match(r"break \w", spelling(step)) else [*steps, step]
                    if re.search(r"\b(?:break|yield)\b", spelling(step)):
                        return None
                    steps.append(step)
            if case.type == "switch_rule":
                break
        return steps
