"""PostgreSQL in a container: the official image and those built on it, Bitnami's and Red Hat's."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import default_of
from poollint.model.quantity import Setting, known
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.options import arguments
from poollint.parsing.versions import postgres_major
from poollint.readers.containers.container import Container, Env
from poollint.readers.databases.conf import Conf
from poollint.readers.databases.parameters import MODELLED, Parameters
from poollint.readers.databases.stray_limit import OFFICIAL, RED_HAT, weigh_limit
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import c_integer, lines, named, piece
from poollint.readers.servers.startup import (
    Server,
    build_mentions,
    files_in,
    flags,
    port_number,
    variable,
)
from poollint.readers.servers.templates import ELSEWHERE, as_applied, is_from_template

POSTGRES = Server(
    images=re.compile(
        r"postgres(?:ql)?|postgis|pgvector|timescale(?:db)?|paradedb|pgautoupgrade|citus"
    ),
    programs=("postgres", "postmaster", "run-postgresql"),
    port=5432,
    variables=("POSTGRES_PASSWORD", "POSTGRES_PASSWORD_FILE", "POSTGRES_HOST_AUTH_METHOD"),
)
# Images known to leave PostgreSQL's own limit alone.
_STOCK = re.compile(
    rf"(?:{OFFICIAL}|(?:postgis|pgvector|ankane|pgautoupgrade)/)"
    r"(?:postgres|postgis|pgvector|pgautoupgrade)(?:[:@]|$)"
)
_VENDORS = re.compile(rf"bitnami\w*/|(?:{RED_HAT})\S*/postgresql|timescale/")
_EDITS_THE_LIMIT = r"max_connections|postgresql\.conf"
_RED_HAT = re.compile(r"postgresql-\d\d\b|(?:redhat|sclorg|openshift)\S*/postgresql")
_INIT_SCRIPTS = "/docker-entrypoint-initdb.d"
_ALTER_SYSTEM = re.compile(r"(?i)\balter\s+system\s+set\s+(\w+)\s*(?:=|to)\s*'?([^';\"]*[^';\"\s])")
_MAY_CONFIGURE = re.compile(f"(?i)system|{_EDITS_THE_LIMIT}|{HOLE}")
_SHORT_OPTIONS = {"-N": "max_connections", "-p": "port", "-D": "pgdata"}
# To its getopt, --name=value is the option "-" with the value name=value.
_VALUED = {f"-{letter}" for letter in "BcCdDfhkNprStvW-"}


def read_postgres(container: Container, image: str) -> Reading:
    parameters = Parameters(postgres_major(image))
    conf = Conf(parameters, container.file, partial(files_in, container, suffix=".conf"))
    conf.template = ELSEWHERE if is_from_template(container) else None
    words = POSTGRES.arguments(container)
    if words is None:
        parameters.doubt = "the container's start-up script does not set max_connections"
    if "bitnami" in image:
        words = [*(words or ()), *flags(container, "POSTGRESQL_EXTRA_FLAGS")]
    options = _options([*map(as_applied, words or ())], parameters)
    chosen = options.pop("config_file", None)
    if chosen:
        _read_chosen_file(container, conf, chosen.value)
    elif "bitnami" in image:
        _bitnami(container, conf)
    elif _RED_HAT.search(image):
        _variables(container, parameters, ["POSTGRESQL_"], "max_connections")
        conf.read_directory("/opt/app-root/src/postgresql-cfg")
    else:
        _official(container, conf, image, options.get("pgdata") or variable(container, "PGDATA"))
    if not (chosen or "bitnami" in image or _STOCK.search(image)):
        _read_mounted_file(container, conf)
    _init_scripts(container, parameters, seen=chosen is not None)
    for name, value in options.items():
        parameters.set(name, value)
    if _STOCK.search(image) and not (chosen or parameters.doubt):
        parameters.problems += _unread(container, conf)
    if "max_connections" not in options and not (chosen and parameters.limits):
        _doubt_limit(container, conf, image)
    reading = parameters.reading(container.name, container.origin)
    port = options.get("port") or variable(container, "PGPORT", "POSTGRESQL_PORT_NUMBER")
    reading.databases[0].port = port_number(port) if port else POSTGRES.port
    return reading


def _doubt_limit(container: Container, conf: Conf, image: str) -> None:
    """Only its command line is sure to reach the server in an image of someone's own."""
    parameters = conf.parameters
    is_stock = bool(_STOCK.search(image) or _VENDORS.search(image))
    is_stock = is_stock and not build_mentions(container, _EDITS_THE_LIMIT)
    ignored = {each.aspect for each in parameters.problems if each.trouble is Trouble.IGNORED}
    if "config_file" in ignored:
        ignored.update(path for path in container.files if path.endswith("/postgresql.conf"))
    understood = {*conf.paths, *parameters.limits, *ignored}
    doubt = weigh_limit(container, parameters.written, understood, is_stock)
    parameters.doubt = parameters.doubt or doubt


def _options(words: list[Text], parameters: Parameters) -> dict[str, Text]:
    """The parameters on a command line, of which the last wins."""
    found: dict[str, Text] = {}
    for flag, word, start, _ in arguments(words, _VALUED, joiner=""):
        if word is None:
            continue
        if not flag and word.value.startswith(HOLE):
            parameters.doubt = word.gap.despite("no argument sets max_connections")
        value = piece(word, start, len(word.value)) if start else word
        if name := _SHORT_OPTIONS.get(flag):
            found[name] = named(value, name)
        elif flag in ("-c", "--"):
            name, equals, _ = value.value.partition("=")
            if HOLE in name:
                parameters.doubt = value.gap.despite("no argument sets max_connections")
            elif equals and not re.search(r"\s", name):
                setting = piece(value, len(name) + 1, len(value.value), name)
                found[name.replace("-", "_").lower()] = setting
            else:
                cure = "pass -c and name=value as two arguments, with no spaces around ="
                parameters.refuse("a -c argument is not name=value", value, cure, "arguments")
                parameters.doubt = "the argument that is refused does not set max_connections"
    return found


def _read_chosen_file(container: Container, conf: Conf, path: str) -> None:
    text = container.file(path)
    if text is None or text.value == HOLE:
        # Something writes it at start-up, most likely from the one that is mounted.
        for writer in (container, *container.initialisers):
            mounted = [file for name, file in writer.files.items() if "postgresql.conf" in name]
            if len(mounted) == 1:
                text, conf.template = mounted[0], Env(writer.env.variables, writer.env.unseen)
                break
    if text is None or text.value == HOLE:
        conf.parameters.hidden = Gap(text.why_unknown if text else f"{path} is not in sight")
    else:
        conf.read(text, path)


def _read_mounted_file(container: Container, conf: Conf) -> None:
    """A product's own image tends to copy in the postgresql.conf that it is given."""
    paths = [path for path in container.files if posixpath.basename(path) == "postgresql.conf"]
    is_set = "max_connections" in conf.parameters.written
    if len(paths) == 1 and paths[0] not in conf.paths and not is_set:
        why = f"image {container.repository} reads {paths[0]}"
        conf.read(replace(container.files[paths[0]], assumed=why), paths[0])


def _bitnami(container: Container, conf: Conf) -> None:
    # The image copies mounted files, then writes its variables above the line that reads conf.d.
    for directory in ("/bitnami/postgresql/conf", "/opt/bitnami/postgresql/conf"):
        if text := container.files.get(f"{directory}/postgresql.conf"):
            conf.read(text, f"{directory}/postgresql.conf")
    if gap := container.unseen_mounts.get("/bitnami/postgresql/conf"):
        conf.parameters.doubt = gap.despite("its postgresql.conf does not set max_connections")
    prefixes = ["POSTGRESQL_", "POSTGRES_"]
    _variables(container, conf.parameters, prefixes, "max_connections", "statement_timeout")
    for directory in ("/bitnami/postgresql", "/bitnami/repmgr", "/opt/bitnami/postgresql"):
        conf.read_directory(f"{directory}/conf/conf.d")


def _variables(
    container: Container, parameters: Parameters, prefixes: list[str], *keys: str
) -> None:
    for key in keys:
        if value := variable(container, *(prefix + key.upper() for prefix in prefixes)):
            parameters.set(key, value)
    name = f"{prefixes[0]}MAX_CONNECTIONS"
    default = known(100, default_of("PostgreSQL"), Setting(name, minimum=1))
    parameters.defaults["max_connections"] = default.assuming(container.env.doubt(name))


def _official(container: Container, conf: Conf, image: str, data: Text | None) -> None:
    parameters = conf.parameters
    # initdb takes -c and --set from version 16, and writes them into postgresql.conf.
    for word in flags(container, "POSTGRES_INITDB_ARGS"):
        if match := re.match(rf"(?:-c|--set=)?({'|'.join(MODELLED)})=", word.value):
            parameters.set(match[1], piece(word, match.end(), len(word.value), match[1]))
    if "timescale" in image and (tuned := variable(container, "TS_TUNE_MAX_CONNS")):
        parameters.set("max_connections", tuned)
    directory = data.value.rstrip("/") if data else "/var/lib/postgresql/data"
    # initdb starts the real file as a copy of the sample.
    for path, text in container.files.items():
        if path.startswith("/usr/") and path.endswith("/postgresql.conf.sample"):
            conf.read(text, path)
    for path in (f"{directory}/postgresql.conf", f"{directory}/postgresql.auto.conf"):
        if path in container.files:
            conf.read(container.files[path], path)
    if not _STOCK.search(image) or build_mentions(container, _EDITS_THE_LIMIT):
        parameters.doubt = f"image {container.repository} keeps PostgreSQL's default limit"
    elif any(re.search(_EDITS_THE_LIMIT, text.value) for text in _scripts(container)):
        parameters.doubt = "no start-up script sets max_connections"


def _scripts(container: Container) -> Iterator[Text]:
    for each in (container, *container.initialisers):
        yield from each.written_command
    for path, text in container.files.items():
        if path.endswith(".sh") and not path.startswith(_INIT_SCRIPTS):
            yield text


def _unread(container: Container, conf: Conf) -> list[Problem]:
    """Ways to set the limit that other images offer, and that the official one passes over."""
    problems = []
    for name in ("POSTGRES_MAX_CONNECTIONS", "POSTGRESQL_MAX_CONNECTIONS", "PG_MAX_CONNECTIONS"):
        value = variable(container, name)
        if value is None or "max_connections" in conf.parameters.written:
            continue
        # A small figure in a shared ConfigMap is likelier to be an application's pool size.
        is_own = value.origin.document == container.origin.document
        if is_own or (c_integer(value.value) or 0) > 100:
            message = f"{name} does nothing: the postgres image has no variable for the limit"
            cure = Remedy(f'add "-c", "max_connections=$({name})" to the container\'s args')
            problems.append(Problem(Trouble.IGNORED, message, value.origin, cure, name))
    for path, text in container.files.items():
        if posixpath.basename(path) == "postgresql.conf" and path not in conf.paths:
            message = f"{path} is mounted, but nothing tells PostgreSQL to read it"
            cure = Remedy(f'add "-c", "config_file={path}" to the container\'s args')
            problems.append(Problem(Trouble.IGNORED, message, text.origin, cure, "config_file"))
    return problems


def _init_scripts(container: Container, parameters: Parameters, seen: bool) -> None:
    """ALTER SYSTEM beats every file. Other edits matter only while the default file is in use."""
    for script in files_in(container, _INIT_SCRIPTS, (".sql", ".sh")):
        # Most are schemas and data, which can be large.
        for line in lines(script) if _MAY_CONFIGURE.search(script.value) else ():
            code = re.split("--|#", line.value, maxsplit=1)[0]
            if (match := _ALTER_SYSTEM.search(code)) and "$" not in match[2]:
                parameters.set(match[1], piece(line, *match.span(2), match[1]))
            elif not seen and re.search(f"{_EDITS_THE_LIMIT}|^{HOLE}$", code):
                parameters.doubt = f"the scripts in {_INIT_SCRIPTS} do not set max_connections"
