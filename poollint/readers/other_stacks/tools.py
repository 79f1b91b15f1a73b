"""Programs that connect briefly and keep no pool: migration tools, clients and exporters."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from poollint.model.finding import Remedy
from poollint.model.origin import default_of
from poollint.model.pool import MIGRATION_CONNECTIONS, Address, Feature, Pool, PoolKind, SessionUse
from poollint.model.quantity import known, unknown
from poollint.model.text import Text
from poollint.readers.container import Container, Env
from poollint.readers.handed import Handed, handed_in, unplaced
from poollint.readers.launch.words import excerpt
from poollint.readers.urls import address_from, parse_url


class Tool(NamedTuple):
    name: str
    command: str  # a pattern for the start of its command line
    image: str = ""  # a pattern for the image whose own program it is
    migrates: bool = True
    locks: bool = False  # takes a session advisory lock
    unlocked_by: str = ""  # a pattern for the setting that turns the lock off
    doubt: str = ""  # why the lock is only assumed


_ANY_MIGRATION = "migration"
_NODE = r"(?:(?:node|yarn|pnpm|bunx?|npm|exec|run|dlx) )*(?:\S*/)?"
_TOOLS = (
    Tool("Flyway", r"flyway\b", r"flyway"),
    Tool("Liquibase", r"liquibase\b", r"liquibase"),
    Tool("golang-migrate", r"migrate .*-database\b", r"migrate/migrate", locks=True),
    Tool(
        "Prisma Migrate",
        rf"{_NODE}prisma(?:@\S+)? migrate (?:deploy|dev)",
        locks=True,
        unlocked_by=r"PRISMA_SCHEMA_DISABLE_ADVISORY_LOCK=.",
    ),
    Tool(
        "Rails migrations",
        r"(?:rails|rake) .*db:(?:migrate|prepare)",
        locks=True,
        unlocked_by=r"(?i)advisory_locks=false",
        doubt="database.yml does not set advisory_locks: false",
    ),
    Tool("dbmate", r"dbmate\b", r"dbmate"),
    Tool("goose", r"goose\b", r"goose(?:-docker)?"),
    Tool(_ANY_MIGRATION, r"(?:atlas|sqitch|tern)\b", r"arigaio/atlas|sqitch"),
    Tool(
        _ANY_MIGRATION,
        r"(?!.*(?: -|start|serve))(?:\S+ ){0,3}\S*(?i:migrat(?:e|ions?))(?:[.:]\w+)?(?: \w+)?$",
    ),
    Tool(
        "exporter",
        r"(?:postgres|mysqld|sql)_exporter",
        r"(?:postgres|mysqld|sql)[-_]exporter",
        False,
    ),
    Tool(
        "database client",
        r"(?:psql|pg_isready|pg_dump(?:all)?|pg_restore|createdb|vacuumdb|mysql(?:dump|admin)?"
        r"|mariadb(?:-dump|-admin)?)(?: |$)",
        migrates=False,
    ),
)
_BY_COMMAND = "|".join(f"(?P<t{at}>{tool.command})" for at, tool in enumerate(_TOOLS))
_BY_IMAGE = re.compile(
    "(?:.*/)?(?:{})".format(
        "|".join(f"(?P<t{at}>{t.image})" for at, t in enumerate(_TOOLS) if t.image)
    )
)
_BY_NAME = Tool(_ANY_MIGRATION, "")
_MIGRATION_NAME = r"migrat(?:e|ions?|or)\b|flyway|liquibase"
_FIRST_TRANSACTIONAL_FLYWAY = (9, 1, 2)
_CLIENT_FLAGS = {
    **dict.fromkeys(("-h", "--host"), "host"),
    **dict.fromkeys(("-d", "--dbname"), "dbname"),
    **dict.fromkeys(("-U", "--username"), "user"),
    **dict.fromkeys(("-p", "--port"), "port"),
}


def tool_of(argv: list[Text]) -> Tool | None:
    line = " ".join([argv[0].value.rpartition("/")[2], *(word.value for word in argv[1:])])
    return _tool(re.match(_BY_COMMAND, line[:500]))


def tool_in(container: Container) -> Tool | None:
    """The tool that the whole container is, by its image or as a one-off named for migrations."""
    one_off = container.job or (container.name if container.is_init else "")
    named = one_off and re.search(_MIGRATION_NAME, f"{one_off} {container.name}")
    return _tool(_BY_IMAGE.fullmatch(container.repository)) or (_BY_NAME if named else None)


def _tool(match: re.Match[str] | None) -> Tool | None:
    return _TOOLS[int(str(match.lastgroup)[1:])] if match else None


def tool_pool(tool: Tool, argv: list[Text], env: Env, container: Container) -> Pool | None:
    origin = argv[0].origin if argv else container.origin.child("image")
    address = _address(tool, argv, env) or _mounted_address(container)
    if address is None and tool.migrates and tool.name != _ANY_MIGRATION:
        address = unplaced(env, Text("", origin)).address
    if address is None:
        return None
    if tool.migrates:
        size = known(MIGRATION_CONNECTIONS, default_of(tool.name))
        pool = Pool(tool.name, origin, address, size, name="migration", kind=PoolKind.MIGRATION)
        if address.engine in ("postgresql", "") and _locks(tool, argv, env, container):
            what = f"{tool.name} takes a session advisory lock"
            remedy = Remedy("run migrations on a connection that goes straight to the server")
            use = SessionUse(Feature.ADVISORY_LOCK, what, origin, remedy, assumed=tool.doubt)
            pool.session_uses = (use,)
        return pool
    size = known(1, default_of(tool.name))
    if any(word.value.startswith(("-j", "--jobs")) for word in argv):
        size = unknown("it works on several connections at once", origin)
    return Pool(tool.name, origin, address, size, name=tool.name, pre_ping=None)


def _address(tool: Tool, argv: list[Text], env: Env) -> Address | None:
    """Its command line wins; failing that, it prefers a variable that is meant for it."""
    urls = {
        f"DATABASE_{at}_URL": word.with_value(re.sub(r"^--?[\w-]+=", "", word.value))
        for at, word in enumerate(argv)
        if "://" in word.value
    }
    if given := handed_in(Env(urls)):
        return given[0].address
    words = [word.with_value(part) for word in argv for part in word.value.split("=", 1)]
    flags = {_CLIENT_FLAGS[f.value]: w for f, w in pairwise(words) if f.value in _CLIENT_FLAGS}
    if "host" in flags and not tool.migrates:
        parts = {name: word.value for name, word in flags.items()}
        engine = "mysql" if re.search("mysql|maria", argv[0].value) else "postgresql"
        return address_from(parts, engine, flags["host"])
    if bare := env.get("DATA_SOURCE_URI"):
        env = Env({"DATABASE_URL": bare.with_value(f"postgresql://{bare.value}")})
    handed = sorted(handed_in(env), key=lambda one: is_for_migrations(one) != tool.migrates)
    return handed[0].address if handed else None


def _mounted_address(container: Container) -> Address | None:
    """From a flyway.conf or a liquibase.properties."""
    for text in container.files.values():
        if setting := re.search(r"(?m)^[\w.]*url *[=:] *(jdbc:\S+)", text.value):
            url = parse_url(excerpt(text, *setting.span(1)))
            return url.address if url else None
    return None


def is_for_migrations(handed: Handed) -> bool:
    pattern = r"(?i)direct|migrat|flyway|liquibase|shadow|unpooled|non_?pooling"
    return re.search(pattern, handed.variable.name) is not None


def _locks(tool: Tool, argv: list[Text], env: Env, container: Container) -> bool:
    settings = [word.value for word in argv] + [f"{k}={v.value}" for k, v in env.variables.items()]
    if tool.name == "Flyway":
        tag = (
            re.match(r"\d{1,4}(?:\.\d{1,4}){0,2}", container.tag)
            if "flyway" in container.image
            else None
        )
        version = (*map(int, tag[0].split(".")), 99, 99)[:3] if tag else _FIRST_TRANSACTIONAL_FLYWAY
        turned_off = (re.search(r"(?i)transactional[._]?lock=false", one) for one in settings)
        return version < _FIRST_TRANSACTIONAL_FLYWAY or any(turned_off)
    if tool.unlocked_by and any(re.search(tool.unlocked_by, one) for one in settings):
        return False
    return tool.locks
