"""The releases of one library that a lock file, a requirements file or a project file allows."""

import ast
import json
import re
import tomllib
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

Release = tuple[int, ...]
Range = tuple[Release, Release]  # the lowest release allowed, and the lowest above it that is not
ANY: Range = (), (10**6,)

# Poetry adds ^, ~ and bare versions to the standard operators, so `packaging` cannot split these.
_CLAUSE = re.compile(r"(?:^|[\s,])(===?|~=|>=?|<=?|!=|\^|~)?\s*v?(\d{1,6}(?:\.\d{1,6})*)")


class _Entry(NamedTuple):
    specifier: str
    is_alternative: bool  # it holds only for some Python versions or platforms


def range_in(path: str, text: str, name: str) -> Range | None:
    """None if the file does not list the library, or is one that no installer could read."""
    try:
        entries = [(_range(each.specifier), each) for each in _entries(path, text, name)]
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        return None
    for allowed, entry in entries:
        if allowed != ANY and not entry.is_alternative:
            return allowed
    # Which alternative the image gets is not known, so each is allowed.
    ranges = [allowed for allowed, _ in entries]
    return (min(ranges)[0], max(limit for _, limit in ranges)) if ranges else None


def _entries(path: str, text: str, name: str) -> Iterator[_Entry]:
    if path.endswith("Pipfile.lock"):
        yield from _declared(json.loads(text), name)
    elif path.endswith((".lock", "pylock.toml")):
        yield from _locked(text, name)
    elif path.endswith((".toml", "Pipfile")):
        yield from _declared(tomllib.loads(text), name)
    elif path.endswith(".py"):
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.walk(ast.parse(text))
        yield from _declared([node.value for node in nodes if isinstance(node, ast.Constant)], name)
    else:
        yield from _listed(text, name)


def _is_named(written: object, name: str) -> bool:
    return re.sub("[_.]", "-", str(written).lower()).removesuffix("-binary") == name


def _locked(text: str, name: str) -> Iterator[_Entry]:
    """Only the library's own tables are parsed, since a lock file can run to megabytes."""
    for table in re.split(r"(?m)^\[\[packages?\]\]", text)[1:]:
        named = re.search(r"""(?m)^name *= *["']([\w.-]+)""", table)
        if named and _is_named(named[1], name):
            yield _Entry(str(tomllib.loads(table).get("version", "")), is_alternative=True)


def _declared(value: object, name: str) -> Iterator[_Entry]:
    """Standard requirements anywhere in a document, and Poetry's and Pipenv's `name = version`."""
    if isinstance(value, str):
        yield from _listed(value, name)
    for each in value if isinstance(value, list) else ():
        yield from _declared(each, name)
    for key, each in value.items() if isinstance(value, dict) else ():
        if not _is_named(key, name) or (isinstance(each, list) and str in map(type, each)):
            yield from _declared(each, name)
            continue
        choices = each if isinstance(each, list) else [each]
        written = (one.get("version", "") if isinstance(one, dict) else one for one in choices)
        specifiers = [part for one in written for part in re.split(r"\|+", str(one))]
        yield from (_Entry(one, len(specifiers) > 1) for one in specifiers)


def _listed(text: str, name: str) -> Iterator[_Entry]:
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        written = re.match(r"\s*([\w.-]+)", line)
        if written and _is_named(written[1], name):
            from packaging.requirements import InvalidRequirement, Requirement

            with suppress(InvalidRequirement):
                # Comments and options such as --hash are pip's, and no part of the requirement.
                requirement = Requirement(re.split(r"\s(?:#|--)", line.strip())[0])
                yield _Entry(str(requirement.specifier), requirement.marker is not None)


def _range(specifier: str) -> Range:
    lowest, limit = ANY
    for operator, number in _CLAUSE.findall(specifier):
        release = tuple(map(int, number.split(".")))
        if operator not in ("<", "<=", "!="):
            lowest = max(lowest, release)
        fixed = {"~=": len(release) - 1, "~": 2, "^": 1 if release[0] else 2}.get(operator, 9)
        if operator == "<":
            limit = min(limit, release)
        elif operator not in (">", ">=", "!="):
            *head, last = release[: max(fixed, 1)]
            limit = min(limit, (*head, last + 1))
    return lowest, limit
