"""Threads that outnumber a pool, a second connection under a first, and a pool that is forked."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from tests.live.rig import App, Stack, hikari
from tests.support import manifests
from tests.support.files import write
from tests.support.postgres import HOST, wait_until

pytestmark = pytest.mark.needs("postgres")


def deployed(files, command):
    app = manifests.deployment("web", command=command.split())
    return files | {"k8s.yaml": manifests.manifest(app, manifests.cluster())}


def on_loopback(text, server):
    return text.replace("db-rw:5432", f"{HOST}:{server.port}")


JOBS = """
require "active_record"
require "yaml"
ActiveRecord::Base.establish_connection(YAML.safe_load(STDIN.read)["production"])
ActiveRecord::Base.connection_pool.with_connection { }
jobs = Array.new(ARGV[0].to_i) do
  Thread.new do
    ActiveRecord::Base.connection_pool.with_connection { |c| c.execute("SELECT pg_sleep(2)") }
    0
  rescue ActiveRecord::ConnectionTimeoutError
    1
  end
end
puts jobs.sum(&:value)
"""


@pytest.mark.needs("activerecord")
def test_spare_threads_time_out_until_either_remedy_is_applied(lint, server):
    def outcome(pool, threads):
        database = "production:\n  url: postgresql://app@db-rw:5432/app\n"
        database += f"  pool: {pool}\n  checkout_timeout: 1\n"
        files = {"Gemfile": 'gem "rails"\ngem "pg"', "Dockerfile": "FROM ruby\nCOPY . .\n"}
        files["config/database.yml"] = database
        report = lint(deployed(files, f"sidekiq -e production -c {threads}"))
        command, given = ["ruby", "-e", JOBS, str(threads)], on_loopback(database, server)
        failed = int(subprocess.check_output(command, input=given, text=True))
        return [each["remedies"] for each in report.findings("pool-below-threads")], failed

    assert outcome(2, 5) == ([["set pool to 5", "set concurrency to 2"]], 3)
    assert outcome(5, 5) == outcome(2, 2) == ([], 0)


NESTED = """
from flask import Flask
from sqlalchemy import create_engine, text
app = Flask(__name__)
URL = "postgresql+psycopg://app@db-rw:5432/app"
engine = create_engine(URL, pool_size=3, max_overflow=0, pool_timeout=2)
@app.post("/")
def pay():
    with engine.begin() as outer:
        outer.execute(text("SELECT pg_sleep(0.7)"))
        with engine.begin() as inner: inner.execute(text("SELECT 1"))
"""


def test_nested_checkouts_deadlock_exactly_when_reported(lint, server):
    def outcome(code, threads):
        files = {"main.py": code, "requirements.txt": "sqlalchemy\n"}
        report = lint(deployed(files, f"gunicorn main:app --threads {threads}"))
        lines = on_loopback(code, server).splitlines()
        module = {}
        exec("\n".join(each for each in lines if "Flask" not in each and each[:1] != "@"), module)
        with ThreadPoolExecutor(threads) as requests:
            calls = [requests.submit(module["pay"]) for _ in range(threads)]
        module["engine"].dispose()
        is_stuck = any(isinstance(call.exception(), PoolTimeoutError) for call in calls)
        return [each["remedies"][1:] for each in report.findings("nested-checkout")], is_stuck

    assert outcome(NESTED, 3) == ([["set pool_size to 4"]], True)
    assert outcome(NESTED.replace("pool_size=3", "pool_size=4"), 3) == ([], False)
    assert outcome(NESTED, 2) == ([], False)
    assert outcome(NESTED.replace("with engine.begin() as inner: inner", "outer"), 3) == ([], False)


FORKED = """
import os
from sqlalchemy import MetaData, create_engine, text
engine = create_engine("postgresql+psycopg2://app@db-rw:5432/app")
MetaData().reflect(engine)
def app(environ, start_response):
    with engine.connect() as connection:
        backend = connection.execute(text("SELECT pg_backend_pid()")).scalar()
    start_response("200 OK", [])
    return [f"{os.getpid()} {backend}".encode()]
"""
POST_FORK = (
    "def post_fork(server, worker):\n    import main\n    main.engine.dispose(close=False)\n"
)


@pytest.mark.parametrize(
    ("code", "hooks", "is_shared"),
    [(FORKED, "", True), (FORKED + "engine.dispose()\n", "", False), (FORKED, POST_FORK, False)],
    ids=["inherited", "disposed of on import", "disposed of in each child"],
)
def test_preloaded_workers_share_a_connection(lint, server, tmp_path, code, hooks, is_shared):
    command = "gunicorn main:app --preload --workers 2"
    files = {"main.py": code, "gunicorn.conf.py": hooks, "requirements.txt": "sqlalchemy\n"}
    assert bool(lint(deployed(files, command)).findings("pool-shared-across-fork")) is is_shared

    write(tmp_path, files | {"main.py": on_loopback(code, server)})
    backends = {}
    with socket.create_server((HOST, 0)) as listener:

        def both_have_answered():
            with urlopen(f"http://{HOST}:{listener.getsockname()[1]}", timeout=30) as answer:
                backends.update([answer.read().split()])
            return len(backends) == 2

        argv = [sys.executable, "-m", *command.split(), "--bind", f"fd://{listener.fileno()}"]
        own = {"cwd": tmp_path, "env": {"HOME": str(tmp_path)}, "pass_fds": [listener.fileno()]}
        with subprocess.Popen(argv, **own) as gunicorn:
            try:
                wait_until(both_have_answered, 60)
            finally:
                gunicorn.terminate()
    assert len(set(backends.values())) == (1 if is_shared else 2)


@pytest.mark.needs("hikari")
def test_a_session_can_lift_the_servers_idle_timeout(lint):
    def outcome(**settings):
        app = App(hikari(maximumPoolSize=1, **settings))
        stack = Stack({"web": app}, conf="idle_session_timeout = 1s\n")
        is_reported = "lifetime-over-idle-timeout" in lint(stack.files()).rules()
        with stack.running() as real:
            pod = real.start("web")
            first = pod.run("SELECT pg_backend_pid()")
            time.sleep(2)
            return is_reported, pod.run("SELECT pg_backend_pid()") != first

    assert outcome() == (True, True)
    assert outcome(connectionInitSql="SET idle_session_timeout = '1h'") == (False, False)
