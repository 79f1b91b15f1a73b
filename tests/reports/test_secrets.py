"""A password, planted wherever one can live, reaches no output."""

import base64
import json
import os
import pty
import subprocess
import sys

import pytest

from poollint.reports.safe import excerpt
from tests.support.files import run_cli, write
from tests.support.manifests import (
    cluster,
    deployment,
    hikari,
    manifest,
    pgbouncer,
    resource,
    secret,
)

PLANTED = "hunter2x"
SIZE = "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE"
ENGINE = "from sqlalchemy import URL, create_engine\n"


def files():
    def reading(name, key, variable):
        return deployment(
            name, hikari(50) | {variable: {"secretKeyRef": {"name": "s", "key": key}}}
        )

    url = f"jdbc:postgresql://db-rw/shop?password={PLANTED}&options=-c%20a.b={PLANTED}"
    encoded = base64.b64encode(PLANTED.encode()).decode()
    pooled = hikari(
        50,
        "pgbouncer:6432",
        f"shop?password={PLANTED}&currentSchema=a",
        CONNECTIONINITSQL=f"SET a.key = '{PLANTED}'",
    )
    return {
        "k8s/a.yaml": manifest(
            cluster(20),
            secret("s", {"url": url, "size": PLANTED}),
            resource("v1", "Secret", "t", data={"password": encoded}),
            reading("from-secret", "url", "SPRING_DATASOURCE_URL"),
            reading("wrong-key", "size", SIZE),
            deployment("raw-at", {"DATABASE_URL": f"postgresql://u:a@{PLANTED}@db-rw/shop"}),
            deployment(
                "raw-slash", {"DATABASE_URL": f"postgresql://u:a@{PLANTED}/{PLANTED}@db-rw/shop"}
            ),
            deployment("raw-equals", {"DATABASE_URL": f"postgres://u:a@{PLANTED}/b==@db-rw/shop"}),
            deployment("query-at", {"DATABASE_URL": f"postgres://db-rw:1/a?password=a@{PLANTED}"}),
            deployment("jdbc-at", hikari(5, "u:1234", f"{PLANTED}@db-rw")),
            deployment("dsn", {"DB_DSN": f"host=db-rw dbname=shop user=u password={PLANTED}"}),
            deployment(
                "ado", {"DB": f"Host=db-rw;Database=shop;Password={PLANTED};MaxPoolSize=500"}
            ),
            deployment("pooled", pooled),
            *pgbouncer(
                "pool_mode = transaction", f"* = host=db-rw password={PLANTED} pool_size=90"
            ),
        ),
        "k8s/one-line.json": json.dumps(
            deployment("line", {"P": PLANTED, **hikari(90), "Q": PLANTED})
        ),
        "k8s/broken.yaml": (
            f"apiVersion: v1\nkind: Secret\nstringData:\n  a: {PLANTED}: {PLANTED}\n"
        ),
        "k8s/alias.yaml": f"apiVersion: v1\nkind: Secret\nstringData:\n  a: *{PLANTED}\n",
        "k8s/unquoted.yaml": f'apiVersion: v1\nkind: ConfigMap\ndata:\n  a: "{PLANTED}\n',
        "a/hikari.properties": f"jdbcUrl={url}\npassword={PLANTED}\nconnectionTimeout=0\n",
        "b/hikari.properties": f"jdbcUrl={url}\npassword=\\u{PLANTED}\nmaximumPoolSize=1\n",
        "c/hikari.properties": f"jdbcUrl={url}\npasword={PLANTED}\npassword=a\n{PLANTED}\n",
        "a/pgbouncer.ini": f"[databases]\na = host=h password={PLANTED} ; note\n[pgbouncer]\n",
        "b/pgbouncer.ini": f"[databases]\na = postgres://u:{PLANTED}@h/a\n[pgbouncer]\n",
        "c/pgbouncer.ini": f"[databases]\na = host=h password=a {PLANTED}=b\n[pgbouncer]\n",
        "a/postgresql.conf": f'primary_conninfo = "password={PLANTED}"\n',
        "one/requirements.txt": "sqlalchemy\n",
        "one/main.py": (
            f'{ENGINE}a = create_engine("postgresql://u:{PLANTED}@h/a", max_overflow=-1)\nb ='
            f' create_engine(URL.create("postgresql", "u", "{PLANTED}", "h"),'
            f' pool_timeout=None)\nkey = "{PLANTED}"; c = create_engine("postgresql://h/c",'
            f" pool_size=0)  # {PLANTED}\n"
        ),
        "two/requirements.txt": "sqlalchemy\n",
        "two/main.py": f'{ENGINE}a = create_engine("postgresql://u:{PLANTED}@h/a" "\n',
    }


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"check -v --format {name}"
            for name in ("text", "json", "sarif", "github", "gitlab", "markdown")
        ),
        "check --diff",
        *(f"budget --format {name}" for name in ("text", "json", "html")),
        "alerts",
        "annotate --diff",
        "init",
    ],
)
def test_no_password_in_any_output(repo, capfd, command):
    write(repo, files())
    run = run_cli(*command.split())
    assert run.status in (0, 1), run.err
    written = (repo / "poollint.yaml").read_text() if command == "init" else ""
    everything = "\n".join((run.out, run.err, written, *capfd.readouterr()))
    assert everything.strip()
    assert [line for line in everything.splitlines() if PLANTED in line.lower()] == []


def test_names_cannot_send_control_sequences_or_ci_commands(repo):
    app = deployment("a\x1b[2J\n::error::b##[c]", hikari(500))
    write(repo, {"a.json": json.dumps(app), "b.yaml": manifest(cluster())})
    out = run_cli("check", "-v").out
    assert "a\\x1b[2J\\n" in out
    assert "\x1b" not in out
    assert "##[" not in out
    assert "\n::" not in out


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(repo, no_color, coloured):
    reader, terminal = pty.openpty()
    command = [sys.executable, "-c", "from poollint.cli import main; main()", "check"]
    subprocess.run(command, stdout=terminal, env=os.environ | {"NO_COLOR": no_color}, check=True)
    assert (b"\x1b[" in os.read(reader, 4096)) == coloured


@pytest.mark.parametrize("key", ["instance_class", "instance_type", "tier", "sku_name"])
def test_a_server_s_size_is_shown(key):
    line = f'  {key} = "db.t4g.small"'
    assert excerpt(line, line.index("db.") + 1, 12).text == line
