"""Database settings in mounted dotenv, YAML, JSON, XML and properties files, named as variables."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from poollint.model.pool import Address, engines_agree, is_local
from poollint.model.text import Gap, Text
from poollint.parsing.options import arguments
from poollint.readers.containers.addresses import address_variables
from poollint.readers.containers.container import Container, Env
from poollint.readers.containers.conventions import (
    POOL_SIZE,
    meaning_of,
    names_a_database,
    words_of,
)

_MAX_FILE = 64 * 1024  # anything larger is data, such as a dashboard
_SETTINGS_FILE = r"\.?[^.]*|\.env.*|.*\.(?:env|ya?ml|json|properties|ini|toml|conf|cfg|xml)"
_SIGNS = "postg|mysql|maria|database|datasource|pghost|db", "host|url|uri|dsn|://|pool|conn"
_FOR_LAPTOPS = {"DEV", "DEVELOPMENT", "TEST", "LOCAL"}
_SQL_URL = r"(?:\w+:)?(?:postgres|mysql|mariadb)[\w+]*://"
# Not server.max_connections or worker_pool_size, which are some other thing's.
_OWN_SIZE = rf"(?:(?:CONNECTION|POOL|HIKARI|OPTIONS|PROPERTIES)_)*(?:{POOL_SIZE.value})"
_CLOSE = 6  # settings


def mounted_settings(container: Container) -> dict[str, Text]:
    """database.maxOpenConns is filed as DATABASE_MAX_OPEN_CONNS, and keeps its own name."""
    found: dict[str, Text] = {}
    for path, text in container.files.items():
        settings = _settings_in(posixpath.basename(path), text, container)
        settings = [e for e in settings if _as_variable(e.name).split("_")[0] not in _FOR_LAPTOPS]
        named = {_as_variable(each.name): each for each in settings}
        if POOL_SIZE not in map(meaning_of, named):
            named |= _sizes_beside_urls(settings)
        found |= named
    found |= _pointed_at(container)
    found |= () if container.language else _in_flags(container)
    # A variable overrides a file in nearly every settings library.
    return {name: container.env.get(name) or text for name, text in found.items()}


def _as_variable(key: str) -> str:
    return "_".join(words_of(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key)))


def _sizes_beside_urls(settings: list[Text]) -> Iterator[tuple[str, Text]]:
    """store.max_conns names no database, but store.url does. In a flat file, it must be close."""
    for at, url in enumerate(settings):
        if not re.match(_SQL_URL, url.value):
            continue
        section = url.name[: url.name.rfind(".") + 1]
        near = [e for i, e in enumerate(settings) if section or abs(i - at) <= _CLOSE]
        for each in (each for each in near if each.name.startswith(section)):
            key = _as_variable(each.name.removeprefix(section))
            if re.fullmatch(_OWN_SIZE, key):
                why = each.assumed or f"{each.name} is what sizes its pool"
                yield f"DB_{_as_variable(each.name)}", replace(each, assumed=why)


def _in_flags(container: Container) -> Iterator[tuple[str, Text]]:
    """--db-max-open-conns stands for DB_MAX_OPEN_CONNS. Where there is source, that decides."""
    for each in arguments(container.last_command.argv, joiner="(?!)"):
        name = _as_variable(each.flag)
        if names_a_database(name) and (text := each.value):
            why = f"{each.flag} is what sizes its pool" if meaning_of(name) else ""
            yield name, replace(text, name=each.flag, assumed=text.assumed or why)


def _pointed_at(container: Container) -> Iterator[tuple[str, Text]]:
    """DB_HOST_FILE or --db-host-file names the file that holds DB_HOST."""
    argv = container.commands[-1].argv if container.commands else []
    flags = {each.flag: each.value for each in arguments(argv) if each.flag.endswith("-file")}
    paths = {name: path for name, path in container.env.variables.items() if name[-5:] == "_FILE"}
    for pointer, path in (paths | flags).items():
        name = "_".join(words_of(pointer)[:-1])
        if not (path and names_a_database(name)) or re.search("PASS|CERT|KEY|CONF", name):
            continue
        if text := container.file(path.value):
            gaps = tuple(gap._replace(key=posixpath.basename(path.value)) for gap in text.gaps)
            yield name, replace(text, value=text.value.strip(), name=name, gaps=gaps)


def _settings_in(name: str, text: Text, container: Container) -> list[Text]:
    value = text.value
    if len(value) > _MAX_FILE or value.startswith("#!") or not re.fullmatch(_SETTINGS_FILE, name):
        return []
    if not all(re.search(sign, f"{name} {value}".lower()) for sign in _SIGNS):
        return []
    if re.fullmatch(r"[\w+:]+://\S+\s*|[\w.-]+\s*", value):  # one file for each setting
        return [replace(text, value=value.strip(), name=name)]
    from poollint.readers.containers.settings_files import keys_in

    keys = keys_in(text, name, container.env, container.unread)
    return [] if isinstance(keys, Gap) else list(keys.values())


def as_deployed(address: Address, env: Env) -> Address:
    """A mounted file's address, in place of a localhost default or of none at all."""
    if address.host and not is_local(address.host):
        return address
    if (address.gap and address.gap.name) or any(
        one.address.host for one in address_variables(Env(env.variables))
    ):
        return address
    given = [
        one
        for one in address_variables(Env(env.mounted))
        if one.address.is_read and engines_agree(one.address.engine, address.engine)
    ]
    given = [one for one in given if one.address.database == address.database] or given
    if len(given) != 1:
        return address
    doubt = f"the code takes its address from {given[0].variable.name} in the mounted file"
    return replace(given[0].address, assumed=doubt)
