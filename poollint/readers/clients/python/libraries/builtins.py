"""Python's built-in functions."""

from contextlib import suppress
from itertools import compress
from operator import itemgetter

from poollint.evaluation.operators import PYTHON
from poollint.evaluation.operators import function as calculated
from poollint.readers.clients.python.conversions import as_string, converted, not_a_number
from poollint.readers.clients.python.interpreter import attributes, calls, operators
from poollint.readers.clients.python.interpreter.doubts import doubt_writes
from poollint.readers.clients.python.interpreter.models import CALLS, each, last_name, model
from poollint.readers.clients.python.interpreter.objects import Call
from poollint.readers.clients.python.values import (
    CLEAN,
    NONE,
    UNDECIDED,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    is_none,
    one_of,
    options_of,
    plain,
    seq_of,
    shaped,
    string,
    tested,
    trace_of,
    truth,
)


@model("builtins.int builtins.float")
def _number(call: Call) -> Value:
    to = int if call.name.endswith("int") else float
    value = call.arg(0, default=Const(0))
    if len(call.everything) > 1:
        return call.unknown()
    results = [converted(option, to) for option in options_of(value)]
    if any(results) and (not all(results) or value.trace.assumed):
        call.machine.risk("ValueError TypeError")
    if numbers := [result for result in results if result]:
        return one_of(numbers, value.trace).traced(value.trace.influence)
    call.machine.fail("TypeError" if is_none(value) else "ValueError", value.trace)
    # A handler too far away to be followed may still catch it.
    return not_a_number(value).but(kind="") if call.machine.catchers else not_a_number(value)


@model("builtins.str os.fspath")
def _str(call: Call) -> Value:
    value = call.arg(0, default=Const(""))
    hook = attributes.defined(call.machine, value, "__str__")
    return calls.call(hook, call.with_args()) if hook else as_string(value)


@model("builtins.bool")
def _bool(call: Call) -> Value:
    return operators.computed(truth(call.arg(0)), call.origin, tested(call.arg(0)))


@model("builtins.len")
def _len(call: Call) -> Value:
    value = call.arg(0)
    found, rest = operators.elements(value)
    length = len(string(value)) if isinstance(plain(value), str) else None if rest else len(found)
    return operators.computed(length, call.origin, value)


def _has_options(call: Call) -> bool:
    """Whether it has a keyword, such as key=, that changes the answer and is not followed."""
    return bool(call.keywords.entries().keys() & {"key", "start", "ndigits"})


@model(each("builtins", "min max sum abs round"), "math.ceil math.floor")
def _arithmetic(call: Call) -> Value:
    values, rest = call.args, None
    if len(values) == 1 and isinstance(values[0], Seq):
        values, rest = operators.elements(values[0])
    if key := call.keywords.table.get("key"):
        CALLS["*"](call.with_args(key).on(NONE, "builtins.map"))
    numbers = [plain(value) for value in values]
    if rest or _has_options(call) or not all(isinstance(number, int | float) for number in numbers):
        return operators.computed(None, call.origin, *call.args)
    result = calculated(PYTHON, last_name(call.name), numbers)
    # max(size, 1) is still the setting that it lets through.
    kept = [v for v in values if isinstance(v, Const) and v.variable and v.value == result]
    if kept:
        return kept[0].traced(trace_of(values))
    return operators.computed(result, call.origin, *values)


@model("builtins.dict collections.OrderedDict typing.TypedDict.__new__")
def _dict(call: Call) -> Value:
    made = Dict(origin=call.origin)
    for source in (*call.args[:1], call.keywords):
        operators.update(call.machine, made, source)
    return made


@model(each("builtins", "list tuple iter"))
def _list(call: Call) -> Value:
    form = {"builtins.tuple": "tuple", "builtins.iter": "iterator"}.get(call.name, "list")
    return operators.concatenated(call.args[:1], form)


@model("builtins.set builtins.frozenset")
def _set(call: Call) -> Value:
    return operators.distinct(_list(call))


@model("builtins.sorted builtins.reversed")
def _ordered(call: Call) -> Value:
    found, rest = operators.elements(call.arg(0))
    if call.name.endswith("reversed"):
        return seq_of([], rest) if rest else seq_of(reversed(found), form="iterator")
    reverse, key = call.keywords.get("reverse"), call.keywords.get("key")
    ranks = [each if is_none(key) else calls.call(key, call.with_args(each)) for each in found]
    if not rest and truth(reverse) is not None and all(plain(each) is not None for each in ranks):
        with suppress(TypeError):
            pairs = list(zip(map(plain, ranks), found, strict=True))
            pairs.sort(key=itemgetter(0), reverse=bool(truth(reverse)))
            return shaped(seq_of(each for _, each in pairs), trace_of([reverse, *ranks]).influence)
    return shaped(seq_of(found, rest), operators.OUT_OF_ORDER if len(found) > (not rest) else CLEAN)


@model("builtins.map builtins.filter")
def _map(call: Call) -> Value:
    function, (found, rest) = call.arg(0), operators.elements(call.arg(1))
    if rest or len(call.args) != 2:
        return CALLS["*"](call)
    mark = call.machine.mark()
    results = [e if is_none(function) else calls.call(function, call.with_args(e)) for e in found]
    doubt_writes(call.machine, mark, "an iterator is used up at once")
    if call.name.endswith("map"):
        return seq_of(results, form="iterator")
    truths = [truth(result) for result in results]
    doubt = UNDECIDED if None in truths else trace_of(map(tested, results)).influence
    kept = compress(found, (each is not False for each in truths))
    return shaped(seq_of(kept, form="iterator"), doubt)


@model("builtins.next builtins.anext")
def _next(call: Call) -> Value:
    iterator = call.arg(0)
    if not isinstance(iterator, Seq):
        return CALLS["*"](call)
    found, rest = operators.elements(iterator.but(form="list"))
    for position, following in enumerate([*found[1:], None][: len(found)]):
        call.machine.store(iterator.table, position, following)
    if found:
        return found[0]
    return call.unknown() if rest else call.arg(1, default=Unknown())


@model("builtins.range")
def _range(call: Call) -> Value:
    bounds = [plain(arg) for arg in call.args]
    with suppress(TypeError, ValueError):
        numbers = range(*bounds)[: operators.MAX_ITEMS + 1]
        return operators.computed(list(numbers), call.origin, *call.args)
    return call.unknown()


@model("builtins.enumerate builtins.zip")
def _pairs(call: Call) -> Value:
    is_zip = call.name.endswith("zip")
    spread = [operators.elements(arg) for arg in (call.args if is_zip else call.args[:1])]
    columns = [found for found, _ in spread]
    if not is_zip and columns:
        start = plain(first := call.arg(1, "start", Const(0)))
        counts = (start + n if isinstance(start, int) else None for n in range(len(columns[0])))
        columns.insert(0, [operators.computed(each, call.origin, first) for each in counts])
    rest = call.unknown() if any(rest for _, rest in spread) else None
    rows = (seq_of(row, form="tuple") for row in zip(*columns, strict=False))
    return seq_of(rows, rest, "iterator")


@model("builtins.any builtins.all")
def _quantifier(call: Call) -> Value:
    found, rest = operators.elements(call.arg(0))
    combine = operators.any_of if call.name.endswith("any") else operators.all_of
    return combine([*found, Unknown()] if rest else found)


@model("builtins.print", *(each(log, "debug info") for log in ("logging", "loguru", "structlog")))
def _print(call: Call) -> Value:
    """A setting that is only printed configures nothing."""
    return NONE
