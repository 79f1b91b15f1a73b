"""The webhook's latency and memory, against a no-op webhook that is measured in turn with it.

python -m benchmarks.webhook_latency [--workloads 100 5000] [--seconds 60]
"""

import argparse
import contextlib
import copy
import itertools
import json
import random
import re
import socket
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.control_plane import HOST, Program, control_plane, free_ports, wait_until
from tests.webhook import objects
from tests.webhook.release import NAME, ROOT, Release, Webhook

TEAM_SIZE = 20  # workloads on each database
FLOOR = "floor"  # the namespace that the no-op webhook guards


def populate(release, namespaces):
    def create(namespace):
        team, peak = objects.team(release.namespace(namespace), TEAM_SIZE, random.Random(namespace))
        with contextlib.closing(release.plane.connect()) as connection:
            for body in (objects.database(namespace, peak + 100), *team):
                assert release.attempt(body, connection=connection)[0] == 201

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(create, namespaces))


def floor_webhook(release, port):
    """Registered with the chart's own rules and conditions, so the API server works as hard."""
    (webhook,) = release.get("validatingwebhookconfiguration")["webhooks"]
    webhook["clientConfig"]["service"]["port"] = port
    webhook["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": FLOOR}}
    path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
    release.plane.request("POST", path, {"metadata": {"name": FLOOR}, "webhooks": [webhook]})
    tls = release.mounts / "tls"
    command = [sys.executable, "-m", "uvicorn", "benchmarks.webhook_floor:app", "--no-access-log"]
    command += [f"--app-dir={ROOT}", f"--host={HOST}", f"--port={port}", "--timeout-keep-alive=120"]
    command += [f"--ssl-certfile={tls}/tls.crt", f"--ssl-keyfile={tls}/tls.key"]

    def listens():
        with socket.create_connection((HOST, port)):
            return True

    return Program(command, release.plane.dir / "floor.log", listens)


def reviews(plane, namespace):
    """Requests that need no reservation, made from objects as the API server stores them."""

    def edited(body, *keys, to):
        old = plane.request("GET", objects.path(body))[1]
        place = new = copy.deepcopy(old)
        for key in keys[:-1]:
            place = place[key]
        place[keys[-1]] = to
        return objects.review(new, old)

    app, scaler = objects.deployment(namespace, "app-0"), objects.autoscaler(namespace, "app-0", 0)
    pod = "spec", "template"
    unrelated = objects.deployment(
        namespace, "static", env={objects.URL: "", objects.POOL_SIZE: ""}
    )
    dry_run = edited(scaler, "spec", "maxReplicas", to=10)
    dry_run["request"]["dryRun"] = True
    return {
        "re-apply": edited(app, "spec", "replicas", to=2),
        "image bump": edited(app, *pod, "spec", "containers", 0, "image", to="app:2"),
        "scale-down": edited(app, "spec", "replicas", to=1),
        "new pod annotation": edited(app, *pod, "metadata", "annotations", to={"checksum": "1f"}),
        "autoscaler lowered": edited(scaler, "spec", "maxReplicas", to=1),
        "unrelated Deployment": objects.review(unrelated),
        "unrelated ConfigMap": objects.review(
            objects.make("v1", "ConfigMap", namespace, "theme", data={"colour": "blue"})
        ),
        "dry run of a raise": dry_run,
    }


def in_turn(seconds, *calls):
    """Each call's times in milliseconds. A call returns the seconds that count."""
    times = [[] for _ in calls]
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for call, taken in zip(calls, times, strict=True):
            taken.append(1000 * call())
    return times


def direct(release, port, review):
    body = json.dumps(review).encode()
    head = f"POST /validate HTTP/1.1\r\nHost: {NAME}\r\nContent-Length: {len(body)}\r\n\r\n"
    request, connection = head.encode() + body, release.connect(port)
    connection.connect()

    def call():
        # A bare socket: an HTTP client's own time would flatter the ratio.
        began, answer = time.perf_counter(), b""
        connection.sock.sendall(request)
        while not answer.endswith(b"}}"):
            answer += connection.sock.recv(1 << 16)
        taken = time.perf_counter() - began
        assert b'"allowed":true' in answer and b"unchecked" not in answer, answer
        return taken

    return call


def raise_through_the_api(plane, namespace):
    connection, numbers = plane.connect(), itertools.cycle(range(TEAM_SIZE))

    def set_maximum(path, maximum):
        status, answer = plane.request(
            "PATCH", path, {"spec": {"maxReplicas": maximum}}, connection
        )
        assert status == 200, answer

    def call():
        path = objects.path(objects.autoscaler(namespace, f"app-{next(numbers)}", 0))
        set_maximum(path, 2)
        began = time.perf_counter()
        set_maximum(path, 3)
        return time.perf_counter() - began

    return call


def p99(times):
    return statistics.quantiles(times, n=100)[-1]


def measure(workloads, seconds):
    port, floor_port = free_ports(2)
    with control_plane() as plane:
        release = Release(plane, port, failurePolicy="Fail", excludedNamespaces=[FLOOR])
        populate(release, [FLOOR, *(f"team-{n}" for n in range(1, workloads // TEAM_SIZE))])
        release.install()
        began = time.monotonic()
        with Webhook(release, "webhook", port=port) as webhook, floor_webhook(release, floor_port):
            print(f"\n{workloads} workloads, ready in {time.monotonic() - began:.1f} s")
            last = f"team-{workloads // TEAM_SIZE - 1}/db"
            wait_until(
                lambda: webhook.metric("poollint_database_peak_connections", database=last),
                "the first audit",
            )
            cases = reviews(plane, "team-1")
            print(f"  {'median, called directly':<24}{'ms':>8}{'no-op':>8}{'ratio':>8}")
            for name, review in cases.items():
                calls = (direct(release, each, review) for each in (port, floor_port))
                ours, floor = map(statistics.median, in_turn(seconds / 2 / len(cases), *calls))
                print(f"  {name:<24}{ours:8.2f}{floor:8.2f}{ours / floor:8.1f}")

            calls = (raise_through_the_api(plane, each) for each in ("team-1", FLOOR))
            ours, floor = in_turn(seconds / 2, *calls)
            assert webhook.metric("poollint_decisions_total", outcome="admitted") >= len(ours)
            print(f"  {f'{len(ours)} reserved raises':<24}{'ms':>8}{'no-op':>8}{'extra':>8}")
            for name, figure in (("median", statistics.median), ("p99", p99)):
                a, b = figure(ours), figure(floor)
                print(f"  {name + ', through the API':<24}{a:8.1f}{b:8.1f}{a - b:8.1f}")
            status = Path(f"/proc/{webhook.process.pid}/status").read_text()
            print(f"  peak memory {int(re.search(r'VmHWM:.*?([0-9]+)', status)[1]) // 1024} MiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=int, nargs="+", default=[100, 5000])
    parser.add_argument("--seconds", type=float, default=60, help="of measuring, at each size")
    options = parser.parse_args()
    for size in options.workloads:
        measure(size, options.seconds)
