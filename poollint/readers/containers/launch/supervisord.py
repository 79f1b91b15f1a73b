"""The programs of a supervisord configuration."""

import re
from collections.abc import Iterator
from functools import partial

from poollint.model.text import Text
from poollint.parsing.options import arguments
from poollint.parsing.placeholders import Expansion
from poollint.parsing.spans import excerpt
from poollint.readers.containers.launch.launcher import Launcher, Step
from poollint.readers.containers.launch.state import State
from poollint.readers.containers.launch.syntax import CannotFollowError
from poollint.readers.containers.launch.words import WORD, hole

_USUAL_FILES = (
    "supervisord.conf",
    "/etc/supervisord.conf",
    "/etc/supervisor/supervisord.conf",
    "/etc/supervisor/conf.d/supervisord.conf",
)
# Not configparser, which keeps no places.
_SECTION = re.compile(r"^\[program:.*\n(?:(?!\[).*\n?)*", re.M)
_OPTION = re.compile(r"^(\w+)[ \t]*[=:][ \t]*(.*(?:\n[ \t]+\S.*)*)", re.M)
_FIELD = re.compile(r"%\((?:ENV_)?(\w+)\)\d*[sd]")
_PAIR = re.compile(r"""(\w+)=("[^"]*"|'[^']*'|[^,\s]*)""")
_CONFIGURATION = ("-c", "--configuration")
_MAX_COPIES = 64


def programs(launcher: Launcher, argv: list[Text], state: State) -> list[Step]:
    """One step for each process that it starts; none if its configuration is not in sight."""
    given = arguments(argv, _CONFIGURATION)
    named = [each.value.value for each in given if each.value and each.flag in _CONFIGURATION]
    for path in named or _USUAL_FILES:
        if config := launcher.file(path, state):
            return list(_processes(launcher, config, state))
    return []


def _processes(launcher: Launcher, config: Text, state: State) -> Iterator[Step]:
    for section in _SECTION.finditer(config.value):
        options = {
            match[1]: excerpt(config, *match.span(2))
            for match in _OPTION.finditer(config.value, *section.span())
        }
        started = options.get("autostart")
        if "command" not in options or (started and _filled(started, state).value == "false"):
            continue
        copies = _filled(options["numprocs"], state).value if "numprocs" in options else "1"
        if not re.fullmatch("[0-9]{1,2}", copies) or int(copies) > _MAX_COPIES:
            raise CannotFollowError("supervisord's numprocs cannot be read")
        yield from [partial(_start, launcher, options)] * int(copies)


def _start(launcher: Launcher, options: dict[str, Text], state: State) -> State:
    if "directory" in options:
        state.directory = state.absolute(_filled(options["directory"], state).value)
    expansion = Expansion()
    if listed := options.get("environment"):
        for pair in _PAIR.finditer(listed.value):
            value = _filled(excerpt(listed, *pair.span(2)), state, expansion)
            state.assign(pair[1], value, export=True)
    line = options["command"]
    words = (excerpt(line, *word.span()) for word in WORD.finditer(line.value.partition(" ;")[0]))
    return launcher.start([_filled(word, state, expansion) for word in words], state)


def _filled(text: Text, state: State, expansion: Expansion | None = None) -> Text:
    """Without its quotes, and with %(ENV_NAME)s filled in. A $ is not special here."""
    value = text.value.partition(" ;")[0].strip()
    value = value[1:-1] if value[:1] in "\"'" and value.endswith(value[:1]) else value

    def fill(field: re.Match[str]) -> Text:
        return state.variables.get(field[1]) or hole(f"supervisord fills in {field[1]}", text)

    return (expansion or Expansion()).text(_FIELD, text.with_value(value), fill)
