"""The interpreter's state: its limits, and its record of effects."""

import ast
import builtins
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from poollint.evaluation.limits import LimitReachedError, Steps, in_one_block
from poollint.model.finding import Label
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
    Items,
    Seq,
    Table,
    Trace,
    Value,
    clock,
    is_none,
    trace_of,
)
from poollint.readers.clients.sharing import MAX_SECONDS
from poollint.readers.containers.container import Container

NOTHING_FAILS = "nothing fails in a try block"
_BROAD = ("Exception", "BaseException")
_OF_IMPORTS = ("ImportError", "ModuleNotFoundError")

Write = tuple[Table, object, Value | None]  # with the value that it replaced


class Mark(NamedTuple):
    """A moment in the evaluation."""

    time: int
    writes: int
    clients: int


@dataclass(slots=True)
class Catcher:
    """A try block that is under way."""

    handlers: list[tuple[str, ast.ExceptHandler]]  # by the class caught; "" if it cannot be told
    depth: int | None
    at_risk: dict[ast.ExceptHandler, None] = field(default_factory=dict)  # those that may run
    first_risk: Mark | None = None


class RaisedError(Exception):
    """An exception in the evaluated code, on its way to the handler that catches it."""

    def __init__(self, catcher: Catcher, handler: ast.ExceptHandler, cause: Trace) -> None:
        self.catcher, self.handler, self.cause = catcher, handler, cause


class Exit(NamedTuple):
    """How a block ended, where it did not run to its end. A branch of an expression returns."""

    kind: Literal["return", "yield", "raise", "break", "continue"]
    value: Value = NONE
    unless: str = ""  # the assumption without which it may run on


@dataclass(slots=True)
class Frame:
    module: Module
    function: Function | None
    first_client: int
    early_exits: list[tuple[Exit, Trace]] = field(default_factory=list)  # on some paths only
    parted: list[tuple[str, str]] = field(default_factory=list)  # how some paths left, and why
    after_yield: list[Callable[[], object]] = field(default_factory=list)
    swallows: bool = False  # it is paused in a try block
    yielded: Seq | None = None  # of a generator that is run to its end
    born: int = field(default_factory=clock.__next__)


class Holding(NamedTuple):
    """The connection or session of the innermost `with` block, or that a query has begun in."""

    handle: Handle
    in_transaction: bool
    since: Label | None = None
    owner: Frame | None = None  # outside a `with`, the call whose end lets go of it


class Summary(NamedTuple):
    """What a call gave and did, which stands for another like it."""

    value: Value
    writes: list[tuple[Table, object, Value]]
    notes: list[Note]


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
        self.catchers: list[Catcher] = []
        self.is_speculating = False  # in code that is taken not to run
        self.risks = 0  # counts what was not followed, and so may fail
        self.holding: Holding | None = None
        self.leases: dict[tuple[Client, int], bool] = {}  # checked out, and whether past a commit
        self.steps = Steps(0, MAX_SECONDS)
        self.step = self.steps.take
        self.start_steps = 0  # kept for start-up code and imports while a handler is evaluated
        self.loaded_bytes = 0
        self.request_start: int | None = None  # by the clock, while a handler is evaluated
        self.oldest_write = 0
        self.escapes = 0  # counts the ways that a local client could last: loops, hand-overs
        self.remembered: dict[object, Summary] = {}
        self.loggers: dict[int, Value] = {}  # by the function that did nothing but give one
        self.table_makers: set[int] = set()  # functions that classes call, and are not followed
        self.provided: dict[tuple[int, int], Value] = {}  # by request and dependency

        self.clients: list[Client] = []
        self.passed_over: list[Client] = []  # in branches that are presumed not to be taken
        self.notes: list[Note] = []
        self.callbacks: list[Callback] = []
        self.classes_passed_to_libraries: set[Class] = set()
        self.consumed: set[str] = set()  # variables that decided or configured something
        self.defined: list[Function] = []
        self.entered: dict[ast.AST, None] = {}
        self.lost_methods: set[str] = set()  # called on objects that are not known
        self.runs_unseen_code = False  # by a name that is not known, or in another process
        self.unseen_imports: set[str] = set()  # how the names start of modules that may be imported
        self.unseen_pools = ""  # the assumption without which there are more
        self.beside: list[Callback] = []  # what runs in threads of the application's own
        self.executor_threads = 0  # of the largest ThreadPoolExecutor whose size is told
        self.starting_threads: set[str] = set()  # the modules that were seen to
        self.queries = 0  # counts the calls that may use a database
        self.forks = False
        self.connects_at_start = False
        self.is_loaded = False  # a server that preloads has forked by now
        self.walked: dict[str, bool] = {}  # modules that are imported, and whether for certain

        self.writes: list[Write] = []
        self.journal: list[Write] = []  # for a branch to undo
        self.branch_start = 0

    @property
    def here(self) -> Module:
        return self.frames[-1].module

    @property
    def in_request(self) -> bool:
        return self.request_start is not None

    def mark(self) -> Mark:
        return Mark(next(clock), len(self.writes), len(self.clients))

    def count_effects(self) -> int:
        return len(self.clients) + len(self.notes) + len(self.callbacks)

    def writes_since(self, mark: Mark) -> list[Write]:
        """To the tables that there were then, in order."""
        time, modules, writes = mark.time, self.modules, self.writes[mark.writes :]
        return [write for write in writes if write[0].born < time and write[0] is not modules]

    def first_writes_since(self, mark: Mark) -> list[Write]:
        """One for each place, with what was there then."""
        return list(
            {(each[0].born, each[1]): each for each in self.writes_since(mark)[::-1]}.values()
        )

    def run_within(self, steps: int, action: Callable[[], object]) -> bool:
        """False if it was cut short by a limit."""
        self.steps.left, self.writes = -1 if self.steps.is_late else steps, []
        try:
            in_one_block(action) if steps > 0 else action()
        except (LimitReachedError, RecursionError):
            return False
        return True

    def store(self, table: Table, key: object, value: Value | None) -> None:
        """Every change to a table goes through here. None deletes."""
        old = table.get(key)
        if type(old) is Handle and value and is_none(value) and self.in_request:
            # Clean-up code, which would make a lazy singleton count twice.
            return
        self.writes.append(write := (table, key, old))
        if table.born < self.branch_start:
            self.journal.append(write)
        if table.born < self.oldest_write:
            self.oldest_write = table.born
        if value is None:
            table.pop(key, None)
            return
        table[key] = value
        if type(value) is Handle and value.client and isinstance(table, Items):
            value.client.is_collected |= isinstance(key, int)
        if table.born < (self.request_start or 0) and isinstance(value, Handle | Instance):
            for client in self.clients[self.frames[-1].first_client :]:
                client.is_kept = True

    def fail(self, exception: str, cause: Trace = CLEAN) -> None:
        """Raise, where it is plain which handler catches it. Otherwise evaluation goes on.

        `exception` names a class, then those that it is derived from.
        """
        family = _family(exception)
        for catcher in reversed(self.catchers):
            for name, handler in catcher.handlers:
                # What seems to be missing may be injected at run time, so a catch-all that is
                # far away must not hide the rest of the start-up.
                is_far = name in _BROAD and catcher.depth != len(self.frames)
                if not name or is_far or (name not in family and "" in family):
                    return self.risk(exception)
                if name in family:
                    raise RaisedError(catcher, handler, cause)
        return None

    def risk(self, exception: str = "") -> None:
        """What has just been evaluated may have raised this, or anything but an ImportError."""
        self.risks += 1
        for catcher in self.catchers:
            family = _family(exception)
            for name, handler in catcher.handlers:
                if name in family or not name or ("" in family and name not in _OF_IMPORTS):
                    catcher.at_risk[handler] = None
                    catcher.first_risk = catcher.first_risk or self.mark()

    def open(self, pool: Pool | None, call: Call, options: Options, blocks: bool = False) -> Handle:
        """Record that the code makes a client here."""
        client = Client(pool, blocks=blocks)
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


@cache
def _family(exception: str) -> frozenset[str]:
    """The classes that catch it, with "" if there may be more: a library's has unknown bases."""
    names = exception.split()
    classes = [cls for name in names if isinstance(cls := getattr(builtins, name, None), type)]
    return frozenset([*names, *([base.__name__ for c in classes for base in c.__mro__] or [""])])


def put(table: Table, key: object, value: Value | None) -> None:
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value
