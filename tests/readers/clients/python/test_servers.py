"""Processes and threads in a pod."""

import pytest

from poollint.model.text import Text
from poollint.readers.clients.python.servers import concurrency_of
from tests.support.containers import MANIFEST, in_secret
from tests.support.python_apps import container_with, figure, place

SOURCE = {"app/main.py": ""}


def counts(command, env=None, files=SOURCE):
    processes, threads = concurrency_of(container_with(files, command, env or {}))
    return figure(processes), threads and figure(threads)


@pytest.mark.parametrize(
    ("command", "env", "expected"),
    [
        ("gunicorn a:app", {}, (1, 1)),
        ("gunicorn a:app", {"WEB_CONCURRENCY": "3", "GUNICORN_WORKERS": "9"}, (3, 1)),
        (
            "gunicorn a:app",
            {"WEB_CONCURRENCY": "3", "GUNICORN_CMD_ARGS": "-w 4 --threads=2"},
            (4, 2),
        ),
        ("gunicorn -w 2 -w5 --threads 8 a:app", {"GUNICORN_CMD_ARGS": "-w 4"}, (5, 8)),
        ("gunicorn --workers=2 -k gevent a:app", {}, (2, 1000)),
        ("python -m gunicorn -w 2 -k uvicorn.workers.UvicornWorker a:app", {}, (2, None)),
        ("gunicorn a:app", {"WEB_CONCURRENCY": in_secret("shop/app", "w")}, (None, 1)),
        ("uvicorn a:app", {"WEB_CONCURRENCY": "3", "UVICORN_WORKERS": "4"}, (4, None)),
        ("uvicorn a:app --workers 4 --reload", {}, (1, None)),
        ("fastapi run", {"WEB_CONCURRENCY": "3", "UVICORN_WORKERS": "4"}, (3, None)),
        ("hypercorn a:app", {"WEB_CONCURRENCY": "3"}, (1, None)),
        ("granian --interface asgi a:app", {"GRANIAN_WORKERS": "3"}, (3, None)),
        ("uwsgi --processes 4 --threads 2 -p 6", {"UWSGI_PROCESSES": "3"}, (6, 2)),
        ("uwsgi --http :80", {"UWSGI_PROCESSES": "3"}, (3, 1)),
        ("celery -A a worker", {"CELERY_CONCURRENCY": "3"}, (None, 1)),
        ("celery -A a worker -c 4 --autoscale=10,3", {}, (10, 1)),
        ("celery -A a worker -P gevent --concurrency=50", {}, (1, 50)),
        ("celery -A a worker --pool solo", {}, (1, 1)),
        ("celery -A worker beat", {}, (1, 1)),
        ("uvicorn a:app --workers 4 --env-file dev", {}, (4, None)),
        ("fastapi dev", {"WEB_CONCURRENCY": "3"}, (1, None)),
        ("rq worker-pool -n 3", {}, (3, 1)),
        ("huey_consumer app.queue.huey -w 4", {}, (1, 4)),
        ("dramatiq app -p 4", {}, (4, 8)),
    ],
)
def test_each_server_has_its_own_precedence(command, env, expected):
    assert counts(command, env) == expected


def test_gunicorn_reads_its_file_below_its_options_and_above_web_concurrency():
    files = {"gunicorn.conf.py": "import os\nworkers = int(os.getenv('W', 6))\nthreads = 4\n"}
    assert counts("gunicorn a:app", {"WEB_CONCURRENCY": "3"}, files) == (6, 4)
    assert counts("gunicorn -w 2 a:app", {}, files) == (2, 4)
    processes = concurrency_of(container_with(files, "gunicorn a:app")).processes
    assert place(processes.origin) == ("gunicorn.conf.py", 2, 30, 1)
    assert (processes.setting.variable, processes.setting.fallback) == ("W", 6)


def test_workers_that_follow_the_cpus_are_unknown():
    files = {"conf/g.py": "import multiprocessing\nworkers = multiprocessing.cpu_count() * 2 + 1"}
    processes = concurrency_of(container_with(files, "gunicorn -c conf/g.py a:app")).processes
    assert "CPU" in processes.unknowns[0]


def test_a_mounted_file_is_read_with_no_source():
    container = container_with({}, "gunicorn -c /etc/g.py a:app")
    container.files = {"/etc/g.py": Text("workers = 2 + 3", MANIFEST)}
    assert figure(concurrency_of(container).processes) == 5


def test_uwsgi_takes_whichever_of_option_and_file_comes_last():
    files = {**SOURCE, "uwsgi.ini": "[uwsgi]\nenv = A=1\nenv = B=2\nworkers = 8\nthreads = $(T)\n"}
    assert counts("uwsgi -p 2 --ini uwsgi.ini", {"T": "3"}, files) == (8, 3)
    assert counts("uwsgi --ini uwsgi.ini -p 2", {"T": "3"}, files) == (2, 3)


def test_with_no_source_a_default_is_only_assumed():
    assert counts("gunicorn a:app", files={}) == (("assumed", 1), ("assumed", 1))
    assert counts(None, files={}) == (("assumed", 1), None)
    assert counts(None, {"WEB_CONCURRENCY": "3"}, {}) == (3, None)


@pytest.mark.parametrize("env", [{}, {"WEB_CONCURRENCY": "3"}])
def test_the_variable_that_would_change_the_count_is_named(env):
    setting = concurrency_of(container_with(SOURCE, "uvicorn a:app", env)).processes.setting
    assert (setting.variable, setting.fallback) == ("WEB_CONCURRENCY", 1)


def test_uwsgi_skips_blocks_whose_condition_fails():
    ini = "[uwsgi]\nif-not-env = UWSGI_PROCESSES\nprocesses = 4\nendif =\n"
    files = {**SOURCE, "uwsgi.ini": ini + "if-env = T\nthreads = %(_)\nendif =\n"}
    assert counts("uwsgi uwsgi.ini", {}, files) == (4, 1)
    assert counts("uwsgi uwsgi.ini", {"UWSGI_PROCESSES": "3", "T": "2"}, files) == (3, 2)
