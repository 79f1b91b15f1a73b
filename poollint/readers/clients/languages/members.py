"""The fields of objects, and what modules export."""

import re
from abc import abstractmethod

from poollint.evaluation.values import Possible
from poollint.model.origin import Origin
from poollint.readers.clients.languages.flow import unseen_run
from poollint.readers.clients.languages.resolver import ENV, Resolver
from poollint.readers.clients.languages.terms import Term
from poollint.readers.clients.languages.values import (
    BY_ADDRESS,
    NULL,
    At,
    Closure,
    Either,
    Frame,
    Made,
    Module,
    Outside,
    Value,
    assuming,
    chosen,
    is_null,
    is_unknown,
    unfollowed,
)


class Members(Resolver):
    @abstractmethod
    def by_convention(self, name: str, origin: Origin) -> Possible:
        """A field of something unknown, which a settings library may have filled."""

    def module(self, name: str, term: Term) -> Value:
        paths = self.program.imported(name, term.file.path)
        if not paths:
            return Outside(self.program.outside_name(name))
        exports = None if self.is_go else self._exported(paths[0], "module.exports")
        return exports or Module(tuple(paths))

    def _exported(self, path: str, spelt: str) -> Value | None:
        if spelt.encode() not in self.program.data(path):
            return None
        file = self.program.file(path)
        found = [each for each in file.kinds["assign"] if each.parts[0].source.endswith(spelt)]
        if found and (len(found) > 1 or found[0].scope is not file.root):
            return unfollowed(found[0].origin)
        return self.value(found[0].parts[1], None) if found else None

    def _in_module(self, module: Module, name: str, read: At) -> Value | None:
        for path in module.paths:
            data = self.program.data(path)
            if name.encode() not in data and b"export *" not in data:
                continue
            file = self.program.file(path)
            for export in file.kinds["export"]:
                if name == "default" and re.match(r"export\s+default", export.source):
                    return self.value(export.parts[0], None)
                pairs = (each for each in export.parts[1:] if each.parts)
                pair = next((each for each in pairs if each.parts[0].name == name), None)
                if export.name and (pair or re.match(r"export\s*\*\s*from", export.source)):
                    self._steps.take()
                    source, wanted = self.module(export.name, export), pair.name if pair else name
                    found = isinstance(source, Module) and self._in_module(source, wanted, read)
                    if found:
                        return found
                    if pair:
                        return self.member(source, wanted, read)
                elif pair:
                    name = pair.name
            if declared := self.declared_in(file.root, name):
                return self.variable(declared, read)
            if exported := self._exported(path, f"exports.{name}"):
                return exported
        return None

    def member(self, owner: Value, name: str, read: At, *, is_final: bool = False) -> Value:
        """`is_final` asks for what it comes to hold, and not what it holds when `read` runs."""
        origin = read.term.origin
        if isinstance(owner, Either):
            sides = [each for each in owner[1:] if not is_null(each)]
            found = [self.member(each, name, read, is_final=is_final) for each in sides]
            return chosen(owner.test, found[0], found[-1])
        if isinstance(owner, Made):
            return self._field(owner, name, read, is_final)
        if isinstance(owner, Module):
            return self._in_module(owner, name, read) or unfollowed(origin)
        if isinstance(owner, Closure) and owner.function.kind == "class":
            statics = Made(At(owner.function, unseen_run(owner.function)))
            return self._field(statics, name, read, is_final)
        if isinstance(owner, Closure):
            return owner if name == "default" else unfollowed(origin)
        is_called = read.term.is_called
        if owner == ENV and not is_called:
            return self.environment(name, origin)
        if self.table.meaning(f".{name}") == "same" and not is_called:
            return owner
        if isinstance(owner, Outside):
            if name == "default":
                return owner
            inner = self._outside(f"{owner.name}.{name}", read.term)
            is_setting = name.isupper() and "(" in owner.name and isinstance(inner, Outside)
            return self.by_convention(name, origin) if is_setting and not is_called else inner
        if is_called or not is_unknown(owner):
            return owner if is_null(owner) and not is_called else unfollowed(origin)
        return self.by_convention(name, origin)

    def _field(self, made: Made, name: str, read: At, is_final: bool) -> Value:
        if self.table.meaning(f".{name}") == "same" and made.at.term.kind == "call":
            return made
        if self.is_go and (method := self._method(made, name)):
            return method
        value = self._initial(made, name, read)
        if isinstance(value, Closure):
            return value
        changes = self.changes_to(made, name, None if is_final else read)
        value = self.settled(value, changes, made.at, None if is_final else read)
        paths = (path[path[:1] == (BY_ADDRESS,) :] for path in made.leaks)
        leaks = frozenset(path[1:] for path in paths if path[:1] == (name,))
        if made.leaks & {(), (BY_ADDRESS,)}:
            if self.is_go and made.at.term.kind != "call" and not isinstance(value, Made):
                guess = self.by_convention(name, read.term.origin)
                value = guess if guess.options or is_null(value) else value
            elif is_null(value) and made.at.term.kind != "call":
                value = unfollowed(read.term.origin)
            why = f"the code that {made.at.term.file.path} calls leaves {name} alone"
            value = assuming(value, why)
            leaks |= {(), (BY_ADDRESS,)} if isinstance(value, Made) else set()
        return assuming(self.leaked(value, leaks, read.term), made.assumed)

    def _method(self, made: Made, name: str) -> Closure | None:
        pattern = rf"func \(\w* ?\*?{re.escape(made.type)}\) {re.escape(name)}\("
        paths = self.program.matching(pattern, name) if made.type else ()
        methods = [each for each in self.program.named_in(paths, name) if each.kind == "method"]
        found = [each for each in methods if each.parts[3].name == made.type]
        return Closure(found[0], None) if len(found) == 1 else None

    def _initial(self, made: Made, name: str, read: At) -> Value:
        term, frame = made.at
        if made.copy_of:
            # The copy is made once the right side has run, and what that calls has set its fields.
            binder = term.binder
            copied = At(binder, frame) if binder and binder.kind in ("bind", "assign") else made.at
            return self._field(made.copy_of, name, copied, False)
        if term.kind == "class":
            return self._of_class(term, frame, name, read)
        if term.kind == "call":  # C# sets fields in a record after the arguments
            is_called = read.term.kind == "member" and read.term.parent.kind == "call"
            last = term.parts[-1]
            if last.node.type == "initializer_expression":
                return self._initial(Made(At(last, frame)), name, read)
            return unfollowed(term.origin) if is_called else NULL
        if term.kind == "spread":
            return self._of_rest(made.at, name)
        if term.kind == "list":
            return unfollowed(term.origin)
        found: Value = NULL
        for item in term.parts[1:] if term.kind == "record" else ():
            if item.kind == "spread":
                spread = self.member(self.value(item.parts[0], frame), name, At(item, frame))
                is_hidden = is_unknown(spread) and not is_null(found)
                why = f"what {item.file.path} spreads over it has no {name}"
                found = assuming(found, why) if is_hidden else self.or_else(spread, found)
            elif item.name == name:
                found = self.value(item, frame)
            elif not item.name or (self.is_go and item.kind != "pair"):
                found = unfollowed(item.origin)
        return found

    def _of_rest(self, rest: At, name: str) -> Value:
        """In `const { taken, ...rest } = whole`, the rest has each field that is not taken."""
        pattern = rest.term.parent
        items = (each for each in pattern.parts[1:] if each is not rest.term)
        taken = {(each.parts[0] if each.kind == "default" else each).name for each in items}
        if "" in taken:
            return unfollowed(rest.term.origin)
        return NULL if name in taken else self.member(self._bound(pattern, rest.frame), name, rest)

    def _of_class(self, term: Term, frame: Frame | None, name: str, read: At) -> Value:
        for inner in (term, *(each for each in term.parts[1].parts if each.kind == "class")):
            if declared := self.declared_in(inner, name):
                reader = inner.parts[1] if declared[0].kind == "name" else term
                return self.variable(declared, At(reader, frame))
        for constructor in self.declared_in(term, "constructor") if frame else ():
            for parameter in self.declared_in(constructor, name):
                if frame and re.match("private|public|protected|readonly", parameter.parent.source):
                    run = Frame(constructor, frame.call, frame.caller, frame)
                    return self.bound(parameter, run)
        is_derived = len(term.parts) > 2 and term.parts[2].kind != "absent"
        return unfollowed(read.term.origin) if is_derived or self.table.declares else NULL
