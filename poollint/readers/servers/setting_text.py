"""What the readers of servers and poolers all do with a setting's text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from poollint.model.finding import InputError, Problem, Remedy, Trouble
from poollint.model.quantity import Quantity, Setting, known, unknown
from poollint.model.text import Text

MAX_INCLUDE_DEPTH = 10  # the same in PostgreSQL and PgBouncer
MAX_FILES = 200
MAX_CHARACTERS = 2**20
MAX_REFUSALS = 10  # past this many bad lines the file is of another kind, and reading stops

_C_INTEGER = r"(?a)([+-]?)(?:0[xX]([\da-fA-F]{1,15})|(0[0-7]{0,20})|([1-9]\d{0,17}))"


def c_integer(written: str) -> int | None:
    """As strtol reads it with base 0: 010 is 8 and 0x10 is 16."""
    match = re.fullmatch(_C_INTEGER, written)
    if match is None:
        return None
    sign, hexadecimal, octal, decimal = match.groups()
    return int(sign + (hexadecimal or octal or decimal), 16 if hexadecimal else 8 if octal else 10)


def quantity(text: Text, value: float | None, unit: float = 1, minimum: float = 0) -> Quantity:
    """`value`, which was read from `text` and is None where it could not be, in model units."""
    setting = Setting(text.name, unit, minimum)
    if value is None:
        why = f"{text.name} is not valid" if text.complete else text.why_unknown
        return unknown(why, text.origin, setting)
    return known(value, text.origin, setting).assuming(text.assumed)


def named(text: Text, name: str) -> Text:
    return replace(text, name=name)


def piece(text: Text, start: int, end: int, name: str = "") -> Text:
    """A stretch of a text's first line, with its own place."""
    origin = text.origin.at(1, start + 1, end - start)
    return Text.built(text.value[start:end], origin, [text], name or text.name)


def lines(text: Text) -> Iterator[Text]:
    """The lines that are not blank. The servers end a line only at a line feed."""
    for number, line in enumerate(text.value.split("\n"), 1):
        if line and not line.isspace():
            origin = text.origin.at(number, 1, len(line.rstrip()))
            yield Text.built(line, origin, [text], text.name)


@dataclass(slots=True)
class Files:
    """Those of one configuration. Includes can multiply, so the limits are on the whole."""

    count: int = 0
    characters: int = 0

    def open(self, text: Text) -> Iterator[Text]:
        self.count += 1
        self.characters += len(text.value)
        if self.count > MAX_FILES or self.characters > MAX_CHARACTERS:
            limit = f"{MAX_FILES} files or {MAX_CHARACTERS >> 20} MiB"
            raise InputError(f"with its includes it is over the limit of {limit}", text.origin)
        if "\n" not in text.value and "\r" in text.value.strip():
            cause = "its lines end in carriage returns alone, so the server reads it as one line"
            raise InputError(cause, text.origin, "save it with line feeds")
        return lines(text)


def refusal(
    program: str, cause: str, at: Text, cure: Remedy, aspect: str = "", assumed: str = ""
) -> Problem:
    message = f"{program} would refuse to start: {cause}"
    return Problem(Trouble.INVALID, message, at.origin, cure, aspect, assumed or at.assumed)
