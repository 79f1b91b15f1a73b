"""A stale answer is worse than a slow one: whatever the cache holds, the output is the same."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from poollint.engine import reading
from poollint.readers.clients import sharing
from poollint.readers.clients.python import application
from poollint.sources import cache, sharing_out
from poollint.sources.cache import Cache
from poollint.sources.recording import Recording
from poollint.sources.tree import Tree
from tests.support.files import run_cli, write

PLANTED = "planted-password"
renders = pytest.mark.needs("helm", "kustomize")

WORKLOAD = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, namespace: shop}
spec:
  replicas: %s
  template:
    spec:
      containers:
        - name: app
          image: example/%s:1
          env:
            - name: %s
              value: %s
"""
URL = f"postgresql://app:{PLANTED}@db-rw.shop/app"
JDBC = f"jdbc:postgresql://db-rw.shop/app?password={PLANTED}"
# Each file's text, with a NUMBER that an edit can change. One in OPTIONAL can be absent.
FILES = {
    "db.yaml": (
        "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db, namespace: shop}\n"
        "spec: {instances: 1, postgresql: {parameters: {max_connections: '2NUMBER'}}}\n"
    ),
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/values.yaml": f"replicas: NUMBER\nurl: {URL}\n",
    "chart/values-prod.yaml": "replicas: NUMBER\n",
    "chart/templates/web.yaml": WORKLOAD
    % ("web", "{{ .Values.replicas }}", "web", "DATABASE_URL", "{{ .Values.url }}")
    + "            - {name: POOL_SIZE, value: 'NUMBER'}\n",
    "chart/templates/more.yaml": WORKLOAD % ("more", "NUMBER", "web", "DATABASE_URL", URL),
    # With no source, and with settings that come from outside its render.
    "reports/Chart.yaml": "apiVersion: v2\nname: reports\nversion: 1.0.0\n",
    "reports/values.yaml": f"url: &url {URL}\ncopy: *url\nreplicas: NUMBER\n" + "# long\n" * 400,
    "reports/templates/reports.yaml": WORKLOAD
    % ("reports", "{{ .Values.replicas }}", "reports", "DATABASE_URL", "{{ .Values.copy }}")
    + "          envFrom: [{configMapRef: {name: sizes}}]\n",
    "sizes.yaml": (
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: sizes, namespace: shop}\n"
        "data: {DB_POOL_SIZE: &size 'NUMBER', OTHER: *size}\n" + "# long\n" * 400
    ),
    "scaler.yaml": (
        "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\n"
        "metadata: {name: reports, namespace: shop}\nspec:\n  maxReplicas: 1NUMBER\n"
        "  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: reports}\n"
    ),
    "poollint.yaml": (
        "workloads: {shop/reports: {processes: NUMBER}}\nimages:\n  example/reports:\n"
        "    address: {url: [DATABASE_URL]}\n    roles: [{when: {command: a}, kind: migration}]\n"
        "    size: {read: [DB_POOL_SIZE], default: NUMBER, before: {'0.5': 25}}\n"
    ),
    "k8s/base/kustomization.yaml": "resources: [orders.yaml]\n",
    "k8s/base/orders.yaml": WORKLOAD
    % ("orders", "NUMBER", "orders", "SPRING_DATASOURCE_URL", JDBC),
    "k8s/prod/kustomization.yaml": (
        "resources: [../base]\nreplicas: [{name: orders, count: NUMBER}]\n"
    ),
    "web/Dockerfile": 'FROM python\nCOPY . .\nCMD ["uvicorn", "main:app", "--workers", "NUMBER"]\n',
    "web/requirements.txt": "sqlalchemy\nfastapi\n",
    "web/main.py": (
        "import os\nfrom sqlalchemy import create_engine\nfrom sizes import OVERFLOW\n"
        "try:\n    from local import OVERFLOW\nexcept ImportError:\n    pass\n"
        "size = int(os.getenv('POOL_SIZE', 'NUMBER'))\n"
        "db = create_engine(os.environ['DATABASE_URL'], pool_size=size, max_overflow=OVERFLOW)\n"
    ),
    "web/sizes.py": f"OVERFLOW = NUMBER\nKEY = '{PLANTED}'\n",
    "web/local.py": "OVERFLOW = NUMBER\n",
    "orders/Dockerfile": "FROM eclipse-temurin\n",
    "orders/build.gradle": (
        "plugins { id 'org.springframework.boot' version '3.3.0' }\n"
        "dependencies { implementation 'org.springframework.boot:spring-boot-starter-jdbc' }\n"
    ),
    "orders/src/main/resources/application.properties": (
        "spring.datasource.hikari.maximum-pool-size=NUMBER\n"
    ),
    "orders/src/main/resources/config/application.properties": (
        "spring.datasource.hikari.maximum-pool-size=NUMBER\n"
    ),
}
OPTIONAL = [path for path in FILES if path.endswith(("-prod.yaml", "more.yaml", "local.py"))]
OPTIONAL += ["orders/src/main/resources/config/application.properties"]
OPTIONAL += ["sizes.yaml", "scaler.yaml", "poollint.yaml", "web/Dockerfile"]


@pytest.fixture
def company(repo):
    write(repo, {path: text.replace("NUMBER", "7") for path, text in FILES.items()})
    return repo


def check(*args):
    run = run_cli("check", "-v", *args)
    assert run.status in (0, 1), run.err
    return run


def entries(home):
    return [path for path in home.rglob("*") if path.is_file()]


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], check=True, capture_output=True)


def edit(root, rng):
    path = rng.choice([path for path in FILES if "NUMBER" in FILES[path]])
    text = FILES[path].replace("NUMBER", str(rng.randint(1, 9)))
    if path in OPTIONAL and rng.random() < 0.4:
        (root / path).unlink(missing_ok=True)
        return
    write(root, {path: "# moved\n" * rng.randrange(3) + text})
    # With the same size and time as before, only the content can tell.
    os.utime(root / path, (1, 1))


@renders
@pytest.mark.parametrize("seed", range(int(os.environ.get("POOLLINT_EDIT_SEEDS", 2))))
def test_after_any_edits_a_warm_run_equals_one_with_no_cache(company, seed):
    rng, outputs = random.Random(seed), set()
    git("init")
    git("add", ".")
    git("commit", "-m", "base")
    for _ in range(8):
        for _ in range(rng.randint(1, 3)):
            edit(company, rng)
        args = rng.choice([(), ("--format", "json"), ("--base", "HEAD"), ("--format", "sarif")])
        warm = check(*args)
        assert warm == check(*args, "--no-cache")
        outputs.add(warm.out)
    assert len(outputs) > 4


@renders
def test_a_warm_run_reads_only_what_has_source_or_has_changed(company, monkeypatch):
    def names_read():
        read.clear()
        warm = check("--format", "json")
        names = set(read) - {"db"}
        assert warm == check("--format", "json", "--no-cache")
        return names

    read, read_object = [], reading.read_object
    monkeypatch.setattr(
        reading, "read_object", lambda obj, *rest: read.append(obj.name) or read_object(obj, *rest)
    )
    with_source = names_read() - {"reports"}
    assert names_read() == with_source == {"web", "more", "orders"}
    write(company, {"chart/values.yaml": FILES["chart/values.yaml"].replace("NUMBER", "8")})
    assert names_read() == with_source
    for path in ("reports/values.yaml", "sizes.yaml", "scaler.yaml", "poollint.yaml"):
        write(company, {path: FILES[path].replace("NUMBER", "8")})
        assert names_read() == with_source | {"reports"}, path


def sourced(run):
    pools = json.loads(run.out)["pools"]
    return {pool["workload"] for pool in pools if pool["library"].lower() == "sqlalchemy"}


POD = WORKLOAD + "            - {name: BILLING_RATE, value: '1'}\n"
MENTIONS = "import os\nos.getenv('BILLING_RATE'), os.getenv('BILLING_UNIT')\n"
UNIT = "            - {name: BILLING_UNIT, value: '1'}\n"
BUILDS = "services: {app: {image: example/other, build: web}}\n"


@renders
@pytest.mark.parametrize(
    "change",
    [
        {"compose.yaml": BUILDS},
        {"web/pyproject.toml": '[project]\nname = "other"\n'},
        {"web/keys.py": MENTIONS + "os.getenv('BILLING_DAY')\n"},
        {"first.yaml": POD % ("first", 1, "other", "DATABASE_URL", URL) + UNIT},
        {"poollint.yaml": "workloads: {shop/second: {source: web}}\n"},
    ],
    ids=["a build", "its name", "its variables", "an earlier pod", "a declaration"],
)
def test_a_stored_reading_gives_way_once_its_image_has_source(repo, change):
    day = "            - {name: BILLING_DAY, value: '1'}\n"
    own = ("web/", "orders/", "reports/Chart", "db.yaml")
    write(repo, {p: t.replace("NUMBER", "7") for p, t in FILES.items() if p.startswith(own)})
    files = {
        "reports/templates/second.yaml": POD % ("second", 2, "other", "DATABASE_URL", URL) + day,
        "first.yaml": WORKLOAD % ("first", 1, "other", "DATABASE_URL", URL),
        "compose.yaml": "",
        "web/pyproject.toml": "",
        "web/keys.py": MENTIONS,
    }
    write(repo, files)
    assert "shop/second" not in sourced(check("--format", "json"))
    write(repo, change)
    assert (warm := check("--format", "json")) == check("--format", "json", "--no-cache")
    assert "shop/second" in sourced(warm)


@renders
def test_no_cache_writes_nothing(company, cache_home):
    check("--no-cache")
    assert entries(cache_home) == []


@renders
def test_it_is_private_and_holds_no_password(company, cache_home):
    before = set(company.rglob("*"))
    check()
    assert set(company.rglob("*")) == before
    assert entries(cache_home)
    for path in cache_home.rglob("*"):
        assert path.stat().st_mode & 0o077 == 0
        assert path.is_dir() or PLANTED.encode() not in path.read_bytes()


@renders
@pytest.mark.parametrize(
    "damage",
    [lambda own, _: own[:-1], lambda own, _: b"", lambda _, other: other],
    ids=["cut short", "empty", "swapped"],
)
def test_damaged_entries_only_cost_time(company, cache_home, damage):
    first = check()
    stored = {path: path.read_bytes() for path in entries(cache_home)}
    others = list(stored.values())
    for position, (path, data) in enumerate(stored.items()):
        path.write_bytes(damage(data, others[position - 1]))
    assert check() == first


@renders
def test_a_directory_that_cannot_be_written_only_costs_time(company, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert check() == check("--no-cache")


@renders
def test_a_full_disk_leaves_nothing_half_written(company, cache_home, monkeypatch):
    write_bytes = Path.write_bytes

    def fill_up(path, data):
        if not path.is_relative_to(cache_home):
            return write_bytes(path, data)
        write_bytes(path, data[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert check() == check("--no-cache")
    assert entries(cache_home) == []


@renders
def test_runs_at_the_same_time_agree(company):
    command = [sys.executable, "-c", "from poollint.cli import main; main()", "check", "-v"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    assert {run.communicate()[0] for run in runs} == {check("--no-cache").out} == {check().out}


@renders
def test_helm_runs_again_only_when_it_is_another_helm(company, tmp_path, monkeypatch):
    calls, wrapper, real = tmp_path / "calls", tmp_path / "bin/helm", shutil.which("helm")

    def install(after):
        write(tmp_path, {"bin/helm": f'#!/bin/sh\necho $1 >> {calls}\n{real} "$@" {after}\n'})
        wrapper.chmod(0o755)

    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    install("")
    first = check()
    calls.unlink()
    assert check() == first
    assert set(calls.read_text().split()) == {"version"}
    install("| sed 's/replicas: 7/replicas: 8/'")
    assert check() == check("--no-cache") != first


def test_the_size_is_bounded_and_the_newest_entry_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 1 << 20)
    for number in range(300):
        Cache(tmp_path).put(bytes(20_000), str(number))
    assert sum(path.stat().st_size for path in entries(tmp_path)) <= 1 << 20
    assert Cache(tmp_path).get("299") == bytes(20_000)


def test_a_file_that_is_edited_during_a_run_is_not_taken_for_what_was_read(repo, cache_home):
    def recording():
        tree = Tree(str(repo), ["a"], cache=Cache(cache_home))
        return Recording(tree)

    def read_across_an_edit():
        write(repo, {"a": "new"})
        return racing.read_bytes("a")

    write(repo, {"a": "old"})
    racing = recording()
    racing.read_bytes("a")
    racing.remember(b"key", read_across_an_edit)
    write(repo, {"a": "old"})
    later = recording()
    assert later.remember(b"key", lambda: later.read_bytes("a")) == b"old"


@pytest.mark.parametrize("workers_fail", [False, True])
def test_readings_that_are_shared_out_are_those_of_one_process(repo, monkeypatch, workers_fail):
    sizes = "            - {name: POOL_SIZE, value: '%d'}\n"
    write(repo, {p: t.replace("NUMBER", "7") for p, t in FILES.items() if p.startswith("web/")})
    for size in range(1, 5):
        manifest = WORKLOAD % (f"web-{size}", 2, "web", "DATABASE_URL", URL) + sizes % size
        write(repo, {f"web-{size}.yaml": manifest})
    alone = check("--no-cache")
    here, evaluated, read = os.getpid(), [], application.read_application

    def noted(*arguments):
        if workers_fail and os.getpid() != here:
            os._exit(1)
        evaluated.append(arguments)
        return read(*arguments)

    monkeypatch.setattr(application, "read_application", noted)
    monkeypatch.setattr(sharing, "_LARGE", 1)
    monkeypatch.setattr(sharing_out, "count_workers", lambda: 2)
    assert check().out == alone.out
    assert len(evaluated) == (4 if workers_fail else 0)


def test_a_stored_script_follows_its_text_and_its_variables(repo):
    def manifest(workers, extra):
        script = f"true {'x' * 3000}; exec gunicorn --workers $((WORKERS + {extra})) app:app"
        return (
            WORKLOAD % ("web", 2, "web", "DATABASE_URL", URL.replace("ql:", "ql+psycopg:"))
            + f"            - {{name: WORKERS, value: '{workers}'}}\n"
            + f"          command: [sh, -c, '{script}']\n"
        )

    outputs = set()
    for figures in ((1, 1), (1, 1), (5, 1), (5, 3)):
        write(repo, {"web.yaml": manifest(*figures)})
        outputs.add(warm := check("--format", "json").out)
        assert warm == check("--format", "json", "--no-cache").out
    assert len(outputs) == 3


def test_the_base_waits_for_the_other_side_only_when_nothing_stored_fits(tmp_path, monkeypatch):
    waits, store = [], Cache(tmp_path / "cache")

    def read(choice):
        write(tmp_path, {"choice": choice, "a": "1", "b": "2", "c": "3"})
        tree = Recording(Tree(str(tmp_path), ["choice", "a", "b", "c"], cache=store))
        return tree.remember(b"key", lambda: tree.read_bytes(tree.read_bytes("choice").decode()))

    assert (read("a"), read("b")) == (b"1", b"2")
    monkeypatch.setattr(cache, "_awaited", lambda: waits.append(1))
    assert (read("a"), waits) == (b"1", [])
    assert (read("c"), waits) == (b"3", [1])
