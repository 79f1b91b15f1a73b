"""What a piece of Java code may do, told from its text without following it."""

import re

from tree_sitter import Node

from poollint.evaluation.texts import ASSIGNS, written_by
from poollint.parsing.syntax_trees import children, part, spelling
from poollint.readers.clients.jvm.java.classes import (
    Classes,
    JavaClass,
    annotations_of,
    has_modifier,
)

# A declaration, or a default for what is null.
_HARMLESS = re.compile(
    r"\b(?:int|long|var|[A-Z]\w*+)\s++\w++\s*=|\b(\w++) == null\)[\s{]*+(?:this\.)?\1 ="
)
_EMPTINESS = re.compile(r"is(?:Not)?(?:Empty|Blank)|isPresent|has(?:Text|Length)|nonNull|isNull")
OWN_FLOW = ("lambda_expression", "class_body")


def written_in(node: Node) -> set[str]:
    return set(written_by(_HARMLESS.sub("", spelling(node))))


def may_return(node: Node) -> bool:
    if node.type in OWN_FLOW or b"return" not in (node.text or b""):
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
        others: list[Node | None] = [each for each in sides if spelling(each) != '""']
        return others if len(others) < len(sides) else [None]
    if part(test, "name") in ("containsKey", "containsProperty"):
        return [test]  # which is read as the look-up itself
    if test.type == "method_invocation" and _EMPTINESS.fullmatch(part(test, "name")):
        return [next(iter(inner[-1].named_children), inner[0])]
    return [test if _EMPTINESS.search(spelling(test).partition("::")[2]) else None]


def has_setter(owner: JavaClass, name: str) -> bool:
    marks = annotations_of(owner.node).keys() | annotations_of(owner.fields[name][0]).keys()
    return bool(marks & {"Data", "Setter"} or owner.method(f"set{name[0].upper()}{name[1:]}", 1))


def is_final(declaration: Node) -> bool:
    always = ("constant_declaration", "formal_parameter")  # the second is a record's component
    return has_modifier(declaration, "final") or declaration.type in always


def is_static(declaration: Node) -> bool:
    return has_modifier(declaration, "static") or declaration.type == "constant_declaration"


def may_change(classes: Classes, owner: JavaClass, name: str) -> bool:
    is_settable = not is_final(owner.fields[name][0]) and has_setter(owner, name)
    return is_settable or is_written_later(classes, owner, name)


def is_set_unseen(owner: JavaClass, name: str) -> bool:
    """Whether a field's first value may be replaced by code that need not be followed first."""
    declaration, initial = owner.fields[name]
    if is_final(declaration):
        return False
    is_flag = part(declaration, "type").lower() == "boolean"
    constructors = (each for each in owner.methods if each.type == "constructor_declaration")
    is_replaced = has_setter(owner, name) or any(name in written_in(c) for c in constructors)
    return is_flag or bool(initial and (is_replaced or annotations_of(declaration)))


def is_only_read(owner: JavaClass, name: str) -> bool:
    """Whether a private field that holds a collection is loaded once, and then only asked."""
    code, word = spelling(owner.node), rf"(?<![\w./-]){re.escape(name)}\b"
    code = re.sub(r'"[^"\n]*"|\bthis\.', "", code)
    escapes = re.search(
        rf"(?:return|=)\s*{word}(?!\.)|{word}(?!\.(?:get|contains|load\()|\s*[=;])", code
    )
    is_private = has_modifier(owner.fields[name][0], "private")
    return is_private and not escapes and code.count(f"{name}.load(") < 2


def is_written_later(classes: Classes, owner: JavaClass, name: str) -> bool:
    """Whether a method, or another class, assigns to a field."""
    declaration = owner.fields[name][0]
    if is_final(declaration):
        return False
    setter = f"set{name[0].upper()}{name[1:]}"
    members = [each for each in children(owner.body) if each.type in ("block", "class_declaration")]
    members = [each for each in members if not re.search(rf"[\w>] {name}\s*[=;]", spelling(each))]
    members += [each for each in owner.methods if each.type == "method_declaration"]
    return any(name in written_in(each) for each in members if part(each, "name") != setter) or any(
        owner.name.encode() in match.string
        for match in classes.search(f".{name}", rf"(?<!this)\.{re.escape(name)}{ASSIGNS}")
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
    if has_modifier(method, "static", "private", "final"):
        return False
    shape = rf"\w\s+{re.escape(part(method, 'name'))}\s*\([^()]*\)[\w\s,]*\{{".encode()
    return any(re.search(shape, heir.string[heir.end() :]) for heir in classes.heirs(owner.name))
