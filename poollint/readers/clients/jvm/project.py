"""A JVM application's source in the tree: its build, its resources and its code."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from poollint.model.finding import InputError, Problem
from poollint.readers.clients.jvm.builds.dependencies import QUARKUS, Build
from poollint.readers.clients.jvm.config.settings import Settings, Source
from poollint.readers.clients.jvm.data_source import Code, doubt_of_class
from poollint.readers.clients.jvm.java import read_code
from poollint.readers.clients.jvm.recognition import Framework, sign_in
from poollint.readers.containers.container import Application
from poollint.sources.tree import Tree, join

_CODE = (".java", ".kt", ".scala", ".groovy")
_SETTINGS_FILE = (".properties", ".yml", ".yaml", ".xml", ".conf")
_COMMENT = re.compile(r"(?sm)^[ \t]*(?://[^\n]*|/\*.*?(?:\*/|\Z))")


def _contents(tree: Tree, paths: Iterable[str], problems: list[Problem]) -> dict[str, bytes]:
    contents = {}
    for path in paths:
        try:
            contents[path] = tree.read_bytes(path)
        except InputError as error:
            problems.append(error.problem())
    return contents


class _Module:
    """One module's code, without tests."""

    def __init__(self, tree: Tree, directory: str) -> None:
        self.problems: list[Problem] = []
        paths = (path for path in tree.under(join(directory, "src/main")) if path.endswith(_CODE))
        self.sources = _contents(tree, paths, self.problems)
        self._found: dict[bytes, list[str]] = {}

    def matching(self, pattern: bytes) -> list[str]:
        if pattern not in self._found:
            search = re.compile(pattern).search
            self._found[pattern] = [path for path, data in self.sources.items() if search(data)]
        return self._found[pattern]


# A library is read and searched once, however many applications depend on it.
_module = lru_cache(maxsize=1024)(_Module)


class Project:
    def __init__(self, application: Application) -> None:
        self.tree = application.tree
        self.root = application.root
        self.problems: list[Problem] = []
        self.documents: dict[str, list[Source]] = {}  # parsed, by class-path location
        self.build = self._read_build()
        self.versions = self.build.versions()

    def _read_build(self) -> Build:
        try:
            if (pom := join(self.root, "pom.xml")) in self.tree:
                from poollint.readers.clients.jvm.builds.maven import read_maven

                return read_maven(self.tree, pom)
            from poollint.readers.clients.jvm.builds.gradle import read_gradle

            build = read_gradle(self.tree, self.root)
            build.closed &= bool(build.dependencies)
            return build
        except InputError as error:
            self.problems.append(error.problem())
            return Build([self.root], closed=False)

    @cached_property
    def framework(self) -> Framework | None:
        build = self.build
        if build.uses(QUARKUS):
            return Framework.QUARKUS
        if build.uses(r"io\.micronaut\b"):
            return Framework.MICRONAUT
        if build.uses(r"org\.springframework\.boot") or self.matching(rb"@SpringBootApplication"):
            return Framework.SPRING
        if build.closed and self.sources:
            return Framework.PLAIN
        files = (data for path, data in self.settings_files.items() if "/application" in path)
        return next(filter(None, (sign_in(data.decode(errors="replace")) for data in files)), None)

    @cached_property
    def resources(self) -> dict[str, str]:
        """Tree paths by class-path name. The application's own module hides the others'."""
        found = {}
        for module in reversed(self.build.modules):
            folder = join(module, "src/main/resources")
            found.update({path[len(folder) + 1 :]: path for path in self.tree.under(folder)})
        return found

    def resource(self, name: str) -> str | None:
        return self.resources.get(join("", name.lstrip("/")))

    @cached_property
    def _modules(self) -> list[_Module]:
        modules = [_module(self.tree, directory) for directory in self.build.modules]
        self.problems += [problem for each in modules for problem in each.problems]
        return modules

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return {path: data for each in self._modules for path, data in each.sources.items()}

    @cached_property
    def settings_files(self) -> dict[str, bytes]:
        paths = (path for path in self.resources.values() if path.endswith(_SETTINGS_FILE))
        return _contents(self.tree, paths, self.problems)

    def matching(self, *patterns: bytes) -> list[str]:
        """The source files that hold any of these. Each is quick if it starts with plain text."""
        found = (each.matching(pattern) for each in self._modules for pattern in patterns)
        return sorted({path for paths in found for path in paths})

    def uncommented(self, path: str) -> str:
        """A source file without the comments that start a line. Each line keeps its number."""
        code = self.sources[path].decode(errors="replace")
        return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), code)

    @cached_property
    def has_profile_settings(self) -> bool:
        """Whether the choice of profile can change a data source."""
        return any(
            re.search(rb"(?i)datasource|r2dbc|pool", data)
            and (re.search(r"application-[^/]+$", path) or re.search(rb"on-profile|\n---", data))
            for path, data in self.settings_files.items()
        )

    @cached_property
    def bound_prefixes(self) -> set[str]:
        """The prefixes that its own classes and beans are bound to."""
        pattern = re.compile(rb'@Config(?:urationProperties|Mapping)\([^)"]*"([\w.-]+)')
        return {found.decode() for data in self.sources.values() for found in pattern.findall(data)}

    @cached_property
    def property_sources(self) -> list[tuple[str, str]]:
        """Each location that a @PropertySource names, with why it may not be loaded."""
        found = []
        for path in self.matching(rb"@PropertySource"):
            code = self.uncommented(path)
            doubt = doubt_of_class(path, code)
            for arguments in re.findall(r"@PropertySource\(([^)]*)", code):
                locations = re.findall(r'"([^"]*[.:][^"]*)"', arguments)
                found += [(each, doubt) for each in locations]
        return found

    def mentions(self, name: str, *, in_settings: bool = False) -> bool:
        """Whether its code, or a placeholder in its settings, spells out this name in any way."""
        spelt = "[._-]?".join(re.findall("[A-Za-z0-9]+", name)).encode()
        placeholder = re.compile(rb"(?i)\$\{" + spelt)
        in_files = in_settings and any(map(placeholder.search, self.settings_files.values()))
        return in_files or bool(self.matching(rb'["{](?i:' + spelt + b")"))

    @property
    def unread_size(self) -> str:
        """Why no default can stand for the size: code that was not followed sets it."""
        sets_it = b"aximumPoolSize" in self.sources.get(self.code.unread, b"")
        return f"its size is set in {self.code.unread}, which is not followed" if sets_it else ""

    def has_own_bean(self, settings: Settings) -> bool:
        """A DataSource bean of its own turns off Spring Boot's."""
        own = (each for each in self.code.data_sources if each.is_bean and not each.is_additional)
        return any(each.guard.passes(settings) for each in own)

    @cached_property
    def code(self) -> Code:
        return read_code(self)
