"""Alembic's context, as a migration's env.py sees it."""

from __future__ import annotations

from poollint.readers.python.interpreter import (
    attributes,
    operators,
)
from poollint.readers.python.interpreter.machine import Machine
from poollint.readers.python.interpreter.models import getter, model
from poollint.readers.python.interpreter.objects import (
    Call,
)
from poollint.readers.python.libraries.documents import contents, read_ini
from poollint.readers.python.options import keywords_in
from poollint.readers.python.values import (
    NONE,
    Const,
    Dict,
    Unknown,
    Value,
    dict_of,
    string,
)

_SECTION = "alembic"


@getter("alembic.config")
def configuration(machine: Machine, owner: Value) -> Value:
    """context.config, which holds the main section of alembic.ini."""
    if isinstance(owner, Unknown) and not owner.name.endswith("context"):
        return Unknown("alembic.config")
    if "alembic" not in machine.shared:
        parser, launch = Dict(), machine.launch
        path = launch.option("-c", "--config") or launch.variable("ALEMBIC_CONFIG")
        read_ini(machine, parser, contents(machine, path or Const("alembic.ini")))
        section = keywords_in(parser.get(string(launch.option("-n", "--name")) or _SECTION))
        machine.shared["alembic"] = section.but(kind="alembic.Config")
    return machine.shared["alembic"]


@model("alembic.Config.get_main_option")
def _get(call: Call) -> Value:
    return attributes.look_up_item(call.machine, call.receiver, call.arg(0), call.arg(1, "default"))


@model("alembic.Config.set_main_option alembic.Config.set_section_option")
def _set(call: Call) -> Value:
    key, value = [NONE, NONE, *call.args][-2:]
    attributes.set_item(call.machine, call.receiver, key, value)
    return NONE


@model("alembic.Config.get_section")
def _section(call: Call) -> Value:
    return dict_of(operators.items_of(call.receiver))


@getter("alembic.Config.attributes")
def _attributes(machine: Machine, _: Value) -> Value:
    return Dict()


@model("alembic.is_offline_mode")
def _is_offline(call: Call) -> Value:
    return Const("--sql" in call.machine.launch.arguments)
