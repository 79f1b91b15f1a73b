"""Follows a command through wrappers, shells and scripts, down to the programs that it starts."""

import re
from dataclasses import replace
from itertools import pairwise

from poollint.evaluation.limits import LimitReachedError
from poollint.model.finding import InputError
from poollint.model.text import Text
from poollint.parsing.decoding import unmarked
from poollint.parsing.options import program_of
from poollint.readers.containers.container import Command, Container
from poollint.readers.containers.launch import builtins, supervisord
from poollint.readers.containers.launch.launcher import Launcher
from poollint.readers.containers.launch.make import recipe_of
from poollint.readers.containers.launch.state import End, State, doubted
from poollint.readers.containers.launch.syntax import CannotFollowError
from poollint.readers.containers.launch.words import hole
from poollint.readers.containers.launch.wrappers import (
    ASSIGNMENT,
    past_dashes,
    past_unseen_script,
    unwrap,
)

_SHELLS = ("sh", "bash", "ash", "dash", "zsh")
_SHELL_SCRIPT = re.compile(r"#!.*\b(?:ba|a|da|z)?sh\b")
_PYTHON_SCRIPT = re.compile(r"(?:\S*python[\d.]* (?:-[uBO]+ )?)?(?!\S*manage\.py)(\S+\.py)(?: |$)")
_USUAL_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# These open no database connection, so no reader wants them.
_UTILITY = re.compile(
    r"echo|printf|sleep|cat|ls|cp|mv|rm|ln|mkdir|touch|chmod|chown|sed|awk|grep|find|tee|tar|id|nc"
    r"|date|pwd|printenv|which|type|curl|wget|nslookup|ping|envsubst|trap|wait|umask|ulimit|kill"
    r"|shopt|tail|head|hash|whoami|update-ca-certificates|nginx|pip3?|apk|apt-get|redis-cli|kubectl"
    r"|killall|pkill|seq|expr|sort|cut|tr|jq|openssl|stat|uname|hostname|getent|rsync|gzip"
    r"|(?:user|group)(?:add|mod)|add(?:user|group)|keytool|unzip|base64|yq|(?:prometheus|statsd)_exporter"
)


class _Programs(Launcher):
    def start(self, argv: list[Text], state: State, own: dict[str, Text] | None = None) -> State:
        state.succeeded, state.doubt = True, ""
        name = argv[0].value if argv else ":"
        if name in self.functions:
            return self.call(name, argv[1:], state, own or {})
        if name in ("builtin", "command") and argv[1:] and argv[1].value in builtins.BUILTINS:
            return self.start(argv[1:], state, own)
        if name == "test":
            return self.tested(argv[1:], state, globs=False)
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

    def _program(self, argv: list[Text], state: State) -> State:
        while argv and ASSIGNMENT.match(argv[0].value):
            self.export(argv[:1], state)
            argv = argv[1:]
        if not argv:
            return state
        with self.steps.nested():
            program = program_of(argv)
            if (inner := unwrap(argv)) is not None:
                options = [word.value for word in argv[: len(argv) - len(inner)]]
                if program == "env":
                    unset = {name for flag, name in pairwise(options) if flag in ("-u", "--unset")}
                    state.exported -= set(state.exported) if "-i" in options else unset
                return self._program(inner, state)
            if program == "rake":  # which takes NAME=value among its tasks as a variable
                self.export([word for word in argv if ASSIGNMENT.match(word.value)], state)
            if program in _SHELLS:
                return self._shell(argv, state)
            if path := self._script(argv[0].value, state):
                return self._shell([argv[0], argv[0].with_value(path), *argv[1:]], state)
            if commands := self._started_in_python(argv, state):
                for command_line in commands:
                    state = self._program(command_line, state)
                return state
            if inner := past_unseen_script(argv):
                return self._program(inner, state)
            if inner := past_dashes(argv):
                state.assumed = state.assumed or f"{program} starts the command after its --"
                return self._program(inner, state)
            return self._run(program, argv, state)

    def _run(self, program: str, argv: list[Text], state: State) -> State:
        if program == "make" and (recipe := recipe_of(self, argv, state)):
            return self._interpret(recipe, argv[:1], state)
        if program == "supervisord" and (lines := supervisord.programs(self, argv, state)):
            for line in lines:
                state = self.apart(line, state, background=True)
        elif not _UTILITY.fullmatch(program):
            command = Command(argv, state.env(), state.directory)
            state.commands.append(doubted(command, state.assumed))
        return state

    def _started_in_python(self, argv: list[Text], state: State) -> list[list[Text]]:
        found = _PYTHON_SCRIPT.match(" ".join(word.value for word in argv[:3]))
        script = self.file(found[1], state) if found else None
        if not (found and script and re.search(r"subprocess|os\.(?:exec|system)", script.value)):
            return []
        from poollint.readers.containers.launch.python_scripts import started_by

        variables = state.env().variables
        return started_by(self.paid(script), found[1].removeprefix("./"), variables)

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
            if text and (_SHELL_SCRIPT.match(unmarked(text.value)) or path.endswith(".sh")):
                return candidate
        return None

    def _interpret(self, script: Text, arguments: list[Text], state: State) -> State:
        # A script that starts itself again as another user does so once, and not for ever.
        if self._scripts.count(script.value) > 1:
            return replace(state, end=End.FAILURE)
        self._scripts.append(script.value)
        functions, self.functions = self.functions, {}
        state = replace(state, variables=state.env().variables, arguments=arguments)
        state.typed, state.exports_all = frozenset(), False
        state.assumed = state.assumed or script.assumed
        state = self.follow(script, state)
        self.functions = functions
        self._scripts.pop()
        return state

    def follow(self, script: Text, state: State) -> State:
        from poollint.readers.containers.launch.shell import Shell

        return Shell(self, self.paid(script)).run(state)


def launch(container: Container, argv: list[Text]) -> list[Command]:
    env = container.env
    state = State(dict(env.variables), set(env.variables), env.unseen, container.directory)
    state.assumed = argv[0].assumed
    launcher = _Programs(container)
    try:
        state = launcher.start(argv, state)
    except (CannotFollowError, InputError) as error:
        state.commands, launcher.lost = [], str(error)
    except (LimitReachedError, RecursionError):
        state.commands = []
        launcher.lost = "the entry script is too long or too deeply nested to follow"
    if launcher.lost and not state.commands:
        return [Command([hole(launcher.lost, argv[0])], env, container.directory)]
    last = len(state.commands) - 1
    return [
        replace(command, is_setup=at < last and at not in state.background)
        for at, command in enumerate(state.commands)
    ]
