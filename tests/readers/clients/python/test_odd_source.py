"""No source, however odd, ends in a traceback. Figures are held to account in test_generated."""

import ast
import random
import re
import sysconfig
from pathlib import Path
from textwrap import dedent

import pytest

from poollint.readers.clients.python.interpreter.models import ATTRIBUTES, CALLS
from tests.readers.clients.python import test_entry_points, test_libraries, test_oracle
from tests.support.containers import UNSEEN, in_secret
from tests.support.python_apps import PRELUDE, UVICORN, read

ODD = [
    *(
        "None",
        "0",
        "-1",
        "1e999",
        "10**30",
        "''",
        "'x'",
        "b'x'",
        "...",
        "[]",
        "{}",
        "(1, 2)",
        "URL",
    ),
    *(
        "{1: [None]}",
        "{**lib.x}",
        "[*lib.x]",
        "lib.x",
        "lib.x()",
        "lambda *a, **k: a",
        "os.environ",
    ),
    *("f'{lib.x}'", "'%s{}' ", "(1 if lib.x else 'a')", "({} if lib.x else None)", "int", "os"),
]
APPLICATIONS = [
    *((case["files"], UVICORN, case["env"]) for case in test_oracle.CASES),
    (test_libraries.django("env.db()"), test_libraries.THREADED, test_libraries.DSN),
    (test_entry_points.ALEMBIC, "alembic upgrade head", test_entry_points.MIGRATING),
    (test_entry_points.CELERY, "celery -A app worker", None),
]


def check(files, command=UVICORN, env=None, **fields):
    reading = read(files, command, env, **fields)
    assert "secret@" not in repr(reading)


def mutated(text, chance):
    """One expression is replaced by an odd one, or by another from the same file."""
    tree = ast.parse(dedent(text))
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.expr)]
    if not nodes:
        return text
    target = chance.choice(nodes)
    other = chance.choice([chance.choice(ODD), ast.unparse(chance.choice(nodes))])
    return ast.unparse(tree).replace(ast.unparse(target), f"({other})", 1)


@pytest.mark.parametrize("seed", range(4))
def test_mutated_applications(seed):
    chance = random.Random(seed)
    for files, command, env in APPLICATIONS:
        path = chance.choice([path for path in files if path.endswith(".py") and files[path]])
        hidden = {name: in_secret("shop/db", name) for name in env or () if chance.random() < 0.2}
        changed = {**files, path: mutated(files[path], chance)}
        check(changed, command, env and env | hidden, unseen=[UNSEEN] * (seed % 2))


RECEIVERS = {
    "str": "URL",
    "const": "URL",
    "dict": "{'a': 1}",
    "list": "[1]",
    "handle": "create_engine(URL)",
    "path": "pathlib.Path('a')",
    "url": "sqlalchemy.make_url(URL)",
    "ini": "configparser.ConfigParser()",
    "flask.Config": "flask.Flask('a').config",
    "*": "lib.x",
}


@pytest.mark.parametrize("seed", range(2))
def test_every_model_with_odd_arguments(seed):
    chance = random.Random(seed)
    for key in sorted({*CALLS, *ATTRIBUTES} - {"*", "inject"}):
        owner, _, name = key.rpartition(".")
        receiver = RECEIVERS.get(owner) or owner + "()" * bool(re.search(r"\.[A-Z]", owner))
        keywords = f"**{chance.choice(ODD)}" if chance.random() < 0.3 else ""
        arguments = ", ".join([*chance.choices(ODD, k=chance.randrange(4)), keywords])
        package = key.strip("*.").partition(".")[0]
        imports = f"import lib, pathlib, sqlalchemy, configparser, flask, {package}"
        check(f"{imports}\ncreate_engine(x := {receiver}.{name}({arguments}), pool_size=x)")


@pytest.mark.parametrize("name", ["argparse", "configparser", "dataclasses", "enum", "typing"])
def test_the_standard_library_as_an_application(name):
    text = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text()
    calls = "".join(f"{each}(URL)\n" for each in re.findall(r"(?m)^(?:def|class) (\w+)", text))
    check({"app/main.py": PRELUDE + text + calls})
