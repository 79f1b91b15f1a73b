"""The grammar of postgresql.conf."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from poollint.model.text import HOLE, Text
from poollint.parsing.decoding import MARK_CAUSE, MARK_CURE, is_marked
from poollint.readers.containers.container import Env
from poollint.readers.databases.parameters import Parameters
from poollint.readers.servers.setting_text import MAX_INCLUDE_DEPTH, MAX_REFUSALS, Files, piece
from poollint.readers.servers.templates import filled, masked

# The tokens of PostgreSQL's guc-file.l, where every byte above ASCII is a letter.
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_NAME = r"[A-Za-z_]\w*+"
_LINE = re.compile(
    rf"[ \t\r]*+(?P<name>{_NAME}(?:\.{_NAME})?+)(?![.:/-])[ \t\r]*+=?[ \t\r]*+"
    r"(?:'(?P<quoted>(?:[^'\\]|\\.|'')*+)'"
    rf"|(?!{_NAME}\.{_NAME}(?![.:/-]))(?P<word>[A-Za-z_][\w.:/-]*+)"
    r"|(?P<number>[+-]?(?:\d*+\.\d*+(?:[eE][+-]?\d++)?|(?:0x[\da-fA-F]++|\d++)[a-zA-Z]*+)))"
    r"[ \t\r]*+(?:#.*)?"
)
_COMMENT = re.compile(r"[ \t\r]*#")


@dataclass(slots=True)
class Conf:
    parameters: Parameters
    file: Callable[[str], Text | None]  # None where it is not in sight
    directory: Callable[[str], list[Text]]  # its *.conf files, in order
    template: Env | None = None
    paths: set[str] = field(default_factory=set)  # that were read
    files: Files = field(default_factory=Files)

    def read_directory(self, path: str, depth: int = 0) -> None:
        for text in self.directory(path):
            self.read(text, posixpath.join(path, posixpath.basename(text.name)), depth)

    def read(self, text: Text, path: str, depth: int = 0) -> None:
        self.paths.add(path)
        if text.value == HOLE:
            self._doubt(text.gap.despite(f"{path} does not set max_connections"))
            return
        for line in self.files.open(text):
            if len(self.parameters.problems) >= MAX_REFUSALS:
                return
            if not _COMMENT.match(line.value):
                self._line(line, path, depth)

    def _line(self, line: Text, path: str, depth: int) -> None:
        shape = masked(line.value) if self.template else line.value
        match = _LINE.fullmatch(_NOT_ASCII.sub("_", shape))
        if is_marked(shape):
            self.parameters.refuse(MARK_CAUSE, line, MARK_CURE, "syntax")
            self._doubt(f"the first line of {path} does not set max_connections")
        elif match and HOLE not in (name := shape[match.start("name") : match.end("name")]):
            value = piece(line, *match.span(match.lastgroup or 0), name)
            value = filled(value, self.template) if self.template else value
            if name.lower() in ("include", "include_if_exists", "include_dir"):
                self._include(name.lower(), value, posixpath.dirname(path), depth + 1)
            else:
                self.parameters.set(name, value)
        else:
            if HOLE not in shape:
                cure = "write name = value, with single quotes around spaces and # for comments"
                self.parameters.refuse("a line has a syntax error", line, cure, "syntax")
            self._doubt(f"the lines of {path} that cannot be read do not set max_connections")

    def _include(self, directive: str, target: Text, directory: str, depth: int) -> None:
        if depth > MAX_INCLUDE_DEPTH:
            cause = f"its includes nest more than {MAX_INCLUDE_DEPTH} deep"
            self.parameters.refuse(cause, target, "remove the include that loops", "include")
            return
        path = posixpath.normpath(posixpath.join(directory, target.value))
        if directive == "include_dir":
            self.read_directory(path, depth)
        elif found := self.file(path):
            self.read(found, path, depth)
        elif directive == "include":
            self._doubt(f"{path}, which is included but not in sight, does not set max_connections")

    def _doubt(self, why: str) -> None:
        self.parameters.doubt = self.parameters.doubt or why
