"""pydantic's models and settings classes."""

import ast

from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.interpreter import calls, operators
from poollint.readers.clients.python.interpreter.models import each, model
from poollint.readers.clients.python.interpreter.objects import (
    Builtin,
    Call,
    Class,
    Function,
    Instance,
)
from poollint.readers.clients.python.libraries.containers import copied
from poollint.readers.clients.python.libraries.documents import parsed
from poollint.readers.clients.python.libraries.pydantic_fields import VERSION_1, fields_of
from poollint.readers.clients.python.libraries.pydantic_settings import Variables
from poollint.readers.clients.python.libraries.pydantic_validators import Validators
from poollint.readers.clients.python.libraries.records import default_in
from poollint.readers.clients.python.libraries.urls import build_url
from poollint.readers.clients.python.pools.arguments import keywords_in
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    Const,
    Dict,
    Unknown,
    Value,
    dict_of,
    filled,
    is_missing,
    is_none,
    plain,
    truth,
)

_MAX_PREFIX = 100
_SETTINGS = ("pydantic_settings.BaseSettings", VERSION_1)
_MODELS = (*_SETTINGS, "pydantic.BaseModel")
_UNFOLLOWED_DUMPS = ("by_alias", "exclude_unset", "exclude_defaults")
_DSNS = "PostgresDsn MySQLDsn MariaDBDsn AnyUrl MultiHostUrl Url"


def _methods(names: str) -> list[str]:
    return [each(base, names) for base in _MODELS]


@model(each("pydantic", f"SecretStr {_DSNS}"))
def _text(call: Call) -> Value:
    return call.arg(0, "url")


@model("pydantic.build pydantic_core.build yarl.build")
def _build(call: Call) -> Value:
    get = call.keywords.get
    user, path = get("username", get("user")), as_string(get("path", Const("")))
    parts = user, get("host"), get("port"), path.but(value=path.value.lstrip("/"))
    return build_url(get("scheme"), *parts, get("query"), call.origin)


@model("pydantic.computed_field")
def _computed(call: Call) -> Value:
    function = call.arg(0)
    if isinstance(function, Function):
        return function.but(flavour=function.flavour or "property")
    return Builtin(_computed)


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
    fields = fields_of(call.machine, cls, follows_imports=variables is not None)
    validators, given = Validators(call, instance, cls), call.keywords
    if validators.sees_input:
        found = {each.name: variables.find(each, prefix, MISSING) for each in fields if variables}
        given = validators.on_input(dict_of(dict_of(found).entries() | given.table))
    for field in fields:
        spelt = next((name for name in field.aliases if name in given.table), field.name)
        value = given.get(spelt, MISSING)
        is_default = is_missing(value)
        if is_default or prefix:
            value = filled(value, default_in(field.arguments, call)).traced(field.doubt)
            value = variables.find(field, prefix, value) if variables else value
        names = variables.names(field, prefix) if variables else []
        may_nest = (variables or isinstance(value, Dict)) and len(prefix) < _MAX_PREFIX
        if may_nest and isinstance(field.type, Class) and field.type.kind in _MODELS:
            value = _nested(call, field.type, value, variables, names)
        elif is_missing(value):
            value = call.machine.environ.required(names[0]) if names else Unknown()
            if cls.kind == VERSION_1 and "Optional" in ast.unparse(field.hint):
                value = NONE
        instance.table[field.name] = validators.on_field(field, value, is_default and not variables)
    validators.on_model()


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
    if isinstance(given, Instance) and variables and variables.updates_defaults:
        keywords = dict_of(given.table)
    inner = call.with_args(keywords=keywords)
    if cls.kind in _SETTINGS and not is_set:
        _populate(inner, instance, cls, Variables(inner, cls), "")
    else:
        _populate(inner, instance, cls, variables if prefix else None, prefix)
    return instance


@model(*_methods("model_dump dict"))
def _dump(call: Call) -> Value:
    instance = call.receiver
    if any(truth(call.keywords.get(name)) for name in _UNFOLLOWED_DUMPS):
        return call.unknown()
    fields = dict(instance.table) if isinstance(instance, Instance) else {}
    include, exclude = (
        {plain(key) for key in operators.elements(call.keywords.get(name, Dict()))[0]}
        for name in ("include", "exclude")
    )
    drops_none = truth(call.keywords.get("exclude_none"))
    kept = (name for name in fields if name in (include or fields) and name not in exclude)
    return dict_of({key: fields[key] for key in kept if not (drops_none and is_none(fields[key]))})


@model(*_methods("model_copy copy"))
def _copy(call: Call) -> Value:
    made = copied(call.receiver)
    if isinstance(made, Instance):
        made.table.update(keywords_in(call.keywords.get("update")).entries())
    return made


@model(*_methods("model_validate parse_obj"))
def _validate(call: Call) -> Value:
    return calls.call(call.receiver, call.with_args(keywords=keywords_in(call.arg(0))))
