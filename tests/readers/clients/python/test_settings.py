"""The ways that applications keep their settings."""

import pytest

from tests.support.containers import UNSEEN
from tests.support.python_apps import PRELUDE, URL, sizes

PYDANTIC = "from pydantic import *\nfrom pydantic_settings import *\nfrom typing import *\n"
DOUBTED = ("assumed", 3)


def size_from(source, env=(), files=(), command="python app/main.py", **fields):
    """The size of an engine that is made with `size`, after `source`."""
    main = f"{PRELUDE}{source}\ncreate_engine(URL, pool_size=size, max_overflow=0)"
    (size,) = sizes(
        {"app/main.py": main, **dict(files)}, command, {"DATABASE_URL": URL, **dict(env)}, **fields
    )
    return size


@pytest.mark.parametrize(
    ("body", "variable"),
    [
        ("n: Annotated[int, Field(alias='SIZE')] = 3", "SIZE"),
        ("n: PositiveInt = 3\n    model_config = {'env_prefix': 'App_'}", "APP_N"),
        ("n: Optional[int] = Field(default_factory=lambda: os.getenv('OTHER', '3'))", "OTHER"),
    ],
)
def test_a_pydantic_field_has_one_variable(body, variable):
    source = f"{PYDANTIC}class Settings(BaseSettings):\n    {body}\nsize = Settings().n"
    assert (size_from(source), size_from(source, {variable: "7"})) == (3, 7)
    assert size_from(source, unseen=[UNSEEN]) == DOUBTED


def test_a_model_validator_has_the_last_word():
    source = f"""{PYDANTIC}
class Settings(BaseSettings):
    n: int = 3
    @model_validator(mode="after")
    def cap(self):
        self.n = min(self.n, 10)
        return self
size = Settings().model_dump()["n"]"""
    assert size_from(source, {"N": "40"}) == 10


@pytest.mark.parametrize(
    "source",
    [
        "import corp\nclass Settings(corp.Settings):\n    n: int = 3\nsize = Settings().n",
        f"{PYDANTIC}class S(BaseSettings, env_prefix=os.name):\n    n: int = 3\nsize = S().n",
        "import corp\nclass C:\n    n = 3\nsetattr(C, corp.name, 9)\nsize = C.n",
        "import corp\nsize = 3\nglobals().update(corp.settings())",
        "import corp\nos.environ.update(corp.secrets())\nsize = int(os.getenv('N', 3))",
        "import dotenv\ndotenv.load_dotenv('/vault/secrets/env')\nsize = int(os.getenv('N', 3))",
        f"{PYDANTIC}class S(BaseSettings, env_file='/vault/env'):\n    n: int = 3\nsize = S().n",
    ],
)
def test_a_default_that_unseen_code_or_files_may_replace_is_assumed(source):
    assert size_from(source) == DOUBTED


def test_an_env_file_that_is_not_committed_leaves_defaults_known():
    assert size_from("import dotenv\ndotenv.load_dotenv()\nsize = int(os.getenv('N', 3))") == 3


def test_a_default_in_an_except_block_is_as_doubtful_as_any():
    source = "try:\n    size = int(os.environ['N'])\nexcept KeyError:\n    size = 3"
    assert size_from(source, unseen=[UNSEEN]) == DOUBTED


def test_a_module_that_only_changes_options_is_still_evaluated():
    files = {"conf.py": "O = {'pool_size': 3}", "prod.py": "import conf\nconf.O['pool_size'] = 7"}
    assert size_from("import conf, prod\nsize = conf.O['pool_size']", files=files) == 7


@pytest.mark.parametrize(
    "definition",
    [
        "import click\n@click.command()\n@click.option('-s', '--size', default=3)\ndef run(size):",
        "import typer\nrun = typer.Typer()\n@run.command()\ndef work(size: int = typer.Option(3)):",
    ],
)
def test_a_commands_options_come_from_its_command_line(definition):
    source = f"{definition}\n    create_engine(URL, pool_size=size, max_overflow=0)\nrun()"
    assert sizes(source, "python app/main.py") == [3]
    assert sizes(source, "python app/main.py --size 7") == [7]


def test_pydantic_1_makes_a_field_of_a_plain_assignment():
    source = "from pydantic import BaseSettings\nclass S(BaseSettings):\n    N = 3\nsize = S().N"
    assert size_from(source, {"N": "7"}) == 7


@pytest.mark.parametrize(
    ("start", "turn", "end"),
    [
        ("size = 2", "size += 3", ""),
        ("size = 2", "size = size + 3", ""),
        ("size = 2", "last = size; size = last + 3", ""),
        ("held = {'n': 2}", "held['n'] += 3", "size = held['n']"),
        ("class Held: n = 2", "Held.n = Held.n + 3", "size = Held.n"),
    ],
)
def test_a_size_built_in_a_loop_is_known_only_if_its_turns_are(start, turn, end):
    counter = end.removeprefix("size = ") or "size"
    assert size_from(f"{start}\nwhile {counter} < 10:\n    {turn}\n{end}") == 11
    assert size_from(f"{start}\nfor _ in os.listdir():\n    {turn}\n{end}") is None


@pytest.mark.parametrize(
    ("source", "size"),
    [
        ("size = 0\nfor i in range(5):\n  if i == 3: break\n  size += 4", 12),
        ("def f():\n  for n in range(9):\n    if n > 4: return n\n  return 99\nsize = f()", 5),
        ("size = 2\nwhile True:\n  size += 3\n  if size > 10: break", 11),
        ("def f(n):\n  while True:\n    n += 2\n    if n > 4: return n\nsize = f(1)", 5),
        ("for size in (5, 10):\n  if os.getpid(): break", ("assumed", 10)),
        ("for size in range(1, 5):\n  if os.getpid(): break", ("assumed", 1)),
        ("left = [5, 6, 7]\nwhile left:\n  size = left.pop()", 5),
        ("seen = []\nfor x in os.listdir():\n  seen.append(x)\nsize = len(seen)", ("assumed", 1)),
        (
            "seen = [1]\nfor x in seen:\n  if x < 4: seen.append(x + 1)\nsize = len(seen)",
            ("assumed", 2),
        ),
    ],
)
def test_one_turn_of_a_loop_is_not_taken_for_its_last(source, size):
    assert size_from(source) == size


@pytest.mark.parametrize(
    "source",
    [
        "size = max([1, -9, 4], key=abs)",
        "size = sum([1, 2], start=5)",
    ],
)
def test_a_builtin_that_is_not_followed_in_full_gives_no_figure(source):
    assert size_from(source) is None


@pytest.mark.parametrize("read", ["size = n", "size = DATABASES['default']['n']"])
def test_settings_that_exec_may_replace_are_assumed(read):
    settings = "n = 3\nDATABASES = {'default': {'n': 3}}"
    assert size_from(f"{settings}\nexec(open('local.py').read())\n{read}") == DOUBTED
