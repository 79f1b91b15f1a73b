"""Nais's deploy action, which fills a Handlebars template from its VARS file and its VAR list.

Of Handlebars, look-ups, `if`, `unless` and `each` are read. Any other tag stays as a hole.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

from poollint.deployments.environments import naming
from poollint.deployments.unit import Unit
from poollint.model.finding import InputError
from poollint.model.origin import Document, Origin, Trace, in_file
from poollint.parsing.scalars import scalars, spelt
from poollint.parsing.templates import MAX_BYTES, load_template
from poollint.sources.manifests import objects_in
from poollint.sources.objects import Json, dig, items, mapping, string
from poollint.sources.tree import Tree, join

_EXPRESSION = re.compile(r"\$\{\{[^{}]*\}\}")
_TAG = re.compile(r"\{\{[{~]?\s*([^{}]{0,200}?)\s*[}~]?\}\}")
_BLOCK = re.compile(r"#\s*(if|unless|each) +([\w.-]+)(?: +as +\| *(\w+)[^|]*\|)?")


def process(tree: Tree, inputs: set[str]) -> dict[str, list[Unit]]:
    """By template, a unit for each file of variables that it is deployed with."""
    units: dict[str, dict[str, Unit]] = {}
    for step in _steps(tree):
        pattern = join("", _EXPRESSION.sub("*", string(step, "VARS")))
        files = tree.under(pattern.partition("*")[0].rpartition("/")[0]) if "*" in pattern else ()
        given = [each.strip().partition("=") for each in string(step, "VAR").split(",")]
        own = {name: f"{{{{{name}}}}}" if "$" in value else value for name, _, value in given}
        for file in [each for each in files if fnmatchcase(each, pattern)] or [pattern]:
            stage = naming.stage_in(string(step, "CLUSTER")) or naming.stage_in(file)
            values = tree.mapping_or_empty(file)
            for path in (join("", each.strip()) for each in string(step, "RESOURCE").split(",")):
                with suppress(InputError, RecursionError):
                    if values and (unit := _unit(tree, path, file, values, own)):
                        unit.path, unit.name = f"{path} with {file}", stage
                        units.setdefault(path, {}).setdefault(f"{stage} {file}", unit)
                        inputs.update((path, file))
    return {path: list(own.values()) for path, own in units.items()}


def _steps(tree: Tree) -> Iterator[Json]:
    """The settings of each step, or of each call of a reusable workflow, that has VARS."""
    for path in tree.under(".github/workflows"):
        workflow = tree.mapping_or_empty(path) if b"VARS" in tree.read_or_empty(path) else {}
        for job in mapping(workflow, "jobs").values():
            for user in (job, *(step for _, step in items(job, "steps"))):
                if string(settings := mapping(user, "with") | mapping(user, "env"), "VARS"):
                    yield settings


def _unit(tree: Tree, path: str, file: str, values: Json, own: Json) -> Unit | None:
    """None leaves the file to be read as any other template is."""
    template = tree.read(path).value
    if "{{" not in template or len(template) > MAX_BYTES:
        return None
    text = _rendered(_TAG.split(template), values | own)
    if text is None or not (filled := load_template(text.encode(), path)):
        return None
    unit, unfilled = Unit(path), load_template(template.encode(), path)
    places = defaultdict(list)
    for keys, value in scalars(values).items():
        places[str(value)].append(Origin(Document(file)).child(*keys))
    for position, body in enumerate(filled.documents):
        written, given = dig(unfilled.documents, position) if unfilled else None, []
        for keys, value in scalars(body).items():
            # A loop moves the entries after it, so an entry's name must be in place too.
            if any(dig(written, *at) != dig(body, *at) for at in (keys, (*keys[:-1], "name"))):
                found = places[str(value)] if dig(written, *keys) != value else []
                given.append((keys, found[0] if len(found) == 1 else in_file(file)))
        for one in objects_in(body, origin := Origin(Document(path, position))):
            one.origin = one.traced(Trace(written=origin, variables=tuple(given)))
            unit.objects.append(one)
    return unit


def _rendered(parts: list[str], scope: Json) -> str | None:
    """`parts` are text and tags by turns. None for a block that is not read, or too much text."""
    text, at = parts[0], 1
    while at < len(parts):
        tag, end = parts[at], at
        if block := _BLOCK.fullmatch(tag):
            middle, end = _ends(parts, at)
            first, second = parts[at + 1 : middle], parts[middle + 1 : end] or [""]
            value = dig(scope, *block[2].split("."))
            turns = [(first if bool(value) != (block[1] == "unless") else second, scope)]
            if block[1] == "each" and value:
                turns = [(first, scope | each) for each in _turns(value, block[3])]
            for turn in turns:
                inner = _rendered(*turn) if end < len(parts) else None
                if inner is None or len(text := text + inner) > MAX_BYTES:
                    return None
        elif tag.startswith(("#", "/", "else")):
            return None
        elif not tag.startswith("!"):
            value = dig(scope, *tag.split("."))
            text += spelt(value) if isinstance(value, str | int | float) else f"{{{{{tag}}}}}"
        text, at = text + "".join(parts[end + 1 : end + 2]), end + 2
    return text if len(text) <= MAX_BYTES else None


def _ends(parts: list[str], start: int) -> tuple[int, int]:
    """Where a block's first branch ends, and where the block does."""
    depth, middle = 0, 0
    for at in range(start, len(parts), 2):
        depth += parts[at].startswith("#") - parts[at].startswith("/")
        if depth == 1 and parts[at] == "else":
            middle = at
        if not depth:
            return middle or at, at
    return len(parts), len(parts)


def _turns(values: Any, alias: str | None) -> Iterator[Json]:
    pairs = values.items() if isinstance(values, dict) else ()
    for key, value in enumerate(values) if isinstance(values, list) else pairs:
        yield mapping(value) | {"@key": key, "this": value, alias or "this": value}
