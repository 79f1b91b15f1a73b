"""A product's configuration file as dotted keys in lower case, with its variables filled in."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from poollint.model.finding import InputError, Problem, not_checked
from poollint.model.origin import NOWHERE
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.placeholders import Expansion
from poollint.parsing.spans import excerpt
from poollint.parsing.yaml_nodes import compose, node_origin
from poollint.parsing.yaml_values import entries
from poollint.readers.containers.container import Env
from poollint.readers.containers.data_sources import data_sources

_LINE = re.compile(
    r"(?m)^\ufeff?[ \t]*(?:\[(?P<section>[^]\n]*)\]|(?:export )?(?P<key>[\w.-]+)[ \t]*=[ \t]*+"
    r"""(?P<quote>["'`]?)(?P<value>(?:[ \t]*+(?<![ \t](?=[#;]))[^\s])*?)(?P=quote)"""
    r"""(?:[ \t]+[#;].*|[ \t]*+\r?)$)"""
)
# What is left of a setting, or of a section's name, whose punctuation is wrong.
_GARBLED = re.compile(r"(?m)^[ \t]*(?:\[(?P<section>[\w.-]+)[ \t\r]*$|(?P<key>[\w.-]++)[ \t:=].*)")
_TEMPLATE = re.compile(rf"\{{[{{%]|<%|(?m:^[ \t]*(?:\$|{HOLE}))")
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*+"?)|(?<!:)//.*|/\*(?s:.*?)(?:\*/|\Z)|\t')
_DECLARE = "declare in poollint.yaml what it sets"
_TAKE_COLONS = ".ini", ".cfg", ".properties"
# As Hadoop and Hibernate write a property. A comment is matched so that it is passed over.
_PROPERTY = re.compile(
    r'(?s)<!--.*?(?:-->|\Z)|<(?:name>|property name=")\s*+(?P<key>[\w.-]++)\s*+'
    r'(?:(?:</name>\s*+<value>|">)\s*+(?P<value>[^<\s]*+)|(?P<garbled><(?!/name>\s*<value */>)))'
)
# ${NAME:-default}, $NAME, $__env{NAME}, os.environ/NAME, {{ .Env.NAME }}; then the unfollowed.
_VARIABLE = re.compile(
    r"""\$(?:__env)?\{(\w+)(?::-(?P<default>[^${}]*))?\}|^(?:os\.environ/|\$)(\w+)$"""
    r"""|\{\{ *(?:\.Env\.|env ")(\w+)"?(?: \| quote)? *\}\}"""
    r"|\$\w*\{[^{}]*\}|\{\{[^{}]*\}\}|<%[^%]*%>"
)


def keys_in(
    text: Text, path: str, env: Env, unread: list[Problem], *, is_settings: bool = False
) -> dict[str, Text] | Gap:
    """A gap where it cannot be read, as when it is still a template. `unread` then gets the cause.

    Where it `is_settings` for certain, so does another form, and a garbled key's value is unknown.
    """
    if text.value == HOLE:
        return text.gap

    def fill(match: re.Match[str]) -> Text:
        name = match[1] or match[3] or match[4] or ""
        if match["default"] is not None and not env.get(name):
            return Text(match["default"], text.origin, name, assumed=env.doubt(name))
        gap = env.unseen[0] if env.unseen else Gap(f"{path} is filled in at start-up")
        return env.get(name) or Text.unknown(gap, text.origin, name)

    expansion, name = Expansion(), posixpath.basename(text.name or path)
    garbled: Iterable[Text] = ()
    try:
        if re.search(r"(?:ya?ml|json)\b[^/]*$", path, re.I):
            plain = _uncommented(text.value) if ".json" in path else text.value
            found = [each for root in _roots(plain) for each in _scalars(root, "", text)]
            garbled = _without_colon(found)
        elif path.endswith(".xml"):
            pairs = [each for each in _PROPERTY.finditer(text.value) if each["key"]]
            found = [excerpt(text, *e.span("value"), e["key"]) for e in pairs if e["value"]]
            garbled = (excerpt(text, *e.span("key"), e["key"]) for e in pairs if e["garbled"])
            found += () if is_settings else data_sources(text)
            found = [each.with_value(each.value.replace("&amp;", "&")) for each in found]
        else:
            found, garbled = _lines(text, path, is_settings)
        if not found and re.search(r"(?m)^[ \t]*\w", text.value):
            if is_settings:
                raise InputError("it is in a form that is not read", NOWHERE)
            return Gap(f"{path} is in a form that is not read")
    except InputError as error:
        unread.append(_problem(error, text, name))
        return Gap(f"{path} cannot be read")
    gap = Gap(f"a line of {name} is not a key with a value")
    keys = {e.name.lower(): Text.unknown(gap, e.origin, e.name) for e in garbled if is_settings}
    return keys | {each.name.lower(): expansion.text(_VARIABLE, each, fill) for each in found}


def _problem(error: InputError, text: Text, name: str) -> Problem:
    """Never an error, since something may rewrite the file first, or nothing may open it."""
    span = error.origin.span
    origin = text.origin.at(span.line, span.column, 0) if span else text.origin
    origin = error.origin.or_else(origin)
    cause, cure = str(error), f"correct it, or {_DECLARE}"
    if _TEMPLATE.search(text.value):
        cause, cure = "it is a template, filled in later", _DECLARE
    elif "json" in name and error.is_fault:
        cause = "it is not valid JSON"
        cure = cure if name.endswith(".json") else f"write it as JSON, or {_DECLARE}"
    return not_checked(name, cause, origin, cure, aspect=name)


def _without_colon(scalars: list[Text]) -> Iterator[Text]:
    """YAML takes a lone `key value` or `key:value` for its parent's text."""
    for each in scalars:
        if (line := _GARBLED.match(each.value)) and line["key"]:
            yield Text("", each.origin, f"{each.name}.{line['key']}".lstrip("."))


def _uncommented(json: str) -> str:
    """Many readers of JSON allow comments. Everything else keeps its place."""
    return _STRING_OR_COMMENT.sub(lambda m: m[1] or re.sub(".", " ", m[0]), json)


@lru_cache(16)  # the workloads of one release tend to mount the same file
def _roots(yaml: str) -> list[Node]:
    # JSON may spell an emoji as two escapes, which YAML refuses.
    return compose(Text(re.sub(r"(?<=\\u)[dD][89a-fA-F][0-9a-fA-F]{2}", "fffd", yaml), NOWHERE))


def _scalars(node: Node, key: str, text: Text) -> Iterator[Text]:
    if isinstance(node, MappingNode) and node.value and isinstance(node.value[0][0], MappingNode):
        # {{ ... }} is a template's, though YAML takes it for a mapping.
        yield excerpt(text, node.start_mark.index, node.end_mark.index, key)
    elif isinstance(node, MappingNode):
        for name, (_, child) in entries(node).items():
            if name == "env" and isinstance(child.value, str):  # as Dagster names a variable
                yield Text(f"${{{child.value}}}", node_origin(text, child), key)
            yield from _scalars(child, f"{key}.{name}" if key else name, text)
    elif isinstance(node, SequenceNode):
        for position, child in enumerate(node.value):
            yield from _scalars(child, f"{key}.{position}", text)
    elif node.value not in ("null", "~"):
        origin = node_origin(text, node)
        yield Text(node.value, origin, key, text.gaps, text.assumed, text.secret)


def _lines(text: Text, path: str, is_settings: bool) -> tuple[list[Text], list[Text]]:
    """The settings, and the keys that start any other line."""
    section, lines = "", re.sub(r"\r(?!\n)", "\n", text.value)
    separator = "[ \t]" if "/apache2/" in path else ":" * path.endswith(_TAKE_COLONS)
    if separator:  # which stands for the =
        lines = re.sub(rf"(?m)^(\ufeff?[ \t]*[\w.-]+){separator}(?!//)", r"\1=", lines)
    found, garbled = list[Text](), list[Text]()
    for start in re.finditer(r"(?m)^[ \t]*[^\s#;]", lines):
        line = _LINE.match(lines, start.start()) or _GARBLED.match(lines, start.start())
        if line and line["key"]:
            kept, part = (found, "value") if line.re is _LINE else (garbled, "key")
            kept.append(excerpt(text, *line.span(part), f"{section}.{line['key']}".lstrip(".")))
        elif line and line.re is _GARBLED and is_settings:
            raise InputError("a section's name lacks its ]", excerpt(text, *line.span(1)).origin)
        elif line:
            section = line["section"].strip()
    return found, garbled
