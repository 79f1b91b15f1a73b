import pytest

from poollint.model.finding import Trouble
from poollint.model.origin import Span, in_file
from poollint.model.text import Text
from poollint.readers.databases import read_server
from tests.support.containers import UNSEEN, container_of, in_secret, launched

MY_CNF = "[mysqld]\r\nmax_connections = 300 # x\r\n[client]\r\nwait_timeout=1"
PASSWORD = {"POSTGRES_PASSWORD": "x"}


def read(image, files=None, source=None, **fields):
    texts = {path: Text(text, in_file("config.yaml"), path) for path, text in (files or {}).items()}
    return read_server(launched(container_of(image, files=texts, **fields), source))


def database_of(image, files=None, **fields):
    reading = read(image, files, **fields)
    assert reading.problems == []
    return reading.databases[0]


@pytest.mark.parametrize(
    ("image", "version", "is_known"),
    [
        ("postgres", None, True),
        ("docker.io/library/postgres:16.4-alpine", 16, True),
        ("mirror.example/postgres:9.6", None, False),
        ("mirror.example/postgres:17", 17, True),
        ("postgis/postgis:15-3.4", 15, True),
        ("pgvector/pgvector:0.8.0-pg16", 16, True),
        ("bitnami/postgresql:16.2.0", 16, True),
        ("quay.io/sclorg/postgresql-15-c9s", 15, True),
        ("timescale/timescaledb:2.14.2-pg16", 16, False),
        ("supabase/postgres:15.1.0", 15, False),
        ("acme/postgres:1.4", None, False),
    ],
)
def test_the_default_limit_is_known_only_for_a_stock_image(image, version, is_known):
    database = database_of(image)
    limit = database.max_connections
    assert (limit.value, limit.is_known, database.reserved.value) == (100, is_known, 3)
    assert version is None or database.version == version


@pytest.mark.parametrize(
    ("image", "fields"),
    [
        ("postgres:16", {"command": ["psql", "-c", "max_connections=5"], "env": PASSWORD}),
        ("postgres:16", {"args": ["pg_dump", "-U", "postgres"]}),
        (
            "postgres:16",
            {"command": ["sh", "-c", "until pg_isready -U postgres; do sleep 1; done"]},
        ),
        ("postgres:16", {"is_init": True}),
        ("bitnami/postgresql:16", {"command": ["/scripts/backup.sh"]}),
        ("acme/shop:1", {"env": {**PASSWORD, "POSTGRES_DB": "shop"}, "ports": {8000: ""}}),
        (
            "acme/postgres-demo-app:1",
            {"env": {**PASSWORD, "POSTGRES_HOST": "db"}, "ports": {80: ""}},
        ),
        ("prometheuscommunity/postgres-exporter", {"env": PASSWORD}),
        ("prodrigestivill/postgres-backup-local:16", {"env": PASSWORD}),
        ("postgrest/postgrest:v12", {}),
        ("bitnami/pgpool:4", {"env": PASSWORD, "ports": {5432: ""}}),
        ("prom/mysqld-exporter", {}),
        ("mysql:8", {"command": ["mysqldump", "shop"]}),
    ],
)
def test_a_client_is_no_server(image, fields):
    assert read(image, **fields) is None


def test_a_renamed_image_is_known_by_its_variables_and_port():
    limit = database_of("acme/store:7", env=PASSWORD, ports={5432: ""}).max_connections
    assert (limit.value, limit.is_known) == (100, False)


@pytest.mark.parametrize(
    ("more", "limit", "is_known"),
    [
        ("COPY init.sql /docker-entrypoint-initdb.d/", 100, True),
        ('CMD ["postgres", "-c", "max_connections=250"]', 250, True),
        (
            "RUN echo max_connections=300 >> /usr/share/postgresql/postgresql.conf.sample",
            100,
            False,
        ),
    ],
)
def test_a_renamed_image_is_known_by_its_dockerfile(more, limit, is_known):
    source = {"store/Dockerfile": f"FROM postgres:16\n{more}\n", "store/init.sql": "SELECT 1;"}
    found = database_of("acme/store:7", source=source).max_connections
    assert (found.value, found.is_known) == (limit, is_known)


@pytest.mark.parametrize(
    "fields",
    [
        {"args": ["-c", "max_connections=9", "-c", "max_connections=200"]},
        {"args": ["postgres", "-cmax_connections=200"]},
        {"args": ["--max-connections=200"]},
        {"args": ["-D", "/c"], "files": {"/c/postgresql.conf": "max_connections = 200"}},
        {"command": ["docker-entrypoint.sh"], "args": ["-N", "200"]},
        {"command": ["sh", "-c", "exec docker-entrypoint.sh postgres -c max_connections=200"]},
        {"command": ["bash", "-c", "exec docker-entrypoint.sh -c max_connections=200"]},
        {"env": {"POSTGRES_INITDB_ARGS": "--data-checksums -c max_connections=200"}},
        {
            "files": {
                "/docker-entrypoint-initdb.d/a.sql": "ALTER SYSTEM SET max_connections TO '200';"
            }
        },
        {"files": {"/var/lib/postgresql/data/postgresql.conf": "max_connections = 200"}},
        {
            "args": ["-c", "config_file=/c/pg.conf"],
            "files": {"/c/pg.conf": "include_dir 'd'", "/c/d/a.conf": "max_connections = 200"},
        },
        {
            "args": ["-N200", "-c", "config_file=/c/pg.conf"],
            "files": {"/c/pg.conf": "max_connections = 9"},
        },
    ],
)
def test_ways_to_set_the_limit(fields):
    limit = database_of("postgres:16", **fields).max_connections
    assert (limit.value, limit.is_known) == (200, True)


def test_an_argument_that_is_filled_in_later_is_unknown():
    assert database_of("postgres:16", args=["-c", "max_connections=${N}"]).max_connections.unknowns


def test_an_argument_is_placed_exactly():
    origin = database_of("postgres:16", args=["-c", "max_connections=200"]).max_connections.origin
    assert (origin.keys, origin.span) == (("args", 1), Span(1, 17, 3))


@pytest.mark.parametrize(
    ("image", "args"),
    [
        ("postgres:16", ["-c max_connections=200"]),
        ("postgres:16", ["-c", "max_connections = 200"]),
        ("postgres:15", ["-c", "reserved_connections=2"]),
        ("postgres:16", ["-c", "transaction_timeout=5s"]),
    ],
)
def test_arguments_that_stop_the_server(image, args):
    assert [problem.trouble for problem in read(image, args=args).problems] == [Trouble.INVALID]


@pytest.mark.parametrize(
    "fields",
    [
        {"env": {"POSTGRES_MAX_CONNECTIONS": "300"}},
        {"files": {"/etc/postgresql/postgresql.conf": "max_connections = 300"}},
    ],
)
def test_what_the_official_image_never_reads(fields):
    reading = read("postgres:16", **fields)
    assert [problem.trouble for problem in reading.problems] == [Trouble.IGNORED]
    assert reading.databases[0].max_connections.at_most == 100


def test_a_script_that_edits_the_file_puts_the_default_in_doubt():
    script = (
        "echo max_connections=300 >> $PGDATA/postgresql.conf; exec docker-entrypoint.sh postgres"
    )
    assert database_of("postgres:16", command=["sh", "-c", script]).max_connections.assumptions


def test_a_configuration_out_of_sight_is_unknown():
    fields = {"args": ["-c", "config_file=/c/pg.conf"], "unseen_mounts": {"/c": UNSEEN}}
    assert database_of("postgres:16", **fields).max_connections.unknowns == (UNSEEN.reason,)


def test_an_unreadable_secret_leaves_the_official_default_known():
    assert database_of("postgres:16", unseen=[UNSEEN]).max_connections.is_known


def test_bitnami_and_red_hat_take_a_variable():
    env = {"POSTGRESQL_MAX_CONNECTIONS": "250"}
    for image in ("bitnami/postgresql:16", "registry.redhat.io/rhel9/postgresql-16"):
        assert database_of(image, env=env).max_connections.at_most == 250
        assert database_of(image, unseen=[UNSEEN]).max_connections.assumptions


def test_bitnamis_chart_mounts_more_configuration():
    files = {"/bitnami/postgresql/conf/conf.d/override.conf": "max_connections = 400"}
    assert database_of("bitnami/postgresql:16", files).max_connections.at_most == 400


@pytest.mark.parametrize(
    ("image", "fields", "limit", "idle_seconds"),
    [
        ("mysql:8.4", {}, 151, 28800),
        ("mariadb:11", {"args": ["--max-connections=500", "--wait_timeout", "60"]}, 500, 60),
        (
            "mysql:8",
            {"files": {"/etc/mysql/conf.d/a.cnf": MY_CNF}},
            300,
            28800,
        ),
        ("bitnami/mysql:8", {"env": {"MYSQL_EXTRA_FLAGS": "--max-connections=1000"}}, 1000, 28800),
    ],
)
def test_mysql(image, fields, limit, idle_seconds):
    database = database_of(image, **fields)
    assert (database.engine, database.port, database.usable.at_most) == ("mysql", 3306, limit - 5)
    assert database.cutoffs[0].limit.at_most == idle_seconds * 1000


@pytest.mark.parametrize(
    ("fields", "tunnels"),
    [
        ({"args": ["--structured-logs", "acme:eu:main"]}, [(None, "acme:eu:main")]),
        (
            {"args": ["--port=6000", "acme:eu:a", "acme:eu:b?port=7000", "acme:eu:c"]},
            [(6000, "acme:eu:a"), (7000, "acme:eu:b"), (6001, "acme:eu:c")],
        ),
        (
            {
                "command": [
                    "/cloud_sql_proxy",
                    "-instances=acme:eu:a=tcp:5432,x.com:acme:eu:b=tcp:0.0.0.0:5433",
                ]
            },
            [(5432, "acme:eu:a"), (5433, "x.com:acme:eu:b")],
        ),
        (
            {
                "env": {
                    "CSQL_PROXY_INSTANCE_CONNECTION_NAME": "acme:eu:a",
                    "CSQL_PROXY_PORT": "5432",
                }
            },
            [(5432, "acme:eu:a")],
        ),
        (
            {"env": {"CSQL_PROXY_INSTANCE_CONNECTION_NAME": in_secret("shop/sql", "name")}},
            [(None, None)],
        ),
    ],
)
def test_the_cloud_sql_proxy(fields, tunnels):
    reading = read("gcr.io/cloud-sql-connectors/cloud-sql-proxy:2.11", **fields)
    assert [(tunnel.port, tunnel.target.host) for tunnel in reading.tunnels] == tunnels


def test_an_image_of_any_name_is_a_server_by_its_port_and_its_options():
    files, args = (
        {"/etc/pg/main.conf": "max_connections = 70"},
        ["-c", "config_file=/etc/pg/main.conf"],
    )
    assert (
        database_of("acme/store:15", files, args=args, ports={5432: ""}).max_connections.value == 70
    )
    assert read("acme/store:15", args=["-c", "relay.toml"], ports={5432: ""}) is None
