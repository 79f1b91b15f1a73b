"""A real Prometheus scrapes a real SQLAlchemy application and postgres_exporter."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import mean

import httpx
import pytest
from ruamel.yaml import YAML

from tests.support.files import run_cli, write
from tests.support.manifests import cluster, deployment, manifest
from tests.support.postgres import HOST, SUPERUSER, free_port, postgres, wait_until
from tests.support.prometheus import prometheus, running

pytestmark = pytest.mark.needs("prometheus", "postgres", "prometheus-postgres-exporter")
RATE, HOLD = 40, 0.2  # eight connections' worth
POD = {"namespace": "shop", "pod": "api-5d9c7b6f4d-x2x7q"}


def files(size):
    env = {"SQLALCHEMY_DATABASE_URI": "postgresql://app@db-rw/app"}
    env |= {"SQLALCHEMY_POOL_SIZE": str(size), "SQLALCHEMY_MAX_OVERFLOW": "0"}
    return {"k8s.yaml": manifest(cluster(60), deployment("api", env, 1))}


@contextlib.contextmanager
def application(server, size, port):
    script = Path(__file__).with_name("application.py")
    url = server.url(scheme="postgresql+psycopg")
    command = [sys.executable, script, url, *map(str, (port, size, RATE, HOLD))]
    with running(command, f"http://{HOST}:{port}", stdout=subprocess.PIPE) as process:
        yield lambda seconds: [json.loads(process.stdout.readline()) for _ in range(seconds)]


def wait_for_scrapes(url, targets, seconds):
    def has_run():
        query = {"query": f"up offset {seconds}s == 1"}
        answer = httpx.get(f"{url}/api/v1/query", params=query, trust_env=False)
        return len(answer.json()["data"]["result"]) == targets

    wait_until(has_run, 120)


def test_the_figures_are_true_and_the_remedy_cures_the_waits(repo, lint):
    ample, small, exporter = free_port(), free_port(), free_port()
    targets = {ample: POD | {"app": "ample"}, small: POD | {"app": "small", "job": "small"}}
    targets[exporter] = {"namespace": "shop", "pod": "db-1"}
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(postgres("max_connections = 60"))
        source = {"DATA_SOURCE_NAME": server.url(SUPERUSER, "postgres") + "?sslmode=disable"}
        command = [
            shutil.which("prometheus-postgres-exporter"),
            f"--web.listen-address={HOST}:{exporter}",
        ]
        stack.enter_context(running(command, f"http://{HOST}:{exporter}", env=source))
        url = stack.enter_context(prometheus(targets=targets))
        roomy, tight = (
            stack.enter_context(application(server, size, port))
            for size, port in ((12, ample), (4, small))
        )
        wait_for_scrapes(url, 3, 1)
        seconds, crowded = zip(*((*roomy(1), *tight(1)) for _ in range(30)), strict=True)

        write(repo, files(12))
        run = run_cli("measure", "--prometheus", url, "--since", "24s", "--match", 'app!="small"')
        assert run.status == 0, run.err
        found = YAML(typ="safe").load(repo / "poollint.measured.yaml")["environments"]["default"]
        api, db = found["workloads"]["shop/api"], found["databases"]["shop/db"]
        true_hold = mean(held for second in seconds for held, _ in second) * 1000
        assert api["checkouts_per_second"] == pytest.approx(RATE, rel=0.1)
        assert api["hold_time_ms"] == pytest.approx(true_hold, rel=0.1)
        assert (api["pool_size"], "waiting" in api, db["max_connections"]) == (12, False, 60)
        assert 12 <= db["most_connections"] <= 12 + 4 + 3

        write(repo, files(4))
        run = run_cli("measure", "--prometheus", url, "--since", "24s", "--match", 'app="small"')
        assert "saturated at peak" in run.out
        assert mean(waited for second in crowded for _, waited in second) > HOLD / 2
        remedy = lint({}).finding("pool-too-small")["remedies"][0]
        enough = int(re.search(r"SQLALCHEMY_POOL_SIZE to (\d+)", remedy)[1])
        with application(server, enough, free_port()) as cured:
            assert mean(waited for second in cured(5)[2:] for _, waited in second) < HOLD / 10
