"""A string with holes, so that a URL with an unknown password still gives its host."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from poollint.model.origin import Origin

# A private-use character stands for each unknown stretch, so ordinary string methods still work.
HOLE = "\ue000"


class Missing(Enum):
    """What kind of thing a gap is for want of."""

    OTHER = auto()  # there is only a reason
    VARIABLE = auto()
    TEMPLATE = auto()  # a part of one that does not render, or settings that do not parse
    FILE = auto()
    CONFIG_MAP = auto()
    SECRET = auto()


class Gap(NamedTuple):
    """Why something is unknown."""

    wording: str  # a clause, with {} for the name if there is one: "Secret {} is not in sight"
    kind: Missing = Missing.OTHER
    name: str = ""  # of what is missing; an object's is namespace/name
    key: str = ""  # what was wanted from it

    @staticmethod
    def of_file(name: str) -> Gap:
        return Gap("{} is not in sight", Missing.FILE, name)

    @property
    def secret(self) -> str:
        return self.name if self.kind is Missing.SECRET else ""

    @property
    def reason(self) -> Doubt:
        return Doubt("", self)

    def despite(self, claim: str) -> Doubt:
        """That `claim` holds, though what is missing here could say otherwise."""
        return Doubt(f"{claim} (", self, ")")

    def may_set(self, name: str) -> Doubt:
        return self._replace(key=self.key or name).despite(f"{name} is not set elsewhere")


class Doubt(str):
    """A clause about a gap, which keeps the gap. Ask that, and never search the words.

    It goes wherever a reason does. A reason that is a plain string has no gap behind it.
    """

    parts: tuple[str, Gap, str]

    def __new__(cls, before: str, gap: Gap, after: str = "") -> Doubt:
        words = gap.wording.replace("{}", gap.name, 1) if gap.name else gap.wording
        doubt = super().__new__(cls, f"{before}{words}{after}")
        doubt.parts = before, gap, after
        return doubt

    def __reduce__(self) -> tuple[type[Doubt], tuple[str, Gap, str]]:
        return Doubt, self.parts


def gap_behind(why: str) -> Gap:
    """The first cause of an assumption or an unknown."""
    if not isinstance(why, Doubt):
        return Gap(why)
    gap = why.parts[1]
    return gap_behind(gap.wording) if isinstance(gap.wording, Doubt) else gap


@dataclass(slots=True)
class Text:
    value: str
    origin: Origin
    name: str = ""  # the variable or key, as the user spelt it
    gaps: tuple[Gap, ...] = ()
    assumed: str = ""  # why something unseen may override it
    secret: bool = False  # some of it came from a Secret

    @staticmethod
    def unknown(gap: Gap, origin: Origin, name: str = "") -> Text:
        return Text(HOLE, origin, name, (gap,))

    @staticmethod
    def built(value: str, origin: Origin, parts: Iterable[Text], name: str = "") -> Text:
        """A text made from `parts`, which hand on their gaps, doubts and secrecy."""
        text = Text(value, origin, name)
        for part in parts:
            text.gaps += part.gaps
            text.assumed = text.assumed or part.assumed
            text.secret = text.secret or part.secret
        return text

    @property
    def complete(self) -> bool:
        return HOLE not in self.value

    @property
    def gap(self) -> Gap:
        """Of a text that is not complete."""
        return self.gaps[0] if self.gaps else Gap(f"{self.name or 'it'} is set at run time")

    @property
    def why_unknown(self) -> Doubt:
        return self.gap.reason

    def with_value(self, value: str) -> Text:
        return Text(value, self.origin, self.name, self.gaps, self.assumed, self.secret)

    def quoted(self) -> str:
        """The value for a message. Anything that might be or hold a password is left out."""
        plain = all(c.isalnum() or c in " .,_-+%${}\"'#;" for c in self.value)
        if self.secret or not plain or len(self.value) > 40:
            return "its value"
        return f'"{self.value}"'
