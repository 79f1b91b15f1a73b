"""A new declaration only reveals what was already so. A changed one says that something changed."""

import re
from dataclasses import fields, replace
from difflib import SequenceMatcher
from typing import Any, TypeVar

from poollint.model.config import ANNOTATION_PREFIX, Config, DeclaredDatabase, DeclaredWorkload
from poollint.parsing.regex import lazy_regex
from poollint.parsing.remotes import located

Declared = TypeVar("Declared", DeclaredDatabase, DeclaredWorkload)

_HEADING = rb"[ \t]*(?:metadata|\w*[aA]nnotations):[ \t]*(?:\{\})?\s*?\n"
_ANNOTATION = rb"( *)[\"']?(%s[\w-]+).*\n(?:\1 .*\n)*" % re.escape(ANNOTATION_PREFIX).encode()
_ONLY_ANNOTATIONS = lazy_regex(rb"(?:%s|%s|[ \t]*(?:#.*)?\r?\n)++" % (_HEADING, _ANNOTATION))


def with_new_declarations(own: Config, later: Config) -> Config:
    """`own`, with whatever only `later` declares, and judged by the rules that `later` sets."""
    databases = dict(own.databases)
    for name, database in later.databases.items():
        former = next((n for n, each in databases.items() if _is_same(each, database)), name)
        earlier = databases.pop(name if former in later.databases else former, None)
        databases[name] = _completed(earlier, database)
    workloads = {k: _completed(own.workloads.get(k), v) for k, v in later.workloads.items()}
    environments = {k: own.environments.get(k, v) for k, v in later.environments.items()}
    sources = {located(each.value)[0].name: each for each in (*later.sources, *own.sources)}
    return replace(
        later,
        sources=tuple(sources.values()),
        databases=databases,
        workloads=own.workloads | workloads,
        poolers=later.poolers | own.poolers,
        environments=environments or own.environments,
    )


def _is_same(one: DeclaredDatabase, other: DeclaredDatabase) -> bool:
    return not {*one.hosts, *one.secrets}.isdisjoint({*other.hosts, *other.secrets})


def _completed(own: Declared | None, later: Declared) -> Declared:
    if own is None:
        return later
    values: dict[str, Any] = {}
    for field in fields(own):
        was, now = getattr(own, field.name), getattr(later, field.name)
        if isinstance(was, list):
            named = {getattr(each, "name", each): each for each in now + was}
            values[field.name] = list(named.values())
        else:
            values[field.name] = now | was if isinstance(was, dict) else was or now
    return replace(own, **values)


def with_new_annotations(own: bytes, later: bytes) -> bytes:
    """`own`, with each run of lines that adds poollint's annotations and nothing else.

    It works on text, so that it holds for a chart's values and templates as for a manifest.
    """
    mark = ANNOTATION_PREFIX.encode()
    if later.count(mark) <= own.count(mark):
        return own
    old, new = ((text.rstrip(b"\n") + b"\n").splitlines(keepends=True) for text in (own, later))
    result = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = b"".join(old[start:end]), b"".join(new[new_start:new_end])
        only_adds = re.fullmatch(b"(?:%s)?" % _HEADING, removed) and mark in added
        result.append(added if only_adds and _ONLY_ANNOTATIONS.fullmatch(added) else removed)
    return b"".join(result)
