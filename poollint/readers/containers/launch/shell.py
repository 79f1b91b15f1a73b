"""Follows a shell script's statements. Nothing is run, and an undecided branch leaves holes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial

from tree_sitter import Node

from poollint.evaluation.logic import negated
from poollint.evaluation.texts import assuming
from poollint.model.text import HOLE, Gap, Text
from poollint.readers.containers.launch.launcher import Launcher, Step
from poollint.readers.containers.launch.state import UNDECIDED, End, State, merged
from poollint.readers.containers.launch.syntax import CannotFollowError, Script, words_under
from poollint.readers.containers.launch.words import array, hole

_MAX_TURNS = 32
_BLOCKS = ("program", "compound_statement", "do_group", "variable_assignments", "else_clause")
_ARITHMETIC = ("compound_statement", "test_command")
_SETTERS = ("variable_assignment", "declaration_command", "unset_command")
# The builtins that change what is set, or which statement comes next.
_STEERS = re.compile(r"\.|source|eval|set|shift|break|continue|return|let|read|printf")


class Shell:
    def __init__(self, launcher: Launcher, text: Text) -> None:
        self._launcher = launcher
        self._script = Script(text)

    def run(self, state: State) -> State:
        return self._statement(self._script.root, state)

    def _statement(self, node: Node, state: State) -> State:
        if state.end:
            return state
        with self._launcher.steps.nested():
            if node.type == "ERROR":
                raise CannotFollowError("the entry script does not parse")
            if self._script.source(node).startswith("((") and node.type in _ARITHMETIC:
                return self._arithmetic(node, state)
            if node.type in _BLOCKS:
                return self._block(node.children, state)
            follow: Callable[[Node, State], State] | None = getattr(self, f"_on_{node.type}", None)
            if follow:
                return follow(node, state)
            if node.type != "comment":
                state.lose_sight(Gap("the entry script has a statement that is not followed"))
            return state

    def _arithmetic(self, node: Node, state: State) -> State:
        whole = self._text(node)
        value = self._launcher.expander(state).arithmetic(whole.with_value(whole.value[2:-2]))
        state.succeeded, state.doubt = value.value != "0" if value.complete else None, value.assumed
        return state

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

    def _on_command(self, node: Node, state: State) -> State:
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

    def _on_variable_assignment(self, node: Node, state: State) -> State:
        state.assign(*self._assigned(node, state))
        state.succeeded, state.doubt = True, ""
        runs = re.search(r"`|\$\((?!\()", self._script.source(node))
        return self._launcher.guessed(state) if runs else state

    def _on_declaration_command(self, node: Node, state: State) -> State:
        keyword, words = node.children[0].type, node.named_children
        options = [each for each in words if self._script.source(each).startswith(("-", "+"))]
        flags = set("".join(map(self._script.source, options)))
        export = keyword == "export" or "x" in flags
        is_local = keyword in ("local", "declare", "typeset") and "g" not in flags
        words = [each for each in words if each not in options and "f" not in flags]
        # Every value is worked out before the first is set.
        values = dict(self._assigned(each, state) for each in words if _assigns(each))
        names = [self._script.source(each) for each in words if each.type == "variable_name"]
        for name in (*names, *values) if is_local else ():
            state.make_local(name)
        for name, value in values.items():
            is_plain = "i" not in flags or value.value.isdecimal()
            is_plain = is_plain and not flags & {*"lu"}
            state.assign(name, value if is_plain else Text.unknown(UNDECIDED, value.origin))
        state.typed |= {*names, *values} if flags & {*"ilu"} else set()
        if export:
            change = state.exported.difference_update if flags & {*"n+"} else state.exported.update
            change(names, values)
            state.half_exported -= {*names, *values}
        elif "n" in flags:
            raise CannotFollowError("the entry script sets variables through other names")
        for each in words:
            if not _assigns(each) and each.type != "variable_name":
                self._launcher.export(self._fields([each], state), state)
        state.succeeded, state.doubt = True, ""
        return state

    def _on_unset_command(self, node: Node, state: State) -> State:
        names = [word.value for word in self._fields(node.named_children, state)]
        for name in names:
            if "-f" in names:
                self._launcher.functions.pop(name, None)
            elif HOLE in name:
                state.lose_sight(Gap("the entry script unsets variables that it computes"))
            elif state.lose_outer(name):
                state.assign(name, hole(f"a function unsets its caller's {name}", self._text(node)))
            else:
                state.variables.pop(name, None)
                state.exported.discard(name)
        state.succeeded, state.doubt = True, ""
        return state

    def _on_function_definition(self, node: Node, state: State) -> State:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            functions, step = self._launcher.functions, self._step(body)
            earlier = functions.get(key := self._script.source(name))
            # Functions are not kept for each way, so one that a branch replaces may be either.
            is_open = earlier and (self._launcher.undecided or state.assumed)
            functions[key] = partial(self._both, earlier, step) if earlier and is_open else step
        state.succeeded, state.doubt = True, ""
        return state

    def _on_redirected_statement(self, node: Node, state: State) -> State:
        return self._block(node.children_by_field_name("body"), state)

    def _on_subshell(self, node: Node, state: State) -> State:
        return self._launcher.apart(self._step(*node.named_children), state)

    def _on_pipeline(self, node: Node, state: State) -> State:
        # The first program is the one that matters: the rest filter its output.
        state = self._launcher.apart(self._step(*node.named_children[:1]), state)
        return self._launcher.guessed(state)

    def _on_negated_command(self, node: Node, state: State) -> State:
        state = self._block(node.named_children, state)
        state.succeeded = negated(state.succeeded)
        return state

    def _on_test_command(self, node: Node, state: State) -> State:
        expander = self._launcher.expander(state, testing=True)
        words = [expander.word(self._text(word)) for word in words_under(node)][1:-1]
        return self._launcher.tested(words, state, globs=node.children[0].type == "[[")

    def _on_list(self, node: Node, state: State) -> State:
        left, *_, right = node.named_children
        both = any(child.type == "&&" for child in node.children)
        # Programs are taken to succeed, unless what is set afterwards depends on it.
        if self._sets(right) and not (both and _leads_on(node)):
            state = self._launcher.asking(self._step(left), state)
        else:
            state = self._statement(left, state)
        arms = (self._step(right), _unchanged)
        return self._branch(state, *(arms if both else arms[::-1]))

    def _sets(self, node: Node) -> bool:
        if node.type == "command":
            name = next(map(self._script.source, node.children_by_field_name("name")), "")
            return bool(_STEERS.fullmatch(name)) or name in self._launcher.functions
        is_arithmetic = self._script.source(node).startswith("((")
        return node.type in _SETTERS or is_arithmetic or any(map(self._sets, node.named_children))

    def _on_if_statement(self, node: Node, state: State) -> State:
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        return self._clauses([node, *clauses], state)

    def _clauses(self, clauses: list[Node], state: State) -> State:
        if not clauses or clauses[0].type == "else_clause":
            state.succeeded = True
            return self._block(clauses, state)
        parts = [part for part in clauses[0].children if not part.type.endswith("_clause")]
        then = next((at for at, part in enumerate(parts) if part.type == "then"), 0)
        state = self._launcher.asking(self._step(*parts[:then]), state)
        return self._branch(
            state, self._step(*parts[then:]), lambda other: self._clauses(clauses[1:], other)
        )

    def _on_case_statement(self, node: Node, state: State) -> State:
        expander = self._launcher.expander(state, testing=True)
        subject = expander.word(self._text(node.named_children[0]))
        return self._items([n for n in node.children if n.type == "case_item"], subject, state)

    def _items(self, items: list[Node], subject: Text, state: State) -> State:
        if not items:
            return state
        values = items[0].children_by_field_name("value")
        patterns = [word.value for word in self._fields(values, state)]
        matches = any(fnmatchcase(subject.value, pattern) for pattern in patterns)
        is_plain = subject.complete and HOLE not in "".join(patterns)
        state.succeeded = matches if is_plain or "*" in patterns else None
        state.doubt = subject.assumed
        if items[0].children[-1].type in (";&", ";;&"):
            raise CannotFollowError("a case in the entry script falls through")
        body = self._step(*(child for child in items[0].children if child not in values))
        return self._branch(state, body, lambda other: self._items(items[1:], subject, other))

    def _on_while_statement(self, node: Node, state: State) -> State:
        condition = self._step(*node.children_by_field_name("condition"))

        def ask(state: State) -> State:
            state = self._launcher.asking(condition, state)
            if node.children[0].type == "until":
                state.succeeded = negated(state.succeeded)
            return state

        def turns(state: State) -> State:
            for _ in range(_MAX_TURNS):
                arguments, asked = len(state.arguments), ask(state.copy())
                if asked.end or asked.succeeded is False:
                    return self._branch(asked, self._turn(node), _unchanged)
                # A loop that does not work through its arguments waits, retries or counts.
                ways = self._launcher.trial(self._turn(node), asked)
                if not asked.succeeded or any(len(w.arguments) >= arguments for w in ways):
                    break
                state = self._branch(asked, self._turn(node), _unchanged)
            return state if state.end else self._repeat(ask, self._turn(node), state)

        return self._loop(turns, state)

    def _on_for_statement(self, node: Node, state: State) -> State:
        name = self._script.source(node.named_children[0])
        listed = node.children_by_field_name("value")

        def enter(value: Text, state: State) -> State:
            state.assign(name, value)
            return self._turn(node)(state)

        def turns(state: State) -> State:
            for value in self._fields(listed, state) if listed else state.arguments[1:]:
                if state.end:
                    break
                if value.complete and not re.search(r"[*?{]", value.value):
                    state.succeeded, state.doubt = True, value.assumed
                    state = self._branch(state, partial(enter, value), _unchanged)
                else:
                    any_one = value.with_value(re.sub(r"[*?]|\{.*\}", HOLE, value.value))
                    state = self._repeat(_undecided, partial(enter, any_one), state)
            return state

        return self._loop(turns, state)

    def _on_c_style_for_statement(self, node: Node, state: State) -> State:
        def ask(state: State) -> State:
            header = self._text(node)
            expression = header.with_value(header.value.partition("))")[0])
            self._launcher.expander(state).arithmetic(expression)
            return _undecided(state)

        return self._loop(partial(self._repeat, ask, self._turn(node)), state)

    def _turn(self, loop: Node) -> Step:
        body = self._step(*loop.children_by_field_name("body"))
        return partial(self._launcher.landing, body, jump=End.CONTINUE)

    def _loop(self, turns: Step, state: State) -> State:
        return self._launcher.guessed(self._launcher.landing(turns, state, End.BREAK))

    def _repeat(self, ask: Step, body: Step, state: State) -> State:
        """Any number of turns: what a turn can change is forgotten, then one stands for all."""

        def turn(state: State) -> State:
            return self._branch(ask(state), body, _unchanged)

        while True:
            before = state.copy()
            for way in self._launcher.trial(turn, state):
                if not way.end:
                    both = merged([state, way])
                    state = replace(both, commands=state.commands, background=state.background)
            if not state.differences(before) and state.arguments == before.arguments:
                return turn(state)

    def _both(self, one: Step, other: Step, state: State) -> State:
        self._launcher.undecided += 1
        ways = [one(state.copy()), other(state)]
        self._launcher.undecided -= 1
        return self._launcher.rejoin(ways)

    def _branch(self, state: State, then: Step, otherwise: Step) -> State:
        if state.end:
            return state
        with self._launcher.steps.nested():
            if state.succeeded is None:
                arms = partial(_told, then, True), partial(_told, otherwise, False)
                return self._both(*arms, state)
            taken, other = (then, otherwise) if state.succeeded else (otherwise, then)
            outer, doubt = state.assumed, state.doubt
            if not doubt:
                return taken(state)
            rivals = self._launcher.trial(other, state)
            way = state.copy()
            way.assumed = outer or doubt
            way = taken(way)
            # A pod that is deployed does start, so whatever its guard looks for is there.
            if way.end is End.FAILURE:
                return other(state)
            if any(each.end in (End.BREAK, End.CONTINUE, End.RETURN) for each in (way, *rivals)):
                return self._launcher.rejoin([way, other(state)])
            way.half_exported |= {
                name
                for each in rivals
                for name in way.exported - each.exported
                if name in state.exported
            }
            for each in rivals:
                unsure = dict.fromkeys((way.exported ^ each.exported) | each.half_exported, doubt)
                way.export_doubts = {**unsure, **each.export_doubts, **way.export_doubts}
            doubted = {name for each in rivals for name, v in each.variables.items() if v.assumed}
            for name in doubted.union(*map(way.differences, rivals)):
                if value := way.variables.get(name):
                    way.variables[name] = assuming(value, doubt)
            # What follows an exec, taken or not, depends on the same doubt.
            if not (way.end or any(rival.end for rival in rivals)):
                way.assumed = state.assumed
            way.doubt = way.doubt or doubt
            return way


def _assigns(node: Node) -> bool:
    return node.type == "variable_assignment" and node.child_count > 1


def _unchanged(state: State) -> State:
    return state


def _undecided(state: State) -> State:
    return replace(state, succeeded=None, doubt="")


def _told(step: Step, succeeded: bool, state: State) -> State:
    return step(replace(state, succeeded=succeeded))


def _leads_on(node: Node) -> bool:
    """Whether a list is the start of a chain of && that ends the script."""
    while node.parent and node.parent.type == "list" and node.parent.children[1].type == "&&":
        node = node.parent
    return bool(node.parent and node.parent.type == "program" and not node.next_named_sibling)
