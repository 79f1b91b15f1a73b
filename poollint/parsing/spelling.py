"""What a misspelt name was meant to be."""

from __future__ import annotations

from collections.abc import Iterable


def closest(name: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """`cutoff` is the least likeness, from 0 to 1."""
    from difflib import get_close_matches

    # Comparing is quadratic, and no name that is meant is this long.
    return next(iter(get_close_matches(name[:253], names, 1, cutoff)), None)


def suggestion(name: str, names: Iterable[str], otherwise: str) -> str:
    meant = closest(name, names)
    return f"did you mean {meant}?" if meant else otherwise
