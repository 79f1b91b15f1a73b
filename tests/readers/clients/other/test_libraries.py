"""What the catalogue says of libraries, where their releases differ."""

import pytest

from poollint.model.quantity import UNLIMITED
from poollint.readers.clients.other import read_pools
from tests.support.containers import container_of, launched

URL = "postgres://u:p@db/shop"


def pool(url, files=None):
    files = files and files | {"Dockerfile": "FROM base\nCOPY . .\n"}
    return read_pools(launched(container_of(env={"DATABASE_URL": url}), files)).pools[0]


@pytest.mark.parametrize(
    ("major", "query", "is_safe"),
    [
        (5, "default_query_exec_mode=exec", True),
        (5, "default_query_exec_mode=describe_exec", False),
        (5, "prefer_simple_protocol=true", False),
        (4, "prefer_simple_protocol=true", True),
        (4, "statement_cache_mode=describe", True),
        (4, "default_query_exec_mode=exec", False),
    ],
)
def test_each_pgx_has_its_own_way_to_stop_preparing(major, query, is_safe):
    files = {"go.mod": f"module shop\nrequire github.com/jackc/pgx/v{major} v{major}.7.1\n"}
    assert (not pool(f"{URL}?{query}", files).session_uses) == is_safe


def test_prisma_s_engine_closes_idle_connections():
    assert pool(f"{URL}?connection_limit=5").idle_timeout.at_most == 300_000
    never = pool(f"{URL}?connection_limit=5&max_idle_connection_lifetime=0")
    assert never.idle_timeout.value == UNLIMITED


@pytest.mark.parametrize(("version", "size"), [("^6.19.0", 3), ("^7.1.0", 10)])
def test_prisma_7_ignores_connection_limit(version, size):
    files = {"package.json": f'{{"dependencies": {{"@prisma/client": "{version}"}}}}'}
    assert pool(f"{URL}?connection_limit=3", files).size.value == size


@pytest.mark.parametrize(("version", "lifetime"), [("8.0.5", UNLIMITED), ("9.0.2", 3_600_000)])
def test_npgsql_has_a_default_lifetime_from_version_9(version, lifetime):
    files = {"shop.csproj": f'<PackageReference Include="Npgsql" Version="{version}" />'}
    assert pool("Host=db;Database=shop", files).max_lifetime.value == lifetime
