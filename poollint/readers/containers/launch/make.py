"""The commands that `make TARGET` runs, for a Makefile of plain rules and variables."""

import re
from collections.abc import Iterator

from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.decoding import unmarked
from poollint.readers.containers.launch.launcher import Launcher
from poollint.readers.containers.launch.state import State

_RULE = r"(?m)^(\w[\w ./-]*):(?![:=])([^#=\n]*)(?:#.*)?\n((?:(?:\t.*|#.*| *)\n)*)"
_DEFINITION = r"(?m)^(?:export +)?(\w+) *(\?|:*)= *([^#\n]*)"
_REFERENCE = r"\$\$|\$[({](\w+)[)}]|\$\([^)]*\)|\$."


def recipe_of(launcher: Launcher, argv: list[Text], state: State) -> Text | None:
    """As one script, which is only assumed: conditions and included files are not followed."""
    words = [word.value for word in argv[1:] if word.value not in ("-s", "--silent")]
    makefile = launcher.file("Makefile", state)
    if not (makefile and makefile.complete) or any(word.startswith("-") for word in words):
        return None
    text = unmarked(launcher.paid(makefile).value).replace("\r\n", "\n").replace("\\\n", " ")
    rules = {
        name: (needs.split(), lines)
        for names, needs, lines in re.findall(_RULE, text + "\n")
        for name in names.split()
    }
    values = {name: each.value for name, each in state.env().variables.items()}
    for name, kind, value in re.findall(_DEFINITION, text):
        if kind != "?" or name not in values:
            values[name] = value.strip()
    values |= {"MAKE": "make"} | dict(word.split("=", 1) for word in words if "=" in word)

    def expand(match: re.Match[str]) -> str:
        with launcher.steps.nested():
            if match[1] is None:
                return "$" if match[0] == "$$" else HOLE
            return re.sub(_REFERENCE, expand, values.get(match[1], ""))

    def commands(target: str) -> Iterator[str]:
        needs, lines = rules.pop(target, ([], ""))
        for need in needs:
            yield from commands(need)
        for line in re.findall(r"(?m)^\t[@+\s-]*?([^@+\s#-].*)", lines):
            yield f"( {re.sub(_REFERENCE, expand, line)}\n)"

    targets = [word for word in words if "=" not in word] or list(rules)[:1]
    script = "\n".join(line for target in targets for line in commands(target))
    gaps = (Gap("make computes it"),) * (HOLE in script)
    why = "make runs the recipe as it is written"
    return Text(script, argv[0].origin, "", gaps, why) if script else None
