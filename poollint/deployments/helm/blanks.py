"""The database's address in a published chart, which is often left blank with no `required`."""

import base64
import re
from collections import Counter
from contextlib import suppress

from poollint.deployments.workbench import Rendered
from poollint.model.text import HOLE
from poollint.parsing.scalars import scalars
from poollint.sources.objects import Json, string

_ADDRESS = re.compile(
    r"(?:^|[._])(?:external_?)?(?:db|database|datasource|postgres(?:ql)?|pg|mysql|mariadb)[._]?"
    r"(?:(?:external|connection|config|auth)[._]?)?(?:host(?:name)?|url|uri|dsn|connection_?string)$",
    re.I,
)
_SIDELINE = re.compile(r"(?i)replica|read|slave|secondary|test|backup|exporter|metrics")
_SERVER = re.compile(r"(?i)(?:^|\.)(?:postgres(?:ql)?(?:-ha)?|mysql|mariadb|cnpg)\.enabled$")


def blank_addresses(values: Json) -> list[tuple[str, ...]]:
    """None where the values give any address, or switch on a server of the chart's own."""
    given = {keys: value for keys, value in scalars(values).items() if int not in map(type, keys)}
    paths = {".".join(map(str, keys)): keys for keys in given}
    found = [k for path, k in paths.items() if _ADDRESS.search(path) and not _SIDELINE.search(path)]
    servers = [keys for path, keys in paths.items() if _SERVER.search(path)]
    has_database = any(given[keys] not in (None, "") for keys in found)
    if has_database or any(given[keys] is True for keys in servers):
        return []
    return [tuple(map(str, keys)) for keys in found]


def with_address(bare: list[Rendered], filled: list[Rendered], doubt: str) -> list[Rendered] | None:
    """`filled`, unless it lost something: a fallback, such as SQLite, is the chart's default."""
    before, after = ({_identity(one): _words(one) for one in each} for each in (bare, filled))
    if before == after or any(words - after.get(at, Counter()) for at, words in before.items()):
        return None

    def has_grown(one: Rendered) -> bool:
        return bool(set(after[_identity(one)] - before.get(_identity(one), Counter())) - {HOLE})

    return [one._replace(assumed=doubt) if has_grown(one) else one for one in filled]


def _identity(one: Rendered) -> tuple[str, ...]:
    return one.path, string(one.body, "kind"), string(one.body, "metadata", "name")


def _words(one: Rendered) -> Counter[str]:
    """Annotations are left out, since they hold checksums of what is compared anyway."""
    words = Counter[str]()
    for keys, value in scalars(one.body).items():
        if value and "annotations" not in keys:
            if keys[:1] == ("data",) and string(one.body, "kind") == "Secret":
                with suppress(ValueError):
                    value = base64.b64decode(str(value)).decode()
            words.update(re.findall(rf"\w+|{HOLE}", str(value).replace("<nil>", "")))
    return words
