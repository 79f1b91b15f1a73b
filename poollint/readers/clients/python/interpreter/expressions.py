"""Evaluating expressions."""

import ast
import builtins
from collections.abc import Callable
from typing import Any

from poollint.catalogue.python_calls import LOGGING
from poollint.readers.clients.python.conversions import as_string
from poollint.readers.clients.python.interpreter import (
    attributes,
    calls,
    definitions,
    formatting,
    loops,
    modules,
    operators,
    statements,
)
from poollint.readers.clients.python.interpreter.branches import branch
from poollint.readers.clients.python.interpreter.doubts import doubt_writes
from poollint.readers.clients.python.interpreter.machine import Exit, Machine
from poollint.readers.clients.python.interpreter.models import last_name
from poollint.readers.clients.python.interpreter.objects import (
    Call,
    Function,
    Import,
    Instance,
    Scope,
)
from poollint.readers.clients.python.values import (
    CLEAN,
    MISSING,
    NONE,
    REST,
    UNDECIDED,
    Const,
    Dict,
    Seq,
    Table,
    Trace,
    Unknown,
    Value,
    filled,
    plain,
    seq_of,
    shape_of,
    truth,
)

_BUILTINS = frozenset(dir(builtins))
_MAY_FAIL = {ast.Call, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Compare}


def evaluate(machine: Machine, scope: Scope, node: ast.expr, only_loaded: bool = False) -> Value:
    machine.step()
    kind = type(node)
    value = (type(node) is ast.Name and scope.find(node.id)) or _VISITORS[kind](
        machine, scope, node
    )
    if type(value) is Import:
        return modules.force(machine, value, only_loaded)
    if type(value) is Unknown and (machine.catchers or kind is ast.Call):
        if kind is ast.Name or kind is ast.Attribute:
            may_fail = value.name[:1] == "?" or Unknown in map(type, value.options)
        else:
            may_fail = kind in _MAY_FAIL and value.name.partition(".")[0] not in LOGGING
        if may_fail:
            machine.risk()
    return value


def peek(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    """Evaluate, but leave an import alone if its module has not been needed yet."""
    return evaluate(machine, scope, node, True)


def choose(
    machine: Machine, test: Value, then: Callable[[], Value], otherwise: Callable[[], Value]
) -> Value:
    exit = branch(
        machine, test, lambda: Exit("return", then()), lambda: Exit("return", otherwise())
    )
    return exit.value if exit else Unknown()


def _constant(machine: Machine, scope: Scope, node: ast.Constant) -> Value:
    kept: dict[str, Value] = node.__dict__  # for every process that comes here
    if "made" in kept:
        return kept["made"]
    value = node.value
    if not (value is None or isinstance(value, str | int | float)):
        return Unknown()
    # The place of a plain string is what lies between its quotes.
    is_text = isinstance(value, str)
    is_plain = is_text and (node.end_col_offset or 0) - node.col_offset == len(str(value)) + 2
    source = scope.module.source
    origin = source.place(node, inset=is_plain) if source else scope.module.origin
    return kept.setdefault("made", Const(value, is_plain or not is_text, origin=origin))


def _name(machine: Machine, scope: Scope, node: ast.Name) -> Value:
    """One that no scope has."""
    name = node.id
    library = Unknown(
        "builtins" if name in _BUILTINS else modules.star_with(scope.module, name) or "?"
    )
    return attributes.attribute(machine, library, name)


def _attribute(machine: Machine, scope: Scope, node: ast.Attribute) -> Value:
    return attributes.attribute(machine, evaluate(machine, scope, node.value, True), node.attr)


def _subscript(machine: Machine, scope: Scope, node: ast.Subscript) -> Value:
    owner, index = evaluate(machine, scope, node.value), node.slice
    if isinstance(index, ast.Slice):
        parts = (index.lower, index.upper, index.step)
        bounds = [evaluate(machine, scope, part) if part else NONE for part in parts]
        return operators.sliced(owner, bounds, scope.place(node))
    if isinstance(owner, Unknown) and last_name(owner.name) == "Annotated":
        return peek(machine, scope, index).but(kind="annotated")
    is_data = isinstance(owner, Dict | Instance) or owner.kind == "list"
    key = (evaluate if is_data else peek)(machine, scope, index)
    return attributes.item(machine, owner, key, scope.place(node))


def _call(machine: Machine, scope: Scope, node: ast.Call) -> Value:
    if scope.cls and (field := definitions.declared_by(machine, scope, node)):
        return Unknown(f"{field}()", origin=scope.place(node.func))
    callee = evaluate(machine, scope, node.func)
    is_opaque = type(callee) is Unknown and not (callee.options or calls.has_model(callee.name))
    args: list[Value] = []
    keywords, doubt = Dict(), CLEAN
    for arg in node.args:
        if type(arg) is ast.Starred:
            spread = evaluate(machine, scope, arg.value)
            doubt = doubt.joined(shape_of(spread))
            found, rest = operators.elements(spread)
            args += [*found, rest] if rest else found
            if rest:
                keywords.table[REST] = rest
                doubt = doubt.joined(
                    Trace(assumed="a call has no more arguments than are in sight")
                )
        else:
            value = evaluate(machine, scope, arg, is_opaque)
            args.append(value if doubt is CLEAN else value.traced(doubt))
    for keyword in node.keywords:
        if keyword.arg is None:
            spread = evaluate(machine, scope, keyword.value)
            for key, item in operators.items_of(spread).items():
                keywords.table[key] = filled(keywords.table.get(key, MISSING), item)
        else:
            keywords.table[keyword.arg] = _placed(
                evaluate(machine, scope, keyword.value, is_opaque), scope, keyword.value
            )
    if doubt.assumed:
        keywords.table.setdefault(REST, MISSING.traced(doubt))
    given = Call(machine, args, keywords, scope.place(node.func))
    if scope.cls and type(callee) is Function:
        result = definitions.call_from_class(callee, given)
    else:
        result = calls.call(callee, given)
    return result.traced(doubt) if doubt.assumed and isinstance(result, Const | Seq) else result


def _placed(value: Value, scope: Scope, node: ast.expr) -> Value:
    """A library's name, such as NullPool, has no place but where it is used."""
    is_name = type(value) is Unknown and not value.origin.document
    return value.but(origin=scope.place(node)) if is_name else value


def _sequence(machine: Machine, scope: Scope, node: ast.List | ast.Tuple | ast.Set) -> Value:
    form = "tuple" if type(node) is ast.Tuple else "list"
    if len(node.elts) <= operators.MAX_ITEMS and ast.Starred not in map(type, node.elts):
        made = seq_of([evaluate(machine, scope, each, True) for each in node.elts], None, form)
    else:
        parts = [
            evaluate(machine, scope, element.value)
            if isinstance(element, ast.Starred)
            else seq_of([peek(machine, scope, element)])
            for element in node.elts[: operators.MAX_ITEMS + 1]
        ]
        made = operators.concatenated(parts, form)
    return operators.distinct(made) if isinstance(node, ast.Set) else made


def _dict(machine: Machine, scope: Scope, node: ast.Dict) -> Value:
    made = Dict(origin=scope.place(node))
    for key, item in zip(node.keys, node.values, strict=True):
        value = evaluate(machine, scope, item)
        if key is None:
            operators.update(machine, made, value)
        else:
            _put(machine, made, evaluate(machine, scope, key), _placed(value, scope, item))
    return made


def _put(machine: Machine, made: Dict, key: Value, value: Value) -> None:
    index = operators.key_of(key)
    if index is not REST and not key.trace.assumed:
        made.table[index] = value
    else:
        known = value if index is not REST else Unknown(trace=CLEAN.holding(value))
        attributes.set_item(machine, made, key, known)


def _comprehension(
    machine: Machine,
    scope: Scope,
    node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp,
) -> Value:
    # The first iterable of a comprehension in a class's body can see that body.
    inner = Scope(scope.module, Table(), scope)
    made = Dict() if isinstance(node, ast.DictComp) else seq_of([])

    def add(is_sure: bool, doubt: Trace) -> None:
        if isinstance(node, ast.DictComp) and isinstance(made, Dict):
            key, value = (evaluate(machine, inner, part) for part in (node.key, node.value))
            _put(machine, made, key if is_sure else Unknown(), value.traced(doubt))
            made.table.mark_unsure(operators.key_of(key), doubt)
        elif not isinstance(node, ast.DictComp):
            value = evaluate(machine, inner, node.elt)
            operators.append(machine, made, [value] * is_sure, None if is_sure else value)
            made.table.mark_unsure(REST, doubt)

    def produce(level: int, is_sure: bool, doubt: Trace) -> None:
        if level == len(node.generators):
            return add(is_sure, doubt)
        generator = node.generators[level]
        iterable = evaluate(machine, inner, generator.iter)
        shape, (found, rest) = shape_of(iterable), operators.elements(iterable)
        absent = shape
        for element in [*found, rest] if rest else found:
            mark = machine.mark()
            statements.assign(machine, inner, generator.target, element)
            test = _passes(machine, inner, generator.ifs)
            why = doubt.joined(shape).joined(test.trace.influence if test.trace.assumed else CLEAN)
            if truth(test) is not False:
                produce(level + 1, is_sure and element is not rest and bool(truth(test)), why)
            elif test.trace.assumed:
                absent = absent.joined(test.trace.influence)
            if element is rest:
                machine.multiply_clients(mark.clients, loops.UNKNOWN_LOOP)
            if element is rest or truth(test) is None or why.assumed:
                doubt_writes(machine, mark, why.assumed or UNDECIDED.assumed, ended=made.table)
                statements.doubt_clients(machine, mark, why.assumed or UNDECIDED.assumed)
        made.table.mark_unsure(REST, absent)
        if absent.assumed and isinstance(made, Dict):
            made.table.setdefault(REST, MISSING.traced(absent))
        return None

    source = scope.module.source
    inner.declared = {
        each.target.id: scope.declared.get(each.target.id, scope.table)
        for each in (ast.walk(node) if source and ":=" in source.lines_of(node) else ())
        if isinstance(each, ast.NamedExpr)
    }
    start = machine.mark()
    produce(0, True, CLEAN)
    if isinstance(node, ast.GeneratorExp):
        doubt_writes(machine, start, "a generator is used up at once", ended=made.table)
        return made.but(form="iterator")
    return operators.distinct(made) if isinstance(node, ast.SetComp) else made


def _yield(machine: Machine, scope: Scope, node: ast.Yield | ast.YieldFrom) -> Value:
    value = evaluate(machine, scope, node.value) if node.value else NONE
    if (yielded := machine.frames[-1].yielded) is not None:
        items = value if isinstance(node, ast.YieldFrom) else seq_of([value])
        yielded.table.mark_unsure(REST, shape_of(items))
        operators.append(machine, yielded, *operators.elements(items))
    return Unknown()


def _passes(machine: Machine, scope: Scope, filters: list[ast.expr]) -> Value:
    if not filters:
        return Const(True)
    test = operators.all_of([evaluate(machine, scope, each) for each in filters])
    machine.consumed |= test.trace.reads
    return test


def _joined(machine: Machine, scope: Scope, node: ast.JoinedStr) -> Value:
    parts = [
        Const(part.value) if isinstance(part, ast.Constant) else evaluate(machine, scope, part)
        for part in node.values
    ]
    return operators.joined(parts, scope.place(node))


def _field(machine: Machine, scope: Scope, node: ast.FormattedValue) -> Value:
    spec = as_string(evaluate(machine, scope, node.format_spec)).value if node.format_spec else ""
    value = evaluate(machine, scope, node.value)
    is_quoted = node.conversion in (ord("r"), ord("a")) and isinstance(plain(value), str)
    return Unknown(trace=value.trace) if is_quoted else formatting.with_format(value, spec)


def _binary(machine: Machine, scope: Scope, node: ast.BinOp) -> Value:
    left, right = evaluate(machine, scope, node.left), evaluate(machine, scope, node.right)
    if isinstance(node.op, ast.Mod) and isinstance(left, Const) and isinstance(left.value, str):
        return formatting.percent(left, right, scope.place(node))
    if isinstance(node.op, ast.Div | ast.FloorDiv | ast.Mod) and right.trace.assumed:
        machine.risk("ZeroDivisionError")
    return operators.binary(node.op, left, right, scope.place(node))


def _unary(machine: Machine, scope: Scope, node: ast.UnaryOp) -> Value:
    value, origin = evaluate(machine, scope, node.operand), scope.place(node)
    if isinstance(node.op, ast.Not):
        return operators.negation(value, origin)
    if isinstance(node.op, ast.UAdd):
        return value
    if isinstance(node.op, ast.USub) and isinstance(plain(value), int | float):
        is_literal = isinstance(node.operand, ast.Constant)
        return Const(-plain(value), is_literal, origin=origin, trace=value.trace)
    return operators.computed(None, origin, value)


def _boolean(machine: Machine, scope: Scope, node: ast.BoolOp, position: int = 0) -> Value:
    left = evaluate(machine, scope, node.values[position])
    if position == len(node.values) - 1:
        return left
    if isinstance(node.op, ast.And):
        stopped = left if truth(left) is False else Const(False, trace=left.trace.influence)
        return choose(
            machine, left, lambda: _boolean(machine, scope, node, position + 1), lambda: stopped
        )
    if isinstance(left, Const) and not (left.value and left.trace.assumed):
        return _or_default(machine, scope, node, position, left)
    if (
        isinstance(left, Unknown)
        and len(truthy := [o for o in left.options if truth(o) is not False]) == 1
    ):
        kept = truthy[0]
    else:
        kept = left
    return choose(machine, left, lambda: kept, lambda: _boolean(machine, scope, node, position + 1))


def _or_default(
    machine: Machine, scope: Scope, node: ast.BoolOp, position: int, left: Const
) -> Value:
    """`os.getenv("SIZE") or 10` is a variable with a fallback."""
    if left.value:
        last = node.values[-1]
        return (
            left.but(fallback=last.value)
            if isinstance(last, ast.Constant) and not left.fallback
            else left
        )
    mark = machine.mark()
    right = _boolean(machine, scope, node, position + 1)
    if left.trace.assumed:
        doubt_writes(machine, mark, left.trace.assumed)
    if isinstance(right, Const) and left.variable and not right.variable:
        right = right.but(variable=left.variable, fallback=right.value)
    guesses = tuple(guess._replace(default=plain(right)) for guess in left.trace.guesses)
    return right.traced(left.trace.influence._replace(guesses=guesses))


def _compare(machine: Machine, scope: Scope, node: ast.Compare) -> Value:
    def chain(left: Value, position: int) -> Value:
        right = evaluate(machine, scope, node.comparators[position])
        result = operators.compare(node.ops[position], left, right, scope.place(node))
        if position + 1 == len(node.ops):
            return result
        return choose(machine, result, lambda: chain(right, position + 1), lambda: Const(False))

    return chain(evaluate(machine, scope, node.left), 0)


def _conditional(machine: Machine, scope: Scope, node: ast.IfExp) -> Value:
    return choose(
        machine,
        evaluate(machine, scope, node.test),
        lambda: evaluate(machine, scope, node.body),
        lambda: evaluate(machine, scope, node.orelse),
    )


def _named(machine: Machine, scope: Scope, node: ast.NamedExpr) -> Value:
    value = evaluate(machine, scope, node.value)
    statements.assign(machine, scope, node.target, value)
    return value


_VISITORS: dict[type[ast.expr], Callable[[Machine, Scope, Any], Value]] = {
    **dict.fromkeys((ast.expr, *ast.expr.__subclasses__()), lambda *_: Unknown()),
    ast.Constant: _constant,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Call: _call,
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), _sequence),
    ast.Dict: _dict,
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp), _comprehension),
    ast.JoinedStr: _joined,
    ast.FormattedValue: _field,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.NamedExpr: _named,
    ast.Lambda: lambda machine, scope, node: definitions.function_of(machine, scope, node),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), _yield),
    ast.Await: lambda machine, scope, node: evaluate(machine, scope, node.value),
}
