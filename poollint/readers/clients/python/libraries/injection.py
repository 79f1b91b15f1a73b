"""What a framework hands to the functions that it calls: dependencies and shared state."""

from poollint.readers.clients.python.interpreter import calls, statements
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import getter, model
from poollint.readers.clients.python.interpreter.objects import (
    Call,
    Class,
    Function,
    Instance,
    Trigger,
)
from poollint.readers.clients.python.libraries.callbacks import register
from poollint.readers.clients.python.libraries.click import option_value
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    dict_of,
    is_missing,
    is_none,
    string,
    truth,
)


@model("fastapi.Depends fastapi.Security")
def _depends(call: Call) -> Value:
    provider = call.arg(0, "dependency")
    if provider.kind == "dependency":
        return provider
    if isinstance(provider, Function):
        register(call.machine, provider, Trigger.REQUEST)
    return Instance(Table({**call.keywords.table, "provider": provider}), kind="dependency")


@model("inject")
def _inject(call: Call) -> Value:
    """What a parameter gets that no caller in sight fills, from its default and its annotation."""
    default, hint, name = call.args
    marks = call.receiver.table if isinstance(call.receiver, Function) else Table()
    declared = marks.get(f"--{string(name)}", default)
    if isinstance(hint, Seq) and hint.kind == "annotated":
        extras = hint.entries().values()
        declared = next((each for each in extras if each.kind in calls.INJECTED), declared)
        hint = hint.get(0)
    if isinstance(declared, Instance) and declared.kind == "dependency":
        provider = hint if is_none(declared.table["provider"]) else declared.table["provider"]
        return _provide(call, provider, truth(declared.table.get("use_cache", Const(True))))
    if declared.kind == "option" or not is_missing(default):
        option = dict(declared.table) if isinstance(declared, Dict) else {}
        if isinstance(default, Const) and not is_missing(default):
            option["default"] = default
        return option_value(call.machine, string(name), dict_of(option), hint)
    if isinstance(hint, Class) and hint.instances and hint.kind != "pydantic.BaseModel":
        return hint.instances[-1]
    if isinstance(hint, Unknown) and hint.name.startswith(("httpx", "aiohttp", "redis")):
        return Unknown(f"{hint.name}()")
    return Unknown()


def _provide(call: Call, provider: Value, is_cached: bool | None) -> Value:
    """All that depend on one function in a request share its result, and so one session."""
    machine, request = call.machine, call.machine.request_start
    if not (request and is_cached and isinstance(provider, Function)):
        return statements.entered(calls.call(provider, call.with_args()))
    if (key := (request, provider.table.born)) not in machine.provided:
        machine.provided[key] = _provide(call, provider, is_cached=False)
    return machine.provided[key]


@getter("*.state *.ctx")
def _state(machine: Machine, _: Value) -> Value:
    """app.state and request.app.state are one object, however they were reached."""
    return machine.shared["state"]


@getter("flask.g quart.g")
def _request_local(machine: Machine, _: Value) -> Value:
    return Instance(kind="local.object")


@model("threading.local")
def _thread_local(call: Call) -> Value:
    return _request_local(call.machine, NONE)


@model("local.object.__setattr__")
def _forget(call: Call) -> Value:
    call.machine.escapes += 1
    return NONE
