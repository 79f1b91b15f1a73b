"""YAML and JSON as kubectl reads them.

rapidyaml reads nearly every manifest, at a tenth of the cost. Whatever it might read
differently, or refuses, goes to the composer, which also knows where an error is.
"""

import json
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import orjson
import ryml

from poollint.model.origin import in_file
from poollint.parsing.decoding import MARK_BYTES, decode

_INDICATORS = b"&*!@`"
# An indicator where a node starts. It is for reversed text, so that the rare character leads.
_NODE_PROPERTY = re.compile(rb"[&*!@`](?:[ \t]*(?:$|[\[{,])|[ \t]+[:?-])", re.M)
# rapidyaml writes these as strings whether or not they were quoted. The first pattern is a
# quick sieve for the second.
_SHORT_WORD = re.compile(rb'"[yYnNoOTF~<0-9+.-][0-9a-fA-FxXoOsSnNrRuUlL_<.iI]*+"')
_AMBIGUOUS = re.compile(
    rb'"(?:[yYnN~]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF|True|TRUE|False|FALSE|Null|NULL|<<'
    rb"|[-+]?\.(?i:inf|nan)"
    rb'|[-+]?(?:0_*[xX][0-9a-fA-F_.]*|(?:0[0-9oObB]|[0-9]+_)[0-9bBeE_.]*))"'
)
_MAX_QUICK_VALUES = 1_000_000  # rapidyaml takes some 300 bytes for each
_SMALL_BYTES = 16 * 1024
_stderr_lock = threading.RLock()
_scratch = ryml.Tree()  # reused under that lock, which saves a fifth of the parsing


Load = Callable[[bytes, str], list[Any]]


def load_documents(data: bytes, path: str, exactly: Load | None = None) -> list[Any]:
    with quietly():
        documents = from_quick_json(quick_json(data))
    return (exactly or load_exactly)(data, path) if documents is None else documents


def load_mapping(data: bytes, path: str, exactly: Load | None = None) -> dict[str, Any]:
    """The first mapping in the file; empty if there is none."""
    return next((one for one in load_documents(data, path, exactly) if isinstance(one, dict)), {})


def from_quick_json(quick: bytes | None) -> list[Any] | None:
    try:
        return orjson.loads(quick) if quick else None
    except orjson.JSONDecodeError:
        return None


def load_exactly(data: bytes, path: str) -> list[Any]:
    if data.lstrip(MARK_BYTES + b" \t\r\n").startswith(b"{"):
        with suppress(ValueError, RecursionError):
            return list(_json_objects(decode(data, "strict")))

    from poollint.parsing.yaml_nodes import each_root
    from poollint.parsing.yaml_values import value_of

    return [value_of(node) for node in each_root(data, in_file(path))]


def quick_json(data: bytes) -> bytes | None:
    """The documents as a JSON array, or None if that might be wrong. Call it `quietly`."""
    if len(data) > _MAX_QUICK_VALUES and _most_values(data) > _MAX_QUICK_VALUES:
        return None
    has_indicator = len(data.translate(None, _INDICATORS)) != len(data)
    if b"\0" in data or (has_indicator and _NODE_PROPERTY.search(data[::-1])):
        return None
    try:
        # Clearing takes as long as the largest input so far, so a large one has its own tree.
        tree = _scratch if len(data) < _SMALL_BYTES else ryml.Tree()
        tree.clear()
        tree.clear_arena()
        ryml.parse_in_arena(data, tree)
        # Given room enough, it writes in one pass; without, it raises.
        text = bytes(ryml.emit_json_in_place(tree, bytearray(3 * len(data) + 256)))
    except Exception:  # its exceptions share no base class
        return None
    words = set(filter(_AMBIGUOUS.match, _SHORT_WORD.findall(text)))
    if not text or any(_may_be_bare(word[1:-1], data) for word in words):
        return None
    return text if text[:1] != b"{" and tree.is_stream(tree.root_id()) else b"[%s]" % text


def _may_be_bare(word: bytes, data: bytes) -> bool:
    if not word.isalnum():  # it may be spelt otherwise there, as .inf is for inf
        return True
    return re.search(rb"""%s(?<![\w"']%s)(?![\w"'])""" % (word, word), data) is not None


def _most_values(data: bytes) -> int:
    lines = max(data.count(b"\n"), data.count(b"\r"))
    return lines + sum(map(data.count, (b",", b"- ", b"[", b"{")))


@contextmanager
def quietly() -> Iterator[None]:
    """rapidyaml writes its errors straight to file descriptor 2, and they can quote the input."""
    with _stderr_lock:
        stderr = os.dup(2)
        os.dup2(_nowhere(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def _json_objects(text: str) -> Iterator[Any]:
    """kubectl takes JSON objects back to back, which is not YAML."""
    decoder, gap, position = json.JSONDecoder(), re.compile(r"\S"), 0
    while start := gap.search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        yield document
