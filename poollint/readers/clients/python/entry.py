"""Where a process starts: from its command line to the first module that is evaluated."""

import ast
import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from poollint.model.finding import InputError
from poollint.model.text import Text
from poollint.readers.clients.python.inputs.command_line import Launch, Role
from poollint.readers.clients.python.inputs.files import Files
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.interpreter import calls, expressions, modules
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.objects import Call, Module, Scope
from poollint.readers.clients.python.libraries import alembic, callbacks, celery, django
from poollint.readers.clients.python.source.project import Modules, may_open, source_folders
from poollint.readers.clients.python.values import Dict, Value, string
from poollint.readers.containers.applications.projects import is_setup_module
from poollint.readers.containers.container import Application, Container
from poollint.sources.objects import mapping
from poollint.sources.tree import Tree, join

SETTINGS_STEPS = 50_000
_PROJECT_FILES = ("/pyproject.toml", "/setup.py", "/manage.py")
_LIKELY_ENTRIES = ("wsgi.py", "asgi.py", "main.py", "app.py", "__main__.py", "server.py", "run.py")
_NOT_DEPLOYED = re.compile(
    r"(?:^|/)(?:tests?|testing|scripts?|migrations?|alembic\w*|examples?|docs|tools|benchmarks?)/"
    r"|(?:^|/)(?:test_[^/]*|[^/]*_tests?|conftest|setup)\.py$"
)


def machine_for(launch: Launch, container: Container) -> Machine:
    application = container.application or Application(Tree("/", []), "", "python")
    project = application.once(Modules).project(_roots(launch, container, application))
    return Machine(launch, container, project, Versions.of(application))


def deployed_files(application: Application) -> list[str]:
    return application.once(_deployed_files)


def _deployed_files(application: Application) -> list[str]:
    paths = (path for path in application.tree.under(application.root) if path.endswith(".py"))
    return [path for path in paths if not _NOT_DEPLOYED.search(path[len(application.root) :])]


def opening_modules(
    machine: Machine, application: Application, starts: tuple[str, ...] = ("",)
) -> Iterator[str]:
    """Those that may make a pool and whose names start so, tests and tools aside."""
    locations = (re.sub(r"(?:/__init__)?\.py$", "", path) for path in deployed_files(application))
    named = (each for each in locations if machine.project.name(each).startswith(starts))
    return (location for location in named if may_open(machine.project.text(location)))


def _roots(launch: Launch, container: Container, application: Application) -> tuple[str, ...]:
    """The folders of the tree that absolute imports are looked for in."""
    tree, files = application.tree, Files(container, launch.directory)
    search = [*filter(None, launch.search), ".", *string(launch.variable("PYTHONPATH")).split(":")]
    if launch.program.endswith(".py"):
        search.insert(0, posixpath.dirname(launch.program))
    roots = [root for root in map(files.tree_path, search) if root is not None]
    folders = source_folders(container, application)
    for folder in folders:
        is_package = join(folder, "__init__.py") in tree
        if not is_package or folder == application.root:  # else its celery.py would hide Celery
            roots += [folder, join(folder, "src")]
        if is_package or folder != application.root:
            roots.append(posixpath.dirname(folder))
    wanted = [f"/{_module_in(each).replace('.', '/')}.py" for each in launch.targets if each]
    endings = (*_PROJECT_FILES, *wanted)
    for path in [
        path for folder in folders for path in tree.under(folder) if path.endswith(endings)
    ]:
        # Packages of a workspace are installed, and so is an entry module that is somewhere else.
        if path.endswith(_PROJECT_FILES) and not is_setup_module(tree, path):
            roots += [posixpath.dirname(path), join(path, "../src")]
        roots += [path.removesuffix(ending) for ending in wanted if path.endswith(ending)]
    return tuple(root for root in dict.fromkeys(roots) if tree.under(root))


def _module_in(target: str) -> str:
    return target.partition(":")[0].removesuffix(".py").removeprefix("./").replace("/", ".")


def start(machine: Machine, application: Application) -> bool:
    """Evaluate what the command starts. False if that is not in the source."""
    launch, project = machine.launch, machine.project
    call = Call(machine, [], Dict(), launch.command.argv[0].origin)
    if launch.program == "alembic":
        return alembic.run_environment(machine) is not None
    if launch.program in ("django-admin", "django"):
        django.manage(call)
        return True
    if launch.targets:
        found = _start_targets(call)
        if found and launch.program == "celery" and launch.role:
            celery.start_worker(machine)
        return found
    if launch.by_python:
        path = machine.files.tree_path(launch.program) if launch.program.endswith(".py") else None
        location = path.removesuffix(".py") if path else project.locate(launch.program)
        if location is not None:
            _run_as_main(machine, location)
            return True
    if script := _console_scripts(application).get(launch.program):
        calls.call(modules.imported(machine, str(script)), call)
        return True
    # A runner that has no model, such as arq, is given the application by name.
    launch.targets = [word for word in launch.positional_targets() if re.search("[.:]", word)]
    if launch.targets:
        launch.role = Role.WEB | Role.WORKER
        launch.doubt_processes(f"{launch.program} starts one process")
    return _start_targets(call)


def _run_as_main(machine: Machine, location: str) -> None:
    project = machine.project
    if project.file(main := join(location, "__main__")):
        location = main
    machine.relevance.reach([location])
    for package in project.packages_above(location) if "/" not in machine.launch.program else ():
        modules.start(machine, package)
    modules.load(machine, location, "__main__")


def _start_targets(call: Call) -> bool:
    machine = call.machine
    for target in filter(None, machine.launch.targets):
        location = machine.project.locate(_module_in(target))
        if location is not None and machine.project.file(location):
            modules.start(machine, location)
            _serve(call, modules.load(machine, location), target.partition(":")[2])
            return True
    return False


def _serve(call: Call, module: Module, expression: str) -> None:
    names = ("app", "application", "create_app", "make_app")
    expression = expression or next((name for name in names if name in module.table), "None")
    try:
        node = ast.parse(expression[:200], mode="eval").body
    except (SyntaxError, ValueError):
        return
    scope = Scope(Module("", None, origin=call.origin), module.table)
    callbacks.serve(call, expressions.evaluate(call.machine, scope, node))


def _console_scripts(application: Application) -> dict[str, object]:
    tree = application.tree
    with suppress(InputError, ValueError, RecursionError):
        declared = tomllib.loads(tree.read(join(application.root, "pyproject.toml")).value)
        poetry = mapping(declared, "tool", "poetry", "scripts")
        return poetry | mapping(declared, "project", "scripts")
    return {}


def start_likeliest(machine: Machine, application: Application) -> None:
    """With no command to go by, the module that looks most like an entry point."""
    machine.launch.role = machine.launch.role or Role.WEB | Role.WORKER
    likely = [p for p in deployed_files(application) if posixpath.basename(p) in _LIKELY_ENTRIES]
    if not likely:
        return
    path = min(likely, key=_unlikeliness)
    location = path.removesuffix(".py")
    with suppress(InputError):
        if not re.search(r"(?m)^(?:app|application)\b", machine.project.source(path).text):
            _run_as_main(machine, location)
            return
    modules.start(machine, location)
    call = Call(machine, [], Dict(), machine.launch.command.argv[0].origin)
    _serve(call, modules.load(machine, location), "")


def _unlikeliness(path: str) -> tuple[bool, int, int]:
    name = posixpath.basename(path)
    return name not in ("wsgi.py", "asgi.py"), path.count("/"), _LIKELY_ENTRIES.index(name)


def evaluate_settings(
    launch: Launch, container: Container, name: str, text: Text | None
) -> dict[str, Value] | None:
    """The variables of a server's configuration file, or of the module `python:name`."""
    machine = machine_for(launch, container)
    settings: dict[str, Value] = {}

    def evaluate() -> None:
        if text and text.complete:
            module = modules.run_text(machine, text)
        else:
            module = modules.imported(machine, name.removeprefix("python:"))
        if isinstance(module, Module):
            for key, value in list(module.table.items()):
                is_wanted = re.match("worker|threads|wsgi_app|chdir|pythonpath", str(key))
                settings[key] = modules.force(machine, value) if is_wanted else value

    return settings if machine.run_within(SETTINGS_STEPS, evaluate) and settings else None
