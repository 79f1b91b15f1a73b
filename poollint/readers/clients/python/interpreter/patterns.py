"""Executing match statements."""

import ast

from poollint.readers.clients.python.interpreter import (
    attributes,
    expressions,
    operators,
    statements,
)
from poollint.readers.clients.python.interpreter.branches import branch
from poollint.readers.clients.python.interpreter.machine import Exit, Machine
from poollint.readers.clients.python.interpreter.models import CALLS
from poollint.readers.clients.python.interpreter.objects import Call, Scope
from poollint.readers.clients.python.values import Const, Dict, Seq, Unknown, Value, plain, truth


def execute_match(machine: Machine, scope: Scope, node: ast.Match) -> Exit | None:
    subject = expressions.evaluate(machine, scope, node.subject)

    def attempt(cases: list[ast.match_case]) -> Exit | None:
        if not cases:
            return None
        case, *others = cases
        test = _matches(machine, scope, case.pattern, subject)
        if case.guard and truth(test) is not False:
            test = operators.all_of([test, expressions.evaluate(machine, scope, case.guard)])
        return branch(
            machine,
            test,
            lambda: statements.execute(machine, scope, case.body),
            lambda: attempt(others),
        )

    return attempt(node.cases)


def _matches(machine: Machine, scope: Scope, pattern: ast.pattern, subject: Value) -> Value:
    def inner(part: ast.pattern, value: Value) -> Value:
        return _matches(machine, scope, part, value)

    def read(node: ast.expr) -> Value:
        return expressions.evaluate(machine, scope, node)

    at = subject.origin
    match pattern:
        case ast.MatchValue(node):
            return operators.compare(ast.Eq(), subject, read(node), at)
        case ast.MatchSingleton(constant):
            return operators.compare(ast.Is(), subject, Const(constant), at)
        case ast.MatchOr(choices):
            return operators.any_of([inner(choice, subject) for choice in choices])
        case ast.MatchAs(part, name):
            statements.bind(machine, scope, name or "_", subject)
            return inner(part, subject) if part else Const(True)
        case ast.MatchSequence(parts) if isinstance(subject, Seq) and not subject.is_open:
            found = operators.unpacked(subject, [isinstance(p, ast.MatchStar) for p in parts])
            if found is None:
                return Const(False, trace=subject.trace)
            return operators.all_of(list(map(inner, parts, found)))
        case ast.MatchStar(name):
            return inner(ast.MatchAs(None, name), subject)
        case ast.MatchMapping(nodes, parts) if isinstance(subject, Dict):
            keys = list(map(read, nodes))
            has = [operators.compare(ast.In(), key, subject, at) for key in keys]
            values = (subject.get(plain(key)) for key in keys)
            return operators.all_of([*has, *map(inner, parts, values)])
        case ast.MatchClass(cls, parts, names, named) if isinstance(subject, Const) or not parts:
            is_one = CALLS["builtins.isinstance"](Call(machine, [subject, read(cls)], Dict(), at))
            values = (attributes.attribute(machine, subject, name) for name in names)
            wholes = (inner(part, subject) for part in parts)
            return operators.all_of([is_one, *wholes, *map(inner, named, values)])
    return Unknown(trace=subject.trace)
