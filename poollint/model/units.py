"""Durations and counts as people write and read them."""

from __future__ import annotations

import re

from poollint.model.quantity import UNLIMITED, Quantity

_MILLISECONDS = {"us": 0.001, "ms": 1, "s": 1e3, "m": 6e4, "min": 6e4, "h": 3.6e6, "d": 8.64e7}
_PART = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?)\s*(us|ms|s|min|m|h|d)\s*")


def parse_duration(text: str, bare_unit: str = "") -> float | None:
    """Milliseconds from "40ms", "1.5s" or "1h30m". A bare number needs `bare_unit`."""
    text = text.strip().lower()
    text += bare_unit if text[-1:].isdigit() else ""
    if not text or _PART.sub("", text):
        return None
    return sum(float(number) * _MILLISECONDS[unit] for number, unit in _PART.findall(text))


def duration(milliseconds: float) -> str:
    if milliseconds == UNLIMITED:
        return "unlimited"
    for unit, size in (("h", 3_600_000), ("min", 60_000)):
        if milliseconds >= 2 * size and milliseconds % size == 0:
            return f"{count(milliseconds / size)} {unit}"
    if milliseconds >= 1000 and milliseconds % 100 == 0:
        return f"{count(milliseconds / 1000)} s"
    return f"{count(milliseconds)} ms"


def count(value: float) -> str:
    if value == UNLIMITED:
        return "unlimited"
    return f"{value:,.{1 if abs(value) >= 1 else 3}f}".rstrip("0").rstrip(".")


def figure(quantity: Quantity) -> str:
    """A count that says when part or all of it is unknown."""
    if quantity.unknowns and quantity.value < UNLIMITED:
        return f"{count(quantity.value)}+?" if quantity.value else "?"
    return count(quantity.value)


def plural(number: float, noun: str) -> str:
    ending = "es" if noun.endswith("s") else "s"
    return f"{count(number)} {noun}{'' if number == 1 else ending}"
