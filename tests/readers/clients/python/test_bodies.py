"""A module that is parsed without its functions' bodies gives the tree that a whole parse does."""

import ast
import inspect

import pytest

from poollint.readers.clients.python.source.bodies import without_bodies

ODD = [
    'def f():\n    x = """\nnot code\n"""\n    return x\n',
    'TEXT = """\ndef f():\n    return 1\n"""\n',
    "def f():\n    return [\n1]\ny = 2\n",
    "def f():\n    return 1 + \\\n2\n",
    "def f(a={1:\n      2}):\n    return a\n",
    "def f():\n    x = 1\n# note\n    return x\n    # last\n",
    "class A:\n    async def f(\n        self,\n    ) -> int:\n        return await é\n    x = 1\n",
    "if x:\n    def f():\n        return 1\nelse:\n    def f():\n\n        return 2",
    "def f():\n\treturn 1\n",
    'def f():\n    x = \'"""\'\n    def g():\n        return 1\n    return g\n',
]


def places(tree):
    """Where a function's last line ends is not kept."""
    found = []
    for node in ast.walk(tree):
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        kind = isinstance(node, ast.FunctionDef) if is_function else type(node)
        values = [value for _, value in ast.iter_fields(node) if isinstance(value, str | int)]
        ends = hasattr(node, "body") or getattr(node, "end_col_offset", 0)
        where = [getattr(node, name, 0) for name in ("lineno", "col_offset", "end_lineno")]
        found.append((kind, values, where, ends))
    return found


REAL = [pytest.param(inspect.getsource(each), id=each.__name__) for each in (ast, inspect)]


@pytest.mark.parametrize("text", ODD + REAL)
def test_it_is_the_same_tree(text):
    text = "\n" + text
    assert places(without_bodies(text, ast.parse)) == places(ast.parse(text))


def test_a_body_is_parsed_only_when_it_is_asked_for():
    parsed = []
    text = "\ndef f():\n    return 1\ndef g():\n    return 2\n"
    tree = without_bodies(text, lambda part: parsed.append(part) or ast.parse(part))
    assert not parsed
    assert tree.body[1].body[0].value.value == 2
    assert len(parsed) == 1
