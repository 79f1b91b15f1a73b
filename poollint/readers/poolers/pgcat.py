"""PgCat, from pgcat.toml. It keeps a pool for each pool name, user and server."""

import re
import tomllib
from typing import Any

from poollint.catalogue.poolers import PGCAT
from poollint.model.finding import InputError
from poollint.model.pooler import Entry, Knob, Section
from poollint.model.text import HOLE, Text
from poollint.readers.containers.container import Container
from poollint.readers.poolers import configured
from poollint.readers.reading import Reading
from poollint.readers.servers.startup import Server
from poollint.sources.objects import dig, mapping

_PGCAT = Server(re.compile("pgcat"), ("pgcat",), 5432)
_DEEP_KEY = re.compile(r"(?:\.[^.=,#\n]++){100}")  # the parser's work grows with its square
_NUMBERS = Knob.POOL_SIZE, Knob.KEPT_OPEN, Knob.LONGEST_WAIT, Knob.TRACKED_STATEMENTS


def read(container: Container) -> Reading | None:
    if _PGCAT.image_of(container) is None:
        return None
    pooler = configured.new_pooler(container, PGCAT, _PGCAT.port)
    file = configured.configuration(container, _PGCAT, "/etc/pgcat/pgcat.toml")
    if file is None or file.value == HOLE:
        return configured.out_of_sight(pooler, file)
    if _DEEP_KEY.search(file.value):
        raise InputError("it is nested past the limit of 100 levels", file.origin)
    try:
        document = tomllib.loads(file.value)
    except (ValueError, RecursionError) as error:
        if configured.may_be_template(container, file):
            return configured.out_of_sight(pooler, file)
        where = "".join(re.findall(r" \(at line \d+, column \d+\)$", str(error)))
        cause = f"it is not TOML{where}, so PgCat would not start"
        raise InputError(cause, file.origin, is_fault=True) from None
    pooler.settings = _section(file, mapping(document, "general"))
    port = dig(document, "general", "port")
    pooler.port = port if isinstance(port, int) else pooler.port
    for name, pool in mapping(document, "pools").items():
        pooler.entries[name] = _entry(file, name, pool)
    return Reading(poolers=[pooler])


def _entry(file: Text, name: str, pool: Any) -> Entry:
    shards = [mapping(each) for each in mapping(pool, "shards").values()]
    servers = [each for shard in shards for each in _list(shard.get("servers")) if dig(each, 1)]
    servers.sort(key=lambda each: str(dig(each, 2)).lower() != "primary")
    entry = Entry(name, configured.backend(file, [each[:2] for each in servers]))
    entry.settings = _section(file, mapping(pool))
    users = [mapping(each) for each in mapping(pool, "users").values()]
    entry.users = {str(user.get("username")): _section(file, user) for user in users}
    sizes = [e.numbers["pool_size"] for e in entry.users.values() if "pool_size" in e.numbers]
    if len(users) == 1:  # every client that gets in is this one, whether or not its name is seen
        entry.settings = _section(file, mapping(pool) | users[0])
    elif sizes:
        doubt = "a client whose user is not seen has the largest of PgCat's pools"
        entry.settings.numbers["pool_size"] = max(sizes, key=lambda e: e.value).assuming(doubt)
    return entry


def _section(file: Text, table: dict[str, Any]) -> Section:
    section = Section()
    for key in filter(table.__contains__, (PGCAT.keys[knob] for knob in _NUMBERS)):
        configured.set_number(section, key, configured.placed(file, key, table[key]))
    if "pool_mode" in table:
        mode = configured.placed(file, "pool_mode", table["pool_mode"])
        section.words["pool_mode"] = mode.with_value(mode.value.lower())
    return section


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
