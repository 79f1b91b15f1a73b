"""click and Typer, so that the command line decides which command runs, and with what."""

from poollint.readers.clients.python.interpreter import operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import last_name, model
from poollint.readers.clients.python.interpreter.objects import (
    Builtin,
    Call,
    Callback,
    Function,
    Trigger,
)
from poollint.readers.clients.python.libraries.dotenv import cast
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Unknown,
    Value,
    dict_of,
    plain,
    seq_of,
    string,
    truth,
)


@model("*.command *.add_command typer.run")
def _command(call: Call) -> Value:
    launch = call.machine.launch
    words = [word.replace("-", "_") for word in launch.arguments]
    # With no word to name a subcommand, Typer's only command runs.
    has_subcommand = words and words[0].isidentifier() and words[0][0] != "_"
    is_only = call.name.startswith("typer") and not has_subcommand

    def add(applied: Call) -> Value:
        function = next((arg for arg in applied.args if isinstance(arg, Function)), None)
        if function:
            function.table["is_command"] = Const(True)
            name = string(call.arg(0, "name")) or string(call.arg(1)) or function.name
            is_named = name.replace("-", "_").removesuffix("_command") in words
            if is_named or (is_only and not launch.role):
                call.machine.callbacks.append(Callback(function, Trigger.ONCE))
        return Unknown("click.Command()")

    return add(call) if isinstance(call.arg(0), Function) else Builtin(add)


@model("click.option rich_click.option")
def _click_option(call: Call) -> Value:
    def attach(applied: Call) -> Value:
        function, names = applied.arg(0), [string(arg) for arg in call.args]
        if isinstance(function, Function) and names:
            named = next((name for name in names if name.isidentifier()), max(names, key=len))
            option = _declared(call, call.keywords.get("default"))
            function.table["--" + named.lstrip("-").replace("-", "_")] = option
        return function

    return Builtin(attach)


@model("typer.Option")
def _typer_option(call: Call) -> Value:
    first = call.arg(0, "default")
    return _declared(call, NONE if string(first).startswith("-") else first)


def _declared(call: Call, default: Value) -> Value:
    flags = seq_of(arg for arg in call.args if string(arg).startswith("-"))
    return dict_of({**call.keywords.table, "default": default, "flags": flags}).but(kind="option")


def option_value(machine: Machine, name: str, option: Dict, hint: Value) -> Value:
    """What the parameter `name` of a command is given."""
    launch, default = machine.launch, option.get("default")
    declared = [string(flag) for flag in operators.elements(option.get("flags", seq_of([])))[0]]
    flags = declared or ["--" + name.replace("_", "-")]
    if truth(option.get("is_flag")) or isinstance(plain(default), bool):
        switches = [flag.partition("/")[0] for flag in flags]
        is_off = any(word.startswith("--no-") for word in launch.arguments)
        is_on = not set(switches).isdisjoint(launch.arguments)
        return Const(True) if is_on else Unknown() if is_off else default
    variable = string(option.get("envvar"))
    value: Value | None = launch.option(*flags)
    value = value or (machine.environ.get(variable, default) if variable else default)
    if isinstance(kind := option.get("type", hint), Unknown):
        return cast(value, last_name(kind.name).lower())
    return cast(value, type(plain(default)).__name__)
