"""The connections of a migration tool, a database client or an exporter."""

import re

from poollint.model.finding import Remedy
from poollint.model.origin import default_of
from poollint.model.pool import Address, Feature, Pool, SessionUse
from poollint.model.quantity import known, unknown
from poollint.model.text import Text
from poollint.parsing.options import arguments
from poollint.parsing.spans import excerpt
from poollint.parsing.urls import address_from, parse_url
from poollint.parsing.versions import parse_version
from poollint.readers.clients.other.tools import ANY_MIGRATION, Tool, is_for_migrations
from poollint.readers.containers.addresses import address_variables, unplaced
from poollint.readers.containers.container import Container, Env

_FIRST_TRANSACTIONAL_FLYWAY = (9, 1, 2)
_CLIENT_FLAGS = {
    **dict.fromkeys(("-h", "--host"), "host"),
    **dict.fromkeys(("-d", "--dbname"), "dbname"),
    **dict.fromkeys(("-U", "--username"), "user"),
    **dict.fromkeys(("-p", "--port"), "port"),
}


def tool_pool(tool: Tool, argv: list[Text], env: Env, container: Container) -> Pool | None:
    if argv and argv[0].value.endswith("pg_isready"):
        return None  # it never logs in
    origin = argv[0].origin if argv else container.origin.child("image")
    address = _in_prisma_schema(env, container) if tool.name == "Prisma Migrate" else None
    address = address or _address(tool, argv, env) or _mounted_address(container)
    if address is None and tool.migrates and tool.name != ANY_MIGRATION:
        address = unplaced(env, Text("", origin)).address
    if address is None:
        return None
    if tool.migrates:
        what = f"{tool.name} take{'' if tool.name.endswith('s') else 's'} a session advisory lock"
        remedy = Remedy("run migrations on a connection that goes straight to the server")
        lock = SessionUse(Feature.ADVISORY_LOCK, what, origin, remedy, assumed=tool.doubt)
        locks = address.may_be_postgres and _locks(tool, argv, env, container)
        return Pool.migration(tool.name, origin, address, *([lock] if locks else []))
    size = known(1, default_of(tool.name)).assuming(tool.doubt)
    if any(word.value.startswith(("-j", "--jobs")) for word in argv):
        size = unknown("it works on several connections at once", origin)
    return Pool(tool.name, origin, address, size, name=tool.name, pre_ping=None, is_tool=True)


def _address(tool: Tool, argv: list[Text], env: Env) -> Address | None:
    """Its command line wins; failing that, it prefers a variable that is meant for it."""
    urls = {
        f"DATABASE_{at}_URL": word.with_value(re.sub(r"^--?[\w-]+=", "", word.value))
        for at, word in enumerate(argv)
        if "://" in word.value
    }
    if given := address_variables(Env(urls)):
        return given[0].address
    flags = {
        _CLIENT_FLAGS[flag]: word.with_value(word.value[start:])
        for flag, word, start, _ in arguments(argv, _CLIENT_FLAGS, joiner="=")
        if word and flag in _CLIENT_FLAGS and not word.value[start:].startswith("-")
    }
    if "host" in flags and not tool.migrates:
        parts = {name: word.value for name, word in flags.items()}
        engine = "mysql" if re.search("mysql|maria", argv[0].value) else "postgresql"
        return address_from(parts, engine, flags["host"])
    if bare := env.get("DATA_SOURCE_URI"):
        env = Env({"DATABASE_URL": bare.with_value(f"postgresql://{bare.value}")})
    in_env = sorted(address_variables(env), key=lambda one: is_for_migrations(one) != tool.migrates)
    return in_env[0].address if in_env else None


def _in_prisma_schema(env: Env, container: Container) -> Address | None:
    """By the variable that `directUrl` reads, or else `url`. No other has any effect."""
    if (application := container.application) is None:
        return None
    tree = application.tree
    paths = [path for path in tree.under(application.root) if path.endswith(".prisma")]
    schema = "\n".join(tree.read(path).value for path in paths)
    for key in ("directUrl", "url"):
        if names := set(re.findall(rf'(?m)^\s*{key}\s*=\s*env\(\s*"(\w+)"', schema)):
            text = env.get(min(names))
            own = Env({"DATABASE_URL": text} if text else {}, env.unseen)
            given = address_variables(own) or [unplaced(own, Text("", container.origin))]
            return given[0].address if len(names) == 1 else None
    return None


def _mounted_address(container: Container) -> Address | None:
    """From a flyway.conf or a liquibase.properties."""
    for text in container.files.values():
        if setting := re.search(r"(?m)^[\w.]*url *[=:] *(jdbc:\S+)", text.value):
            url = parse_url(excerpt(text, *setting.span(1)))
            return url.address if url else None
    return None


def _locks(tool: Tool, argv: list[Text], env: Env, container: Container) -> bool:
    settings = [word.value for word in argv] + [f"{k}={v.value}" for k, v in env.variables.items()]
    if tool.name == "Flyway":
        tag = parse_version(container.tag) if "flyway" in container.image else ()
        version = (*tag, 99, 99)  # a short tag follows its newest release
        turned_off = (re.search(r"(?i)transactional[._]?lock=false", one) for one in settings)
        return version < _FIRST_TRANSACTIONAL_FLYWAY or any(turned_off)
    is_unlocked = tool.unlocked_by and any(re.search(tool.unlocked_by, one) for one in settings)
    return tool.locks and not is_unlocked
