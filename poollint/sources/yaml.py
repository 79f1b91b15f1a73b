"""YAML and JSON as kubectl reads them.

rapidyaml reads nearly every manifest, at a tenth of the cost. Whatever it might read
differently, or refuses, goes to the composer, which also knows where an error is.
"""

from __future__ import annotations

import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import orjson
import ryml

from poollint.model.origin import in_file

_INDICATORS = b"&*!@`\0"
_NODE_PROPERTY = re.compile(rb"(?:^[ \t]*|[:?-][ \t]+|[\[{,][ \t]*)[&*!@`]|\0", re.M)
# rapidyaml writes these as strings whether or not they were quoted.
_AMBIGUOUS = re.compile(
    r'"(?:[yYnN~]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF|True|TRUE|False|FALSE|Null|NULL|<<'
    r'|[-+]?(?:0[0-9xXoObB]|[0-9]+_)[0-9a-fA-F_]*)"'
)
_stderr_lock = threading.RLock()


def load_documents(data: bytes, path: str) -> list[Any]:
    with quietly():
        return load_from(quick_json(data), data, path)


def load_from(quick: str | None, data: bytes, path: str) -> list[Any]:
    """The documents of `data`, given what `quick_json` made of it."""
    if quick is not None:
        with suppress(orjson.JSONDecodeError):
            documents: list[Any] = orjson.loads(quick)
            return documents
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        with suppress(ValueError, RecursionError):
            return list(_json_objects(data.decode("utf-8-sig")))

    from poollint.sources.yaml_nodes import compose_bytes
    from poollint.sources.yaml_values import value_of

    return [value_of(node) for node in compose_bytes(data, in_file(path))]


def quick_json(data: bytes) -> str | None:
    """The documents as a JSON array, or None if that might be wrong. Call it `quietly`."""
    if len(data.translate(None, _INDICATORS)) != len(data) and _NODE_PROPERTY.search(data):
        return None
    try:
        tree = ryml.parse_in_arena(data)
        text: str | None = ryml.emit_json(tree)
    except Exception:  # its exceptions share no base class
        return None
    if text is None or _AMBIGUOUS.search(text):
        return None
    return text if tree.is_stream(tree.root_id()) else f"[{text}]"


@contextmanager
def quietly() -> Iterator[None]:
    """rapidyaml writes its errors straight to file descriptor 2, and they can quote the input."""
    with _stderr_lock, open(os.devnull, "wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


def _json_objects(text: str) -> Iterator[Any]:
    """kubectl takes JSON objects back to back, which is not YAML."""
    decoder, gap, position = json.JSONDecoder(), re.compile(r"\S"), 0
    while start := gap.search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        yield document
