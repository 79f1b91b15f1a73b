"""The values that an expression may have, where a few are kept apart after branches."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from poollint.evaluation import operators
from poollint.evaluation.limits import MAX_OPTIONS
from poollint.evaluation.operators import Language, Scalar
from poollint.model.origin import Origin
from poollint.model.quantity import Quantity, Setting, assumed, known, unknown
from poollint.model.text import HOLE, Gap, Text


class Possible(NamedTuple):
    """The true value is one of `options`, where None is null. With no options it is unknown."""

    options: tuple[Scalar | None, ...]
    origin: Origin
    gaps: tuple[Gap, ...] = ()  # why there is not just one option
    assumed: str = ""  # why it may be none of them
    secret: bool = False

    @staticmethod
    def of(value: Scalar | None, origin: Origin) -> Possible:
        return Possible((value,), origin)

    @staticmethod
    def unknown(why: str, origin: Origin) -> Possible:
        return Possible((), origin, (Gap(why),))

    @staticmethod
    def of_text(text: Text) -> Possible:
        return Possible((text.value,), text.origin, text.gaps, text.assumed, text.secret)

    @property
    def gap(self) -> Gap:
        return self.gaps[0] if self.gaps else Gap("it is worked out at run time")

    def assuming(self, why: str) -> Possible:
        return self._replace(assumed=self.assumed or why)

    def mapped(self, change: Callable[[Scalar | None], Scalar | None]) -> Possible:
        return self._replace(options=tuple(map(change, self.options)))

    def if_set(self) -> Possible:
        """Without null among its options."""
        return self._replace(options=tuple(each for each in self.options if each is not None))

    def doubt(self, claim: str) -> str:
        """What is assumed in taking a condition to hold. `claim` is for one that cannot be told."""
        return self.assumed if self.options else self.gap.despite(claim)

    def text(self, language: Language, name: str = "") -> Text:
        only = self.options[0] if len(self.options) == 1 else None
        value = HOLE if only is None else operators.text(language, only)
        gaps = self.gaps or ((self.gap,) if only is None else ())
        return Text(value, self.origin, name, gaps, self.assumed, self.secret)

    def quantity(self, setting: Setting | None = None) -> Quantity:
        """Of several numbers the largest is assumed, and the others bound it."""
        numbers = [each for each in self.options if isinstance(each, int | float)]
        if not numbers or len(numbers) < len(self.options):
            return unknown(self.gap.reason, self.origin, setting)
        least, most = min(numbers), max(numbers)
        found = known(most, self.origin, setting)
        if least < most:
            why = self.gap.despite("the largest of its possible values applies")
            found = assumed(most, why, self.origin, setting, at_least=least, at_most=most)
        return found.assuming(self.assumed)


def _from(options: Iterable[Scalar | None], origin: Origin, parts: Sequence[Possible]) -> Possible:
    # Keyed by type too, since True, 1 and 1.0 are equal in Python and nowhere else.
    distinct = tuple({(type(option), option): option for option in options}.values())
    return Possible(
        distinct if len(distinct) <= MAX_OPTIONS else (),
        origin,
        tuple(dict.fromkeys(gap for part in parts for gap in part.gaps)),
        next((part.assumed for part in parts if part.assumed), ""),
        any(part.secret for part in parts),
    )


def applied(
    operation: Callable[..., Scalar | None], operands: Sequence[Possible], origin: Origin
) -> Possible:
    """`operation` on each choice of operands. Unknown if it gives None for any, or one is null."""
    choices = itertools.product(*(operand.options for operand in operands))
    results = [
        None if None in choice else operation(*choice)
        for choice in itertools.islice(choices, MAX_OPTIONS**2 + 1)
    ]
    return _from(
        () if None in results or len(results) > MAX_OPTIONS**2 else results, origin, operands
    )


def binary(
    language: Language, sign: str, left: Possible, right: Possible, origin: Origin
) -> Possible:
    return applied(lambda *pair: operators.binary(language, sign, *pair), (left, right), origin)


def either(one: Possible, other: Possible, test: Possible) -> Possible:
    """The value after a branch on `test` that may go both ways."""
    if one == other:
        return one
    options = one.options + other.options if one.options and other.options else ()
    return _from(options, one.origin, (one, other, test._replace(secret=False)))
