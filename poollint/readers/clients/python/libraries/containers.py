"""Methods of strings, dicts and lists."""

from itertools import takewhile

from poollint.evaluation.limits import MAX_STRING
from poollint.evaluation.logic import some
from poollint.model.text import HOLE
from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.inputs.environ import Environ
from poollint.readers.clients.python.interpreter import attributes, formatting, operators
from poollint.readers.clients.python.interpreter.doubts import cast_doubt
from poollint.readers.clients.python.interpreter.models import CALLS, each, model
from poollint.readers.clients.python.interpreter.objects import Call, Instance
from poollint.readers.clients.python.values import (
    CLEAN,
    NONE,
    REST,
    Collection,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    plain,
    seq_of,
    shape_of,
    shaped,
    string,
    trace_of,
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
    grows = name == "replace" and len(text.value) * len(str(args[1:2])) > 100 * MAX_STRING
    if grows or (not is_whole and name in _PREDICATES.split()):
        return call.unknown()
    try:
        named = dict(zip(call.keywords.table, args[len(call.args) :], strict=True))
        result = getattr(text.value, name)(*args[: len(call.args)], **named)
    except (TypeError, ValueError, OverflowError):
        return call.unknown()
    if name in _TIDYING.split():
        return text.but(value=result).traced(trace_of(call.args).influence)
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
    result = some(operators.fits(text.value, string(a) or None, where) for a in affixes)
    return operators.computed(result, call.origin, text, *affixes)


@model("str.format")
def _format(call: Call) -> Value:
    text = as_string(call.receiver)
    return formatting.formatted(text, call.args, call.keywords, text.origin)


@model("str.join")
def _join(call: Call) -> Value:
    doubt, (found, rest) = shape_of(call.arg(0)), operators.elements(call.arg(0))
    parts = [part for item in [*found, *([rest] if rest else [])] for part in (call.receiver, item)]
    return operators.joined(parts[1:], call.origin).traced(doubt)


@model(each("str", "encode decode get_secret_value unicode_string render_as_string bindparams"))
@model("str.execution_options str.columns str.as_string")
def _itself(call: Call) -> Value:
    return call.receiver


def _collection(call: Call) -> Collection:
    return call.receiver if isinstance(call.receiver, Collection) else Dict()


@model("dict.get dict.pop dict.setdefault")
def _get(call: Call) -> Value:
    owner, key = _collection(call), call.arg(0, "key")
    if call.name == "pop" and len(call.args) == 1:
        value = attributes.item(call.machine, owner, key, call.origin)
    else:
        value = attributes.look_up_item(call.machine, owner, key, call.arg(1, "default"))
    index = operators.key_of(key)
    if call.name == "pop" and (index is REST or key.trace.assumed or owner.trace.assumed):
        cast_doubt(call.machine, [owner], operators.OVERWRITABLE.assumed)
    elif call.name == "pop":
        cast_doubt(call.machine, owner.trace.holds, operators.OVERWRITABLE.assumed, index)
        call.machine.store(owner.table, index, None)
    elif call.name == "setdefault" and index is REST and isinstance(owner, Environ):
        owner.doubt("the code sets no variable whose name cannot be told", overrides=False)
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
    keys = map(operators.as_value, entries)
    pairs = (seq_of(pair, form="tuple") for pair in zip(keys, entries.values(), strict=True))
    items = {"items": pairs, "keys": keys, "values": entries.values()}[call.name]
    return shaped(seq_of(items, rest and rest.traced(CLEAN.holding(owner))), shape_of(owner))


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
    table = type(value.table)(entries)
    table.unsure = value.table.unsure and dict(value.table.unsure)
    trace = value.trace._replace(holds=()) if value.trace.holds else value.trace
    return value.but(table=table, trace=trace)


@model("dict.clear list.clear")
def _clear(call: Call) -> Value:
    table = _collection(call).table
    for key in list(table):
        call.machine.store(table, key, None)
    if call.receiver.trace.assumed or call.receiver.trace.holds:
        cast_doubt(call.machine, [call.receiver], operators.OVERWRITABLE.assumed)
    return NONE


@model("list.append list.extend")
def _append(call: Call) -> Value:
    owner, added = _collection(call), call.arg(0) if call.name == "extend" else seq_of(call.args)
    owner.table.mark_unsure(len(owner.table), shape_of(added))
    operators.append(call.machine, owner, *operators.elements(added))
    return NONE


@model(each("list", "add update insert pop remove discard reverse sort"))
def _rearrange(call: Call) -> Value:
    """Sets are kept as lists."""
    owner, index = _collection(call), plain(call.arg(0, default=Const(-1)))
    (found, rest), doubt = operators.elements(owner), trace_of(call.everything).influence
    keys = [plain(each) for each in found]
    result: Value = NONE
    is_plain = not rest and None not in keys and not trace_of(found).assumed
    if call.name in ("add", "update"):
        added = call.arg(0) if call.name == "update" else seq_of(call.args)
        both = operators.distinct(operators.concatenated([owner, added]))
        doubt, (found, rest) = shape_of(both), operators.elements(both)
    elif (
        call.name == "insert" and isinstance(index, int) and (not rest or 0 <= index <= len(found))
    ):
        found.insert(max(min(index, len(found)), -len(found)), call.arg(1))
    elif call.name in ("remove", "discard") and is_plain and index in keys:
        del found[keys.index(index)]
    elif call.name == "pop" and not rest and index in range(-len(found), len(found)):
        result = found.pop(int(index)).traced(shape_of(owner))
    elif call.name == "reverse" and not rest:
        found.reverse()
    elif call.name == "sort" and isinstance(
        ordered := CALLS["builtins.sorted"](call.with_args(owner, keywords=call.keywords)), Seq
    ):
        doubt, (found, rest) = shape_of(ordered), operators.elements(ordered)
    else:
        found += call.args[1:]
        doubt, result = operators.OUT_OF_ORDER, call.unknown()
    _clear(call)
    operators.append(call.machine, owner, found, rest)
    owner.table.mark_unsure(REST, doubt.joined(shape_of(owner)))
    return result
