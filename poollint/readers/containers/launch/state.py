"""One way through an entry script, and what is left when several ways cannot be told apart."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from poollint.model.text import HOLE, Gap, Text
from poollint.readers.containers.container import Command, Env

UNDECIDED = Gap("the entry script chooses it at run time")


class End(Enum):
    BREAK = auto()
    CONTINUE = auto()
    RETURN = auto()
    EXIT = auto()  # also by exec
    FAILURE = auto()


@dataclass(slots=True)
class State:
    variables: dict[str, Text]
    exported: set[str]
    unseen: tuple[Gap, ...]
    directory: str
    arguments: list[Text] = field(default_factory=list)  # from $0
    commands: list[Command] = field(default_factory=list)
    background: set[int] = field(default_factory=set)  # positions in `commands`
    exports_all: bool = False
    succeeded: bool | None = True  # the last command's status; None if it cannot be told
    doubt: str = ""  # the assumption behind that status
    assumed: str = ""  # the assumption that led into the current branch
    end: End | None = None

    def copy(self) -> State:
        return replace(
            self,
            variables=dict(self.variables),
            exported=set(self.exported),
            commands=list(self.commands),
            background=set(self.background),
        )

    def env(self) -> Env:
        shown = {name: text for name, text in self.variables.items() if name in self.exported}
        return Env(shown, self.unseen)

    def assign(self, name: str, value: Text, *, export: bool = False) -> None:
        doubt = value.assumed or self.assumed
        self.variables[name] = replace(value, name=value.name or name, assumed=doubt)
        if export or self.exports_all:
            self.exported.add(name)

    def absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.directory or "/", path))


def doubted(command: Command, why: str) -> Command:
    if not why:
        return command
    argv = [replace(word, assumed=word.assumed or why) for word in command.argv]
    return replace(command, argv=argv)


def merged(ways: list[State]) -> State:
    """What holds on every way. Where they differ there is a hole, never their sum."""
    state = ways[0]
    for other in ways[1:]:
        state = replace(
            state,
            variables=_merged_variables(state.variables, other.variables),
            exported=state.exported | other.exported,
            unseen=tuple(dict.fromkeys(state.unseen + other.unseen)),
            directory=state.directory if state.directory == other.directory else HOLE,
            arguments=_shared_start(state.arguments, other.arguments),
            commands=_merged_commands(state.commands, other.commands),
            background=state.background | other.background,
            succeeded=state.succeeded if state.succeeded == other.succeeded else None,
        )
    return state


def _merged_variables(left: dict[str, Text], right: dict[str, Text]) -> dict[str, Text]:
    variables = left | right
    for name, text in variables.items():
        if name not in left or name not in right or left[name].value != text.value:
            variables[name] = Text.unknown(UNDECIDED, text.origin, name)
    return variables


def _shared_start(left: list[Text], right: list[Text]) -> list[Text]:
    for at in range(max(len(left), len(right))):
        if at >= min(len(left), len(right)) or left[at].value != right[at].value:
            return [*left[:at], Text.unknown(UNDECIDED, max(left, right, key=len)[at].origin)]
    return left


def _merged_commands(left: list[Command], right: list[Command]) -> list[Command]:
    longer, shorter = sorted((left, right), key=len, reverse=True)
    shared = 0
    while shared < len(shorter) and longer[shared] is shorter[shared]:
        shared += 1
    # The last programs are matched up, since a branch usually ends with the server.
    extra = len(longer) - len(shorter)
    optional = longer[shared : shared + extra]
    rivals = zip(longer[shared + extra :], shorter[shared:], strict=True)
    return [
        *longer[:shared],
        *(
            doubted(command, "the entry script takes the branch that runs it")
            for command in optional
        ),
        *(_either(*pair) for pair in rivals),
    ]


def _either(left: Command, right: Command) -> Command:
    env = Env(_merged_variables(left.env.variables, right.env.variables), left.env.unseen)
    return Command(_shared_start(left.argv, right.argv), env, left.directory)
