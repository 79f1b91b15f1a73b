"""Django: its settings, its connections, and the code that it loads by name."""

import re
from typing import Any

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import in_file
from poollint.model.pool import Feature, Pool, PoolKind, SessionUse
from poollint.model.quantity import ONE, UNLIMITED, assumed, known, unknown
from poollint.model.text import HOLE, Text
from poollint.parsing.sql import session_uses
from poollint.parsing.urls import Url
from poollint.readers.clients.python.concurrency import (
    count,
    dramatiq_concurrency,
    huey_concurrency,
)
from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.inputs.command_line import Concurrency, Role
from poollint.readers.clients.python.interpreter import attributes, calls, modules, operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import getter, model
from poollint.readers.clients.python.interpreter.objects import (
    Builtin,
    Call,
    Class,
    Function,
    Handle,
    Instance,
    Note,
    Trigger,
)
from poollint.readers.clients.python.libraries.callbacks import register
from poollint.readers.clients.python.libraries.psycopg import configure_pool
from poollint.readers.clients.python.libraries.sessions import handle_of
from poollint.readers.clients.python.pools import drivers
from poollint.readers.clients.python.pools.arguments import Options, keywords_in, unlimited, url_of
from poollint.readers.clients.python.values import (
    NONE,
    REST,
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    dict_of,
    plain,
    string,
    trace_of,
    truth,
    unknown_because,
)

LIBRARY = "Django"
_WITHOUT_DATABASE = ("collectstatic", "compilemessages", "compress", "check", "help")
_HOW_MANY = ("--workers", "--num-workers", "--threads", "--processes", "--concurrency")
_WITHOUT_POOL = re.compile(
    r"(?:django|django_prometheus|django_tenants|psqlextra|timescale|django_cockroachdb|mssql)(?:\.|$)"
)
_NO_CURSORS = Remedy('set "DISABLE_SERVER_SIDE_CURSORS": True in the entry of DATABASES')
PARTS = {"HOST": "host", "PORT": "port", "NAME": "database", "USER": "username"}


def settings_module(machine: Machine) -> Value:
    name = machine.launch.option("--settings") or machine.environ.get("DJANGO_SETTINGS_MODULE")
    if not string(name):
        return unknown_because("DJANGO_SETTINGS_MODULE is not known")
    machine.consumed |= name.trace.reads
    module = modules.imported(machine, string(name))
    # django-configurations keeps the settings in a class.
    chosen = string(machine.environ.table.get("DJANGO_CONFIGURATION"))
    if not chosen:
        return module
    cls = modules.force(machine, attributes.attribute(machine, module, chosen))
    return Instance(cls=cls) if isinstance(cls, Class) else cls


@getter("django.conf.settings")
def _lazy_settings(machine: Machine, _: Value) -> Value:
    return Instance(kind="django.settings")


@model("django.settings.__getattr__")
def _read_setting(call: Call) -> Value:
    return _setting(call.machine, string(call.arg(0)))


def _setting(machine: Machine, name: str) -> Value:
    settings = settings_module(machine)
    value = modules.force(machine, attributes.attribute(machine, settings, name))
    is_computed = isinstance(settings, Instance) and isinstance(value, Function)
    return calls.invoke(machine, value, value.origin) if is_computed else value


def installed_packages(machine: Machine) -> list[str]:
    names = map(string, operators.elements(_setting(machine, "INSTALLED_APPS"))[0])
    return [re.sub(r"(?:\.apps)?\.[A-Z]\w*$", "", name) for name in names]


@model("django.setup configurations.setup")
def set_up(call: Call) -> Value:
    machine = call.machine
    if "django" in machine.shared:
        return NONE
    connections = machine.shared["django"] = Dict()
    databases = keywords_in(_setting(machine, "DATABASES"))
    entries = databases.entries() or {"default": databases.get("default", Dict())}
    for alias, entry in entries.items():
        if truth(entry) is not False:
            connections.table[alias] = _connect(call, str(alias), keywords_in(entry))
    if "CONN_MAX_AGE" in attributes.members(settings_module(machine)):
        _note_misplaced(machine, entries)
    machine.relevance.reach(filter(None, map(machine.project.locate, installed_packages(machine))))
    for package in installed_packages(machine):
        for module in ("apps", "models", "signals"):
            modules.named(machine, f"{package}.{module}")
    machine.lost_methods.add("ready")
    return NONE


def _note_misplaced(machine: Machine, entries: dict[Any, Value]) -> None:
    age = _setting(machine, "CONN_MAX_AGE")
    inside = (keywords_in(entry).get("CONN_MAX_AGE", Const(0)) for entry in entries.values())
    if plain(age) != 0 and all(plain(each) == 0 for each in inside):
        message = "CONN_MAX_AGE does nothing at the top level of Django's settings"
        cure = Remedy("move it into the entry of DATABASES")
        problem = Problem(Trouble.IGNORED, message, age.origin, cure, "CONN_MAX_AGE")
        machine.notes.append(Note(problem))


def _connect(call: Call, alias: str, entry: Dict) -> Value:
    machine = call.machine
    origin = entry.origin if entry.origin.document else call.origin
    options, backend = Options(LIBRARY, entry, origin), as_string(entry.get("ENGINE")).value
    extra = keywords_in(entry.get("OPTIONS"))
    keywords = dict_of({part.removesuffix("name"): entry.get(key) for key, part in PARTS.items()})
    engine = "mysql" if "mysql" in backend else "oracle" if "oracle" in backend else "postgresql"
    url = url_of(NONE, keywords, machine.environ, engine)
    if url is None or re.search("sqlite|spatialite|dummy|mongo|clickhouse", backend):
        return machine.open(None, call, options)
    pool = Pool(LIBRARY, origin, url.address, known(UNLIMITED, origin), kind=PoolKind.UNPOOLED)
    pool.name = "" if alias == "default" else alias
    pool.pre_ping = options.switch("CONN_HEALTH_CHECKS")
    age, pooling = options.seconds("CONN_MAX_AGE", 0), extra.get("pool")
    if truth(pooling) and engine == "postgresql":
        inner = Options("psycopg_pool", pooling if isinstance(pooling, Dict) else Dict(), origin)
        configure_pool(pool, inner)
        pool.kind, pool.size = PoolKind.POOLED, pool.size.assuming(pooling.trace.assumed, 1)
        pool.pre_ping = options.switch("CONN_HEALTH_CHECKS")
        options.problems += inner.problems
        machine.consumed |= trace_of(inner.given.table.values()).reads
        if age.value:
            what = "Django refuses a CONN_MAX_AGE other than 0 beside a pool"
            options.report(Trouble.INVALID, "CONN_MAX_AGE", what, "set CONN_MAX_AGE to 0")
    elif backend.startswith("dj_db_conn_pool."):
        inner = Options("django-db-connection-pool", keywords_in(entry.get("POOL_OPTIONS")), origin)
        pool.size, pool.overflow = inner.count("POOL_SIZE", 10, 1), inner.count("MAX_OVERFLOW", 10)
        pool.overflow = unlimited(pool.overflow) if pool.overflow.value < 0 else pool.overflow
        pool.kind, pool.pre_ping = PoolKind.POOLED, inner.switch("PRE_PING", True)
        pool.acquire_timeout, recycle = inner.seconds("TIMEOUT", 30), inner.seconds("RECYCLE", 900)
        pool.max_lifetime = unlimited(recycle) if recycle.value < 0 else recycle
        machine.consumed |= trace_of(inner.given.table.values()).reads
    elif "." in backend and HOLE not in backend and not _WITHOUT_POOL.match(backend):
        pool.size = pool.size.assuming(f"the backend {backend} keeps no pool")
    elif truth(pooling) is None and "pool" in extra.table:
        pool.size = unknown("whether Django has a pool cannot be told", origin)
    elif age.value or age.unknowns:
        pool.max_lifetime = age
        is_green = machine.launch.is_green and machine.launch.program != "celery"
        if (call.name.endswith("asgi_application") or is_green) and age.value:
            # Each request has a thread or a greenlet of its own, whose connection is abandoned.
            pool.kind, pool.size = PoolKind.PER_REQUEST, unlimited(age)
    if pool.kind is PoolKind.UNPOOLED:
        pool.size = pool.size.assuming(pooling.trace.assumed)
    if engine == "postgresql":
        _add_session_uses(machine, pool, url, extra)
    handle = machine.open(pool, call, options)
    handle.table["settings_dict"] = entry
    return handle


def _add_session_uses(machine: Machine, pool: Pool, url: Url, extra: Dict) -> None:
    drivers.add_libpq_startup(pool, url, extra, machine.environ)
    # Django itself turns prepared statements off.
    if "prepare_threshold" in extra.table and truth(extra.get("server_side_binding")):
        drivers.add_psycopg_statements(pool, extra, "remove prepare_threshold from OPTIONS")
    if truth(role := extra.get("assume_role")):
        pool.session_uses += tuple(session_uses(Text("SET ROLE other", role.origin)))


@model("django.get_wsgi_application configurations.get_wsgi_application")
@model("django.get_asgi_application configurations.get_asgi_application")
def _application(call: Call) -> Value:
    machine = call.machine
    set_up(call)
    machine.shared["django.handler"] = NONE
    if Role.WEB in machine.launch.role:
        modules.named(machine, string(_setting(machine, "ROOT_URLCONF")))
        _note_own_cursors(machine)
        for name in map(string, operators.elements(_setting(machine, "MIDDLEWARE"))[0]):
            if machine.project.locate(name.rpartition(".")[0]) in machine.relevance.leading:
                register(machine, modules.imported(machine, name), Trigger.REQUEST)
    return Unknown("django.Handler()")


def _note_own_cursors(machine: Machine) -> None:
    """Django lists a field's choices with iterator(). The admin does so after the view is done."""
    connection, project = _connection(machine), machine.project
    entry = keywords_in(connection.table.get("settings_dict", Unknown()))
    pool = connection.client and connection.client.pool
    is_off = truth(entry.get("DISABLE_SERVER_SIDE_CURSORS")) is not False
    if is_off or not pool or pool.address.engine != "postgresql":
        return
    users = []
    for location in [] if truth(entry.get("ATOMIC_REQUESTS")) else machine.relevance.reached:
        text = project.text(location)
        if field := re.search(r"Model(?:Multiple)?ChoiceField(?=\()", text):
            line = text.count("\n", 0, field.start()) + 1
            users.append((field[0], in_file(project.file(location) or "").at(line, 1, 0)))
    users.sort(key=lambda user: user[1].path or "")
    if "django.contrib.admin" in installed_packages(machine):
        users.append(("admin", pool.origin))
    for name, origin in users[:1]:
        what = f"Django's {name} lists choices through a cursor WITH HOLD"
        doubt = "a page with such a list is shown"
        use = SessionUse(Feature.SESSION_OBJECT, what, origin, _NO_CURSORS, assumed=doubt)
        machine.notes.append(Note(use, connection.client))


@model("django.include")
def _include(call: Call) -> Value:
    target = call.arg(0)
    modules.named(call.machine, string(target.get(0) if isinstance(target, Seq) else target))
    return Unknown()


@model("django.execute_from_command_line configurations.execute_from_command_line")
def manage(call: Call) -> Value:
    machine, launch = call.machine, call.machine.launch
    command = next(iter(launch.arguments), "help")
    if command.startswith("runserver"):
        launch.role |= Role.WEB
        return _application(call)
    if command in _WITHOUT_DATABASE:
        return machine.open(None, call, Options(LIBRARY, Dict(), call.origin))
    set_up(call)
    machine.shared["django.command"] = NONE
    if workers := _task_workers(machine, command):
        launch.role, launch.concurrency = Role.WORKER, workers
    elif many := launch.option(*_HOW_MANY):
        why = f"{command} uses a connection for each of the workers that it is told to run"
        launch.concurrency = Concurrency(ONE, count("--workers", many).assuming(why, 1))
    for package in installed_packages(machine):
        if workers:
            modules.named(machine, f"{package}.tasks")
        if machine.project.locate(module := f"{package}.management.commands.{command}"):
            instance = calls.call(modules.imported(machine, f"{module}:Command"), call.with_args())
            handle = attributes.attribute(machine, instance, "handle")
            calls.call(handle, call.with_args(keywords=dict_of({REST: Unknown()})))
    return NONE


def _task_workers(machine: Machine, command: str) -> Concurrency | None:
    """Of the commands that task queues add."""
    launch = machine.launch
    if command == "run_huey":
        consumer = keywords_in(_setting(machine, "HUEY")).get("consumer")
        return huey_concurrency(launch, keywords_in(consumer))
    if command == "rundramatiq":
        return dramatiq_concurrency(launch, in_django=True)
    if command in ("rqworker", "rqworker-pool"):
        return Concurrency(count("--num-workers", launch.option("--num-workers")), ONE)
    if command == "qcluster":
        each_cpu = unknown_because("Django Q starts a worker for each of the node's CPUs")
        workers = count(
            "workers", keywords_in(_setting(machine, "Q_CLUSTER")).get("workers"), each_cpu
        )
        why = "Django Q's scheduler and its monitor of results each keep a connection"
        return Concurrency(workers + assumed(2, why), ONE)
    return None


@getter("django.db.connections")
def _connections(machine: Machine, _: Value) -> Value:
    return machine.shared.get("django", Unknown())


@getter("django.db.connection")
def _default_connection(machine: Machine, _: Value) -> Value:
    return _connection(machine)


def _connection(machine: Machine, alias: str = "default") -> Handle:
    return handle_of(keywords_in(_connections(machine, NONE)).get(alias))


@model("django.atomic")
def _atomic(call: Call) -> Value:
    machine, function = call.machine, call.arg(0, "using")
    block = _connection(machine, string(function) or "default")
    block = block.but(in_transaction=True, origin=call.origin)

    def wrap(applied: Call) -> Value:
        inner = applied.arg(0)
        if isinstance(inner, Function):
            inner.table["transaction"] = block
        return inner

    if isinstance(function, Function):
        return wrap(call)
    return block.but(table=Table({"__call__": Builtin(wrap)}))


@model("*.iterator *.aiterator")
def _iterator(call: Call) -> Value:
    machine = call.machine
    # With using(), the alias is not followed.
    if "django" not in machine.shared or ".using()" in call.name:
        return call.unknown()
    connection = _connection(machine)
    entry = keywords_in(connection.table.get("settings_dict", Unknown()))
    in_request = machine.request_start is not None and Role.WEB in machine.launch.role
    is_atomic = in_request and truth(entry.get("ATOMIC_REQUESTS"))
    in_transaction = is_atomic or (machine.holding and machine.holding.in_transaction)
    switch = entry.get("DISABLE_SERVER_SIDE_CURSORS")
    if truth(switch) is False and not in_transaction:
        what = "iterator() outside a transaction reads through a cursor WITH HOLD"
        is_query = re.search(r"objects|filter|all\(", call.name)
        doubt = switch.trace.assumed if is_query else "it is a QuerySet's iterator()"
        use = SessionUse(Feature.SESSION_OBJECT, what, call.origin, _NO_CURSORS, assumed=doubt)
        machine.notes.append(Note(use, connection.client))
    return call.unknown()
