"""pydantic's models and settings classes."""

from __future__ import annotations

import ast
import re

from poollint.readers.python.interpreter import (
    attributes,
    calls,
    expressions,
    operators,
    statements,
)
from poollint.readers.python.interpreter.machine import Machine
from poollint.readers.python.interpreter.models import each, last_name, model
from poollint.readers.python.interpreter.objects import (
    Builtin,
    Call,
    Class,
    Function,
    Instance,
    Module,
    Scope,
)
from poollint.readers.python.libraries import dotenv
from poollint.readers.python.libraries.containers import copied
from poollint.readers.python.libraries.documents import parsed
from poollint.readers.python.libraries.pydantic_settings import VERSION_1, Variables
from poollint.readers.python.libraries.stdlib import as_field, declaration, default_in
from poollint.readers.python.libraries.urls import build_url
from poollint.readers.python.options import keywords_in
from poollint.readers.python.values import (
    MISSING,
    NONE,
    Const,
    Dict,
    Items,
    Table,
    Unknown,
    Value,
    as_string,
    dict_of,
    is_missing,
    is_none,
    plain,
    seq_of,
    string,
    truth,
)

_MAX_PREFIX = 100
_SETTINGS = ("pydantic_settings.BaseSettings", VERSION_1)
_MODELS = (*_SETTINGS, "pydantic.BaseModel")
_DSNS = "PostgresDsn MySQLDsn MariaDBDsn AnyUrl MultiHostUrl Url"


def _methods(names: str) -> list[str]:
    return [each(base, names) for base in _MODELS]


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


@model(each("pydantic", f"SecretStr {_DSNS}"))
def _text(call: Call) -> Value:
    return call.arg(0, "url")


@model("pydantic.build pydantic_core.build yarl.build")
def _build(call: Call) -> Value:
    get = call.keywords.get
    path = as_string(get("path", Const("")))
    parts = (
        get("username", get("user")),
        get("host"),
        get("port"),
        path.but(value=path.value.lstrip("/")),
    )
    return build_url(get("scheme"), *parts, get("query"), call.origin)


@model("pydantic.computed_field")
def _computed(call: Call) -> Value:
    function = call.arg(0)
    if isinstance(function, Function):
        return function.but(flavour=function.flavour or "property")
    return Builtin(_computed)


@model(each("pydantic", "field_validator validator model_validator root_validator"))
def _validator(call: Call) -> Value:
    def mark(applied: Call) -> Value:
        function = applied.arg(0)
        if not isinstance(function, Function):
            return function
        is_before = string(call.keywords.get("mode")) == "before" or truth(call.keywords.get("pre"))
        function.table["validates"] = seq_of(arg for arg in call.args if isinstance(arg, Const))
        function.table["before"] = Const(bool(is_before))
        function.table["version_1"] = Const(last_name(call.name) == "validator")
        is_method = last_name(call.name) == "model_validator" and not is_before
        return function if is_method else function.but(flavour="classmethod")

    return mark(call) if isinstance(call.arg(0), Function) else Builtin(mark)


@model(*_methods("__init__"))
def _initialise(call: Call) -> Value:
    instance = call.receiver
    if isinstance(instance, Instance) and (cls := instance.cls):
        variables = Variables(call, cls) if cls.kind in _SETTINGS else None
        given = call.keywords.table.values()
        if not variables and given and all(isinstance(value, Unknown) for value in given):
            # Data rather than configuration, so its validators have nothing to work on.
            return NONE
        _populate(call, instance, cls, variables, "")
    return NONE


def _populate(
    call: Call, instance: Instance, cls: Class, variables: Variables | None, prefix: str
) -> None:
    """`prefix` is set for a nested model, whose variables start with its parent field's name."""
    members = [each for ancestor in reversed(cls.lineage) for each in ancestor.table.values()]
    validators = [f for f in members if isinstance(f, Function) and "validates" in f.table]
    for name, (node, scope) in _annotations(cls).items():
        call.machine.step()
        declared = _with_annotated(call.machine, scope, node, declaration(cls, name))
        names = variables.names(name, declared, prefix) if variables else []
        value = call.keywords.get(name, MISSING)
        if is_missing(value):
            value = default_in(declared, call)
            value = variables.find(names, value) if variables else value
        may_nest = (variables or isinstance(value, Dict)) and len(prefix) < _MAX_PREFIX
        if may_nest and (nested := _model_in(call.machine, scope, node)):
            value = _nested(call, nested, value, variables, names)
        elif is_missing(value):
            value = call.machine.environ.required(names[0]) if names else Unknown()
            value = NONE if cls.kind == VERSION_1 and "Optional" in ast.unparse(node) else value
        value = _coerced(_validated(call, instance, validators, name, value, before=True), node)
        instance.table[name] = _validated(call, instance, validators, name, value, before=False)
    _finish(call, instance, validators)


def _annotations(cls: Class) -> dict[str, tuple[ast.expr, Scope]]:
    found: dict[str, tuple[ast.expr, Scope]] = {}
    for ancestor in reversed(cls.lineage):
        found |= ancestor.annotations
        # Version 1 makes a field of a plain assignment too, of its default's type.
        for name, value in ancestor.table.items() if cls.kind == VERSION_1 else ():
            if isinstance(value, Const) and name not in found:
                found[name] = ast.Name(type(value.value).__name__), Scope(Module("", None), Table())
    return found


def _with_annotated(machine: Machine, scope: Scope, node: ast.expr, declared: Value) -> Value:
    """A field's declaration, together with a Field() in its Annotated[...]."""
    if isinstance(node, ast.Subscript) and statements.dotted_name(node.value).endswith("Annotated"):
        for extra in operators.elements(expressions.peek(machine, scope, node))[0]:
            if isinstance(extra, Dict) and extra.kind == "field":
                own = as_field(declared).entries()
                return extra.but(table=Items(extra.table | own))
    return declared


def _finish(call: Call, instance: Instance, validators: list[Function]) -> None:
    machine = call.machine
    for validator in validators:
        if truth(validator.table["validates"]):
            continue
        if validator.flavour == "classmethod":
            # It is handed a dict of the fields, so share the instance's own table.
            calls.invoke(
                machine, validator.but(receiver=instance.cls), call.origin, Dict(instance.table)
            )
        else:
            calls.invoke(machine, validator.but(receiver=instance), call.origin)
    if hook := attributes.defined(machine, instance, "model_post_init"):
        calls.invoke(machine, hook, call.origin, NONE)


def _model_in(machine: Machine, scope: Scope, annotation: ast.expr) -> Class | None:
    if isinstance(annotation, ast.BinOp):
        annotation = annotation.left
    if not isinstance(annotation, ast.Name | ast.Attribute):
        return None
    cls = expressions.evaluate(machine, scope, annotation)
    return cls if isinstance(cls, Class) and cls.kind in _MODELS else None


def _nested(
    call: Call, cls: Class, value: Value, variables: Variables | None, names: list[str]
) -> Value:
    prefix = names[0] + variables.delimiter if variables and variables.delimiter else ""
    is_set = variables and prefix and variables.any_starts_with(prefix)
    given = parsed(value, "json") if isinstance(plain(value), str) else value
    if is_none(value) and not is_set:
        return value
    if isinstance(given, Instance) and not is_set and (cls.kind in _SETTINGS or not prefix):
        return given
    instance = calls.new_instance(cls)
    if isinstance(given, Instance) and not is_set:
        # The default stands, though each of its fields has a variable that could be set.
        for name, field in given.table.items():
            instance.table[name] = call.machine.environ.get(f"{prefix}{name}".upper(), field)
        return instance
    keywords = Dict() if is_missing(given) or isinstance(given, Instance) else keywords_in(given)
    inner = call.with_args(keywords=keywords)
    if cls.kind in _SETTINGS and not is_set:
        _populate(inner, instance, cls, Variables(inner, cls), "")
    else:
        _populate(inner, instance, cls, variables if prefix else None, prefix)
    return instance


def _coerced(value: Value, annotation: ast.expr) -> Value:
    if not (isinstance(value, Const) and isinstance(value.value, str)):
        return value
    written = ast.unparse(annotation)
    if re.search(r"(?i)\b(?:list|dict|set|tuple)\b", written):
        return parsed(value, "json") if not re.search(r"\| str|str \|", written) else value
    match = re.search(r"bool|[fF]loat|\bint\b|Int\b|conint", written)
    if match is None or re.search(r"\bstr\b", written):
        return value
    return dotenv.cast(value, match[0].lower().removeprefix("con"))


def _validated(
    call: Call,
    instance: Instance,
    validators: list[Function],
    name: str,
    value: Value,
    before: bool,
) -> Value:
    for validator in validators:
        named = map(string, operators.elements(validator.table["validates"])[0])
        if name in named and truth(validator.table["before"]) is before:
            values = dict_of(instance.table)
            # Version 1 passes the fields so far, and version 2 an object that has them as `data`.
            info = Instance(Table({"data": values, "field_name": Const(name)}))
            second = values if truth(validator.table["version_1"]) else info
            value = calls.invoke(
                call.machine, validator.but(receiver=instance.cls), call.origin, value, second
            )
    return value


@model(*_methods("model_dump dict"))
def _dump(call: Call) -> Value:
    instance = call.receiver
    fields = dict(instance.table) if isinstance(instance, Instance) else {}
    include, exclude = (
        {plain(key) for key in operators.elements(call.keywords.get(name, Dict()))[0]}
        for name in ("include", "exclude")
    )
    drops_none = truth(call.keywords.get("exclude_none"))
    return dict_of(
        {
            name: value
            for name, value in fields.items()
            if name in (include or fields)
            and name not in exclude
            and not (drops_none and is_none(value))
        }
    )


@model(*_methods("model_copy copy"))
def _copy(call: Call) -> Value:
    made = copied(call.receiver)
    if isinstance(made, Instance):
        made.table.update(keywords_in(call.keywords.get("update")).entries())
    return made


@model(*_methods("model_validate parse_obj"))
def _validate(call: Call) -> Value:
    return calls.call(call.receiver, call.with_args(keywords=keywords_in(call.arg(0))))
