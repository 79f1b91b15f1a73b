"""The table of what libraries' functions and attributes give.

A key is a dotted name ("os.path.join"), a package and a last name whatever lies between
("sqlalchemy.create_engine"), a value's kind and a method ("dict.get"), or a method of anything
that is not known ("*.execute").
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.values import Value

if TYPE_CHECKING:
    from poollint.readers.clients.python.interpreter.machine import Machine

Model = Callable[[Call], Value]
Getter = Callable[["Machine", Value], Value]
Entry = TypeVar("Entry")

CALLS: dict[str, Model] = {}
ATTRIBUTES: dict[str, Getter] = {}


def _into(table: dict[str, Entry], keys: tuple[str, ...]) -> Callable[[Entry], Entry]:
    def register(entry: Entry) -> Entry:
        table.update(dict.fromkeys(" ".join(keys).split(), entry))
        return entry

    return register


def model(*keys: str) -> Callable[[Model], Model]:
    return _into(CALLS, keys)


def getter(*keys: str) -> Callable[[Getter], Getter]:
    return _into(ATTRIBUTES, keys)


def each(prefix: str, names: str) -> str:
    """The keys for several names under one prefix."""
    return " ".join(f"{prefix}.{name}" for name in names.split())


def last_name(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def short_name(dotted: str) -> str:
    return f"{dotted.partition('.')[0]}.{last_name(dotted)}"


def look_up(table: dict[str, Entry], dotted: str) -> Entry | None:
    return table.get(dotted) or table.get(short_name(dotted)) or table.get(f"*.{last_name(dotted)}")


def is_modelled(kind: str) -> bool:
    """Whether it is known how this class of a library makes its instances."""
    return f"{kind}.__init__" in CALLS or f"{kind}.__new__" in CALLS
