"""Imports. A module that leads to a database is evaluated at once, any other when it is used."""

import ast
import re
import sys

from poollint.catalogue.python_calls import KEEP_ENVIRONMENT
from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.model.pool import Address, Pool
from poollint.model.quantity import unknown
from poollint.model.text import Text
from poollint.readers.clients.python.interpreter import attributes, calls, operators, statements
from poollint.readers.clients.python.interpreter.doubts import cast_doubt
from poollint.readers.clients.python.interpreter.machine import Frame, Machine
from poollint.readers.clients.python.interpreter.models import (
    CALLS,
    is_modelled,
    last_name,
    short_name,
)
from poollint.readers.clients.python.interpreter.objects import Client, Import, Module, Scope
from poollint.readers.clients.python.source.syntax import Source
from poollint.readers.clients.python.values import Const, Unknown, Value, string, unknown_because

MAX_LOADED_BYTES = 8_000_000
# Past this, handlers no longer pull in modules that have nothing to do with a database.
_HANDLERS_LOAD_BYTES = 1_500_000
_MAX_REEXPORTS = 20


def loaded(machine: Machine, location: str) -> Module | None:
    module = machine.modules.get(location) or machine.quiet_modules.get(location)
    return module if type(module) is Module else None


def load(machine: Machine, location: str, name: str = "") -> Module:
    """Evaluate a module, once. `name` is its __name__ where that is not the usual."""
    if module := loaded(machine, location):
        return module
    path = machine.project.file(location)
    module = Module(location, None, origin=in_file(path or location))
    if location in machine.relevance.leading:
        machine.store(machine.modules, location, module)
    else:
        machine.quiet_modules[location] = module
    if path:
        try:
            module.source = machine.project.source(path)
        except InputError as error:
            _note_unreadable(machine, module, f"{path} cannot be followed, as {error}", error)
        module.table["__file__"] = Const(machine.files.image_path(path))
    module.table["__name__"] = Const(name or machine.project.name(location))
    if module.source:
        run(machine, module, module.source)
    return module


def run(machine: Machine, module: Module, source: Source) -> None:
    """A module runs apart from whatever imports it, and is not charged to a handler."""
    outer = machine.frames, machine.catchers, machine.request_start, machine.oldest_write
    handlers_steps = None if machine.request_start is None else machine.steps.left
    if handlers_steps is not None:
        machine.steps.left = machine.start_steps
    machine.loaded_bytes += source.size
    if machine.loaded_bytes > MAX_LOADED_BYTES:
        machine.steps.left = 0
    machine.frames, machine.catchers = [Frame(module, None, len(machine.clients))], []
    machine.request_start = None
    machine.escapes += 1
    try:
        statements.execute(machine, Scope(module, module.table), source.tree.body)
    finally:
        machine.frames, machine.catchers, machine.request_start, machine.oldest_write = outer
        if handlers_steps is not None:
            machine.start_steps, machine.steps.left = machine.steps.left, handlers_steps


def run_text(machine: Machine, text: Text, within: Module | None = None) -> Value:
    """Evaluate a configuration file that is Python but is not imported."""
    try:
        source = Source(text.value.encode(errors="replace"), text.origin)
    except InputError as error:
        return unknown_because(f"{text.name} cannot be followed, as {error}", error.origin)
    module = Module(text.origin.path or "", source, origin=text.origin)
    if within:
        module.location, module.table = within.location, within.table
    module.table["__file__"] = Const(machine.files.image_path(text.origin.path or ""))
    run(machine, module, source)
    return module


def _note_unreadable(machine: Machine, module: Module, why: str, error: InputError) -> None:
    module.trace = unknown_because(why).trace
    if machine.project.outline(module.location).opens:
        address = Address(engine="", gap=module.trace.gaps[0])
        machine.clients.append(Client(Pool("unknown", error.origin, address, unknown(why))))
    for location, certain in machine.project.outline(module.location).imports.items():
        if certain:
            start(machine, location)


def start(machine: Machine, location: str) -> None:
    """What importing a module sets off, passing over the modules that can wait."""
    if machine.is_speculating:
        return
    if location not in machine.relevance.reached:
        machine.relevance.reach([location])
    pending = [location, *reversed(machine.project.packages_above(location))]
    while pending:
        current = pending.pop()
        if current in machine.relevance.eager:
            load(machine, current)
        elif current in machine.relevance.leading and not machine.walked.get(current):
            machine.walked[current] = True
            for imported, certain in reversed(machine.project.outline(current).imports.items()):
                if certain:
                    pending.append(imported)
                else:
                    machine.walked.setdefault(imported, False)


def named(machine: Machine, dotted: str) -> Value:
    """What importlib.import_module gives."""
    location = machine.project.locate(dotted)
    if location is None:
        return attributes.follow(machine, Unknown(dotted.partition(".")[0]), dotted.split(".")[1:])
    start(machine, location)
    return Import(location)


def imported(machine: Machine, dotted: str) -> Value:
    """What "package.module:name" or "package.module.name" names."""
    module, colon, rest = dotted.partition(":")
    parts = module.split(".")
    names = rest.split(".") if colon else []
    while len(parts) > 1 and machine.project.locate(".".join(parts)) is None:
        names.insert(0, parts.pop())
    return force(machine, attributes.follow(machine, named(machine, ".".join(parts)), names))


def force(machine: Machine, value: Value, only_loaded: bool = False) -> Value:
    """The value behind an import, which with `only_loaded` may stay one."""
    if not isinstance(value, Import):
        return value
    for _ in range(_MAX_REEXPORTS):
        if not isinstance(value, Import):
            return value
        if not loaded(machine, value.location):
            inner = "/".join((value.location, *value.names[:1]))
            if value.names and loaded(machine, inner):
                value = value.but(location=inner, names=value.names[1:])
                continue
            if only_loaded:
                return value
            if not _may_load(machine):
                return unknown_because("the application is too large to follow in full")
        machine.step()
        module = load(machine, value.location)
        first = _member(machine, module, value.names[0]) if value.names else module
        value = attributes.follow(machine, first, value.names[1:]).traced(value.trace)
    return Unknown()


def _may_load(machine: Machine) -> bool:
    if machine.is_speculating:
        return False
    if machine.request_start is None or machine.loaded_bytes < _HANDLERS_LOAD_BYTES:
        return True
    return any(machine.project.outline(frame.module.location).opens for frame in machine.frames)


def _member(machine: Machine, module: Module, name: str) -> Value:
    value = module.table.get(name)
    # `from . import db` in a package's own __init__ names the submodule.
    if value and not (isinstance(value, Import) and value.location == module.location):
        return value
    location = f"{module.location}/{name}".lstrip("/")
    if name.isidentifier() and machine.project.exists(location):
        return Import(location)
    if not name.startswith("__") and (hook := module.table.get("__getattr__")):
        return calls.invoke(machine, hook, module.origin, Const(name))
    # A folder such as alembic/ does not hide the library of that name.
    outside = star_with(module, name) or machine.project.name(module.location)
    return attributes.attribute(machine, Unknown(outside, trace=module.trace), name)


def star_with(module: Module, name: str) -> str:
    """Of the libraries that a module imports * from, the likeliest to have given it `name`."""
    keys = {short_name(f"{star}.{name}"): star for star in reversed(module.stars)}
    known = (star for key, star in keys.items() if key in CALLS or is_modelled(key))
    return next(known, module.stars[-1] if module.stars else "")


def _fail_if_own(machine: Machine, dotted: str, level: int) -> None:
    """The application's own modules are all in sight. A library is there if it is required."""
    is_own = level or machine.project.locate(dotted.partition(".")[0])
    if is_own or re.match(r"local_?(?:settings|config)|(?:settings|config)_local", dotted):
        if any(path.endswith(f"/{last_name(dotted)}.py") for path in machine.files.container.files):
            machine.risk("ModuleNotFoundError")  # it is mounted
        else:
            machine.fail("ModuleNotFoundError")
    elif machine.catchers and (top := dotted.partition(".")[0]) not in sys.stdlib_module_names:
        name = top.lower().replace("_", "-")
        if not any(machine.versions.lists(each) for each in (name, f"python-{name}", f"py{name}")):
            machine.risk("ModuleNotFoundError")


def import_modules(machine: Machine, scope: Scope, node: ast.Import) -> None:
    for alias in node.names:
        top = alias.name.partition(".")[0]
        if machine.project.locate(alias.name) is None:
            _fail_if_own(machine, alias.name, 0)
        value = named(machine, alias.name)
        statements.bind(
            machine, scope, alias.asname or top, value if alias.asname else named(machine, top)
        )


def import_names(machine: Machine, scope: Scope, node: ast.ImportFrom) -> None:
    project, dotted = machine.project, node.module or ""
    location = project.locate(dotted, project.file(scope.module.location) or "", node.level)
    if location is None:
        _fail_if_own(machine, dotted, node.level)
    base = named(machine, dotted) if location is None else Import(location)
    if location is not None:
        start(machine, location)
    is_package = location is not None and project.is_folder(location)
    for alias in node.names:
        if (name := alias.name) == "*":
            _import_all(machine, scope, force(machine, base))
            continue
        if is_package and project.exists(inner := f"{location}/{name}".lstrip("/")):
            start(machine, inner)
        module = None if location is None else loaded(machine, location)
        # The name keeps this value, whatever the module does to its own later.
        value = (module and module.table.get(name)) or attributes.attribute(machine, base, name)
        statements.bind(machine, scope, alias.asname or name, value)


def _import_all(machine: Machine, scope: Scope, module: Value) -> None:
    if isinstance(module, Unknown):
        scope.module.stars.append(module.name)
        if module.name.partition(".")[0] not in KEEP_ENVIRONMENT:
            why = f"{module.name or 'a module'}, which is not in sight, replaces no setting"
            cast_doubt(machine, [scope.module], why)
    elif isinstance(module, Module):
        scope.module.stars += module.stars
        listed, rest = operators.elements(module.table.get("__all__", Unknown()))
        public = {*map(string, listed)}
        for name, value in list(module.table.items()):
            if name in public or (rest and isinstance(name, str) and not name.startswith("_")):
                statements.bind(machine, scope, name, value)
        for key, doubt in (module.table.unsure or {}).items():
            cast_doubt(machine, [scope.module], doubt.assumed, key)
