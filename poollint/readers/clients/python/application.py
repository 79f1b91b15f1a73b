"""The pools of a container whose Python source is in sight."""

import re
from dataclasses import replace
from functools import partial

from poollint.model.pool import PoolKind
from poollint.model.text import HOLE, Text
from poollint.readers.clients.other.recognition import source_file
from poollint.readers.clients.other.tools import tool_of
from poollint.readers.clients.python import entry
from poollint.readers.clients.python.forks import note_inherited
from poollint.readers.clients.python.inputs.command_line import Launch, Role, split_command
from poollint.readers.clients.python.inputs.files import Files
from poollint.readers.clients.python.inputs.requirements import Versions
from poollint.readers.clients.python.interpreter import modules
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.libraries import django
from poollint.readers.clients.python.outcome import pools_of, reading_of
from poollint.readers.clients.python.pools.usage import doubt_size, only_migrates
from poollint.readers.clients.python.process import Process
from poollint.readers.clients.python.servers import SERVERS, concurrency_of, launch_of
from poollint.readers.clients.python.values import Dict, string
from poollint.readers.clients.python.without_source.ini import read_for
from poollint.readers.containers.addresses import addresses_in
from poollint.readers.containers.container import NO_WORKLOAD, Application, Command, Container
from poollint.readers.reading import Reading

_WRAPPER = re.compile(rf".*(?:{HOLE}|\.sh$)|pserve|supervisord|honcho|make")
_DATABASE_TOOL = re.compile(r"psql|pg_|pgb|mysql|mariadb")
_INSTALLS_PYTHON = rb"(?<! -)python|\b(?:pip[x\d]?|uv|poetry)\b|conda"
_TASK = re.compile(r"@(?<!.@)(?:\w+\.)*(?:task|shared_task|actor)\b")


def read_application(container: Container, application: Application) -> Reading | None:
    """None where the source does not account for the database that the pod may be using."""
    reading, command = _read_commands(container, application), container.last_command
    if NO_WORKLOAD in container.env.unseen or not addresses_in(container.env):
        return reading
    launch = split_command(command) if container.commands else None
    if launch and (launch.migrates or launch.program == "-c" or tool_of(command.argv)):
        return reading
    is_unseen = launch is None or _WRAPPER.match(launch.program)
    if reading and not (is_unseen and any(p.kind is PoolKind.UNPOOLED for p in reading.pools)):
        return reading
    if container.is_init or only_migrates(container) or (launch and launch.program in SERVERS):
        return reading
    # The way from its command to a server is lost, but the pod is given a database.
    why = "its command goes on to start the application in the usual way"
    words = [Text(word, container.origin) for word in _usual_server(application)]
    if reading and not words:
        return reading
    commands = [replace(command, argv=words)] if words else []
    usual = _read_commands(replace(container, commands=commands), application)
    for pool in usual.pools if usual else ():
        doubt_size(pool, why)
        pool.processes = pool.processes.assuming(why, 1)
        pool.threads = pool.threads and pool.threads.assuming(why, 1)
    return usual or reading


def _usual_server(application: Application) -> list[str]:
    """Its Procfile's, or else gunicorn if it requires that."""
    procfile = source_file(application, "Procfile")
    server = rf"(?m)^web:.*?\b((?:{'|'.join(SERVERS)}) .*)"
    if web := procfile and re.search(server, procfile.value):
        return [HOLE if "$" in word else word.strip("\"'") for word in web[1].split()]
    requires = Versions.of(application).lists
    is_plain = requires("gunicorn") and not any(map(requires, ("uvicorn", "daphne", "uwsgi")))
    return ["gunicorn"] if is_plain else []


def _read_commands(container: Container, application: Application) -> Reading | None:
    unseen = Command([Text(HOLE, container.origin)], container.env, container.directory)
    reading, is_accounted_for = Reading(), False
    for command in container.commands or [unseen]:
        launch = launch_of(command, container)
        if pasted := _read_paste_file(launch, container):
            return pasted
        if HOLE in launch.program:
            launch.concurrency = concurrency_of(replace(container, commands=[]))
        machine = entry.machine_for(launch, container)
        if process := _evaluate(machine, application, container):
            if NO_WORKLOAD in container.env.unseen and not command.is_setup:
                _check_tasks(process, application)
            note_inherited(machine, container)
            part = reading_of(process, container)
            for pool in part.pools if command.is_setup else ():
                pool.make_way()
            reading.add(part)
            is_accounted_for |= not command.is_setup and _is_accounted_for(machine, application)
    if all(pool.shadowed for pool in reading.pools):
        for pool in reading.pools[-1:]:
            pool.shadowed = False
    reading.name_pools_apart()
    return reading if reading.pools or is_accounted_for else None


def _read_paste_file(launch: Launch, container: Container) -> Reading | None:
    """Pyramid's servers hand an ini file's settings to the application."""
    paths = launch.arguments if launch.program == "pserve" else [string(launch.option("--paste"))]
    texts = map(Files(container, launch.directory).read, filter(None, paths))
    text = next(filter(None, texts), None)
    return read_for(container, text) if text else None


def _evaluate(machine: Machine, application: Application, container: Container) -> Process | None:
    """None if the command is none of the application's."""
    process, launch, started = Process(machine), machine.launch, []
    process.start(lambda: started.append(entry.start(machine, application)))
    if started != [False]:
        process.settle()
        _import_unseen(process, application)
        is_lost = launch.role and not machine.clients and addresses_in(container.env)
        if is_lost and Versions.of(application).lists("django"):
            call = Call(machine, [], Dict(), launch.command.argv[0].origin)
            process.guess(partial(django.set_up, call), "a dependency sets Django up")
            process.settle()
        return process
    is_python = launch.by_python or launch.program in SERVERS or _WRAPPER.match(launch.program)
    # Another program is counted by the address that it is given. With none, only the source tells.
    is_tool = _DATABASE_TOOL.match(launch.program)
    may_launch = not (is_python or is_tool or addresses_in(container.env))
    if launch.command.is_setup or launch.migrates or launch.program == "-c":
        return None
    # What runs beside the last program is a proxy or a display, and no second copy of the server.
    may_launch &= not container.commands or launch.command is container.last_command
    may_launch &= _may_hold_python(container, application)
    if may_launch:
        launch.doubt_processes(f"{launch.program} starts one process")
    elif not is_python:
        return None
    process.start(partial(entry.start_likeliest, machine, application))
    process.settle()
    if not machine.clients:
        opening = list(entry.opening_modules(machine, application))
        for location in opening:
            begin = partial(modules.start, machine, location)
            if len(opening) == 1:
                process.start(begin)
            else:
                process.guess(begin, f"the process imports {machine.project.file(location)}")
        process.settle()
    if may_launch or launch.targets or (launch.by_python and launch.program not in SERVERS):
        for pool in pools_of(machine.clients):
            doubt_size(pool, "the command, which names no module in sight, runs this source")
    return process


def _may_hold_python(container: Container, application: Application) -> bool:
    """One of a repository's Dockerfiles may build something else altogether."""
    if not application.dockerfile:
        return True
    tree = application.tree
    copied = (path for _, source in container.copies for path in (source, *tree.under(source)))
    installs = re.search(_INSTALLS_PYTHON, tree.read_or_empty(application.dockerfile))
    return bool(installs) or any(path.endswith(".py") for path in copied)


def _check_tasks(process: Process, application: Application) -> None:
    """No manifest says which of its processes run, so a worker may. It adds no pool here."""
    machine, project = process.machine, process.machine.project
    locations = (path.removesuffix(".py") for path in entry.deployed_files(application))
    tasks = [each for each in locations if _TASK.search(project.text(each))]
    if tasks and machine.clients and Role.WORKER not in machine.launch.role:
        made = len(machine.clients)
        machine.launch.role |= Role.WORKER
        for location in tasks:
            begin = partial(modules.start, machine, location.removesuffix("/__init__"))
            process.guess(begin, f"a worker imports {project.file(location)}")
        process.settle()
        del machine.clients[made:]


def _import_unseen(process: Process, application: Application) -> None:
    """Code that imports by a name that cannot be told may import any module that makes a pool."""
    machine = process.machine
    starts = tuple(sorted(filter(None, machine.unseen_imports)))
    for location in entry.opening_modules(machine, application, starts) if starts else ():
        if not modules.loaded(machine, location):
            why = f"the process imports {machine.project.file(location)}"
            process.guess(partial(modules.start, machine, location), why)
            process.settle()
    if "" not in machine.unseen_imports:
        return
    for location in entry.opening_modules(machine, application):
        if not modules.loaded(machine, location):
            machine.unseen_pools = f"the process does not import {machine.project.file(location)}"
            return


def _is_accounted_for(machine: Machine, application: Application) -> bool:
    """It uses SQLite, or the application opens its pools in code that this process never loads."""
    if machine.clients:
        return True
    # A worker imports its tasks by name, which is easily missed.
    if machine.runs_unseen_code or Role.WORKER in machine.launch.role:
        return False
    opening = list(entry.opening_modules(machine, application))
    return bool(opening) and machine.relevance.leading.isdisjoint(opening)
