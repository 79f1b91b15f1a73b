"""Kubernetes objects out of YAML and JSON files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any
from zlib import crc32

from poollint.model.finding import InputError, Problem
from poollint.model.origin import Document, Origin, in_file
from poollint.parsing.decoding import MARK_BYTES
from poollint.parsing.paths import parent
from poollint.parsing.regex import lazy_regex
from poollint.parsing.yaml import from_quick_json, load_exactly, quick_json, quietly
from poollint.sources.objects import SECRET, KubeObject, dig
from poollint.sources.parallel import in_parallel
from poollint.sources.tree import STDIN, TEMPLATE_SUFFIXES, Tree

_TOP_LEVEL_KEY = rb"""(?:^(?:%s)?[ \t]*|\r|[{,]\s*)["']?%s["']?[ \t]*:"""
_KIND, _API_VERSION = (
    re.compile(_TOP_LEVEL_KEY % (MARK_BYTES, key), re.M) for key in (b"kind", b"apiVersion")
)
_IS_DEFINITION = lazy_regex(rb"^kind: [\"']?CustomResourceDefinition\b", re.M)
_SCHEMA = lazy_regex(rb"^( +)openAPIV3Schema:\r?\n(?:(?:\1 .*| *(?:#.*|\r)?)(?:\n|\Z))*+", re.M)
_SMALL_BYTES = 4096
_FILES_TO_A_BATCH = 200
_NO_DOCUMENTS = b"[]"
_WORKLOADS = "Deployment", "StatefulSet", "DaemonSet", "Job"
IS_TEMPLATE = "it is a template for another tool"
_RENDER_IT = "render it and pipe the result to `poollint check -`, or exclude it in poollint.yaml"
_STATEMENT = lazy_regex(rb"^[ \t]*(?:\{%|<%|%\{|#@ |<#)|^\{\{", re.M)
_TEMPLATE = lazy_regex(rb"\{\{|\{%|<%|\[\[[- ]|^\s*\$[({\w]|[\[{,][^\[{,]*\$\{|^#@", re.M)
# What sed or a pipeline replaces: %%NAME%%, @NAME@, __NAME__, <NAME>, #{NAME} or ((name)).
BLANK = lazy_regex(
    rb"""(?:^|[:-][ \t]|=)[ \t"']*(?:%%?[\w.-]+%|@@?[\w.-]+@|__[A-Za-z][\w.]*__|<<?[A-Za-z_-]+>"""
    rb"|#\{[\w.-]+\}|\(\([\w.-]+\)\))"
)
# Placeholders that a YAML parser takes for a comment or a mapping.
_TOKEN = lazy_regex(rb"[:-] #\{[\w.-]+\}#|\n\{%")
_AS_MAPPING = lazy_regex(rb"(?:image|value|[A-Z]): \{\{")
_BLANK_IN_CHART = lazy_regex(rb"^(?:name|version):[^#\n]*(?:[%@$<{]|__[A-Z])", re.M)


def read_manifests(tree: Tree, paths: Iterable[str]) -> tuple[list[KubeObject], list[Problem]]:
    """The objects in those of `paths` that are manifests. Other files are passed over."""
    objects: list[KubeObject] = []
    problems: list[Problem] = []
    files = list(filter(tree.may_be_manifest, paths))
    with quietly():
        skimmed = in_parallel(partial(_skim, tree), files, _FILES_TO_A_BATCH)
        for path, quick in zip(files, skimmed, strict=True):
            own: list[Problem] = []
            bodies = from_quick_json(quick) or _closer_look(tree, path, quick, own)
            found = _objects_of(bodies, path, own)
            if own and _may_be_filled_in(tree, path, own[0]):
                found = _objects_of_template(tree.read_bytes(path), path, own) or found
            objects += found
            problems += own
    return objects, problems


def _may_be_filled_in(tree: Tree, path: str, problem: Problem) -> bool:
    """A template beside Chart.yaml is a stray: Helm renders only those in templates/."""
    is_stray = tree.is_chart(parent(path))
    return problem.cause.startswith((IS_TEMPLATE, "bad YAML")) and path != STDIN and not is_stray


def _objects_of(bodies: list[Any], path: str, problems: list[Problem]) -> list[KubeObject]:
    found: list[KubeObject] = []
    for position, body in enumerate(bodies):
        try:
            found += objects_in(body, Origin(Document(path, position)))
        except InputError as error:
            problems.append(
                _template(error.origin) if str(error) == IS_TEMPLATE else error.problem()
            )
    return found


def _objects_of_template(data: bytes, path: str, problems: list[Problem]) -> list[KubeObject]:
    """If all of it can be read with holes, its problems are taken back."""
    from poollint.parsing.templates import load_template

    refused: list[Problem] = []
    filled = load_template(data, path)
    found = _objects_of(filled.documents, path, refused) if filled else []
    if filled and found and not refused:
        problems[:] = [] if filled.is_whole else [_template(problems[0].origin)]
    for one in found:
        one.assumed = f"what is filled into the template {path} does not change it"
    return found


def _skim(tree: Tree, path: str) -> bytes | None:
    """A file's documents as JSON; None where it needs a closer look in the main process."""
    try:
        data = tree.read_bytes(path)
    except InputError:
        return None
    # The second spelling is UTF-16, which PowerShell writes and kubectl reads.
    if b"kind" not in data and b"k\0i\0n\0d" not in data and path != STDIN:
        return _NO_DOCUMENTS
    if (b" #{" in data or b"\n{%" in data) and _TOKEN.search(data):
        return None
    return None if path in tree.with_directives else quick_json(without_schemas(data))


def _closer_look(tree: Tree, path: str, quick: bytes | None, problems: list[Problem]) -> list[Any]:
    if quick == _NO_DOCUMENTS:
        return []
    try:
        data = tree.read_bytes(path)
    except InputError as error:
        problems.append(error.problem())
        problems[-1].assumed = "it is a manifest" if path.lower().endswith(".json") else ""
        return []
    if _TOKEN.search(data) and _KIND.search(data) and _API_VERSION.search(data):
        problems.append(_template(in_file(path)))
        return []
    load = tree.load_exactly if len(data) >= _SMALL_BYTES else load_exactly
    if (lean := without_schemas(data)) != data:
        with suppress(InputError):  # which is reported below, at its own line
            return load(lean, path)
    try:
        bodies = load(data, path)
        if _AS_MAPPING.search(data) and any(map(_has_mapping_as_key, bodies)):
            problems.append(_template(in_file(path)))
        return bodies
    except InputError as error:
        data = data.replace(b"\0", b"")
        if path == STDIN or (_KIND.search(data) and _API_VERSION.search(data)):
            problems.append(
                _template(error.origin) if is_template(data, error) else error.problem()
            )
        return []


def _has_mapping_as_key(body: Any) -> bool:
    """As {{ name }} has. The loader spells such a key out."""
    return _is_object(body) and "{\"{'" in repr(body)


def without_schemas(data: bytes) -> bytes:
    """YAML with the schema of each CustomResourceDefinition emptied. Nothing reads those."""
    if len(data) < _SMALL_BYTES or b"openAPIV3Schema:" not in data:
        return data
    return b"\n---".join(
        _SCHEMA.sub(rb"\1openAPIV3Schema: {}\n", text) if _IS_DEFINITION.search(text) else text
        for text in data.split(b"\n---")
    )


def is_template(data: bytes, error: InputError) -> bool:
    """A parser stumbles on a template's own line or the next, or anywhere after a statement."""
    if (error.origin.path or "").endswith(TEMPLATE_SUFFIXES) or has_blanks(data, error):
        return True
    return bool(_STATEMENT.search(data)) or any(map(_TEMPLATE.search, _near(data, error)))


def has_blanks(data: bytes, error: InputError) -> bool:
    """Whether the file was refused for a placeholder, which is filled in before it is used."""
    if (error.origin.path or "").endswith("Chart.yaml") and _BLANK_IN_CHART.search(data):
        return True
    return error.origin.span is not None and any(map(BLANK.search, _near(data, error)))


def _near(data: bytes, error: InputError) -> list[bytes]:
    line = error.origin.span.line if error.origin.span else 1
    lines = data.split(b"\n", line)[:line]
    return [each for each in lines if each.strip() and not each.lstrip().startswith(b"# ")][-2:]


def _template(origin: Origin) -> Problem:
    problem = InputError(IS_TEMPLATE, origin, _RENDER_IT).problem()
    problem.assumed = "it holds something that uses a database"
    return problem


def objects_in(body: Any, origin: Origin, namespace: str = "default") -> Iterator[KubeObject]:
    """The object that one document holds, or a List's items. `namespace` is for those with none."""
    if _is_object(body) and "metadata" not in body and body["kind"] == "Template":
        body = body | {"metadata": {}}  # `oc process` needs none
    if not (_is_object(body) and ("metadata" in body or "items" in body)):
        _refuse_near_miss(body, origin)
        return
    kind = body["kind"]
    if kind.endswith("List") and isinstance(body.get("items"), list):
        implied = {"apiVersion": body["apiVersion"], "kind": kind.removesuffix("List")}
        for position, item in enumerate(body["items"]):
            if isinstance(item, dict):
                yield from objects_in(implied | item, origin.child("items", position), namespace)
        return
    metadata = body.get("metadata")
    if not isinstance(metadata, dict):
        return
    if isinstance(metadata.get("name"), dict):  # {{ name }}, which YAML reads as a mapping
        raise InputError(IS_TEMPLATE, origin.child("kind"), _RENDER_IT)
    name = str(metadata.get("name") or "")
    if not name and (prefix := metadata.get("generateName")):
        # The API server gives each its own name, so two with one prefix are two objects.
        name = f"{prefix}{crc32(repr((origin.document or '')[:2]).encode()) % 0xFFFF:04x}"
    if not name and kind == "Pod":
        return  # a pattern for the pods of a build agent, such as Jenkins's
    group_kind = body["apiVersion"].rpartition("/")[0], kind
    if group_kind == SECRET and origin.document:
        origin = origin._replace(document=origin.document._replace(secret=True))
    if isinstance(own := metadata.get("namespace"), dict):
        own, metadata["namespace"] = None, None  # it is filled in later, as one that is not given
    yield KubeObject(group_kind, str(own or namespace), name, body, origin)


def _refuse_near_miss(body: Any, origin: Origin) -> None:
    """Anything else that is no object is some other tool's file."""
    if isinstance(body, list) and any(_is_object(item) for item in body):
        cure = "wrap the objects in a `kind: List`, or separate them with ---"
        raise InputError("kubectl refuses a bare array of objects", origin, cure, is_fault=True)
    if dig(body, "kind") in _WORKLOADS and dig(body, "spec", "template", "spec", "containers"):
        missing = "metadata" if _is_object(body) else "apiVersion"
        raise InputError(
            f"its {body['kind']} has no {missing}", origin.child("kind"), is_fault=True
        )
    if body is not None and origin.path == STDIN and not _is_object(body):
        cure = "check the command before the pipe"
        raise InputError("a document is not a Kubernetes object", origin, cure, is_fault=True)


def _is_object(body: Any) -> bool:
    return (
        isinstance(body, dict)
        and isinstance(body.get("kind"), str)
        and isinstance(body.get("apiVersion"), str)
    )
