import ast

import pytest

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.readers.clients.python.source.newer_syntax import parse
from poollint.readers.clients.python.source.syntax import Source

NEWER_AND_OLDER = [
    # PEP 695
    ("type Size = int", "Size = int"),
    ("if x: type Pair[T] = tuple[T, T]", "if x: Pair = tuple[T, T]"),
    ("class Box[T: (int, str)](Base): pass", "class Box(Base): pass"),
    ("async def f[\n  T: L['['],  # é]\n\n  *Ts,\n](a): pass", "async def f(a): pass"),
    ("type A = B\ntype(x).y = type\nrows[0] = 1", "A = B\ntype(x).y = type\nrows[0] = 1"),
    # PEP 696
    ("def f[T: int = bool, *Ts = *tuple[int], **P = [int]](a): pass", "def f(a): pass"),
    ("class A[\n T = dict[str, int],\n U = None\n]:\n  n = 1", "class A:\n  n = 1"),
    ("type A[T = int | None] = list[T]", "A = list[T]"),
    # PEP 701
    ('f"{d["n"]!r:>{w["a"]}} {{\\t"', """f"{d['n']!r:>{w['a']}} {{\\t" """),
    ('f"a{\n  n  # }\n  + 1\n}b"', 'f"a{n + 1}b"'),
    ('f"{f"{f"{n}"}"}"', """f'''{f"{f'{n}'}"}'''"""),
    ('("é"  # one\n f"{d["n"]}{x:=5}" "z")', """f"é{d['n']}{x:=5}z" """),
    ('f"{d["n"]}".upper()', """f"{d['n']}".upper()"""),
    # PEP 750
    ('t"SET x = {n}"', 'f"SET x = {n}"'),
    ('Rt"""\\d{n}\n"""', 'rf"""\\d{n}\n"""'),
    # PEP 758
    ("try: a\nexcept A, b.C: c", "try: a\nexcept (A, b.C): c"),
    ("try: a\nexcept* A,B: c", "try: a\nexcept* (A, B): c"),
]


def parsed(text):
    return Source(text.encode(), in_file("a.py"))


@pytest.mark.parametrize(("newer", "older"), NEWER_AND_OLDER)
def test_newer_syntax_reads_as_its_older_form(newer, older):
    assert ast.dump(parse(newer.encode())) == ast.dump(ast.parse(older))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_name_keeps_its_place(line_end):
    lines = [newer for newer, _ in NEWER_AND_OLDER if "type " not in newer]
    text = "\n".join([*lines, 'x = "é", f"é{"\\n".join(parts)}", last'])
    source = parsed(text.replace("\n", line_end))
    names = [node for node in ast.walk(source.tree) if isinstance(node, ast.Name)]
    assert {"parts", "last", "w"} <= {node.id for node in names}
    assert [ast.get_source_segment(text, node) for node in names] == [node.id for node in names]


@pytest.mark.parametrize(
    "broken", ["def f[T(a): pass", "x = = 1", 'f"{d["n"] +}"', 'x = "\\N{no}"']
)
def test_what_no_python_reads_is_refused_at_its_line(broken):
    with pytest.raises(InputError) as refusal:
        parsed(f"type A = int\n{broken}\n")
    assert refusal.value.__context__.lineno == 2
