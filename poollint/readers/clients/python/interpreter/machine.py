"""The interpreter's state: its limits, and its record of effects."""

from __future__ import annotations

import ast
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from poollint.model.pool import Pool
from poollint.model.quantity import unknown
from poollint.readers.clients.python.inputs.command_line import Launch
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.inputs.files import Files
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.interpreter.objects import (
    Call,
    Callback,
    Class,
    Client,
    Function,
    Handle,
    Instance,
    Module,
    Note,
)
from poollint.readers.clients.python.pools.arguments import Options
from poollint.readers.clients.python.source.project import Project
from poollint.readers.clients.python.source.relevance import Relevance
from poollint.readers.clients.python.values import (
    CLEAN,
    NONE,
    Table,
    Trace,
    Value,
    is_none,
    trace_of,
)
from poollint.readers.clients.sharing import MAX_SECONDS
from poollint.readers.containers.container import Container

MAX_CALL_DEPTH = 30
_MAX_CATCH_DISTANCE = 3
_BROAD = ("Exception", "BaseException", "")


class LimitReachedError(Exception):
    pass


class RaisedError(Exception):
    """An exception in the evaluated code, on its way to the handler that catches it."""

    def __init__(self, handler: ast.ExceptHandler, cause: Trace) -> None:
        self.handler, self.cause = handler, cause


class Exit(NamedTuple):
    """How a block ended, where it did not run to its end. A branch of an expression returns."""

    kind: Literal["return", "yield", "raise", "break", "continue"]
    value: Value = NONE


@dataclass(slots=True)
class Frame:
    module: Module
    function: Function | None
    first_client: int
    early_exits: list[tuple[Exit, Trace]] = field(default_factory=list)  # on some paths only
    parted: int = 0  # counts the branches whose arms ended differently, as when one breaks


class Holding(NamedTuple):
    """The connection or session of the innermost `with` block."""

    handle: Handle
    in_transaction: bool


class Machine:
    def __init__(
        self, launch: Launch, container: Container, project: Project, versions: Versions
    ) -> None:
        self.launch, self.project, self.versions = launch, project, versions
        self.files = Files(container, launch.directory)
        self.relevance = Relevance(project)
        self.environ = Environ.of(launch.command.env)
        self.modules = Table()  # those that lead to a database; a branch can undo their import
        self.quiet_modules: dict[str, Module] = {}
        self.shared = Table({"state": Instance(kind="app.State")})  # libraries' own global state
        self.frames = [Frame(Module("", None), None, 0)]
        self.catchers: list[tuple[list[tuple[str, ast.ExceptHandler]], int]] = []
        self.holding: Holding | None = None
        self.steps_left = 0
        self.start_steps = 0  # kept for start-up code and imports while a handler is evaluated
        self.loaded_bytes = 0
        self.request_start: int | None = None  # by the clock, while a handler is evaluated
        self.oldest_write = 0
        self.escapes = 0  # counts the ways that a local client could last: loops, hand-overs
        self.remembered: dict[object, Value] = {}

        self.clients: list[Client] = []
        self.passed_over: list[Client] = []  # in branches that are presumed not to be taken
        self.notes: list[Note] = []
        self.callbacks: list[Callback] = []
        self.classes_passed_to_libraries: set[Class] = set()
        self.consumed: set[str] = set()  # variables that decided or configured something
        self.defined: list[Function] = []
        self.entered: set[ast.AST] = set()
        self.lost_methods: set[str] = set()  # called on objects that are not known
        self.runs_unseen_code = False  # by a name that is not known, or in another process
        self.walked: dict[str, bool] = {}  # modules that are imported, and whether for certain

        self._deadline = time.thread_time() + MAX_SECONDS
        self.journal: list[tuple[Table, object, Value | None]] = []  # for a branch to undo
        self.branch_start = 0

    @property
    def here(self) -> Module:
        return self.frames[-1].module

    def run_within(self, steps: int, action: Callable[[], object]) -> bool:
        """False if it was cut short by a limit."""
        self.steps_left = steps
        try:
            _in_one_block(action)
        except (LimitReachedError, RecursionError):
            return False
        return True

    def step(self) -> None:
        self.steps_left -= 1
        # Steps differ in cost, and source can be written so that each is as dear as it can be.
        if not self.steps_left % 1024 and time.thread_time() > self._deadline:
            self.steps_left = self.start_steps = -1
        if self.steps_left < 0:
            raise LimitReachedError

    def store(self, table: Table, key: object, value: Value | None) -> None:
        """Every change to a table goes through here. None deletes."""
        old = table.get(key)
        if isinstance(old, Handle) and value and is_none(value):
            # Clean-up code, which would make a lazy singleton count twice.
            return
        if table.born < self.branch_start:
            self.journal.append((table, key, old))
        if isinstance(value, Handle | Instance) and table.born < (self.request_start or 0):
            for client in self.clients[self.frames[-1].first_client :]:
                client.is_kept = True
        self.oldest_write = min(self.oldest_write, table.born)
        put(table, key, value)

    def fail(self, exception: str, cause: Trace = CLEAN) -> None:
        """Raise, if a handler close by catches it. Otherwise evaluation just goes on."""
        for handlers, depth in reversed(self.catchers):
            distance = len(self.frames) - depth
            for name, handler in handlers:
                named = name == exception and distance <= _MAX_CATCH_DISTANCE
                if named or (name in _BROAD and distance == 0):
                    raise RaisedError(handler, cause)

    def open(self, pool: Pool | None, call: Call, options: Options) -> Handle:
        """Record that the code makes a client here."""
        client = Client(pool)
        self.clients.append(client)
        self.notes += [Note(problem, client) for problem in options.problems]
        self.consumed |= trace_of(options.given.table.values()).reads
        self.remembered.clear()
        return Handle(client=client, table=client.table, is_whole=True, origin=call.origin)

    def is_local(self, client: Client) -> bool:
        """Whether the function or the request that is under way made it."""
        is_requests = self.request_start is not None and client.table.born > self.request_start
        return is_requests or client in self.clients[self.frames[-1].first_client :]

    def made_again(self, first: int, repeat: Callable[[], object]) -> list[Client]:
        """Of the clients made since `first`, those that running the same code again remakes."""
        made, mark = self.clients[first:], len(self.clients)
        if made:
            repeat()
        remade = []
        for again in self.clients[mark:]:
            site = again.pool and again.pool.origin
            again.rival = next((c for c in made if c.pool and c.pool.origin == site), None)
            # What is stored after a test that cannot be told is a lazy singleton.
            if again.rival and not (again.is_kept and again.conditional):
                remade.append(again.rival)
        del self.clients[mark:]
        return remade

    def multiply_clients(self, first: int, why: str) -> None:
        """Those made since `first` are made a number of times that is not known."""
        for client in self.clients[first:]:
            if client.pool and not client.is_closed:
                client.pool.size, client.pool.overflow = unknown(why, client.pool.origin), None


def _in_one_block(action: Callable[[], object]) -> None:
    """CPython maps and unmaps a block of its stack each time that calls cross the block's edge.

    Evaluation recurses deeply, and would spend a fifth of its time on that. This function claims
    a frame of just over 512 KiB, so it gets a block of 1 MiB, and the rest is room for all below.
    """
    action()


_in_one_block.__code__ = _in_one_block.__code__.replace(co_stacksize=2**16)


def put(table: Table, key: object, value: Value | None) -> None:
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value
