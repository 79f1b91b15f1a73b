"""A stored reading of source is used only where reading again would give the same."""

import random
import subprocess
import sys

import pytest

from poollint.readers.clients import sharing
from poollint.readers.clients.jvm import framework_choice
from poollint.readers.clients.python import application
from tests.support.files import run_cli, write

MANIFEST = """\
{comment}apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  replicas: {replicas}
  template:
    spec:
      containers:
        - name: app
          image: acme/{name}:{tag}
          env:
            - {{name: DB_URL, valueFrom: {{secretKeyRef: {{name: {secret}, key: url}}}}}}
            - {{name: {variable}, value: "{size}"}}
            - {{name: {greeting}, value: hello}}
"""
MAIN = """\
import os
from sqlalchemy import create_engine
from {module} import OVERFLOW
{suppression}
size = int({environ}.get("SIZE", 2))
app = create_engine(os.environ["DB_URL"], pool_size=size, max_overflow=OVERFLOW)
"""
POM = """\
<project><parent><groupId>org.springframework.boot</groupId>
<artifactId>spring-boot-starter-parent</artifactId><version>{boot}</version></parent>
<artifactId>billing</artifactId><dependencies>
<dependency><groupId>org.springframework.boot</groupId>
<artifactId>spring-boot-starter-jdbc</artifactId></dependency>
<dependency><groupId>acme</groupId><artifactId>common</artifactId></dependency>
</dependencies></project>
"""
PROPERTIES = """\
{comment}spring.datasource.url=${{DB_URL}}
spring.datasource.hikari.maximum-pool-size=${{SIZE:{fallback}}}
"""
CHOICES = {
    "comment": ["", "# moved\n"],
    "namespace": ["shop", "staging"],
    "replicas": [2, 300],
    "tag": ["1.0", "1.1"],
    "secret": ["db", "other-db"],
    "variable": ["SIZE", "DB_POOL_SIZE", "OTHER"],
    "size": [7, 90, "many"],
    "greeting": ["GREETING", "FAREWELL"],
    "module": ["first", "second"],
    "environ": ["os.environ", "dict(os.environ)", "os.environ.copy()"],
    "suppression": ["", "# poollint: ignore[pool-unbounded]"],
    "overflow": [0, -1],
    "workers": [1, 4],
    "ignored": ["*.md", ".env"],
    "fallback": [3, 30],
    "boot": ["3.3.0", "2.1.0.RELEASE"],
    "lifetime": [60_000, 10],
}
FIRST = {name: values[0] for name, values in CHOICES.items()}
DEPLOYED = ("namespace", "replicas", "tag")


def files_for(state):
    templates = {
        "orders/Dockerfile": "FROM python:3.12\nCOPY . .\nCMD gunicorn -w {workers} main:app\n",
        "orders/.dockerignore": "{ignored}\n",
        "orders/.env": "OVERFLOW=6\n",
        "orders/requirements.txt": "sqlalchemy==2.0.30\n",
        "orders/main.py": MAIN,
        "orders/first.py": "OVERFLOW = {overflow}\n",
        "orders/second.py": "{suppression}\nimport os, dotenv\ndotenv.load_dotenv('.env')\n"
        "OVERFLOW = int(os.getenv('OVERFLOW', 1))\n",
        "billing/pom.xml": POM,
        "billing/src/main/resources/application.properties": PROPERTIES,
        "common/pom.xml": "<project><groupId>acme</groupId>"
        "<artifactId>common</artifactId></project>",
        "common/src/main/resources/application.yml": "spring.datasource.hikari.max-lifetime: "
        "{lifetime}\n",
    }
    return {path: text.format(**state) for path, text in templates.items()} | {
        f"deploy/{name}.yaml": MANIFEST.format(name=name, **state) for name in ("orders", "billing")
    }


@pytest.fixture
def evaluations(monkeypatch):
    seen = []
    for module, name in ((application, "read_application"), (framework_choice, "read_jvm")):
        read = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, n=name, r=read: seen.append(n) or r(*a))
    return seen


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_a_warm_run_equals_one_with_no_cache(repo, seed):
    chance, state, reports = random.Random(seed), dict(FIRST), set()
    for name in chance.sample(list(CHOICES), len(CHOICES)):
        state[name] = chance.choice([each for each in CHOICES[name] if each != state[name]])
        write(repo, files_for(state))
        warm = run_cli("check", "--format", "json")
        assert warm == run_cli("check", "--format", "json", "--no-cache"), name
        reports.add(warm.out)
    assert len(reports) > 5


@pytest.mark.parametrize(
    ("name", "evaluated"),
    [
        *((name, []) for name in DEPLOYED),
        ("greeting", ["read_jvm"]),  # it looks through every variable for misspelt settings
        ("overflow", ["read_application"]),
        ("lifetime", ["read_jvm"] * 2),  # the library has settings, so it is read by itself too
        ("size", ["read_application", "read_jvm"]),
    ],
)
def test_source_is_read_again_only_after_an_edit_that_bears_on_it(
    lint, evaluations, name, evaluated
):
    assert len(lint(files_for(FIRST))["pools"]) == 2
    evaluations.clear()
    lint(files_for(FIRST | {name: CHOICES[name][1]}))
    assert sorted(evaluations) == evaluated


def test_a_suppression_in_a_file_that_is_no_longer_read_is_not_reported(lint):
    tool = {"orders/scripts/old.py": "# poollint: ignore[pool-unbounded]\nOVERFLOW = 1\n"}
    lint(files_for(FIRST | {"module": "scripts.old"}) | tool)
    assert lint(files_for(FIRST)) == lint({}, "--no-cache")


def test_a_reading_that_may_have_run_out_of_time_is_not_kept(lint, evaluations, monkeypatch):
    monkeypatch.setattr(sharing, "MAX_SECONDS", 0)
    lint(files_for(FIRST))
    first = list(evaluations)
    lint({})
    assert first
    assert evaluations == first * 2


def test_a_warm_run_after_a_moved_line_imports_no_reader_of_source(repo):
    def imports():
        command = [sys.executable, "-X", "importtime", "-c", "import poollint.cli as c; c.main()"]
        log = subprocess.run([*command, "check"], capture_output=True, text=True).stderr
        return ["python.interpreter" in log, "jvm.project" in log]

    write(repo, files_for(FIRST))
    assert imports() == [True, True]
    for path in (repo / "deploy").iterdir():
        path.write_text("# moved\n" + path.read_text())
    assert imports() == [False, False]
