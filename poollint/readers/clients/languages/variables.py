"""What a name or a field holds: its declaration, its changes, and who else can reach it."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from posixpath import dirname

from poollint.evaluation.values import Possible
from poollint.readers.clients.languages.flow import (
    IF_NULL,
    MAX_SEARCHED,
    OR,
    Change,
    Flow,
    run_of,
    unseen_run,
)
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.terms import File, Term
from poollint.readers.clients.languages.values import (
    BY_ADDRESS,
    NULL,
    At,
    Closure,
    Frame,
    Leaks,
    Made,
    Outside,
    Value,
    alternatives,
    assuming,
    is_unknown,
    unfollowed,
)

_WHOLE: Leaks = frozenset({()})
_MAX_HANDOVERS = 4  # that are followed; a context or a logger is handed through a whole program


class Variables(Flow):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._declared_by_scope = cache(self._find_declared)
        self._uses_by_scope = cache(self._find_uses)
        self._targets: dict[Term, list[Term]] = {}  # the uses that give a variable a value
        self._leaks: dict[Term, Leaks] = {}
        self._handovers = 0

    @abstractmethod
    def bound(self, target: Term, frame: Frame | None) -> Value:
        """What a declaration, a parameter or an assignment gives to one of its names."""

    @abstractmethod
    def combine(self, term: Term, sign: str, left: Value, frame: Frame | None) -> Value: ...

    def declared_in(self, scope: Term, name: str) -> list[Term]:
        return [*self._declared_by_scope(scope.file, name).get(scope, ())]

    def _find_declared(self, file: File, name: str) -> dict[Term, list[Term]]:
        """Once for each name, which generated code can use thousands of times in a file."""
        by_scope: dict[Term, list[Term]] = {}
        for each in filter(self._declares, file.named.get(name, ())):
            own = each.scope
            if self.table.assigning_declares:  # it lasts to the end of its method or file
                own = next((t for t in each.above if t.kind == "function" and t.name), file.root)
            by_scope.setdefault(own, []).append(each)
        return by_scope

    def _declares(self, term: Term) -> bool:
        if term.kind in ("function", "class"):
            return term.parent.kind != "record"
        binder = term.binder if term.kind == "name" else None
        return bool(binder and (binder.kind != "assign" or self.table.assigning_declares))

    def declarations(self, use: Term) -> list[Term]:
        for scope in use.above:
            found = self.declared_in(scope, use.name)
            is_block = found and scope.kind in ("block", "if")
            if is_block and self.is_go and scope.function is use.function:
                # In `x := x + 1` the second x is an outer one.
                ends = {each: (each.binder or each).node.end_byte for each in found}
                is_top = scope is use.file.root
                found = [each for each in found if is_top or ends[each] <= use.node.start_byte]
            if found and (scope.kind != "class" or self.table.declares):
                return found
        files = map(self.program.file, self.program.neighbours(use.name, use.file.path))
        found = [each for file in files for each in self.declared_in(file.root, use.name)]
        return [each for each in found if not (each.binder and each.binder.kind == "import")]

    def variable(self, declared: list[Term], read: At) -> Value:
        first = declared[0]
        home = run_of(first.function, read.frame)
        if first.kind != "name":  # of overloads, there is no telling which is meant
            whole = [each for each in declared if each.parts[1].kind != "absent"]
            return Closure(whole[0], home) if len(whole) == 1 else unfollowed(read.term.origin)
        if any(each.file is not first.file for each in declared):
            return unfollowed(read.term.origin)
        is_first_a_change = first.binder and first.binder.kind == "assign"
        value = NULL if is_first_a_change else self.bound(first, home)
        if first not in self._targets:
            uses = self._uses(first, r"\s*(?:[-+*,]|:?=[^=]|\?\?=|\|\|=)")
            self._targets[first] = [each for each in uses if each.binder]
        changes = [
            Change(At(target.binder, frame), partial(self._assigned, target, frame))
            for target in self._targets[first]
            if target.binder and (target is not first or is_first_a_change)
            for frame in self._runs_near(target, read.frame)
            if run_of(first.function, frame) == home and not self.receiver_of(target, frame)
        ]
        birth = At(first.file.root if is_first_a_change else first, home)
        value = self.settled(value, changes, birth, read)
        is_exposed = isinstance(value, Made | Possible if self.table.has_pointers else Made)
        return self.leaked(value, self.leaks(first), read.term) if is_exposed else value

    def _runs_near(self, term: Term, *frames: Frame | None) -> list[Frame | None]:
        """The runs of its function, counting one that is in hand."""
        near: list[Frame | None] = []
        for frame in frames:
            while frame and frame.function is not term.function:
                frame = frame.caller or frame.outer
            near += [frame] if frame else []
        declared = self.declarations(term) if term.kind == "name" else []
        if near and (self._declares(term) or (declared and declared[0].function is term.function)):
            return near[:1]  # a local variable belongs to one run
        return list(dict.fromkeys(near + self.runs(term.function)))

    def _assigned(self, target: Term, frame: Frame | None, old: Value) -> Value:
        binder = target.binder
        assert binder
        if binder.name in ("", "=") or binder.kind != "assign":
            return self.bound(target, frame)
        sign = binder.name if binder.name in IF_NULL + OR else binder.name.removesuffix("=")
        return self.combine(binder, sign, old, frame)

    def _uses(self, declared: Term, followed_by: str) -> Iterator[Term]:
        name, scope = declared.name, declared.scope
        files: list[File] = [declared.file]
        if scope is declared.file.root and self.is_go:
            own = declared.file.path
            paths = self.program.matching(re.escape(name) + followed_by, name)
            beside = (path for path in paths if path != own and dirname(path) == dirname(own))
            files += map(self.program.file, beside)
        for file in files:
            for use, meant in self._uses_by_scope(file, name).get(scope, ()):
                if not meant or declared in meant:
                    yield use

    def _find_uses(self, file: File, name: str) -> dict[Term, list[tuple[Term, list[Term]]]]:
        """Each with the declarations that it may mean; with none if it is one itself."""
        found: dict[Term, list[tuple[Term, list[Term]]]] = {}
        for use in (each for each in file.named.get(name, ()) if each.kind == "name"):
            is_new = self._declares(use) and not self.table.assigning_declares
            meant = [] if is_new else self.declarations(use)
            for scope in {each.scope for each in ([use] if is_new else meant)}:
                found.setdefault(scope, []).append((use, meant))
        return found

    def receiver_of(self, term: Term, frame: Frame | None) -> Value | None:
        """The object that a bare name belongs to, inside Kotlin's `x.apply { }`."""
        function = term.function
        if function and frame and function.parent.kind == "call":
            callee = function.parent.parts[0]
            if callee.kind == "member" and callee.name in ("apply", "run"):
                return self.value(callee.parts[0], frame.outer)
        return None

    def changes_to(self, made: Made, name: str, read: At | None) -> list[Change]:
        """Assignments to a field, and calls of a library's setter, that may be this object's."""
        is_setter = re.match("(?:[sS]et|add)[A-Z]", name)
        after = r"\(" if is_setter else r"""["'\]]*\s*(?:[-+*|?]*=[^=>]|\+\+|--|, *\w+ = )"""
        before = "" if self.table.declares else r"""[."']"""
        paths = self.program.matching(before + re.escape(name) + after, name)
        if len(paths) > MAX_SEARCHED:
            return [Change(made.at, lambda old: assuming(old, f"no other code sets {name}"))]
        found: list[Change] = []
        for file in map(self.program.file, paths):
            keyed = [each for each in file.kinds["index"] if each.parts[1].source[1:-1] == name]
            for target in (*file.named.get(name, ()), *keyed):
                is_change = target.parent.kind == "call" if is_setter else target.binder
                if is_change and target.kind != "pair":
                    found += self._changes_by(target, made, read)
        return found

    def _changes_by(self, target: Term, made: Made, read: At | None) -> Iterator[Change]:
        if target.kind == "name" and not self.table.declares:
            return
        for frame in self._runs_near(target, made.at.frame, read.frame if read else None):
            owner = self.value(target.parts[0], frame) if target.parts else None
            if target.kind == "name":
                is_free = not self.declarations(target)
                owner = self.receiver_of(target, frame) or (Outside("") if is_free else NULL)
            owners = alternatives(owner or NULL)
            at = At(target.binder or target.parent, frame)
            make = partial(self._assigned, target, frame)
            make = make if target.binder else partial(self.last_argument, target.parent, frame)
            if owners and all(each == made for each in owners):
                yield Change(at, make)
            elif made in owners or any(_may_be_any(each, not target.binder) for each in owners):
                yield Change(at, partial(self._perhaps, make, made, target.place))

    def last_argument(self, call: Term, frame: Frame | None, _: Value) -> Value:
        """What a setter leaves, whatever was there."""
        return self.value(call.parts[-1], frame)

    def _perhaps(self, make: partial[Value], made: Made, place: str, old: Value) -> Value:
        """A pool's own setter is likely to be for this pool; a common field's name is not."""
        if made.at.term.kind == "call":
            return assuming(make(old), f"the setting at {place} is for this pool")
        return assuming(old, f"the assignment at {place} is to another object")

    def leaks(self, declared: Term) -> Leaks:
        """The paths within a variable that are handed to code which is not read."""
        if declared not in self._leaks:
            if self._handovers >= _MAX_HANDOVERS:
                return _WHOLE
            self._leaks[declared] = frozenset()
            self._handovers += 1
            uses = list(self._uses(declared, ""))
            if declared.scope is declared.file.root and not self.is_go:
                name = re.escape(declared.name)
                pattern = rf"(?:assign|merge\w*|extend)\({name}\b|\b{name}\[.*\] *=[^=]"
                paths = self.program.matching(pattern, declared.name)
                others = (path for path in paths if path != declared.file.path)
                uses += self.program.named_in(others, declared.name)
            self._leaks[declared] = frozenset(path for use in uses for path in self._leaks_at(use))
            self._handovers -= 1
        return self._leaks[declared]

    def is_handed_on(self, term: Term) -> bool:
        return () in self._leaks_at(term)

    def _leaks_at(self, term: Term) -> Iterator[tuple[str, ...]]:
        path: tuple[str, ...] = ()
        while (parent := term.parent).kind == "member" or _is_address_of(parent):
            term, path = parent, (*path, parent.name)
        inner: Leaks = frozenset()
        if parent.name == "delete":
            return iter([path[:-1]])
        if parent.kind in ("pair", "record", "list") and not term.binder:
            return iter([path] * self.is_handed_on(parent))
        if parent.kind == "index" and parent.binder and parent.parts[1].kind != "string":
            inner = _WHOLE if term is parent.parts[0] else inner
        elif parent.kind == "bind" and term is parent.parts[1]:
            alias = (parent.parts[0].parts or parent.parts)[0]
            inner = self.leaks(alias) if alias.kind == "name" else inner
        elif parent.kind == "call":
            inner = self._leaks_through(parent, parent.parts.index(term) - 1)
            path = path[:-1] if term is parent.parts[0] else path
        return (path + each for each in (*inner, *[(BY_ADDRESS,)] * (BY_ADDRESS in path[-1:])))

    def _leaks_through(self, call: Term, position: int) -> Leaks:
        frame = unseen_run(call.function)
        callee = self.value(call.parts[0], frame)
        if isinstance(callee, Closure):
            return self._leaks_in(callee.function, position)
        if self.is_go and position < 0 and (methods := self._methods_named(call.parts[0].name)):
            return frozenset(path for each in methods for path in self._leaks_in(each, position))
        name = self.callee(call, frame)
        is_source = name == "Object.assign" and position > 0
        is_safe = position < 0 or is_source or self.table.meaning(name) or self.table.maker(name)
        return frozenset() if is_safe else _WHOLE

    def _leaks_in(self, function: Term, position: int) -> Leaks:
        """Through a parameter, or at a position below 0 the receiver."""
        parts = function.parts
        taken = parts[2:3] and parts[2].parts if position < 0 else parts[0].parts[position:]
        names = [each.parts[0] if each.kind == "default" else each for each in taken[:1]]
        return frozenset(p for each in names if each.kind == "name" for p in self.leaks(each))

    def _methods_named(self, name: str) -> list[Term]:
        """Any of them may be meant, where the receiver's type cannot be told."""
        paths = self.program.matching(rf"func \([^)]*\) {re.escape(name)}\(", name)
        found = self.program.named_in(paths[:MAX_SEARCHED], name)
        return [each for each in found if each.kind == "method"]

    def leaked(self, value: Value, leaks: Leaks, term: Term) -> Value:
        if isinstance(value, Made):
            if self.is_go and not (value.is_pointer or value.at.term.kind == "call"):
                leaks = frozenset(path for path in leaks if BY_ADDRESS in path)
            return replace(value, leaks=value.leaks | leaks)
        is_addressed = any(path[:1] == (BY_ADDRESS,) for path in leaks)
        return unfollowed(term.origin) if is_addressed else value


def _is_address_of(term: Term) -> bool:
    return term.kind == "unary" and term.name == BY_ADDRESS


def _may_be_any(value: Value, has_setter: bool) -> bool:
    if has_setter:  # a struct has the methods of a pool that it embeds
        return not (isinstance(value, Made) and value.at.term.kind == "call")
    return is_unknown(value) and (not isinstance(value, Outside) or value.name[-1:] in (")", ""))
