import pytest

from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.readers.databases import read_server
from tests.support.containers import container_of, launched

CNF = "[mysqld]\nmax_connections = 300\n"


def mounted(files):
    return {path: Text(text, in_file("config.yaml"), path) for path, text in files.items()}


def limit_of(image, files=None, **fields):
    container = container_of(image, files=mounted(files or {}), **fields)
    limit = read_server(launched(container, None)).databases[0].max_connections
    return limit.value, limit.is_known


@pytest.mark.parametrize(
    ("image", "fields", "limit"),
    [
        ("acme/postgres:16", {}, 100),
        ("acme.azurecr.io/postgres:16", {}, 100),
        ("acme/postgresql-15", {}, 100),
        ("acme/mariadb:10.11", {}, 151),
        ("lscr.io/linuxserver/mariadb:10.11.8", {}, 100),
        ("acme/postgres:16", {"env": {"POSTGRES_CONFIG": "a = 1\nmax_connections = 150\n"}}, 150),
        ("acme/postgres:16", {"env": {"POSTGRES_CONFIG_max_connections": "250"}}, 250),
        ("acme/postgresql:16", {"env": {"POSTGRESQL_MAX_CONNECTIONS": "400"}}, 400),
        ("kartoza/postgis:16", {"env": {"EXTRA_CONF": "max_connections=500"}}, 500),
        ("acme/postgres:16", {"files": {"/settings/extra.conf": "max_connections = '70'"}}, 70),
        ("acme/postgres:16", {"files": {"/extra.conf": "# max_connections = 70"}}, 100),
        ("linuxserver/mariadb", {"files": {"/config/custom.cnf": CNF}}, 300),
        ("acme/mysql:8", {"files": {"/etc/mysql/conf.d/a.cnf": CNF}}, 300),
        ("postgres:16", {"env": {"POSTGRES_CONFIG": "max_connections = 150"}}, 100),
        ("mysql:8", {"files": {"/config/custom.cnf": CNF}}, 151),
        ("mysql:8", {"env": {"MYSQL_MAX_CONNECTIONS": "300"}}, 151),
    ],
)
def test_a_limit_that_may_be_set_in_another_way_is_assumed(image, fields, limit):
    assert limit_of(image, **fields) == (limit, False)


def test_a_file_that_an_init_container_may_copy_gives_the_limit():
    copier = container_of("busybox", files=mounted({"/mnt/primary.cnf": CNF}), is_init=True)
    assert limit_of("mysql:8", initialisers=[copier]) == (300, False)


def test_the_pool_size_of_an_application_in_the_pod_is_not_the_limit():
    migration = container_of("acme/shop", {"DB_MAX_CONNECTIONS": "10"}, is_init=True)
    assert limit_of("mysql:8", initialisers=[migration]) == (151, True)


def test_an_argument_beats_whatever_else_spells_the_limit():
    env = {"POSTGRES_CONFIG": "max_connections = 150"}
    assert limit_of("postgres:16", env=env, args=["-c", "max_connections=30"]) == (30, True)
