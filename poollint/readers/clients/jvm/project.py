"""A JVM application's source in the tree: its build, its resources and its code."""

import re
from collections.abc import Callable
from functools import cached_property

from poollint.model.finding import InputError, Problem
from poollint.model.text import Text
from poollint.parsing.decoding import decode
from poollint.readers.clients.jvm.builds.dependencies import QUARKUS, Build
from poollint.readers.clients.jvm.config.settings import Settings, Source
from poollint.readers.clients.jvm.data_source import Code, doubt_of_class
from poollint.readers.clients.jvm.java import read_code
from poollint.readers.clients.jvm.recognition import Framework, framework_in
from poollint.readers.clients.jvm.source_code import SourceCode, read_all
from poollint.readers.containers.container import Application
from poollint.sources.tree import join

_SETTINGS_FILE = (".properties", ".yml", ".yaml", ".xml", ".conf")


class Project(SourceCode):
    def __init__(self, application: Application) -> None:
        self.tree = application.tree
        self.root = application.root
        self.problems: list[Problem] = []
        self.documents: dict[str, list[Source]] = {}  # parsed, by class-path location
        self.code = Code(asks_settings=True)  # as it runs in the container in hand
        self.build = self._read_build()
        self.versions = self.build.versions()
        super().__init__(self.tree, self.build.modules, self.problems)
        paths = (path for path in self.resources.values() if path.endswith(_SETTINGS_FILE))
        self.settings_files = read_all(self.tree, paths, self.problems)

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
        return next(filter(None, (framework_in(decode(data)) for data in files)), None)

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

    def follow_code(self, settings: Settings, find: Callable[[str], Text | None]) -> None:
        """Once for all its containers, unless the code computes with their settings or files."""
        if self.code.asks_settings:
            self.code = read_code(self, settings, find)
