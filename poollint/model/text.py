"""A string with holes, so that a URL with an unknown password still gives its host."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from poollint.model.origin import Origin

# A private-use character stands for each unknown stretch, so ordinary string methods still work.
HOLE = "\ue000"


class Gap(NamedTuple):
    """Why part of a text is unknown."""

    reason: str  # a clause: "Secret shop/db is not in sight"
    secret: str = ""  # namespace/name, where the text is in a Secret that cannot be read
    key: str = ""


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
    def why_unknown(self) -> str:
        return self.gaps[0].reason if self.gaps else f"{self.name or 'it'} is set at run time"

    def with_value(self, value: str) -> Text:
        return Text(value, self.origin, self.name, self.gaps, self.assumed, self.secret)

    def quoted(self) -> str:
        """The value for a message. Anything that might be or hold a password is left out."""
        plain = all(c.isalnum() or c in " .,_-+%${}\"'#;" for c in self.value)
        if self.secret or not plain or len(self.value) > 40:
            return "its value"
        return f'"{self.value}"'
