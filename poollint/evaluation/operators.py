"""Operators and numeric functions on values that are known. Each language's ways are data.

Every function returns None where the real program would fail, or the result is not modelled.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from poollint.evaluation.limits import MAX_STRING
from poollint.evaluation.logic import negated
from poollint.model.text import HOLE

Scalar = bool | int | float | str


class Language(NamedTuple):
    division: Literal["exact", "floor", "truncate"] = "truncate"  # of two whole numbers
    remainder: Literal["dividend", "divisor"] = "dividend"  # whose sign it takes
    bits: int = 32  # a whole number that needs more may have wrapped round, so it is unknown
    joins: Literal["nothing", "strings", "anything"] = "anything"  # what + adds to a string
    booleans_are_numbers: bool = False
    converts_text: bool = False  # "2" * 3 is 6
    one_number_type: bool = False  # 1.0 is 1, and is written so
    false: tuple[Scalar, ...] | None = None  # None where only a boolean can be tested
    half: Literal["even", "up", "away"] = "away"  # where round() takes a half
    spelling: Mapping[str, str] = {}  # its own signs; "" for one that means something else
    booleans: tuple[str, str] = ("false", "true")


PYTHON = Language(
    "exact", "divisor", 64, "strings", True, false=(0, ""), half="even", booleans=("False", "True")
)
JAVA = Language(half="up", spelling={"//": "", "**": ""})
KOTLIN = JAVA._replace(half="even", spelling={"shl": "<<", "shr": ">>", "rem": "%"})
CSHARP = Language(half="even", booleans=("False", "True"))
GO = Language(bits=64, joins="strings")
RUBY = Language("floor", "divisor", 64, "strings", false=())
JAVASCRIPT = Language(
    "exact",
    booleans_are_numbers=True,
    converts_text=True,
    one_number_type=True,
    false=(0, ""),
    half="up",
    spelling={"==": "loosely ==", "!=": "loosely !=", "===": "==", "!==": "!="},
)
SHELL = Language(
    bits=64, joins="nothing", booleans_are_numbers=True, false=(0,), booleans=("0", "1")
)
HCL = Language("exact", bits=53, joins="nothing", converts_text=True, one_number_type=True)

_ORDER: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ON_NUMBERS: dict[str, Callable[[Any, Any], Any]] = _ORDER | {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "**": lambda base, power: base**power if abs(power) <= 64 else None,
    "<<": lambda number, by: number << by if by < 32 else None,
    ">>": lambda number, by: number >> by if by < 32 else None,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def binary(language: Language, sign: str, left: Scalar, right: Scalar) -> Scalar | None:
    """Not for && and ||, which may leave their right side unevaluated: those are branches."""
    sign = language.spelling.get(sign, sign)
    texts = [side for side in (left, right) if isinstance(side, str)]
    if sign == "+" and texts and language.joins != "nothing":
        joins = len(texts) == 2 or language.joins == "anything"
        return _fitting(language, text(language, left) + text(language, right)) if joins else None
    if any(HOLE in each for each in texts):
        return None
    if sign.endswith(("==", "!=")):
        return _equality(language, sign, left, right)
    if len(texts) == 2 and sign in _ORDER and language.joins != "nothing":
        return _ORDER[sign](left, right) if "".join(texts).isascii() else None
    first, second = number(language, left), number(language, right)
    if first is None or second is None:
        return None
    try:
        return _fitting(language, _arithmetic(language, sign, first, second))
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return None


def _equality(language: Language, sign: str, left: Scalar, right: Scalar) -> bool | None:
    sides: list[Scalar | None] = [left, right]
    loose = sign.startswith("loosely")
    if loose and isinstance(left, str) != isinstance(right, str):
        sides = [number(language, left), number(language, right)]
    strict = not loose and (language.one_number_type or not language.booleans_are_numbers)
    alike = not strict or isinstance(left, bool) == isinstance(right, bool)
    return None if None in sides else (alike and sides[0] == sides[1]) == sign.endswith("==")


def _arithmetic(language: Language, sign: str, left: float, right: float) -> object:
    whole = isinstance(left, int) and isinstance(right, int)
    if sign == "/" and whole and language.division != "exact":
        rounded = math.floor if language.division == "floor" else math.trunc
        return rounded(Fraction(left) / Fraction(right))
    if sign == "/":
        return left / right
    if sign == "%" and language.remainder == "dividend":
        return abs(left) % abs(right) * (-1 if left < 0 else 1)
    if sign == "**" and right < 0 and language.division != "exact":
        return None
    return left % right if sign == "%" else _ON_NUMBERS[sign](left, right)


def unary(language: Language, sign: str, operand: Scalar) -> Scalar | None:
    if sign in ("!", "not"):
        return negated(truth(language, operand))
    found = number(language, operand)
    if found is None or sign not in ("+", "-", "~") or (sign == "~" and isinstance(found, float)):
        return None
    return _fitting(language, found if sign == "+" else -found - (sign == "~"))


def function(language: Language, name: str, arguments: Sequence[Scalar]) -> Scalar | None:
    """max, min, abs, ceil, floor, trunc, round, pow or sum, in any letter case."""
    numbers = [found for each in arguments if (found := number(language, each)) is not None]
    if len(numbers) != len(arguments):
        return None
    match name.lower(), numbers:
        case (("max" | "min") as extreme, [_, *_]):
            return max(numbers) if extreme == "max" else min(numbers)
        case "pow", [base, power]:
            return binary(language._replace(spelling={}), "**", base, power)
        case "sum", _:
            return _fitting(language, sum(numbers))
        case "round", [one, int(digits)] if language.half == "even" and abs(digits) < 10:
            return round(one, digits)
        case "abs", [one]:
            return abs(one)
        case "ceil" | "ceiling", [one]:
            return math.ceil(one)
        case "floor", [one]:
            return math.floor(one)
        case "trunc" | "truncate", [one]:
            return math.trunc(one)
        case "round", [one]:
            away = math.floor(abs(one) + 0.5) * (-1 if one < 0 else 1)
            return {"even": round(one), "up": math.floor(one + 0.5), "away": away}[language.half]
    return None


def truth(language: Language, value: Scalar) -> bool | None:
    if isinstance(value, bool):
        return value
    if language.false is None or (isinstance(value, str) and value and not value.strip(HOLE)):
        return None
    return value not in language.false


def number(language: Language, value: Scalar) -> float | None:
    """The value as an operand of arithmetic."""
    if isinstance(value, bool):
        return int(value) if language.booleans_are_numbers else None
    if not isinstance(value, str):
        return value
    if not (language.converts_text and value.isascii()) or "_" in value:
        return None
    try:
        found = _fitting(language, float(value))
    except ValueError:
        return None
    return None if isinstance(found, str) else found


def text(language: Language, value: Scalar) -> str:
    """The value as the language writes it."""
    if isinstance(value, bool):
        return language.booleans[value]
    if isinstance(value, float) and language.one_number_type and value.is_integer():
        return str(int(value))
    return str(value)


def _fitting(language: Language, result: object) -> Scalar | None:
    if isinstance(result, str):
        return result if len(result) <= MAX_STRING else None
    if not isinstance(result, int | float) or not abs(result) < 2 ** (language.bits - 1):
        return None
    is_whole = isinstance(result, float) and language.one_number_type and result.is_integer()
    return int(result) if is_whole else result
