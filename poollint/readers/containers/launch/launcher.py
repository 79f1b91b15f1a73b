"""What shells, their builtins and supervisord share while one container's start is followed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

from poollint.evaluation.limits import Steps
from poollint.model.finding import InputError
from poollint.model.text import Gap, Text
from poollint.parsing.spans import excerpt
from poollint.readers.containers.container import Container
from poollint.readers.containers.launch.conditions import holds
from poollint.readers.containers.launch.state import LOST, End, State, merged
from poollint.readers.containers.launch.words import Expander
from poollint.readers.containers.launch.wrappers import ASSIGNMENT

Step = Callable[[State], State]
_MAX_STEPS, _MAX_DEPTH = 15_000, 80
_CHARACTERS_PER_STEP = 16
_BY_REACH = (None, End.CONTINUE, End.BREAK, End.RETURN, End.EXIT, End.FAILURE)
_UNSEEN_IMAGE = Gap("the image's Dockerfile is not in sight")


class Launcher(ABC):
    def __init__(self, container: Container) -> None:
        self._container = container
        self.steps = Steps(_MAX_STEPS, depth=_MAX_DEPTH)
        self._asking = False
        self._left: list[State] = []  # ways that left the script at a branch not decided
        self._scripts: list[str] = []  # those being followed
        self.lost = ""  # why a program that it starts may be missing
        self.undecided = 0  # how many branches around this statement could go either way
        self.functions: dict[str, Step] = {}

    @abstractmethod
    def start(self, argv: list[Text], state: State, own: dict[str, Text] | None = None) -> State:
        """Follow one command. `own` holds the variables that are set for it alone."""

    @abstractmethod
    def follow(self, script: Text, state: State) -> State:
        """Follow a script in the shell that `state` describes."""

    def paid(self, word: Text) -> Text:
        """Words count towards the limit too, since a loop can expand long ones many times."""
        self.steps.left -= len(word.value) // _CHARACTERS_PER_STEP
        self.steps.take()
        return word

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

    def asking(self, condition: Step, state: State) -> State:
        """Follow a condition. Only there is a program not taken to succeed."""
        outer, self._asking = self._asking, True
        state = condition(state)
        self._asking = outer
        return state

    def rejoin(self, ways: list[State]) -> State:
        """A way that has jumped is set aside until the place that it jumps to."""
        ways = [way for way in ways if way.end is not End.FAILURE] or ways
        nearest = min((way.end for way in ways), key=_BY_REACH.index)
        self._left += [way for way in ways if way.end is not nearest]
        return merged([way for way in ways if way.end is nearest])

    def landing(self, step: Step, state: State, jump: End) -> State:
        """Follow `step`, after which the ways that made this jump within it go on."""
        outer, self._left = self._left, []
        ways = [step(state), *self._left]
        self._left = outer
        return self.rejoin([replace(way, end=None) if way.end is jump else way for way in ways])

    def trial(self, step: Step, state: State) -> list[State]:
        """The ways through `step`, which leaves no trace."""
        kept = self._left, self.lost, dict(self.functions)
        self._left = []
        ways = [step(state.copy()), *self._left]
        self._left, self.lost, self.functions = kept
        return [way for way in ways if way.end is not End.FAILURE]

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
                state.assign(match[1], excerpt(word, match.end()), export=True)
            elif not word.complete:
                state.lose_sight(Gap("the entry script exports variables that it computes"))

    def within(self, step: Step, arguments: list[Text], state: State) -> State:
        """Follow a function or a sourced file, which shares its caller's variables."""
        outer = state.arguments
        state.arguments = outer[:1] + arguments
        state = self.landing(step, state, End.RETURN)
        state.arguments = outer
        return state

    def call(self, name: str, arguments: list[Text], state: State, own: dict[str, Text]) -> State:
        # Shells differ on whether a variable that is set for a function outlasts it.
        state.hidden += (dict.fromkeys(own, LOST),)
        for variable, value in own.items():
            state.assign(variable, value, export=True)
            state.lose_outer(variable)
        state = self.within(self.functions[name], arguments, state)
        state.restore_locals()
        return state

    def tested(self, words: list[Text], state: State, *, globs: bool) -> State:
        """After `test`, `[` or `[[` with these words."""

        def exists(path: str) -> bool:
            path = state.absolute(path)
            return path in self._container.files or self._container.tree_path(path) is not None

        state.succeeded = holds([word.value for word in words], exists, globs=globs)
        state.doubt = next((word.assumed for word in words if word.assumed), "")
        return state

    def guessed(self, state: State) -> State:
        """After a command whose status cannot be told. Outside a condition it succeeds."""
        state.succeeded, state.doubt = None if self._asking else True, ""
        return state
