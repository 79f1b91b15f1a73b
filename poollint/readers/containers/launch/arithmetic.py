"""The sums inside $(( )), once their variables are filled in."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable

_SUM = re.compile(r"[0-9\s()*/+-]{1,100}")
_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: int(left / right),  # the shell rounds towards zero
}


def calculate(expression: str) -> int | None:
    """None for anything but whole numbers, brackets and the four operations."""
    if not _SUM.fullmatch(expression):
        return None
    try:
        return _value(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        return None


def _value(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left), _value(right))
    raise ValueError
