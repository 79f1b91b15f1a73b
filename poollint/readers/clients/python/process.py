"""Evaluating one process: its start, then whatever its frameworks call back."""

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter

from poollint.model.finding import Problem
from poollint.model.pool import PoolKind, SessionUse
from poollint.model.quantity import UNLIMITED, known
from poollint.readers.clients.python.inputs.command_line import Role
from poollint.readers.clients.python.interpreter import attributes, calls, modules
from poollint.readers.clients.python.interpreter.branches import doubted
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.objects import (
    Callback,
    Client,
    Function,
    Note,
    Trigger,
)
from poollint.readers.clients.python.pools.usage import doubt_size
from poollint.readers.clients.python.source.project import opens, tells
from poollint.readers.clients.python.source.unreached import uses_written_in
from poollint.readers.clients.python.values import Value, clock

START_STEPS = 500_000
HANDLER_STEPS = 8_000
ALL_HANDLERS_STEPS = 160_000
# For handlers that show no sign of mattering, where the application is too large to follow anyway.
SAMPLE_STEPS = 40_000

_NEEDS = {
    Trigger.SERVER_START: Role.WEB,
    Trigger.REQUEST: Role.WEB,
    Trigger.WORKER_START: Role.WORKER,
    Trigger.TASK: Role.WORKER,
}
_STARTS = (Trigger.SERVER_START, Trigger.WORKER_START, Trigger.ONCE)
_REPEATS = (Trigger.REQUEST, Trigger.TASK, Trigger.SCHEDULE)
_server = attrgetter("host", "port", "database")


class Process:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        machine.start_steps = START_STEPS
        self._ran_to_end = True
        self.skipped_handlers = False
        self._steps_left = ALL_HANDLERS_STEPS
        self._called: set[object] = set()

    @property
    def is_complete(self) -> bool:
        """No limit cut short the start, or an import."""
        return self._ran_to_end and self.machine.start_steps >= 0

    def start(self, begin: Callable[[], object]) -> None:
        machine = self.machine
        machine.holding = None
        self._ran_to_end &= machine.run_within(machine.start_steps, begin)
        machine.start_steps = machine.steps.left

    def settle(self) -> None:
        """Run every callback that this kind of process would, start-up hooks first."""
        machine = self.machine
        machine.is_loaded = True
        while due := self._due():
            earliest = min(callback.trigger.value for callback in due)
            batch = [callback for callback in due if callback.trigger.value == earliest]
            if batch[0].trigger in _REPEATS:
                # Should the steps run out, those that plainly matter have had their turn.
                batch.sort(key=lambda callback: not _matters(machine, callback.function))
            for callback in batch:
                if self._is_first_call(callback.function):
                    self._run(callback)
        for location, is_certain in list(machine.walked.items()):
            if not is_certain:
                self.guess(partial(modules.start, machine, location), f"{location} is imported")
        self._enter_lost_functions()
        if self.skipped_handlers or machine.relevance.is_cut_short or not self.is_complete:
            seen = {_line(note.what) for note in machine.notes if isinstance(note.what, SessionUse)}
            written = uses_written_in(machine.project, machine.relevance.leading)
            machine.notes += [Note(use) for use in written if _line(use) not in seen]

    def users_beside_the_server(self, only_children: bool = False) -> int:
        """How many of the functions that run in the application's own threads may use a pool."""
        machine, users = self.machine, 0
        self._steps_left, skipped = ALL_HANDLERS_STEPS, self.skipped_handlers
        made, noted = len(machine.clients), len(machine.notes)
        beside = (each for each in machine.beside if each.in_child or not only_children)
        for function, _, args, _ in {_key(each.function): each for each in beside}.values():
            queries, self.skipped_handlers = machine.queries, False
            machine.remembered.clear()
            self._handle(partial(calls.invoke, machine, function, function.origin, *args))
            users += self.skipped_handlers or machine.queries > queries
        del machine.clients[made:], machine.notes[noted:]
        self.skipped_handlers = skipped
        return users

    def _due(self) -> list[Callback]:
        role = self.machine.launch.role
        return [
            callback
            for callback in self.machine.callbacks
            if _NEEDS.get(callback.trigger, role) in role
            and _key(callback.function) not in self._called
        ]

    def _is_first_call(self, function: Value) -> bool:
        is_first = _key(function) not in self._called
        self._called.add(_key(function))
        return is_first

    def _run(self, callback: Callback) -> None:
        machine, function = self.machine, callback.function
        invoke = partial(calls.invoke, machine, function, function.origin, *callback.args)
        is_entered = isinstance(function, Function) and function.node in machine.entered
        if callback.trigger in _REPEATS:
            if self._steps_left > SAMPLE_STEPS and machine.relevance.is_cut_short:
                self._steps_left = self._steps_left if _matters(machine, function) else SAMPLE_STEPS
            self._repeat(invoke, is_concurrent=callback.trigger is not Trigger.SCHEDULE)
        elif callback.trigger is Trigger.THREAD:
            first = len(machine.clients)
            self._handle(invoke)
            for client in machine.made_again(first, partial(self._handle, invoke)):
                if pool := client.pool:
                    pool.size = pool.size.assuming("one thread makes such a pool", pool.size.value)
        elif callback.trigger in _STARTS and not is_entered:
            self.start(invoke)
        elif isinstance(function, Function) and not is_entered:
            self.guess(invoke, f"{function.name}() is called")

    def _handle(self, handler: Callable[[], object]) -> None:
        machine = self.machine
        machine.request_start, machine.holding = next(clock), None
        steps, leases = min(HANDLER_STEPS, self._steps_left), dict(machine.leases)
        self.skipped_handlers |= not machine.run_within(steps, handler)
        self._steps_left -= steps - max(machine.steps.left, 0)
        machine.request_start, machine.leases = None, leases

    def _repeat(self, handler: Callable[[], object], is_concurrent: bool) -> None:
        """A client that a second request makes again is made for every request."""
        machine, first = self.machine, len(self.machine.clients)
        self._handle(handler)
        escapes = machine.escapes
        for client in machine.made_again(first, partial(self._handle, handler)):
            if is_concurrent or not client.is_brief:
                client.handlers = 1
                _make_per_request(client, client.conditional and machine.escapes > escapes)
        _drop_repeats(machine.clients, first)

    def guess(self, action: Callable[[], object], why: str) -> None:
        """Evaluate something that may or may not happen."""
        machine = self.machine
        first_client, first_note = len(machine.clients), len(machine.notes)
        self._handle(action)
        _drop_repeats(machine.clients, first_client, is_guess=True)
        for client in machine.clients[first_client:]:
            if client.pool:
                doubt_size(client.pool, why)
        # Arguments that were only guessed at are nothing to find fault with.
        notes = (note for note in machine.notes[first_note:] if not isinstance(note.what, Problem))
        machine.notes[first_note:] = [doubted(note, why) for note in notes]

    def _enter_lost_functions(self) -> None:
        """Methods called on objects that could not be followed, and pools never reached."""
        machine = self.machine
        while self._guess_each(
            function
            for function in list(machine.defined)
            if function.scope.cls
            and function.name in machine.lost_methods
            and _matters(machine, function)
        ):
            pass
        self._steps_left = ALL_HANDLERS_STEPS
        opening = [function for function in machine.defined if _opens(machine, function)]
        # Callers come first, since they are likely to give the others the right arguments.
        bodies = "".join(_text(function).partition("\n")[2] for function in opening)
        opening.sort(key=lambda each: (f"{each.name}(" in bodies, _required_arguments(each)))
        is_empty = not machine.clients
        if is_empty:  # and so is a factory, which makes the application that they are given
            needy = [f"{each.name}(" for each in opening if _required_arguments(each)]
            free = (each for each in machine.defined if needy and not _required_arguments(each))
            factories = [each for each in free if any(map(_text(each).__contains__, needy))]
            self._guess_each(each for each in factories if not machine.clients)
            is_empty = not machine.clients
        if is_empty or self.skipped_handlers or machine.relevance.is_cut_short:
            missed = (each for each in opening if each.node not in machine.entered)
            self._guess_each(each for each in missed if is_empty or self._may_be_called(each))

    def _may_be_called(self, function: Function) -> bool:
        """Whether code that a limit kept from being evaluated names it."""
        machine, cls = self.machine, function.scope.cls
        unread = machine.relevance.leading - {function.scope.module.location}
        if not self.skipped_handlers:
            unread -= machine.modules.keys()
        name = cls.name if cls else function.name
        return any(map(partial(machine.project.calls, name), unread))

    def _guess_each(self, functions: Iterable[Function]) -> bool:
        found = False
        for function in functions:
            if function.node not in self.machine.entered and self._is_first_call(function):
                found = True
                self.guess(partial(self._call_blind, function), f"{function.name}() is called")
        return found

    def _call_blind(self, function: Function) -> None:
        machine, cls = self.machine, function.scope.cls
        if cls and function.name == "__init__":
            calls.invoke(machine, cls, function.origin)
            return
        callee: Value = function
        if cls and function.name in cls.table:
            owner = cls.instances[-1] if cls.instances else calls.invoke(machine, cls, cls.origin)
            callee = attributes.attribute(machine, owner, function.name)
        calls.invoke(machine, callee, function.origin)


def _line(use: SessionUse) -> object:
    return use.origin.document, use.origin.span and use.origin.span.line


def _key(function: Value) -> object:
    return function.table.born if isinstance(function, Function) else function


def _required_arguments(function: Function) -> int:
    declared = function.node.args
    return len(declared.args) - len(declared.defaults) + declared.kw_defaults.count(None)


def _text(function: Function) -> str:
    source = function.scope.module.source
    return source.lines_of(function.node) if source else ""


def _opens(machine: Machine, function: Function) -> bool:
    module_opens = machine.project.outline(function.scope.module.location).opens
    return module_opens and opens(_text(function))


def _matters(machine: Machine, function: Value) -> bool:
    if not isinstance(function, Function):
        return False
    outline = machine.project.outline(function.scope.module.location)
    return outline.opens or (outline.tells and tells(_text(function)))


def _make_per_request(client: Client, may_be_kept: bool) -> None:
    pool = client.pool
    if pool is None or pool.kind is not PoolKind.POOLED or pool.size.unknowns:
        return
    pool.kind = PoolKind.UNPOOLED if client.is_brief else PoolKind.PER_REQUEST
    pool.size, pool.overflow = known(UNLIMITED, pool.origin), None
    pool.acquire_timeout = pool.max_lifetime = pool.min_size = None
    if may_be_kept and not client.is_brief:
        pool.size = pool.size.assuming("nothing keeps the pool for the next request")


def _drop_repeats(clients: list[Client], first: int, is_guess: bool = False) -> None:
    """Handlers that come to the same place are not each a pool of their own."""
    kept = clients[:first]
    for client in clients[first:]:
        client.rival = next((each for each in kept if _repeats(client, each, is_guess)), None)
        if client.rival is None:
            kept.append(client)
        else:
            client.rival.handlers += bool(client.rival.handlers)
            client.rival.most_held = max(client.rival.most_held, client.most_held)
    clients[:] = kept


def _repeats(later: Client, earlier: Client, is_guess: bool) -> bool:
    new, old = later.pool, earlier.pool
    if not (new and old):
        return False
    same_server = _server(new.address) == _server(old.address)
    if new.kind is old.kind is PoolKind.UNPOOLED:
        return same_server and new.library == old.library
    is_unsure = is_guess or later.conditional or bool(new.size.unknowns)
    is_unsure = is_unsure or new.kind is PoolKind.PER_REQUEST
    return new.origin == old.origin and is_unsure and (same_server or not new.address.host)
