"""dependency-injector's providers. A container's instances share those of its class."""

import re

from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.interpreter import attributes, calls, formatting, operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import each, getter, last_name, model
from poollint.readers.clients.python.interpreter.objects import Builtin, Call, Instance
from poollint.readers.clients.python.interpreter.statements import entered
from poollint.readers.clients.python.libraries import dotenv
from poollint.readers.clients.python.libraries.documents import contents, parsed
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Table,
    Unknown,
    Value,
    dict_of,
    is_none,
    string,
)

_KINDS = ("provider", "provider.option")
_REFERENCE = re.compile(r"\$\{(\w+)(?::([^{}]*))?\}")


def _resolved(call: Call, value: Value) -> Value:
    return calls.call(value, call.with_args()) if value.kind in _KINDS else value


@model(each("dependency_injector", "Factory Callable Singleton ThreadSafeSingleton Resource"))
def _provider(call: Call) -> Value:
    made, is_kept = Table(), last_name(call.name) not in ("Factory", "Callable")

    def provide(asked: Call) -> Value:
        if "value" in made:
            return made["value"]
        args = [_resolved(call, each) for each in call.args[1:]]
        keywords = {key: _resolved(call, each) for key, each in call.keywords.table.items()}
        keywords |= asked.keywords.table
        given = call.with_args(*args, *asked.args, keywords=dict_of(keywords))
        value = entered(calls.call(call.arg(0), given))
        call.machine.store(made, "value", value if is_kept else None)
        return value

    return Builtin(provide, kind="provider")


@getter("dependency_injector.Provide")
def _marker(machine: Machine, _: Value) -> Value:
    def mark(call: Call) -> Value:
        return Instance(Table({"provider": call.arg(0)}), kind="dependency")

    return Instance(Table({"__getitem__": Builtin(mark)}))


@model("dependency_injector.Configuration")
def _configuration(call: Call) -> Value:
    root = Instance(kind="provider.option")
    _merge(call.machine, root, call.keywords.get("default", Dict()))
    for path in operators.elements(call.keywords.get("yaml_files", Dict()))[0]:
        _load(call.with_args(path).on(root, "from_yaml"))
    for settings in operators.elements(call.keywords.get("pydantic_settings", Dict()))[0]:
        _merge(call.machine, root, settings)
    return root


@model("provider.option.__getattr__ provider.option.__getitem__")
def _option(call: Call) -> Value:
    """An option is a tree of options, and a leaf has its value as `_value`."""
    table = call.receiver.table if isinstance(call.receiver, Instance) else Table()
    return table.setdefault(string(call.arg(0)), Instance(kind="provider.option"))


def _merge(machine: Machine, option: Value, value: Value, depth: int = 0) -> None:
    attributes.set_attribute(machine, option, "_value", value)
    machine.step()
    members = attributes.members(value) if isinstance(value, Dict | Instance) else {}
    for key, item in members.items():
        if isinstance(key, str) and key != "_value" and depth < 4:
            child = _option(Call(machine, [Const(key)], Dict(), value.origin, option))
            _merge(machine, child, item, depth + 1)


@model(each("provider.option", "from_value from_dict from_pydantic from_env from_yaml override"))
def _load(call: Call) -> Value:
    machine, value = call.machine, call.arg(0)
    if call.name == "from_env":
        value = dotenv.variable(machine, value, call.arg(1, "default"))
        to = call.keywords.get("as_")
        value = value if is_none(to) else calls.call(to, call.with_args(value))
    elif call.name == "from_yaml":

        def variable(match: re.Match[str]) -> Value:
            return machine.environ.get(match[1], Const(match[2] or ""))

        text = as_string(contents(machine, value) or Unknown())
        value = parsed(formatting.substituted(text, _REFERENCE, variable, text.origin), "yaml")
    _merge(machine, call.receiver, value)
    return NONE


@model("provider.option.__call__")
def _read(call: Call) -> Value:
    return attributes.members(call.receiver).get("_value") or Unknown()


@model("provider.option.as_int provider.option.as_float")
def _as_number(call: Call) -> Value:
    return Builtin(lambda _: dotenv.cast(_read(call), call.name[3:]), kind="provider")
