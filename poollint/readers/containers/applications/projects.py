"""The directories that hold a program's source, known by their build files."""

import posixpath
import re
from collections import Counter
from collections.abc import Set
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from poollint.parsing.decoding import decode
from poollint.parsing.paths import lineage
from poollint.parsing.regex import lazy_regex
from poollint.sources.tree import Tree, join


class Language(NamedTuple):
    build_file: str  # a pattern
    suffixes: tuple[str, ...]
    programs: str  # a pattern for its base images and the programs that start it


# Where a directory has the build files of several, an earlier one wins.
LANGUAGES = {
    "jvm": Language(
        r"pom\.xml|build\.gradle(?:\.kts)?|build\.sbt",
        (".java", ".kt", ".scala"),
        r"java|\w*j(?:dk|re)|temurin|corretto|maven|gradle|tomcat|jetty|zulu|liberica|graalvm",
    ),
    "python": Language(
        r"pyproject\.toml|requirements[\w.-]*\.txt|setup\.py|Pipfile|manage\.py",
        (".py",),
        r"python|pypy|gunicorn|uvicorn|hypercorn|granian|uwsgi|celery|fastapi|flask|alembic|uv",
    ),
    "go": Language(r"go\.mod", (".go",), r"golang"),
    "ruby": Language(r"Gemfile", (".rb",), r"ruby|rails|rake|puma|sidekiq|bundle|unicorn|good_job"),
    "dotnet": Language(r".+\.[cf]sproj", (".cs", ".fs"), r"dotnet|aspnet"),
    "elixir": Language(r"mix\.exs", (".ex", ".exs"), r"elixir|mix"),
    "rust": Language(r"Cargo\.toml", (".rs",), r"rust"),
    "node": Language(
        r"package\.json", (".js", ".ts", ".mjs"), r"node|nodejs|npm|pnpm|yarn|bun|pm2"
    ),
}
_BUILD_FILE = lazy_regex("|".join(f"(?P<{k}>{v.build_file})" for k, v in LANGUAGES.items()))
_PROGRAM = "(?<![a-z])(?:{})(?![a-z])".format(
    "|".join(f"(?P<{k}>{v.programs})" for k, v in LANGUAGES.items())
)
_TOOLS_SHARE = 10  # source files of a program, for each one of its tools
_RESOURCES = "src/main/resources/"
JVM_SETTINGS = lazy_regex(r"(?:application|bootstrap)[\w.-]*\.(?:properties|ya?ml)")
_NOT_DEPLOYED = (
    r"(?:^|/)(?:tests?|testdata|e2e|fixtures|docs?|scripts|hack|ci|benchmarks?|load-?tests?"
    r"|buildSrc|\.devcontainer|\.github)(?:/|$)"
)
# Python with no build file of its own is, in these places, for the people who run the repository.
_TOOLING = (
    r"(?:^|/)(?:(?:tools?|bin|utils?|ops|migrations|alembic)/|(?:conftest|noxfile|tasks)\.py)"
)
_BUILDS_A_PACKAGE = rb"setuptools|distutils|(?<![^\r\n])[ \t]*setup *\("
_SPRING_SETTINGS = ("application.properties", "application.yml", "application.yaml")
_DATA_SOURCE = r"(?ms)^spring[.:].*datasource"


def language_of(program: str) -> str:
    """The language that an image's name or a program's gives away; empty if none."""
    match = re.search(_PROGRAM, program)
    return str(match.lastgroup) if match else ""


@lru_cache(1 << 16)  # asked of every file, for each Dockerfile
def is_deployable(path: str) -> bool:
    # services/docs is a service that happens to be called docs.
    path = re.sub(r"(?:^|/)(?:(?:micro)?services|apps)/[^/]+", "", path)
    return not re.search(_NOT_DEPLOYED, path)


def is_setup_module(tree: Tree, path: str) -> bool:
    """An application's own module can be called setup.py, and builds nothing."""
    code = tree.read_or_empty(path) if posixpath.basename(path) == "setup.py" else b""
    return bool(code.strip()) and not re.search(_BUILDS_A_PACKAGE, code)


class Projects:
    def __init__(self, tree: Tree, deployed: Set[str]) -> None:
        self._tree, self._deployed = tree, deployed
        self.languages: dict[str, set[str]] = {}  # by root
        self.jvm_applications: set[str] = set()  # as against libraries and parent modules
        self._is_package = cache(self._find_is_package)
        for name in tree.names:
            if match := _BUILD_FILE.fullmatch(name):
                for path in tree.named(name):
                    if not is_setup_module(tree, path):
                        self._add(posixpath.dirname(path), str(match.lastgroup))
            elif JVM_SETTINGS.fullmatch(name):
                for path in tree.named(name):
                    root, found, _ = f"/{path}".partition(f"/{_RESOURCES}")
                    if found:
                        self._add(root[1:], "jvm")
                        self.jvm_applications.add(root[1:])
        if not self.jvm_applications:
            self.jvm_applications = set(filter(self._names_main_class, self.languages))

    def _names_main_class(self, root: str) -> bool:
        """Where no module has a framework's settings, this tells a program from a library."""
        if "jvm" not in self.languages[root] or not self._tree.under(join(root, "src/main")):
            return False
        paths = (join(root, name) for name in ("pom.xml", "build.gradle", "build.gradle.kts"))
        return any(re.search(rb"[mM]ain-?Class", self._tree.read_or_empty(path)) for path in paths)

    def _add(self, root: str, language: str) -> None:
        self.languages.setdefault(root, set()).add(language)

    def around(self, path: str, language: str = "") -> str | None:
        """The nearest project at or above `path`."""
        for directory in lineage(path):
            found = self.languages.get(directory)
            if found and (not language or language in found):
                return directory
        return None

    def language(self, root: str) -> str:
        """By its build files, else by what most of its files are written in."""
        built = [name for name in LANGUAGES if name in self.languages.get(root, ())]
        above = {name for each in lineage(root) for name in self.languages.get(each, ())}
        if len(built) == len(above) == 1:
            return built[0]
        suffixes = Counter(posixpath.splitext(path)[1] for path in self._tree.under(root))
        # A package.json beside another build file is usually for the web pages' assets.
        names = [name for name in built if name != "node"] or list(LANGUAGES)
        counts = {name: sum(suffixes[s] for s in each.suffixes) for name, each in LANGUAGES.items()}
        most = max(built if len(built) == 1 else names, key=counts.__getitem__)
        # A build file with next to no code is for tools, in a part of the project above it.
        for name in sorted(above - {*built, "node"}) if built else ():
            most = name if counts[name] > _TOOLS_SHARE * (counts[most] + 1) else most
        return most if built or counts[most] else ""

    @cached_property
    def jvm_parents(self) -> set[str]:
        """The Maven and Gradle projects that only gather others."""
        above = {directory for root in self.jvm_applications for directory in lineage(root)}
        built = (root for root in above if "jvm" in self.languages.get(root, ()))
        return {root for root in built if not self._tree.under(join(root, "src/main"))}

    def modules(self, root: str) -> list[str]:
        below = f"{root}/" if root else ""
        return sorted(module for module in self.jvm_applications if module.startswith(below))

    def python_without_build_file(self) -> list[str]:
        """The roots of Python source that no build file covers."""
        roots = set()
        for path in self._tree.ending(".py"):
            is_application = is_deployable(path) and not re.search(_TOOLING, path)
            if is_application and self.around(path, "python") is None:
                folders = lineage(posixpath.dirname(path))
                roots.add(next((f for f in folders if not self._is_package(f)), ""))
        return sorted(r for r in roots if roots.isdisjoint(lineage(r)[1:]))

    def _find_is_package(self, folder: str) -> bool:
        """By its __init__.py, or because its modules import one another through its name."""
        own_name = re.compile(rf"\b(?:from|import) {re.escape(posixpath.basename(folder))}\.")
        texts = (self._text(path) for path in self._tree.under(folder) if path.endswith(".py"))
        has_mark = join(folder, "__init__.py") in self._tree
        return bool(folder) and (has_mark or any(map(own_name.search, texts)))

    @cached_property
    def spring_without_build_file(self) -> set[str]:
        """Directories with a Spring data source's settings that no ConfigMap is made from."""
        roots = set()
        for path in self._tree.named(*_SPRING_SETTINGS):
            folder = posixpath.dirname(path)
            is_standalone = self.around(path, "jvm") is None and path not in self._deployed
            if is_standalone and is_deployable(path) and re.search(_DATA_SOURCE, self._text(path)):
                roots.add(re.sub(r"(?:^|/)config$", "", folder))
        return roots

    def _text(self, path: str) -> str:
        return decode(self._tree.read_or_empty(path))
