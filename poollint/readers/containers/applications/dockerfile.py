"""What a Dockerfile's final stage leaves in the image: variables, files and a command."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from poollint.evaluation.texts import assuming
from poollint.model.finding import InputError
from poollint.model.text import Gap, Text
from poollint.parsing.paths import absolute
from poollint.parsing.spans import excerpt
from poollint.readers.containers.launch.words import WORD, Expander

MAX_DOCKERFILE = 256 * 1024
_MAX_INSTRUCTIONS = 1_000
_MAX_INSTRUCTION = 16 * 1024
_ESCAPE = re.compile(r"(?:#\s*(?:syntax|check)\s*=.*\n)*#\s*escape\s*=\s*`", re.I)
_KEYWORD = re.compile(r"\s*([A-Za-z]+)(?:\s|\\\n|$)+")
_HEREDOC = re.compile(r"(?<!<)<<-?([\"']?)([A-Za-z_]\w*)\1")
_JSON_STRING = re.compile(r'"((?:\\.|[^"\\])*+)"', re.S)
_NOT_SHIPPED = r"(?<![a-z])(?:dev|devel\w*|local|debug\w*|ci|e2e|lint\w*|(?:unit)?test\w*)(?![a-z])"
# Base images without a shell, whose CMD is only the runtime's arguments.
_BASE_ENTRYPOINTS = {
    r"(?:distroless|chainguard)/python": ("python",),
    r"(?:distroless|chainguard)/node": ("node",),
    r"distroless/java(?!-base)": ("java", "-jar"),
}


@dataclass(slots=True)
class Copy:
    sources: list[str]
    destination: str  # absolute; it ends in / where it is surely a directory
    stage: Stage | None = None  # None for the build context


@dataclass(slots=True, eq=False)
class Stage:
    base_image: str
    variables: dict[str, Text] = field(default_factory=dict)
    arguments: dict[str, Text] = field(default_factory=dict)
    directory: str = "/"
    copies: list[Copy] = field(default_factory=list)
    entrypoint: list[Text] | None = None
    cmd: list[Text] | None = None
    own_cmd: bool = False
    name: str = ""

    @property
    def command(self) -> list[Text]:
        return (self.entrypoint or []) + (self.cmd or [])

    def guessed(self) -> Stage:
        """As the target of a build that does not name it."""
        why = f"the image is built from the Dockerfile's stage {self.name}"
        return replace(
            self,
            variables={name: assuming(text, why) for name, text in self.variables.items()},
            entrypoint=self.entrypoint and [assuming(word, why) for word in self.entrypoint],
            cmd=self.cmd and [assuming(word, why) for word in self.cmd],
        )


class Dockerfile:
    def __init__(self, text: Text, build_arguments: Mapping[str, Text]) -> None:
        if len(text.value) > MAX_DOCKERFILE:
            raise InputError(f"it is over the limit of {MAX_DOCKERFILE >> 10} KiB", text.origin)
        self.stages: list[Stage] = []
        self._named: dict[str, Stage] = {}
        self._given = build_arguments
        self._ungiven: dict[str, Gap] = {}  # arguments with no default, which a build must pass
        self._global = self._stage = Stage("")
        for count, (keyword, rest) in enumerate(_instructions(text)):
            if count == _MAX_INSTRUCTIONS:
                raise InputError(f"it has over {_MAX_INSTRUCTIONS} instructions", rest.origin)
            if read := getattr(self, f"_on_{keyword.lower()}", None):
                if len(rest.value) > _MAX_INSTRUCTION:
                    cause = f"its {keyword} is over {_MAX_INSTRUCTION >> 10} KiB"
                    raise InputError(cause, rest.origin)
                read(rest)
        if not self.stages:
            raise InputError("it has no FROM instruction", text.origin)

    def stage(self, target: str) -> Stage:
        """With no target the last, unless that is for development and an earlier one can run."""
        last = self.stages[-1]
        if target.lower() in self._named or not re.search(_NOT_SHIPPED, last.name):
            return self._named.get(target.lower(), last)
        shipped = [each for each in self.stages[::-1] if not re.search(_NOT_SHIPPED, each.name)]
        named = (each for each in shipped if re.search("prod|release", each.name))
        return next(named, None) or next((each for each in shipped if each.command), last)

    def _expander(self) -> Expander:
        return Expander(self._stage.arguments | self._stage.variables, self._ungiven.get)

    def _words(self, rest: Text) -> list[str]:
        expander = self._expander()
        return [expander.word(word).value for word in _split(rest)]

    def _on_from(self, rest: Text) -> None:
        self._stage = self._global
        words = [word for word in self._words(rest) if not word.startswith("--")] or [""]
        parent = self._named.get(words[0].lower()) or _base(words[0], rest)
        self._stage = replace(
            parent,
            variables=dict(parent.variables),
            arguments=dict(parent.arguments),
            copies=list(parent.copies),
            own_cmd=False,
            name=words[2].lower() if len(words) > 2 else "",
        )
        self._named[str(len(self.stages))] = self._stage
        self.stages.append(self._stage)
        if self._stage.name:
            self._named[self._stage.name] = self._stage

    def _on_arg(self, rest: Text) -> None:
        for word in _split(rest):
            name, default = self._pair(word)
            if value := self._given.get(name) or default or self._global.arguments.get(name):
                self._stage.arguments[name] = value
            else:
                self._ungiven[name] = Gap(f"{name} is given when the image is built")

    def _on_env(self, rest: Text) -> None:
        words = _split(rest)
        if len(words) > 1 and "=" not in words[0].value:
            start = rest.value.index(words[1].value, len(words[0].value))
            value = self._expander().word(excerpt(rest, start))
            pairs: list[tuple[str, Text | None]] = [(words[0].value, value)]
        else:
            pairs = [self._pair(word) for word in words]
        self._stage.variables |= {name: replace(text, name=name) for name, text in pairs if text}

    def _pair(self, word: Text) -> tuple[str, Text | None]:
        name, sign, _ = word.value.partition("=")
        value = excerpt(word, len(name) + 1)
        return name.strip("\"'"), self._expander().word(value) if sign else None

    def _on_workdir(self, rest: Text) -> None:
        self._stage.directory = absolute(self._stage.directory, self._expander().word(rest).value)

    def _on_copy(self, rest: Text) -> None:
        words = self._words(rest)
        flags = dict(word.partition("=")[::2] for word in words if word.startswith("--"))
        paths = [word for word in words if not word.startswith("--")]
        if paths and paths[0].startswith("["):
            paths = [path.strip() for path in " ".join(paths).strip("[]").split(",")]
        stage = self._named.get(flags["--from"].lower()) if "--from" in flags else None
        if len(paths) < 2 or ("--from" in flags and stage in (None, self._stage)):
            return
        *sources, written = paths
        destination = absolute(self._stage.directory, written)
        if written.endswith(("/", "/bin")) or destination == self._stage.directory or sources[1:]:
            destination = destination.rstrip("/") + "/"
        self._stage.copies.append(Copy(sources, destination, stage))

    _on_add = _on_copy

    def _on_entrypoint(self, rest: Text) -> None:
        self._stage.entrypoint = _command(rest)
        if not self._stage.own_cmd:
            self._stage.cmd = None

    def _on_cmd(self, rest: Text) -> None:
        self._stage.cmd, self._stage.own_cmd = _command(rest), True


def _base(image: str, at: Text) -> Stage:
    for pattern, words in _BASE_ENTRYPOINTS.items():
        if re.search(pattern, image):
            return Stage(image, entrypoint=[at.with_value(word) for word in words])
    return Stage(image)


def _instructions(text: Text) -> Iterator[tuple[str, Text]]:
    """Each keyword and what follows it. Lines stay joined by \\, so that places are kept."""
    escape = "`" if _ESCAPE.match(text.value) else "\\"
    lines = enumerate((line.rstrip() for line in re.split("\r\n?|\n", text.value)), 1)
    for number, first in lines:
        if _is_blank(first):
            continue
        parts = [first]
        while parts[-1].endswith(escape):
            parts[-1] = parts[-1][:-1]
            if following := next(lines, None):
                parts.append(escape if _is_blank(following[1]) else following[1])
        whole = "\\\n".join(parts)
        keyword = _KEYWORD.match(whole)
        if keyword is None:
            continue
        instruction = Text(whole, text.origin.at(number, 1, len(whole.partition("\n")[0])))
        yield keyword[1].upper(), excerpt(instruction, keyword.end())
        if keyword[1].upper() in ("RUN", "COPY", "ADD"):
            for _, marker in _HEREDOC.findall(whole):
                next((line for _, line in lines if line.strip() == marker), None)


def _is_blank(line: str) -> bool:
    return not line or line.lstrip().startswith("#")


def _split(rest: Text) -> list[Text]:
    spaced = re.sub(r"(?<!\S)\\\n|(?<=\n)\\\n|\\\n(?=\s)", "  ", rest.value)
    return [excerpt(rest, *word.span()) for word in WORD.finditer(spaced)]


def _command(rest: Text) -> list[Text]:
    """The JSON form's words, or else the shell that Docker wraps the line in."""
    try:
        words = json.loads(rest.value.replace("\\\n", ""), strict=False)
    except (ValueError, RecursionError):
        words = None
    if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
        return [rest.with_value("/bin/sh"), rest.with_value("-c"), rest]
    places = (excerpt(rest, *match.span(1)) for match in _JSON_STRING.finditer(rest.value))
    return [place.with_value(word) for word, place in zip(words, places, strict=False)]
