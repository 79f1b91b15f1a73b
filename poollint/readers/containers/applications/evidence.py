"""Evidence that a container runs, or cannot be running, one application's source."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from poollint.catalogue.images import is_stock, last_segment
from poollint.parsing.decoding import decode
from poollint.parsing.paths import parent
from poollint.parsing.regex import lazy_regex
from poollint.parsing.spelling import words_of
from poollint.readers.containers.applications.names import HELPERS, Words, words_in
from poollint.readers.containers.applications.projects import LANGUAGES, is_deployable, language_of
from poollint.readers.containers.container import Application, Container
from poollint.sources.tree import join

_MAX_SOURCE_FILES = 2_000
_SETTINGS_SUFFIXES = (".properties", ".ini", ".toml")
_DATA_SUFFIXES = (".yaml", ".yml", ".lock", ".sum", ".json")
_SETTINGS_FILE = lazy_regex(
    r"(?:resources/application[\w-]*|config/(?:database|sidekiq))\.ya?ml$"
    r"|config/custom-environment-variables\."
)
_VARIABLE = lazy_regex(rb"\b[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+")
_MODULE = lazy_regex(r"(?<![\w./])(?:[\w/]+(?:\.\w+)++(?![^:\s])|\w++(?=:[A-Za-z_])|(?<=-m )\w+)")
_PROJECT_NAME = lazy_regex(
    r"""^ *"?(?:rootProject\.)?name"? *[=:] *["']([^"']+)|^module (\S+?)(?:/v\d+)?(?!\S)"""
    r"""|<parent>.*?</parent>|<artifactId>([^<]+)""",
    re.M | re.S,
)
_DATABASE_LIBRARY = lazy_regex(
    rb'"pg|postgres|mysql|prisma|orm"|sequelize|knex|workspaces'
    rb"|sqlalchemy|sqlmodel|django|psycopg|asyncpg"
)
_DATABASE_IMPORT = lazy_regex(
    rb"^[ \t]*(?:from|import) (?:\w+, *)*\w*"
    rb"(?:sql|django|pg|database|peewee|tortoise|airflow|superset)",
    re.M,
)
_NAMING_FILES = (
    *("pyproject.toml", "pom.xml", "settings.gradle", "settings.gradle.kts"),
    *("package.json", "go.mod", "Cargo.toml"),
)
# So many programs read these that they point at none.
_COMMON = lazy_regex(
    r"(?:DB|DATABASE|POSTGRES(?:QL)?|MYSQL|REDIS|SMTP|LOG|APP|SERVER|HTTP|SECRET|NODE|SENTRY)_"
    r"(?:URL|URI|DSN|HOST|PORT|NAME|DB|DATABASE|USER(?:NAME)?|PASS(?:WORD)?|LEVEL|ENV|KEY)"
    r"|(?:AWS|OTEL|DD|POD|JAVA|JDK|SPRING|MANAGEMENT|LOGGING|QUARKUS|MICRONAUT|PYTHON|WEB)_.*"
    r"|(?:GUNICORN|UVICORN|CELERY|RAILS|ASPNETCORE)_.*"
)
# Nor does any other setting of a common service, though it may confirm a link.
_GENERAL = lazy_regex(
    r"(?:DB|DATABASE|POSTGRES(?:QL)?|PG|MYSQL|SQLALCHEMY|POOL|MAX|REDIS|CACHE|KAFKA|RABBITMQ|AMQP"
    r"|S3|SMTP|E?MAIL|JWT|OIDC|OAUTH|CORS|LOG|SENTRY|BASE|PUBLIC|SECRET)_.*"
)
_PUBLIC_IMAGE = lazy_regex(r"(?:(?:docker|ghcr|quay|gcr|lscr)\.io/|public\.ecr\.aws/)?([\w-]+)/")


def is_sidecar(container: str, image: str, workload_id: str) -> bool:
    if is_stock(image):
        return not language_of(last_segment(image))
    helper = re.search("|".join(HELPERS), container)
    return helper is not None and helper[0] not in workload_id


def distinctive_variables(container: Container) -> set[str]:
    names = map(str.upper, container.env.variables)
    return {name for name in names if "_" in name and not _COMMON.fullmatch(name)}


def maker_of(container: Container) -> str:
    """The account that publishes its image, if that is on a registry which anyone may use."""
    match = _PUBLIC_IMAGE.match(container.repository)
    return match[1] if match else ""


def modules_started_by(container: Container) -> set[str]:
    """The Python modules that its command names, as paths."""
    line = " ".join(word.value for word in container.written_command)
    modules = _MODULE.findall(line[:4096])
    return {module.removesuffix(".py").replace(".", "/").strip("/") for module in modules}


def language_run_by(container: Container) -> str:
    """As its command or variables show it; empty if they do not."""
    argv = container.command or container.args
    language = language_of(posixpath.basename(argv[0].value)) if argv else ""
    if any(name.startswith("SPRING_") for name in container.env.variables):
        language = language or "jvm"
    # Programs in every language use Node.js for their tooling.
    return "" if language == "node" else language


class Source:
    """What one application's files say about it. They are read only if a stronger link fails."""

    def __init__(self, application: Application) -> None:
        self._tree, self._root = application.tree, application.root
        self._language = application.language

    @cached_property
    def paths(self) -> list[str]:
        """Its code and settings, without tests and tools."""
        suffixes = LANGUAGES[self._language].suffixes + _SETTINGS_SUFFIXES
        return [
            path
            for path in self._tree.under(self._root)
            if (path.endswith(suffixes) or _SETTINGS_FILE.search(path))
            and is_deployable(path[len(self._root) :])
        ]

    @cached_property
    def variables(self) -> set[str]:
        """Every word of its code and settings that is shaped like a variable's name."""
        texts = list(self._contents(self.paths))
        words = self._tree.cache.remember(lambda: _variables_in(texts), "variables", *texts)
        return set(words.split())

    def mentions(self, variable: str) -> bool:
        """Also without a prefix, which settings libraries add by themselves."""
        name = variable.upper()
        if "." in name or "_" not in name:  # a key of a file, which code spells in pieces
            return True
        return name in self.variables or name.partition("_")[2] in self.variables

    def owns(self, variable: str) -> bool:
        """Whether it mentions it by a name that not every program has."""
        names = (variable, variable.partition("_")[2])
        return any(name in self.variables and not _GENERAL.fullmatch(name) for name in names)

    def speaks_of(self, *words: str) -> bool:
        """In a path, or in a file at its top."""
        pattern = re.compile("|".join(map(re.escape, words)).encode(), re.I)
        top = (path for path in self._tree.under(self._root) if parent(path) == self._root)
        prose = [path for path in top if not path.endswith(_DATA_SUFFIXES)]
        code = " ".join([self._root, *self.paths, *map("-".join, self.names)]).encode()
        return any(map(pattern.search, (code, *self._contents(prose))))

    @cached_property
    def go_module(self) -> str:
        text = decode(self._tree.read_or_empty(join(self._root, "go.mod")))
        return match[1] if (match := re.search(r"(?m)^module (\S+)", text)) else ""

    @cached_property
    def names(self) -> set[Words]:
        """What its build files call it."""
        names = set()
        for path in (join(self._root, name) for name in _NAMING_FILES):
            if path in self._tree:
                found = _PROJECT_NAME.findall(decode(self._tree.read_or_empty(path))[:8192])
                names.add(words_in(next(filter(None, map("".join, found)), "").rpartition("/")[2]))
        return names - {()}

    @cached_property
    def uses_database(self) -> bool:
        """False only where its imports, or its package.json, name no database library."""
        if self._language == "node":
            paths = [join(self._root, "package.json")]
        elif self._language == "python":
            paths = [path for path in self._tree.under(self._root) if path.endswith(".py")]
        else:
            return True
        return any(map(_DATABASE_LIBRARY.search, self._contents(paths)))

    @property
    def may_hold_pool(self) -> bool:
        """Python counts only by its imports: a deployment script may well mention PostgreSQL."""
        if self._language != "python":
            return bool(self._language) and self.uses_database
        paths = [path for path in self._tree.under(self._root) if path.endswith(".py")]
        is_vast = len(paths) > _MAX_SOURCE_FILES
        return is_vast or any(map(_DATABASE_IMPORT.search, self._contents(paths)))

    def _contents(self, paths: list[str]) -> Iterator[bytes]:
        return map(self._tree.read_or_empty, paths[:_MAX_SOURCE_FILES])

    def has_command(self, program: str) -> bool:
        """Go names a program after the directory of its main package."""
        return bool(program and self._tree.under(join(self._root, f"cmd/{program}")))

    def has_module(self, path: str) -> bool:
        return self.home_of(path) is not None

    def home_of(self, module: str) -> str | None:
        """The root, or the directory above it where the root itself is the module's package."""
        above, name = posixpath.split(self._root)
        homes = {self._root: self._root, join(self._root, "src"): self._root}
        if module.startswith(f"{name}/"):
            homes[above] = above
        for folder, home in homes.items():
            if any(join(folder, module + end) in self._tree for end in (".py", "/__init__.py")):
                return home
        return None


def _variables_in(texts: list[bytes]) -> str:
    words = b" ".join(set[bytes]().union(*map(words_of, texts)))
    return b" ".join(_VARIABLE.findall(words)).decode().upper()


def source_of(application: Application) -> Source:
    return application.once(Source)
