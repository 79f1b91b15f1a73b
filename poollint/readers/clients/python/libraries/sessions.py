"""What code does with an engine, a session, a connection or a cursor, whichever library's it is."""

import re

from poollint.model.finding import Label, Remedy
from poollint.model.origin import Origin
from poollint.model.pool import Feature, Habit, Observation, SessionUse
from poollint.model.text import HOLE, Text
from poollint.parsing.sql import DIRECT, session_uses
from poollint.readers.clients.python.interpreter import calls
from poollint.readers.clients.python.interpreter.machine import Frame, Holding, Machine
from poollint.readers.clients.python.interpreter.models import (
    CALLS,
    each,
    getter,
    model,
    short_name,
)
from poollint.readers.clients.python.interpreter.objects import (
    Call,
    Function,
    Handle,
    Instance,
    Note,
)
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Table,
    Unknown,
    Value,
    clock,
    is_none,
    options_of,
    plain,
    string,
    truth,
)

_EXECUTES = (
    "execute exec exec_driver_sql executemany scalar scalars "
    "fetch fetchval fetchrow fetch_one fetch_all fetch_val"
)
_QUERIES = "query get flush refresh merge stream"
_DERIVED = "connect getconn raw_connection get_raw_connection get_bind __call__ open"
_CHECKS_OUT = ("connect", "getconn", "raw_connection")
_PARTS = (
    "sync_engine pool session sync_session "
    "connection driver_connection dbapi_connection sync_connection"
)
_SQL_LIBRARIES = ("sqlalchemy", "sqlmodel", "flask_sqlalchemy", "django", "psycopg", "asyncpg")
_HTTP_CALLS = "get post put patch delete head request send stream"
# Brokers, object storage, mail and language models.
_SERVICE_CALLS = {
    "boto3": """get_object put_object head_object copy_object delete_object upload_file
        upload_fileobj download_file download_fileobj send_message publish send_email""",
    "minio": "get_object put_object fget_object fput_object remove_object bucket_exists",
    "google": "upload_from_string upload_from_file upload_from_filename download_as_bytes",
    "azure": "upload_blob download_blob send_messages",
    "pika": "BlockingConnection basic_publish",
    "aio_pika": "connect_robust publish",
    "kafka": "flush",
    "confluent_kafka": "flush",
    "aiokafka": "send_and_wait",
    "smtplib": "sendmail send_message",
    "aiosmtplib": "send send_message",
    "django": "send_mail send_mass_mail mail_admins",
    "openai": "create parse stream generate",
    "anthropic": "create stream",
    "litellm": "completion acompletion embedding aembedding",
}


def handle_of(value: Value) -> Handle:
    """The value if it is one, else a handle whose client is not known."""
    found = (option for option in options_of(value) if isinstance(option, Handle))
    return next(found, None) or Handle(client=None, table=Table())


def note_use(call: Call, feature: Feature, what: str, cure: str) -> None:
    use = SessionUse(feature, what, call.origin, Remedy(cure))
    call.machine.notes.append(Note(use, handle_of(call.receiver).client))


def run_hook(call: Call, hook: Value, handle: Handle) -> None:
    """A function that a pool calls with each new connection."""
    if isinstance(hook, Function):
        connection = handle.but(is_setup=True)
        parameters = enumerate(hook.node.args.args[bool(hook.receiver) :])
        args = [connection if not n or "conn" in each.arg else Unknown() for n, each in parameters]
        calls.invoke(call.machine, hook, call.origin, *args)


@getter(each("handle", _PARTS))
def _part(machine: Machine, handle: Value) -> Value:
    """Some libraries make these methods, which works too, since a handle can be called."""
    return handle


@getter("handle.dialect")
def _dialect(machine: Machine, handle: Value) -> Value:
    client = handle_of(handle).client
    name = client and (client.pool.address.engine if client.pool else "sqlite")
    return Instance(Table({"name": Const(name or HOLE)}), kind="sqlalchemy.Dialect")


@getter("handle.closed handle._closed")
def _closed(machine: Machine, handle: Value) -> Value:
    return Const(False)


@model("handle.is_closed handle.is_closing")
def _is_closed(call: Call) -> Value:
    return Const(False)


@model(each("handle", _DERIVED))
def _derive(call: Call) -> Value:
    handle = handle_of(call.keywords.get("bind", call.receiver))
    if handle.client:
        handle.client.is_used = True
    if call.name in ("get_bind", "open"):
        return handle.but(is_whole=False, lease=0)
    derived = leased(handle).but(origin=call.origin)
    if call.name in _CHECKS_OUT and derived.owns_lease:
        check_out(call.machine, derived, call.origin, is_pinned=True)
    return derived


def leased(handle: Handle) -> Handle:
    """What is got from a handle: a connection of its own, unless the handle has one already."""
    lease = handle.lease or next(clock)
    return handle.but(is_whole=False, lease=lease, owns_lease=not handle.lease)


def check_out(machine: Machine, handle: Handle, at: Origin, is_pinned: bool = False) -> None:
    client = handle.client
    if client is None or client.pool is None or client.pool.library == "Django":
        return
    note_connection(machine, handle, at)
    if machine.in_request and (client, handle.lease) not in machine.leases:
        _note_nesting(machine, handle, at)
    machine.leases.setdefault((client, handle.lease), is_pinned or not client.autobegins)
    if machine.in_request:
        client.serves = True
        client.most_held = max(client.most_held, sum(each is client for each, _ in machine.leases))
    else:
        machine.connects_at_start |= not client.is_single
    if not handle.lease:
        _check_in(machine, handle)


def note_connection(machine: Machine, handle: Handle, origin: Origin) -> None:
    if (client := handle.client) and machine.in_request:
        client.used_in_handler = client.used_in_handler or origin
    elif client and not (machine.is_loaded or machine.branch_start):
        client.used_on_load = origin


def _held(machine: Machine) -> Holding | None:
    holding = machine.holding
    if holding and holding.owner:
        is_running = any(frame is holding.owner for frame in machine.frames)
        return holding if is_running and _is_leased(machine, holding) else None
    handle = holding and holding.handle
    if holding and handle and handle.client and handle.client.autobegins and machine.in_request:
        # The end of an inner `with` puts back a holding that a commit inside it has ended.
        is_open = holding.in_transaction and _is_leased(machine, holding)
        return holding._replace(in_transaction=is_open)
    return holding


def _is_leased(machine: Machine, holding: Holding) -> bool:
    return (holding.handle.client, holding.handle.lease) in machine.leases


def _owner(machine: Machine, handle: Handle) -> Frame | None:
    """The function whose return ends a session. A dependency's lasts as long as the handler."""
    start = machine.request_start or 0
    for (request, _), provided in reversed(machine.provided.items()):
        if request != start:
            break
        if isinstance(provided, Handle) and provided.lease == handle.lease:
            return next((each for each in machine.frames if each.born > start), None)
    return next((each for each in machine.frames[::-1] if each.born < handle.lease), None)


def _caller(machine: Machine, frame: Frame | None = None) -> str:
    function = (frame and frame.function) or machine.frames[-1].function
    return f"{function.name}()" if function else "the module"


def _since(machine: Machine, origin: Origin, owner: Frame | None = None) -> Label:
    return Label(origin, f"{_caller(machine, owner)} holds a connection from here")


def _note_nesting(machine: Machine, inner: Handle, origin: Origin) -> None:
    outer, client = _held(machine), inner.client
    if not (outer and client and machine.launch.role) or client.is_single:
        return
    if outer.handle.client is client and _is_leased(machine, outer):
        what = f"{_caller(machine)} takes a second connection while one is held"
        cure = Remedy("pass it the session or connection that is held, or close that first")
        threads = machine.launch.concurrency.threads
        threads = None if threads and threads.unknowns else threads
        seen = Observation(Habit.NESTED_CHECKOUT, what, origin, cure, outer.since, threads)
        machine.notes.append(Note(seen, client))


def _check_in(machine: Machine, handle: Handle) -> None:
    if handle.client:
        machine.leases.pop((handle.client, handle.lease), None)


@model("handle.putconn")
def _put_back(call: Call) -> Value:
    _check_in(call.machine, handle_of(call.arg(0, "conn")))
    return NONE


@getter("handle.engine handle.bind")
def _engine(machine: Machine, handle: Value) -> Value:
    return handle.but(lease=0)


@model("handle.execution_options")
def _with_options(call: Call) -> Value:
    autocommits = string(call.keywords.get("isolation_level")).upper() == "AUTOCOMMIT"
    return handle_of(call.receiver).but(autocommits=True) if autocommits else call.receiver


@model("handle.cursor")
def _cursor(call: Call) -> Value:
    if truth(call.keywords.get("withhold")):
        cure = "drop withhold, and read the cursor in the same transaction"
        note_use(call, Feature.SESSION_OBJECT, "it declares a cursor WITH HOLD", cure)
    return call.receiver.but(owns_lease=False)


@model("handle.begin handle.begin_nested handle.transaction")
def _begin(call: Call) -> Value:
    handle = handle_of(_derive(call))
    return handle.but(in_transaction=not handle.autocommits, origin=call.origin)


@model("handle.__enter__")
def _enter(call: Call) -> Value:
    machine, handle = call.machine, handle_of(call.receiver)
    outer = _held(machine)
    if handle.in_transaction and handle.client and machine.in_request:
        check_out(machine, handle, handle.origin)
    is_held = outer and (outer.in_transaction or _is_leased(machine, outer))
    if handle.in_transaction or not is_held:
        machine.holding = Holding(handle, handle.in_transaction, _since(machine, handle.origin))
    return handle.but(in_transaction=False)


@model("handle.commit handle.rollback handle.close handle.dispose handle.terminate handle.closeall")
@model("handle.remove")
def _release(call: Call) -> Value:
    machine, handle = call.machine, handle_of(call.receiver)
    client = handle.client
    machine.holding = machine.holding and machine.holding._replace(in_transaction=False)
    if call.name == "commit":
        check_out(call.machine, handle, call.origin)
    is_pinned = client and machine.leases.get((client, handle.lease))
    if not is_pinned or (call.name == "close" and handle.owns_lease):
        _check_in(machine, handle)
    # close() on SQLAlchemy's objects only returns a connection to its pool.
    closes = call.name == "close" and client and not client.autobegins
    if client and (closes or call.name in ("dispose", "closeall")):
        client.used_on_load = None
        client.is_closed = client.is_closed or machine.is_local(client)
    return NONE


@model("handle.__exit__")
def _exit(call: Call) -> Value:
    """A pool that is itself the subject of a `with` closes at its end."""
    handle = handle_of(call.receiver)
    client = handle.client
    if handle.owns_lease:
        if handle.in_transaction:
            check_out(call.machine, handle, call.origin)
        _check_in(call.machine, handle)
    if client and (client.is_single or (handle.is_whole and call.machine.is_local(client))):
        client.is_closed = True
    return NONE


@model(each("handle", f"{_EXECUTES} {_QUERIES}"), each("*", "execute exec_driver_sql fetchval"))
def _execute(call: Call) -> Value:
    machine, handle = call.machine, handle_of(call.receiver)
    if "." in call.name and call.name[0].isalpha() and not call.name.startswith(_SQL_LIBRARIES):
        return call.unknown()
    holding, client = _held(machine), handle.client
    check_out(call.machine, handle, call.origin)
    begins = client and client.autobegins and not handle.autocommits
    if begins and not (holding and holding.in_transaction):
        owner = _owner(machine, handle)
        since = _since(machine, call.origin, owner)
        if holding and holding.handle.lease == handle.lease and not holding.owner:
            machine.holding = holding._replace(in_transaction=True, since=since)
        elif machine.in_request and machine.branch_start < handle.lease:
            machine.holding = Holding(handle, True, since, owner)
    for statement in options_of(call.arg(0, "query", call.keywords.get("statement"))):
        if isinstance(statement, Const) and isinstance(statement.value, str):
            origin = statement.origin if statement.origin.document else call.origin
            # A doubt about a value in the statement is no doubt about what kind of statement it is.
            sql = Text(statement.value, origin)
            machine.notes += [Note(use, client) for use in session_uses(sql)]
            if handle.is_setup:
                machine.notes.append(Note(sql, client))
    return Unknown("rows()", origin=call.origin)


@model("handle.run_async handle.run_sync")
def _run_with(call: Call) -> Value:
    if isinstance(function := call.arg(0), Function):
        return calls.call(function, call.with_args(call.receiver, *call.args[1:]))
    if isinstance(function, Unknown):
        calls.call(function, call.with_args(call.receiver))
    return NONE


@model("handle.__setattr__")
def set_option(call: Call) -> Value:
    handle, name, value = handle_of(call.receiver), string(call.arg(0)), call.arg(1)
    if name == "prepare_threshold" and is_none(value):
        call.machine.notes.append(Note(Feature.NAMED_STATEMENTS, handle.client))
    call.machine.store(handle.table, name, value)
    return NONE


@model("handle.add_listener")
def _listen(call: Call) -> Value:
    note_use(call, Feature.LISTEN, "add_listener runs LISTEN", f"for LISTEN, {DIRECT}")
    return CALLS["*"](call)


@model("time.sleep asyncio.sleep anyio.sleep gevent.sleep urllib.urlopen")
@model(*(each(library, _HTTP_CALLS) for library in ("requests", "httpx", "aiohttp")))
def _remote_call(call: Call) -> Value:
    if call.name.startswith("aiohttp.web") or "Application" in call.name or "Route" in call.name:
        return CALLS["*"](call)
    # response.json().get() has the same first and last name as a request.
    is_request = not re.search(r"\.(?!session\b)[a-z_]+\(\)\.", call.name)
    if is_request and plain(call.arg(0)) != 0:
        _note_wait(call)
    return call.unknown()


@model(*(each(library, names) for library, names in _SERVICE_CALLS.items()))
def _service_call(call: Call) -> Value:
    _note_wait(call)
    return CALLS["*"](call)


def _note_wait(call: Call) -> None:
    if (holding := _held(call.machine)) and holding.in_transaction:
        what = f"{_caller(call.machine)} calls {short_name(call.name)} inside a transaction"
        cure = Remedy("make the call before the transaction begins, or commit before it")
        observation = Observation(Habit.REMOTE_CALL, what, call.origin, cure, holding.since)
        call.machine.notes.append(Note(observation, holding.handle.client))
