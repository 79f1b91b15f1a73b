"""One way through an entry script, and what is left when several ways cannot be told apart."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from poollint.evaluation import texts
from poollint.model.origin import NOWHERE
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.paths import absolute
from poollint.readers.containers.container import Command, Env

UNDECIDED = Gap("the entry script chooses it at run time")
Hidden = dict[str, tuple[Text | None, bool]]  # a value, and whether it was exported
LOST = Text.unknown(UNDECIDED, NOWHERE), True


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
    # For each function being followed, what its local variables hide.
    hidden: tuple[Hidden, ...] = ()
    half_exported: Set[str] = frozenset()  # exported on some ways here, and not on others
    export_doubts: Mapping[str, str] = field(default_factory=dict)  # they outlast assignments
    typed: frozenset[str] = frozenset()  # declared with an attribute that changes what is assigned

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
        for name in self.half_exported & shown.keys():
            shown[name] = Text.unknown(UNDECIDED, shown[name].origin, name)
        for name in self.export_doubts.keys() & shown.keys():
            shown[name] = texts.assuming(shown[name], self.export_doubts[name])
        return Env(shown, self.unseen)

    def assign(self, name: str, value: Text, *, export: bool = False) -> None:
        doubt = value.assumed or self.assumed
        value = Text.unknown(UNDECIDED, value.origin) if name in self.typed else value
        self.variables[name] = replace(value, name=value.name or name, assumed=doubt)
        if export or self.exports_all:
            self.exported.add(name)
            self.half_exported -= {name}

    def make_local(self, name: str) -> None:
        if self.hidden and name not in self.hidden[-1]:
            before = self.variables.pop(name, None), name in self.exported
            self.hidden = (*self.hidden[:-1], self.hidden[-1] | {name: before})

    def lose_outer(self, name: str) -> bool:
        """Whether a caller has it as a local. bash may then write through to what that hides."""
        outer = [each | {name: LOST} if name in each else each for each in self.hidden[:-1]]
        self.hidden = (*outer, *self.hidden[-1:])
        return any(name in each for each in outer)

    def restore_locals(self) -> None:
        for name, (value, was_exported) in self.hidden[-1].items():
            self.variables.pop(name, None)
            self.variables |= {name: value} if value else {}
            self.exported -= set() if was_exported else {name}
            if (value, was_exported) == LOST:  # and so is whether it is exported
                self.exported.add(name)
                self.half_exported |= {name}
        self.hidden = self.hidden[:-1]

    def lose_sight(self, gap: Gap) -> None:
        """Code that is not in sight has run in this shell, and may have set anything."""
        self.unseen += (gap,)
        for name, text in self.variables.items():
            self.variables[name] = texts.assuming(text, gap.may_set(name))

    def differences(self, other: State) -> list[str]:
        """The variables that have another value there, or are exported on one side alone."""
        ours, theirs = self.variables, other.variables
        return [
            name
            for name in ours | theirs
            if not (name in ours and name in theirs and ours[name].value == theirs[name].value)
            or (name in self.exported) != (name in other.exported)
            or (name in self.half_exported) != (name in other.half_exported)
        ]

    def absolute(self, path: str) -> str:
        return absolute(self.directory, path)


def doubted(command: Command, why: str) -> Command:
    if not why:
        return command
    argv = [texts.assuming(word, why) for word in command.argv]
    return replace(command, argv=argv)


def merged(ways: list[State]) -> State:
    """What holds on every way. Where they differ there is a hole, never their sum."""
    state = ways[0]
    for other in ways[1:]:
        half = state.half_exported | other.half_exported
        state = replace(
            state,
            variables=texts.merged(state.variables, other.variables, UNDECIDED),
            half_exported=half | (state.exported ^ other.exported),
            hidden=tuple(map(_merged_locals, state.hidden, other.hidden)),
            export_doubts={**other.export_doubts, **state.export_doubts},
            typed=state.typed | other.typed,
            exports_all=state.exports_all or other.exports_all,
            doubt=state.doubt or other.doubt,
            exported=state.exported | other.exported,
            unseen=tuple(dict.fromkeys(state.unseen + other.unseen)),
            directory=state.directory if state.directory == other.directory else HOLE,
            arguments=_shared_start(state.arguments, other.arguments),
            commands=_merged_commands(state.commands, other.commands),
            background=state.background | other.background,
            succeeded=state.succeeded if state.succeeded == other.succeeded else None,
        )
    return state


def _merged_locals(left: Hidden, right: Hidden) -> Hidden:
    """A variable that is local on one way alone may keep what the function gave it."""
    return {
        name: left[name] if left.get(name) == right.get(name) else LOST for name in left | right
    }


def _shared_start(left: list[Text], right: list[Text]) -> list[Text]:
    for at in range(max(len(left), len(right))):
        if at >= min(len(left), len(right)) or left[at].value != right[at].value:
            return [*left[:at], Text.unknown(UNDECIDED, max(left, right, key=len)[at].origin)]
    return [other if other.assumed else one for one, other in zip(left, right, strict=True)]


def _merged_commands(left: list[Command], right: list[Command]) -> list[Command]:
    longer, shorter = sorted((left, right), key=len, reverse=True)
    shared = 0
    while shared < len(shorter) and longer[shared] is shorter[shared]:
        shared += 1
    # The last programs are matched up, since a branch usually ends with the server.
    extra = len(longer) - len(shorter)
    optional = longer[shared : shared + extra]
    rivals = zip(longer[shared + extra :], shorter[shared:], strict=True)
    why = "the entry script takes the branch that runs it"
    perhaps = [doubted(command, why) for command in optional]
    return [*longer[:shared], *perhaps, *(_either(*pair) for pair in rivals)]


def _either(left: Command, right: Command) -> Command:
    env = Env(texts.merged(left.env.variables, right.env.variables, UNDECIDED), left.env.unseen)
    return Command(_shared_start(left.argv, right.argv), env, left.directory)
