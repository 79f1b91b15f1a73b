"""A lazy pool opens only what its script uses at once."""

import pytest

from tests.readers.clients.python.test_thread_bound import connections
from tests.support.python_apps import PRELUDE, figure, only_pool

SCRIPT = f"""{PRELUDE}
import threading
from concurrent.futures import ThreadPoolExecutor
engine = create_engine(URL, pool_size=40, max_overflow=0)
def query():
    with engine.connect() as connection:
        connection.execute(text("SELECT 1"))
"""


@pytest.mark.parametrize(
    ("work", "sure"),
    [
        ("import broker; broker.listen(query)", 1),
        ("threading.Thread(target=query).start()", 1),
        ("for _ in range(3): threading.Thread(target=query).start()", 3),
        ("ThreadPoolExecutor(8).map(query, work)", 8),
        ("ThreadPoolExecutor(max_workers=64).submit(query)", 40),
    ],
)
def test_a_script_is_sure_of_a_connection_only_for_each_thread(work, sure):
    assert connections({"app/main.py": SCRIPT + work}, "python -m app.main") == (sure, 40, 40)


def test_a_script_with_no_threads_is_counted_as_one_connection():
    files = {"app/main.py": SCRIPT.replace("ThreadPoolExecutor", "wait") + "while True: query()"}
    assert connections(files, "python -m app.main") == (1, 1, 40)


def test_a_worker_that_names_no_module_is_given_the_application_of_its_factory():
    factory = """
        from flask import Flask
        from flask_sqlalchemy import SQLAlchemy
        db = SQLAlchemy()
        def attach(app):
            db.init_app(app)
        def build():
            app = Flask(__name__)
            app.config["SQLALCHEMY_DATABASE_URI"] = "postgresql://jobs/shop"
            attach(app)
            return app
    """
    pool = only_pool({"shop/app.py": factory}, "rq worker")
    assert (pool.address.host, pool.per_process().value) == ("jobs", 1)


DJANGO = {
    "requirements.txt": "django",
    "manage.py": "from django.core.management import execute_from_command_line\n"
    "execute_from_command_line()",
    "settings.py": """
        DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "HOST": "db"}}
        HUEY = {"consumer": {"workers": 6}}
        Q_CLUSTER = {"workers": 4}
    """,
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("run_huey", (1, 6)),
        ("run_huey -w 3 -k process", (3, 1)),
        ("rundramatiq --processes 2", (2, 8)),
        ("rundramatiq", (None, 8)),
        ("rqworker-pool high --num-workers 5", (5, 1)),
        ("qcluster", (("assumed", 6), 1)),
        ("send_mail --concurrency 7", (1, ("assumed", 7))),
        ("send_mail", (1, ("assumed", 1))),
    ],
)
def test_a_django_command_has_the_workers_of_its_queue(command, expected):
    pool = only_pool(DJANGO, f"python manage.py {command}", {"DJANGO_SETTINGS_MODULE": "settings"})
    assert (figure(pool.processes), figure(pool.threads)) == expected


def test_a_copied_package_s_module_does_not_hide_the_library_of_its_name():
    files = {
        "Dockerfile": "FROM python\nWORKDIR /srv\nCOPY site/app /srv/app\n",
        "site/requirements.txt": "celery\nsqlalchemy",
        "site/app/__init__.py": "",
        "site/app/celery.py": f"{SCRIPT}from celery import Celery\n"
        "app = Celery(worker_concurrency=3)\napp.task(query)",
    }
    assert connections(files, "celery -A app worker")[1] == 3
