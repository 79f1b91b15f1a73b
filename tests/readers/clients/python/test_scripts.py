"""A lazy pool opens only what its script uses at once."""

import pytest

from tests.readers.clients.python.test_thread_bound import connections
from tests.support.python_apps import PRELUDE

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
        ("query(); query()", 1),
        ("threading.Thread(target=query).start()", 1),
        ("for _ in range(3): threading.Thread(target=query).start()", 3),
        ("ThreadPoolExecutor(8).map(query, work)", 8),
        ("ThreadPoolExecutor(max_workers=64).submit(query)", 40),
    ],
)
def test_a_script_is_sure_of_a_connection_only_for_each_thread(work, sure):
    assert connections({"app/main.py": SCRIPT + work}, "python -m app.main") == (sure, 40, 40)


def test_a_copied_package_s_module_does_not_hide_the_library_of_its_name():
    files = {
        "Dockerfile": "FROM python\nWORKDIR /srv\nCOPY site/app /srv/app\n",
        "site/requirements.txt": "celery\nsqlalchemy",
        "site/app/__init__.py": "",
        "site/app/celery.py": f"{SCRIPT}from celery import Celery\n"
        "app = Celery(worker_concurrency=3)\napp.task(query)",
    }
    assert connections(files, "celery -A app worker")[1] == 3
