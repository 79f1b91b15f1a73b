"""What a pydantic class declares: its fields and its configuration."""

import ast
import re
from typing import NamedTuple

from poollint.readers.clients.python.interpreter import attributes, expressions, operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import model
from poollint.readers.clients.python.interpreter.objects import Call, Class, Scope
from poollint.readers.clients.python.interpreter.statements import dotted_name
from poollint.readers.clients.python.libraries import dotenv
from poollint.readers.clients.python.libraries.documents import parsed
from poollint.readers.clients.python.libraries.enum import member_of
from poollint.readers.clients.python.libraries.records import annotations_of, as_field, declaration
from poollint.readers.clients.python.values import (
    CLEAN,
    MISSING,
    NONE,
    Const,
    Dict,
    Items,
    Table,
    Trace,
    Unknown,
    Value,
    dict_of,
    plain,
    seq_of,
    string,
)

VERSION_1 = "pydantic.BaseSettings"


class Field(NamedTuple):
    name: str
    hint: ast.expr
    type: Value
    arguments: Dict  # of its Field(), whether that is its default or in its annotation
    extras: list[Value]  # the rest of Annotated[...]
    doubt: Trace  # about its default

    @property
    def aliases(self) -> list[str]:
        return self.names_in("validation_alias") or self.names_in("alias")

    def names_in(self, argument: str) -> list[str]:
        return [*filter(None, map(string, operators.listed(self.arguments.get(argument))))]

    def coerced(self, value: Value) -> Value:
        if not (isinstance(value, Const) and isinstance(value.value, str)):
            return value
        if self.type.kind.startswith("enum.") and self.type.kind != "enum.IntEnum":
            return member_of(self.type, value)
        # An alias of a type may hide it, and then the default tells.
        named = self.type.name if isinstance(self.type, Unknown) else self.type.kind
        written = f"{ast.unparse(self.hint)} {named}"
        if re.search(r"(?i)\b(?:list|dict|set|tuple)\b", written):
            return value if re.search(r"\| str|str \|", written) else parsed(value, "json")
        if re.search(r"\b(?:str|Any)\b", written):
            return value
        match = re.search(r"[bB]ool|[fF]loat|\bint\b|Int(?=\b|Enum)|conint", written)
        usual = type(plain(self.arguments.get("default"))).__name__
        return dotenv.cast(value, match[0].lower().removeprefix("con") if match else usual)


@model("pydantic.Field")
def _field(call: Call) -> Value:
    default = call.arg(0, "default", MISSING)
    # `...` marks a field that is required.
    if isinstance(default, Unknown) and not (default.name or default.trace.reads):
        default = MISSING
    return Dict(Items({**call.keywords.table, "default": default}), kind="field")


@model("pydantic.AliasChoices")
def _choices(call: Call) -> Value:
    return seq_of(call.args)


@model("pydantic_settings.SettingsConfigDict pydantic.ConfigDict")
def _config(call: Call) -> Value:
    return call.keywords


def configuration(cls: Class) -> Dict:
    config: dict[object, Value] = {}
    for ancestor in reversed(cls.lineage):
        for name in ("Config", "model_config"):
            config |= attributes.members(ancestor.table.get(name, NONE))
        config |= ancestor.keywords.table
    return dict_of(config)


def fields_of(machine: Machine, cls: Class, follows_imports: bool) -> list[Field]:
    hints = annotations_of(cls)
    # Version 1 makes a field of a plain assignment too.
    for name, value in attributes.members(cls).items() if cls.kind == VERSION_1 else ():
        if isinstance(value, Const):
            hints.setdefault(name, (ast.expr(), Scope(machine.here, Table())))
    is_renamed = "alias_generator" in configuration(cls).table
    doubt = Trace(assumed=f"no alias fills {cls.name}") if is_renamed else CLEAN
    read, fields = expressions.evaluate if follows_imports else expressions.peek, []
    for name, (hint, scope) in hints.items():
        node = _without_none(hint)
        is_plain = isinstance(node, ast.Subscript) and not _is_a(node, "Annotated")
        kind = NONE if is_plain else read(machine, scope, node)
        kind, *extras = (kind.kind == "annotated" and operators.elements(kind)[0]) or [kind]
        arguments = as_field(declaration(cls, name))
        for extra in extras:
            if isinstance(extra, Dict) and extra.kind == "field":
                arguments = extra.but(table=Items(extra.table | arguments.entries()))
        fields.append(Field(name, hint, kind, arguments, extras, doubt))
    return fields


def _without_none(hint: ast.expr) -> ast.expr:
    if isinstance(hint, ast.Subscript) and _is_a(hint, "Optional"):
        return hint.slice
    return hint.left if isinstance(hint, ast.BinOp) else hint


def _is_a(hint: ast.Subscript, form: str) -> bool:
    return dotted_name(hint.value).endswith(form)
