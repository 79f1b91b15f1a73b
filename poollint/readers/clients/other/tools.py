"""Programs that connect briefly and keep no pool: migration tools, clients and exporters."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from poollint.model.text import Text
from poollint.parsing.options import program_of
from poollint.readers.containers.container import Container

if TYPE_CHECKING:
    from poollint.readers.containers.addresses import AddressVariable


class Tool(NamedTuple):
    name: str
    command: str  # a pattern for the start of its command line
    images: tuple[str, ...] = ()  # how the names end of those whose own program it is
    migrates: bool = True
    locks: bool = False  # takes a session advisory lock
    unlocked_by: str = ""  # a pattern for the setting that turns the lock off
    doubt: str = ""  # why the lock, or else its one connection, is only assumed


ANY_MIGRATION = "migration"
_NODE = r"(?:(?:node|yarn|pnpm|bunx?|npm|exec|run|dlx) )*(?:\S*/)?"
_TOOLS = (
    Tool("Flyway", r"flyway\b", ("flyway",)),
    Tool("Liquibase", r"liquibase\b", ("liquibase",)),
    Tool("golang-migrate", r"migrate .*-database\b", ("migrate/migrate",), locks=True),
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
    Tool("Alembic", r"(?:python\S* -m )?alembic\b"),
    Tool("dbmate", r"dbmate\b", ("dbmate",)),
    Tool("goose", r"goose\b", ("/goose", "/goose-docker")),
    Tool(ANY_MIGRATION, r"(?:atlas|sqitch|tern)\b", ("arigaio/atlas", "sqitch")),
    Tool(
        ANY_MIGRATION,
        r"(?!.*(?: -|start|serve))(?:\S+ ){0,3}\S*(?i:migrat(?:e|ions?))(?:[.:]\w+)?(?: \w+)?$",
    ),
    Tool(
        "exporter",
        r"(?:postgres|mysqld|sql)_exporter",
        ("postgres-exporter", "postgres_exporter", "mysqld-exporter", "sql_exporter"),
        False,
    ),
    Tool(
        "database console",
        r"pgweb\b",
        ("pgadmin4", "pgadmin", "adminer", "phpmyadmin", "pgweb", "cloudbeaver"),
        migrates=False,
        doubt="one person at a time uses the console",
    ),
    Tool(
        "Django command",
        r"(?:python\S* )?(?:\S*manage\.py|django-admin) "
        r"(?:createsuperuser|loaddata|clearsessions)\b",
        migrates=False,
    ),
    Tool(
        "database client",
        r"(?:psql|pg_isready|pg_dump(?:all)?|pg_restore|pg_amcheck|createdb|dropdb|reindexdb"
        r"|vacuumdb|mysql(?:dump|admin)?|mariadb(?:-dump|-admin)?)(?: |$)",
        migrates=False,
    ),
)
_BY_COMMAND = "|".join(f"(?P<t{at}>{tool.command})" for at, tool in enumerate(_TOOLS))
_IMAGES = tuple(image for tool in _TOOLS for image in tool.images)
_BY_NAME = Tool(ANY_MIGRATION, "")
_BACKUP = Tool("backup", "", migrates=False, doubt="a backup or a restore holds one connection")
_SCRIPTS = Tool("database client", "", migrates=False, doubt="its scripts run one client at a time")
_MIGRATION_NAME = r"migrat(?:e|ions?|or)\b|flyway|liquibase|create-?db\b|\bdb-?create\b"

_SETUP_NAME = (
    r"\b(?:init(?:db|iali[sz]e)?|set-?up|seed|bootstrap|schema|provision|create|upgrade)\b"
)


def tool_of(argv: list[Text]) -> Tool | None:
    line = " ".join([program_of(argv), *(word.value for word in argv[1:])])
    match = re.match(_BY_COMMAND, line[:500])
    return _TOOLS[int(str(match.lastgroup)[1:])] if match else None


def tool_in(container: Container) -> Tool | None:
    """The tool that the whole container is, by its image or as a one-off named for its work."""
    for image in container.repository, container.base_image.partition(":")[0]:
        if image.endswith(_IMAGES):
            return next(tool for tool in _TOOLS if image.endswith(tool.images))
    if any(re.match("(?i)--change-?log-?file", word.value) for word in container.args or ()):
        return next(tool for tool in _TOOLS if tool.name == "Liquibase")
    one_off = container.job or (container.name if container.is_init else "")
    names = f"{one_off} {container.repository.rpartition('/')[2]}"
    if "jobTemplate" in container.origin.keys:
        programs = (program_of(command.argv) for command in container.commands)
        names = " ".join([names, container.name, *programs])
    if not container.application and re.search(r"backup|dump(?:all)?\b|restore", names):
        return _BACKUP
    if container.is_job and re.search(r"(?:^|/)postg(?:res|is)(?:[:@]|$)", container.base_image):
        return None if container.language else _SCRIPTS
    is_named = one_off and re.search(_MIGRATION_NAME, f"{one_off} {container.name}")
    return _BY_NAME if is_named else None


def is_setup_job(container: Container) -> bool:
    return bool(container.job and re.search(_SETUP_NAME, f"{container.job} {container.name}"))


def is_for_migrations(given: AddressVariable) -> bool:
    # DIRECT_URL and directUrl, but not the database of a service called directory.
    pattern = r"(?<!re)direct(?!or|us)|migrat|flyway|liquibase|shadow|unpooled|non_?pooling"
    return re.search(pattern, given.variable.name.lower()) is not None


def for_serving(given: list[AddressVariable]) -> list[AddressVariable]:
    """Without those that are meant for migrations, unless there are no others."""
    return [each for each in given if not is_for_migrations(each)] or given
