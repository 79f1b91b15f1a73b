"""One reading of an application's source for all the containers, and runs, that would give it.

A reading depends on the container's stand-in, on the values of the variables that it looked at,
and on what it asked of the tree.
"""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import lru_cache

from poollint.model.finding import InputError
from poollint.parsing import plain
from poollint.readers.clients.stand_in import StandIn
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.applications.copies import ignored_files
from poollint.readers.containers.applications.evidence import source_of
from poollint.readers.containers.container import Application, Container, Env, Watched
from poollint.readers.reading import Reading
from poollint.sources.cache import digest
from poollint.sources.recording import NotKept, Recording
from poollint.sources.tree import Question, Tree

MAX_SECONDS = 20  # a reader may give up after this, and what it then says is not kept
Read = Callable[[Container, Application], Reading | None]
_VARIABLE = "variable"  # the question that asks for one's value


def read_once(read: Read, container: Container, application: Application) -> Reading | None:
    """`read` should import its reader itself, so that a stored reading spares the import too."""
    return application.once(Readings).of(container, read)


class Readings(Recording):
    def __init__(self, application: Application) -> None:
        super().__init__(_apart(application.tree))
        self._directives = application.tree.with_directives
        dockerfile, context = application.dockerfile or "", application.context
        ignores = application.ignores and ignored_files(self, dockerfile, context)
        self._about = application.root, application.language, dockerfile, context
        self.application = Application(self, *self._about, ignores)
        self._envs: list[Env] = []  # of the container in hand
        self._known: dict[bytes, dict[tuple[Question, ...], dict[bytes, Reading | None]]] = (
            defaultdict(dict)
        )
        self._note_directives(source_of(application).paths)

    def of(self, real: Container, read: Read) -> Reading | None:
        stand_in = StandIn(real)
        container = stand_in.container
        self._envs = _envs(container)
        addresses = stand_in.blank([address_variables(env) for env in _envs(real)])
        key = digest(*self._about, plain.dump([_shape(container), addresses]))
        reading = stand_in.fill(self._shared(key, lambda: self._read(container, read)))
        self._note_directives([path for path in stand_in.files if path in self._tree])
        return reading

    def _shared(self, key: bytes, compute: Callable[[], Reading | None]) -> Reading | None:
        for variables, by_values in self._known[key].items():
            if (values := self._answers(variables)) in by_values:
                return by_values[values]
        reading = self.remember(key, compute)
        variables = tuple(question for question in self._asked if question[0] == _VARIABLE)
        self._known[key].setdefault(variables, {})[self._answers(variables)] = reading
        return reading

    def _read(self, container: Container, read: Read) -> Reading | None:
        seen: set[str] = set()
        for env in self._envs:
            env.variables = Watched(env.variables, seen)
        container.application, start = self.application, time.thread_time()
        try:
            reading = read(container, self.application)
        except InputError as error:
            reading = Reading(problems=[error.problem()])
        names = (name for env in self._envs for name in env.variables if name in seen)
        self._asked |= {(_VARIABLE, name): None for name in names}
        if time.thread_time() - start >= MAX_SECONDS:
            raise NotKept(reading)
        return reading

    def _answer(self, question: Question) -> bytes:
        if question[0] != _VARIABLE:
            return super()._answer(question)
        return plain.dump([dict.get(env.variables, question[1]) for env in self._envs])

    def _note_directives(self, paths: list[str]) -> None:
        for path in paths:
            self._tree.fingerprint(("read_bytes", path))
        self._directives |= self._tree.with_directives.intersection(paths)


@lru_cache(maxsize=2)
def _apart(tree: Tree) -> Tree:
    """Which files were read depends on what is stored, so it must not decide which suppressions
    are looked at. Those are in the application's own source, and in the files that a reading names.
    """
    apart = copy(tree)
    apart.with_directives = set()
    return apart


def _envs(container: Container) -> list[Env]:
    return [container.env, *(command.env for command in container.commands)]


def _shape(container: Container) -> object:
    """All of it but the variables' values."""
    commands = [replace(command, env=Env()) for command in container.commands]
    names = [(*env.variables, env.unseen) for env in _envs(container)]
    return replace(container, env=Env(), commands=commands), names
