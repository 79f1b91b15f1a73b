"""Connections that a server's children inherit from the process that loaded the application."""

import re

from poollint.model.finding import Label, Remedy
from poollint.model.pool import Habit, Observation, PoolKind
from poollint.readers.clients.python.entry import deployed_files
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.objects import Note
from poollint.readers.containers.container import Container

_HOOKS = {"celery": "worker_process_init", "gunicorn": "post_fork", "uwsgi": "postfork"}
_AT_A_FORK = (
    r"(?:post|pre|after|at)_?fork|post_worker_init|when_ready|worker_(?:process_)?init|getpid"
)
_RENEWS = r"\.(?:dispose|recreate|closeall)\b|DisconnectionError"


def note_inherited(machine: Machine, container: Container) -> None:
    launch, hook = machine.launch, _HOOKS.get(machine.launch.program)
    children = launch.concurrency.processes
    if not (hook and launch.preloads and (children.value > 1 or children.unknowns)):
        return
    for client in machine.clients:
        pool, first, later = client.pool, client.used_on_load, client.used_in_handler
        if not (pool and later) or client.is_closed or pool.kind is not PoolKind.POOLED:
            continue
        cure = f"call dispose(close=False) on the engine in {hook}, or dispose() after this use"
        if not client.autobegins:
            cure = f"open it in {hook}, so that each child has its own"
        if first and not _renews_in_children(machine, container):
            what = f"a connection is opened on import, and {launch.program}'s children all share it"
            again = Label(later, "each child uses it again here")
            seen = Observation(Habit.SHARED_ACROSS_FORK, what, first, Remedy(cure), again)
            machine.notes.append(Note(seen, client))


def _renews_in_children(machine: Machine, container: Container) -> bool:
    """By the words alone, since a server's hooks may be in a file that was not evaluated."""
    paths = deployed_files(container.application) if container.application else []
    texts = [machine.project.text(path.removesuffix(".py")) for path in paths]
    code = "\n".join([*texts, *(text.value for text in container.files.values())])
    return bool(re.search(_AT_A_FORK, code) and re.search(_RENEWS, code))
