"""One set of files, given both to poollint and to the real software."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import re
import subprocess
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

import asyncpg
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncEngine

from tests.support import manifests, postgres

JARS = ("HikariCP", "postgresql", "slf4j-api", "slf4j-nop")
PROPERTIES = "src/main/resources/hikari.properties"
POM = """<project><groupId>shop</groupId><artifactId>shop</artifactId><dependencies>
<dependency><groupId>com.zaxxer</groupId><artifactId>HikariCP</artifactId><version>{}</version></dependency>
<dependency><groupId>org.postgresql</groupId><artifactId>postgresql</artifactId><version>{}</version></dependency>
</dependencies></project>
"""


class DatabaseError(Exception):
    """What the application's driver or pool raised."""


@dataclass(frozen=True)
class App:
    """`text` is a Python module that makes `engine`, or else a hikari.properties."""

    text: str
    pods: int = 1
    annotations: dict = field(default_factory=dict)

    @property
    def is_python(self):
        return "engine =" in self.text


@dataclass(frozen=True)
class Stack:
    """Applications reach PostgreSQL at db:5432, and PgBouncer at pgbouncer:6432."""

    apps: dict[str, App]
    conf: str = ""
    ini: str = ""

    def files(self, listed_users=()):
        objects = [*self._server(), *self._pooler(listed_users)]
        files = {"poollint.yaml": "databases: {shop/db: {margin: 0}}\n"}
        for name, app in self.apps.items():
            command = {"command": ["uvicorn", "main:app"]} if app.is_python else {}
            annotations = {f"poollint.io/{key}": value for key, value in app.annotations.items()}
            objects.append(
                manifests.deployment(name, None, app.pods, 0, annotations=annotations, **command)
            )
            if app.is_python:
                files |= {f"{name}/main.py": app.text, f"{name}/requirements.txt": "sqlalchemy\n"}
            else:
                versions = map(_jar_version, JARS[:2])
                files |= {
                    f"{name}/{PROPERTIES}": app.text,
                    f"{name}/pom.xml": POM.format(*versions),
                }
        return files | {"k8s.yaml": manifests.manifest(*objects)}

    def edited(self, old, new):
        """With a piece of text replaced in the one file that has it."""
        assert sum(old in text for text in self._texts()) == 1, old
        apps = {
            name: replace(app, text=app.text.replace(old, new)) for name, app in self.apps.items()
        }
        return Stack(apps, self.conf.replace(old, new), self.ini.replace(old, new))

    def with_numbers_of(self, remedy):
        """With the settings changed as a remedy's "set NAME to N" says."""
        stack, changes = self, re.findall(r"(?:set|and) (\w+) to (\w+)", remedy)
        assert changes, remedy
        named = re.match(r"in shop/(\w+),", remedy)
        for name, value in changes:
            app = stack.apps[named[1]] if named else None
            if name == "replicas":
                stack = replace(stack, apps=stack.apps | {named[1]: replace(app, pods=int(value))})
                continue
            texts = app.text if app else "\n".join(stack._texts())
            [written] = set(re.findall(rf"\b{name} ?= ?\w+", texts))
            stack = stack.edited(written, re.sub(r"\w+$", value, written))
        return stack

    @contextlib.contextmanager
    def running(self, server=None):
        """A `server` that is already up saves starting one, where `conf` does not matter."""
        with contextlib.ExitStack() as cleanup:
            server = server or cleanup.enter_context(postgres.postgres(self.conf))
            pooler = (
                cleanup.enter_context(postgres.pgbouncer(self.ini, server)) if self.ini else None
            )
            yield Running(self, server, pooler, cleanup)

    def _texts(self):
        return [self.conf, self.ini, *(app.text for app in self.apps.values())]

    def _server(self):
        mounted = _mounting("db", "/etc/postgresql")
        arguments = ["-c", "config_file=/etc/postgresql/postgresql.conf"]
        yield manifests.config_map("db", {"postgresql.conf": self.conf})
        yield manifests.deployment("db", image="postgres", args=arguments, **mounted)
        yield manifests.service("db")

    def _pooler(self, listed_users):
        if self.ini:
            data = {"pgbouncer.ini": self.ini, "userlist.txt": postgres.auth_file(listed_users)}
            yield manifests.config_map("pgbouncer", data)
            yield from manifests.pgbouncer(version=pgbouncer_release())[1:]


@dataclass
class Running:
    stack: Stack
    server: postgres.Listener
    pooler: postgres.Listener | None
    cleanup: contextlib.ExitStack

    def start(self, name):
        """One pod of an application."""
        app = self.stack.apps[name]
        text = app.text.replace("db:5432", f"{postgres.HOST}:{self.server.port}")
        if self.pooler:
            text = text.replace("pgbouncer:6432", f"{postgres.HOST}:{self.pooler.port}")
        return (PythonPod if app.is_python else HikariPod)(text, self.cleanup)

    def pods(self):
        return [self.start(name) for name, app in self.stack.apps.items() for _ in range(app.pods)]


class PythonPod:
    def __init__(self, text, cleanup):
        self.module, self._cleanup = {}, cleanup
        exec(text, self.module)
        self._waiting = set()
        self._runner = cleanup.enter_context(asyncio.Runner())
        engine = self.module["engine"]
        self._is_async = isinstance(engine, AsyncEngine)
        cleanup.callback(self._do, engine.dispose)

    def call(self, function, *arguments):
        return self._do(self.module[function], *arguments)

    def hold(self):
        connection = self._do(self.module["engine"].connect)
        self._cleanup.callback(self._do, connection.invalidate)
        self._do(connection.exec_driver_sql, "SELECT 1")
        self._do(connection.commit)

    def run(self, sql, on_checkout=lambda: None):
        connection = self._do(self.module["engine"].connect)
        on_checkout()
        try:
            value = self._do(connection.exec_driver_sql, sql).scalar()
            self._do(connection.commit)
            return str(value)
        finally:
            self._do(connection.close)

    def request(self, sql):
        """In a thread of its own, which the pool's timeout ends if it is still queued."""

        def serve():
            with contextlib.suppress(DatabaseError):
                self.run(sql, lambda: self._waiting.discard(thread))

        thread = threading.Thread(target=serve)
        self._waiting.add(thread)
        self._cleanup.callback(thread.join)
        thread.start()

    def waiting(self):
        return len(self._waiting)

    def _do(self, function, *arguments):
        async def awaited():
            return await function(*arguments)

        try:
            return self._runner.run(awaited()) if self._is_async else function(*arguments)
        # asyncpg's errors at login are not wrapped by SQLAlchemy.
        except (SQLAlchemyError, asyncpg.PostgresError) as error:
            raise DatabaseError(str(error)) from error


class HikariPod:
    def __init__(self, properties, cleanup):
        directory = cleanup.enter_context(postgres.scratch({"hikari.properties": properties}))
        command = ["java", "-XX:TieredStopAtLevel=1", "-cp", _class_path(), "Probe"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = cleanup.enter_context(subprocess.Popen(command, **pipes))
        self._ask(f"open {directory}/hikari.properties")

    def hold(self):
        self._ask("hold")

    def run(self, sql):
        return self._ask(f"run {sql}")

    def request(self, sql):
        self._ask(f"request {sql}")

    def waiting(self):
        return int(self._ask("waiting"))

    def _ask(self, command):
        print(command, file=self._process.stdin, flush=True)
        status, _, answer = self._process.stdout.readline().strip().partition(" ")
        if status != "ok":
            raise DatabaseError(answer)
        return answer


def sqlalchemy(arguments="", host="db:5432", driver="psycopg", more=""):
    """A module with an engine. `more` follows it."""
    create = "create_async_engine" if driver == "asyncpg" else "create_engine"
    return (
        "from uuid import uuid4\n"
        "from sqlalchemy import create_engine, event, text\n"
        "from sqlalchemy.ext.asyncio import create_async_engine\n"
        f'engine = {create}("postgresql+{driver}://app@{host}/app", {arguments})\n{more}'
    )


def hikari(host="db:5432", query="", **settings):
    settings = {"jdbcUrl": f"jdbc:postgresql://{host}/app{query}", "username": "app", **settings}
    return "".join(f"{key}={value}\n" for key, value in settings.items())


def errors(report):
    return sorted(report.rules("error"))


@functools.cache
def pgbouncer_release():
    return subprocess.check_output([postgres.program("pgbouncer"), "-V"], text=True).split()[1]


def _mounting(name, path):
    volumes = [{"name": name, "configMap": {"name": name}}]
    return {"volumeMounts": [{"name": name, "mountPath": path}], "pod": {"volumes": volumes}}


def _jar_version(name):
    return max(Path("/usr/share/java").glob(f"{name}-[0-9]*.jar")).stem.removeprefix(f"{name}-")


@functools.cache
def _class_path():
    classes = postgres.lasting_directory()
    path = ":".join([str(classes), *(f"/usr/share/java/{name}.jar" for name in JARS)])
    source = Path(__file__).with_name("Probe.java")
    subprocess.run(["javac", "-cp", path, "-d", classes, source], check=True)
    return path
