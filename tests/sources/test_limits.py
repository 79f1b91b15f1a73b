"""Input past a limit is refused by a process that has little memory and processor time."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.files import Result, write
from tests.support.manifests import deployment, hikari, manifest

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (512 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from poollint import cli
sys.exit(cli.run(["check", "--format", "json"]))
"""
OBJECT = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: bomb}\n"
ENGINE = "from sqlalchemy import create_engine\n{}\nengine = create_engine(URL, pool_size=size)\n"


def doubling(first, line):
    return "\n".join([first, *(line.format(this=n + 1, last=n) for n in range(64)), ""])


def python_service(code):
    return {
        "bomb/Dockerfile": 'FROM python:3.12\nCOPY . .\nCMD ["python", "main.py"]\n',
        "bomb/main.py": ENGINE.format(f'URL = "postgresql://db/bomb"\n{code}'),
        "bomb/k8s.yaml": manifest(deployment("bomb")),
    }


REFUSED = {
    "aliases": {
        "bomb.yaml": OBJECT + doubling("a0: &a0 [x]", "a{this}: &a{this} [*a{last}, *a{last}]")
    },
    "aliases of a text": {"bomb.yaml": f"{OBJECT}a: &a {'x' * 10**6}\nb: [{'*a,' * 10**4}]"},
    "values": {"bomb.yaml": f"{OBJECT}a: [{'1,' * 3 * 10**6}]"},
    "lines": {"bomb.yaml": OBJECT + "---\na: b\n" * 10**6},
    "nested YAML": {"bomb.yaml": OBJECT + "data: " + "[" * 1_000_000},
    "nested JSON": {"bomb.json": '{"apiVersion": "v1", "kind": "List", "items": ' + "[" * 10**6},
    "includes": {"bomb/pgbouncer.ini": "[pgbouncer]\n" + "%include pgbouncer.ini\n" * 10},
    "include_dir": {"bomb/postgresql.conf": "max_connections = 5\n" + "include_dir '.'\n" * 10},
    "placeholders": {
        "bomb/application.properties": doubling("v0=1", "v{this}=${{v{last}}}${{v{last}}}")
        + "spring.datasource.url=jdbc:postgresql://db/bomb\n"
        + "spring.datasource.hikari.maximum-pool-size=${v64}\n"
    },
}
UNKNOWN = {
    "uncounted loop": python_service("import os\nsize = 1\nfor _ in os.listdir():\n    size += 1"),
    "endless loop": python_service("size = 1\nwhile size:\n    size += 1"),
    "endless calls": python_service("def f(n):\n    return f(n) + f(n)\nsize = f(1)"),
    "vast number": python_service("size = 9 ** 9 ** 9"),
    "vast text": python_service("size = len('x' * 10 ** 12)"),
}


def check_capped(repo, files):
    write(repo, {**files, "web.yaml": manifest(deployment("web", hikari(7)))})
    run = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True)
    assert run.returncode in (0, 1), run.stderr
    result = Result(json.loads(run.stdout))
    (sound,) = (pool for pool in result["pools"] if pool["workload"] == "shop/web")
    assert sound["max_size"] == 7
    return result


def refused_paths(result):
    findings = (each for each in result["findings"] if each["severity"] != "info")
    return {location["path"] for each in findings for location in each["locations"]}


@pytest.mark.parametrize("files", REFUSED.values(), ids=REFUSED)
def test_a_bomb_is_refused_and_the_rest_is_checked(repo, files):
    assert refused_paths(check_capped(repo, files)) >= set(files)


@pytest.mark.parametrize("files", UNKNOWN.values(), ids=UNKNOWN)
def test_a_value_that_never_settles_is_unknown(repo, files):
    pools = check_capped(repo, files)["pools"]
    assert [pool["max_size"] for pool in pools if pool["workload"] != "shop/web"] == [None]


def test_a_vast_file_is_refused_unread(repo):
    write(repo, {"vast.yaml": OBJECT})
    os.truncate(repo / "vast.yaml", 8 << 30)
    assert "32 MiB" in check_capped(repo, {}).finding("input-not-checked")["message"]
