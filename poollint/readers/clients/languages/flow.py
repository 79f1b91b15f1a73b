"""When a term runs: who calls its function, under which conditions, and in what order.

Nothing is executed. Each question is answered backwards from the term, and only as far as needed.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from poollint.evaluation.values import Possible
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.terms import FUNCTIONS, Term
from poollint.readers.clients.languages.values import (
    TRUE,
    At,
    Closure,
    Frame,
    Outside,
    Value,
    alternatives,
    chosen,
    is_unknown,
)

MAX_RUNS = 12  # of one function, that are told apart
MAX_SEARCHED = 40  # files that are parsed for one name
AND, OR, IF_NULL = ("&&", "and"), ("||", "or", "||="), ("??", "?:", "??=")
_RUN_ONCE = ("once", "soon", "run", "with_receiver", "on_receiver")


class Condition(NamedTuple):
    at: At
    wanted: bool | None  # None for a loop, a case or a callback, which may run any number of times


class Change(NamedTuple):
    at: At
    make: Callable[[Value], Value]  # the new value, from the old


class Flow(ABC):
    def __init__(self, program: Program) -> None:
        self.program, self.table = program, program.table
        self.is_go = "init" in self.table.entry_functions
        self._runs: dict[Term, list[Frame | None]] = {}

    @abstractmethod
    def value(self, term: Term, frame: Frame | None) -> Value: ...

    @abstractmethod
    def truth(self, value: Value) -> Possible: ...

    @abstractmethod
    def declarations(self, use: Term) -> list[Term]: ...

    def callee(self, call: Term, frame: Frame | None) -> str:
        """The full name of what is called, or `.method`. Empty for a function in the source."""
        found = self.value(call.parts[0], frame)
        if guess := self.unwrapped(call, frame):
            return guess
        if isinstance(found, Outside):
            return found.name
        return "" if isinstance(found, Closure) else f".{call.parts[0].name}"

    def unwrapped(self, call: Term, frame: Frame | None) -> str:
        """The maker that `const Pool = unwrap(pg).Pool` is named for, past code not followed."""
        callee = call.parts[0]
        spelt = self.table.by_own_name.get(callee.name) if callee.kind == "name" else None
        found = alternatives(self.value(callee, frame)) if spelt else []
        is_named = any(isinstance(v, Outside) and self.table.maker(v.name) for v in found)
        if not spelt or is_named or not all(map(is_unknown, found)):
            return ""
        binders = (each.binder for each in self.declarations(callee))
        given = " ".join(e.parts[1].source for e in binders if e and e.kind == "bind")
        if not given or re.search(rf"(?i)\b{callee.name}\(", given):  # that would be an instance
            return ""
        quoted = (m for m in spelt if re.search(rf"""["']{m}["']""".encode(), callee.file.data))
        return next((spelt[m] for m in quoted if m.split("/")[0] in given.lower()), "")

    def passed_to(self, function: Term) -> str:
        """The meaning of the call or key that a function is handed to."""
        parent = function.parent
        if parent.kind == "call":
            meaning = self.table.meaning(self.callee(parent, unseen_run(parent.function)))
            return "" if meaning.endswith("_receiver") and not parent.parts[0].parts else meaning
        is_option = self.table.meaning(f".{parent.name or function.name}") == "soon"
        return "soon" if is_option and parent.kind in ("pair", "record") else ""

    def runs(self, function: Term | None) -> list[Frame | None]:
        if function is None:
            return [None]
        if function not in self._runs:
            self._runs[function] = [unseen_run(function)]  # the answer for a recursive call
            found = list(dict.fromkeys(self._find_runs(function)))
            if len(found) <= MAX_RUNS:
                self._runs[function] = found
        return self._runs[function]

    def _find_runs(self, function: Term) -> Iterator[Frame | None]:
        parent, name = function.parent, _name_of(function)
        if self.program.is_unasked(function):
            return
        if name in self.table.entry_functions:
            yield unseen_run(function)
        elif name == "constructor":
            for made in filter(None, self.runs(function.function)):
                yield Frame(function, made.call, made.caller, made)
        elif not name or self.passed_to(function) in _RUN_ONCE:
            outers = self.runs(function.function)
            if self.passed_to(function) == "once":
                live = (each for each in outers if self.may_run(At(function, each)))
                outers = list(live)[:1]
            call = parent if function.is_called else None
            yield from (Frame(function, call, each if call else None, each) for each in outers)
        else:
            yield from list(self._calls(function, name)) or self._uncalled(function)

    def _uncalled(self, function: Term) -> list[Frame | None]:
        """A framework may call it by its name or file, but in Go only through a field."""
        is_declared = function.kind == "function" and function.name
        is_dead = self.is_go and is_declared and not self.program.doubt
        return [] if is_dead else [unseen_run(function)]

    def _calls(self, function: Term, name: str) -> Iterator[Frame | None]:
        spelt = re.escape(name)
        paths = self.program.matching(rf"{spelt}\b(?<![\w$]{spelt})", name)
        if len(paths) > MAX_SEARCHED:
            yield unseen_run(function)
            return
        for use in self.program.named_in(paths, name):
            if self.program.is_unasked(use):
                continue
            if use.kind == "pair" and use.parts[0].binder and use.parts[0].name != name:
                yield unseen_run(function)  # imported under another name
            if use.kind not in ("name", "member") or use.binder or _is_exported(use):
                continue
            first = alternatives(self.value(use, unseen_run(use.function)))
            if not any(_is(each, function) or _may_be(each, use) for each in first):
                continue
            for frame in self.runs(use.function):
                for found in alternatives(self.value(use, frame)):
                    if isinstance(found, Closure) and found.function is function and use.is_called:
                        yield Frame(function, use.parent, frame, found.outer)
                    elif _is(found, function) or (_may_be(found, use) and _is_method(function)):
                        yield unseen_run(function)

    def conditions(self, at: At, *, with_callers: bool = True) -> list[Condition]:
        (term, frame), found = at, []
        for parent in term.above:
            if parent.kind == "if" and term in parent.parts[1:3]:
                found.append(Condition(At(parent.parts[0], frame), term is parent.parts[1]))
            elif parent.name in AND + OR + IF_NULL and term is parent.parts[-1]:
                found.append(Condition(At(parent.parts[0], frame), parent.name in AND))
            elif parent.kind in ("loop", "maybe"):
                found.append(Condition(At(parent, frame), None))
            elif parent.kind in FUNCTIONS:
                break
            term = parent
        if not with_callers:
            return found
        found += [
            Condition(At(each, frame), False)
            for each in at.term.file.returns[at.term.function]
            if each.node.end_byte <= at.term.node.start_byte and not self.is_failure(each)
        ]
        if frame and frame.call:
            return found + self.conditions(At(frame.call, frame.caller))
        if frame and self.passed_to(frame.function).endswith("_receiver"):
            callee = frame.function.parent.parts[0]
            if callee.source.endswith(f"?.{callee.name}"):  # Kotlin skips the block for null
                found.append(Condition(At(callee.parts[0], frame.outer), True))
        if frame and not self._runs_once(frame.function):
            found.append(Condition(At(frame.function, frame.outer), None))
        if frame and frame.function.name not in self.table.entry_functions:
            found += self.conditions(At(frame.function, frame.outer))
        return found

    def _runs_once(self, function: Term) -> bool:
        is_entry = function.name in (*self.table.entry_functions, "constructor")
        return is_entry or self.passed_to(function) in _RUN_ONCE

    def is_failure(self, statement: Term) -> bool:
        is_conditional = statement.scope.parent.kind not in FUNCTIONS
        return is_conditional and self.table.gives_up(statement.source)

    def holds(self, conditions: Iterable[Condition]) -> Possible:
        """True, false or unknown."""
        result = TRUE
        for (term, frame), wanted in conditions:
            if wanted is None:
                why = f"the code at {term.place} may run any number of times"
                test = Possible.unknown(why, term.origin)
            elif term.kind == "return":
                test = self.holds(self.conditions(At(term, frame), with_callers=False))
            else:
                test = self.truth(self.value(term, frame))
            test = test._replace(options=tuple(each == wanted for each in test.options))
            if test.options == (False,) and not test.assumed:
                return test
            if result.options == (True,) or (test.options == (False,) and not result.options):
                result = test.assuming(result.assumed)
        return result

    def may_run(self, at: At) -> bool:
        return self.holds(self.conditions(at)).options != (False,)

    def settled(self, value: Value, changes: list[Change], birth: At, read: At | None) -> Value:
        """What something holds when it is read, or in the end, after the changes that precede."""
        if not changes:
            return value
        given = set(self.conditions(birth))
        here = set(self.conditions(read)) - given if read else set()
        repeats = any(each.wanted is None for each in here)
        home, now = _moment(birth)[0], read and _moment(read)
        in_order = sorted(changes, key=lambda one: (_moment(one.at)[0] != home, _moment(one.at)))
        for change in in_order:
            start, offsets = _moment(change.at)
            is_comparable = now and start == now[0]
            is_later = now and is_comparable and offsets >= now[1]
            conditions = [each for each in self.conditions(change.at) if each not in given]
            may_swap = False
            if read and is_comparable:
                first, second = (read, change.at) if is_later else (change.at, read)
                may_swap = self._may_be_overtaken(first, second)
            if is_later and not (repeats or may_swap):
                continue
            if may_swap:
                conditions.append(Condition(change.at, None))
            elif is_comparable and not is_later:
                conditions = [each for each in conditions if each not in here]
            elif is_later or (now and start != home and not start.endswith(" init")):
                conditions.append(Condition(change.at, None))
            if (test := self.holds(conditions)).options != (False,) or test.assumed:
                value = chosen(test, change.make(value), value)
        return value

    def _may_be_overtaken(self, first: At, second: At) -> bool:
        """`first` is written earlier, but in a task that `second` does not wait for."""
        tasks = list(self._tasks(second))
        # In `task().then(callback)`, the callback waits for all that is before its dot.
        awaited = [each.parts[0] for each in tasks if each.parts[0].name in ("then", "finally")]
        return any(
            task not in tasks and not any(each in awaited for each in task.above)
            for task in self._tasks(first)
        )

    def _tasks(self, at: At) -> Iterator[Term]:
        """The calls on the way to a term that return before it runs, and are not awaited."""
        term, frame = at
        while frame:
            function, call = frame.function, frame.call or frame.function.parent
            before = term.file.data[function.node.start_byte : term.node.end_byte]
            awaits = b"await" in before and re.search(rb"\bawait\b", before)
            is_put_off = awaits or self.passed_to(function) == "soon"
            holder = call.node.parent
            is_awaited = holder and holder.type == "await_expression"
            if is_put_off and call.kind == "call" and not is_awaited:
                yield call
            term, frame = (call, frame.caller) if frame.call else (function, frame.outer)


def unseen_run(function: Term | None) -> Frame | None:
    return Frame(function, None, None, unseen_run(function.function)) if function else None


def run_of(function: Term | None, frame: Frame | None) -> Frame | None:
    """The run of an enclosing function, as seen from `frame`."""
    while frame and frame.function is not function:
        frame = frame.outer
    return frame or unseen_run(function)


def _moment(at: At) -> tuple[str, tuple[int, ...]]:
    """Where its chain of calls starts, and the offset of each link. A term acts as it ends."""
    (term, frame), offset = at, at.term.node.end_byte
    if frame is None:
        return term.file.path, (offset,)
    if frame.call is None and frame.function.name in ("main", "init"):
        return f"{term.file.path} {frame.function.name}", (offset,)
    link = At(frame.call, frame.caller) if frame.call else At(frame.function, frame.outer)
    start, offsets = _moment(link)
    return start, (*offsets[:-1], offsets[-1] - 1, offset)


def _name_of(function: Term) -> str:
    parent = function.parent
    if function.name or parent.kind == "pair":
        return function.name or parent.name
    target = parent.parts[0] if parent.kind in ("bind", "assign") else function
    return target.parts[0].name if target.kind == "list" and target.parts else target.name


def _is(value: Value, function: Term) -> bool:
    return isinstance(value, Closure) and value.function is function


def _may_be(value: Value, use: Term) -> bool:
    return use.kind == "member" and isinstance(value, Possible) and is_unknown(value)


def _is_method(function: Term) -> bool:
    return function.kind == "method" or function.parent.kind in ("list", "record", "pair")


def _is_exported(use: Term) -> bool:
    holder = next(each for each in use.above if each.kind not in ("pair", "record"))
    is_assigned = holder.kind == "assign" and "exports" in holder.parts[0].source
    return holder.kind == "export" or is_assigned
