"""Calling functions, classes and libraries."""

import ast
from functools import lru_cache, partial, reduce

from poollint.catalogue.python_calls import KEEP_ENVIRONMENT, LOGGING, WITHOUT_QUERIES
from poollint.evaluation.limits import MAX_CALL_DEPTH
from poollint.model.finding import Label
from poollint.model.origin import Origin
from poollint.readers.clients.python.interpreter import attributes, expressions, modules, statements
from poollint.readers.clients.python.interpreter.branches import perhaps
from poollint.readers.clients.python.interpreter.doubts import (
    cast_doubt,
    doubt_all_named,
    doubt_writes,
)
from poollint.readers.clients.python.interpreter.machine import (
    Exit,
    Frame,
    Holding,
    Machine,
    Mark,
    Summary,
)
from poollint.readers.clients.python.interpreter.models import (
    CALLS,
    Model,
    last_name,
    look_up,
    short_name,
)
from poollint.readers.clients.python.interpreter.objects import (
    Builtin,
    Call,
    Class,
    Client,
    Function,
    Generator,
    Handle,
    Import,
    Instance,
    Note,
    Scope,
)
from poollint.readers.clients.python.values import (
    CLEAN,
    MISSING,
    NONE,
    REST,
    Const,
    Dict,
    Seq,
    Table,
    Trace,
    Unknown,
    Value,
    dict_of,
    filled,
    is_missing,
    merge,
    one_of,
    options_of,
    plain,
    same,
    seq_of,
    shape_of,
    shaped,
    string,
    unknown_because,
)

# Kinds of default value that tell a framework what to pass.
INJECTED = ("dependency", "option")
# Built-in functions whose result does not rest on which other items a collection has.
_BY_KEY = {f"builtins.{name}" for name in ("dict", "isinstance", "getattr", "type", "print")}
_MAX_RECURSION = 12


def invoke(machine: Machine, callee: Value, origin: Origin, *args: Value) -> Value:
    return call(callee, Call(machine, list(args), Dict(), origin))


def call(callee: Value, given: Call) -> Value:
    machine = given.machine
    machine.step()
    if type(callee) is Import:
        callee = modules.force(machine, callee)
    if type(callee) is Unknown:
        return _call_either(callee, given) if callee.options else _call_library(callee, given)
    if type(callee) is Function or type(callee) is Class:
        return _call_own(callee, given)
    if isinstance(callee, Builtin):
        machine.queries += isinstance(callee.receiver, Handle)
        return callee.run(given.on(callee.receiver, callee.kind))
    hook = attributes.defined(machine, callee, "__call__")
    return (
        call(hook.traced(callee.trace.influence), given)
        if hook
        else CALLS["*"](given.on(callee, "?"))
    )


def _call_own(callee: Function | Class, given: Call) -> Value:
    machine, why = given.machine, callee.trace.assumed
    mark = machine.mark() if why else None
    if isinstance(callee, Function):
        value = _call_function(callee, given).traced(callee.trace.influence)
    else:
        value = _instantiate(callee, given)
    if mark:
        # Something else may be called in its place, or it may be called only once.
        doubt_writes(machine, mark, why)
        for client in machine.clients[mark.clients :]:
            client.doubt = why
    return value


def _call_either(callee: Unknown, given: Call) -> Value:
    first, *others = callee.options
    rest = one_of(others, callee.trace) if others else first
    return expressions.choose(
        given.machine,
        Unknown(trace=callee.trace),
        lambda: call(first, given),
        lambda: call(rest, given),
    )


@lru_cache(maxsize=16_384)
def has_model(name: str) -> bool:
    return bool(look_up(CALLS, name)) or f"{short_name(name)}.__init__" in CALLS


@lru_cache(maxsize=16_384)
def _about(name: str) -> tuple[Model | None, bool, str, bool]:
    """Its model, unless it is a modelled class, and what follows from its name alone."""
    run = None if f"{short_name(name)}.__init__" in CALLS else look_up(CALLS, name) or CALLS["*"]
    # On a library's object, a method is matched by name only if libraries rarely use that name.
    is_lost = not name[:1].isalpha() or ("()." in name and "_" in last_name(name))
    by_shape = name.startswith("builtins.") and name not in _BY_KEY
    return run, name.partition(".")[0] not in WITHOUT_QUERIES, last_name(name) * is_lost, by_shape


def _call_library(callee: Unknown, given: Call) -> Value:
    run, may_query, lost_method, by_shape = _about(callee.name)
    named = given.on(callee, callee.name)
    given.machine.queries += may_query
    given.machine.lost_methods.add(lost_method)
    if run is None:
        return _initialised(Instance(kind=short_name(callee.name), origin=given.origin), named)
    if not by_shape:
        return run(named)
    doubt = reduce(Trace.joined, map(shape_of, given.args), CLEAN)
    result = run(named)
    return shaped(result, doubt) if isinstance(result, Seq) else result.traced(doubt)


def _instantiate(cls: Class, given: Call) -> Value:
    meta = cls.metaclass
    if isinstance(meta, Class):
        hooks = (each.table["__call__"] for each in meta.lineage if "__call__" in each.table)
        if isinstance(hook := next(hooks, None), Function):
            return call(hook.but(receiver=cls), given)
    first_client = len(given.machine.clients)
    made = make_instance(cls, given)
    if isinstance(meta, Unknown) and meta.name.partition(".")[0] not in KEEP_ENVIRONMENT:
        why = f"{meta.name} makes a new {cls.name} for each call"
        for client in given.machine.clients[first_client:]:
            client.doubt = why
        return made.traced(Trace(assumed=why))
    return made


def make_instance(cls: Class, given: Call) -> Value:
    if make := attributes.defined(given.machine, cls, "__new__"):
        args = [cls, *given.args] if isinstance(make, Function) else given.args
        made = call(make, given.with_args(*args, keywords=given.keywords))
        return _initialised(made, given) if isinstance(made, Instance) else made
    return _initialised(new_instance(cls), given)


def new_instance(cls: Class) -> Instance:
    cls.instances.append(Instance(cls=cls, kind=cls.kind, origin=cls.origin, trace=cls.trace))
    return cls.instances[-1]


def _initialised(instance: Instance, given: Call) -> Value:
    if initialise := attributes.defined(given.machine, instance, "__init__"):
        call(initialise, given)
    elif instance.kind:
        CALLS["*"](given.on(Unknown(trace=CLEAN.holding(instance)), f"{instance.kind}.__init__"))
    return instance


def _call_function(function: Function, given: Call) -> Value:
    machine = given.machine
    args = [function.receiver, *given.args] if function.receiver else given.args
    if function.cache is not None:
        return _call_cached(function, function.cache, args, given)
    logger = machine.loggers.get(function.table.born)
    if logger and all(map(string, given.everything)):
        machine.risk()
        return logger.but(table=Table(getattr(logger, "table", None) or ()))
    # Handlers share most of their code, so a call that changed nothing is not followed twice.
    in_request, holding = machine.request_start is not None, machine.holding
    # So it is with a large application's getters.
    is_getter = not (in_request or args or given.keywords.table or machine.relevance.is_small)
    key = (in_request or is_getter) and (
        _key(function, args, given),
        holding and holding.in_transaction,
        len(machine.leases),
    )
    since = holding and holding.since
    if summary := key and (machine.remembered.get(key) or machine.remembered.get((key, since))):
        machine.risk()
        for write in summary.writes:
            machine.store(*write)
        machine.notes += summary.notes
        return summary.value
    start, escapes = machine.mark(), machine.escapes + len(machine.callbacks)
    outer, noted, leases = machine.oldest_write, len(machine.notes), len(machine.leases)
    is_starting_server = machine.launch.role and not in_request
    machine.oldest_write = start.time
    value = _enter(function, args, given)
    wrote_nothing, made = machine.oldest_write == start.time, machine.clients[start.clients :]
    machine.oldest_write = min(outer, machine.oldest_write)
    if wrote_nothing and not (made or machine.relevance.is_small) and _is_logger(value):
        machine.loggers[function.table.born] = value
    is_repeatable = in_request or (is_getter and all(map(_is_library_object, options_of(value))))
    if is_repeatable and not made and machine.holding is holding:
        notes = machine.notes[noted:]
        if wrote_nothing and not notes:
            machine.remembered[key] = Summary(value, [], [])
        elif in_request and not machine.relevance.is_small and len(machine.leases) == leases:
            _summarise(machine, (key, since), start, value, notes)
    is_contained = wrote_nothing and escapes == machine.escapes + len(machine.callbacks)
    if is_contained and is_starting_server and _holds_nothing(value):
        # Made for a moment while a server starts, to create tables or check a schema.
        for client in made:
            client.is_closed = True
    return value


def _summarise(machine: Machine, key: object, start: Mark, value: Value, notes: list[Note]) -> None:
    """Keep what a handler's call did, if it changed only lasting state, and to nothing new."""
    writes = []
    for table, name, old in machine.first_writes_since(start):
        new = table.get(name)
        if not (old and new and table.born < (machine.request_start or 0)):
            return
        if not (same(old, new) or type(old) is type(new) is Unknown):
            return
        writes.append((table, name, new))
    machine.remembered[key] = Summary(value, writes, notes)


def _is_logger(value: Value) -> bool:
    if isinstance(value, Unknown) and value.options:
        return all(map(_is_logger, value.options))
    name = value.name if isinstance(value, Unknown) else value.kind
    return name.partition(".")[0] in LOGGING and "logger" in last_name(name).lower()


def _is_library_object(value: Value) -> bool:
    return _is_logger(value) or (isinstance(value, Unknown | Instance) and bool(value.kind))


def _holds_nothing(value: Value) -> bool:
    return all(isinstance(option, Const | Unknown) for option in options_of(value))


def _call_cached(function: Function, cache: Table, args: list[Value], given: Call) -> Value:
    machine, key = given.machine, _key(function, args, given)
    is_unsure = any(isinstance(each, Unknown) or each.trace.assumed for each in given.everything)
    # An argument that is not certain may equal that of any other call, before it or after.
    alike = f"{function.name}() is given the same arguments only where it seems to be"
    collision = Trace(assumed=alike)
    doubt = collision if is_unsure and cache else cache.doubt_about(key)
    if is_unsure:
        cache.mark_unsure(REST, collision)
    if key not in cache:
        first_client = len(machine.clients)
        machine.store(cache, key, _enter(function, args, given))
        if any(isinstance(each, Unknown) for each in given.everything):
            why = f"{function.name}() keeps a pool for each of its arguments"
            machine.multiply_clients(first_client, why)
    return filled(cache[key], Unknown()).traced(doubt)


def _key(function: Function, args: list[Value], given: Call) -> object:
    keywords = given.keywords.table
    identities = (_identity(given.machine, each, 2) for each in (*args, *keywords.values()))
    return function.table.born, *keywords, *identities


def _identity(machine: Machine, value: Value, depth: int) -> object:
    """Equal for arguments that a function treats alike."""
    if isinstance(value, Const):
        return value.value
    if isinstance(value, Handle):
        return value.client, value.in_transaction, bool(value.lease)
    if isinstance(value, Seq) and value.form == "tuple" and depth:
        return tuple(_identity(machine, item, depth - 1) for item in value.table.values())
    table = None if isinstance(value, Unknown) else getattr(value, "table", None)
    if table is None:
        return Unknown
    is_new = machine.request_start is not None and table.born > machine.request_start
    if not (is_new and depth and isinstance(value, Instance | Dict)):
        return Table, table.born
    cls = getattr(value, "cls", None)
    return cls and cls.table.born, *(
        (k, _identity(machine, v, depth - 1)) for k, v in table.items()
    )


def _enter(function: Function, args: list[Value], given: Call) -> Value:
    machine, node = given.machine, function.node
    reentered = sum(1 for frame in machine.frames if frame.function and frame.function.node is node)
    # A decorator's wrapper is entered for each function that it wraps, and a merge for each level.
    may_nest = node.args.vararg or any(isinstance(arg, Dict) for arg in args)
    is_counting = not machine.in_request and args and all(plain(arg) is not None for arg in args)
    limit = _MAX_RECURSION if is_counting else 4 if may_nest else 1
    if reentered > limit or len(machine.frames) > MAX_CALL_DEPTH:
        why = f"calls of {function.name}() nest too deeply to follow"
        if not machine.in_request:
            cast_doubt(machine, args, f"{why}, and change nothing")
            doubt_all_named(machine, function.scope, node, f"{why}, and change nothing")
        return unknown_because(why)
    if not node.body:
        why = f"{function.name}() cannot be followed, as it does not parse as Python"
        cast_doubt(machine, [*args, given.keywords, function.scope.module], why)
        return unknown_because(why, function.origin)
    machine.entered[node] = None
    scope = Scope(function.scope.module, Table(), function.scope.enclosing)
    frame = Frame(scope.module, function, len(machine.clients))
    if scope.module.source and scope.module.source.yields_many(node):
        frame.yielded = Seq(kind="generator", form="iterator")
    start = machine.mark() if frame.yielded else None
    machine.frames.append(frame)
    read_before, holding = machine.environ.last_read, machine.holding
    if isinstance(block := function.table.get("transaction"), Handle):
        machine.holding = Holding(block, True, Label(block.origin, "the transaction begins here"))
    try:
        _bind_arguments(function, args, given, scope.table)
        if isinstance(node, ast.Lambda):
            exit: Exit | None = Exit("return", expressions.evaluate(machine, scope, node.body))
        else:
            exit = statements.execute(machine, scope, node.body)
    finally:
        machine.frames.pop()
        machine.holding = holding if block else machine.holding
    value = _result(machine, exit, frame, scope.table.born)
    if frame.yielded and start:
        # Its body really runs bit by bit, as it is asked for items.
        doubt_writes(machine, start, "a generator is used up at once", ended=frame.yielded.table)
        for _, why in frame.parted:
            frame.yielded.table.mark_unsure(REST, Trace(assumed=why))
        return frame.yielded
    is_bare = not isinstance(node, ast.Lambda) and not node.decorator_list
    if frame.after_yield and is_bare and not machine.in_request:
        perhaps(machine, partial(_resume, machine, frame), "a generator stops at its yield")
    if value.kind == "generator" and machine.request_start is not None:
        _close_after_yield(node, machine.clients[frame.first_client :])
    if machine.environ.last_read is not read_before and "default" in scope.table:
        return _as_variable(value, machine.environ.last_read[0], scope.table["default"])
    return value


def _resume(machine: Machine, frame: Frame) -> None:
    machine.frames.append(frame)
    try:
        for action in list(frame.after_yield):
            action()
    finally:
        machine.frames.pop()


def _close_after_yield(node: ast.AST, made: list[Client]) -> None:
    """A generator's clean-up is not followed, so only look whether it has any."""
    for client in made:
        names = (inner.attr for inner in ast.walk(node) if isinstance(inner, ast.Attribute))
        client.is_closed = client.is_closed or "dispose" in names


def _as_variable(value: Value, name: str, default: Value) -> Value:
    """A helper such as env_int(name, default) reads a variable however it spells that out."""
    if isinstance(value, Const) and (value.variable == name or value.origin == default.origin):
        return value.but(variable=name, fallback=plain(default))
    return value


def _result(machine: Machine, exit: Exit | None, frame: Frame, since: int) -> Value:
    value = None if exit and exit.kind == "raise" else exit.value if exit else NONE
    for early, trace in reversed(frame.early_exits):
        value = (
            merge(value, early.value, trace, bool(trace.assumed), since) if value else early.value
        )
    exits = [exit, *(early for early, _ in frame.early_exits)]
    if value and any(each and each.kind == "yield" for each in exits):
        items, resume = seq_of([value], Unknown()).table, partial(_resume, machine, frame)
        return Generator(items, resume=resume, swallows=frame.swallows)
    return value or Unknown()


def _bind_arguments(function: Function, args: list[Value], given: Call, table: Table) -> None:
    declared = function.node.args
    positional = [*declared.posonlyargs, *declared.args]
    defaults = [None] * (len(positional) - len(declared.defaults)) + declared.defaults
    table.update((parameter.arg, value) for parameter, value in zip(positional, args, strict=False))
    if declared.vararg:
        table[declared.vararg.arg] = seq_of(args[len(positional) :], form="tuple")
    parameters = zip(positional + declared.kwonlyargs, defaults + declared.kw_defaults, strict=True)
    for parameter, default in parameters:
        if parameter.arg not in table:
            value = given.keywords.get(parameter.arg, MISSING)
            if any(map(is_missing, options_of(value))):
                unset = _default(function, parameter, default, given)
                value = given.keywords.get(parameter.arg, unset)
            table[parameter.arg] = value
    if declared.kwarg:
        extra = {
            key: v for key, v in given.keywords.table.items() if key is REST or key not in table
        }
        table[declared.kwarg.arg] = dict_of(extra).traced(given.keywords.trace)


def _default(function: Function, parameter: ast.arg, node: ast.expr | None, given: Call) -> Value:
    """A parameter's default, else whatever a framework would inject for it."""
    if node and node not in function.defaults:
        function.defaults[node] = expressions.evaluate(given.machine, function.scope, node)
    value = modules.force(given.machine, function.defaults[node]) if node else MISSING
    if node and value.kind not in INJECTED and "is_command" not in function.table:
        return value
    annotation = parameter.annotation
    annotated = expressions.peek(given.machine, function.scope, annotation) if annotation else NONE
    return CALLS["inject"](given.with_args(value, annotated, Const(parameter.arg)).on(function, ""))
