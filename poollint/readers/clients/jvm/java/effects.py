"""What a piece of Java code may do, told from its text without following it."""

from __future__ import annotations

import re

from tree_sitter import Node

from poollint.readers.clients.jvm.java.classes import (
    Classes,
    JavaClass,
    annotations_of,
    has_modifier,
    part,
    spelling,
)

_ASSIGNS = r"\s*(?:(?:[-+*/%&|^]|<<|>>>?)?=(?!=)|\+\+|--)"
_WRITE = re.compile(rf"\b(\w++){_ASSIGNS}|(?:\+\+|--)(?:this\.)?(\w+)")
# A declaration, or a default for what is null.
_HARMLESS = re.compile(
    r"\b(?:int|long|var|[A-Z]\w*+)\s++\w++\s*=|\b(\w++) == null\)[\s{]*+(?:this\.)?\1 ="
)
_EMPTINESS = re.compile(r"is(?:Not)?(?:Empty|Blank)|isPresent|has(?:Text|Length)|nonNull|isNull")
_OWN_FLOW = ("lambda_expression", "class_body")


def written_in(node: Node) -> set[str]:
    return {one or other for one, other in _WRITE.findall(_HARMLESS.sub("", spelling(node)))}


def may_return(node: Node) -> bool:
    if node.type in _OWN_FLOW or b"return" not in (node.text or b""):
        return False
    return node.type == "return_statement" or any(map(may_return, node.named_children))


def tested_for_presence(test: Node) -> list[Node | None]:
    """What each part of a condition tests for null or emptiness; None for any other part."""
    inner = test.named_children
    if test.type in ("parenthesized_expression", "unary_expression", "lambda_expression"):
        return tested_for_presence(inner[-1])
    if part(test, "operator") in ("&&", "||"):
        return tested_for_presence(inner[0]) + tested_for_presence(inner[-1])
    if test.type == "binary_expression" and "null" in map(spelling, inner):
        return [next((each for each in inner if spelling(each) != "null"), None)]
    if re.fullmatch(r".*\.length\(\) ?[=!>]=? ?0", spelling(test)):
        return [inner[0].child_by_field_name("object")]
    if part(test, "name") == "equals":
        sides = [inner[0], *inner[-1].named_children]
        return (
            [each for each in sides if spelling(each) != '""']
            if '""' in map(spelling, sides)
            else [None]
        )
    if part(test, "name") in ("containsKey", "containsProperty"):
        return [test]  # which is read as the look-up itself
    if test.type == "method_invocation" and _EMPTINESS.fullmatch(part(test, "name")):
        return [next(iter(inner[-1].named_children), inner[0])]
    return [test if _EMPTINESS.search(spelling(test).partition("::")[2]) else None]


def has_setter(owner: JavaClass, name: str) -> bool:
    marks = annotations_of(owner.node).keys() | annotations_of(owner.fields[name][0]).keys()
    return bool(marks & {"Data", "Setter"} or owner.method(f"set{name[0].upper()}{name[1:]}", 1))


def is_final(declaration: Node) -> bool:
    return has_modifier(declaration, "final") or declaration.type == "constant_declaration"


def is_written_later(classes: Classes, owner: JavaClass, name: str) -> bool:
    """Whether a method, or another class, assigns to a field."""
    declaration = owner.fields[name][0]
    if is_final(declaration):
        return False
    setter = f"set{name[0].upper()}{name[1:]}"
    methods = [each for each in owner.methods if each.type == "method_declaration"]
    return any(name in written_in(each) for each in methods if part(each, "name") != setter) or any(
        owner.name.encode() in match.string
        for match in classes.search(f".{name}", rf"(?<!this)\.{re.escape(name)}{_ASSIGNS}")
    )


def call_sites(classes: Classes, owner: JavaClass, name: str) -> int:
    """The calls of a method by that name, in the files that name its class."""
    shape = rf"(?:\b([A-Z]\w*)\.|(\)\s*\.))?\b{re.escape(name)}\((?![^()]*\)[\w\s,]*\{{)"
    wanted = owner.name.encode()
    found = classes.search(f"{name}(", shape)
    return sum(
        each[1] in (None, wanted) and not each[2] and wanted in each.string for each in found
    )


def is_overridden(classes: Classes, owner: JavaClass, method: Node) -> bool:
    if any(has_modifier(method, word) for word in ("static", "private", "final")):
        return False
    shape = rf"\w\s+{re.escape(part(method, 'name'))}\s*\([^()]*\)[\w\s,]*\{{".encode()
    return any(re.search(shape, heir.string[heir.end() :]) for heir in classes.heirs(owner.name))
