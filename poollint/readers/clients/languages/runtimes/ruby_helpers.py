"""The application's own modules, which Rails' settings files may call."""

import re

from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.terms import Term
from poollint.readers.clients.languages.values import Closure, Frame, Module, Value, unfollowed
from poollint.readers.containers.container import Env

_DEFINITION = rb"(?m)^[ \t]*(?:module|class) +(?:\w+::)*(\w+)"


class WithHelpers(Process):
    def __init__(self, source: Program, env: Env) -> None:
        super().__init__(Program(source.tree, source.table), env)
        self._source = source

    def _value(self, term: Term, frame: Frame | None) -> Value:
        if term.kind == "yield":
            return self._yielded(term, frame)
        found = super()._value(term, frame)
        if isinstance(found, Closure) and found.function.name and not term.is_called:
            return self.invoke(found) if term.kind == "name" else found  # it needs no parentheses
        return found

    def _yielded(self, term: Term, frame: Frame | None) -> Value:
        while frame and not frame.function.name:
            frame = frame.outer
        if frame and frame.call and not term.node.named_children:
            block = self.value(frame.call.parts[-1], frame.caller)
            if isinstance(block, Closure) and not block.function.name:
                return self.invoke(block)
        return unfollowed(term.origin)

    def _outside(self, name: str, term: Term) -> Value:
        """A module is followed if one file defines it, and it is that file's innermost."""
        known = " ".join([*self.constants, *self.table.calls])
        if re.fullmatch(r"[A-Z][\w.]*", name) and not re.search(rf"\b{re.escape(name)}\b", known):
            spelt = name.rpartition(".")[2]
            paths = self._source.matching(rf"(?:module|class) +(?:\w+::)*{spelt}\b")
            if len(paths) == 1:
                defined = re.findall(_DEFINITION, self._source.data(paths[0]))
                if defined[-1:] == [spelt.encode()]:
                    return Module(tuple(paths))
        return super()._outside(name, term)
