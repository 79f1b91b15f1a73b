"""Finds the line behind a value of a kustomization without building it again.

Kustomize computes nothing. A value comes from the same field of the object's own manifest, or from
a file that amends manifests. If only one such place spells the value, that is the source.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from poollint.deployments.kustomize.build import copy_for
from poollint.deployments.tracing.markers import Field, Markers, Spelling, lines_at
from poollint.deployments.workbench import Workbench
from poollint.model.finding import InputError
from poollint.model.origin import Document, Keys, Origin, Recipe
from poollint.parsing.scalars import scalars
from poollint.parsing.yaml import load_documents
from poollint.sources.manifests import objects_in, without_schemas
from poollint.sources.objects import KubeObject
from poollint.sources.tree import Tree

# Settings that take a value from another field, or give an object another's name.
_MOVES_VALUES = re.compile(
    rb"replacement|\bvars\b|\bfrom\W*:|/metadata\b|/kind\b|allow\w+change|\0", re.I
)


def by_elimination(
    tree: Tree, recipe: Recipe, inputs: dict[str, bytes], fields: list[Field]
) -> dict[Field, Origin]:
    """The source of each field that can have only one."""
    if recipe.tool != "kustomize" or any(b"helmCharts" in text for text in inputs.values()):
        return {}
    copy = copy_for(Workbench(tree, inputs), recipe)
    manifests = copy.manifests - copy.amendments
    amending = [text for path, text in inputs.items() if path not in manifests]
    if any(map(_MOVES_VALUES.search, (*amending, *(inline.json for inline in recipe.inline)))):
        return {}
    markers = Markers({each.value for each in fields})
    marked = markers.in_files(inputs)
    for inline in recipe.inline:
        markers.in_inline(inline)
    if not (markers.spellings and markers.is_everywhere):
        return {}
    try:
        objects = [o for p in manifests if marked[p] != inputs[p] for o in objects_of(p, marked[p])]
    except InputError:
        return {}
    amendments = [each for each in markers.spellings.values() if each.origin.path not in manifests]

    def possible(wanted: Field) -> Iterator[Spelling]:
        yield from amendments
        for one in objects:
            # The name may have been given a prefix or a suffix.
            if one.type == wanted.one.type and markers.unmarked(one.name) in wanted.one.name:
                for keys, value in scalars(one.body).items():
                    if list(map(markers.unmarked, _names(keys))) == _names(wanted.keys):
                        yield from markers.within(str(value))

    found = {}
    for each in fields:
        line = lines_at(each.one, each.keys)[each.span.line - 1]
        is_encoded = each.one.kind == "Secret" or each.keys[0] == "binaryData"
        if each.keys[0] != "metadata" and not is_encoded and markers.would_mark(line, each):
            sources = {one.origin for one in possible(each) if one.value == each.value}
            if len(sources) == 1:
                found[each] = sources.pop()
    return found


@lru_cache(1024)  # overlays share their bases
def objects_of(path: str, data: bytes) -> list[KubeObject]:
    bodies = enumerate(load_documents(without_schemas(data), path))
    return [one for at, body in bodies for one in objects_in(body, Origin(Document(path, at)))]


def _names(keys: Keys) -> list[str]:
    """Patches reorder lists."""
    return [key for key in keys if isinstance(key, str)]
