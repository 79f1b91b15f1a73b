"""Configuration files with placeholders, which something fills in before the server starts."""

import posixpath
import re
from dataclasses import replace

from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.decoding import decode
from poollint.parsing.placeholders import Expansion
from poollint.readers.containers.container import Container, Env
from poollint.sources.tree import Tree

_PLACEHOLDER = re.compile(
    r"\$\{(?P<braced>\w+)(?::?[-=](?P<fallback>[^{}\n]*))?\}|\$\(?(?P<bare>[A-Z_][A-Z\d_]*)\)?"
    r"|\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|\{%[^{}\n]*%\}|%\{[^{}\n]*\}|<%[^<>\n]*%>|<[\w -]+>"
    r"|\b__[A-Z][A-Z\d_]{1,60}__\b|@[A-Z][A-Z\d_]+@|%[A-Z][A-Z\d_]+%"
    # The bare word that sed looks for.
    r"|(?<![^= ])(?:[A-Z]+(?:_[A-Z]+)+|_[a-z]\w+)\b"
)
_MANIFEST_PLACEHOLDER = r"\$\{[^{}]*\}|\{\{[^{}]*\}\}"
_TEMPLATE_LANGUAGE = r"\{\{|\{%|%\{|<%"
_TEMPLATE_NAME = r"(?i)templ|tmpl|\btpl\b|\.j2$"
_FILLER = r"envsubst|\bsed\b|templatefile|template_file|\btpl\b|\beval\b"
_SCRIPT = r"(?i)\.(?:sh|bash|tf|ya?ml|tpl)$|dockerfile|makefile|entrypoint"

# For a template that is filled in somewhere out of sight.
ELSEWHERE = Env(unseen=(Gap("it is filled in at start-up"),))


def masked(line: str) -> str:
    """The line with holes over its placeholders, so that it parses and its columns stay."""
    return _PLACEHOLDER.sub(lambda match: HOLE * len(match[0]), line)


def filled(text: Text, env: Env) -> Text:
    """The text as envsubst would leave it. Other placeholders become holes."""

    def value_of(match: re.Match[str]) -> Text:
        name = match["braced"] or match["bare"] or ""
        part = env.get(name)
        if (part is None or not part.value) and match["fallback"] is not None:
            part = Text(match["fallback"], text.origin, text.name, assumed=env.doubt(name))
        gap = Gap(f"{text.name} is filled in at start-up")
        return part or Text.unknown(gap, text.origin, text.name)

    return Expansion().text(_PLACEHOLDER, text, value_of)


def as_applied(text: Text) -> Text:
    """A manifest's value, where ${NAME} and {{ name }} are filled in before it is applied."""
    if not re.search(_MANIFEST_PLACEHOLDER, text.value):
        return text
    gap = Gap(f"{text.name or 'an argument'} is filled in before the manifest is applied")
    value = re.sub(_MANIFEST_PLACEHOLDER, HOLE, text.value)
    return replace(text, value=value, gaps=(*text.gaps, gap))


def is_from_template(container: Container) -> bool:
    """Whether its manifest has placeholders, so that the files beside it are filled in too."""
    values = (container.image, *(text.value for text in container.env.variables.values()))
    return any(re.search(_MANIFEST_PLACEHOLDER, value) for value in values)


def is_template(tree: Tree, path: str, text: Text) -> bool:
    """Whether a file that no container is seen to read is filled in by something first."""
    if re.search(_TEMPLATE_LANGUAGE, text.value) or re.search(_TEMPLATE_NAME, path):
        return True
    name = posixpath.basename(path)
    scripts = tree.named(*(each for each in tree.names if re.search(_SCRIPT, each)))
    sources = map(decode, map(tree.read_or_empty, scripts))
    return any(name in source and re.search(_FILLER, source) for source in sources)
