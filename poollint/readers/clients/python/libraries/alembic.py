"""Alembic's context, as a migration's env.py sees it."""

import posixpath
import re

from poollint.readers.clients.python.interpreter import attributes, modules, operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import getter, model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.libraries.documents import contents, read_ini
from poollint.readers.clients.python.pools.arguments import keywords_in
from poollint.readers.clients.python.pools.usage import as_migration
from poollint.readers.clients.python.values import (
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
def _config(machine: Machine, owner: Value) -> Value:
    is_context = isinstance(owner, Unknown) and owner.name.endswith("context")
    return _main_section(machine) if is_context else Unknown("alembic.config")


@model("alembic.Config")
def _new_config(call: Call) -> Value:
    return _main_section(call.machine)


def _main_section(machine: Machine) -> Value:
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


def run_environment(machine: Machine) -> str | None:
    """Evaluate env.py, and give its path; None if it is not in the source."""
    folder = string(keywords_in(_main_section(machine)).get("script_location"))
    named = posixpath.join(folder.replace(":", "/"), "env.py")
    near = (path for root in machine.project.roots[:1] for path in machine.project.tree.under(root))
    found = (path for path in near if re.search("(?:alembic|migrat).*/env.py$", path))
    path = (machine.files.tree_path(named) if folder else None) or next(found, None)
    if path:
        machine.relevance.reach([path.removesuffix(".py")])
        modules.load(machine, path.removesuffix(".py"))
    return path


@model("alembic.upgrade")
def _upgrade(call: Call) -> Value:
    """An application that migrates by itself as it starts."""
    machine, first = call.machine, len(call.machine.clients)
    path = run_environment(machine)
    for client in machine.clients[first:]:
        if client.pool and client.pool.origin.path == path:
            client.pool = as_migration(client.pool)
    return NONE
