"""Programs in JavaScript and Go fill their pools, and the server counts the connections."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.languages import GO, GO_ENV, NODE, NODE_ENV, NODE_LIBRARIES, go_files, node_files
from tests.support.postgres import postgres, wait_until

ASKED = 25  # queries at once, on each pool
WAIT = "SELECT pg_advisory_lock_shared(1)"
HOLD_JS = f"""globalThis.hold = async (pool) => {{
  if (pool.initialize) await pool.initialize();
  const ask = pool.unsafe ?? pool.raw ?? pool.query;
  for (let i = 0; i < {ASKED}; i++) ask.call(pool, "{WAIT}").then(() => {{}});
}};"""
HOLD_GO = f"""package main

import "database/sql"

var held []*sql.DB

func hold(db *sql.DB) {{ held = append(held, db) }}
func wait()           {{}}
func finish() {{
    for _, db := range held {{
        for i := 0; i < {ASKED}; i++ {{
            go db.Exec("{WAIT}")
        }}
    }}
    select {{}}
}}
"""


def known(cases):
    return [name for name, case in cases.items() if not {"~", "?"} & set(case[-1])]


@pytest.fixture(scope="module")
def server():
    import psycopg

    with postgres() as running, psycopg.connect(running.url("postgres"), autocommit=True) as holder:
        holder.execute("SELECT pg_advisory_lock(1)")  # every query waits for it
        yield running


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(text)


def check(server, command, directory, env, figures):
    expected = sum(min(float(each), ASKED) for each in figures.split())
    env = env | {"PATH": os.environ["PATH"], "DATABASE_URL": server.url(), "PGSSLMODE": "disable"}
    with subprocess.Popen(command, cwd=directory, env=env) as process:
        try:
            wait_until(lambda: server.clients() >= expected or process.poll() is not None)
            time.sleep(0.15)  # one connection too many would have been opened by now
            assert server.clients() == expected
        finally:
            process.kill()
            process.wait()
            server.query(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'"
            )
            wait_until(lambda: server.clients() == 0)


@pytest.mark.needs("postgres", "node", "knex")
@pytest.mark.parametrize("name", known(NODE | NODE_LIBRARIES))
def test_node(server, tmp_path, name):
    program, figures = (NODE | NODE_LIBRARIES)[name]
    write(tmp_path, node_files(program) | {"hold.js": HOLD_JS})
    # The other packages are installed beside Knex, which has a program to be found by.
    modules = Path(shutil.which("knex")).resolve().parents[2]
    env = NODE_ENV | {"NODE_PATH": str(modules)}
    check(server, ["node", "-r", "./hold.js", "main.js"], tmp_path, env, figures)


@pytest.fixture(scope="module")
def go_env(tmp_path_factory):
    """Debian's packages, with no network."""
    home = tmp_path_factory.mktemp("go")
    settings = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "CGO_ENABLED": "0"}
    return settings | {"PATH": os.environ["PATH"], "HOME": str(home), "GOFLAGS": "-ldflags=-w"}


@pytest.mark.needs("postgres", "go")
@pytest.mark.parametrize("name", known(GO))
def test_go(server, tmp_path, go_env, name):
    body, rest, figures = GO[name]
    write(tmp_path, go_files(body, rest) | {"hold.go": HOLD_GO})
    subprocess.run(["go", "build", "-o", "shop", "."], cwd=tmp_path, env=go_env, check=True)
    check(server, ["./shop"], tmp_path, GO_ENV, figures)
