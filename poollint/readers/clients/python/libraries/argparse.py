"""argparse, so that a script's own options decide what it runs."""

from poollint.readers.clients.python.interpreter import attributes, calls
from poollint.readers.clients.python.interpreter.models import model
from poollint.readers.clients.python.interpreter.objects import Call, Instance
from poollint.readers.clients.python.values import NONE, Const, Value, is_none, plain, string

_FLAGS = {"store_true": True, "store_false": False}


@model("argparse.ArgumentParser.__init__")
def _parser(call: Call) -> Value:
    if isinstance(call.receiver, Instance):
        call.receiver.table["options"] = Instance(kind="argparse.Namespace")
    return NONE


@model("argparse.ArgumentParser.add_argument")
def _add(call: Call) -> Value:
    """Options are read at once. Positional arguments stay unknown."""
    launch, get = call.machine.launch, call.keywords.get
    flags = [flag for flag in map(string, call.args) if flag.startswith("-")]
    action = string(get("action"))
    if not flags or (action and action not in _FLAGS) or "nargs" in call.keywords.table:
        return NONE
    if action:
        is_given = not set(flags).isdisjoint(launch.arguments)
        value = Const(_FLAGS[action]) if is_given else get("default", Const(not _FLAGS[action]))
    else:
        value = launch.option(*flags) or get("default")
        if isinstance(plain(value), str) and not is_none(get("type")):
            value = calls.call(get("type"), call.with_args(value))
    name = string(get("dest")) or max(flags, key=len).lstrip("-").replace("-", "_")
    attributes.set_attribute(call.machine, _parse(call), name, value)
    return NONE


@model("argparse.ArgumentParser.parse_args")
def _parse(call: Call) -> Value:
    return attributes.attribute(call.machine, call.receiver, "options")
