import pytest

from poollint.model.finding import Trouble
from poollint.model.origin import in_file
from poollint.model.text import HOLE, Text
from poollint.readers.poolers.pgbouncer import read_pooler
from tests.support.containers import MANIFEST, UNSEEN, container_of, in_secret, launched

INI = "[databases]\norders = host=db\n[pgbouncer]\ndefault_pool_size = %s\nlisten_port = 7000\n"
PATH = "/etc/pgbouncer/pgbouncer.ini"


def read(image, files=None, source=None, **fields):
    texts = {path: Text(text, in_file("config.yaml"), path) for path, text in (files or {}).items()}
    return read_pooler(launched(container_of(image, files=texts, **fields), source))


def pooler_of(image, files=None, **fields):
    reading = read(image, files, **fields)
    assert reading.problems == []
    return reading.poolers[0]


@pytest.mark.parametrize(
    ("image", "version"),
    [
        ("edoburu/pgbouncer:v1.23.1-p3", (1, 23)),
        ("docker.io/bitnami/pgbouncer:1.20.1-debian-11-r5", (1, 20)),
        ("registry.local:5000/pgbouncer:1.18.0@sha256:1.22", (1, 18)),
        ("apache/airflow:airflow-pgbouncer-2024.01.19-1.21.0", (1, 21)),
        ("crunchydata/crunchy-pgbouncer:ubi8-1.21-3", (1, 21)),
        ("edoburu/pgbouncer:latest", None),
        ("acme/pgbouncer:1.0.3", None),
        ("acme/proxy:1.21.0", None),
    ],
)
def test_the_version_comes_from_the_tag(image, version):
    pooler = pooler_of(image, {PATH: INI % 5}, command=["pgbouncer", "-u", "nobody", PATH])
    assert (pooler.version, pooler.port, pooler.number("default_pool_size").at_most) == (
        version,
        7000,
        5,
    )


@pytest.mark.parametrize(
    ("image", "fields"),
    [
        ("prometheuscommunity/pgbouncer-exporter:v0.8.0", {"name": "pgbouncer"}),
        ("apache/airflow:airflow-pgbouncer-exporter-2024.06.18", {"name": "metrics-exporter"}),
        ("edoburu/pgbouncer:1.22.0", {"command": ["psql", "-c", "RELOAD"]}),
        ("busybox", {"name": "wait-for-pgbouncer", "is_init": True}),
        ("acme/shop:1", {"env": {"PGBOUNCER_HOST": "pgbouncer", "DB_HOST": "pgbouncer"}}),
    ],
)
def test_what_only_stands_beside_pgbouncer_is_not_it(image, fields):
    assert read(image, {PATH: INI % 5}, **fields) is None


def test_with_no_backend_in_its_variables_an_image_can_only_be_running_the_mounted_file():
    pooler = pooler_of("pgbouncer/pgbouncer:1.24.0", {PATH: INI % 5})
    assert pooler.number("default_pool_size").at_most == 5


@pytest.mark.parametrize(("edit", "is_read"), [("", True), ("echo $MORE >> /tmp/p.ini", False)])
def test_a_file_that_the_command_writes_whole(edit, is_read):
    script = f"cat > /tmp/p.ini <<EOF\n{INI % '${SIZE}'}\nEOF\n{edit}\nexec pgbouncer /tmp/p.ini"
    pooler = pooler_of("acme/pgbouncer", {}, command=["sh", "-c", script], env={"SIZE": "7"})
    size = pooler.number("default_pool_size")
    assert (size.is_known and size.value) == (7 if is_read else False)


def test_a_renamed_image_is_known_by_its_dockerfile():
    source = {
        "proxy/Dockerfile": f"FROM edoburu/pgbouncer:1.21.0\nCOPY pgbouncer.ini {PATH}\n",
        "proxy/pgbouncer.ini": INI % 8,
    }
    pooler = pooler_of("acme/proxy:3", source=source)
    size = pooler.number("default_pool_size")
    assert (pooler.version, size.at_most, size.origin.path) == ((1, 21), 8, "proxy/pgbouncer.ini")


def test_a_placeholder_that_pgbouncer_itself_meets_is_refused():
    reading = read("edoburu/pgbouncer:1.22.0", {PATH: INI % "${SIZE}"}, env={"SIZE": "9"})
    assert [problem.trouble for problem in reading.problems] == [Trouble.INVALID]


@pytest.mark.parametrize(
    ("image", "files", "env"),
    [
        ("edoburu/pgbouncer:${TAG}", {PATH: INI % "${SIZE}"}, {}),
        ("edoburu/pgbouncer", {}, {"DB_HOST": "db", "DEFAULT_POOL_SIZE": "${SIZE}"}),
    ],
)
def test_a_manifest_that_is_itself_a_template_leaves_the_value_unknown(image, files, env):
    assert pooler_of(image, files, env=env).number("default_pool_size").unknowns


@pytest.mark.parametrize("target", ["/tmp/pgbouncer.ini", PATH])
def test_a_template_is_filled_at_start_up(target):
    script = f"envsubst < /config/pgbouncer.ini > {target} && exec pgbouncer {target}"
    pooler = pooler_of(
        "edoburu/pgbouncer:1.22.0",
        {"/config/pgbouncer.ini": INI % "${SIZE}"},
        command=["sh", "-c", script],
        env={"SIZE": "9"},
    )
    size = pooler.number("default_pool_size")
    assert (size.at_most, size.origin) == (9, MANIFEST.child("env", "SIZE"))


def test_a_file_out_of_sight_is_unknown_and_not_the_defaults():
    pooler = pooler_of("edoburu/pgbouncer:1.22.0", unseen_mounts={"/etc/pgbouncer": UNSEEN})
    assert pooler.number("default_pool_size").unknowns == (UNSEEN.reason,)
    assert pooler.word("pool_mode").value == HOLE
    assert pooler.entry_for("orders").address.host is None


def test_bitnami():
    env = {
        "POSTGRESQL_HOST": "db",
        "POSTGRESQL_USERNAME": "svc",
        "PGBOUNCER_DATABASE": "orders",
        "PGBOUNCER_SET_DATABASE_USER": "yes",
        "PGBOUNCER_POOL_MODE": "transaction",
        "PGBOUNCER_MIN_POOL_SIZE": "",
        "PGBOUNCER_MAX_CLIENT_CONN_FILE": "/run/clients",
        "PGBOUNCER_USERLIST": '"alice" "x"',
        "PGBOUNCER_DSN_0": "reports=host=replica pool_size=4",
        "PGBOUNCER_DSN_2": "after_the_gap=host=db",
    }
    pooler = pooler_of("bitnamilegacy/pgbouncer:1.24.1", {"/run/clients": "900\n"}, env=env)
    hosts = {name: (each.address.host, each.address.user) for name, each in pooler.entries.items()}
    assert hosts == {"orders": ("db", "svc"), "reports": ("replica", None)}
    assert (pooler.port, pooler.word("pool_mode").value) == (6432, "transaction")
    assert pooler.number("max_client_conn").at_most == 900
    assert pooler.number("default_pool_size").name == "PGBOUNCER_DEFAULT_POOL_SIZE"
    assert pooler.word("ignore_startup_parameters").value == "extra_float_digits"
    assert pooler.listed_users == {"svc", "alice"}


@pytest.mark.parametrize(
    ("env", "entries"),
    [
        ({"DB_HOST": "db", "DB_USER": "svc"}, {"*": "db"}),
        ({"DATABASE_URL": "postgres://svc:pw@db/orders"}, {"orders": "db"}),
        ({"DATABASE_URLS": "postgres://svc:pw@a/x,postgres://svc:pw@b/y"}, {"x": "a", "y": "b"}),
        ({"DATABASE_URL": in_secret("shop/db", "url")}, {"*": None}),
    ],
)
def test_edoburu(env, entries):
    pooler = pooler_of("edoburu/pgbouncer:v1.24.0-p0", env={**env, "DEFAULT_POOL_SIZE": "7"})
    assert {name: entry.address.host for name, entry in pooler.entries.items()} == entries
    assert not any(entry.address.user for entry in pooler.entries.values())
    assert (pooler.port, pooler.number("default_pool_size").at_most) == (5432, 7)
    assert "pw" not in repr(pooler).replace("password", "")


def test_a_backend_in_a_secret_keeps_the_secrets_name():
    env = {"DATABASE_URL": in_secret("shop/db", "url")}
    assert pooler_of("edoburu/pgbouncer", env=env).entries["*"].address.gap.secret == "shop/db"


def test_the_projects_own_image_always_forces_a_user():
    pooler = pooler_of(
        "pgbouncer/pgbouncer", env={"DATABASES_HOST": "db", "DATABASES_POOL_SIZE": "3"}
    )
    entry = pooler.entries["*"]
    assert (entry.address.user, entry.settings.numbers["pool_size"].value) == ("postgres", 3)
    assert pooler.version == (1, 15)


def test_defaults_are_only_assumed_beside_an_unreadable_source():
    pooler = pooler_of(
        "bitnami/pgbouncer", env={"PGBOUNCER_MAX_CLIENT_CONN": "50"}, unseen=[UNSEEN]
    )
    assert pooler.number("max_client_conn").is_known
    assert pooler.number("default_pool_size").assumptions
    assert pooler.entry_for("orders").address.gap.secret == UNSEEN.secret


def test_an_image_with_neither_a_file_nor_a_backend_is_configured_out_of_sight():
    assert pooler_of("edoburu/pgbouncer").number("default_pool_size").unknowns


@pytest.mark.parametrize(
    ("image", "name", "trouble", "cure"),
    [
        ("edoburu/pgbouncer", "PGBOUNCER_POOL_MODE", Trouble.IGNORED, "rename it to POOL_MODE"),
        ("edoburu/pgbouncer", "POOL_SIZE", Trouble.INVALID, "rename it to DEFAULT_POOL_SIZE"),
        (
            "edoburu/pgbouncer",
            "MAX_CLIENT_CONNECTIONS",
            Trouble.IGNORED,
            "rename it to MAX_CLIENT_CONN",
        ),
        ("bitnami/pgbouncer", "POOL_MODE", Trouble.IGNORED, "rename it to PGBOUNCER_POOL_MODE"),
        (
            "bitnami/pgbouncer",
            "PGBOUNCER_POOL_SIZE",
            Trouble.IGNORED,
            "rename it to PGBOUNCER_DEFAULT_POOL_SIZE",
        ),
        (
            "bitnami/pgbouncer",
            "PGBOUNCER_MAX_USER_CONNECTIONS",
            Trouble.IGNORED,
            "set max_user_connections in a mounted pgbouncer.ini",
        ),
    ],
)
def test_a_variable_that_the_image_does_not_take(image, name, trouble, cure):
    [problem] = read(image, env={"DB_HOST": "db", "POSTGRESQL_HOST": "db", name: "5"}).problems
    assert (problem.trouble, problem.remedy.text) == (trouble, cure)
    assert problem.origin == MANIFEST.child("env", name)


def test_an_applications_variables_are_not_mistaken_for_misspellings():
    env = {"DB_HOST": "db", "DB_POOL_SIZE": "5", "DB_MAX_CONNECTIONS": "9", "REDIS_POOL_SIZE": "2"}
    assert read("edoburu/pgbouncer", env=env).problems == []


def test_an_application_can_be_named_after_pgbouncer():
    source = {"pgbouncer-demo/requirements.txt": "flask", "pgbouncer-demo/app.py": ""}
    assert read("acme/pgbouncer-demo:1", source=source) is None


def test_a_mounted_file_takes_the_place_of_every_variable():
    reading = read("edoburu/pgbouncer", {PATH: INI % 5}, env={"POOL_MODE": "transaction"})
    assert [problem.aspect for problem in reading.problems] == ["POOL_MODE"]
    assert reading.poolers[0].word("pool_mode").value == "session"
