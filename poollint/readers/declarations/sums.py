"""Declared counts such as `${DB_POOL_SIZE:5} + 10`, which follow the pod's variables."""

import re

from poollint.model.quantity import Quantity, Setting, known, total, unknown
from poollint.model.text import Text
from poollint.readers.containers.container import Env
from poollint.readers.containers.conventions import whole_number

_TERM = re.compile(
    r"\s*(?:(?P<number>[0-9]{1,9})|\$\{(?P<name>[\w.-]+)(?::-?(?P<fallback>[0-9]{1,9}))?\})\s*"
)


def is_sum(text: str) -> bool:
    return all(_TERM.fullmatch(term) for term in text.split("+"))


def evaluate(text: Text, env: Env) -> tuple[Quantity, Quantity | None]:
    """The first term, which is the one to edit, and the sum of any others."""
    first, *rest = (_term(term, text, env) for term in text.value.split("+"))
    return first, (rest[0] if len(rest) == 1 else total(rest)) if rest else None


def _term(term: str, text: Text, env: Env) -> Quantity:
    match = _TERM.fullmatch(term)
    assert match
    name = match["name"]
    if not name:
        setting = Setting(text.name, minimum=1, literal=term == text.value)
        return known(int(match["number"]), text.origin, setting)
    if value := env.get(name):
        return whole_number(value)
    setting = Setting(name, minimum=1, literal=False, variable=name)
    if match["fallback"] is None:
        return unknown(f"{name} is not set in sight", text.origin, setting)
    # Declared, so known, even beside a Secret that cannot be read: a cluster shows none of them.
    return known(int(match["fallback"]), text.origin, setting)
