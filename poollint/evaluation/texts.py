"""Values as Java, shell and HCL have them: a Text, with a hole for what is not known."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from poollint.evaluation import logic, operators
from poollint.evaluation.operators import Language, Scalar
from poollint.model.origin import Origin
from poollint.model.text import Gap, Text

ASSIGNS = r"\s*(?:(?:[-+*/%&|^]|<<|>>>?)?=(?!=)|\+\+|--)"
_WRITE = re.compile(rf"\b([^\W\d]\w*+){ASSIGNS}|(?:\+\+|--)\s*(?:this\.)?([^\W\d]\w*)")


class Number(Text):
    __slots__ = ()


class Boolean(Text):
    __slots__ = ()


def typed(kind: type[Text], text: Text) -> Text:
    return kind(text.value, text.origin, text.name, text.gaps, text.assumed, text.secret)


def truth(text: object) -> bool | None:
    return {"true": True, "false": False}.get(text.value) if isinstance(text, Text) else None


def scalar(language: Language, text: Text) -> Scalar | None:
    if isinstance(text, Number):
        whole = re.fullmatch(r"[+-]?[0-9]{1,18}", text.value)
        return int(text.value) if whole else operators.number(language, text.value)
    return truth(text) if isinstance(text, Boolean) else text.value if text.complete else None


def worked_out(
    language: Language, result: Scalar, origin: Origin, parts: Sequence[Text], name: str = ""
) -> Text:
    kind = Boolean if isinstance(result, bool) else Text if isinstance(result, str) else Number
    return typed(kind, Text.built(operators.text(language, result), origin, parts, name))


def operate(
    language: Language, sign: str, operands: Sequence[Text], origin: Origin, name: str = ""
) -> Text | None:
    """An operator, or a numeric function by its name. None where the result cannot be told."""
    result: Scalar | None
    given = [each for text in operands if (each := scalar(language, text)) is not None]
    if sign in ("&&", "||"):
        result = (logic.some if sign == "||" else logic.every)(map(truth, operands))
    elif sign == "!":
        result = logic.negated(truth(operands[0]))
    elif len(given) < len(operands):
        result = None
    elif sign.isalpha():
        result = operators.function(language, sign, given)
    else:
        result = (operators.unary if len(given) == 1 else operators.binary)(language, sign, *given)
    return None if result is None else worked_out(language, result, origin, operands, name)


def assuming(text: Text, why: str) -> Text:
    return replace(text, assumed=why) if why and not text.assumed else text


def either(one: Text | None, other: Text | None) -> Text | None:
    """What holds after a branch that may go both ways; None unless they agree."""
    if one and other and one.value == other.value:
        return one if one.assumed else other
    return None


def merged(one: Mapping[str, Text], other: Mapping[str, Text], gap: Gap) -> dict[str, Text]:
    """The variables after such a branch."""
    return {
        name: either(one.get(name), other.get(name)) or Text.unknown(gap, text.origin, name)
        for name, text in {**one, **other}.items()
    }


def written_by(code: str) -> list[str]:
    """The variables to forget after code that is not followed, in a language with C's operators."""
    return [before or after for before, after in _WRITE.findall(code)]
