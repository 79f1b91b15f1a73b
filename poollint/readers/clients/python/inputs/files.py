"""The files that a Python process can open, and the formats that it commonly reads."""

import configparser
import io
import posixpath
import re
from collections.abc import Iterator
from functools import cache

from poollint.model.finding import InputError
from poollint.model.text import HOLE, Text
from poollint.parsing.decoding import unmarked
from poollint.parsing.paths import absolute, is_within, relative
from poollint.parsing.placeholders import Expansion
from poollint.readers.clients.python.conversions import from_text
from poollint.readers.clients.python.values import Const
from poollint.readers.containers.container import Container
from poollint.sources.tree import join

# Where the checked tree is taken to be when no Dockerfile says where its files go.
_TREE = "/checked-tree"
_INI_FIELD = re.compile(r"%(?:%|\(([^)]+)\)s)?")
_INI_LINE = re.compile(r"\s*(?:\[(?P<section>.+)\]|(?P<key>[^#;=:\s][^=:]*)[=:]\s*(?P<value>.*))")


class Files:
    """Paths are the process's own: absolute in the image, or relative to its working directory."""

    def __init__(self, container: Container, directory: str) -> None:
        self.container = container
        self.directory = directory
        self.tree_path = cache(self._tree_path)

    def _tree_path(self, path: str) -> str | None:
        """The file or directory of the checked tree that the process sees at `path`."""
        application = self.container.application
        if application is None:
            return None
        tree, path = application.tree, absolute(self.directory, path)
        if is_within(path, _TREE):
            candidates = [relative(path, _TREE)]
        elif (copied := self.container.tree_path(path)) is not None:
            return copied
        else:
            # A multi-stage or installed build hides the mapping, so go by the path's end.
            inside = posixpath.relpath(path, absolute(self.directory, ""))
            tails = (inside, path[1:], path[1:].partition("/")[2])
            candidates = [join(application.root, tail) for tail in tails if tail]
        found = next((each for each in candidates if each in tree or tree.under(each)), None)
        return None if found and application.ignores and application.ignores(found) else found

    def is_beside_source(self, path: str) -> bool:
        """Whether a file there would be in sight if it existed."""
        return not path.startswith("/") or self.tree_path(posixpath.dirname(path)) is not None

    def image_path(self, path: str) -> str:
        """Where a file of the checked tree is in the image."""
        for target, source in reversed(self.container.copies):
            if is_within(path, source):
                return absolute(target, relative(path, source))
        return f"{_TREE}/{path}"

    def read(self, path: str) -> Text | None:
        application, in_tree = self.container.application, self.tree_path(path)
        try:
            text = self.container.file(absolute(self.directory, path))
            if text is None and application and in_tree and in_tree in application.tree:
                return application.tree.read(in_tree, keep_mark=True)
        except InputError:
            return None
        return text


def _lines(text: str) -> list[str]:
    """As they end in a file that Python opens as text."""
    return list(io.StringIO(text, None))


def ini_lines(text: Text) -> Iterator[tuple[str, str, Const]]:
    """The section, key and value of each line, in order."""
    section = ""
    for number, line in enumerate(_lines(unmarked(text.value)), 1):
        if match := _INI_LINE.match(line.rstrip()):
            section = match["section"] or section
            if match["key"]:
                origin = text.origin.at(number, match.start("value") + 1, len(match["value"]))
                value = from_text(text).but(value=match["value"], origin=origin)
                yield section, match["key"].strip().lower(), value


def ini_sections(text: Text) -> dict[str, dict[str, Const]]:
    """An ini file as configparser reads it, with the place of each value."""
    parser = configparser.RawConfigParser()
    parser.read_file(_lines(text.value))
    places = {(section, key): value.origin for section, key, value in ini_lines(text)}

    expansion = Expansion()

    @cache
    def filled(section: str, written: str, depth: int = 1) -> str:
        """As configparser would, but it has no limit on size."""

        def field(match: re.Match[str]) -> str:
            if match[0] == "%%":
                return "%"
            if match[1] is None or depth > configparser.MAX_INTERPOLATION_DEPTH:
                raise configparser.Error
            return filled(section, parser.get(section, match[1]), depth + 1)

        return expansion.string(_INI_FIELD, written, field, text.origin)

    def entry(section: str, key: str) -> Const:
        origin = places.get((section, key)) or places.get((parser.default_section, key))
        written = parser.get(section, key)
        try:
            value = filled(section, written)
        except configparser.Error:
            value = re.sub(r"%\(\w+\)s", HOLE, written)
        return from_text(text).but(value=value, origin=origin or text.origin, literal=bool(origin))

    return {name: {key: entry(name, key) for key in parser[name]} for name in parser}
