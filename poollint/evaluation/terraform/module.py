"""A Terraform module, evaluated lazily and only as far as plain expressions go."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from poollint.evaluation import texts
from poollint.evaluation.limits import LimitReachedError, Steps
from poollint.evaluation.terraform.functions import (
    MAX_TEXT,
    Attribute,
    Body,
    Value,
    assuming,
    call,
    converted,
    elements,
    member,
    operate,
    resolved,
    text,
    word,
)
from poollint.evaluation.terraform.syntax import Source, Syntax, parse
from poollint.model.finding import InputError
from poollint.model.origin import Origin
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing.syntax_trees import children, spelling
from poollint.sources.tree import Tree, join

MAX_STEPS = 50_000
MAX_HEREDOC = 100_000
MAX_DEPTH = 40
MAX_MODULE_DEPTH = 5
# Among a chain's keys: the look-ups between these two apply to each element.
_EACH, _END = "[*]", "[/*]"


@dataclass(eq=False)
class Block(Body):
    """A resource, a module call or a nested block, as one instance of its count or for_each."""

    module: Module
    syntax: Syntax
    address: str = ""
    bound: Mapping[str, Value] = field(default_factory=dict)  # each, count, a dynamic's iterator

    @property
    def origin(self) -> Origin:
        return self.syntax.source.origin(self.syntax.node)

    @cached_property
    def _attributes(self) -> dict[str, Node]:
        return self.syntax.attributes()

    def get(self, name: str) -> Value:
        """An attribute, else the list of the nested blocks of that type."""
        if node := self._attributes.get(name):
            return _Expression(self, self.syntax.source, name).evaluate(node)
        found: list[Value] = []
        for syntax in self.syntax.blocks():
            if syntax.header == [name]:
                found.append(Block(self.module, syntax, self.address, self.bound))
            elif syntax.header == ["dynamic", name]:
                dynamic = Block(self.module, syntax, self.address, self.bound)
                for each in dynamic._repeated(name, dynamic.get("for_each")).values():
                    found += elements(each.get("content"))
        return found or None

    @property
    def doubt(self) -> str:
        """Why a module that it calls may be given other values."""
        return ""

    def gives(self, name: str) -> bool:
        return name in self._attributes

    def instances(self) -> Value:
        if "for_each" in self._attributes:
            return dict(self._repeated("each", self.get("for_each")))
        if "count" not in self._attributes:
            return self
        count = word(self, "count")
        numbers = range(min(int(count), 20)) if count.isdecimal() else range(1)
        index: list[Value] = [{"index": texts.Number(str(n), self.origin)} for n in numbers]
        suffix = "[{}]" if len(index) > 1 else ""
        return [
            Block(self.module, self.syntax, self.address + suffix.format(number), {"count": bound})
            for number, bound in enumerate(index)
        ]

    def _repeated(self, iterator: str, collection: Value) -> dict[str, Block]:
        collection = resolved(collection)
        if not isinstance(collection, dict):
            items = enumerate(elements(collection))
            collection = {word(item) or str(number): item for number, item in items}
        found = {}
        for key, item in collection.items():
            bound = {**self.bound, iterator: {"key": Text(key, self.origin), "value": item}}
            address = f'{self.address}["{key}"]' if HOLE not in key else self.address
            found[key] = Block(self.module, self.syntax, address, bound)
        return found

    @cached_property
    def child(self) -> Module | None:
        """The module that this block calls, if it is in the checked tree."""
        is_call = self.syntax.header[:1] == ["module"]
        source = word(self, "source") if is_call else ""
        if not source.startswith(("./", "../")) or self.address.count("module.") > MAX_MODULE_DEPTH:
            return None
        return Module(self.module.run, join(self.module.directory, source), self)


@dataclass
class Run:
    """One root module with one set of variable files."""

    tree: Tree
    blocks: Callable[[str, str], list[Syntax]]  # those of a directory whose file has this word
    variable_files: list[Syntax]
    asked: set[str] = field(default_factory=set)  # the root's variables that were needed
    opened: set[str] = field(default_factory=set)  # by file and templatefile
    steps: Steps = field(default_factory=lambda: Steps(MAX_STEPS, math.inf, MAX_DEPTH))


@dataclass(eq=False)
class Module:
    run: Run
    directory: str
    call: Block | None = None
    _instances: dict[tuple[str, ...], Value] = field(default_factory=dict)

    def declared(self, *header: str) -> Iterator[Block]:
        for syntax in self.run.blocks(self.directory, header[-1]):
            if tuple(syntax.header[: len(header)]) == header:
                name = ".".join(syntax.header[header[0] == "resource" :])
                yield Block(self, syntax, f"{self.call.address}.{name}" if self.call else name)

    def lookup(self, *header: str) -> Value:
        if header not in self._instances:
            self._instances[header] = None
            self._instances[header] = next((b.instances() for b in self.declared(*header)), None)
        return self._instances[header]

    def all(self, *header: str) -> list[Block]:
        """Every instance of a type of resource, or of every module call."""
        found = (self.lookup(*block.syntax.header) for block in self.declared(*header))
        return [each for value in found for each in elements(value) if isinstance(each, Block)]

    @property
    def root(self) -> Module:
        return self.call.module.root if self.call else self

    def function(self, name: str, arguments: list[Value]) -> Value:
        if name not in ("file", "templatefile") or not arguments:
            return call(name, arguments)
        path = join(f"/{self.root.directory}", word(arguments[0])).lstrip("/")
        with suppress(InputError):
            content, given = self.run.tree.read(path), resolved(arguments[-1])
            self.run.opened.add(path)
            if name == "file":
                return content
            # A template file has the grammar of a heredoc. Its lines are then off by one.
            heredoc = f"content = <<END_OF_FILE\n{content.value}\nEND_OF_FILE\n".encode()
            bound = given if isinstance(given, dict) else {}
            return Block(self, parse(path, heredoc), bound=bound).get("content")
        return None

    def local(self, name: str) -> Value:
        return next((each.get(name) for each in self.declared("locals") if each.gives(name)), None)

    def variable(self, name: str, at: Origin) -> Value:
        if self.call is None:
            self.run.asked.add(name)
        givers = [self.call] if self.call else [Block(self, f) for f in self.run.variable_files]
        giver = next((each for each in reversed(givers) if each.gives(name)), None)
        why = self.call.doubt if self.call else f"var.{name} keeps its default"
        for block in self.declared("variable", name):
            if giver or block.gives("default"):
                value = giver.get(name) if giver else assuming(block.get("default"), why)
                type = block.syntax.attributes().get("type")
                return _Expression(block, block.syntax.source, name).as_type(value, type, why)
        if giver:
            return giver.get(name)
        return Text.unknown(Gap(f"var.{name} has no value in sight"), at)


class _Expression(NamedTuple):
    block: Block
    source: Source
    name: str

    def evaluate(self, *chain: Node) -> Value:
        """One expression, which the grammar gives as a term followed by its look-ups."""
        node = chain[0]
        with suppress(LimitReachedError), self.block.module.run.steps.nested():
            keys = [key for each in chain[1:] for key in self.keys(each)]
            value = self.root(node, keys) if node.type == "variable_expr" else self.term(node)
            if not any(HOLE in key for key in keys):
                return _looked_up(value, keys)
        return self.unknown(node)

    def as_type(self, value: Value, type: Node | None, why: str) -> Value:
        """A variable's value as its type converts it. `why` is the doubt about any default."""
        while type and len(children(type)) == 1 and type.type != "function_call":
            type = children(type)[0]
        if type is None or isinstance(value, Attribute):
            return value
        if isinstance(value, Text) and spelling(type) in ("string", "number", "bool"):
            return converted(value, spelling(type))
        if type.type == "object" and isinstance(value, dict):
            fields = {spelling(key): each for key, each in map(children, children(type)[1:-1])}
            return {key: self.as_type(value.get(key), each, why) for key, each in fields.items()}
        arguments = [each for given in children(type)[1:] for each in children(given)]
        if type.type != "function_call" or not arguments:
            return value
        name, (inner, *default) = spelling(children(type)[0]), arguments
        if name == "optional" and value is None and default:
            value = assuming(self.evaluate(default[0]), why)
        if name in ("optional", "object"):
            return self.as_type(value, inner, why)
        if isinstance(value, dict):
            return {key: self.as_type(each, inner, why) for key, each in value.items()}
        if isinstance(value, list):
            return [self.as_type(each, inner, why) for each in value]
        return value

    def unknown(self, node: Node) -> Text:
        gap = Gap(f"{self.name} is an expression that is not followed")
        return Text.unknown(gap, self.source.origin(node), self.name)

    def keys(self, node: Node) -> list[str]:
        if node.type != "splat":
            return [self.key(node)]
        (splat,) = children(node)
        steps = children(splat)
        keys = [_EACH, *map(self.key, steps)]
        # After .* an index in brackets picks from the result. After [*] it picks from each element.
        brackets = (at for at, step in enumerate(steps, 1) if spelling(step).startswith("["))
        end = next(brackets, len(keys)) if splat.type == "attr_splat" else len(keys)
        return [*keys[:end], _END, *keys[end:]]

    def key(self, node: Node) -> str:
        if node.type == "get_attr":
            return spelling(children(node)[0])
        index = children(node)[0] if node.type == "index" else node
        if index.type == "new_index":
            return word(self.evaluate(*children(index))) or HOLE
        return spelling(index)[1:] if index.type == "legacy_index" else HOLE

    def root(self, node: Node, keys: list[str]) -> Value:
        """What a name and the first of `keys`, which is used up, stand for."""
        name, module = spelling(node), self.block.module
        if name in self.block.bound or not keys:
            return self.block.bound.get(name, self.unknown(node))
        if name == "var":
            return module.variable(keys.pop(0), self.source.origin(node))
        if name == "path":  # the root of the tree is /, as for Terragrunt
            home = module if keys.pop(0) == "module" else module.root
            return Text(f"/{home.directory or '.'}", self.source.origin(node))
        header = ("module",) if name == "module" else ("resource", name)
        key = keys.pop(0)
        found = module.local(key) if name == "local" else module.lookup(*header, key)
        return self.unknown(node) if found is None else found

    def term(self, node: Node) -> Value:
        inner = children(node)
        match node.type:
            case (
                "expression" | "literal_value" | "collection_value" | "template_expr" | "operation"
            ):
                return self.evaluate(*inner)
            case "numeric_lit" | "bool_lit":
                literal = Text(spelling(node), self.source.origin(node), self.name)
                return converted(literal, "bool" if node.type == "bool_lit" else "number")
            case "string_lit":
                return Text(spelling(node)[1:-1], self.source.origin(node, inset=1), self.name)
            case "quoted_template":
                return self.template(node, inner[1:-1])
            case "heredoc_template":
                return self.heredoc(node, inner[1:])
            case "tuple":
                return [self.evaluate(each) for each in inner[1:-1]]
            case "object":
                return {self.label(key): self.evaluate(v) for key, v in map(children, inner[1:-1])}
            case "for_expr":
                return self.comprehension(inner[0])
            case "conditional":
                return self.conditional(node, *inner)
            case "binary_operation" | "unary_operation":
                return self.operation(node)
            case "function_call":
                arguments = [self.evaluate(each) for given in inner[1:] for each in children(given)]
                result = self.block.module.function(spelling(inner[0]), arguments)
                return self.unknown(node) if result is None else result
        return None if node.type == "null_lit" else self.unknown(node)

    def label(self, node: Node) -> str:
        name = spelling(node)
        return name if re.fullmatch(r"[\w-]+", name) else word(self.evaluate(node))

    def template(self, node: Node, pieces: list[Node]) -> Value:
        found = []
        for piece in pieces:
            if piece.type == "template_literal":
                found.append(Text(spelling(piece), self.source.origin(piece)))
                continue
            expressions = _expressions(piece)
            if piece.type == "template_directive":
                value = self.directive(children(piece)[0])
            else:
                value = self.evaluate(*expressions) if expressions else self.unknown(piece)
            if len(pieces) == 1:
                return value
            found.append(text(value) or self.unknown(piece))
        joined = "".join(each.value for each in found)
        if len(joined) > MAX_TEXT:
            return self.unknown(node)
        return Text.built(joined, self.source.origin(node), found, self.name)

    def heredoc(self, node: Node, pieces: list[Node]) -> Value:
        """`pieces` has the opening and closing words."""
        whole = self.spliced(node, pieces)
        return whole.with_value(textwrap.dedent(whole.value.partition("\n")[2]))

    def spliced(self, node: Node, pieces: list[Node]) -> Text:
        """What lies between the first piece and the last. The grammar drops the white space."""
        found, joined = [], ""
        for last, piece in pairwise(each for each in pieces if each.type != "template_literal"):
            gap = self.source.data[last.end_byte : piece.start_byte].decode().replace("$${", "${")
            if spelling(last).endswith("~}"):
                gap = re.sub(r"^[ \t]*\r?\n?", "", gap)
            if spelling(piece)[1:3] == "{~":
                gap = gap.rstrip(" \t") if gap.endswith((" ", "\t")) else gap.removesuffix("\n")
            joined += gap
            if piece.type in ("template_interpolation", "template_directive"):
                found.append(text(self.template(piece, [piece])) or self.unknown(piece))
                if piece.type == "template_directive" and found[-1].value == HOLE:
                    return self.unknown(node)
                joined += found[-1].value
        if len(joined) > MAX_HEREDOC:
            return self.unknown(node)
        return Text.built(joined, self.source.origin(node), found, self.name)

    def directive(self, node: Node) -> Value:
        """A template's `if` or `for`."""
        pieces = children(node)
        if node.type == "template_for":
            if (turns := self.turns(pieces[0])) is None:
                return self.unknown(node)
            each = [turn.spliced(node, pieces) for turn in turns]
            return Text.built("".join(one.value for one in each), self.source.origin(node), each)
        taken, why = self.decided(*_expressions(pieces[0]))
        if taken is None:
            return self.unknown(node)
        middle = next((n for n, p in enumerate(pieces) if "else" in p.type), len(pieces) - 1)
        arm = pieces[: middle + 1] if taken else pieces[middle:]
        return assuming(self.spliced(node, arm), why)

    def turns(self, intro: Node) -> list[_Expression] | None:
        """This expression with the names of a `for` bound to each element. None if unknown."""
        collection = resolved(self.evaluate(*_expressions(intro)))
        origin = self.source.origin(intro)
        if isinstance(collection, dict):
            pairs = [(Text(key, origin), each) for key, each in sorted(collection.items())]
        elif isinstance(collection, list):
            pairs = [(texts.Number(str(n), origin), each) for n, each in enumerate(collection)]
        else:
            return None
        names = [spelling(each) for each in children(intro) if each.type == "identifier"]
        bounds = (dict(zip(names[::-1], pair[::-1], strict=False)) for pair in pairs)
        blocks = (replace(self.block, bound={**self.block.bound, **each}) for each in bounds)
        return [self._replace(block=each) for each in blocks]

    def comprehension(self, node: Node) -> Value:
        by_type = {each.type: each for each in children(node)}
        if (turns := self.turns(by_type["for_intro"])) is None or "ellipsis" in by_type:
            return self.unknown(node)
        rows, test = [], by_type.get("for_cond")
        for turn in turns:
            taken, why = turn.decided(*_expressions(test)) if test else (True, "")
            if taken is None:
                return self.unknown(node)
            if taken:
                rows.append([assuming(turn.evaluate(each), why) for each in _expressions(node)])
        if node.type == "for_tuple_expr":
            return [value for (value,) in rows]
        return {word(key) or HOLE: value for key, value in rows}

    def decided(self, *test: Node) -> tuple[bool | None, str]:
        """Whether a condition holds, and what that assumes."""
        outcome = text(self.evaluate(*test))
        return texts.truth(outcome), outcome.assumed if outcome else ""

    def conditional(self, node: Node, test: Node, then: Node, otherwise: Node) -> Value:
        taken, why = self.decided(test)
        if taken is None:
            agreed = texts.either(text(self.evaluate(then)), text(self.evaluate(otherwise)))
            return agreed or self.unknown(node)
        chosen, other = (then, otherwise) if taken else (otherwise, then)
        value = assuming(self.evaluate(chosen), why)
        # Both results take one type, and that is a string if either is.
        is_string = spelling(other).startswith('"')
        return converted(value, "string") if is_string and isinstance(value, Text) else value

    def operation(self, node: Node) -> Value:
        children = [each for each in node.children if each.type not in ("comment", "(", ")")]
        at = next(position for position, each in enumerate(children) if not each.is_named)
        sign = spelling(children[at])
        operands = filter(None, (children[:at], children[at + 1 :]))
        sides = [self.evaluate(*side) for side in operands]
        return operate(sign, sides, self.source.origin(node), self.name) or self.unknown(node)


def _expressions(node: Node) -> list[Node]:
    return [each for each in children(node) if each.type == "expression"]


def _looked_up(value: Value, keys: list[str]) -> Value:
    for at, key in enumerate(keys):
        if key == _EACH:
            value, end = resolved(value), keys.index(_END, at)
            if isinstance(value, Text) and not value.complete:
                return value
            items = value if isinstance(value, list) else [] if value is None else [value]
            each = [_looked_up(item, keys[at + 1 : end]) for item in items]
            return _looked_up(each, keys[end + 1 :])
        value = _attribute(value, key)
    return value


def _attribute(value: Value, key: str) -> Value:
    value = resolved(value)
    if not isinstance(value, Block):
        return member(value, key)
    outputs = value.child.declared("output", key) if value.child else ()
    return next((output.get("value") for output in outputs), Attribute(value, key))
