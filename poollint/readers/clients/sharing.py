"""One reading of an application's source for all the containers, and runs, that would give it.

A reading depends on the container's stand-in, on the variables that it looked for,
and on what it asked of the tree.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from poollint.model.finding import InputError
from poollint.model.text import Text
from poollint.parsing import plain
from poollint.readers.clients.stand_in import StandIn
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.applications.copies import ignored_files
from poollint.readers.containers.applications.evidence import source_of
from poollint.readers.containers.container import Application, Container, Env
from poollint.readers.containers.watched import MATCHING, NAMED, Watched, names_matching
from poollint.readers.reading import Reading
from poollint.sources.cache import digest
from poollint.sources.recording import NotKept, Recording
from poollint.sources.sharing_out import TakenError, claim, share_out
from poollint.sources.tree import Question

MAX_SECONDS = 20  # a reader may give up after this, and what it then says is not kept
_LARGE = 500  # files of source, from which readings are worth other processes
Read = Callable[[Container, Application], Reading | None]


def read_once(read: Read, container: Container, application: Application) -> Reading | None:
    """`read` should import its reader itself, so that a stored reading spares the import too."""
    try:
        return application.once(Readings).of(container, read)
    except TakenError:
        return Reading()  # so that no other reader is tried


class Readings(Recording):
    def __init__(self, application: Application) -> None:
        super().__init__(application.tree)
        dockerfile, context = application.dockerfile or "", application.context
        ignores = application.ignores and ignored_files(self, dockerfile, context)
        about = application.root, application.language, dockerfile, context
        self.application = Application(self, *about, ignores, application.base_image)
        self._about = *about, application.base_image
        self._variables: list[dict[str, Text]] = []  # of the container in hand
        self._given: dict[Question, bytes] = {}  # the answers about those
        self._known: dict[bytes, dict[tuple[Question, ...], dict[bytes, Reading | None]]] = (
            defaultdict(dict)
        )
        self._is_large = len(source_of(application).paths) >= _LARGE
        self.count_as_read(source_of(application).paths)

    def of(self, real: Container, read: Read) -> Reading | None:
        stand_in = StandIn(real)
        container = stand_in.container
        self._variables, self._given = [env.variables for env in _envs(container)], {}
        addresses = stand_in.blank([address_variables(env) for env in _envs(real)])
        key = digest(*self._about, plain.dump([_shape(container), addresses]))
        reading = stand_in.fill(self._shared(key, lambda: self._read(container, read)))
        self.count_as_read(path for path in stand_in.files if path in self._tree)
        return reading

    def _shared(self, key: bytes, compute: Callable[[], Reading | None]) -> Reading | None:
        for variables, by_values in self._known[key].items():
            if (values := self._answers(variables)) in by_values:
                return by_values[values]

        def missed() -> Reading | None:
            if self._is_large and self.cache and share_out():
                return self.remember(key, compute)
            claim(lambda: digest(key, plain.dump(self._variables)))
            return compute()

        reading = self.remember(key, missed)
        variables = tuple(question for question in self._asked if question[0] in (NAMED, MATCHING))
        self._known[key].setdefault(variables, {})[self._answers(variables)] = reading
        return reading

    def _read(self, container: Container, read: Read) -> Reading | None:
        asked: set[Question] = set()
        for env in _envs(container):
            env.variables = Watched(env.variables, asked)
        container.application, start = self.application, time.thread_time()
        try:
            reading = read(container, self.application)
        except InputError as error:
            reading = Reading(problems=[error.problem()])
        self._asked |= dict.fromkeys(sorted(asked))
        if time.thread_time() - start >= MAX_SECONDS:
            raise NotKept(reading)
        return reading

    def _answer(self, question: Question) -> bytes:
        if question[0] not in (NAMED, MATCHING):
            return self._tree.fingerprint(question)
        if question not in self._given:
            kind, what = question
            found = [
                env.get(what) if kind == NAMED else {n: env[n] for n in names_matching(what, env)}
                for env in self._variables
            ]
            self._given[question] = plain.dump(found) if any(found) else b""
        return self._given[question]


def _envs(container: Container) -> list[Env]:
    return [container.env, *(command.env for command in container.commands)]


def _shape(container: Container) -> object:
    """All of it but the variables."""
    commands = [replace(each, env=Env({}, each.env.unseen)) for each in container.commands]
    return replace(container, env=Env({}, container.env.unseen), commands=commands)
