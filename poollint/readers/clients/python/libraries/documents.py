"""Paths, and the configuration files that code reads through them."""

import ast
import configparser
import json
import posixpath
import tomllib
from collections.abc import Callable
from contextlib import suppress

from poollint.model.finding import InputError
from poollint.model.text import Gap
from poollint.parsing.yaml import load_documents
from poollint.readers.clients.python.conversions import (
    as_switch,
    as_text,
    converted,
    from_data,
    from_text,
)
from poollint.readers.clients.python.inputs.files import ini_sections
from poollint.readers.clients.python.interpreter import attributes, operators
from poollint.readers.clients.python.interpreter.doubts import cast_doubt
from poollint.readers.clients.python.interpreter.machine import Machine
from poollint.readers.clients.python.interpreter.models import CALLS, each, getter, model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.values import (
    REST,
    Const,
    Dict,
    Items,
    Seq,
    Unknown,
    Value,
    hole,
    is_none,
    seq_of,
    string,
    unknown_because,
)


@model("pathlib.Path pathlib.PurePath pathlib.PosixPath os.path.join path.joinpath")
def _path(call: Call) -> Value:
    parts = [call.receiver, *call.args] if call.name == "joinpath" else call.args
    return operators.path_of(parts, call.origin)


@model("path.resolve path.absolute path.expanduser path.as_posix")
@model(each("os.path", "abspath realpath normpath expanduser"))
def _same_path(call: Call) -> Value:
    return call.arg(0) if call.name.startswith("os.") else call.receiver


@model("os.getcwd pathlib.cwd")
def _working_directory(call: Call) -> Value:
    return Const(".", kind="path")


@getter("path.parent")
def _parent(machine: Machine, path: Value) -> Value:
    return operators.path_of([path, Const("..")], path.origin)


@getter("path.parents")
def _parents(machine: Machine, path: Value) -> Value:
    return seq_of(operators.path_of([path, Const("../" * up)], path.origin) for up in range(1, 7))


@model("os.path.dirname")
def _dirname(call: Call) -> Value:
    return _parent(call.machine, call.arg(0))


@model("path.with_name")
def _with_name(call: Call) -> Value:
    return operators.path_of([call.receiver, Const(".."), call.arg(0)], call.origin)


@model("path.exists path.is_file os.path.exists os.path.isfile")
def _exists(call: Call) -> Value:
    files, path = call.machine.files, _same_path(call)
    name = string(path)
    if name and (files.read(name) or files.tree_path(name) is not None):
        return Const(True, trace=path.trace)
    is_absent = name and files.is_beside_source(name)
    return Const(False, trace=path.trace) if is_absent else Unknown(trace=path.trace)


def is_not_there(machine: Machine, path: Value) -> bool:
    """Of a file that is not in sight: whether it would be, if it existed."""
    name = string(path)
    return bool(name) and not path.trace.assumed and machine.files.is_beside_source(name)


def contents(machine: Machine, path: Value) -> Value | None:
    text = machine.files.read(string(path)) if string(path) else None
    return from_text(text).traced(path.trace.influence) if text else None


@model("builtins.open io.open path.open path.read_text path.read_bytes")
def _open(call: Call) -> Value:
    """An open file is kept as its text."""
    path = call.arg(0, "file") if "." in call.name else call.receiver
    name = posixpath.basename(string(path)) if not path.trace.secret else ""
    text = contents(call.machine, path)
    mode = string(call.arg(1 if "." in call.name else 0, "mode")) if "open" in call.name else ""
    if text is None and mode.strip("rbt") == "" and is_not_there(call.machine, path):
        call.machine.fail("FileNotFoundError")
    elif text is None:
        call.machine.risk("FileNotFoundError")
    return text or hole(Gap.of_file(name or "a file"), call.origin)


@model("str.read")
def _read(call: Call) -> Value:
    return call.receiver


def _yaml(text: str) -> object:
    return next(iter(load_documents(text.encode(errors="replace"), "")), None)


_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("json", "orjson", "ujson"), json.loads),
    **dict.fromkeys(("tomllib", "tomli", "toml"), tomllib.loads),
    **dict.fromkeys(("yaml", "ruamel"), _yaml),
    "ast": ast.literal_eval,
}


@model(*(each(library, "load loads safe_load full_load") for library in _PARSERS))
@model("ast.literal_eval")
def _load(call: Call) -> Value:
    text, library = call.arg(0), call.name.partition(".")[0]
    if call.name == "toml.load":
        text = contents(call.machine, text) or text
    return parsed(text, library)


def parsed(text: Value, library: str) -> Value:
    if string(text):
        is_file = not (text.origin.keys or text.origin.span) and "tom" not in library
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, InputError, RecursionError):
            return from_data(_PARSERS[library](string(text)), text, is_file)
    return Unknown(origin=text.origin, trace=text.trace)


@model("configparser.ConfigParser configparser.RawConfigParser configparser.SafeConfigParser")
def _parser(call: Call) -> Value:
    return Dict(kind="ini")


@model("ini.read ini.read_file ini.read_string")
def _read_ini(call: Call) -> Value:
    given = call.arg(0)
    for source in operators.listed(given):
        text = contents(call.machine, source) if call.name == "read" else source
        is_skipped = not text and isinstance(given, Seq) and is_not_there(call.machine, source)
        if isinstance(call.receiver, Dict) and not is_skipped:
            read_ini(call.machine, call.receiver, text)
    return Unknown()


def read_ini(machine: Machine, parser: Dict, text: Value | None) -> None:
    sections = None
    if text and string(text):
        with suppress(configparser.Error, InputError):
            sections = ini_sections(as_text(text))
    if sections is None:
        cast_doubt(machine, [parser], "an ini file that cannot be read changes nothing")
        machine.store(parser.table, REST, unknown_because("an ini file cannot be read"))
    for name, entries in (sections or {}).items():
        earlier = parser.table.get(name)
        table = Items({**(earlier.table if isinstance(earlier, Dict) else {}), **entries})
        machine.store(parser.table, name, Dict(table, kind="section"))


@model(*(each(owner, "get getint getfloat getboolean") for owner in ("ini", "section")))
def _option(call: Call) -> Value:
    machine, section, args = call.machine, call.receiver, call.args
    if section.kind == "ini":
        section, args = attributes.look_up_item(machine, section, call.arg(0), Dict()), args[1:]
    asked = call.with_args(*args, keywords=call.keywords)
    key = Const(string(asked.arg(0, "option")).lower())
    value = attributes.look_up_item(machine, section, key, asked.arg(1, "fallback"))
    if call.name == "get" or is_none(value):
        return value
    if call.name == "getboolean":
        return as_switch(value)
    return converted(value, int if call.name == "getint" else float) or Unknown()


@model("ini.items")
def _section_items(call: Call) -> Value:
    section = attributes.look_up_item(call.machine, call.receiver, call.arg(0), Dict())
    return CALLS["dict.items"](call.on(section, "items")) if isinstance(section, Dict) else section
