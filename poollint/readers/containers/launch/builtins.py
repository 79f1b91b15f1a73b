"""The shell's own commands that change what a later program is started with."""

import re
from collections.abc import Callable
from itertools import pairwise

from poollint.model.text import Gap, Text
from poollint.readers.containers.launch.launcher import Launcher
from poollint.readers.containers.launch.state import End, State
from poollint.readers.containers.launch.words import hole

# One that follows more statements returns the state after them; the rest change it in place.
Builtin = Callable[[Launcher, list[Text], State], State | None]
# Files that set up a toolchain, and no application's settings.
_SETS_PATHS = re.compile(r"(?:/activate|^/etc/profile|/nvm\.sh|/conda\.sh|/\.cargo/env)$")


def _cd(_: Launcher, argv: list[Text], state: State) -> None:
    state.directory = state.absolute(argv[-1].value) if len(argv) > 1 else state.directory


def _set(_: Launcher, argv: list[Text], state: State) -> None:
    values = [word.value for word in argv]
    options = values[: values.index("--")] if "--" in values else values
    for before, option in pairwise(options):
        if option == "allexport":
            state.exports_all = before.startswith("-")
        elif option.startswith(("-", "+")) and "a" in option:
            state.exports_all = option.startswith("-")
    if "--" in values:
        state.arguments = state.arguments[:1] + argv[len(options) + 1 :]
    elif values[1:] and not values[1].startswith(("-", "+")):
        state.arguments = state.arguments[:1] + argv[1:]


def _shift(_: Launcher, argv: list[Text], state: State) -> None:
    count = int(argv[1].value) if argv[1:] and argv[1].value in tuple("0123456789") else 1
    if not all(word.complete for word in (*argv, *state.arguments[1 : 1 + count])):
        state.arguments = [*state.arguments[:1], hole("the entry script shifts it", argv[0])]
    elif count < len(state.arguments):
        state.arguments = state.arguments[:1] + state.arguments[1 + count :]
    else:
        state.succeeded = False


def _source(launcher: Launcher, argv: list[Text], state: State) -> State | None:
    if len(argv) < 2 or _SETS_PATHS.search(argv[1].value):
        return None
    script = launcher.file(argv[1].value, state)
    if script is None or not script.complete:
        launcher.lost = "the entry script reads a file that is not in sight"
        state.lose_sight(script.gap if script else Gap(launcher.lost))
        return None
    arguments = argv[2:] or state.arguments[1:]
    return launcher.within(lambda inner: launcher.follow(script, inner), arguments, state)


def _eval(launcher: Launcher, argv: list[Text], state: State) -> State | None:
    if not argv[1:] or not argv[1].complete:
        launcher.lost = "the entry script evaluates text that it computes"
        state.lose_sight(Gap(launcher.lost))
        return None
    line = Text.built(" ".join(word.value for word in argv[1:]), argv[1].origin, argv[1:])
    return launcher.follow(line, state)


def _read(_: Launcher, argv: list[Text], state: State) -> None:
    for word in argv[1:]:
        name = word.value.partition("=")[0].rstrip("+-")
        state.assign(name, hole("the entry script sets it at run time", word))
    for name in ("REPLY", "OPTARG", "OPTIND"):
        state.variables[name] = hole("the entry script sets it at run time", argv[0])
    state.succeeded = None


def _printf(_: Launcher, argv: list[Text], state: State) -> None:
    if argv[2:] and argv[1].value == "-v":
        state.assign(argv[2].value, hole("the entry script sets it at run time", argv[2]))


def _let(launcher: Launcher, argv: list[Text], state: State) -> None:
    for word in argv[1:]:
        launcher.expander(state).arithmetic(word)
    state.succeeded = None


def _unmodelled(_: Launcher, argv: list[Text], state: State) -> None:
    state.lose_sight(Gap(f"the entry script uses {argv[0].value}"))


def _exit(_: Launcher, argv: list[Text], state: State) -> None:
    failed = len(argv) > 1 and argv[1].complete and argv[1].value != "0"
    state.end = End.FAILURE if failed else End.EXIT


def _return(_: Launcher, argv: list[Text], state: State) -> None:
    if len(argv) > 1:
        state.succeeded = argv[1].value == "0" if argv[1].complete else None
    state.end = End.RETURN


def _jump(_: Launcher, argv: list[Text], state: State) -> None:
    if argv[1:] and argv[1].value != "1":
        state.lose_sight(Gap("the entry script leaves several loops at once"))
    state.end = End[argv[0].value.upper()]


def _constant(_: Launcher, argv: list[Text], state: State) -> None:
    state.succeeded = not argv or argv[0].value != "false"


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys((":", "true", "false"), _constant),
    **dict.fromkeys((".", "source"), _source),
    **dict.fromkeys(("break", "continue"), _jump),
    **dict.fromkeys(("read", "getopts", "mapfile", "readarray"), _read),
    **dict.fromkeys(("alias", "enable"), _unmodelled),
    "printf": _printf,
    "let": _let,
    **dict.fromkeys(("cd", "pushd"), _cd),
    "set": _set,
    "shift": _shift,
    "eval": _eval,
    "exit": _exit,
    "return": _return,
}
