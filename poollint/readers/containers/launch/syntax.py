"""A shell script's syntax tree, whose nodes lead back to the text and its places."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from poollint.model.text import Text
from poollint.parsing.decoding import MARK
from poollint.parsing.spans import excerpt

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_SCRIPT = 64 * 1024


class CannotFollowError(Exception):
    """The argument is a clause that says why."""


@cache
def _bash() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class Script:
    def __init__(self, text: Text) -> None:
        from tree_sitter import Parser

        if len(text.value) > MAX_SCRIPT:
            raise CannotFollowError(f"the entry script is over {MAX_SCRIPT >> 10} KiB")
        self._text = text.with_value(re.sub("\r\n?", "\n", text.value).replace(MARK, ""))
        # One byte for each character, so that the tree's offsets are the text's own.
        # The grammar also ends a word such as $A/$B/c at its second $, so that is hidden.
        unparsed = r"[^\x01-\x7f]|(?<=[/,:.@-])\$(?=[A-Za-z_])"
        source = re.sub(unparsed, "_", self._text.value).encode()
        self.root = Parser(_bash()).parse(source + b"\n").root_node

    def text(self, node: Node) -> Text:
        return excerpt(self._text, node.start_byte, node.end_byte)

    def source(self, node: Node) -> str:
        return self._text.value[node.start_byte : node.end_byte]


def words_under(node: Node) -> Iterator[Node]:
    """The words and operators of a test, in order."""
    for child in node.children:
        if not child.type.endswith("_expression"):
            yield child
        else:
            yield from words_under(child)
