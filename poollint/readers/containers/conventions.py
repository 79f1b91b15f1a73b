"""The variable names that by convention hold a database pool's settings."""

import re
from dataclasses import replace
from enum import Enum
from functools import lru_cache

from poollint.model.quantity import Quantity, Setting, known, unknown
from poollint.model.text import Text
from poollint.readers.containers.container import Env

_DATABASE_WORD = (
    r"DB|DATABASES?|DATASOURCE|SQL|SQLALCHEMY|JDBC|RDS|PG|PG?SQL|POSTGRES(?:QL)?|POSTGIS"
    r"|TIMESCALE(?:DB)?|PGBOUNCER|MYSQL|MARIADB|MSSQL|TYPEORM|MIKRO|ECTO"
)
# Other things that have hosts, URLs and pools, and are often called databases too.
OTHER_STORES = (
    r"(?i)redis|valkey|mongo|smtp|sentry|elastic|opensearch|influx|cassandra|scylla|neo4j|dynamo"
    r"|clickhouse|couch|memcache|rabbit|amqp|kafka|qdrant|milvus|chroma|weaviate|cosmos|sqlite"
    r"|arango|rethink|surreal|ldap|geoip|maxmind"
)


class Meaning(Enum):
    """Each value is how such a name ends."""

    POOL_SIZE = (
        r"POOL_?(?:MAX_?)?SIZE|POOL(?:_MAX(?:IMUM)?)?|MAX(?:IMUM)?_?POOL(?:_?SIZE)?"
        r"|MAX_?(?:OPEN_?)?CONN(?:ECTION)?S?|CONNECTION_LIMIT"
        r"|MAX_(?:CONN_SIZE|POOL_CONN(?:ECTION)?S|ACTIVE|OPEN|TOTAL)|POOL_(?:CONNECTIONS|LIMIT)"
        r"|C3P0_MAX_SIZE"
    )
    OVERFLOW = r"(?:MAX_?)?OVERFLOW"
    ACQUIRE_TIMEOUT = r"(?:POOL|ACQUIRE|CHECKOUT)_TIMEOUT(?:_S|_SECS?|_SECONDS|_MS|_MILLIS)?"
    RECYCLE = r"(?:RECYCLE|MAX_?LIFETIME)(?:_S|_SECS?|_SECONDS|_MS|_MILLIS)?"


POOL_SIZE, OVERFLOW, ACQUIRE_TIMEOUT, RECYCLE = Meaning
ENDINGS = "(?:^|_)(?:{})$".format("|".join(f"(?P<{m.name}>{m.value})" for m in Meaning))
# Minimums, other pools, and the limits of a server or pooler in a ConfigMap that is shared.
_LOOK_ALIKES = (
    r"(?:^|_)(?:MIN|MINIMUM|IDLE|INITIAL|THREADS?|HTTP|USE|ENABLE|PGBOUNCER)_"
    r"|^(?:POSTGRES|POSTGRESQL|MYSQL|MARIADB)_MAX_CONNECTIONS$"
)
_PLAIN_SIZES = ("POOL_SIZE", "MAX_POOL_SIZE", "POOL_MAX", "CONNECTION_POOL_SIZE", "MAX_OPEN_CONNS")


def words_of(name: str) -> list[str]:
    return re.findall("[A-Z0-9]+", name.upper())


@lru_cache(maxsize=4096)
def names_a_database(name: str) -> bool:
    has_word = any(re.fullmatch(_DATABASE_WORD, word) for word in words_of(name))
    return has_word and not re.search(OTHER_STORES, name)


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    """What DB_POOL_SIZE means. REDIS_POOL_SIZE and a bare POOL_SIZE mean nothing here."""
    match = re.search(ENDINGS, name.upper())
    if not match or not names_a_database(name) or re.search(_LOOK_ALIKES, name.upper()):
        return None
    return Meaning[str(match.lastgroup)]


def conventional(env: Env, meaning: Meaning, beside: str = "") -> Text | None:
    """The variable with this meaning; of several, the one named most like `beside`."""
    near = set(words_of(beside))
    for settings in (env.variables, env.mounted):
        if names := [name for name in settings if meaning_of(name) is meaning]:
            return settings[min(names, key=lambda name: len(near ^ set(words_of(name))))]
    return None


def unlabelled_size(env: Env, prefix: str) -> Text | None:
    """LEDGER_POOL_SIZE or a bare POOL_SIZE, which may be the size of some other pool."""
    text = next(filter(None, (env.get(prefix + ending) for ending in _PLAIN_SIZES)), None)
    return text and replace(text, assumed=text.assumed or f"{text.name} is what sizes its pool")


def process_count(text: Text, per_cpu: tuple[str, ...] = ("auto",)) -> Quantity:
    """`per_cpu` are the values that ask for a process on each CPU."""
    if text.value.strip() in per_cpu:
        return unknown("the process count follows the node's CPUs", text.origin)
    return whole_number(text)


def whole_number(text: Text, unit: float = 1, *, literal: bool = True) -> Quantity:
    """The count or time that a variable holds, where `unit` is the model units in each."""
    variable = text.name if literal else ""
    setting = Setting(text.name, unit, unit, literal, variable)
    if not text.complete:
        return unknown(text.why_unknown, text.origin, setting)
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text.value):
        return unknown(f"{text.name} is not a whole number", text.origin, setting)
    return known(int(text.value) * unit, text.origin, setting).assuming(text.assumed)
