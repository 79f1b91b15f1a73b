"""Methods of strings, dicts and lists."""

from __future__ import annotations

from itertools import takewhile

from poollint.model.text import HOLE
from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.interpreter import attributes, formatting, operators
from poollint.readers.clients.python.interpreter.models import each, model
from poollint.readers.clients.python.interpreter.objects import Call, Instance
from poollint.readers.clients.python.values import (
    NONE,
    REST,
    Collection,
    Const,
    Dict,
    Unknown,
    Value,
    plain,
    seq_of,
    string,
)

_PREDICATES = "isdigit isnumeric isdecimal isupper islower isalpha count find rfind"
# These leave a variable's value recognisable, and so still editable where it was set.
_TIDYING = "strip lstrip rstrip lower upper casefold"
_RESHAPING = "replace removeprefix removesuffix title split rsplit partition rpartition splitlines"


@model(each("str", f"{_PREDICATES} {_TIDYING} {_RESHAPING}"))
def _string_method(call: Call) -> Value:
    text, name = as_string(call.receiver), call.name
    args = [arg.value if isinstance(arg, Const) else HOLE for arg in call.everything]
    is_whole = text.complete and HOLE not in args
    grows = name == "replace" and len(text.value) * len(str(args[1:2])) > 100 * operators.MAX_STRING
    if grows or (not is_whole and name in _PREDICATES.split()):
        return call.unknown()
    try:
        result = getattr(text.value, name)(*args)
    except (TypeError, ValueError, OverflowError):
        return call.unknown()
    if name in _TIDYING.split():
        return text.but(value=result)
    if isinstance(result, list | tuple) and not is_whole:
        return _pieces(text, list(result))
    return operators.computed(result, text.origin, text, *call.args)


def _pieces(text: Const, pieces: list[str]) -> Value:
    """A hole may hide separators, so only the pieces before the first one are sure."""
    sure = list(takewhile(lambda piece: HOLE not in piece, pieces))[: operators.MAX_ITEMS]
    if len(sure) == len(pieces) - 1 and sure and pieces[-1] != HOLE:
        return seq_of(text.but(value=piece, literal=False) for piece in pieces)
    return seq_of((text.but(value=piece, literal=False) for piece in sure), text.but(value=HOLE))


@model("str.startswith str.endswith")
def _has_affix(call: Call) -> Value:
    text, wanted = as_string(call.receiver), call.arg(0)
    affixes = operators.listed(wanted)
    where = call.name.removesuffix("swith")
    result = operators.some(operators.fits(text.value, string(a) or None, where) for a in affixes)
    return operators.computed(result, call.origin, text)


@model("str.format")
def _format(call: Call) -> Value:
    text = as_string(call.receiver)
    return formatting.formatted(text, call.args, call.keywords, text.origin)


@model("str.join")
def _join(call: Call) -> Value:
    found, rest = operators.elements(call.arg(0))
    parts = [part for item in [*found, *([rest] if rest else [])] for part in (call.receiver, item)]
    return operators.joined(parts[1:], call.origin)


@model(each("str", "encode decode get_secret_value unicode_string render_as_string bindparams"))
@model("str.execution_options str.columns str.as_string")
def _itself(call: Call) -> Value:
    return call.receiver


def _collection(call: Call) -> Collection:
    return call.receiver if isinstance(call.receiver, Collection) else Dict()


@model("dict.get dict.pop dict.setdefault")
def _get(call: Call) -> Value:
    owner, key = _collection(call), call.arg(0, "key")
    value = attributes.look_up_item(call.machine, owner, key, call.arg(1, "default"))
    if call.name == "pop":
        call.machine.store(owner.table, plain(key), None)
    elif call.name == "setdefault":
        attributes.set_item(call.machine, owner, key, value)
    return value


@model("dict.update")
def _update(call: Call) -> Value:
    for source in (*call.args[:1], call.keywords):
        if isinstance(call.receiver, Dict):
            operators.update(call.machine, call.receiver, source)
    return NONE


@model("dict.items dict.keys dict.values")
def _view(call: Call) -> Value:
    owner = _collection(call)
    entries, rest = owner.entries(), Unknown() if owner.is_open else None
    if call.name == "items":
        return seq_of((seq_of([Const(key), value]) for key, value in entries.items()), rest)
    return seq_of(map(Const, entries) if call.name == "keys" else entries.values(), rest)


@model("dict.copy list.copy")
def _copy(call: Call) -> Value:
    return copied(call.receiver)


def copied(value: Value, room: int = 0) -> Value:
    """A copy, which is a deep one as far as `room` items go."""
    if not isinstance(value, Collection | Instance):
        return value
    room //= len(value.table) + 1
    fits = {
        key for key, item in value.table.items() if len(getattr(item, "table", None) or ()) < room
    }
    entries = {
        key: copied(item, room) if key in fits else item for key, item in value.table.items()
    }
    return value.but(table=type(value.table)(entries))


@model("dict.clear list.clear")
def _clear(call: Call) -> Value:
    table = _collection(call).table
    for key in list(table):
        call.machine.store(table, key, None)
    return NONE


@model("list.append list.extend")
def _append(call: Call) -> Value:
    table = _collection(call).table
    found, rest = operators.elements(call.arg(0)) if call.name == "extend" else (call.args, None)
    for item in found:
        call.machine.store(table, len(table) if len(table) < operators.MAX_ITEMS else REST, item)
    if rest:
        call.machine.store(table, REST, rest)
    return NONE


@model(each("list", "add update insert pop remove discard reverse sort"))
def _rearrange(call: Call) -> Value:
    """Sets are kept as lists."""
    found, rest = operators.elements(call.receiver)
    index = plain(call.arg(0, default=Const(-1)))
    result: Value = Unknown()
    if call.name in ("add", "update"):
        added = call.arg(0) if call.name == "update" else seq_of(call.args)
        both = operators.concatenated([call.receiver, added])
        found, rest = operators.elements(operators.distinct(both))
    elif call.name == "insert":
        position = index if isinstance(index, int) and abs(index) < len(found) else len(found)
        found.insert(position, call.arg(1))
    elif call.name in ("remove", "discard") and index is not None:
        found = [item for item in found if plain(item) != index]
    elif call.name == "pop" and not rest and index in range(-len(found), len(found)):
        result = found.pop(int(index))
    else:
        found, rest = [], Unknown()
    _clear(call)
    _append(call.with_args(seq_of(found, rest)).on(call.receiver, "extend"))
    return result
