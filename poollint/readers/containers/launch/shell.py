"""Follows a shell script's statements. Nothing is run, and an undecided branch leaves holes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING

from poollint.model.text import Text
from poollint.readers.containers.launch.conditions import holds, negated
from poollint.readers.containers.launch.launcher import Launcher, Step
from poollint.readers.containers.launch.state import End, State
from poollint.readers.containers.launch.syntax import CannotFollowError, Script, words_under
from poollint.readers.containers.launch.words import array, hole

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_TURNS = 32
_BLOCKS = ("program", "compound_statement", "do_group", "variable_assignments", "else_clause")


class Shell:
    def __init__(self, launcher: Launcher, text: Text) -> None:
        self._launcher = launcher
        self._script = Script(text)

    def run(self, state: State) -> State:
        return self._statement(self._script.root, state)

    def _statement(self, node: Node, state: State) -> State:
        if state.end:
            return state
        with self._launcher.step():
            if node.type == "ERROR":
                raise CannotFollowError("the entry script does not parse")
            if node.type in _BLOCKS:
                return self._block(node.children, state)
            follow = _STATEMENTS.get(node.type)
            return follow(self, node, state) if follow else state

    def _block(self, nodes: Iterable[Node], state: State) -> State:
        for node in nodes:
            after = node.next_sibling
            if node.is_named and after and after.type == "&":
                step = partial(self._statement, node)
                state = self._launcher.apart(step, state, background=True)
            elif node.is_named:
                state = self._statement(node, state)
        return state

    def _step(self, *nodes: Node) -> Step:
        return lambda state: self._block(nodes, state)

    def _command(self, node: Node, state: State) -> State:
        names = (*node.children_by_field_name("name"), *node.children_by_field_name("argument"))
        argv = self._fields(names, state)
        own = dict(self._assigned(child, state) for child in node.children if _assigns(child))
        return self._launcher.start(argv, state, own)

    def _fields(self, nodes: Iterable[Node], state: State) -> list[Text]:
        expander = self._launcher.expander(state)
        words = (word for node in nodes for word in expander.fields(self._text(node)))
        return list(map(self._launcher.paid, words))

    def _text(self, node: Node) -> Text:
        return self._launcher.paid(self._script.text(node))

    def _assigned(self, node: Node, state: State) -> tuple[str, Text]:
        name, sign, *value = node.children
        variable, raw = self._script.source(name), self._text(value[0] if value else sign)
        expander, appends = self._launcher.expander(state), sign.type == "+="
        if name.type == "subscript":
            variable = variable.partition("[")[0]
            return f"{variable}[@]", hole(f"the entry script builds {variable} in steps", raw)
        if value and value[0].type == "array":
            state.assign(variable, hole(f"{variable} is an array", raw))
            before = state.variables.get(f"{variable}[@]") if appends else None
            listed = (node for node in value[0].named_children if node.type != "comment")
            words = self._fields(listed, state)
            return f"{variable}[@]", array([before, *words] if before else words, raw)
        if appends:
            raw = raw.with_value(f"${{{variable}}}{raw.value if value else ''}")
        return variable, expander.word(raw) if value or appends else raw.with_value("")

    def _assignment(self, node: Node, state: State) -> State:
        state.assign(*self._assigned(node, state))
        return state

    def _declaration(self, node: Node, state: State) -> State:
        export = node.children[0].type == "export" or " -x" in self._script.source(node)
        for child in node.named_children:
            if _assigns(child):
                state.assign(*self._assigned(child, state), export=export)
            elif export and child.type == "variable_name":
                state.exported.add(self._script.source(child))
            elif export:
                self._launcher.export(self._fields([child], state), state)
        return state

    def _unset(self, node: Node, state: State) -> State:
        for child in node.named_children:
            state.variables.pop(self._script.source(child), None)
        return state

    def _function(self, node: Node, state: State) -> State:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            self._launcher.functions[self._script.source(name)] = self._step(body)
        return state

    def _redirected(self, node: Node, state: State) -> State:
        return self._block(node.children_by_field_name("body"), state)

    def _subshell(self, node: Node, state: State) -> State:
        return self._launcher.apart(self._step(*node.named_children), state)

    def _pipeline(self, node: Node, state: State) -> State:
        # The first program is the one that matters: the rest filter its output.
        return self._launcher.apart(self._step(*node.named_children[:1]), state)

    def _negated(self, node: Node, state: State) -> State:
        state = self._block(node.named_children, state)
        state.succeeded = negated(state.succeeded)
        return state

    def _test(self, node: Node, state: State) -> State:
        expander = self._launcher.expander(state, testing=True)
        words = [expander.word(self._text(word)) for word in words_under(node)][1:-1]
        state.succeeded = holds(
            [word.value for word in words],
            lambda path: self._launcher.exists(path, state),
            globs=node.children[0].type == "[[",
        )
        state.doubt = next((word.assumed for word in words if word.assumed), "")
        return state

    def _list(self, node: Node, state: State) -> State:
        left, *_, right = node.named_children
        state = self._statement(left, state)
        both = any(child.type == "&&" for child in node.children)
        arms = (self._step(right), _unchanged)
        return self._branch(state, *(arms if both else arms[::-1]))

    def _if(self, node: Node, state: State) -> State:
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        return self._clauses([node, *clauses], state)

    def _clauses(self, clauses: list[Node], state: State) -> State:
        if not clauses or clauses[0].type == "else_clause":
            return self._block(clauses, state)
        parts = [part for part in clauses[0].children if not part.type.endswith("_clause")]
        then = next((at for at, part in enumerate(parts) if part.type == "then"), 0)
        state = self._launcher.asking(self._step(*parts[:then]), state)
        return self._branch(
            state, self._step(*parts[then:]), lambda other: self._clauses(clauses[1:], other)
        )

    def _case(self, node: Node, state: State) -> State:
        expander = self._launcher.expander(state, testing=True)
        subject = expander.word(self._text(node.named_children[0]))
        return self._items([n for n in node.children if n.type == "case_item"], subject, state)

    def _items(self, items: list[Node], subject: Text, state: State) -> State:
        if not items:
            return state
        values = items[0].children_by_field_name("value")
        patterns = [word.value for word in self._fields(values, state)]
        matches = any(fnmatchcase(subject.value, pattern) for pattern in patterns)
        state.succeeded = matches if subject.complete or "*" in patterns else None
        state.doubt = subject.assumed
        body = self._step(*(child for child in items[0].children if child not in values))
        return self._branch(state, body, lambda other: self._items(items[1:], subject, other))

    def _while(self, node: Node, state: State) -> State:
        condition = self._step(*node.children_by_field_name("condition"))
        body = self._step(*node.children_by_field_name("body"))
        for _ in range(_MAX_TURNS):
            arguments = len(state.arguments)
            state = self._launcher.asking(condition, state)
            if node.children[0].type == "until":
                state.succeeded = negated(state.succeeded)
            state = self._branch(state, partial(_turn, body), _unchanged)
            # A loop that does not work through its arguments waits or retries: once shows it all.
            if state.end or len(state.arguments) >= arguments:
                break
        return _after_loop(state)

    def _for(self, node: Node, state: State) -> State:
        body = self._step(*node.children_by_field_name("body"))
        variable = node.child_by_field_name("variable")
        listed = node.children_by_field_name("value")
        for value in self._fields(listed, state) if listed else state.arguments[1:]:
            if variable and not state.end:
                state.assign(self._script.source(variable), value)
                state.succeeded, state.doubt = (
                    (value.complete and "*" not in value.value) or None,
                    "",
                )
                state = self._branch(state, partial(_turn, body), _unchanged)
        return _after_loop(state)

    def _counted(self, node: Node, state: State) -> State:
        state.succeeded = None
        body = self._step(*node.children_by_field_name("body"))
        return _after_loop(self._branch(state, partial(_turn, body), _unchanged))

    def _branch(self, state: State, then: Step, otherwise: Step) -> State:
        if state.end:
            return state
        with self._launcher.step():
            if state.succeeded is None:
                ways = [then(state.copy()), otherwise(state)]
                return self._launcher.rejoin(ways)
            taken, other = (then, otherwise) if state.succeeded else (otherwise, then)
            outer, doubt = state.assumed, state.doubt
            way = state.copy()
            way.assumed = outer or doubt
            way = taken(way)
            # A pod that is deployed does start, so whatever its guard looks for is there.
            if way.end is End.FAILURE and doubt:
                return other(state)
            way.assumed = way.assumed if way.end else outer
            return way


def _assigns(node: Node) -> bool:
    return node.type == "variable_assignment" and node.child_count > 1


def _unchanged(state: State) -> State:
    return state


def _turn(body: Step, state: State) -> State:
    state = body(state)
    state.end = None if state.end is End.CONTINUE else state.end
    return state


def _after_loop(state: State) -> State:
    state.end = None if state.end is End.BREAK else state.end
    state.succeeded, state.doubt = True, ""
    return state


_STATEMENTS: dict[str, Callable[[Shell, Node, State], State]] = {
    "command": Shell._command,
    "variable_assignment": Shell._assignment,
    "declaration_command": Shell._declaration,
    "unset_command": Shell._unset,
    "function_definition": Shell._function,
    "redirected_statement": Shell._redirected,
    "subshell": Shell._subshell,
    "pipeline": Shell._pipeline,
    "negated_command": Shell._negated,
    "test_command": Shell._test,
    "list": Shell._list,
    "if_statement": Shell._if,
    "case_statement": Shell._case,
    "while_statement": Shell._while,
    "for_statement": Shell._for,
    "c_style_for_statement": Shell._counted,
}
