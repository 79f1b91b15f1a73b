"""The Applications that an ApplicationSet generates from lists and from this repository."""

from __future__ import annotations

import posixpath
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice, product
from typing import Any

import orjson

from poollint.deployments.listing import Listing
from poollint.deployments.unit import load_mapping, map_scalars, scalars, string
from poollint.model.finding import InputError
from poollint.model.origin import Keys, Origin
from poollint.model.text import HOLE
from poollint.parsing.paths import lineage, parent
from poollint.parsing.placeholders import Expansion
from poollint.sources.objects import Json, KubeObject, items, mapping

MAX_APPLICATIONS = 10_000

Parameters = dict[str, str]

_PLACEHOLDER = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}")


def generated(source: KubeObject, listing: Listing) -> list[Json]:
    """Generators that ask a cluster or a forge give nothing, and their targets stand alone."""
    template = mapping(source.body, "spec", "template")
    applications = (
        _filled(template, parameters, source.origin)
        for _, generator in items(source.body, "spec", "generators")
        for parameters in _generate(generator, listing, source.origin)
    )
    return [one for one in islice(applications, MAX_APPLICATIONS) if _is_definite(one)]


def _is_definite(application: Json) -> bool:
    return not any(
        HOLE in str(value)
        for keys, value in scalars(application).items()
        if {"path", "valueFiles", "namespace", "releaseName"}.intersection(keys)
        or keys == ("metadata", "name")
    )


def _filled(body: Any, parameters: Parameters, origin: Origin) -> Any:
    expansion = Expansion()

    def look_up(match: re.Match[str]) -> str:
        name = re.sub(r"^index (\S+) (\d+)$", r"\1[\2]", match[1]).removeprefix(".")
        name = name.replace("path.segments[", "path[").replace("path.path", "path")
        return parameters.get(name, HOLE)

    def fill(_: Keys, value: Any) -> Any:
        is_text = isinstance(value, str)
        return expansion.string(_PLACEHOLDER, value, look_up, origin) if is_text else value

    return map_scalars(body, fill)


def _generate(generator: Json, listing: Listing, origin: Origin) -> list[Parameters]:
    if len(pair := items(generator, "matrix", "generators")) == 2:
        (_, first), (_, second) = pair
        combined = (
            inner | outer
            for outer in _generate(first, listing, origin)
            for inner in _generate(_filled(second, outer, origin), listing, origin)
        )
        return list(islice(combined, MAX_APPLICATIONS))
    found = [_flat(element) for _, element in items(generator, "list", "elements")]
    if rules := [rule for _, rule in items(generator, "git", "directories")]:
        directories = {above for directory in listing.directories for above in lineage(directory)}
        found += [_of_directory(d) for d in sorted(directories) if _is_chosen(d, rules)]
    for (_, rule), paths in product(items(generator, "git", "files"), listing.directories.values()):
        for path in paths:
            if fnmatchcase(path, string(rule, "path").replace("**/", "*")):
                with suppress(InputError):
                    body = load_mapping(listing.tree.read_bytes(path), path)
                    name = {"path.filename": posixpath.basename(path)}
                    found.append(_flat(body) | _of_directory(parent(path)) | name)
    return found


def _is_chosen(directory: str, rules: list[Json]) -> bool:
    alike = (rule for rule in rules if string(rule, "path").count("/") == directory.count("/"))
    matching = [rule for rule in alike if fnmatchcase(directory, string(rule, "path"))]
    return bool(directory and matching) and not any(rule.get("exclude") for rule in matching)


def _of_directory(directory: str) -> Parameters:
    name = posixpath.basename(directory)
    return {
        "path": directory,
        "path.basename": name,
        "path.basenameNormalized": re.sub(r"[^a-z0-9.-]", "-", name.lower()),
        **{f"path[{depth}]": segment for depth, segment in enumerate(directory.split("/"))},
    }


def _flat(body: Json) -> Parameters:
    return {
        ".".join(map(str, keys)): value if isinstance(value, str) else orjson.dumps(value).decode()
        for keys, value in scalars(body).items()
    }
