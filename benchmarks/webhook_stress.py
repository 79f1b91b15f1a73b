"""Mixed requests to two replicas while the API server restarts and the certificate rotates.

python -m benchmarks.webhook_stress [--seconds 600] [--clients 50]

Half of the clients compete for databases that are too small for them, and snapshots of the cluster
show whether any was ever over its budget. The others each move pods to and fro within a budget
that always fits exactly, so any denial that they get is wrong. It exits with 1 on either, or if
a replica's memory grows.
"""

import argparse
import contextlib
import http.client
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.control_plane import control_plane
from tests.webhook import objects
from tests.webhook.objects import POOL_SIZE, autoscaler, config_map, database, deployment
from tests.webhook.relay import Relay
from tests.webhook.release import Release, Webhook

USABLE = 100
RIVALS = 5  # on each contested database
DISRUPTIONS = 5
ALLOWED_GROWTH = 1.05  # from the middle of the run, when the allocator has warmed up
OUTAGE = OSError, http.client.HTTPException


class Run:
    def __init__(self, release, seconds):
        self.release, self.plane, self.seconds = release, release.plane, seconds
        self.over = threading.Event()
        self.statuses = Counter()
        self.wrong_denials, self.excesses, self.snapshots = [], [], 0
        self._lock = threading.Lock()

    def send(self, connection, method, path, body=None):
        try:
            status, answer = self.plane.request(method, path, body, connection)
        except OUTAGE:
            connection.close()
            status, answer = 0, {}
        with self._lock:
            self.statuses[status] += 1
        if status == 0 or status >= 429:
            time.sleep(0.5)
        return status, answer

    def compete(self, namespace, name):
        rng, connection = random.Random(f"{namespace}/{name}"), self.plane.connect()
        app, extra = (
            objects.path(deployment(namespace, name)),
            deployment(namespace, f"{name}-extra", 1, 15),
        )
        scaler, pool = autoscaler(namespace, name, 0), config_map(namespace, name, 0)
        while not self.over.is_set():
            pods, size = rng.randint(1, 6), str(rng.randint(2, 12))
            bumped = deployment(namespace, name, config_map=name)["spec"]["template"]
            bumped["spec"]["containers"][0]["image"] = f"app:{rng.randrange(999)}"
            requests = [
                ("PATCH", f"{app}/scale", {"spec": {"replicas": pods}}),
                ("PATCH", f"{app}?dryRun=All", {"spec": {"replicas": pods}}),
                ("PATCH", app, {"spec": {"template": bumped}}),
                ("PATCH", objects.path(scaler), {"spec": {"maxReplicas": pods}}),
                ("PATCH", objects.path(pool), {"data": {POOL_SIZE: size}}),
                ("POST", objects.collection_of(extra), extra),
                ("DELETE", objects.path(extra)),
            ]
            self.send(connection, *rng.choice(requests))

    def seesaw(self, namespace):
        connection, names = self.plane.connect(), ["left", "right"]
        while not self.over.is_set():
            for name, pods in zip(names, (1, 9), strict=True):
                path = f"{objects.path(deployment(namespace, name))}/scale"
                status = None
                while status != 200 and not self.over.is_set():
                    status, answer = self.send(
                        connection, "PATCH", path, {"spec": {"replicas": pods}}
                    )
                    if status == 403 and "denied the request" in answer["message"]:
                        self.wrong_denials.append(answer["message"])
            names.reverse()

    def inspect(self):
        while not self.over.wait(0.2):
            with contextlib.suppress(*OUTAGE, KeyError):
                self.excesses += [pair for pair in self._peaks().items() if pair[1] > USABLE]
                self.snapshots += 1

    def _peaks(self):
        """Worked out here, from three listings at one revision, with nothing of poollint's."""
        apps = self.plane.request("GET", "/apis/apps/v1/deployments")[1]
        exact = f"?resourceVersionMatch=Exact&resourceVersion={apps['metadata']['resourceVersion']}"
        scalers, pools = (
            {_id(item): item for item in self.plane.request("GET", path + exact)[1]["items"]}
            for path in ("/apis/autoscaling/v2/horizontalpodautoscalers", "/api/v1/configmaps")
        )
        peaks = Counter()
        for app in apps["items"]:
            pods, (container,) = (
                app["spec"]["replicas"],
                app["spec"]["template"]["spec"]["containers"],
            )
            env = {each["name"]: each["value"] for each in container.get("env", ())}
            if _id(app) in scalers:
                pods, env = (
                    max(pods, scalers[_id(app)]["spec"]["maxReplicas"]),
                    pools[_id(app)]["data"],
                )
            peaks[app["metadata"]["namespace"]] += pods * int(env.get(POOL_SIZE, 0))
        return peaks

    def disrupt(self, replicas):
        """Returns each replica's memory in MiB after every spell."""
        memory, end = [], time.monotonic()
        for _ in range(DISRUPTIONS):
            end += self.seconds / DISRUPTIONS
            time.sleep(self.seconds / DISRUPTIONS / 3)
            self.release.rotate_certificate()
            # A restarted server has no history, so every watch that is behind gets 410 Gone.
            self.plane.api_server.kill()
            self.plane.api_server.start()
            time.sleep(max(0, end - time.monotonic()))
            memory.append(
                [
                    round(each.metric("process_resident_memory_bytes") / 2**20, 1)
                    for each in replicas
                ]
            )
        return memory


def _id(body):
    return body["metadata"]["namespace"], body["metadata"]["name"]


def prepare(run, clients):
    release, work = run.release, []
    for number in range(clients):
        if number % RIVALS == 0 or number >= clients // 2:
            namespace = release.namespace()
            release.create(database(namespace, USABLE))
        if number < clients // 2:
            name = f"app-{number}"
            app = deployment(namespace, name, config_map=name)
            release.create(config_map(namespace, name, 5), app, autoscaler(namespace, name, 1))
            work.append((run.compete, namespace, name))
        else:
            release.create(deployment(namespace, "left"), deployment(namespace, "right"))
            work.append((run.seesaw, namespace))
    return work


def stress(seconds, clients):
    with contextlib.ExitStack() as stack:
        plane, service = stack.enter_context(control_plane()), stack.enter_context(Relay())
        # Short runs get short reservations, so that the ledger stops growing early in the run.
        held = min(120, max(24, int(seconds / DISRUPTIONS)))
        release = Release(plane, service.port, failurePolicy="Fail", reservationSeconds=held)
        run = Run(release, seconds)
        work = [*prepare(run, clients), (run.inspect,)]
        release.install()
        release.trust_the_plane_too()
        replicas = [stack.enter_context(Webhook(release, name)) for name in ("first", "second")]
        service.ports = [replica.port for replica in replicas]
        with ThreadPoolExecutor(len(work)) as pool:
            futures = [pool.submit(*each) for each in work]
            try:
                memory = run.disrupt(replicas)
            finally:
                run.over.set()
            for future in futures:
                future.result()
        bugs = [
            line
            for each in replicas
            for line in each.log.read_text().splitlines()
            if '"level":"error"' in line
        ]

    grew = any(
        last > ALLOWED_GROWTH * settled
        for settled, last in zip(memory[DISRUPTIONS // 2], memory[-1], strict=True)
    )
    print(f"requests by status (0 is no answer): {dict(sorted(run.statuses.items()))}")
    print(f"over-admissions in {run.snapshots} snapshots: {len(run.excesses)}", *run.excesses[:3])
    print(f"wrong denials: {len(run.wrong_denials)}", *run.wrong_denials[:1])
    print(f"internal errors: {len(bugs)}", *bugs[:1])
    print(f"MiB of each replica, after each of {DISRUPTIONS} restarts: {memory}")
    exercised = run.snapshots and run.statuses[200] and run.statuses[403]
    return exercised and not (run.excesses or run.wrong_denials or bugs or grew)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--clients", type=int, default=50)
    options = parser.parse_args()
    sys.exit(0 if stress(options.seconds, options.clients) else 1)
