"""Readers of the environment and .env files: python-dotenv, environs, decouple and the like."""

import re

from poollint.parsing.dotenv import dotenv_entries
from poollint.readers.clients.python.conversions import (
    as_switch,
    as_text,
    converted,
    from_text,
    not_a_number,
)
from poollint.readers.clients.python.inputs.files import ini_lines
from poollint.readers.clients.python.interpreter import attributes, calls, formatting, operators
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import each, getter, last_name, model
from poollint.readers.clients.python.interpreter.objects import Builtin, Call, Function, Instance
from poollint.readers.clients.python.libraries.documents import contents, parsed
from poollint.readers.clients.python.pools.arguments import keywords_in
from poollint.readers.clients.python.values import (
    MISSING,
    NONE,
    REST,
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    dict_of,
    is_missing,
    is_none,
    plain,
    seq_of,
    string,
    truth,
)

_MAX_LEVELS = 6
_REFERENCE = re.compile(r"\$\{(\w+)(?::-([^{}]*))?\}")


def entries_in(machine: Machine, path: Value, search: bool = False) -> Dict:
    """A .env file's variables. With `search`, the folders above the calling module are tried."""
    paths = [Const(".env") if truth(path) is False else path]
    if search and truth(path) is False:
        module = machine.here.table.get("__file__", Const("."))
        above = (Const("../" * levels + ".env") for levels in range(1, _MAX_LEVELS))
        paths = [*(operators.path_of([module, each], path.origin) for each in above), *paths]
    text = next(filter(None, (contents(machine, each) for each in paths)), None)
    if not string(text):
        # A file beside the source that is not committed is a developer's; any other is mounted.
        name = string(paths[-1])
        is_local = name and machine.files.is_beside_source(name) and not (text and truth(text))
        return Dict() if is_local else keywords_in(Unknown())
    entries = Dict()

    def reference(match: re.Match[str]) -> Value:
        return machine.environ.get(match[1], entries.get(match[1], Const(match[2] or "")))

    for name, written in dotenv_entries(as_text(text or NONE)).items():
        entry = from_text(written)
        expanded = formatting.substituted(entry, _REFERENCE, reference, entry.origin)
        entries.table[name] = expanded if "${" in entry.value else entry
    return entries


@model("dotenv.load_dotenv environs.Env.read_env environ.Env.read_env environ.read_env")
@model("environ.FileAwareEnv.read_env")
def _load(call: Call) -> Value:
    machine = call.machine
    path = call.arg(0, "dotenv_path", call.keywords.get("env_file", call.keywords.get("path")))
    overrides = truth(call.keywords.get("override", call.keywords.get("overwrite")))
    for name, value in entries_in(machine, path, search=True).table.items():
        if overrides or name is REST:
            machine.store(machine.environ.table, name, value)
        elif name not in machine.environ.table:
            machine.store(machine.environ.table, name, machine.environ.get(name, value))
    return Unknown()


@model("dotenv.find_dotenv")
def _find(call: Call) -> Value:
    return call.arg(0, "filename", Const(""))


@model("dotenv.dotenv_values")
def _values(call: Call) -> Value:
    return entries_in(call.machine, call.arg(0, "dotenv_path"), search=True)


def cast(value: Value, to: str) -> Value:
    """Text read as the type that is called `to`. Anything else is already of its type."""
    if not (isinstance(value, Const) and isinstance(value.value, str)):
        return value
    if to in ("int", "float"):
        return converted(value, int if to == "int" else float) or not_a_number(value)
    if to == "bool":
        return as_switch(value)
    if to in ("list", "tuple") and value.complete:
        return seq_of(value.but(value=item.strip()) for item in value.value.split(",") if item)
    if to == "json":
        return parsed(value, "json")
    return Unknown(trace=value.trace) if to in ("list", "tuple", "dict") else value


def _cast_by(call: Call, value: Value, to: Value) -> Value:
    makes_entry = isinstance(to, Unknown) and to.name.startswith("dj_database_url.")
    if makes_entry or isinstance(to, Function | Builtin):
        return calls.call(to, call.with_args(value))
    return cast(value, last_name(to.name)) if isinstance(to, Unknown) else value


def _each_cast_by(call: Call, value: Value, to: Value) -> Value:
    if not isinstance(value, Seq):
        return value
    found, rest = operators.elements(value)
    return seq_of((_cast_by(call, item, to) for item in found), rest)


def variable(machine: Machine, name: Value, default: Value) -> Value:
    """MISSING as the default makes it a variable that must be set."""
    value = attributes.look_up_item(machine, machine.environ, name, default)
    return machine.environ.required(string(name)) if is_missing(value) else value


@model("environs.Env.__init__ environ.Env.__init__ environ.FileAwareEnv.__init__")
def _env(call: Call) -> Value:
    if isinstance(call.receiver, Instance):
        call.receiver.table.update(prefix=call.keywords.get("prefix"), scheme=call.keywords)
    return NONE


_TYPED = "__call__ str int float bool list tuple dict json url"


@model(
    each("environs.Env", _TYPED), each("environ.Env", _TYPED), each("environ.FileAwareEnv", _TYPED)
)
def read_variable(call: Call) -> Value:
    state = call.receiver.table if isinstance(call.receiver, Instance) else Table()
    name = call.arg(0, "name", call.keywords.get("var"))
    declared = keywords_in(state.get("scheme", NONE)).get(plain(name))
    scheme = declared if isinstance(declared, Seq) else seq_of([declared])
    # django-environ's plain call and its lists take the type before the default.
    typed_first = call.receiver.kind.startswith("environ.") and call.name in ("__call__", "list")
    default = call.arg(2 if typed_first else 1, "default", scheme.get(1, MISSING))
    prefixed = Const(string(state.get("prefix")) + string(name)) if string(name) else name
    is_file_aware = call.receiver.kind == "environ.FileAwareEnv"
    if is_file_aware and f"{string(prefixed)}_FILE" in call.machine.environ.table:
        return call.unknown()
    value = variable(call.machine, prefixed, default)
    if call.name != "__call__":
        return _each_cast_by(call, cast(value, call.name), call.keywords.get("subcast"))
    to = call.arg(1, "cast", scheme.get(0)) if typed_first else NONE
    if is_none(to) and typed_first:
        return cast(value, type(plain(default)).__name__)
    return _cast_by(call, value, to)


@model("environs.Env.prefixed")
def _prefixed(call: Call) -> Value:
    table = call.receiver.table if isinstance(call.receiver, Instance) else Table()
    outer = table.get("prefix", NONE)

    def setting(prefix: Value) -> Builtin:
        def run(_: Call) -> Value:
            call.machine.store(table, "prefix", prefix)
            return call.receiver

        return Builtin(run)

    inner = Const(string(outer) + string(call.arg(0)))
    return Instance(Table({"__enter__": setting(inner), "__exit__": setting(outer)}))


@getter("environs.env")
def _shared_env(machine: Machine, _: Value) -> Value:
    return Instance(kind="environs.Env")


def _layered(call: Call, file: Dict, name: Value, default: Value, to: Value) -> Value:
    return _cast_by(call, variable(call.machine, name, file.get(string(name), default)), to)


@model("decouple.config")
def _decouple(call: Call) -> Value:
    file, name = entries_in(call.machine, NONE, search=True), call.arg(0)
    if text := contents(call.machine, Const("settings.ini")):
        lines = ini_lines(as_text(text))
        file = dict_of({key.upper(): v for section, key, v in lines if section == "settings"})
    return _layered(call, file, name, call.arg(1, "default", MISSING), call.arg(2, "cast"))


@model("decouple.Csv")
def _csv(call: Call) -> Value:
    to = call.arg(0, "cast")
    return Builtin(lambda given: _each_cast_by(call, cast(given.arg(0), "list"), to))


@model("starlette.Config")
def _starlette(call: Call) -> Value:
    path, prefix = call.arg(0, "env_file"), string(call.keywords.get("env_prefix"))
    file = entries_in(call.machine, path) if truth(path) is not False else Dict()

    def read(asked: Call) -> Value:
        name = Const(prefix + string(asked.arg(0, "key")))
        return _layered(asked, file, name, asked.arg(2, "default", MISSING), asked.arg(1, "cast"))

    return Instance(Table({"__call__": Builtin(read), "get": Builtin(read)}))
