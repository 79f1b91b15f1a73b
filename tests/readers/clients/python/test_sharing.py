"""Containers that would evaluate alike share one evaluation, and no others do."""

from dataclasses import replace

import pytest

from poollint.model.origin import in_file
from poollint.readers.clients.python import application, read_pools
from poollint.readers.containers.launch import commands_of
from tests.support.containers import env_of, in_secret
from tests.support.python_apps import URL, container_with

BY_NAME = "create_engine(URL, pool_size=int(os.getenv('SIZE', 1)))"
BY_SEARCH = """
create_engine(URL, pool_size=sum(int(v) for k, v in os.environ.items() if k == 'SIZE'))
"""
BY_SETTINGS = """
from pydantic_settings import BaseSettings
class Settings(BaseSettings):
    size: int = 1
create_engine(URL, pool_size=Settings().size)
"""
BY_PRESENCE = "create_engine(URL, pool_size=9 if 'BIG' in os.environ else 1)"
BY_SERVER = "import uvicorn\ncreate_engine(URL)\nuvicorn.run('other:app')"
FIRST = {"DATABASE_URL": URL, "SIZE": "7", "WEB_CONCURRENCY": "2", "LOG": "info"}


@pytest.fixture
def evaluations(monkeypatch):
    seen, read = [], application.read_application
    monkeypatch.setattr(application, "read_application", lambda *a: seen.append(a) or read(*a))
    return seen


def in_production(container, variables):
    env = env_of(variables)
    for name, text in env.variables.items():
        text.origin = in_file("production.yaml").child(name)
    other = replace(container, env=env)
    other.commands = commands_of(other)
    return other


@pytest.mark.parametrize(
    ("source", "change", "is_shared"),
    [
        (BY_NAME, {"LOG": "debug"}, True),
        (BY_SETTINGS, {"LOG": "debug"}, True),
        (BY_NAME, {"NEW": "1"}, True),
        (BY_SETTINGS, {"NEW": "1"}, True),
        (BY_SEARCH, {"NEW": "1"}, False),
        (BY_SETTINGS, {"size": "8"}, False),
        (BY_PRESENCE, {"BIG": ""}, False),
        (BY_NAME, {"SIZE": "8"}, False),
        (BY_SETTINGS, {"SIZE": "8"}, False),
        (BY_SEARCH, {"SIZE": "8"}, False),
        (BY_NAME, {"WEB_CONCURRENCY": "3"}, False),
        (BY_SERVER, {"WEB_CONCURRENCY": "3"}, False),
        (BY_NAME, {"DB_POOL_SIZE": "3"}, False),
    ],
)
def test_a_shared_reading_is_the_one_that_evaluation_gives(evaluations, source, change, is_shared):
    first = container_with(source, env=FIRST)
    read_pools(first).pools[0].address.host = "changed by the caller"
    second = read_pools(in_production(first, FIRST | change))
    assert len(evaluations) == (1 if is_shared else 2)
    assert second == read_pools(in_production(container_with(source, env=FIRST), FIRST | change))


def test_a_secret_in_another_namespace_leads_to_another_database(evaluations):
    first = container_with(BY_NAME, env={"DATABASE_URL": in_secret("dev/db", "url")})
    read_pools(first)
    (pool,) = read_pools(in_production(first, {"DATABASE_URL": in_secret("prod/db", "url")})).pools
    assert (len(evaluations), pool.address.gap) == (1, in_secret("prod/db", "url"))
