"""Which of an application's code each command runs."""

import pytest

from poollint.model.pool import PoolKind
from tests.support.containers import UNSEEN
from tests.support.python_apps import PRELUDE, URL, figure, only_pool, read, sizes


def engine(size):
    return f"create_engine(URL, pool_size={size}, max_overflow=0)"


SERVICE = {
    "pyproject.toml": '[project]\nname = "shop"\n[project.scripts]\nshop = "shop.cli:cli"\n',
    "src/shop/__init__.py": "",
    "src/shop/web.py": f"{PRELUDE}def create_app(size=2):\n    return {engine('size')}\n",
    "src/shop/__main__.py": f"{PRELUDE}if __name__ == '__main__':\n    {engine(3)}\n",
    "src/shop/cli.py": f"""{PRELUDE}import click
@click.group()
def cli(): ...
@cli.command()
def send_mail(): {engine(4)}
@cli.command("purge")
def clean(): {engine(5)}
""",
    "jobs/nightly.py": f"""{PRELUDE}import argparse, sys
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--size", type=int, default=6)
    {engine("parser.parse_args().size")}
if __name__ == "__main__":
    sys.exit(main())
""",
    "tests/test_web.py": PRELUDE + engine(99),
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("uvicorn --factory shop.web:create_app --port 80", 2),
        ("gunicorn -k gevent -b localhost:80 shop.web:create_app(size=8)", 8),
        ("flask --app shop.web run", 2),
        ("python -u -m shop", 3),
        ("shop send-mail", 4),
        ("shop purge", 5),
        ("python jobs/nightly.py", 6),
        ("python3.12 jobs/nightly.py --size=7", 7),
    ],
)
def test_the_command_picks_the_code(command, expected):
    assert sizes(SERVICE, command) == [expected]


def test_a_program_that_is_not_python_is_left_to_others():
    assert read(SERVICE, "psql -c vacuum") is None


def test_source_that_names_no_database_library_is_left_to_others():
    assert read({"app/main.py": "import redis"}, env={}) is None


def test_a_process_that_never_loads_the_engine_has_no_pool():
    assert read({**SERVICE, "ping.py": "print('up')"}, "python ping.py").pools == []


def test_sqlite_is_no_pool():
    assert read("create_engine('sqlite:///shop.db')").pools == []


def test_with_no_command_the_likeliest_module_is_the_entry():
    files = {"app/main.py": "from app import db\napp = 1", "app/db.py": PRELUDE + engine(7)}
    assert sizes({**files, "scripts/seed.py": PRELUDE + engine(50)}, None) == [7]


def test_with_no_likely_module_every_engine_is_only_assumed():
    files = {"shop/a.py": PRELUDE + engine(7), "shop/b.py": PRELUDE + engine(3)}
    assert sizes(files, None) == [("assumed", 7), ("assumed", 3)]


def test_uvicorn_run_gives_the_workers_and_does_not_count_its_own_module_twice():
    source = f"""import uvicorn
app = {engine(7)}
if __name__ == "__main__":
    uvicorn.run("app.main:app", workers=int(os.getenv("WORKERS", 3)))
"""
    pool = only_pool(source, "python -m app.main")
    assert (figure(pool.max_size()), figure(pool.processes)) == (7, 3)


CELERY = {
    "app/main.py": "from fastapi import FastAPI\nfrom app import tasks\napp = FastAPI()",
    "app/celery.py": """
        from celery import Celery
        app = Celery("shop", include=["app.tasks"])
        app.conf.worker_concurrency = 6
    """,
    "app/tasks.py": f"{PRELUDE}from .celery import app\n{engine(7)}\n"
    f"@app.task\ndef send(): {engine(3)}",
}


def test_tasks_run_in_the_worker_and_not_in_the_web_server():
    assert sizes(CELERY) == [7]
    shared, per_task = read(CELERY, "celery -A app worker").pools
    assert (figure(shared.processes), figure(shared.threads)) == (6, 1)
    assert per_task.kind is PoolKind.PER_REQUEST


ALEMBIC = {
    "app/main.py": PRELUDE + engine(40),
    "alembic.ini": "[alembic]\nscript_location = alembic\nsqlalchemy.url = driver://localhost/x\n",
    "alembic/env.py": """
        import os
        from alembic import context
        from sqlalchemy import engine_from_config, pool, text
        import app.main
        config = context.config
        config.set_main_option("sqlalchemy.url", os.environ["MIGRATION_URL"])
        if not context.is_offline_mode():
            section = config.get_section(config.config_ini_section, {})
            with engine_from_config(section, poolclass=pool.NullPool).connect() as connection:
                connection.execute(text("SELECT pg_advisory_lock(7)"))
    """,
}
MIGRATING = {"DATABASE_URL": URL, "MIGRATION_URL": "postgresql+psycopg2://direct/shop"}


def test_alembic_is_a_migration_whatever_pool_it_imports():
    reading = read(ALEMBIC, "alembic upgrade head", {**MIGRATING, "DB_POOL_SIZE": "40"})
    (pool,) = reading.pools
    assert (pool.kind, figure(pool.size), pool.address.host) == (
        PoolKind.MIGRATION,
        ("assumed", 2),
        "direct",
    )
    assert [use.feature.name for use in pool.session_uses] == ["ADVISORY_LOCK"]
    assert reading.problems == []


@pytest.mark.parametrize("module", ["run", "server", "worker"])
def test_an_application_may_be_named_like_a_subcommand(module):
    files = {f"{module}.py": f"import sqlalchemy\nengine = sqlalchemy.create_engine('{URL}')"}
    (pool,) = read(files, f"flask --app {module} db upgrade").pools
    assert pool.kind is PoolKind.MIGRATION


def test_a_script_that_ends_before_the_server_starts_is_shadowed():
    command = ["sh", "-c", "alembic upgrade head && python seed.py && uvicorn app.main:app"]
    pools = read({**ALEMBIC, "seed.py": "import app.main"}, command, MIGRATING).pools
    assert [(pool.kind.name, pool.shadowed) for pool in pools] == [
        ("MIGRATION", False),
        ("POOLED", True),
        ("POOLED", False),
    ]


def test_an_engine_that_needs_an_unreadable_variable_still_counts():
    source = "if os.getenv('STORE'):\n    create_engine(os.getenv('STORE'))"
    pool = only_pool(source, env={}, unseen=[UNSEEN])
    assert (figure(pool.max_size()), pool.address.gap.secret) == (("assumed", 15), "shop/app")


def test_an_application_that_migrates_as_it_starts_has_both_pools():
    main = ALEMBIC["app/main.py"] + "\nfrom alembic import command\ncommand.upgrade(None, 'head')"
    pools = read(
        {**ALEMBIC, "app/main.py": main}, "uvicorn --workers 4 app.main:app", MIGRATING
    ).pools
    found = [(pool.kind.name, figure(pool.max_size()), figure(pool.processes)) for pool in pools]
    assert found == [("POOLED", 40, 4), ("MIGRATION", ("assumed", 2), 1)]


@pytest.mark.parametrize(
    ("command", "more"),
    [("arq app.main", ""), ("python -m app.main", "import multiprocessing as m; m.Pool(4)")],
)
def test_processes_that_are_not_counted_leave_the_count_assumed(command, more):
    assert figure(only_pool(f"{engine(7)}\n{more}", command).processes) == ("assumed", 1)


@pytest.mark.parametrize(
    ("start", "is_unknown"),
    [
        ("for _ in range(3):\n    Process(target=work).start()", True),
        ("Pool(3).map(work, range(9))", True),
        ("ProcessPoolExecutor(3).submit(work)", True),
        ("Process(target=add_up).start()\nThread(target=work).start()", False),
    ],
)
def test_children_that_use_the_database_leave_the_processes_unknown(start, is_unknown):
    source = f"""from multiprocessing import Pool, Process
from concurrent.futures import ProcessPoolExecutor
from threading import Thread
db = {engine(7)}
def work(*shard):
    with db.connect() as connection:
        connection.exec_driver_sql("select 1")
def add_up():
    return 1 + 1
{start}"""
    processes = only_pool(source, "python -m app.main").processes
    assert (processes.value, bool(processes.unknowns)) == (1, is_unknown)


def test_a_script_that_starts_another_program_is_not_taken_to_have_no_pool():
    launcher = "import os\nos.execvp('uvicorn', ['uvicorn', 'shop.web:create_app'])"
    assert read({**SERVICE, "start.py": launcher}, "python start.py", {}).pools
    launcher = "import os\nos.execvp(os.environ['PROGRAM'], [])"
    assert read({**SERVICE, "start.py": launcher}, "python start.py", {}) is None


def test_a_command_that_names_another_module_only_suggests_the_source():
    assert sizes(engine(7), "uvicorn elsewhere:app") == [("assumed", 7)]


def test_a_connection_in_each_thread_is_at_least_one():
    source = """
        import psycopg2, threading
        def work(host): psycopg2.connect(host=host)
        for _ in range(4):
            threading.Thread(target=work, args=("db",)).start()
    """
    pool = only_pool(source, "python app/main.py")
    assert (pool.address.host, figure(pool.size), pool.size.at_least) == ("db", ("assumed", 1), 1)


@pytest.mark.parametrize(
    ("dockerfile", "pools"),
    [("FROM acme/base\nCOPY . .", 1), ("FROM ubuntu\nADD viewer.tar.gz /opt", 0)],
)
def test_an_unknown_program_starts_the_source_once_and_only_in_an_image_that_has_it(
    dockerfile, pools
):
    files = {"Dockerfile": dockerfile, "requirements.txt": "", "main.py": PRELUDE + engine(3)}
    reading = read(files, ["sh", "-c", "Xvfb :1 & viewer"], {})
    assert len(reading.pools if reading else ()) == pools
