"""Small Python applications, read as a pod would run them."""

from textwrap import dedent

from poollint.model.text import Text
from poollint.readers.clients.python import read_pools
from poollint.readers.containers.launch import commands_of
from tests.support.containers import MANIFEST, applications_of, container_of

URL = "postgresql+psycopg2://app:secret@db:5432/shop"
UVICORN = "uvicorn app.main:app"
PRELUDE = """\
import os
from sqlalchemy import create_engine, event, text
URL = os.environ["DATABASE_URL"]
"""


def container_with(files, command=UVICORN, env=None, **fields):
    """`files` as one string is app/main.py, after three lines of usual imports."""
    if isinstance(files, str):
        files = {"app/main.py": PRELUDE + dedent(files)}
    files = {path: dedent(text) if isinstance(text, str) else text for path, text in files.items()}
    env = {"DATABASE_URL": URL} if env is None else env
    words = command.split() if isinstance(command, str) else command
    container = container_of(env=env, command=words, **fields)
    if files:
        applications_of(files).attach(container, "shop/app", Text(".", MANIFEST))
    container.commands = commands_of(container)
    return container


def read(files, command=UVICORN, env=None, **fields):
    return read_pools(container_with(files, command, env, **fields))


def only_pool(*args, **fields):
    (pool,) = read(*args, **fields).pools
    return pool


def figure(quantity):
    """A known figure as it is, an assumed one as ("assumed", figure), an unknown one as None."""
    if quantity.unknowns:
        return None
    return quantity.value if quantity.is_known else ("assumed", quantity.value)


def sizes(*args, **fields):
    return [figure(pool.max_size()) for pool in read(*args, **fields).pools]


def place(origin):
    return origin.path, *origin.span
