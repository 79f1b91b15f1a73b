"""Real, throwaway PostgreSQL and PgBouncer processes on loopback.

with postgres("max_connections = 20") as server, pgbouncer(INI, server) as pooler:
    psycopg.connect(pooler.url("alice", "orders"))
    assert server.clients() == 1

Every role in USERS may log in to every database in DATABASES with no password, and none is
a superuser. An ini file names the server as `host=db port=5432`.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import psycopg
from psycopg.rows import dict_row

HOST = "127.0.0.1"
USERS = ("app", "alice", "bob", "carol", "lookup")
DATABASES = ("app", "orders", "billing", "reports")
SUPERUSER = "postgres"

# Both programs refuse to run as root.
_ACCOUNT = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


class RefusedError(RuntimeError):
    """The program ended instead of starting. The message is its log."""


def program(name: str) -> str | None:
    """Debian keeps PostgreSQL's programs, and PgBouncer, off an ordinary user's PATH."""
    newest_first = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join([os.environ["PATH"], *map(str, newest_first), "/usr/sbin"])
    return shutil.which(name, path=path)


@dataclass(frozen=True)
class Listener:
    port: int
    log: Path

    def url(self, user: str = "app", database: str = "app", scheme: str = "postgresql") -> str:
        return f"{scheme}://{user}@{HOST}:{self.port}/{database}"

    def query(self, sql: str, database: str = "postgres") -> list[tuple]:
        """As the superuser."""
        with psycopg.connect(self.url(SUPERUSER, database), autocommit=True) as admin:
            cursor = admin.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def show(self, what: str) -> dict[str, dict]:
        """A table of PgBouncer's console, by its first column."""
        url = self.url(SUPERUSER, "pgbouncer")
        with psycopg.connect(url, autocommit=True, row_factory=dict_row) as console:
            return {next(iter(row.values())): row for row in console.execute(f"SHOW {what}")}

    def clients(self) -> int:
        """The connections that PostgreSQL has from ordinary roles."""
        ordinary = f"backend_type = 'client backend' AND usename <> '{SUPERUSER}'"
        return self.query(f"SELECT count(*) FROM pg_stat_activity WHERE {ordinary}")[0][0]


def wait_until(condition: Callable[[], object], seconds: float = 20) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {seconds} s")
        time.sleep(0.01)


@contextlib.contextmanager
def postgres(conf: str = "", arguments: Iterable[str] = ()) -> Iterator[Listener]:
    """`conf` is the whole postgresql.conf."""
    with scratch({"postgresql.conf": conf}) as directory:
        data, port = directory / "data", free_port()
        shutil.copytree(_initialised(), data)
        _hand_over(data)
        fixed = {
            "config_file": directory / "postgresql.conf",
            "listen_addresses": HOST,
            "unix_socket_directories": "",
            "port": port,
            "fsync": "off",
        }
        options = [f"--{name}={value}" for name, value in fixed.items()]
        command = [program("postgres"), "-D", data, *arguments, *options]
        with _started(command, directory, port, "ready to accept", signal.SIGQUIT) as server:
            yield server


@contextlib.contextmanager
def pgbouncer(
    ini: str,
    server: Listener | None = None,
    listed_users: Iterable[str] = USERS,
    files: Mapping[str, str] | None = None,
    auth_type: str = "trust",
) -> Iterator[Listener]:
    """`files` are there for %include. Lines that say where to listen follow each [pgbouncer]."""
    port = free_port()
    listen = (
        f"listen_addr = {HOST}\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = {auth_type}\nauth_file = userlist.txt\nadmin_users = {SUPERUSER}\n"
    )

    def localised(text: str) -> str:
        if server:
            text = text.replace("host=db port=5432", f"host={HOST} port={server.port}")
        return re.sub(r"(?m)^\s*\[pgbouncer\].*\n?", lambda line: f"{line[0]}\n{listen}", text)

    texts = {
        name: localised(text) for name, text in {"pgbouncer.ini": ini, **(files or {})}.items()
    }
    texts["userlist.txt"] = auth_file(listed_users)
    command = [program("pgbouncer"), "pgbouncer.ini"]
    with (
        scratch(texts) as directory,
        _started(command, directory, port, "process up", signal.SIGKILL) as pooler,
    ):
        yield pooler


def auth_file(users: Iterable[str]) -> str:
    return "".join(f'"{user}" ""\n' for user in (SUPERUSER, *users))


def postgres_setting(name: str, files: Mapping[str, str], arguments: Iterable[str] = ()) -> str:
    """The value that PostgreSQL would start with, given a postgresql.conf and its includes."""
    with scratch(files) as directory:
        conf = f"--config_file={directory}/postgresql.conf"
        command = [program("postgres"), "-C", name, "-D", _initialised(), conf, *arguments]
        return _run(command, directory).strip()


@contextlib.contextmanager
def scratch(files: Mapping[str, str]) -> Iterator[Path]:
    """A directory that the servers' account owns. pytest's own is closed to other users."""
    with tempfile.TemporaryDirectory(prefix="poollint-") as name:
        directory = Path(name)
        for path, text in files.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_bytes(text.encode())
        _hand_over(directory)
        yield directory


def lasting_directory() -> Path:
    """A scratch directory that is removed when the tests end."""
    cleanup = contextlib.ExitStack()
    atexit.register(cleanup.close)
    return cleanup.enter_context(scratch({}))


@functools.cache
def _initialised() -> Path:
    """A data directory with the roles and databases, made once and then copied."""
    directory = lasting_directory()
    data = directory / "data"
    options = ["--auth=trust", f"--username={SUPERUSER}", "--no-sync", "--no-locale", "-E", "UTF8"]
    _run([program("initdb"), *options, "--wal-segsize=1", data], directory)
    statements = [
        *(f"CREATE ROLE {user} LOGIN" for user in USERS),
        "GRANT ALL ON SCHEMA public TO PUBLIC",
        *(f"CREATE DATABASE {database} STRATEGY FILE_COPY" for database in DATABASES),
    ]
    single_user = [program("postgres"), "--single", "-F", "-D", data, "-c", "exit_on_error=on"]
    _run([*single_user, "template1"], directory, "\n".join(statements) + "\n")
    return data


def _run(command: list, directory: Path, stdin: str = "") -> str:
    done = subprocess.run(
        command,
        cwd=directory,
        input=stdin,
        capture_output=True,
        errors="replace",
        timeout=120,
        **_ACCOUNT,
    )
    if done.returncode:
        raise RefusedError(done.stderr)
    return done.stdout


@contextlib.contextmanager
def _started(
    command: list, directory: Path, port: int, ready: str, stop: signal.Signals
) -> Iterator[Listener]:
    log = directory / "log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=directory, stdout=output, stderr=output, env={"LC_ALL": "C"}, **_ACCOUNT
        )
    try:
        wait_until(lambda: process.poll() is not None or ready.encode() in log.read_bytes(), 60)
        if process.poll() is not None:
            raise RefusedError(log.read_text(errors="replace"))
        yield Listener(port, log)
    finally:
        process.send_signal(stop)
        process.wait()


def _hand_over(directory: Path) -> None:
    for path in (directory, *directory.rglob("*")) if _ACCOUNT else ():
        shutil.chown(path, _ACCOUNT["user"])


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]
