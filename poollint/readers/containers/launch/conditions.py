"""The shell's `test`, answered with True, False, or None where it cannot be told."""

import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from poollint.evaluation.logic import every, negated, some
from poollint.model.text import HOLE

_ORDER = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_NUMBER = re.compile(r"-?[0-9]{1,18}")


def holds(words: list[str], exists: Callable[[str], bool], *, globs: bool) -> bool | None:
    """`exists` says that a file is in sight. One that is not may still be in the image."""
    for joiners, join in ((("-o", "||"), some), (("-a", "&&"), every)):
        at = next((at for at, word in enumerate(words) if at and word in joiners), None)
        if at is not None:
            return join(holds(side, exists, globs=globs) for side in (words[:at], words[at + 1 :]))
    match words:
        case ["!", *rest] if rest:
            return negated(holds(rest, exists, globs=globs))
        case [value] | ["-n", value]:
            return None if value and not value.strip(HOLE) else bool(value)
        case ["-z", value]:
            return negated(holds([value], exists, globs=globs))
        case ["-f" | "-e" | "-r" | "-x" | "-s" | "-d", path]:
            return exists(path) or None
        case [left, "=" | "==" | "!=" as sign, right] if HOLE not in left + right:
            return (fnmatchcase(left, right) if globs else left == right) != (sign == "!=")
        case [left, sign, right] if sign in _ORDER and all(map(_NUMBER.fullmatch, (left, right))):
            return bool(_ORDER[sign](int(left), int(right)))
    return None
