"""Bytes to text. This is the one module that knows what a byte-order mark is."""

import base64
import codecs

MARK = "\ufeff"
MARK_BYTES = codecs.BOM_UTF8
# For the servers that refuse a marked file.
MARK_CAUSE = "its file starts with a byte-order mark"
MARK_CURE = "save it as UTF-8 without a byte-order mark"


def decode(data: bytes, errors: str = "replace", *, keep_mark: bool = False) -> str:
    """Keep the mark for a program that sees it, so that its reader can say what goes wrong."""
    return (data if keep_mark else data.removeprefix(MARK_BYTES)).decode(errors=errors)


def searchable(data: bytes) -> bytes:
    """So that a pattern finds the start of each line, however the file was saved."""
    return data.removeprefix(MARK_BYTES).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def from_base64(text: str) -> str | None:
    """A value in a Secret's data; None if it is a placeholder or binary."""
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode()
    except ValueError:
        return None


def is_marked(text: str) -> bool:
    return text.startswith(MARK)


def unmarked(text: str) -> str:
    return text.removeprefix(MARK)


def split_mark(data: bytes) -> tuple[bytes, bytes]:
    """The mark, if any, and the rest: an edit puts back what it found."""
    body = data.removeprefix(MARK_BYTES)
    return data[: len(data) - len(body)], body
