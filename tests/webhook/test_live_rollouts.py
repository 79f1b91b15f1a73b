"""The pods that will run, with the real Deployment, ReplicaSet and Job controllers."""

import json

import pytest

from tests.support.control_plane import PROGRAMS, control_plane, free_ports, run, wait_until
from tests.webhook import objects
from tests.webhook.objects import POOL_SIZE, autoscaler, config_map, deployment
from tests.webhook.release import POOLLINT, UNGUARDED, Release, Webhook
from tests.webhook.test_live_policy import admitted, denied, merge

pytestmark = [pytest.mark.needs(*PROGRAMS), pytest.mark.xdist_group("rollouts")]
READY = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}


@pytest.fixture(scope="module")
def release():
    with control_plane() as plane, plane.controller_manager("deployment", "replicaset", "job"):
        release = Release(plane, free_ports(1)[0], excludedNamespaces=[UNGUARDED], auditSeconds=1)
        release.install()
        yield release


@pytest.fixture(scope="module")
def replicas(release):
    with Webhook(release, "only", port=release.values["service"]["port"]) as webhook:
        yield [webhook]


def roll_out(release, namespace):
    """Plays the kubelet until the Deployment has only new pods, all ready."""

    def is_done():
        pods = f"/api/v1/namespaces/{namespace}/pods"
        for pod in release.plane.request("GET", f"{pods}?fieldSelector=status.phase=Pending")[1][
            "items"
        ]:
            release.plane.request("PATCH", f"{pods}/{pod['metadata']['name']}/status", READY)
        app = release.plane.request("GET", objects.path(deployment(namespace, "app")))[1]
        counts = {app["status"].get(n) for n in ("replicas", "updatedReplicas", "readyReplicas")}
        is_seen = app["status"].get("observedGeneration") == app["metadata"]["generation"]
        return is_seen and counts == {app["spec"]["replicas"]}

    wait_until(is_done, "the rollout")


def reported_peak(release, namespace):
    command = [POOLLINT, "check", "--cluster", f"--kubeconfig={release.plane.kubeconfig}"]
    report = json.loads(run([*command, "--format=json"], release.plane.dir, check=False).stdout)
    return next(
        d["peak_connections"] for d in report["databases"] if d["name"] == f"{namespace}/db"
    )


def test_more_pods_with_a_smaller_pool_take_two_steps(release, shop, kubectl, peak_becomes):
    def apply(pods, pool):
        return kubectl("apply", "-f-", input=json.dumps(deployment(shop, "app", pods, pool, "25%")))

    admitted(apply(2, 30))
    roll_out(release, shop)
    message = denied(apply(16, 5))
    assert "asked for 500 connections" in message
    assert "16 old pods × 30 = 480" in message
    assert "first roll out the new pool with at most 2 pods" in message
    assert "applying again" not in message
    admitted(apply(2, 5))
    assert "take two steps" in denied(apply(16, 5))
    roll_out(release, shop)
    peak_becomes(shop, 15)
    assert not admitted(apply(16, 5))


def test_a_paused_rollout_counts_at_its_old_size(release, shop, kubectl, peak_becomes):
    release.create(deployment(shop, "app", 2, 50))
    roll_out(release, shop)
    admitted(kubectl("rollout", "pause", "deployment/app"))
    admitted(kubectl("set", "env", "deployment/app", f"{POOL_SIZE}=5"))
    assert "1,000 connections" in denied(kubectl("scale", "deployment/app", "--replicas=20"))
    assert release.attempt(deployment(shop, "neighbour", 1))[0] == 403
    # The autoscaler's writes are never sent, so this is how it can get in all the same.
    autoscaler_itself = "--as=system:serviceaccount:kube-system:horizontal-pod-autoscaler"
    as_it = autoscaler_itself, "--as-group=system:masters"
    admitted(kubectl("scale", "deployment/app", "--replicas=20", *as_it))
    peak_becomes(shop, 1000)
    assert reported_peak(release, shop) == 1000


def test_what_only_an_autoscaler_allows_is_a_warning(release, shop, kubectl):
    release.create(deployment(shop, "app", 2, 30), autoscaler(shop, "app", 2))
    roll_out(release, shop)
    admitted(kubectl("set", "env", "deployment/app", f"{POOL_SIZE}=5"))
    warning = admitted(kubectl("patch", "hpa/app", *merge(maxReplicas=16)))
    assert "old pods × 30" in warning
    assert "assuming that the autoscaler" in warning


def test_running_pods_keep_a_config_maps_old_size_until_they_restart(release, shop, kubectl):
    release.create(config_map(shop, "app", 20), deployment(shop, "app", 5, config_map="app"))
    roll_out(release, shop)
    admitted(kubectl("patch", "cm/app", "--patch", json.dumps({"data": {POOL_SIZE: "10"}})))
    scale = "scale", "deployment/app", "--replicas=10", "--dry-run=server"
    wait_until(lambda: "150 connections" in admitted(kubectl(*scale)), "a warning", seconds=10)
    admitted(kubectl("rollout", "restart", "deployment/app"))
    roll_out(release, shop)
    assert not admitted(kubectl(*scale))


def test_each_live_job_of_a_cron_job_counts(release, shop, kubectl, peak_becomes):
    pod = deployment(shop, "report", pool=20)["spec"]["template"]
    pod["spec"]["restartPolicy"] = "Never"
    spec = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": {"template": pod}}}
    release.create(
        deployment(shop, "app", 4), objects.make("batch/v1", "CronJob", shop, "report", spec=spec)
    )

    def start(number):
        return kubectl("create", "job", f"run-{number}", "--from=cronjob/report")

    for number in range(3):
        admitted(start(number))
    assert "120 connections" in denied(start(3))
    assert reported_peak(release, shop) == 100
    admitted(kubectl("delete", "job/run-0"))
    peak_becomes(shop, 80)
    admitted(start(3))


def test_a_replica_set_of_its_own_is_judged(release, shop):
    body = deployment(shop, "bare", 11) | {"kind": "ReplicaSet"}
    assert release.attempt(body)[0] == 403
