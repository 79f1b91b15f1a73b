"""The values that only source code makes, and the effects that evaluating it records."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from poollint.model.finding import Problem
from poollint.model.origin import Origin
from poollint.model.pool import Feature, Observation, Pool, SessionUse
from poollint.model.text import Text
from poollint.readers.clients.python.source.syntax import Source
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    trace_of,
)

if TYPE_CHECKING:
    from poollint.readers.clients.python.interpreter.machine import Machine

NAMED_TUPLE = "typing.NamedTuple"
UNLISTED = "unlisted"  # the kind of what a library gives that is not known to be safe


@dataclass(eq=False, repr=False)
class Module(Value):
    location: str
    source: Source | None
    table: Table = field(default_factory=Table)
    stars: list[str] = field(default_factory=list)  # libraries that it imports * from


@dataclass(eq=False, repr=False)
class Import(Value):
    """A name in a module that is not evaluated until the name is used."""

    location: str
    names: tuple[str, ...] = ()


@dataclass(eq=False, repr=False, slots=True)
class Scope:
    module: Module
    table: Table
    parent: Scope | None = None
    cls: Class | None = None  # set in a class's body
    declared: dict[str, Table] = field(default_factory=dict)  # global and nonlocal names

    def find(self, name: str) -> Value | None:
        scope: Scope | None = self
        while scope:
            table = scope.declared.get(name, scope.table) if scope.declared else scope.table
            if name in table:
                return table[name]
            scope = scope.parent
        return None

    def place(self, node: ast.expr | ast.stmt) -> Origin:
        """It is kept on the node, where it is quickest to find."""
        kept: dict[str, Origin] = node.__dict__
        if "place" not in kept:
            source = self.module.source
            kept["place"] = source.place(node) if source else self.module.origin
        return kept["place"]

    @property
    def enclosing(self) -> Scope:
        """What a function that is defined here can see: never a class's body."""
        return self.parent if self.cls and self.parent else self


@dataclass(eq=False, repr=False)
class Function(Value):
    name: str
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    table: Table = field(default_factory=Table)
    receiver: Value | None = None
    flavour: str = ""  # the decorator that changes how it binds, such as "classmethod"
    cache: Table | None = None
    defaults: dict[ast.expr, Value] = field(default_factory=dict)  # each is evaluated once


@dataclass(eq=False, repr=False)
class Class(Value):
    name: str
    bases: list[Value]
    keywords: Dict
    table: Table = field(default_factory=Table)
    annotations: dict[str, tuple[ast.expr, Scope]] = field(default_factory=dict)
    instances: list[Instance] = field(default_factory=list)
    lineage: list[Class] = field(default_factory=list)  # itself first, in the order of look-up
    metaclass: Value | None = None
    after: Class | None = None  # set on super(): look-up starts past this class


@dataclass(eq=False, repr=False)
class Instance(Value):
    """Of a class in the source, of a library's class that `kind` names, or of both."""

    table: Table = field(default_factory=Table)
    cls: Class | None = None
    after: Class | None = None  # as on Class

    @property
    def may_be_false(self) -> bool:
        lineage = self.cls.lineage if self.cls else ()
        return any("__bool__" in cls.table or "__len__" in cls.table for cls in lineage)


@dataclass(eq=False, repr=False, kw_only=True)
class Member(Const):
    """Of an enumeration. It stands for its value too."""

    name: str
    cls: Class


@dataclass(eq=False, repr=False, kw_only=True)
class Generator(Seq):
    """One that is paused at its first yield."""

    resume: Callable[[], object]
    swallows: bool  # it may catch what is raised while it is paused
    kind: str = "generator"


def class_of(value: Value) -> Class | None:
    if type(value) is Instance or type(value) is Member:
        return value.cls
    return value if type(value) is Class else None


@dataclass(eq=False, repr=False)
class Builtin(Value):
    run: Callable[[Call], Value]
    receiver: Value = NONE


@dataclass(eq=False, repr=False, slots=True)
class Call:
    machine: Machine
    args: list[Value]
    keywords: Dict
    origin: Origin
    receiver: Value = NONE
    name: str = ""  # of a library's function, as the source reached it
    is_decoration: bool = False

    def arg(self, position: int, name: str = "", default: Value = NONE) -> Value:
        return (
            self.args[position] if position < len(self.args) else self.keywords.get(name, default)
        )

    @property
    def everything(self) -> list[Value]:
        return [*self.args, *self.keywords.table.values()]

    def on(self, receiver: Value, name: str) -> Call:
        fields = self.machine, self.args, self.keywords, self.origin
        return Call(*fields, receiver, name, self.is_decoration)

    def with_args(self, *args: Value, keywords: Dict | None = None) -> Call:
        return Call(self.machine, list(args), keywords or Dict(), self.origin)

    def unknown(self) -> Unknown:
        """A result that is not followed, which stays as doubtful as what it came from."""
        values = self.receiver, *self.args, *self.keywords.table.values()
        trace = trace_of(values)
        self.machine.consumed |= trace.reads
        return Unknown(self.name + "()", origin=self.origin, trace=trace.holding(*values))


@dataclass(eq=False, repr=False)
class Client:
    """An engine, a pool or a connection that the code makes."""

    pool: Pool | None  # None for SQLite
    table: Table = field(default_factory=Table)
    rival: Client | None = None  # what stands for it, once it is known to be an alternative
    conditional: bool = False  # made in a branch that could not be decided
    is_kept: bool = False  # stored where it outlives the request that made it
    is_collected: bool = False  # put in a list or a dict, where another may join it
    doubt: str = ""  # why it is taken not to be made, if it is not
    most_held: int = 1  # connections that one thread holds at once
    serves: bool = False  # a handler, a session or a library may use it
    creates_tables: bool = False
    used_on_load: Origin | None = None  # left a connection in its pool before any fork
    used_in_handler: Origin | None = None
    handlers: int = 0  # how many make it anew each time that they run
    is_used: bool = False
    blocks: bool = False  # a query holds up its thread, and so any event loop there
    is_single: bool = False  # one connection, with no pool
    is_closed: bool = False
    autobegins: bool = False  # a statement opens a transaction that lasts until commit

    @property
    def is_brief(self) -> bool:
        """Whether its connections close when the code that made it is done."""
        return self.is_single or self.is_closed


@dataclass(eq=False, repr=False, kw_only=True)
class Handle(Value):
    """A client, or a connection, session or cursor of it; `client` is None if that is not known."""

    client: Client | None
    table: Table
    is_whole: bool = False  # the client itself, and nothing that was got from it
    lease: int = 0  # shared by all that use one connection; 0 for an engine or a maker of sessions
    owns_lease: bool = False  # to close it is to give the connection back
    in_transaction: bool = False
    autocommits: bool = False
    is_setup: bool = False  # passed to a hook that runs for every connection or transaction
    kind: str = "handle"


class Note(NamedTuple):
    # A Text is SQL that may set a timeout, and a Feature is one that the code turns off.
    what: Problem | SessionUse | Observation | Text | Feature
    client: Client | None = None


class Trigger(Enum):
    """When a library calls a function that it is given."""

    SERVER_START = auto()
    WORKER_START = auto()
    ONCE = auto()
    THREAD = auto()  # in some number of threads
    REQUEST = auto()
    TASK = auto()
    SCHEDULE = auto()
    UNKNOWN = auto()


class Callback(NamedTuple):
    function: Value
    trigger: Trigger
    args: tuple[Value, ...] = ()
    in_child: bool = False  # it runs in a process of its own
