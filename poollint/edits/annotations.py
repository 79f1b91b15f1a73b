"""Sets annotations on an object in a manifest file, and leaves every other byte as it is."""

import json
import re
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from poollint.model.finding import InputError
from poollint.model.origin import Origin
from poollint.parsing.decoding import decode, split_mark
from poollint.parsing.yaml import load_documents
from poollint.parsing.yaml_nodes import compose_bytes
from poollint.parsing.yaml_values import entries
from poollint.sources.objects import dig
from poollint.sources.places import descend

_LINE_END = re.compile(r"\r?\n|$")


def with_annotations(data: bytes, owner: Origin, annotations: dict[str, str]) -> bytes:
    """`data` is the file that holds the object at `owner`. Raises InputError if unsafe."""
    assert owner.document and owner.document.path
    path, keys = owner.document.path, (*owner.keys, "metadata")
    wanted = load_documents(data, path)
    metadata = dig(wanted, position := owner.document.position, *keys)
    present = metadata.get("annotations") or {}
    if not isinstance(present, dict):
        raise InputError("its annotations are not a mapping", owner)
    try:
        text = decode(data, "strict")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text", owner) from None
    for name, value in annotations.items():
        if present.get(name) != value:
            key, node, _ = descend(compose_bytes(text.encode(), owner)[position], keys)
            text = _set(text, (key or node, node), name, value)
    metadata["annotations"] = present | annotations
    edited = split_mark(data)[0] + text.encode()
    if not _loads_as(edited, path, wanted):
        raise InputError("an edit there would change something else, as through an anchor", owner)
    return edited


def _loads_as(data: bytes, path: str, wanted: list[Any]) -> bool:
    try:
        return load_documents(data, path) == wanted
    except InputError:
        return False


def _set(text: str, metadata: tuple[Node, Node], name: str, value: str) -> str:
    quoted = json.dumps(value)
    flow = f"{json.dumps(name)}: {quoted}"
    found = _entry(metadata[1], "annotations")
    if found is None:
        block = ["annotations:", f"{_step(*metadata)}{name}: {quoted}"]
        return _added(text, *metadata, block, f'"annotations": {{{flow}}}')
    key, node = found
    if isinstance(node, ScalarNode):  # null, however it is spelt
        if _is_flow(metadata[1]):
            return _spliced(text, node.start_mark.index, node.end_mark.index, f" {{{flow}}}")
        text = _spliced(text, text.index(":", key.end_mark.index) + 1, node.end_mark.index, "")
        indent = " " * key.start_mark.column + _step(*metadata)
        return _after_line(text, key, [f"{indent}{name}: {quoted}"])
    if old := _entry(node, name):
        start, end = old[1].start_mark.index, old[1].end_mark.index
        end = start + len(text[start:end].rstrip())
        return _spliced(text, start, end, quoted if start < end else f" {quoted}")
    return _added(text, key, node, [f"{name}: {quoted}"], flow)


def _added(text: str, key: Node, mapping: Node, block: list[str], flow: str) -> str:
    if _is_flow(mapping):
        start = text.index("{", mapping.start_mark.index) + 1
        first = mapping.value[0][0].start_mark.index if mapping.value else start
        gap = text[start:first] if text[start:first].isspace() else " "
        return _spliced(text, first, first, f"{flow},{gap}" if mapping.value else flow)
    # A line that holds a whole entry is the safe place to add after.
    scalars = ((k, v) for k, v in mapping.value if isinstance(v, ScalarNode))
    lines = (v for k, v in scalars if k.start_mark.line == v.end_mark.line)
    indent = " " * mapping.value[0][0].start_mark.column
    return _after_line(text, [key, *lines][-1], [indent + line for line in block])


def _after_line(text: str, node: Node, lines: list[str]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    end = _LINE_END.search(text, node.end_mark.index)
    at = end.start() if end else len(text)
    return _spliced(text, at, at, "".join(newline + line for line in lines))


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]


def _entry(mapping: Node, name: str) -> tuple[Node, Node] | None:
    return entries(mapping).get(name) if isinstance(mapping, MappingNode) else None


def _is_flow(node: Node) -> bool:
    return isinstance(node, MappingNode) and bool(node.flow_style)


def _step(key: Node, mapping: Node) -> str:
    """One level of the file's own indentation."""
    inner = mapping.value[0][0].start_mark.column if mapping.value else 0
    return " " * max(int(inner - key.start_mark.column), 1)
