"""Starts one program in thought: through wrappers, shells and scripts, down to real programs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from poollint.model.finding import InputError
from poollint.model.text import Gap, Text
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.launch import builtins, supervisord
from poollint.readers.containers.launch.conditions import holds
from poollint.readers.containers.launch.shell import Shell, Step
from poollint.readers.containers.launch.state import End, State, doubted, merged
from poollint.readers.containers.launch.syntax import CannotFollowError
from poollint.readers.containers.launch.words import Expander, excerpt, hole
from poollint.readers.containers.launch.wrappers import (
    ASSIGNMENT,
    past_unseen_script,
    program_of,
    unwrap,
)

_MAX_STEPS, _MAX_DEPTH = 5_000, 80
_CHARACTERS_PER_STEP = 50
_SHELLS = ("sh", "bash", "ash", "dash", "zsh")
_SHELL_SCRIPT = re.compile(r"\ufeff?#!.*\b(?:ba|a|da|z)?sh\b")
_USUAL_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_UNSEEN_IMAGE = Gap("the image's Dockerfile is not in sight")
# These open no database connection, so no reader wants them.
_UTILITY = re.compile(
    r"echo|printf|sleep|cat|ls|cp|mv|rm|ln|mkdir|touch|chmod|chown|sed|awk|grep|find|tee|tar|id|nc"
    r"|date|pwd|printenv|which|type|curl|wget|nslookup|ping|envsubst|trap|wait|umask|ulimit|kill"
    r"|shopt|tail|head|hash|whoami|update-ca-certificates|nginx|pip3?|apk|apt-get|redis-cli|kubectl"
    r"|killall|pkill|seq|expr|sort|cut|tr|jq|openssl|stat|uname|hostname|getent|rsync|gzip"
    r"|(?:user|group)(?:add|mod)|add(?:user|group)"
)


class Launcher:
    def __init__(self, container: Container) -> None:
        self._container = container
        self._steps = 0.0
        self._depth = 0
        self._asking = False
        self._left: list[State] = []  # ways that left the script at a branch not decided
        self._scripts: list[str] = []  # those being followed
        self.lost = ""  # why a program that it starts may be missing
        self.functions: dict[str, Step] = {}

    @contextmanager
    def step(self) -> Iterator[None]:
        self._depth += 1
        self._spend(1)
        yield
        self._depth -= 1

    def paid(self, word: Text) -> Text:
        """Words count towards the limit too, since a loop can expand long ones many times."""
        self._spend(0.2 + len(word.value) / _CHARACTERS_PER_STEP)
        return word

    def _spend(self, steps: float) -> None:
        self._steps += steps
        if self._steps > _MAX_STEPS or self._depth > _MAX_DEPTH:
            raise CannotFollowError("the entry script is too long or too deeply nested to follow")

    def expander(self, state: State, *, testing: bool = False) -> Expander:
        def doubt(name: str) -> Gap | None:
            if state.unseen:
                return state.unseen[0]._replace(key=name)
            return None if self._container.application else _UNSEEN_IMAGE

        return Expander(state.variables, doubt, state.arguments, testing=testing)

    def file(self, path: str, state: State) -> Text | None:
        try:
            return self._container.file(state.absolute(path))
        except InputError as error:
            return Text.unknown(Gap(f"{path} cannot be read: {error}"), error.origin)

    def exists(self, path: str, state: State) -> bool:
        path = state.absolute(path)
        return path in self._container.files or self._container.tree_path(path) is not None

    def asking(self, condition: Step, state: State) -> State:
        """Follow a condition. Only there is a program not taken to succeed."""
        outer, self._asking = self._asking, True
        state = condition(state)
        self._asking = outer
        return state

    def rejoin(self, ways: list[State]) -> State:
        ways = [way for way in ways if way.end is not End.FAILURE] or ways
        going = [way for way in ways if way.end is not End.EXIT]
        if not going:
            return merged(ways)
        self._left += [way for way in ways if way.end is End.EXIT]
        state = merged(going)
        state.end = state.end if all(way.end is state.end for way in going) else None
        return state

    def apart(
        self, step: Step, state: State, *, background: bool = False, replacing: bool = False
    ) -> State:
        """Follow a child process, whose variables are its own. With exec, it replaces the shell."""
        outer, self._left = self._left, []
        child = step(state.copy())
        ways = [child, *self._left]
        child = merged([way for way in ways if way.end is not End.FAILURE] or ways)
        self._left = outer
        if child.end is End.FAILURE:
            self.lost = "the entry script exits, given the variables in sight"
        if replacing:
            state.end = End.FAILURE if child.end is End.FAILURE else End.EXIT
        started = range(len(state.commands), len(child.commands)) if background else ()
        state.commands, state.background = child.commands, child.background.union(started)
        state.succeeded, state.doubt = child.succeeded, child.doubt
        return state

    def export(self, words: list[Text], state: State) -> None:
        for word in words:
            if match := ASSIGNMENT.match(word.value):
                state.assign(match[1], excerpt(word, match.end(), len(word.value)), export=True)
            elif not word.complete:
                state.unseen += (Gap("the entry script exports variables that it computes"),)

    def start(self, argv: list[Text], state: State, own: dict[str, Text] | None = None) -> State:
        """Follow one command. `own` holds the variables that are set for it alone."""
        state.succeeded, state.doubt = True, ""
        name = argv[0].value if argv else ":"
        if name in self.functions:
            return self.within(self.functions[name], argv[1:], state)
        if name == "test":
            words = [word.value for word in argv[1:]]
            state.succeeded = holds(words, lambda path: self.exists(path, state), globs=False)
            return state
        if name in builtins.BUILTINS:
            return builtins.BUILTINS[name](self, argv, state) or state

        def child(process: State) -> State:
            for variable, value in (own or {}).items():
                process.assign(variable, value, export=True)
            return self._program(argv, process)

        state = self.apart(child, state, replacing=name == "exec" and len(argv) > 1)
        if self._asking:
            state.succeeded = None
        return state

    def within(self, step: Step, arguments: list[Text], state: State) -> State:
        """Follow a function or a sourced file, which shares its caller's variables."""
        outer = state.arguments
        state.arguments = outer[:1] + arguments
        state = step(state)
        state.arguments = outer
        state.end = None if state.end is End.RETURN else state.end
        return state

    def _program(self, argv: list[Text], state: State) -> State:
        while argv and ASSIGNMENT.match(argv[0].value):
            self.export(argv[:1], state)
            argv = argv[1:]
        if not argv:
            return state
        with self.step():
            program = program_of(argv[0])
            if (inner := unwrap(argv)) is not None:
                return self._program(inner, state)
            if program in _SHELLS:
                return self._shell(argv, state)
            if path := self._script(argv[0].value, state):
                return self._shell([argv[0], argv[0].with_value(path), *argv[1:]], state)
            if inner := past_unseen_script(argv):
                return self._program(inner, state)
            if program == "supervisord" and (lines := supervisord.programs(self, argv, state)):
                for line in lines:
                    state = self.apart(line, state, background=True)
            elif not _UTILITY.fullmatch(program):
                state.commands.append(
                    doubted(Command(argv, state.env(), state.directory), state.assumed)
                )
            return state

    def _shell(self, argv: list[Text], state: State) -> State:
        inline, words = False, argv[1:]
        while words and (option := words[0].value).startswith(("-", "+")):
            short = "" if option.startswith("--") else option
            inline = inline or "c" in short
            words = words[2 if short.endswith("o") else 1 :]
        if not words:
            return state
        if inline:
            return self._interpret(words[0], words[1:] or argv[:1], state)
        if script := self.file(words[0].value, state):
            name = words[0].with_value(state.absolute(words[0].value))
            return self._interpret(script, [name, *words[1:]], state)
        return self._program(words, state)

    def _script(self, path: str, state: State) -> str | None:
        """The path of the shell script that a command names, if it is in sight."""
        listed = state.variables["PATH"].value.split(":") if "PATH" in state.variables else []
        folders = (*filter(None, listed), *_USUAL_PATH)
        for candidate in [path] if "/" in path else [f"{folder}/{path}" for folder in folders]:
            text = self.file(candidate, state)
            if text and (_SHELL_SCRIPT.match(text.value) or path.endswith(".sh")):
                return candidate
        return None

    def _interpret(self, script: Text, arguments: list[Text], state: State) -> State:
        # A script that starts itself again as another user does so once, and not for ever.
        if self._scripts.count(script.value) > 1:
            return replace(state, end=End.FAILURE)
        self._scripts.append(script.value)
        functions, self.functions = self.functions, {}
        state = replace(state, variables=state.env().variables, arguments=arguments)
        state.assumed = state.assumed or script.assumed
        state = self.follow(script, state)
        self.functions = functions
        self._scripts.pop()
        return state

    def follow(self, script: Text, state: State) -> State:
        return Shell(self, self.paid(script)).run(state)


def launch(container: Container, argv: list[Text]) -> list[Command]:
    env = container.env
    state = State(dict(env.variables), set(env.variables), env.unseen, container.directory)
    launcher = Launcher(container)
    try:
        state = launcher.start(argv, state)
    except CannotFollowError as error:
        state.commands, launcher.lost = [], str(error)
    except RecursionError:
        state.commands, launcher.lost = [], "the entry script is too deeply nested to follow"
    if launcher.lost and not state.commands:
        return [Command([hole(launcher.lost, argv[0])], env, container.directory)]
    last = len(state.commands) - 1
    return [
        replace(command, is_setup=at < last and at not in state.background)
        for at, command in enumerate(state.commands)
    ]
