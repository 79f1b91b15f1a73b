"""MySQL and MariaDB: the connection limit, and the idle limit that they always have."""

import re

from poollint.model.database import Cutoff, Database
from poollint.model.origin import Origin, default_of
from poollint.model.quantity import Quantity, Setting, known
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.decoding import unmarked
from poollint.parsing.options import arguments
from poollint.readers.containers.container import Container
from poollint.readers.databases.stray_limit import OFFICIAL, RED_HAT, weigh_limit
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import lines, named, piece, quantity
from poollint.readers.servers.startup import (
    Server,
    build_mentions,
    files_in,
    flags,
    port_number,
    variable,
)

MYSQL = Server(
    images=re.compile(r"mysql|mariadb|^percona(?:-server)?$"),
    programs=("mysqld", "mariadbd", "mysqld_safe", "run-mysqld"),
    port=3306,
    variables=("MYSQL_ROOT_PASSWORD", "MARIADB_ROOT_PASSWORD", "MYSQL_ALLOW_EMPTY_PASSWORD"),
)
_MYSQL = default_of("MySQL")
DEFAULT_LIMIT = known(151, _MYSQL, Setting("max_connections", minimum=1))
_STOCK = re.compile(
    rf"(?:{OFFICIAL}|bitnami\w*/|mysql/|percona/)(?:mysql|mariadb|percona)(?:-server)?(?:[:@]|$)"
    rf"|(?:{RED_HAT})\S*/(?:mysql|mariadb)-\d\d"
)
_RED_HAT = re.compile(r"(?:mysql|mariadb)-\d\d")
# In the order that the images read them.
_DIRECTORIES = (
    "/etc",
    "/etc/my.cnf.d",
    "/etc/mysql",
    "/etc/mysql/mariadb.conf.d",
    "/etc/mysql/conf.d",
    "/etc/mysql/mysql.conf.d",
    "/opt/bitnami/mysql/conf",
    "/opt/bitnami/mariadb/conf",
)
_IN_DIRECTORIES = re.compile(rf"(?:{'|'.join(_DIRECTORIES)})/[^/]+\.cnf")
_SERVER_GROUP = re.compile(r"(?i)\s*\[(?:mysqld|server|mariadbd?)(?:-[\d.]+)?\]")
_OPTION = re.compile(r"\s*(?:--)?(?:loose[-_])?([\w-]+)\s*=\s*['\"]?([^\s#'\"]*)")


def mysql_database(
    name: str, origin: Origin, written: dict[str, Text], limit: Quantity
) -> Database:
    """`limit` applies unless max_connections is written."""
    if text := written.get("max_connections"):
        limit = quantity(text, _whole(text, 1), minimum=1)
    idle = known(28_800_000, _MYSQL, Setting("wait_timeout", 1000, 1000))
    idle = idle if limit.is_known else idle.assuming("nothing out of sight sets wait_timeout")
    if text := written.get("wait_timeout"):
        idle = quantity(text, _whole(text, 1000), 1000, 1000)
    # The administrator's slot is an extra one, so nothing is reserved.
    reserved = known(0, _MYSQL)
    return Database(name, origin, limit, reserved, "mysql", cutoffs=[Cutoff("wait_timeout", idle)])


def read_mysql(container: Container, image: str) -> Reading:
    written: dict[str, Text] = {}
    words = MYSQL.arguments(container)
    is_stock = _STOCK.search(image) and not build_mentions(container, "max.connections")
    doubt = "" if is_stock else f"image {container.repository} keeps MySQL's default limit"
    if words is None:
        doubt = "the container's start-up script does not set max_connections"
    if _RED_HAT.search(image) and (text := variable(container, "MYSQL_MAX_CONNECTIONS")):
        written["max_connections"] = text
    for directory in _DIRECTORIES:
        for text in files_in(container, directory, ".cnf"):
            if text.value == HOLE:
                doubt = text.gap.despite(f"{text.name} does not set max_connections")
            written |= option_file(text)
    words = list(words or ())
    if "bitnami" in image:
        words += flags(container, "MYSQL_EXTRA_FLAGS", "MARIADB_EXTRA_FLAGS")
    given = _arguments(words)
    for key in ("defaults_file", "defaults_extra_file"):
        if key in given and (text := container.file(given[key].value)):
            written |= option_file(text)
    understood = [path for path in container.files if _IN_DIRECTORIES.fullmatch(path)]
    understood += [text.value for key, text in written.items() if key == "max_connections"]
    stray = weigh_limit(container, written, understood, bool(is_stock))
    written |= given
    limit = DEFAULT_LIMIT.assuming(doubt or stray)
    if "linuxserver/" in image:  # its first start puts this in /config/custom.cnf
        limit = known(100, default_of("linuxserver/mariadb"), limit.setting)
        limit = limit.assuming("custom.cnf on its volume is as the image wrote it")
    database = mysql_database(container.name, container.origin, written, limit)
    database.port = port_number(written["port"]) if "port" in written else MYSQL.port
    return Reading(databases=[database])


def option_file(text: Text) -> dict[str, Text]:
    found: dict[str, Text] = {}
    group = ""
    for line in lines(text):
        written = unmarked(line.value).lstrip()
        if written.startswith("["):
            group = written if "]" in written else ""
        elif _SERVER_GROUP.match(group) and (option := _option(line)):
            found |= option
        elif re.match(r"max[-_]connections\b", written) and _SERVER_GROUP.match(
            group or "[mysqld]"
        ):
            gap = Gap(f"in {text.name}, max_connections lacks its = or a [mysqld] above it")
            found["max_connections"] = Text.unknown(gap, line.origin, "max_connections")
    return found


def _arguments(words: list[Text]) -> dict[str, Text]:
    found: dict[str, Text] = {}
    for flag, word, start, _ in arguments(words):
        if word and flag.startswith("--"):
            found |= _option(word) if start else {flag[2:].replace("-", "_"): named(word, flag[2:])}
    return found


def _option(text: Text) -> dict[str, Text]:
    match = _OPTION.match(text.value)
    return {match[1].replace("-", "_"): piece(text, *match.span(2), match[1])} if match else {}


def _whole(text: Text, unit: int) -> int | None:
    """The server raises a zero to its minimum of 1."""
    match = re.fullmatch(r"([0-9]{1,9})([kK]?)", text.value)
    return max(int(match[1]) * (1024 if match[2] else 1), 1) * unit if match else None
