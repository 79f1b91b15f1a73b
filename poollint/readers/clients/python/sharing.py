"""One evaluation for all the containers that would give it the same result.

Environments and workloads often run one command with the same values for the variables that it
reads. Their readings differ only in where those values are set, and in their Secrets' namespace.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple

from poollint.model.origin import Origin
from poollint.model.text import Gap, Text
from poollint.readers.clients.python.inputs.environ import WatchedEnv
from poollint.readers.clients.python.pools.usage import only_migrates
from poollint.readers.containers.addresses import handed_in
from poollint.readers.containers.container import Application, Container, Env
from poollint.readers.reading import Reading

_SECRET = re.compile(r"[\w-]+/[\w.-]*\w")
Read = Callable[[Container, Application], Reading | None]


class _Shared(NamedTuple):
    container: Container
    reading: Reading | None


class _UnmovableError(Exception):
    """A place in one container has no sure counterpart in the other."""


def _readings(_: Application) -> dict[object, dict[frozenset[str], dict[object, _Shared]]]:
    return {}


def read_once(read: Read, container: Container, application: Application) -> Reading | None:
    by_names = application.once(_readings).setdefault(_shape(container), {})
    for names, by_values in by_names.items():
        if shared := by_values.get(_values(container, names)):
            with suppress(_UnmovableError):
                return _Move(shared.container, container).reading(shared.reading)
    seen = {handed.variable.name for env in _envs(container) for handed in handed_in(env)}

    def watched(env: Env) -> Env:
        return WatchedEnv(env.variables, env.unseen, seen)

    commands = [replace(command, env=watched(command.env)) for command in container.commands]
    reading = read(replace(container, env=watched(container.env), commands=commands), application)
    names = frozenset(seen)
    by_names.setdefault(names, {})[_values(container, names)] = _Shared(container, reading)
    # The caller goes on to change its pools, so it gets a copy.
    return _Move(container, container).reading(reading)


def _envs(container: Container) -> list[Env]:
    return [container.env, *(command.env for command in container.commands)]


def _words_and_files(container: Container) -> list[Text]:
    words = (word for command in container.commands for word in command.argv)
    return [*words, *container.files.values()]


def _shape(container: Container) -> object:
    """All that an evaluation can depend on but the variables' values."""
    return (
        container.repository.rpartition("/")[2],
        only_migrates(container),
        *((len(each.argv), each.directory, each.is_setup) for each in container.commands),
        container.directory,
        *container.copies,
        *container.files,
        *((path, _kind(gap)) for path, gap in container.unseen_mounts.items()),
        *map(_content, _words_and_files(container)),
        *(
            (*env.variables, *map(_kind, env.unseen), len(handed_in(env)))
            for env in _envs(container)
        ),
    )


def _values(container: Container, names: frozenset[str]) -> object:
    variables = (pair for env in _envs(container) for pair in env.variables.items())
    return tuple(_content(text) for name, text in variables if name in names)


def _content(text: Text) -> object:
    return text.value, text.name, text.assumed, text.secret, *map(_kind, text.gaps)


def _kind(gap: Gap) -> object:
    return gap._replace(name=gap.secret.partition("/")[2]) if gap.secret else gap


class _Move:
    """Copies a reading of one container as that of another with the same shape."""

    def __init__(self, old: Container, new: Container) -> None:
        self._places: dict[Origin, set[Origin]] = defaultdict(set, {old.origin: {new.origin}})
        gaps = list(zip(_unseen(old), _unseen(new), strict=True))
        for was, now in zip(_texts(old), _texts(new), strict=True):
            self._places[was.origin].add(now.origin)
            gaps += zip(was.gaps, now.gaps, strict=False)
        self._secrets = {was.secret: now.secret for was, now in gaps if was.secret != now.secret}
        self._left = {was.document for was, now in self._places.items() if now != {was}}

    def reading(self, reading: Reading | None) -> Reading | None:
        return reading and Reading(self._copy(reading.pools), problems=self._copy(reading.problems))

    def _copy(self, part: Any) -> Any:
        if isinstance(part, Origin):
            return self._place(part) if part.document in self._left else part
        if isinstance(part, str):
            return _SECRET.sub(lambda name: self._secrets.get(name[0], name[0]), part)
        if isinstance(part, list | tuple):
            return getattr(part, "_make", type(part))(map(self._copy, part))
        if is_dataclass(part) and not isinstance(part, type):
            return type(part)(*(self._copy(getattr(part, each.name)) for each in fields(part)))
        return part

    def _place(self, origin: Origin) -> Origin:
        whole = origin if origin in self._places else origin._replace(span=None)
        if len(self._places.get(whole, ())) != 1:
            raise _UnmovableError
        (moved,) = self._places[whole]
        return moved.at(*origin.span) if origin.span and whole is not origin else moved


def _texts(container: Container) -> list[Text]:
    variables = (text for env in _envs(container) for text in env.variables.values())
    return [*_words_and_files(container), *variables]


def _unseen(container: Container) -> list[Gap]:
    unseen = (gap for env in _envs(container) for gap in env.unseen)
    return [*unseen, *container.unseen_mounts.values()]
