"""An application's modules: where they are, what they import, and which of them can matter."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from poollint.model.origin import in_file
from poollint.parsing.decoding import decode
from poollint.readers.clients.python.source.syntax import Source
from poollint.readers.containers.container import Application, Container
from poollint.sources.tree import join

_WORTH_SPLITTING = 4096
_LIBRARY = re.compile(
    rb"(?:import[ \t][\w., \t]{0,200}?\b|from[ \t]+)"
    rb"(?:flask_sqlalchemy|sqlalchemy|sqlmodel|django|psycopg|asyncpg|aiopg|pg8000|pymysql|MySQLdb"
    rb"|mysql\.connector|aiomysql|asyncmy|peewee|playhouse|tortoise|configurations\.[aw]sgi|databases\b)"
)
_IMPORT = re.compile(
    r"\n([ \t]*+)(?:from[ \t]+(\.*)([\w.]*)[ \t]+import\b[ \t]*(\([^()]*\)|.*)|import[ \t]+(.+))"
)
# Each starts with plain text, which is far quicker to search for than a choice.
_OPENS = (
    *(r"create_(?:engine|async_engine|pool)", "engine_from_config", r"SQLAlchemy\("),
    *("ConnectionPool", r"Tortoise\.", "register_tortoise", r"connect(?<=\bconnect)\("),
    r"db(?:(?<=\bdb)|(?<=\b_db))\.init_app\(",
    r"Database(?:(?<=\WDatabase)|(?<=(?:ql|QL)Database))\(",
)
_DRIVERS = (
    *("sqlalchemy", "sqlmodel", "psycopg", "asyncpg", "aiopg", "mysql", "MySQL", "asyncmy"),
    *("peewee", "playhouse", "tortoise", "databases", "pg8000", "db.init_app("),
)
# What else changes the outcome when it runs: the environment, dynamic imports, sessions.
_TELLING_WORDS = (
    *("dotenv", "environ[", "environ.setdefault", "environ.update", "read_env", "init_app"),
    *("import_module", "Celery(", "uvicorn.run", "django.setup", "_application(", "listens_for"),
    *("event.listen", "add_listener", "advisory", "set_config", ".begin(", "atomic", ".iterator("),
    *("pool_size", "POOL_SIZE", "max_overflow", "SQLALCHEMY_", "DATABASES", "prepare_threshold"),
    *("LISTEN", '"listen ', "'listen ", "PREPARE ", "TEMP", "WITH HOLD", "withhold"),
    *('"SET ', "'SET ", '"set ', "'set ", "  SET "),
)


class Outline(NamedTuple):
    """What a look at a module's text, without parsing it, tells."""

    size: int
    imports: dict[str, bool]  # location to whether the import is unconditional
    opens: bool  # it may open a pool or a connection
    tells: bool
    reads_environment: bool


def source_folders(container: Container, application: Application) -> list[str]:
    copied = (source for _, source in container.copies if source not in application.tree)
    return list(dict.fromkeys((application.root, *copied)))


class Modules:
    """What is read once for all the processes that run one application."""

    def __init__(self, application: Application) -> None:
        tree = self.tree = application.tree
        self.text = cache(lambda path: decode(tree.read_or_empty(path)))
        self.source = cache(self._source)
        self.project = cache(lambda roots: Project(self, roots))
        self.name_a_library = cache(self._name_a_library)

    def _source(self, path: str) -> Source:
        """Whether one that makes a pool parses must be known at once."""
        data = self.tree.read_bytes(path)
        is_lazy = len(data) > _WORTH_SPLITTING and not may_open(self.text(path))
        return Source(data, in_file(path), is_lazy)

    def _name_a_library(self, *folders: str) -> bool:
        paths = (p for folder in folders for p in self.tree.under(folder) if p.endswith(".py"))
        return any(map(_LIBRARY.search, map(self.tree.read_or_empty, paths)))


def names_a_library(container: Container, application: Application) -> bool:
    return application.once(Modules).name_a_library(*source_folders(container, application))


class Project:
    """A module's location is its path without `.py` or `/__init__.py`."""

    def __init__(self, modules: Modules, roots: tuple[str, ...]) -> None:
        self.tree, self.source, self._modules = modules.tree, modules.source, modules
        self.roots = roots
        self.file, self.exists = cache(self._file), cache(self._exists)
        self._top, self._located = cache(self._find_top), cache(self._locate)
        self.outline, self.calls = cache(self._outline), cache(self._calls)
        self.packages_above = cache(self._packages_above)
        self.leads_to_settings = cache(self._leads_to_settings)
        self.is_folder = cache(lambda location: bool(self.tree.under(location)))

    def _file(self, location: str) -> str | None:
        paths = (join(location, "__init__.py"), location + ".py", location)
        return next((path for path in paths if path in self.tree), None)

    def _exists(self, location: str) -> bool:
        return bool(self.file(location) or self._is_namespace(location))

    def _is_namespace(self, location: str) -> bool:
        return any(path.endswith(".py") for path in self.tree.under(location))

    def locate(self, dotted: str, importer: str = "", level: int = 0) -> str | None:
        """`importer` is the file that a relative import of this `level` is in."""
        return self._located(dotted, importer if level else "", level)

    def _locate(self, dotted: str, importer: str, level: int) -> str | None:
        parts = dotted.split(".") if dotted else []
        if level:
            base: str | None = join(importer, "/".join([".."] * level))
        else:
            base = self._top(parts.pop(0)) if parts else None
        if base is None:
            return None
        location = "/".join([base, *parts]).lstrip("/")
        return location if self.exists(location) else None

    def _find_top(self, name: str) -> str | None:
        places = [join(root, name) for root in self.roots if name.isidentifier()]
        packages = (place for place in places if self.file(place) not in (None, place))
        return next(packages, None) or next(filter(self._is_namespace, places), None)

    def name(self, location: str) -> str:
        root = next((r for r in self.roots if r and location.startswith(r + "/")), "")
        return location[len(root) :].strip("/").replace("/", ".")

    def _packages_above(self, location: str) -> list[str]:
        above = []
        while (location := posixpath.dirname(location)) and location not in self.roots:
            above += [location] if f"{location}/__init__.py" in self.tree else []
        return above[::-1]

    def text(self, location: str) -> str:
        path = self.file(location)
        return self._modules.text(path) if path else ""

    def _calls(self, name: str, location: str) -> bool:
        """Whether a module's text calls something of this name that it does not define."""
        text = self.text(location)
        return f"{name}(" in text and f"def {name}(" not in text

    def _leads_to_settings(self, location: str) -> bool:
        """Whether it, or anything that it imports, may make a pool or touch the environment."""
        pending, seen = [location], {location}
        for outline in map(self.outline, pending):
            if outline.opens or outline.reads_environment:
                return True
            pending += sorted(outline.imports.keys() - seen)
            seen.update(outline.imports)
        return False

    def _outline(self, location: str) -> Outline:
        path, found = self.file(location) or "", dict[str, bool]()
        statements, outline = _skim(self.text(location))
        for indent, dots, source, names, modules in statements:
            home = self.locate(source, path, len(dots)) if names else None
            located = [home]
            if modules or (home is not None and self.is_folder(home)):
                listed = re.findall(r"(?:^|[,(])\s*([\w.]+)", re.sub("#.*", "", names or modules))
                dotted = (f"{source}.{name}".lstrip(".") for name in listed)
                located += [self.locate(each, path, len(dots)) for each in dotted]
            for each in located:
                if each is not None:
                    found[each] = found.get(each, False) or not indent
        return outline._replace(imports=dict.fromkeys(self.packages_above(location), True) | found)


@lru_cache(maxsize=8192)
def _skim(text: str) -> tuple[list[tuple[str, ...]], Outline]:
    """Its import statements, and all of its outline but where they lead."""
    reads_environment = _mentions(text, ("getenv", "environ", "BaseSettings"))
    outline = Outline(len(text), {}, may_open(text), tells(text), reads_environment)
    return _IMPORT.findall("\n" + text), outline


@lru_cache(maxsize=8192)
def may_open(module: str) -> bool:
    return _mentions(module, _DRIVERS) and opens(module)


@lru_cache(maxsize=8192)
def opens(text: str) -> bool:
    return any(re.search(pattern, text) for pattern in _OPENS)


@lru_cache(maxsize=8192)
def tells(text: str) -> bool:
    return _mentions(text, _TELLING_WORDS)


def _mentions(text: str, words: Iterable[str]) -> bool:
    return any(map(text.__contains__, words))
