"""Truth with a third answer, None, for what cannot be told."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def negated(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def some(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return True if True in found else None if None in found else False


def every(answers: Iterable[bool | None]) -> bool | None:
    return negated(some(map(negated, answers)))


def agreed(answers: Iterable[T]) -> T | None:
    """The answer, if every way through the code gives the same."""
    found = set(answers)
    return found.pop() if len(found) == 1 else None
