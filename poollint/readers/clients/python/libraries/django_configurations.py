"""django-configurations, which keeps Django's settings in a class and fills them from variables."""

import re

from poollint.readers.clients.python.interpreter.models import each, last_name, model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.libraries import dotenv
from poollint.readers.clients.python.libraries.django_urls import entry_from
from poollint.readers.clients.python.values import (
    NONE,
    Const,
    Dict,
    Trace,
    Value,
    dict_of,
    is_none,
    string,
    truth,
)
from poollint.readers.containers.watched import names_matching

_TYPES = {
    **dict.fromkeys(("Value", "SecretValue", "DatabaseURLValue"), "str"),
    **dict.fromkeys(("IntegerValue", "PositiveIntegerValue"), "int"),
    "BooleanValue": "bool",
    "FloatValue": "float",
    "ListValue": "list",
}


@model(each("configurations", " ".join(_TYPES)))
def _value(call: Call) -> Value:
    kind, value = last_name(call.name), call.arg(0, "default")
    is_url = kind == "DatabaseURLValue"
    name = string(call.arg(2, "environ_name", Const("DATABASE_URL") if is_url else NONE))
    prefix = string(call.arg(3, "environ_prefix", NONE if is_url else Const("DJANGO")))
    if name and truth(call.arg(1, "environ", Const(True))):
        variable = Const(f"{prefix.removesuffix('_')}_{name}" if prefix else name)
        value = dotenv.cast(dotenv.variable(call.machine, variable, value), _TYPES[kind])
    elif truth(call.arg(1, "environ", Const(True))):
        # As an attribute of the class it is named after that; inside a dict it reads nothing.
        start = f"^{re.escape(prefix)}"
        others = names_matching(start, call.machine.environ.table)
        if set(others) - {"DJANGO_SETTINGS_MODULE", "DJANGO_CONFIGURATION"}:
            value = value.traced(Trace(assumed=f"no variable replaces a {kind} that names none"))
    if not is_url:
        return value
    alias = string(call.keywords.get("alias", Const("default")))
    return Dict(trace=value.trace) if is_none(value) else dict_of({alias: entry_from(call, value)})
