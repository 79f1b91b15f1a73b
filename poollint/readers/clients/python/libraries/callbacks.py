"""Functions that are passed to a framework, and the arguments that it calls them with."""

import re
from functools import lru_cache

from poollint.catalogue import python_calls
from poollint.readers.clients.python.concurrency import count
from poollint.readers.clients.python.inputs.command_line import Concurrency, Role
from poollint.readers.clients.python.interpreter import attributes, calls, modules, operators
from poollint.readers.clients.python.interpreter.branches import perhaps
from poollint.readers.clients.python.interpreter.doubts import cast_doubt, doubt_all_named
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import model, short_name
from poollint.readers.clients.python.interpreter.objects import (
    UNLISTED,
    Builtin,
    Call,
    Callback,
    Class,
    Function,
    Handle,
    Import,
    Instance,
    Trigger,
    class_of,
)
from poollint.readers.clients.python.libraries.sessions import note_connection
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Seq,
    Unknown,
    Value,
    is_mutable,
    string,
    truth,
)

_HANDLERS = "get post put patch delete list create update retrieve destroy dispatch __call__"
_CALLED_BY = {
    Trigger.SERVER_START: """lifespan on_startup startup cleanup_ctx before_serving while_serving
        before_first_request before_server_start after_server_start listener""",
    Trigger.WORKER_START: "worker_init worker_process_init worker_ready celeryd_init",
    Trigger.ONCE: """to_thread run_in_executor run_sync run start_soon sync_to_async async_to_sync
        run_in_threadpool""",
    Trigger.THREAD: "Thread Process submit spawn",
    Trigger.REQUEST: """get post put patch delete head route api_route websocket middleware Route
        add_api_route add_route add_url_rule add_resource add_middleware add_get add_post add_task
        before_request path re_path url register api_view view view_config""",
    Trigger.TASK: "task shared_task actor job periodic_task",
    Trigger.SCHEDULE: "add_job scheduled_job do subscriber agent basic_consume consume",
}
_TRIGGERS = {name: trigger for trigger, names in _CALLED_BY.items() for name in names.split()}
_NEVER = re.compile(r"shutdown|teardown|cleanup$|_stop$|atexit|after_serving|signal$|fixture|wraps")
_STARTS_SERVER = ("run", "run_app", "serve", "serve_forever", "run_simple", "runserver")
_FORKS = re.compile(
    r"multiprocessing.*\.(?:Process|Pool)$|.*\.ProcessPoolExecutor$|os\.fork|gunicorn"
)
_IN_A_CHILD = re.compile(
    r"multiprocessing(?!\.dummy).*\.(?:Process$|Pool\b)|.*\.ProcessPoolExecutor\b"
)
_LOADS_CODE = re.compile(
    r"subprocess|runpy|pkgutil|importlib|os\.(?:exec|system)|.*(?:__import__|\.exec$)"
)
_IMPORTS = re.compile(r"runpy|exec_module|load_module|__import__|\.exec$")
_DATABASE_URL = re.compile(r"(?:postgres|mysql|mariadb)[\w+]*://")
_CONNECTS = ("create_all", "drop_all", "reflect", "inspect", "upgrade", "call_command")
_BRIEF_USES = (*_CONNECTS, "configure", "from_config")
_IN_THE_BACKGROUND = re.compile(
    r"(?i)thread|job|sched|cron|timer|every|periodic|background|spawn|consum|subscri|listen|start"
)
_IN_A_THREAD = ("to_thread", "run_in_executor")


@model("*")
def hand_over(call: Call) -> Value:
    """A call into code that is not modelled, which may call back whatever it is given."""
    machine, (words, forks, loads_code) = call.machine, _about(call.name)
    if words[-1] in _STARTS_SERVER and words[0] not in ("subprocess", "anyio", "trio", "uvloop"):
        machine.launch.role |= Role.WEB
    if forks and not machine.launch.role:
        machine.launch.doubt_processes("the processes that it starts open no pools")
    machine.forks |= forks
    machine.runs_unseen_code |= loads_code
    if loads_code and _IMPORTS.search(call.name):
        machine.unseen_imports.add("")
    is_unlisted = words[0][:1].isalpha() and words[0] not in python_calls.KEEP_ENVIRONMENT
    is_unlisted = is_unlisted and machine.project.locate(words[0]) is None
    given = call.everything
    kinds = set(map(type, given))
    _doubt_what_it_reaches(call, words, is_unlisted)
    if Handle in kinds or words[-1] in _CONNECTS or "autoload_with" in call.keywords.table:
        _note_use_of_clients(call, words[-1])
    if (is_unlisted or words[0] == "apscheduler") and any(
        _DATABASE_URL.match(string(value)) for value in given
    ):
        machine.unseen_pools = f"{short_name(call.name)} opens no connections of its own"
    starts_threads = words[0] in python_calls.THREADING or words[-1] in _IN_A_THREAD
    if starts_threads:
        machine.starting_threads.add(machine.here.location)
    machine.escapes += (Handle in kinds or Instance in kinds) and words[-1] not in _BRIEF_USES
    # A library's own decorator, such as a retry, changes a function and does not register it.
    is_wrapper = call.is_decoration and "()." not in call.name and call.name[:1].isalpha()
    for place, value in [*enumerate(call.args), *call.keywords.table.items()]:
        is_opaque = type(value) is Unknown and not (value.options or starts_threads)
        if type(value) is Const or is_opaque:
            continue
        names = str(place), *reversed(words[-2:])
        trigger, is_never_called = _trigger(*names)
        args: list[Value] = []
        if trigger in (Trigger.ONCE, Trigger.THREAD) and "run_sync" not in names:
            following = call.args[place + 1 :] if isinstance(place, int) else []
            args = following or operators.elements(call.keywords.get("args"))[0]
            register(machine, value, Trigger.THREAD if machine.in_request else trigger, *args)
        elif (trigger or not is_wrapper) and not is_never_called:
            register(call.machine, value, trigger or Trigger.UNKNOWN)
        else:
            continue
        if trigger not in (Trigger.REQUEST, Trigger.SERVER_START) and _is_callable(value, place):
            if starts_threads or (is_unlisted and isinstance(value, Function)):
                in_child = bool(_IN_A_CHILD.match(call.name))
                is_likely = starts_threads or _IN_THE_BACKGROUND.search(call.name)
                how = Trigger.THREAD if is_likely else Trigger.UNKNOWN
                machine.beside.append(Callback(value, how, tuple(args), in_child))
            if words[0] not in python_calls.FRAMEWORKS and not machine.in_request:
                _may_call_now(call, value, args)
    result = call.unknown()
    result.kind = UNLISTED if is_unlisted else ""
    return result


def _is_callable(value: Value, place: object) -> bool:
    is_target = place in ("target", "func") or isinstance(value, Import)
    return is_target or isinstance(value, Function | Builtin) or bool(getattr(value, "options", ()))


def _may_call_now(call: Call, function: Value, args: list[Value]) -> None:
    machine = call.machine

    def run() -> None:
        calls.invoke(machine, function, call.origin, *args)

    # A second call may get further than the first.
    for _ in range(0 if isinstance(function, Import) else 2):
        mark = machine.mark()
        why = f"what {short_name(call.name)} calls changes no setting"
        if not perhaps(machine, run, why) and isinstance(function, Function):
            doubt_all_named(machine, function.scope, function.node, why)
            break
        if not machine.writes_since(mark):
            break


@lru_cache(maxsize=16_384)
def _keeps_arguments(*words: str) -> bool:
    return (
        words[0] in python_calls.KEEP_ARGUMENTS
        or ".".join(words[:2]) in python_calls.SAFE_FUNCTIONS
        or words[-1] in python_calls.SAFE_METHODS
        or (words[0] == "builtins" and words[-1][:1].isupper())
    )


def _doubt_what_it_reaches(call: Call, words: list[str], is_unlisted: bool) -> None:
    machine, package, name = call.machine, words[0], words[-1]
    is_safe = _keeps_arguments(*words)
    if not is_safe or name in python_calls.CHANGING_METHODS:
        reached = [call.receiver] if is_safe else [call.receiver, *call.everything]
        if reached := [each for each in reached if each.trace.holds or is_mutable(each)]:
            why = f"{f'{package}.' if package[:1].isalpha() else ''}{name}() changes no setting"
            cast_doubt(machine, reached, why)
    # To make an object, or to ask one for something, is not to load settings.
    is_function = name.islower() and name != "__init__" and "()." not in call.name
    if is_unlisted and is_function and not machine.in_request:
        machine.environ.doubt(f"{package} sets no variable", overrides=False)


def _note_use_of_clients(call: Call, name: str) -> None:
    machine, is_brief = call.machine, name in _BRIEF_USES
    machine.connects_at_start |= name in _CONNECTS and not machine.in_request
    if name in _CONNECTS or "autoload_with" in call.keywords.table:
        is_flasks = call.name.startswith("flask_sqlalchemy")
        own = machine.shared.get("session", NONE) if is_flasks else call.receiver
        for value in (own, *call.everything):
            if isinstance(value, Handle):
                note_connection(call.machine, value, call.origin)
    for value in call.everything:
        if isinstance(value, Handle) and value.client:
            value.client.creates_tables |= is_brief
            value.client.serves |= not is_brief


@lru_cache(maxsize=16_384)
def _about(name: str) -> tuple[list[str], bool, bool]:
    words = name.replace("()", "").split(".")
    return words, bool(_FORKS.match(name)), bool(_LOADS_CODE.match(name))


@lru_cache(maxsize=16_384)
def _trigger(*names: str) -> tuple[Trigger | None, bool]:
    trigger = next((_TRIGGERS[name] for name in names if name in _TRIGGERS), None)
    return trigger, any(map(_NEVER.search, names))


def register(machine: Machine, value: Value, trigger: Trigger, *args: Value) -> None:
    if trigger in (Trigger.SERVER_START, Trigger.ONCE, Trigger.THREAD):
        value = modules.force(machine, value)
        args = tuple(modules.force(machine, arg) for arg in args)
    if isinstance(value, Function) or value.kind == "partial":
        machine.callbacks.append(Callback(value, trigger, args))
    elif isinstance(value, Seq):
        for item in value.entries().values():
            if not isinstance(item, Seq):
                register(machine, modules.force(machine, item, only_loaded=True), trigger)
    elif (cls := class_of(value)) and cls not in machine.classes_passed_to_libraries:
        _register_methods(machine, value, cls, trigger)


def _register_methods(machine: Machine, value: Value, cls: Class, trigger: Trigger) -> None:
    """A view, a servicer or the like: which of its methods are called is up to the framework."""
    if cls.kind.startswith(("pydantic", "enum")) or (not cls.kind and trigger is Trigger.UNKNOWN):
        return
    machine.classes_passed_to_libraries.add(cls)
    instance = value if isinstance(value, Instance) else Instance(cls=cls, kind=cls.kind)
    for name, member in attributes.members(cls).items():
        is_view = trigger is Trigger.REQUEST and name in _HANDLERS.split()
        called = Trigger.REQUEST if is_view or "Servicer" in cls.kind else Trigger.UNKNOWN
        is_public = is_view or not str(name).startswith("_")
        if isinstance(member, Function) and not member.flavour and is_public:
            machine.callbacks.append(Callback(member.but(receiver=instance), called))


@model("threading.Thread.start")
def _start_thread(call: Call) -> Value:
    """Of a subclass, which has its work in run()."""
    if run := attributes.defined(call.machine, call.receiver, "run"):
        register(call.machine, run, Trigger.THREAD)
        call.machine.beside.append(Callback(run, Trigger.THREAD))
    return NONE


@model("concurrent.ThreadPoolExecutor")
def _executor(call: Call) -> Value:
    threads = count("max_workers", call.arg(0, "max_workers")).at_least
    call.machine.executor_threads = max(call.machine.executor_threads, int(threads))
    return hand_over(call)


@model("fastapi.FastAPI starlette.Starlette")
def _starlette(call: Call) -> Value:
    """With a lifespan, it no longer runs its start-up events."""
    call.machine.shared["starlette"] = NONE
    if isinstance(lifespan := call.keywords.get("lifespan"), Function):
        call.machine.shared["lifespan"] = lifespan
    return hand_over(call)


@model("psycogreen.patch_psycopg psycopg2.set_wait_callback")
def _make_psycopg2_yield(call: Call) -> Value:
    call.machine.shared["wait_callback"] = NONE
    return NONE


@model("*.on_event *.add_event_handler")
def _on_event(call: Call) -> Value:
    """It is used both as f(event, function) and as the decorator f(event)."""
    is_ignored = call.name.startswith("fastapi.FastAPI()") and "lifespan" in call.machine.shared

    def add(applied: Call) -> Value:
        for arg in applied.args if "start" in string(call.arg(0)) and not is_ignored else ():
            register(call.machine, arg, Trigger.SERVER_START)
        return Unknown("starlette.on_event()")

    add(call)
    return Builtin(add)


def serve(call: Call, application: Value) -> None:
    """A server is given an application, or a function that makes one."""
    if isinstance(application, Function):
        declared = application.node.args
        if len(declared.args) <= len(declared.defaults) + bool(application.receiver):
            application = calls.call(application, call.with_args())
    register(call.machine, application, Trigger.REQUEST)


@model("uvicorn.run uvicorn.Config granian.Granian")
def _uvicorn(call: Call) -> Value:
    machine, launch = call.machine, call.machine.launch
    if not call.args and "app" not in call.keywords.table and "target" not in call.keywords.table:
        return call.unknown()
    launch.role |= Role.WEB
    target = call.arg(0, "app", call.keywords.get("target"))
    # Without an import string, uvicorn cannot start workers.
    is_single = truth(call.keywords.get("reload")) or "Config" in call.name
    if isinstance(target, Const) and not is_single:
        workers, doubt = call.keywords.get("workers"), launch.command.env.doubt("WEB_CONCURRENCY")
        choices = workers, launch.variable("WEB_CONCURRENCY")
        launch.concurrency = Concurrency(count("WEB_CONCURRENCY", *choices, doubt=doubt))
    serve(call, modules.imported(machine, string(target)) if string(target) else target)
    return call.unknown()
