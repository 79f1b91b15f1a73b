"""PgCat, Pgpool-II, ProxySQL and the hosted poolers, through the same rules as PgBouncer."""

import contextlib
import os
import signal
import subprocess

import psycopg
import pytest

from tests.support.files import places
from tests.support.manifests import (
    cluster,
    config_map,
    deployment,
    hikari,
    manifest,
    pgbouncer,
    service,
)
from tests.support.postgres import HOST, free_port, postgres, program, scratch, wait_until

PGCAT = """\
[general]
port = 6432
[pools.shop]
pool_mode = "Transaction"
[pools.shop.users.0]
username = "app"
pool_size = 12
[pools.shop.users.1]
username = "reports"
pool_size = 3
pool_mode = "session"
[pools.shop.shards.0]
servers = [["elsewhere", 5432, "replica"], ["db-rw", 5432, "primary"]]
database = "shop"
"""
PROXYSQL = """\
# a comment
mysql_variables = { max_connections = 50; interfaces = "0.0.0.0:3306" }
mysql_servers = (
  { address = "reader", hostgroup = 2 },
  { address = "writer", port = 3306, hostgroup = 1, max_connections = 30 }
)
mysql_users = ({ username = "app", default_hostgroup = 1 }, { username = "reports" })
"""
SET = {"CONNECTIONINITSQL": "SET search_path TO orders"}
NEON = "ep-a-1%s.eu-central-1.aws.neon.tech"
SUPABASE = "aws-0-eu-west-1.pooler.supabase.com"


def fleet(image, files, *clients, env=None, port=5432):
    mounts = [{"name": "own", "mountPath": "/etc/own"}]
    volumes = {"volumes": [{"name": "own", "configMap": {"name": "own"}}]}
    pooler = deployment("pooler", env, 1, 0, image=image, volumeMounts=mounts, pod=volumes)
    apps = [deployment(f"app-{number}", each, 2, 0) for number, each in enumerate(clients)]
    objects = config_map("own", files), pooler, service("pooler", port), cluster(), *apps
    return {"k8s.yaml": manifest(*objects)}


def peaks(result):
    return {each["name"]: each["peak_connections"] for each in result["databases"]}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_pgcat_keeps_a_pool_for_each_user(lint, line_end):
    files = {"pgcat.toml": PGCAT.replace("\n", line_end)}
    clients = hikari(10, "pooler", **SET), hikari(2, "pooler", user="reports")
    result = lint(fleet("ghcr.io/postgresml/pgcat:v1.2.0", files, *clients))
    assert peaks(result)["shop/db"] == 12 + 3
    assert result.rules() - {"database-limit-unknown"} == {
        "session-pool-starved",
        "txn-prepared-statements",
        "txn-session-state",
    }
    assert "prepared_statements_cache_size is 0" in str(result.finding("txn-prepared-statements"))


def test_a_pooler_that_leads_to_another_is_called_by_its_own_product(lint):
    files = {"pgcat.toml": PGCAT.replace('"db-rw", 5432', '"pgbouncer", 6432')}
    near = fleet("postgresml/pgcat", files, hikari(10, "pooler"))
    result = lint(near | {"far.yaml": manifest(*pgbouncer())})
    assert {each["library"] for each in result["pools"]} == {"HikariCP", "PgCat"}


@pytest.mark.parametrize(("mark", "line_end"), [("\ufeff", "\n"), ("", "\r")])
@pytest.mark.parametrize(
    ("image", "name", "text", "peak"),
    [
        ("postgresml/pgcat", "pgcat.toml", PGCAT, 12),
        ("pgpool/pgpool", "pgpool.conf", "num_init_children = 9\nbackend_hostname0 = 'db-rw'\n", 9),
        ("proxysql/proxysql", "proxysql.cnf", PROXYSQL, 30),
    ],
    ids=["PgCat", "Pgpool-II", "ProxySQL"],
)
def test_a_mark_or_old_line_ends_change_nothing(lint, image, name, text, peak, mark, line_end):
    files = {name: mark + text.replace("\n", line_end)}
    assert max(peaks(lint(fleet(image, files, hikari(50, "pooler")))).values()) == peak


def test_the_place_of_a_fault_in_pgcats_file_is_named(lint):
    files = {"pgcat.toml": PGCAT.replace("port = ", "port =\xa0")}
    result = lint(fleet("postgresml/pgcat", files, hikari(5, "pooler")))
    assert "line 2, column 7" in result.finding("input-not-checked")["message"]


def test_a_line_of_pgcats_file_is_pointed_at(lint):
    files = fleet("postgresml/pgcat", {"pgcat.toml": PGCAT}, hikari(2, "pooler", user="reports"))
    files["k8s.yaml"] = files["k8s.yaml"].replace("pgcat.toml", "x").replace(
        "size = 3", ""
    ).replace("ConfigMap", "Other") + (
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: own, namespace: shop}\n"
        "data:\n  pgcat.toml: |\n" + "".join(f"    {line}\n" for line in PGCAT.splitlines())
    )
    line = files["k8s.yaml"].splitlines().index("    pool_size = 3") + 1
    assert ("k8s.yaml", line) in places(lint(files).finding("session-pool-starved"))


@pytest.mark.parametrize("image", ["postgresml/pgcat", "pgpool/pgpool", "proxysql/proxysql"])
def test_a_configuration_out_of_sight_proves_nothing(lint, image):
    result = lint(fleet(image, {}, hikari(500, "pooler")))
    assert (result.status, result["poolers"][0]["client_limit"]) == (0, None)


@pytest.mark.parametrize(
    ("image", "name"), [("postgresml/pgcat", "pgcat.toml"), ("proxysql/proxysql", "proxysql.cnf")]
)
def test_a_file_that_its_pooler_refuses_is_named(lint, image, name):
    result = lint(fleet(image, {name: "= ="}, hikari(5, "pooler")))
    assert "it is not " in result.finding("input-not-checked")["message"]


@pytest.mark.parametrize(
    ("image", "files", "env"),
    [
        (
            "bitnami/pgpool:4",
            {},
            {"PGPOOL_BACKEND_NODES": "0:db-rw:5432,", "PGPOOL_NUM_INIT_CHILDREN": "15"},
        ),
        (
            "pgpool/pgpool",
            {"pgpool.conf": "backend_hostname0 = 'db-rw'  # main\r\nnum_init_children = 9\r\n"},
            {"PGPOOL_PARAMS_NUM_INIT_CHILDREN": "15"},
        ),
    ],
)
def test_pgpool_serves_as_many_clients_as_it_has_children(lint, image, files, env):
    result = lint(fleet(image, files, hikari(8, "pooler", **SET), env=env))
    assert (result.peak, result.rules()) == (15, {"pooler-clients-over-limit"})
    assert "16 client connections but accepts 15" in str(result["findings"])


@pytest.mark.needs("postgres", "pgpool")
@pytest.mark.parametrize(("children", "fits"), [(3, False), (4, True)])
def test_the_real_pgpool_agrees(lint, children, fits):
    port, conf = free_port(), f"num_init_children = {children}\nbackend_hostname0 = 'db-rw'\n"
    result = lint(fleet("pgpool/pgpool", {"pgpool.conf": conf}, hikari(2, "pooler")))
    assert bool(result.findings("pooler-clients-over-limit")) != fits
    with postgres() as server, scratch({}) as home, contextlib.ExitStack() as stack:
        places = ("socket_dir", "pcp_socket_dir", "logdir")
        conf = conf.replace("db-rw", HOST) + "".join(f"{key} = '{home}'\n" for key in places)
        conf += f"backend_port0 = {server.port}\nport = {port}\nlisten_addresses = '{HOST}'\n"
        conf += f"pcp_listen_addresses = ''\npid_file_name = '{home}/pid'\npool_passwd = ''\n"
        (home / "conf").write_text(conf + "backend_clustering_mode = 'raw'\n")
        (home / "pcp").touch()
        log = stack.enter_context((home / "log").open("wb"))
        command = [program("pgpool"), "-n", "-f", home / "conf", "-F", home / "pcp"]
        process = subprocess.Popen(command, stderr=log, start_new_session=True)
        stack.callback(process.wait)
        stack.callback(os.killpg, process.pid, signal.SIGKILL)
        wait_until(lambda: b"successfully started" in (home / "log").read_bytes(), 60)

        def connect(seconds):
            url = f"postgresql://app@{HOST}:{port}/app?connect_timeout={seconds}"
            stack.enter_context(psycopg.connect(url)).execute("SELECT 1")

        for _ in range(3):
            connect(30)
        with contextlib.nullcontext() if fits else pytest.raises(psycopg.errors.ConnectionTimeout):
            connect(30 if fits else 2)
        assert server.clients() == result.peak


def test_proxysql_has_one_pool_for_all_its_users(lint):
    def client(user):
        url = {"SPRING_DATASOURCE_URL": f"jdbc:mysql://pooler/{user}"}
        return hikari(15, user=user, **SET) | url

    files = {"proxysql.cnf": PROXYSQL}
    result = lint(fleet("proxysql/proxysql:2", files, client("app"), client("reports"), port=3306))
    assert peaks(result)["shop/writer"] == 30
    assert "60 client connections but accepts 50" in str(
        result.finding("pooler-clients-over-limit")
    )
    assert not any(rule.startswith("txn-") for rule in result.rules())


@pytest.mark.parametrize(
    ("host", "rules"),
    [
        (f"{SUPABASE}:6543", {"txn-prepared-statements", "txn-session-state"}),
        (f"{SUPABASE}:5432", set()),
        (NEON % "-pooler", {"txn-session-state"}),
        (NEON % "", set()),
        ("a.proxy-b.eu-west-1.rds.amazonaws.com", {"proxy-pinning"}),
    ],
)
def test_a_hosted_pooler_is_known_by_its_host_and_port(lint, host, rules):
    app = deployment("app", hikari(5, host, MAXLIFETIME=900_000, **SET))
    assert lint({"a.yaml": manifest(app)}).rules() - {"database-limit-unknown"} == rules


def test_neons_pooled_and_direct_hosts_are_one_server(lint):
    apps = (deployment(f"a{kind}", hikari(200, NEON % kind), 1, 0) for kind in ("", "-pooler"))
    config = f"databases: {{neon: {{hosts: [{NEON % ''}], max_connections: 100}}}}"
    assert lint({"a.yaml": manifest(*apps), "poollint.yaml": config}).peak == 200 + 90


def test_supabases_projects_are_apart_though_they_share_a_host(lint):
    apps = (deployment(n, hikari(5, SUPABASE, user=f"postgres.{n}"), 1, 0) for n in "ab")
    assert peaks(lint({"a.yaml": manifest(*apps)})) == {
        "db.a.supabase.co": 5,
        "db.b.supabase.co": 5,
    }


def test_a_proxysql_hostgroup_that_is_a_list_matches_no_user(lint):
    files = {"proxysql.cnf": PROXYSQL.replace("hostgroup = 2", "hostgroup = [2]")}
    app = hikari(15) | {"SPRING_DATASOURCE_URL": "jdbc:mysql://pooler/app"}
    assert peaks(lint(fleet("proxysql/proxysql:2", files, app, port=3306)))["shop/writer"] == 30
