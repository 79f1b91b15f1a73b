"""The nodes that tree-sitter gives, in any language."""

from tree_sitter import Node

from poollint.model.origin import Origin
from poollint.parsing.decoding import decode


def spelling(node: Node | None) -> str:
    return decode(node.text or b"") if node else ""


def part(node: Node, field: str) -> str:
    return spelling(node.child_by_field_name(field))


def children(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if "comment" not in each.type] if node else []


def first_line(node: Node, data: bytes, file: Origin, inset: int = 0) -> Origin:
    """Where a node starts in `data`. `inset` leaves out the quotes of a string."""
    row, column = node.start_point
    before = decode(data[node.start_byte - column : node.start_byte])
    width = len(spelling(node).partition("\n")[0].rstrip())
    return file.at(row + 1, len(before) + 1 + inset, width - 2 * inset)
