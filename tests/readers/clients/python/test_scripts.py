"""A lazy pool opens only what its script uses at once."""

import pytest

from tests.readers.clients.python.test_thread_bound import connections
from tests.support.python_apps import PRELUDE

SCRIPT = f"""{PRELUDE}
import threading
engine = create_engine(URL, pool_size=40, max_overflow=0)
def query():
    with engine.connect() as connection:
        connection.execute(text("SELECT 1"))
"""


@pytest.mark.parametrize(
    ("work", "likely"),
    [("query(); query()", 1), ("for _ in range(99): threading.Thread(target=query).start()", 40)],
)
def test_a_script_is_sure_of_only_one_connection(work, likely):
    assert connections({"app/main.py": SCRIPT + work}, "python -m app.main") == (1, likely, 40)


def test_a_copied_package_s_module_does_not_hide_the_library_of_its_name():
    files = {
        "Dockerfile": "FROM python\nWORKDIR /srv\nCOPY site/app /srv/app\n",
        "site/requirements.txt": "celery\nsqlalchemy",
        "site/app/__init__.py": "",
        "site/app/celery.py": f"{SCRIPT}from celery import Celery\n"
        "app = Celery(worker_concurrency=3)\napp.task(query)",
    }
    assert connections(files, "celery -A app worker")[1] == 3
