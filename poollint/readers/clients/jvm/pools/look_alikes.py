"""Keys and variables that look like pool settings and do nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from poollint.model.finding import Edit, Problem, Remedy, Trouble
from poollint.model.text import Text
from poollint.parsing.spelling import closest
from poollint.readers.clients.jvm.config.key_spellings import (
    camel,
    flat,
    remembered,
    spring_variable,
)
from poollint.readers.clients.jvm.config.section import Section, spring_number
from poollint.readers.clients.jvm.config.settings import Settings, Source
from poollint.readers.clients.jvm.pools import hikari
from poollint.readers.containers.conventions import meaning_of

if TYPE_CHECKING:
    from poollint.readers.clients.jvm.project import Project

_ALIASES = {
    hikari.SIZE: "maxpoolsize poolsize maxsize maximumsize maxactive maxtotal maxconnections "
    "maximumpool maximumconnections poolmaxsize",
    hikari.MINIMUM_IDLE: "minidle minimumpoolsize minpoolsize",
    hikari.WAIT: "maxwait maxwaitmillis acquiretimeout connectiontimeoutms",
    hikari.LIFETIME: "maximumlifetime maxage maxlifetimems maxconnlifetimemillis",
    hikari.KEEPALIVE: "keepalive keepalivetimeout",
    hikari.LEAK: "leakdetection",
}
_MEANT = {alias: key for key, aliases in _ALIASES.items() for alias in aliases.split()}
_MEANT |= hikari.KEYS
_ANY_POOL = "(?:hikari(?:cp)?|tomcat|dbcp2?|pool|configuration)?"
_HIBERNATE = "springjpapropertieshibernate"
_BESIDE_SPRING = f"spring(?:datasource|(?:jpapropertieshibernate)?(?=hikari)){_ANY_POOL}"


@remembered
def meant_key(spelt: str) -> str:
    """The HikariCP setting that a flat name is, stands for in another pool, or misspells."""
    if spelt in _MEANT:
        return _MEANT[spelt]
    close = closest(spelt, hikari.KEYS, cutoff=0.9)
    # A whole key with something before it is under another prefix, such as a second data source's.
    return hikari.KEYS[close] if close and not spelt.endswith(close) else ""


@remembered
def _meant_under(name: str, prefix: str) -> str:
    if re.fullmatch(f"{_HIBERNATE}(?:c3p0maxsize|connectionpoolsize)", name):
        return hikari.SIZE  # Hibernate makes no pool of its own when it is given a data source
    own = re.sub("(?:hikari|configuration)$", "", flat(prefix))
    heads = f"{own}{_ANY_POOL}|" if own else ""
    head = re.match(heads + _BESIDE_SPRING, name)
    if head is None:
        return ""
    key = meant_key(name[head.end() :]) or _MEANT.get("pool" + name[head.end() :], "")
    return key if key in hikari.NUMBERS else ""


def ignored_keys(
    settings: Settings, sections: list[Section], project: Project | None
) -> Iterator[Problem]:
    """`sections` are those of the HikariCP pools, the main one first."""
    for name, spellings in settings.index.items():
        for section in sections:
            if key := _meant_under(name, section.prefix):
                for source, spelt in spellings:
                    if not _is_read(sections, source, spelt, key, project):
                        yield _ignored(section, source, spelt, key)
                if len(spellings) > 1:
                    yield from _conflicts(section, key, spellings)
                break


def _is_read(
    sections: list[Section], source: Source, spelt: str, key: str, project: Project | None
) -> bool:
    settings = sections[0].settings
    for section in sections:
        if section.prefix and settings.binding(spelt, source.is_env, f"{section.prefix}.{key}"):
            return True
    if flat(spelt) in settings.referenced or any(section.opaque for section in sections):
        return True
    has_own_provider = f"{_HIBERNATE}connectionproviderclass" in settings.index
    if has_own_provider and flat(spelt).startswith(_HIBERNATE):
        return True
    if project is None:
        return False
    ours = [section.prefix for section in sections if section.prefix]
    others = [p for p in project.bound_prefixes if not any(each.startswith(p) for each in ours)]
    return flat(spelt).startswith(tuple(map(flat, others))) or project.mentions(spelt)


def _ignored(section: Section, source: Source, spelt: str, key: str) -> Problem:
    text, settings = source.values[spelt], section.settings
    doubt = f"the image does not read {spelt} itself" if settings.blind else ""
    if not section.prefix:
        message = f"{spelt} does nothing, because the application builds its pool in code"
        remedy = Remedy(f"set {camel(key)} in that code, or bind the bean to this prefix")
        return Problem(Trouble.IGNORED, message, text.origin, remedy, spelt)
    right = f"{section.prefix}.{key}"
    right = spring_variable(right) if source.is_env and "." not in spelt else right
    message = f"{spelt} does nothing: the setting that the pool reads is {right}"
    if key in section.values:
        remedy = Remedy(f"remove it, and keep {section.values[key].text.name}")
    else:
        edit = _rename(source, text, spelt, right)
        is_number = spring_number(settings.expand(text).text.value) is not None
        # Out of sight, the image may bind a key that lies outside the pool's own prefix.
        is_sure = not doubt or flat(spelt).startswith(flat(section.prefix))
        remedy = Remedy(f"rename it to {right}", edit, bool(edit) and is_number and is_sure)
    return Problem(Trouble.IGNORED, message, text.origin, remedy, spelt, doubt)


def _rename(source: Source, text: Text, spelt: str, right: str) -> Edit | None:
    written = spelt if source.written is None else source.written.get(spelt, "")
    above = spelt[: len(spelt) - len(written)]
    fits = written and right.startswith(above)
    return Edit(text.origin, right[len(above) :], "rename") if fits else None


def _conflicts(
    section: Section, key: str, spellings: list[tuple[Source, str]]
) -> Iterator[Problem]:
    """Two spellings in one source both bind, and only one can win."""
    whole, binding = f"{section.prefix}.{key}", section.settings.binding
    top = spellings[0][0]
    ranks = {name: binding(name, top.is_env, whole) for each, name in spellings if each is top}
    winner = max(ranks, key=lambda spelt: ranks[spelt])
    for spelt, rank in ranks.items():
        text = top.values[spelt]
        if rank and text.value != top.values[winner].value:
            message = f"{spelt} does nothing, because {winner} is the same setting and wins"
            remedy = Remedy("remove one of them")
            yield Problem(Trouble.IGNORED, message, text.origin, remedy, spelt)


def unread_variables(
    settings: Settings, sections: list[Section], project: Project
) -> Iterator[Problem]:
    """DB_POOL_SIZE and the like, where all of the source is in sight and none of it reads them."""
    if settings.hidden or not project.build.closed or any(each.opaque for each in sections):
        return
    in_use = {value.text.value for section in sections for value in section.values.values()}
    prefixes = ("spring", "quarkus", "datasources", *map(flat, project.bound_prefixes))
    for name, text in settings.env.variables.items():
        if not meaning_of(name) or text.value in in_use or flat(name).startswith(prefixes):
            continue
        if flat(name) not in settings.referenced and not project.mentions(name, in_settings=True):
            message = f"{name} does nothing, because the application never reads it"
            remedy = Remedy(f"remove it, or read it with ${{{name}}} in the pool's settings")
            yield Problem(Trouble.IGNORED, message, text.origin, remedy, name)


def given_to_the_driver(properties: dict[str, Text]) -> Iterator[Problem]:
    """A driver ignores the properties and URL parameters that it does not know."""
    for name, text in properties.items():
        key = hikari.KEYS.get(flat(name), "")
        if key in hikari.NUMBERS:
            message = f"{name} does nothing, because it is passed to the driver and not to HikariCP"
            remedy = Remedy(f"set {camel(key)} on the pool itself")
            yield Problem(Trouble.IGNORED, message, text.origin, remedy, name)


def unread_options(options: dict[str, Text]) -> Iterator[Problem]:
    for key, text in options.items():
        if re.match("spring(?:datasource|r2dbc)|quarkusdatasource|datasources", flat(key)):
            message = f"-D{key} does nothing, because it is not among java's own options"
            remedy = Remedy("put it before -jar, or in JAVA_TOOL_OPTIONS")
            yield Problem(Trouble.IGNORED, message, text.origin, remedy, key)
