"""YAML with Ruby in it, as Rails and Sidekiq read theirs."""

from __future__ import annotations

import re
from typing import TypeAlias

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from poollint.evaluation.values import Possible
from poollint.model.text import Text
from poollint.parsing.decoding import unmarked
from poollint.parsing.yaml_nodes import compose, node_origin
from poollint.parsing.yaml_values import entries, value_of
from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.terms import File
from poollint.readers.clients.languages.values import TRUE, At, unfollowed

Settings: TypeAlias = "dict[str, Settings | Possible]"
_TAG = re.compile(r"<%(?!%)([=#-]?)(.*?)(?:-?%>|\Z)", re.S)
_STAND_IN = re.compile("\ue003([0-9]+)\ue004")


def _blank(text: str) -> str:
    return re.sub("[^\n]", " ", text)


class Template:
    """Its Ruby is read as one program, in which everything keeps its place."""

    def __init__(self, text: Text, process: Process) -> None:
        self._text, self._process = text.with_value(unmarked(text.value)), process
        self._values: list[Possible] = []
        self.doubt = ""  # why it may have keys that are not seen
        source, ruby, done = self._text.value, "", 0
        tags = list(_TAG.finditer(source))
        for tag in tags:
            # A 0 after a statement stands for the text that follows, to ask whether that is kept.
            head, tail = {"=": (";(", ")"), "#": ("", "")}.get(tag[1], (";", ";0"))
            code = _blank(tag[2]) if tag[1] == "#" else tag[2]
            ruby += _blank(source[done : tag.start()]) + head.ljust(tag.start(2) - tag.start())
            ruby, done = ruby + code + tail.rjust(tag.end() - tag.end(2)), tag.end()
        file = File(text.origin.path or "", text.with_value(ruby), process.table)
        terms = {
            (each.kind, each.node.end_byte): each
            for k in ("block", "number")
            for each in reversed(file.kinds[k])
            if each is not file.root
        }
        self.yaml, done, kept = "", 0, TRUE
        for tag in tags:
            self._write(source[done : tag.start()], kept)
            done = tag.end()
            end = len(ruby[:done].encode(errors="replace"))
            term = terms.get(("block" if tag[1] == "=" else "number", end))
            if tag[1] == "=":
                self._values.append(process.scalar(term, None) if term else unfollowed(text.origin))
                self._write(f"\ue003{len(self._values) - 1}\ue004", kept)
            elif tag[1] != "#":
                conditions = process.conditions(At(term, None)) if term else []
                kept = process.holds(conditions) if term else unfollowed(text.origin)
            self.yaml += "\n" * tag[0].count("\n")
        self._write(source[done:], kept)

    def _write(self, part: str, kept: Possible) -> None:
        doubt = kept.doubt("the ERB keeps this line")
        if doubt and part.strip():
            self.doubt = self.doubt or doubt
        self.yaml += "\n" * part.count("\n") if kept.options == (False,) else part

    def settings(self) -> Settings:
        # What stands alone on a line writes keys of its own.
        yaml, lines = re.subn(r"(?m)^[ \t]*\ue003[0-9]+\ue004[ \t]*\r?$", "", self.yaml)
        if lines:
            self.doubt = self.doubt or "the lines that its ERB writes do not change it"
        found = next((self._read(root) for root in compose(self._text.with_value(yaml))), {})
        return found if isinstance(found, dict) else {}

    def _read(self, node: Node) -> Settings | Possible:
        origin = node_origin(self._text, node)
        if isinstance(node, MappingNode):
            # Ruby's YAML lets a merge override the keys above it, as `entries` does.
            return {key.lstrip(":"): self._read(value) for key, (_, value) in entries(node).items()}
        if isinstance(node, SequenceNode) and all(isinstance(n, MappingNode) for n in node.value):
            return {str(position): self._read(each) for position, each in enumerate(node.value)}
        if not isinstance(node, ScalarNode):
            return unfollowed(origin)
        pieces = _STAND_IN.split(node.value)
        if len(pieces) == 1:
            self._process.literals.add(origin)
            return Possible.of(value_of(node), origin).assuming(self.doubt)
        values = [
            self._values[int(piece)] if at % 2 else Possible.of(piece, origin)
            for at, piece in enumerate(pieces)
            if piece
        ]
        if len(values) > 1:
            written = [each.mapped(lambda one: "" if one is None else one) for each in values]
            values = [self._process.joined(written, origin.at(1, 1, 0))]
        return values[0].assuming(self.doubt)
