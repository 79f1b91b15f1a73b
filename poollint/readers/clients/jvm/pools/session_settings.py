"""Pool settings that the driver carries out with a SET, once for each new connection."""

import re
from dataclasses import replace

from poollint.model.finding import Remedy
from poollint.model.pool import Feature, Pool, SessionUse
from poollint.model.text import Text
from poollint.parsing import sql
from poollint.parsing.regex import lazy_regex
from poollint.readers.clients.jvm.config.section import Section
from poollint.readers.clients.jvm.pools.jdbc import ON_THE_ROLE, Target
from poollint.readers.clients.jvm.pools.libraries import HIKARI, Library

_HIKARI_ISOLATION = lazy_regex(
    r"TRANSACTION_(?:NONE|READ_(?:UN)?COMMITTED|REPEATABLE_READ|SERIALIZABLE|SQL_SERVER\w+)|\d*",
    re.I,
)
_SERVER_ISOLATION = lazy_regex(r"(?:TRANSACTION_)?READ[_-]COMMITTED|2|", re.I)


def add_session_settings(pool: Pool, library: Library, section: Section, target: Target) -> None:
    values, uses = section.values, []
    if library.init_sql in values:
        uses += sql.session_uses(values[library.init_sql].text)
        sql.add_timeouts(pool, values[library.init_sql].text)
    if variables := target.parameters.get("sessionVariables"):
        sql.add_timeouts(pool, variables)
    if section.string(library.schema):
        uses.append(_sets(values[library.schema].text, "search_path"))
    if (isolation := section.string(library.isolation)) and values[library.isolation].text.complete:
        if library is HIKARI and not _HIKARI_ISOLATION.fullmatch(isolation):
            remedy = Remedy("use JDBC's name for the level, such as TRANSACTION_SERIALIZABLE")
            section.refuse(library.isolation, "is not a level that HikariCP knows", remedy)
        elif not _SERVER_ISOLATION.fullmatch(isolation):
            uses.append(_sets(values[library.isolation].text, "default_transaction_isolation"))
    if target.string("readOnlyMode") == "always" and _is_read_only_in_autocommit(section, target):
        cure = "remove readOnlyMode=always, so that only transactions are marked read-only"
        text = replace(target.parameters["readOnlyMode"], name="readOnlyMode=always")
        uses.append(_sets(text, "default_transaction_read_only")._replace(remedy=Remedy(cure)))
    if uses and target.address.may_be_postgres:
        pool.session_uses += tuple(uses)


def _is_read_only_in_autocommit(section: Section, target: Target) -> bool:
    read_only = "true" in (section.string("read-only").lower(), target.string("readOnly").lower())
    return read_only and section.string("auto-commit").lower() in ("", "true")


def _sets(text: Text, parameter: str) -> SessionUse:
    what = f"{text.name} sets {parameter} once for each connection"
    remedy = Remedy(f"remove {text.name} {ON_THE_ROLE.format(parameter)}")
    return SessionUse(
        Feature.SESSION_STATE, what, text.origin, remedy, parameter, assumed=text.assumed
    )
