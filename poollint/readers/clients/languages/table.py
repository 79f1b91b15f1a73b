"""What differs from one language to the next. The tables are in catalogue/languages/."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import tree_sitter

from poollint import catalogue
from poollint.evaluation import operators
from poollint.parsing.yaml import load_documents


@dataclass(frozen=True)
class Maker:
    """Calls that make a pool. Each other field lists paths, of which the first that is set wins.

    `0.pool.max` is a field of the first argument, and `1.0` the first argument of the call that
    made the second. `.Name` is set on the pool itself. `*1000` gives the milliseconds in a unit.
    """

    library: str  # its name in the catalogue, which has its defaults
    calls: str
    engine: str = ""
    shared: bool = False  # calls with the same settings use the same pool
    wraps: str = ""  # with an object here, it uses a pool that was made elsewhere
    driver: str = ""
    url: str = ""
    options: str = ""  # where host, port, database and user are
    size: str = ""
    acquire_timeout: str = ""
    waits_for_ever: bool = False  # with no acquire_timeout, nothing ends the wait
    max_lifetime: str = ""
    unprepared: str = ""  # false here turns named statements off
    more: str = ""  # anything here makes further pools
    loads_settings: bool = False  # it finds a file of options by itself
    live: str = ""  # the field through which a running pool can be resized


@dataclass
class Table:
    grammar: tree_sitter.Language
    operators: operators.Language
    syntax: dict[str, list[str]]  # by node type: the kind of term, then its parts (see terms.py)
    constants: dict[str, Any]  # "env" is the environment, and "this" the current object
    calls: dict[str, str]  # by a function's full name, or `.method`: its meaning in library.py
    fails: str  # how a statement starts that gives up, and so is taken not to happen
    marks: str = ""  # a pattern for the files that may make a pool
    concurrent: str = ""  # a pattern for code that may run several queries at once
    pools: list[Maker] = field(default_factory=list)
    entry_functions: tuple[str, ...] = ()  # called once, by the runtime
    declares: str = ""  # a pattern for a name's declaration, where all files share their names
    has_pointers: bool = False  # a call can change a variable that holds a number
    hoisted: str = ""  # the type of a declaration whose scope is its whole function
    assigning_declares: bool = False

    def meaning(self, name: str) -> str:
        return self.calls.get(name) or self.calls.get(f".{name.rpartition('.')[2]}", "")

    def maker(self, name: str) -> Maker | None:
        spellings = {name, f".{name.rpartition('.')[2]}"}
        return next((each for each in self.pools if spellings & {*each.calls.split()}), None)

    @cached_property
    def by_own_name(self) -> dict[str, dict[str, str]]:
        """Each maker's full name, by its last part and then its module."""
        found: dict[str, dict[str, str]] = {}
        for name in (name for each in self.pools for name in each.calls.split()):
            module, _, own = name.partition(".")
            found.setdefault(own or module, {})[module] = name
        return found

    def gives_up(self, statement: str) -> bool:
        return re.match(self.fails, statement, re.S) is not None


@cache
def table_of(language: str) -> Table:
    path = Path(catalogue.__file__).with_name("languages") / f"{language}.yaml"
    (data,) = load_documents(path.read_bytes(), path.name)
    module, function = data["grammar"].split(".")
    syntax = data["syntax"].items()
    grammar = getattr(import_module(f"tree_sitter_{module}"), function)
    built = {
        "grammar": tree_sitter.Language(grammar()),
        "operators": getattr(operators, data["operators"]),
        "syntax": {kind: rule.split() for kinds, rule in syntax for kind in kinds.split()},
        "calls": {name: what for what, names in data["calls"].items() for name in names.split()},
        "pools": [Maker(**each) for each in data.get("pools", ())],
    }
    return Table(**data | built)
