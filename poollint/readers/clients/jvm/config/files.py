"""Properties, YAML and JSON, flattened into dotted keys that remember their place."""

import json
import re
from collections.abc import Iterator
from typing import Any

from poollint.model.finding import InputError, Problem, Trouble
from poollint.model.origin import Origin
from poollint.model.text import HOLE, Text
from poollint.parsing.regex import lazy_regex
from poollint.parsing.scalars import scalars
from poollint.readers.clients.jvm.config.settings import Source

MAX_FILE_LENGTH = 1 << 20
MAX_CONTINUED_LINES = 1000  # the parser is quadratic in them
_KEY_AND_SEPARATOR = lazy_regex(r"[ \t\f]*(?:\\.|[^\\=:\s])*[ \t\f]*[=:]?[ \t\f]*")
_LINE_END = lazy_regex(r"\r\n?|\n")
_YAML_INTEGER = lazy_regex(
    r"(?P<sign>[-+]?)(?:0(?P<octal>[0-7_]{1,30})|(?P<sixties>[1-9][0-9_]{0,30}(?::[0-5]?[0-9]){0,9})"
    r"|(?P<whole>[0-9][0-9_]{0,30})\.[0-9]*)"
)


class RefusedError(InputError):
    """A file that its real consumer would not load either."""


def problem_of(error: InputError) -> Problem:
    is_refused = isinstance(error, RefusedError)
    return error.problem(Trouble.INVALID if is_refused else Trouble.NOT_CHECKED)


def read_documents(text: Text, extension: str) -> list[Source]:
    _check_size(text)
    return _yaml(text) if extension in ("yml", "yaml") else _properties(text, split=True)


def read_properties(text: Text) -> dict[str, Text]:
    """As java.util.Properties loads it: one document, in which the last duplicate wins."""
    _check_size(text)
    return _properties(text, split=False)[0].values


def _check_size(text: Text) -> None:
    if len(text.value) > MAX_FILE_LENGTH:
        raise InputError(f"it is over the limit of {MAX_FILE_LENGTH >> 20} MiB", text.origin)


def _properties(text: Text, *, split: bool) -> list[Source]:
    import javaproperties

    if text.value.count("\\\n") + text.value.count("\\\r") > MAX_CONTINUED_LINES:
        raise InputError(f"it has over {MAX_CONTINUED_LINES} continued lines", text.origin)
    documents = [Source({})]
    line = 1
    comment_above = ""
    divided = False
    try:
        for element in javaproperties.parse(text.value):
            if isinstance(element, javaproperties.KeyValue):
                if divided:
                    documents.append(Source({}))
                divided = False
                first, rest, *_ = _LINE_END.split(element.source + "\n", 1)
                key = _KEY_AND_SEPARATOR.match(first)
                start = key.end() if key else 0
                origin = text.origin.at(line, start + 1, 0 if rest.strip() else len(first) - start)
                documents[-1].values[element.key] = _value(element.value, origin, text, element.key)
            mark = element.source.lstrip()[0] if isinstance(element, javaproperties.Comment) else ""
            if mark:
                # Spring overlooks a separator that touches a like comment or has one after it.
                is_separator = element.source.rstrip() == f"{mark}---"
                divided = split and is_separator and mark != comment_above
            comment_above = mark
            line += len(_LINE_END.findall(element.source))
    except javaproperties.InvalidUEscapeError:
        cause = "a backslash and u are not followed by four hex digits"
        raise RefusedError(cause, text.origin.at(line, 1, 0), "double the backslash") from None
    return documents


def _value(value: str, origin: Origin, file: Text, name: str) -> Text:
    gaps = file.gaps if HOLE in value else ()
    value = re.sub(f"{HOLE}+", HOLE, value) if gaps else value
    return Text(value, origin, name, gaps, file.assumed, file.secret)


def _yaml(text: Text) -> list[Source]:
    from poollint.parsing.yaml_nodes import compose, node_origin

    documents = []
    for root in compose(text):
        values, written = {}, {}
        for name, last_key, node in _flatten(root, "", "", text):
            value = node.value if node.style else _plain_scalar(node.value)
            values[name] = _value(value, node_origin(text, node), text, name)
            written[name] = last_key
        documents.append(Source(values, written=written))
    return documents


def _flatten(node: Any, name: str, last_key: str, text: Text) -> Iterator[tuple[str, str, Any]]:
    from poollint.parsing.yaml_nodes import node_origin

    if node.id == "scalar":
        yield name, last_key, node
    elif node.id == "sequence":
        for position, item in enumerate(node.value):
            yield from _flatten(item, f"{name}[{position}]", "", text)
    else:
        pairs = [(key, value) for key, value in node.value if key.id == "scalar"]
        seen = set()
        for key, value in sorted(pairs, key=lambda pair: pair[0].value != "<<"):
            if key.value == "<<":
                for merged in reversed(value.value) if value.id == "sequence" else [value]:
                    yield from _flatten(merged, name, "", text)
                continue
            if key.value in seen:
                cure = "merge the two blocks, or remove one"
                raise RefusedError("a key is written twice", node_origin(text, key), cure)
            seen.add(key.value)
            dot = "." if name and not key.value.startswith("[") else ""
            yield from _flatten(value, f"{name}{dot}{key.value}", key.value, text)


def _plain_scalar(value: str) -> str:
    """YAML 1.1, as SnakeYAML reads it: 010 is 8, 1:30 is 90, and a number field cuts 11.7 to 11."""
    if value in ("~", "null", "Null", "NULL"):
        return ""
    match = _YAML_INTEGER.fullmatch(value)
    if match is None:
        return value
    number = int("0" + match["octal"].replace("_", ""), 8) if match["octal"] else 0
    for digits in [] if match["octal"] else (match["sixties"] or match["whole"]).split(":"):
        number = number * 60 + int(digits.replace("_", ""))
    return match["sign"] + str(number)


def read_json(text: Text) -> Source:
    """A value's place is the whole text, so none of them can be rewritten."""
    try:
        found = scalars(json.loads(text.value))
    except (ValueError, RecursionError):
        cause = f"{text.name} is not valid JSON"
        raise RefusedError(cause, text.origin, f"correct {text.name}") from None
    origin, values = text.origin.at(1, 1, 0), {}
    for keys, value in found.items():
        name = "".join(f".{k}" if isinstance(k, str) else f"[{k}]" for k in keys).removeprefix(".")
        if value is not None:
            written = value if isinstance(value, str) else json.dumps(value)
            values[name] = _value(written, origin, text, name)
    return Source(values, written={})
