"""Celery's application object: its configuration, and the modules of tasks that it imports."""

from poollint.readers.clients.python.concurrency import celery_concurrency
from poollint.readers.clients.python.inputs.command_line import Role
from poollint.readers.clients.python.interpreter import attributes, modules, operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import model
from poollint.readers.clients.python.interpreter.objects import Call, Instance
from poollint.readers.clients.python.libraries import django
from poollint.readers.clients.python.values import NONE, Const, Dict, Items, Value, string

_OLD_NAMES = {"celeryd_concurrency": "worker_concurrency", "celery_imports": "imports"}


@model("celery.Celery.__init__")
def _initialise(call: Call) -> Value:
    if isinstance(call.receiver, Instance):
        conf = Dict(Items(call.keywords.entries()), kind="celery.conf")
        call.receiver.table["conf"] = call.machine.shared["celery"] = conf
    return NONE


@model("celery.conf.__setattr__")
def _set(call: Call) -> Value:
    attributes.set_item(call.machine, call.receiver, call.arg(0), call.arg(1))
    return NONE


@model("celery.Celery.config_from_object")
def _configure(call: Call) -> Value:
    machine, source = call.machine, call.arg(0)
    if string(source).startswith("django.conf"):
        source = django.settings_module(machine)
        django.set_up(call)
    elif string(source):
        source = modules.imported(machine, string(source))
    prefix = f"{string(call.keywords.get('namespace'))}_".lower().lstrip("_")
    conf = attributes.attribute(machine, call.receiver, "conf")
    for key, value in attributes.members(source).items():
        if (name := str(key).lower()).startswith(prefix):
            name = _OLD_NAMES.get(name, name.removeprefix(prefix))
            attributes.set_item(machine, conf, Const(name), value)
    return NONE


@model("celery.Celery.autodiscover_tasks")
def _discover(call: Call) -> Value:
    machine = call.machine
    if Role.WORKER in machine.launch.role:
        named = operators.elements(call.arg(0, "packages"))[0]
        for package in [*map(string, named)] or django.installed_packages(machine):
            modules.named(machine, f"{package}.tasks")
    return NONE


def start_worker(machine: Machine) -> None:
    """What `celery worker` does once it has loaded the application."""
    conf = machine.shared.get("celery")
    entries = conf.entries() if isinstance(conf, Dict) else {}
    configured = {name: modules.force(machine, value) for name, value in entries.items()}
    machine.launch.concurrency = celery_concurrency(machine.launch, configured)
    for name in ("include", "imports"):
        for module in operators.elements(configured.get(name, NONE))[0]:
            modules.named(machine, string(module))
