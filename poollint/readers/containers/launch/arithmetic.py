"""The sums inside $(( )), once their variables are filled in."""

import re

from poollint.evaluation import operators
from poollint.evaluation.operators import SHELL, Scalar

_MAX_TOKENS = 100
_LOOSEST_FIRST = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_RANKS = {sign: rank for rank, signs in enumerate(_LOOSEST_FIRST, 1) for sign in signs.split()}


def calculate(expression: str) -> int | None:
    """None for anything but decimal numbers, brackets and operators that set nothing."""
    tokens = re.findall(r"\w+|[<>=!]=|<<|>>|&&|\|\||\S", expression)[::-1]
    try:
        value = _choice(tokens) if len(tokens) <= _MAX_TOKENS else None
    except (IndexError, ValueError):
        return None
    return None if tokens else value


def _choice(tokens: list[str]) -> int:
    test = _operation(tokens, 1)
    if tokens[-1:] != ["?"]:
        return test
    tokens.pop()
    then, otherwise = _closed(tokens, ":"), _choice(tokens)
    return then if test else otherwise


def _closed(tokens: list[str], closer: str) -> int:
    value = _choice(tokens)
    return _whole(value if tokens.pop() == closer else None)


def _operation(tokens: list[str], least: int) -> int:
    left = _term(tokens)
    while tokens and (rank := _RANKS.get(tokens[-1], 0)) >= least:
        sign, right = tokens.pop(), _operation(tokens, rank + 1)
        logical = {"&&": bool(left and right), "||": bool(left or right)}
        left = _whole(logical.get(sign, operators.binary(SHELL, sign, left, right)))
    return left


def _term(tokens: list[str]) -> int:
    token = tokens.pop()
    if token == "(":  # an empty variable is 0
        return 0 if tokens[-1] == ")" and tokens.pop() else _closed(tokens, ")")
    if token in ("+", "-", "!", "~"):
        return _whole(operators.unary(SHELL, token, _term(tokens)))
    return _whole(int(token) if re.fullmatch("0|[1-9][0-9]{0,17}", token) else None)


def _whole(value: Scalar | None) -> int:
    if not isinstance(value, int):
        raise ValueError
    return int(value)
