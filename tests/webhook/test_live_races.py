"""Requests that arrive together, at two replicas."""

import contextlib
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.control_plane import PROGRAMS, wait_until
from tests.webhook import objects
from tests.webhook.objects import POOL_SIZE, autoscaler, config_map, database, deployment
from tests.webhook.release import Webhook

pytestmark = [pytest.mark.needs(*PROGRAMS), pytest.mark.xdist_group("webhook")]


def together(plane, requests, meanwhile=lambda: None):
    """Send each (method, path, body) at the same moment, and count the statuses."""
    start = threading.Barrier(len(requests) + 1)

    def send(request):
        with contextlib.closing(plane.connect()) as connection:
            connection.connect()
            start.wait()
            return plane.request(*request, connection)[0]

    with ThreadPoolExecutor(len(requests)) as pool:
        statuses = pool.map(send, requests)
        start.wait()
        meanwhile()
        return Counter(statuses)


def creations(*bodies):
    return [("POST", objects.collection_of(body), body) for body in bodies]


def crowd(namespace):
    """Twenty workloads of 30 connections. Three fit in 100."""
    return creations(*(deployment(namespace, f"app-{number}", 3) for number in range(20)))


def patch(body, **fields):
    return "PATCH", objects.path(body), fields


@contextlib.contextmanager
def delayed(link):
    link.flowing.clear()
    try:
        yield
    finally:
        link.flowing.set()


def test_exactly_three_of_twenty_are_admitted_in_every_trial(release, replicas):
    def denials():
        return [each.metric("poollint_decisions_total", outcome="denied") for each in replicas]

    before, results = denials(), []
    for _ in range(20):
        namespace = release.namespace()
        release.create(database(namespace, 100))
        results.append(together(release.plane, crowd(namespace)))
    assert results == [{201: 3, 403: 17}] * 20
    assert all(now > then for now, then in zip(denials(), before, strict=True))


def test_a_delayed_watch_admits_no_more(release, shop, replicas, slow_link):
    with delayed(slow_link):
        assert together(release.plane, crowd(shop)) == {201: 3, 403: 17}
        late = deployment(shop, "late", 3)
        assert not replicas[1].validate(objects.review(late))["allowed"]
        assert replicas[1].metric("poollint_reservations") >= 3


def test_killing_a_replica_admits_no_more(release, shop, replicas):
    def kill_after_the_first_reservation():
        wait_until(lambda: len(release.reservations(shop)) > 1, "a reservation")
        replicas[0].kill()

    try:
        statuses = together(release.plane, crowd(shop), kill_after_the_first_reservation)
    finally:
        replicas[0].kill()
        replicas[0].start()
    assert statuses[201] <= 3
    # The replacement knows what its predecessor reserved.
    assert statuses[201] + together(release.plane, crowd(shop))[201] <= 3
    assert len(release.reservations(shop)) >= 1 + 3


def test_a_replica_raise_and_a_pool_raise_sent_together_multiply(release, replicas):
    for _ in range(10):
        namespace = release.namespace()
        scaler, pool = autoscaler(namespace, "app", 5), config_map(namespace, "app", 10)
        app = deployment(namespace, "app", config_map="app")
        release.create(database(namespace, 100), scaler, pool, app)
        # Either takes 50 connections to 75 or 70. Added they would make 95; they make 105.
        raises = [patch(scaler, spec={"maxReplicas": 7}), patch(pool, data={POOL_SIZE: "15"})]
        assert together(release.plane, raises) == {200: 1, 403: 1}


def test_the_parts_of_one_workload_sent_together_are_judged_together(release, replicas):
    for _ in range(10):
        namespace = release.namespace()
        parts = creations(
            database(namespace, 100),
            config_map(namespace, "app", 11),
            deployment(namespace, "app", config_map="app"),
            autoscaler(namespace, "app", 10),
        )
        assert together(release.plane, parts) == {201: 3, 403: 1}


def test_a_ceiling_that_has_come_down_unseen_hides_no_raise(
    release, shop, replicas, slow_link, peak_becomes
):
    first, second = replicas
    scaler = autoscaler(shop, "app", 10)
    app = release.attempt(deployment(shop, "app", 5))[1]
    release.create(scaler)
    peak_becomes(shop, 100)
    with delayed(slow_link):
        assert release.plane.request(*patch(scaler, spec={"maxReplicas": 5}))[0] == 200
        assert first.validate(objects.review(deployment(shop, "other", 5)))["allowed"]
        scaled = {**app, "spec": {**app["spec"], "replicas": 10}}
        assert not second.validate(objects.review(scaled, app))["allowed"]


def test_a_dry_run_or_a_denial_reserves_nothing(release, shop):
    assert release.attempt(deployment(shop, "tried", 10), "?dryRun=All")[0] == 201
    assert release.attempt(deployment(shop, "refused", 11), "?dryRun=All")[0] == 403
    assert release.attempt(deployment(shop, "refused", 11))[0] == 403
    release.create(deployment(shop, "app", 10))
    assert [entry["name"] for entry in release.reservations(shop)] == ["db", "app"]


def test_a_change_that_runs_out_of_time_is_told_to_retry(release, shop, replicas):
    response = replicas[0].validate(objects.review(deployment(shop, "app")), seconds=0)
    assert (response["allowed"], response["status"]["code"]) == (False, 503)
    assert "retry" in response["status"]["message"]
    assert [entry["name"] for entry in release.reservations(shop)] == ["db"]


def test_a_change_that_cannot_be_reserved_is_not_passed_as_checked(release, shop):
    args = "--namespace=missing", f"--kubeconfig={release.plane.kubeconfig}"
    with Webhook(release, "misplaced", *args) as webhook:
        response = webhook.validate(objects.review(deployment(shop, "app")), seconds=2)
    assert not response["allowed"]
    assert 'namespaces "missing" not found' in response["status"]["message"]


def test_capacity_comes_back_at_once_when_its_holder_is_deleted(release, shop, kubectl):
    release.create(deployment(shop, "old", 10))
    kubectl("delete", "deployment/old")
    release.create(deployment(shop, "new", 10))


def test_capacity_held_for_a_write_that_never_landed_comes_back(release, shop):
    def try_another():
        return release.attempt(deployment(shop, "app", 1))[0]

    with Webhook(release, "brief", "--reservation-seconds=8") as brief:
        # Asked directly, so no API server is there to store it.
        assert brief.validate(objects.review(deployment(shop, "ghost", 10)))["allowed"]
        assert try_another() == 403
        wait_until(lambda: try_another() == 201, "the reservation to expire")
        wait_until(
            lambda: "ghost" not in [entry["name"] for entry in release.reservations(shop)],
            "the entry to be deleted",
        )
