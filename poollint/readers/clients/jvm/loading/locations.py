"""Finds configuration files on the class path and in the container, and parses each once."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from poollint.model.finding import InputError, Problem
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.paths import absolute
from poollint.readers.clients.jvm.config.files import problem_of, read_documents
from poollint.readers.clients.jvm.config.settings import Source
from poollint.readers.containers.container import Container

if TYPE_CHECKING:
    from poollint.readers.clients.jvm.project import Project

EXTENSIONS = ("yaml", "yml", "properties")  # lowest first
_BUILD_TOKEN = re.compile(r"(?<![\w.])@[\w.-]+@")


@dataclass(slots=True)
class Locations:
    """A file that is there but cannot be read becomes a Source with a gap and no values."""

    container: Container
    project: Project | None
    directory: str
    problems: list[Problem] = field(default_factory=list)
    _loaded: dict[str, list[Source]] = field(default_factory=dict)

    def load(self, location: str, extension: str = "") -> list[Source]:
        """The documents at "classpath:name" or at a path; none if there is no such file."""
        if location not in self._loaded:
            extension = extension or location.rpartition(".")[2]
            try:
                self._loaded[location] = self._documents(location, extension)
            except InputError as error:
                self.problems.append(problem_of(error))
                gap = Gap(f"{posixpath.basename(location)} cannot be read")
                self._loaded[location] = [Source({}, gap=gap)]
        return self._loaded[location]

    def named(self, directory: str, stem: str) -> list[Source]:
        """The documents of stem.yaml, stem.yml and stem.properties, lowest first."""
        return [each for end in EXTENSIONS for each in self.load(f"{directory}{stem}.{end}")]

    def text(self, location: str) -> Text | None:
        if not location.startswith("classpath:"):
            return self.container.file(self.absolute(location))
        path = self.project and self.project.resource(location.removeprefix("classpath:"))
        return self.project.tree.read(path, keep_mark=True) if self.project and path else None

    def find(self, path: str) -> Text | None:
        """As HikariCP looks: on disk, and then on the class path."""
        return self.text(path) or self.text(f"classpath:{path}")

    def absolute(self, path: str) -> str:
        return absolute(self.directory, path).replace("//", "/")

    def mounted(self) -> list[str]:
        """Every mounted file, and a stand-in for the files of each mount that cannot be read."""
        return [*self.container.files, *(f"{each}/*" for each in self.container.unseen_mounts)]

    def subdirectories(self, directory: str) -> list[str]:
        parent = self.absolute(directory)
        folders = {posixpath.dirname(path) for path in self.mounted()}
        return sorted(f"{each}/" for each in folders if posixpath.dirname(each) == parent)

    def likely_directories(self, stem: str) -> list[str]:
        """With no working directory in sight, a file that is mounted is taken to be read."""
        shape = re.compile(rf"/(?:{re.escape(stem)}(?:-[^/]+)?\.(?:ya?ml|properties)|config/\*)$")
        paths = (path for path in self.mounted() if shape.search(path))
        return sorted({posixpath.dirname(path).rstrip("/") + "/" for path in paths})

    def _documents(self, location: str, extension: str) -> list[Source]:
        if location.startswith("classpath:"):
            parsed = self.project.documents if self.project else {}
            if location not in parsed:
                text = self.text(location)
                parsed[location] = read_documents(unfiltered(text), extension) if text else []
            return parsed[location]
        text = self.text(location)
        if text is None:
            return []
        if text.value == HOLE:
            return [Source({}, gap=text.gap)]
        return read_documents(text, extension)


def unfiltered(text: Text) -> Text:
    """Maven fills in each @token@ at build time; until then the file is not even valid YAML."""
    marked = text.with_value(_BUILD_TOKEN.sub(lambda token: HOLE * len(token[0]), text.value))
    marked.gaps += (Gap(f"the build fills in part of {posixpath.basename(text.name)}"),)
    return marked
