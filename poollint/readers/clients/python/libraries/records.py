"""Classes that are a list of fields: dataclasses, attrs and named tuples."""

import ast

from poollint.readers.clients.python.interpreter import attributes, calls, expressions, operators
from poollint.readers.clients.python.interpreter.models import model
from poollint.readers.clients.python.interpreter.objects import (
    NAMED_TUPLE,
    Builtin,
    Call,
    Class,
    Instance,
    Scope,
    class_of,
)
from poollint.readers.clients.python.interpreter.statements import dotted_name
from poollint.readers.clients.python.libraries.containers import copied
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    Const,
    Dict,
    Table,
    Unknown,
    Value,
    dict_of,
    filled,
    is_missing,
    options_of,
    plain,
    seq_of,
    string,
    truth,
)


@model("dataclasses.dataclass pydantic.dataclass attr.s attr.define attrs.define attrs.frozen")
def _dataclass(call: Call) -> Value:
    cls = call.arg(0)
    if not isinstance(cls, Class):
        return Builtin(_dataclass)
    cls.table.setdefault("__init__", Builtin(_initialise_fields))
    return cls


@model("dataclasses.field attr.ib attr.field attrs.field")
def _field(call: Call) -> Value:
    return call.keywords.but(kind="field")


def annotations_of(cls: Class) -> dict[str, tuple[ast.expr, Scope]]:
    found = {name: hint for c in reversed(cls.lineage) for name, hint in c.annotations.items()}
    return {name: hint for name, hint in found.items() if not _is_class_variable(hint[0])}


def _is_class_variable(hint: ast.expr) -> bool:
    return dotted_name(hint.value if isinstance(hint, ast.Subscript) else hint).endswith("ClassVar")


def declaration(cls: Class, name: str) -> Value:
    return next((each.table[name] for each in cls.lineage if name in each.table), MISSING)


def as_field(declared: Value) -> Dict:
    """The arguments of a field() or Field(); any other declaration is just a default."""
    if isinstance(declared, Dict) and declared.kind == "field":
        return declared
    return dict_of({"default": declared}).but(kind="field")


def default_in(declared: Value, call: Call) -> Value:
    field = as_field(declared)
    factory = field.table.get("default_factory") or field.table.get("factory")
    return calls.call(factory, call.with_args()) if factory else field.get("default", MISSING)


@model("typing.NamedTuple.__init__")
def _initialise_fields(call: Call) -> Value:
    instance = call.receiver
    if isinstance(instance, Instance) and instance.cls:
        positional = iter(call.args)
        for name in annotations_of(instance.cls):
            field = as_field(declaration(instance.cls, name))
            is_given = not truth(field.get("kw_only")) and plain(field.get("init")) is not False
            value = (is_given and next(positional, None)) or call.keywords.get(name, MISSING)
            if any(map(is_missing, options_of(value))):
                value = filled(value, filled(default_in(field, call), Unknown()))
            convert = field.table.get("converter")
            instance.table[name] = calls.call(convert, call.with_args(value)) if convert else value
        if hook := attributes.defined(call.machine, instance, "__post_init__"):
            calls.call(hook, call.with_args())
    return NONE


@model("dataclasses.asdict attrs.asdict typing.NamedTuple._asdict")
def _asdict(call: Call) -> Value:
    value = call.arg(0, default=call.receiver)
    return dict_of(value.table) if isinstance(value, Instance) else call.unknown()


@model("dataclasses.replace attrs.evolve typing.NamedTuple._replace")
def _replace(call: Call) -> Value:
    value = copied(call.arg(0, default=call.receiver))
    if isinstance(value, Instance):
        value.table.update(call.keywords.entries())
    return value


@model("dataclasses.fields")
def _fields(call: Call) -> Value:
    cls = class_of(call.arg(0))
    if cls is None:
        return call.unknown()

    def field(name: str, hint: ast.expr, scope: Scope) -> Value:
        default = as_field(declaration(cls, name)).get("default", Unknown())
        kind = expressions.peek(call.machine, scope, hint)
        return Instance(Table({"name": Const(name), "type": kind, "default": default}))

    return seq_of(field(name, *hint) for name, hint in annotations_of(cls).items())


@model("collections.namedtuple")
def _named_tuple(call: Call) -> Value:
    listed = call.arg(1, "field_names")
    names = string(listed).replace(",", " ").split()
    names = names or [*map(string, operators.elements(listed)[0])]
    defaults = operators.elements(call.keywords.get("defaults"))[0]
    cls = Class(string(call.arg(0)), [], Dict(), kind=NAMED_TUPLE)
    cls.lineage = [cls]
    cls.annotations = dict.fromkeys(names, (ast.expr(), Scope(call.machine.here, Table())))
    cls.table.update(zip(reversed(names), reversed(defaults), strict=False))
    return cls
