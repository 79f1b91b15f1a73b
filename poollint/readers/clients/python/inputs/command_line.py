"""What a command line says about the Python program that it starts."""

import posixpath
import re
from dataclasses import dataclass, field
from enum import Flag, auto
from itertools import pairwise
from typing import NamedTuple

from poollint.model.quantity import ONE, Quantity
from poollint.model.text import Text
from poollint.parsing.options import Argument, arguments, last_option
from poollint.readers.clients.python.conversions import from_text
from poollint.readers.clients.python.values import Const
from poollint.readers.containers.container import Command

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_TARGET = re.compile(r"[A-Za-z_./][\w./-]*(?::[A-Za-z_][\w.]*(?:\(.*\))?)?")
# Options whose values look like an application's name.
_NOT_TARGETS = {
    *("-k", "--worker-class", "-c", "--config", "-n", "--name", "-u", "--user", "-g", "--group"),
    *("--chdir", "--pythonpath", "--app-dir", "-b", "--bind", "--host", "--interface", "--loop"),
    *("--logger-class", "--log-config", "--log-level", "--env-file"),
}


class Role(Flag):
    """Which of an application's handlers a process runs."""

    SCRIPT = 0
    WEB = auto()
    WORKER = auto()


class Concurrency(NamedTuple):
    processes: Quantity = ONE  # per pod
    threads: Quantity | None = None  # concurrent users per process, where the server bounds them


@dataclass(slots=True)
class Launch:
    command: Command
    program: str  # a console script, a module, a file, or "-c"
    words: list[Text]  # what follows it
    by_python: bool = False
    directory: str = ""
    role: Role = Role.SCRIPT
    concurrency: Concurrency = field(default_factory=Concurrency)
    preloads: bool = False  # a master process loads the application, then forks
    is_green: bool = False  # each request has a greenlet of its own
    targets: list[str] = field(default_factory=list)  # "module:name" or a file; the likeliest first
    search: list[str] = field(default_factory=list)  # more directories to import from

    @property
    def arguments(self) -> list[str]:
        return [word.value for word in self.words]

    @property
    def subcommands(self) -> set[str]:
        """The words that may be one. The application's module can be called worker or run."""
        pairs = pairwise(["", *self.arguments])
        return {word for last, word in pairs if last not in ("-A", "--app")}

    @property
    def migrates(self) -> bool:
        words = self.subcommands
        is_named = self.program == "alembic" or "migrate" in words or words >= {"db", "upgrade"}
        return is_named and not self.role and not words & {"worker", "serve", "server", "start"}

    def doubt_processes(self, why: str) -> None:
        processes, threads = self.concurrency
        self.concurrency = Concurrency(processes.assuming(why, 1), threads)

    def option(self, *names: str) -> Const | None:
        """The last value given as `--name value`, `--name=value` or `-nvalue`."""
        found = last_option(self.words, *names)
        return self.value_of(found) if found else None

    def value_of(self, option: Argument) -> Const | None:
        word = option.word
        if word is None:
            return None
        if option.start:
            return from_text(word).but(value=word.value[option.start :], literal=False)
        return from_text(word, word.name if word.name in self.command.env.variables else "")

    def variable(self, name: str) -> Const | None:
        text = self.command.env.get(name)
        return from_text(text, name) if text and text.value else None

    def positional_targets(self) -> list[str]:
        pairs = pairwise(["", *self.arguments])
        operands = (word for last, word in pairs if last not in _NOT_TARGETS)
        return sorted(filter(_TARGET.fullmatch, operands), key=lambda word: ":" not in word)


def split_command(command: Command) -> Launch:
    """See through `python [options] [-m]` to the program."""
    first, *words = command.argv
    program = posixpath.basename(first.value)
    if not _PYTHON.fullmatch(program):
        program = first.value if program.endswith(".py") else program
        return Launch(command, program, words, program.endswith(".py"), command.directory)
    given = arguments(words, ("-W", "-X", "-m"))
    main = next((each for each in given if each.flag in ("", "-m", "-c")), None)
    program = "" if main is None else main.value.value if main.value else main.flag
    words = words[main.end :] if main else []
    if "/bin/" in program and not program.endswith(".py"):
        program = posixpath.basename(program)
    return Launch(command, program, words, True, command.directory)
