"""The images whose entry script writes pgbouncer.ini from a fixed list of variables."""

from collections.abc import Callable
from typing import NamedTuple

from poollint.model.finding import Edit, Problem, Remedy, Trouble
from poollint.model.origin import default_of
from poollint.model.pooler import Version
from poollint.model.text import HOLE, Gap, Missing, Text
from poollint.parsing.urls import host_gap, parse_url
from poollint.readers.containers.container import Container
from poollint.readers.poolers.pgbouncer.ini import users_in
from poollint.readers.poolers.pgbouncer.settings import Settings, key_meant
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import piece, refusal
from poollint.readers.servers.startup import variable

_EVERY_IMAGE = """pool_mode default_pool_size min_pool_size reserve_pool_size reserve_pool_timeout
    max_client_conn max_db_connections ignore_startup_parameters server_lifetime query_timeout
    query_wait_timeout client_idle_timeout idle_transaction_timeout server_idle_timeout
    server_reset_query auth_user"""
# A variable named after one of these was meant to change a pool.
_POOL_KEYS = f"""{_EVERY_IMAGE} max_user_connections max_prepared_statements
    max_db_client_connections max_user_client_connections""".split()


_FIRST_WORDS = ("pool", "default_", "max_", "min_", "reserve")


class Variables(NamedTuple):
    container: Container
    settings: Settings

    def get(self, name: str) -> Text | None:
        """A variable, or the file that its _FILE twin names."""
        if path := variable(self.container, f"{name}_FILE"):
            gap = Gap(f"the file that {name}_FILE names is not in sight")
            text = self.container.file(path.value) or Text.unknown(gap, path.origin)
            return Text.built(text.value.strip(), text.origin, [text], name)
        return variable(self.container, name)

    def get_or(self, name: str, default: str) -> Text:
        doubt = self.container.env.doubt(name)
        return self.get(name) or Text(default, default_of("the image"), name, assumed=doubt)

    def needed(self, name: str, default: str = "") -> Text:
        """A part of the backend's address, which an unreadable source is likelier to hold."""
        unseen = self.container.env.unseen
        if (text := self.get(name)) or (default and not unseen):
            return text or self.get_or(name, default)
        unset = Gap("{} is not set", Missing.VARIABLE, name)
        gap = unseen[0]._replace(key=name) if unseen else unset
        return Text.unknown(gap, self.container.origin, name)

    def list_users(self, path: str, *written: Text | None) -> None:
        text = self.container.file(path)
        listed = users_in(text) if text else frozenset[str]()
        names = [user.value for user in written if user]
        if listed is not None and not any(HOLE in name for name in names):
            self.settings.pooler.listed_users = listed.union(names)


def _bitnami(variables: Variables) -> None:
    settings, get = variables.settings, variables.get
    name = variables.needed("PGBOUNCER_DATABASE", "postgres")
    user = get("POSTGRESQL_USERNAME") or variables.get_or("POSTGRESQL_USER", "postgres")
    values = {
        "host": variables.needed("POSTGRESQL_HOST", "postgresql"),
        "port": variables.get_or("POSTGRESQL_PORT", "5432"),
    }
    if name.value != "*" and (database := get("POSTGRESQL_DATABASE")):
        values["dbname"] = database
    if variables.get_or("PGBOUNCER_SET_DATABASE_USER", "").value.lower() in ("yes", "true", "1"):
        values["user"] = user
    settings.add_entry(name, values, name)
    number = 0
    while line := get(f"PGBOUNCER_DSN_{number}"):
        entry, equals, _ = line.value.partition("=")
        if equals:
            connection = piece(line, len(entry) + 1, len(line.value))
            settings.add_database(line.with_value(entry.strip()), connection)
        else:
            settings.unlisted = host_gap(line)
        number += 1
    more = users_in(variables.get_or("PGBOUNCER_USERLIST", ""))
    listed = [user.with_value(name) for name in ({HOLE} if more is None else more)]
    variables.list_users("/bitnami/pgbouncer/conf/userlist.txt", user, *listed)


def _edoburu(variables: Variables) -> None:
    settings, users = variables.settings, []
    urls = variables.get("DATABASE_URLS") or variables.get("DATABASE_URL")
    backends = [_backend(urls.with_value(url)) for url in urls.value.split(",")] if urls else []
    for name, values in backends or [_separate_parts(variables)]:
        settings.add_entry(name, values, name)
        users.append(values["auth_user"])
    has_password = urls or variables.get("DB_PASSWORD") or variables.container.env.unseen
    path = variables.get_or("AUTH_FILE", "/etc/pgbouncer/userlist.txt").value
    variables.list_users(path, *(users if has_password else ()))


def _backend(url: Text) -> tuple[Text, dict[str, Text]]:
    parsed = parse_url(url)
    if parsed is None:
        unknown = Text.unknown(host_gap(url), url.origin, url.name)
        return unknown, {"host": unknown, "auth_user": unknown}
    address = parsed.address
    absent = "*" if url.complete else HOLE
    parts = {"host": address.host or HOLE, "port": str(address.port or 5432)}
    parts["auth_user"] = address.user or ("postgres" if url.complete else HOLE)
    values = {key: url.with_value(part) for key, part in parts.items()}
    return url.with_value(address.database or absent), values


def _separate_parts(variables: Variables) -> tuple[Text, dict[str, Text]]:
    return variables.get_or("DB_NAME", "*"), {
        "host": variables.needed("DB_HOST"),
        "port": variables.get_or("DB_PORT", "5432"),
        "auth_user": variables.needed("DB_USER", "postgres"),
    }


def _pgbouncer_project(variables: Variables) -> None:
    keys = ("port", "dbname", "pool_size", "reserve_pool", "pool_mode", "max_db_connections")
    values = {key: text for key in keys if (text := variables.get(f"DATABASES_{key.upper()}"))}
    values["host"] = variables.needed("DATABASES_HOST")
    values["user"] = variables.needed("DATABASES_USER", "postgres")
    name = variables.get_or("DATABASES_CLIENT_SIDE_DBNAME", "*")
    variables.settings.add_entry(name, values, name)


class Image(NamedTuple):
    vendor: str  # found in the image's name
    prefix: str
    keys: list[str]
    port_variable: str
    port: int
    backend_variables: tuple[str, ...]
    add_entries: Callable[[Variables], None]
    files: tuple[str, ...] = ()  # any of which takes the place of all the variables
    newest: Version | None = None


IMAGES = (
    Image(
        "bitnami",
        "PGBOUNCER_",
        f"{_EVERY_IMAGE} max_prepared_statements".split(),
        "PGBOUNCER_PORT",
        6432,
        ("POSTGRESQL_HOST", "POSTGRESQL_PASSWORD", "PGBOUNCER_DATABASE", "PGBOUNCER_DSN_0"),
        _bitnami,
        ("/bitnami/pgbouncer/conf/pgbouncer.ini", "/opt/bitnami/pgbouncer/conf/pgbouncer.ini"),
    ),
    Image(
        "edoburu/",
        "",
        f"""{_EVERY_IMAGE} max_prepared_statements max_user_connections auth_dbname
        server_reset_query_always tcp_keepidle""".split(),
        "LISTEN_PORT",
        5432,
        ("DB_HOST", "DATABASE_URL", "DATABASE_URLS"),
        _edoburu,
        ("/etc/pgbouncer/pgbouncer.ini",),
    ),
    Image(
        "pgbouncer/pgbouncer:",
        "PGBOUNCER_",
        f"{_EVERY_IMAGE} max_user_connections server_reset_query_always".split(),
        "PGBOUNCER_LISTEN_PORT",
        6432,
        ("DATABASES_HOST",),
        _pgbouncer_project,
        newest=(1, 15),
    ),
)


def read_variables(
    container: Container, image: Image, version: Version | None, is_sure: bool
) -> Reading:
    """`is_sure` is false for a renamed image, which only its variables' names give away."""
    settings = Settings(container.name, container.origin, version or image.newest)
    settings.pooler.spelling = image.prefix + "{KEY}"
    variables = Variables(container, settings)
    settings.set("listen_port", variables.get_or(image.port_variable, str(image.port)))
    ignored = variables.get_or(f"{image.prefix}IGNORE_STARTUP_PARAMETERS", "extra_float_digits")
    settings.set("ignore_startup_parameters", ignored)
    for key in image.keys:
        if value := variables.get(image.prefix + key.upper()):
            settings.set(key, value)
    image.add_entries(variables)
    if container.env.unseen:
        settings.doubt(container.env.doubt(f"{image.prefix}POOL_MODE or a pool size"))
    if is_sure:
        settings.problems += _unread(container, image)
    else:
        settings.doubt(f"image {container.repository} keeps PgBouncer's defaults")
        for problem in settings.problems:
            problem.assumed = f"image {container.repository} reads the usual variables"
    return settings.reading()


def pool_variables(container: Container) -> list[tuple[str, str, Text]]:
    """Each variable that is named like a pool setting, with that setting's key."""
    found = []
    for name, value in container.env.variables.items():
        stem = name.lower().removeprefix("pgbouncer_")
        # Names such as DB_POOL_SIZE are an application's, from a ConfigMap that both use.
        if value.value and (stem in _POOL_KEYS or stem.startswith(_FIRST_WORDS)):
            key = key_meant(stem, _POOL_KEYS)
            found += [(name, key, value)] if key else []
    return found


def _unread(container: Container, image: Image) -> list[Problem]:
    problems = []
    read = {f"{image.prefix}{key.upper()}{twin}" for key in image.keys for twin in ("", "_FILE")}
    for name, key, value in pool_variables(container):
        spelt = image.prefix + key.upper()
        # A variable that is copied into the right one, with $(NAME), has done its job.
        copy = variable(container, spelt) if spelt in read else None
        if name in read or (copy and copy.value == value.value):
            continue
        cure = Remedy(f"rename it to {spelt}", Edit(value.origin, spelt, "rename"))
        cure = cure if spelt in read else Remedy(f"set {key} in a mounted pgbouncer.ini")
        if name == "POOL_SIZE" and not image.prefix:
            cause = "the image writes POOL_SIZE into [pgbouncer], which has no such setting"
            problems.append(refusal("PgBouncer", cause, value, cure, name))
        else:
            message = f"{name} does nothing: image {container.repository} does not read it"
            problems.append(Problem(Trouble.IGNORED, message, value.origin, cure, name))
    return problems
