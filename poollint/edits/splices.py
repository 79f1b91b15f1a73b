"""Turn a remedy's edit into the characters of a file that it replaces, or refuse it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from poollint.model.finding import Finding, Remedy
from poollint.parsing.decoding import split_mark
from poollint.parsing.yaml_values import entries
from poollint.sources.places import Locator
from poollint.sources.tree import Tree

_YAML = (".yaml", ".yml")
# In anything else, such as a shell script, an added "&" or "?" could mean something.
_EDITABLE = (*_YAML, ".properties", ".ini", ".py")
_PLACEHOLDER = re.compile(r"\$[{(]|\{\{")
_ANCHOR = re.compile(r"""(?:^|[\s\[{,])&[\w-]+\s+["']?$""")
_KEY = re.compile(r"""([\w.\[\]-]+)["']?(?:\s*[:=]\s*|\s+)["']?$""")
_ASSIGNED = re.compile(r"^\s*(?:\w+\.)?(\w+)\s*(?::[^=]+)?\s=\s")
_NAMES_THE_POOL = re.compile(
    r"pool|hikari|recycle|acqui|max.?life.?time|conn_max_age|(?-i:^connectionTimeout)"
    r"|(?:(?<![a-z])db|database|datasource|jdbc).*(?:connection.?timeout|life.?time)",
    re.I,
)
_CODE = (*_EDITABLE, ".tpl", ".java", ".kt", ".sh", ".toml", ".js", ".ts", ".go", ".rb", ".cs")
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


class Splice(NamedTuple):
    path: str
    line: int
    column: int
    width: int
    text: str

    @property
    def number(self) -> float:
        """What it writes, or 0 if that is no number."""
        return float(match[0]) if (match := _NUMBER.fullmatch(self.text.strip('"'))) else 0


class NotEditableError(Exception):
    """Its text is a clause that says why."""


def splice_for(remedy: Remedy, finding: Finding, tree: Tree, locator: Locator) -> Splice:
    edit = remedy.edit
    assert edit
    origin, renames = edit.origin, edit.action == "rename"
    is_rendered = bool(origin.document and origin.document.trace)
    if renames and is_rendered:
        raise NotEditableError("its name comes from a chart or an overlay")
    names_variable = renames and origin.keys[-3::2] == ("env", "value") and not origin.span
    if names_variable:
        origin = origin._replace(keys=(*origin.keys[:-1], "name"))
    path, line, column, width, *_ = locator.place(origin)
    text = "".join(locator.lines(path)[line - 1 : line]) if path and line else ""
    if not (path and line and column and width and text):
        raise NotEditableError("its value is not written out in one place")
    if not path.lower().endswith(_EDITABLE) or "\0" in text:
        raise NotEditableError("--fix does not edit this kind of file")
    lead, value, rest = text[: column - 1], text[column - 1 :][:width], text[column - 1 + width :]
    is_yaml = path.lower().endswith(_YAML)
    around = _nodes_around(locator.roots(path), line, column) if is_yaml else []
    if any(node.anchor for node in around) or (is_yaml and _ANCHOR.search(lead)):
        raise NotEditableError("a YAML anchor may share its value with other settings")
    if renames:
        key = None if names_variable else _KEY.search(lead)
        column, value = (key.start(1) + 1, key[1]) if key else (column, value)
        # A ConfigMap's key need not be the name of the variable that it fills.
        if value not in finding.message or value.isdigit():
            raise NotEditableError("its name is not written beside its value")
        return Splice(path, line, column, len(value), edit.text)
    if edit.action == "append":
        if is_yaml and rest.lstrip()[:1] in (",", "}", "]"):
            raise NotEditableError("it needs quotes first")
        return Splice(path, line, column + width, 0, edit.text)
    if _PLACEHOLDER.search(value):
        raise NotEditableError("its value is a placeholder")
    if _NUMBER.fullmatch(edit.text):
        above = "".join(locator.lines(path)[line - 2 : line - 1])
        is_property = not (is_rendered or path.endswith(".py"))
        _refuse_general(_name_of(lead, above, path, around), lead, remedy, tree, is_property)
    # Kubernetes wants a string in env and in a ConfigMap, where 30s is one and 30000 is not.
    is_bare_string = origin.keys and re.search(r":\s+$", lead) and not _NUMBER.fullmatch(value)
    needs_quotes = is_yaml and is_bare_string and not origin.span
    return Splice(path, line, column, width, f'"{edit.text}"' if needs_quotes else edit.text)


def _refuse_general(name: str, lead: str, remedy: Remedy, tree: Tree, is_property: bool) -> None:
    """A number whose name does not tie it to the pool may be for something else as well."""
    # A nested key is spelt in full only in the remedy.
    dotted = is_property and name and re.search(rf"[\w.-]+\.{re.escape(name)}\b", remedy.text)
    name = dotted[0] if dotted else name
    is_general = name and not _NAMES_THE_POOL.search(f"{lead.strip().rpartition('}')[2]} {name}")
    # A framework reads its properties with no mention of them in any file.
    if is_general and ((is_property and "." in name) or _uses(name, tree) > 1):
        raise NotEditableError(f"{name} may set something else too")
    # A chart's value may have one name, and the variable that it fills another.
    for variable in _VARIABLE.findall(remedy.text):
        if not _NAMES_THE_POOL.search(variable) and _uses(variable, tree) > 1:
            raise NotEditableError(f"{variable} may set something else too")


def _nodes_around(inner: list[Node], line: int, column: int) -> list[Node]:
    """The YAML nodes that hold a place, outermost first."""

    def holds(node: Node) -> bool:
        start, end = node.start_mark, node.end_mark
        return bool((start.line, start.column) <= (line - 1, column - 1) < (end.line, end.column))

    found: list[Node] = []
    while node := next(filter(holds, inner), None):
        found.append(node)
        inner = [] if isinstance(node, ScalarNode) else node.value
        inner = [value for _, value in node.value] if isinstance(node, MappingNode) else inner
    return found


def _name_of(lead: str, above: str, path: str, around: list[Node]) -> str:
    """The constant, key or environment variable that holds the value after `lead`."""
    name = (_ASSIGNED if path.endswith(".py") else _KEY).search(lead)
    if name and name[1] == "value":
        entry = entries(around[-2]) if around[1:] and isinstance(around[-2], MappingNode) else {}
        if "name" in entry:
            return str(entry["name"][1].value)
        name = re.search(r"""(?s).*name:\s*["']?(\w+)""", above + lead)
    return name[1] if name else ""


def _uses(name: str, tree: Tree, hops: int = 2) -> int:
    """A check cannot see what else a general name, such as TIMEOUT, governs."""
    word = rb"\b%s\b" % re.escape(name.encode())
    only_names_it = re.compile(rb"\s*(?:#|from |import |%s\s*[:=]|.*\bname: *\W?%s)" % (word, word))
    uses = 0
    for path in (each for each in tree.paths if each.endswith(_CODE)):
        for line in re.findall(rb"(?m)^.*%s.*" % word, tree.read_or_empty(path)):
            if not only_names_it.match(line):
                # Code that keeps it in a constant uses it as often as it uses that.
                kept = hops and path.endswith(".py") and _ASSIGNED.match(line.decode("latin-1"))
                is_constant = kept and not _NAMES_THE_POOL.search(line.decode("latin-1"))
                uses += max(1, _uses(kept[1], tree, hops - 1)) if kept and is_constant else 1
        if uses > 1:
            break
    return uses


def spliced(data: bytes, splices: Iterable[Splice]) -> bytes:
    """Every other byte stays, whatever the file's line ends and encoding."""
    mark, body = split_mark(data)
    lines = body.splitlines(keepends=True)
    for _, line, column, width, new in sorted(splices, reverse=True):
        text = lines[line - 1].decode(errors="surrogateescape")
        text = text[: column - 1] + new + text[column - 1 + width :]
        lines[line - 1] = text.encode(errors="surrogateescape")
    return mark + b"".join(lines)
