"""What a decision costs with every workload on one database, and what a burst of raises stores.

python -m benchmarks.webhook_crowd [--workloads 100 5000]
"""

import argparse

from tests.support.control_plane import control_plane, free_ports, wait_until
from tests.webhook import objects
from tests.webhook.burst import burst, crowd
from tests.webhook.release import Release, Webhook

ROUNDS, BURST, FITTING = 100, 200, 49


def cost(release, webhook, apps, pods, status):
    """The webhook's CPU milliseconds for each request, and for seeing what it stored."""
    before = webhook.metric("process_cpu_seconds_total")
    for app in apps:
        path = f"{objects.path(app)}/scale"
        assert release.plane.request("PATCH", path, {"spec": {"replicas": pods}})[0] == status
        release.plane.request("PATCH", path, {"spec": {"replicas": 1}})
    return 1000 * (webhook.metric("process_cpu_seconds_total") - before) / len(apps)


def measure(workloads):
    with control_plane() as plane:
        release = Release(plane, port := free_ports(1)[0], auditSeconds=3600)
        apps = crowd(release, workloads, FITTING)
        release.install()
        with Webhook(release, "webhook", port=port) as webhook:
            peak = "poollint_database_peak_connections"
            wait_until(lambda: webhook.metric(peak, database="team-0/db"), "the first audit")
            admission = cost(release, webhook, apps[:ROUNDS], 2, 200)
            denial = cost(release, webhook, apps[:ROUNDS], 100, 403)
            stored, retries = burst(release, apps[:BURST])
            late = webhook.metric("poollint_errors_total", cause="late")
            print(
                f"{workloads} workloads: an admission takes {admission:.1f} ms of CPU and a denial"
                f" {denial:.1f}; of {len(apps[:BURST])} raises {FITTING} fit and {stored} were"
                f" stored, after {retries} retries and {late:.0f} late answers;"
                f" peak {webhook.peak_mebibytes()} MiB"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=int, nargs="+", default=[100, 5000])
    for size in parser.parse_args().workloads:
        measure(size)
