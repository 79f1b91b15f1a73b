"""Parses Python 3.12 to 3.14 into the trees that Python 3.11 makes, with every place kept.

tree-sitter finds the newer forms. Type parameters are blanked, since they change no value. Any
other form is parsed apart, and a string of its size stands in while `ast` parses the rest.
"""

import ast
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

import tree_sitter_python
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_python.language())
_STRINGS = ("string", "concatenated_string")
_AFTER_A_FIELD = ("=", "type_conversion", "format_specifier")
_Leaf = TypeVar("_Leaf", ast.Constant, ast.Name)


def parse(code: bytes) -> ast.Module:
    """`code` is UTF-8 with Unix line ends. Raises SyntaxError."""
    code = _without_type_parameters(code)
    older, parsed_apart = bytearray(code), {}
    for first, last, expression in _newer_expressions(code):
        start, end = first.start_byte, last.end_byte
        older[start:end] = b'"%s"' % _blank(code[start + 1 : end - 1])
        row, column = first.start_point
        parsed_apart[row + 1, column] = expression
    tree = ast.parse(older.replace(b"\r", b"\\\n").decode())
    _replace(tree, lambda node: parsed_apart.get((node.lineno, node.col_offset)), ast.Constant)
    return tree


def _blank(code: bytes) -> bytes:
    """Of the same length. A carriage return marks a line end that needs a backslash before it."""
    return b"\r".join(b" " * len(line) for line in code.split(b"\n"))


def _nodes(code: bytes) -> Iterator[Node]:
    """In the order written. Strings are not entered."""
    pending = [Parser(_LANGUAGE).parse(code).root_node]
    while pending:
        yield (node := pending.pop())
        pending += () if node.type in _STRINGS else node.children[::-1]


def _without_type_parameters(code: bytes) -> bytes:
    """`type X[T] = ...` becomes an assignment. By token, as the grammar lacks `[T = default]`."""
    tokens = [node for node in _nodes(code) if not (node.child_count or node.is_missing)]
    older, depth, start = bytearray(code), 0, 0
    for keyword, name, token in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if depth:
            depth += (token.type == "[") - (token.type == "]")
            if not depth:
                older[start : token.end_byte] = _blank(code[start : token.end_byte])
        elif name.type == "identifier" and token.type in ("[", "="):
            head = slice(keyword.start_byte, name.end_byte)
            if keyword.text in (b"def", b"class", b"type") and b"\n" not in code[head]:
                depth, start = token.type == "[", token.start_byte
                if keyword.text == b"type":
                    older[head] = (name.text or b"").ljust(head.stop - head.start)
    return bytes(older.replace(b"\r", b"\\\n"))


def _newer_expressions(code: bytes) -> Iterator[tuple[Node, Node, ast.expr]]:
    """The first and last node of each, and its tree. One that is faulty is left for `ast`."""
    for node in _nodes(code):
        with suppress(SyntaxError):
            if node.type in _STRINGS and not node.has_error and _is_refused(code, node):
                yield node, node, _formatted_string(code, node)
            elif node.type == "except_clause":
                caught = node.children_by_field_name("value")
                if len(caught) > 1:
                    yield caught[0], caught[-1], _expression(code, caught[0], caught[-1])


def _is_refused(code: bytes, string: Node) -> bool:
    with suppress(SyntaxError):
        ast.parse(b"(%s)" % code[string.start_byte : string.end_byte])
        return False
    return True


def _expression(code: bytes, first: Node, last: Node) -> ast.expr:
    row, column = first.start_point
    (statement,) = parse(b"(%s)" % code[first.start_byte : last.end_byte]).body
    assert isinstance(statement, ast.Expr)
    for node in ast.walk(statement):
        if isinstance(node, ast.expr):
            node.col_offset += column - 1 if node.lineno == 1 else 0
            if node.end_lineno == 1 and node.end_col_offset:
                node.end_col_offset += column - 1
    return ast.increment_lineno(statement.value, row)


def _formatted_string(code: bytes, string: Node) -> ast.expr:
    """With a plain name in each field, `ast` reads the rest. A t-string is read as an f-string."""
    fields: dict[str, ast.expr] = {}

    def plain(node: Node) -> bytes:
        if node.type == "string_start":
            return code[node.start_byte : node.end_byte].lower().replace(b"t", b"f")
        if value := node.child_by_field_name("expression"):
            name = f"_{len(fields)}"
            rest = [each for each in node.children if each.type in _AFTER_A_FIELD]
            if value.type == "named_expression":  # {x:=5} is a format, not an assignment
                value, *rest = value.children
            fields[name] = _expression(code, value, value)
            return b"{%s%s}" % (name.encode(), b"".join(map(plain, rest)))
        text, done = b"", node.start_byte
        for child in node.children:
            text, done = text + code[done : child.start_byte] + plain(child), child.end_byte
        return text + code[done : node.end_byte]

    (row, column), (end_row, end_column) = string.start_point, string.end_point
    tree = ast.parse(b"(%s)" % plain(string), mode="eval")
    for node in ast.walk(tree):
        if isinstance(node, ast.expr):
            node.lineno, node.col_offset = row + 1, column
            node.end_lineno, node.end_col_offset = end_row + 1, end_column
    _replace(tree, lambda name: fields[name.id], ast.Name)
    return tree.body


def _replace(tree: ast.AST, new: Callable[[_Leaf], ast.expr | None], kind: type[_Leaf]) -> None:
    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return (new(node) or node) if isinstance(node, kind) else self.generic_visit(node)

    Replacer().visit(tree)
