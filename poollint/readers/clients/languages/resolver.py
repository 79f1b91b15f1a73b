"""The value of a term: literals, constants, fields and calls of the program's own functions.

Anything else is unknown.
"""

import math
import re
from abc import abstractmethod
from contextlib import suppress
from dataclasses import replace
from functools import partial

from poollint.evaluation import operators, values
from poollint.evaluation.limits import MAX_CALL_DEPTH, Steps
from poollint.evaluation.values import Possible
from poollint.model.origin import Origin
from poollint.model.text import HOLE
from poollint.parsing.syntax_trees import spelling
from poollint.readers.clients.languages.flow import AND, IF_NULL, OR, run_of
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.terms import FUNCTIONS, Term
from poollint.readers.clients.languages.values import (
    NULL,
    TRUE,
    At,
    Closure,
    Either,
    Frame,
    Made,
    Outside,
    Value,
    assuming,
    chosen,
    is_null,
    is_unknown,
    scalar,
    string,
    unfollowed,
)
from poollint.readers.clients.languages.variables import Variables

MAX_STEPS = 100_000
ENV = Outside("env")
_EQUALITY = ("==", "!=", "===", "!==")


class Resolver(Variables):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.constants = dict(self.table.constants)
        self.literals: set[Origin] = set()  # places that hold just a value, and can be rewritten
        self.read_as: dict[Origin, str] = {}  # the variable that a value is, or stands in for
        self.from_outside: set[Origin] = set()  # the places of variables themselves
        self._values: dict[At, Value] = {}
        self._steps, self._depth = Steps(MAX_STEPS, 15), 0

    @abstractmethod
    def environment(self, name: str, origin: Origin) -> Possible: ...

    @abstractmethod
    def library_call(self, at: At) -> Value: ...

    def value(self, term: Term, frame: Frame | None) -> Value:
        at = At(term, frame)
        if at not in self._values:
            self._steps.take()
            self._values[at] = unfollowed(term.origin)  # the answer to a circular question
            self._values[at] = self._value(term, frame)
        return self._values[at]

    def scalar(self, term: Term, frame: Frame | None) -> Possible:
        return scalar(self.value(term, frame), term.origin)

    def _value(self, term: Term, frame: Frame | None) -> Value:
        kind, parts, at = term.kind, term.parts, At(term, frame)
        if kind in ("number", "string", "text"):
            return self._literal(term, frame)
        if kind == "unary":
            return self._unary(term, frame)
        if kind == "name":
            return self._name(term, frame)
        if kind in ("member", "index"):
            key = term.name if kind == "member" else string(self.value(parts[1], frame))
            if not key:
                return unfollowed(term.origin)
            return self.member(self.value(parts[0], frame), key, at)
        if kind in ("record", "list"):
            return Made(at, parts[0].name if kind == "record" else "")
        if kind in FUNCTIONS:
            return Closure(term, frame)
        if kind == "call":
            callee = self.value(parts[0], frame)
            return self.invoke(callee, at) if isinstance(callee, Closure) else self.library_call(at)
        if kind == "binary":
            return self.combine(term, term.name, self.value(parts[0], frame), frame)
        if kind == "if":
            test = self.truth(self.value(parts[0], frame))
            return chosen(test, self.value(parts[1], frame), self.value(parts[2], frame))
        if kind in ("block", "assign", "pair") and parts and term.name != "+=":
            return self.value(parts[-1], frame)
        return NULL if kind == "absent" else unfollowed(term.origin)

    def _literal(self, term: Term, frame: Frame | None) -> Possible:
        origin = term.origin
        if term.kind == "string":
            pieces = [self.scalar(part, frame) for part in term.parts]
            is_plain = [part.kind for part in term.parts] == ["text"]
            return pieces[0] if is_plain else self.joined(pieces, origin)
        if term.kind == "text" or term.name.isdecimal():
            self.literals.add(origin)
        if term.kind == "text":
            return Possible.of(term.name, origin)
        written = term.name.replace("_", "").rstrip("lLuU")
        parse = float if re.match(r"\d*[.e]", written) else partial(int, base=0)
        with suppress(ValueError):
            if len(written) <= 20:
                return Possible.of(parse(written), origin)
        return unfollowed(origin)

    def joined(self, pieces: list[Possible], origin: Origin) -> Possible:
        """With a hole for each piece that is unknown."""
        language, whole = self.table.operators._replace(joins="anything"), Possible.of("", origin)
        for piece in pieces:
            if not piece.options or None in piece.options:
                piece = Possible.of_text(piece.text(language))
            whole = values.binary(language, "+", whole, piece, origin)
        return whole

    def _unary(self, term: Term, frame: Frame | None) -> Value:
        sign, operand = term.name, self.value(term.parts[0], frame)
        if sign in ("&", "*", "!!") or term.source.endswith("!"):
            if isinstance(operand, Made):
                return replace(operand, is_pointer=sign == "&")
            return operand
        operand = self.truth(operand) if sign in ("!", "not") else scalar(operand, term.origin)
        if sign == "+" and is_null(operand) and self.table.operators.converts_text:
            return operand.mapped(lambda _: math.nan)
        operation = partial(operators.unary, self.table.operators, sign)
        return values.applied(operation, [operand], term.origin)

    def truth(self, value: Value) -> Possible:
        """Text that cannot be read is taken not to be empty."""
        if isinstance(value, Either):
            return scalar(chosen(value.test, *map(self.truth, value[1:])), value.test.origin)
        if isinstance(value, Outside):
            return Possible.unknown(f"{value.name} is not followed", TRUE.origin)
        if not isinstance(value, Possible):
            return TRUE.assuming(value.assumed if isinstance(value, Made) else "")
        language = self.table.operators
        truths = {  # NaN is the one value that differs from itself
            each == HOLE or (each == each and each is not None and operators.truth(language, each))
            for each in value.options
        }
        is_settled = len(truths) == 1 and None not in truths
        return value._replace(options=tuple(truths) if is_settled else ())

    def is_set(self, value: Value) -> Possible:
        if isinstance(value, Possible):
            return value._replace(options=tuple({each is not None for each in value.options}))
        return self.truth(value)

    def combine(self, term: Term, sign: str, left: Value, frame: Frame | None) -> Value:
        right = term.parts[1]
        if sign in AND:
            test = self.truth(left)
            if_false = left if len(test.options) == 1 else Possible.of(False, TRUE.origin)
            return chosen(test, self.value(right, frame), if_false)
        if sign in OR + IF_NULL:
            if self.table.gives_up(right.source):
                return left
            return self.or_else(left, self.value(right, frame), only_null=sign in IF_NULL)
        other = self.value(right, frame)
        is_zeroed = self.is_go and all(part.name != "nil" for part in term.parts)
        if sign in _EQUALITY and (is_null(left) or is_null(other)) and not is_zeroed:
            test = self.is_set(other if is_null(left) else left)
            test = test.assuming(scalar(left if is_null(left) else other, term.origin).assumed)
            return test.mapped(lambda is_set: is_set == ("!" in sign))
        one, two = scalar(left, term.origin), scalar(other, term.origin)
        if self.is_go:
            one, two = _zeroed(one, two), _zeroed(two, one)
        if sign == "+" and (string(one) or string(two)):
            return self.joined([one, two], term.origin)
        if sign in _EQUALITY and (one.options, two.options) == ((HOLE,), ("",)):
            return one._replace(options=("!" in sign,))
        return values.binary(self.table.operators, sign, one, two, term.origin)

    def or_else(self, value: Value, default: Value, *, only_null: bool = True) -> Value:
        test = self.is_set(value) if only_null else self.truth(value)
        if isinstance(value, Possible) and isinstance(default, Possible):
            if value.origin in self.read_as and test.options == (False,):
                self.read_as[default.origin] = self.read_as[value.origin]
            if value.options and test.options != (False,):
                value = value.if_set()
        return chosen(test, value, default)

    def _name(self, term: Term, frame: Frame | None) -> Value:
        if term.name == "this" or (term.name == "it" and frame and not self.declarations(term)):
            if frame and self.passed_to(frame.function).endswith("_receiver"):
                return self.value(frame.function.parent.parts[0].parts[0], frame.outer)
            owner = next((each for each in term.above if each.kind == "class"), None)
            return Made(At(owner, run_of(owner, frame))) if owner else unfollowed(term.origin)
        if declared := self.declarations(term):
            return self.variable(declared, At(term, frame))
        return self._outside(term.name, term)

    def _outside(self, name: str, term: Term) -> Value:
        if name not in self.constants:
            return Outside(name)
        constant = self.constants[name]
        return ENV if constant == "env" else Possible.of(constant, term.origin)

    def bound(self, target: Term, frame: Frame | None) -> Value:
        value = self._bound(target, frame)
        if not (self.is_go and target.kind == "name" and isinstance(value, Made)):
            return value
        if value.at.term.kind != "call" and not value.is_pointer:  # Go copies a struct
            return replace(value, at=At(target, frame), copy_of=value)
        return value

    def _bound(self, target: Term, frame: Frame | None) -> Value:
        parent, at = target.parent, At(target, frame)
        if parent.kind in ("bind", "assign"):
            if parent.parts[1].kind == "absent" and parent.parts[2:]:
                return self._unassigned(parent.parts[2], At(parent, frame))
            return self.value(parent.parts[1], frame)
        if parent.kind == "default":
            return self.or_else(self._bound(parent, frame), self.value(parent.parts[1], frame))
        if parent.kind == "import":
            module = self.module(parent.name, parent)
            is_whole = self.is_go or target.kind != "name" or "require" in parent.source
            if is_whole or isinstance(module, Outside):
                return module
            return self.member(module, "default", at)
        if parent.kind in ("pair", "spread"):
            is_rest = parent.kind == "spread" and parent.parent.kind != "import"
            if is_rest and parent.parent.kind == "record":
                return Made(At(parent, frame))
            return unfollowed(target.origin) if is_rest else self._bound(parent, frame)
        if parent.kind == "record":
            key = target.name or target.parts[0].name
            return self.member(self._bound(parent, frame), key, at)
        if parent.parent.kind in FUNCTIONS:
            return self.argument(target, frame)
        whole = self._bound(parent, frame)
        return self.element(whole, parent.parts.index(target), len(parent.parts), at)

    def _unassigned(self, extra: Term, at: At) -> Value:
        """`extra` is Go's type, or Kotlin's getter. A Go constant with neither repeats the last."""
        if not self.is_go or extra.kind == "absent":
            return NULL if extra.kind == "absent" and not self.is_go else unfollowed(at.term.origin)
        is_struct = extra.name[:1].isupper() or extra.name.endswith(("onfig", "ptions"))
        is_pointer = extra.node.parent and extra.node.parent.type == "pointer_type"
        is_made = is_struct and not is_pointer and extra.name != "Duration"
        return Made(at, extra.name) if is_made else NULL

    def element(self, whole: Value, position: int, count: int, at: At) -> Value:
        """One of several results. A Go error that cannot be told is nil, or nothing would start."""
        if isinstance(whole, Either):
            return chosen(whole.test, *(self.element(v, position, count, at) for v in whole[1:]))
        if isinstance(whole, Made) and whole.at.term.kind == "list":
            items = whole.at.term.parts
            is_plain = position < len(items) and all(each.kind != "spread" for each in items)
            found = self.value(items[position], whole.at.frame) if is_plain else Outside("")
            found = assuming(found, whole.assumed)
        elif self.is_go and (position == 0 or is_null(whole)):
            found = whole
        else:
            found = unfollowed(at.term.origin)
        is_error = self.is_go and position == count - 1 and "err" in at.term.name.lower()
        return NULL if is_error and is_unknown(found) else found

    def argument(self, parameter: Term, frame: Frame | None) -> Value:
        function = parameter.parent.parent
        if frame is None or frame.call is None:
            if frame and self.passed_to(function).endswith("_receiver"):
                return self.value(function.parent.parts[0].parts[0], frame.outer)
            return unfollowed(parameter.origin)
        callee, *given = frame.call.parts
        if parameter.parent is not function.parts[0]:
            return self.value(callee.parts[0], frame.caller) if callee.parts else Outside("")
        labels = [re.match(r"(\w+) *[=:][^=>:]", _whole(each)) for each in given]
        name = parameter.name or parameter.parts[0].name if parameter.parts else parameter.name
        for each, label in zip(given, labels, strict=True):
            if label and label[1] == name:
                return self.value(each, frame.caller)
        position = parameter.parent.parts.index(parameter)
        if "..." in _whole(parameter)[:80] or any(each.kind == "spread" for each in given):
            return unfollowed(parameter.origin)
        is_given = position < len(given) and not labels[position]
        return self.value(given[position], frame.caller) if is_given else NULL

    def invoke(self, callee: Closure, at: At | None = None) -> Value:
        function = callee.function
        frame = Frame(function, at.term if at else None, at.frame if at else None, callee.outer)
        if function.kind == "class":
            return Made(At(function, frame))
        if self._depth > MAX_CALL_DEPTH // 3 or function.parts[1].kind == "absent":
            return unfollowed(function.origin)
        self._depth += 1
        body, returns = function.parts[1], function.file.returns[function]
        ends_in_its_result = self.table.assigning_declares or "lambda_l" in function.node.type
        result = self.value(body, frame) if body.kind != "block" or ends_in_its_result else NULL
        for each in sorted(returns, key=lambda one: -one.node.start_byte):
            test = self.holds(self.conditions(At(each, frame), with_callers=False))
            may_return = test.options != (False,) or test.assumed
            if may_return and (test.options == (True,) or not self.is_failure(each)):
                is_bare = self.is_go and each.parts[0].kind == "absent"
                returned = unfollowed(each.origin) if is_bare else self.value(each.parts[0], frame)
                result = chosen(test, returned, result)
        self._depth -= 1
        return result

    @abstractmethod
    def module(self, name: str, term: Term) -> Value: ...

    @abstractmethod
    def member(self, owner: Value, name: str, read: At, *, is_final: bool = False) -> Value: ...


def _zeroed(value: Possible, other: Possible) -> Possible:
    """What Go has not set is zero, or empty."""
    zero = "" if any(isinstance(each, str) for each in other.options) else 0
    return value.mapped(lambda each: zero if each is None else each)


def _whole(term: Term) -> str:
    """The source of an argument or parameter, with its label or dots."""
    parent = term.node.parent
    if parent and parent.type.endswith(("argument", "parameter_declaration")):
        return spelling(parent)
    return term.source[:3]
