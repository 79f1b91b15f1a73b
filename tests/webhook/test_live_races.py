"""Requests that arrive together, at two replicas."""

import contextlib
import json
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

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
        release.create(database(namespace, 100))
        parts = creations(
            config_map(namespace, "app", 11),
            deployment(namespace, "app", config_map="app"),
            autoscaler(namespace, "app", 10),
        )
        assert together(release.plane, parts) == {201: 2, 403: 1}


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


def test_a_creation_that_already_exists_reserves_nothing(release, shop):
    release.create(deployment(shop, "app", 1))
    for pods in (10, 20):
        assert release.attempt(deployment(shop, "app", pods))[1]["reason"] == "AlreadyExists"
    release.create(deployment(shop, "neighbour", 9))


def test_a_creation_that_loses_to_a_namesake_gives_its_capacity_back(release, shop, replicas):
    loser = deployment(shop, "app", 10)
    loser["metadata"] |= {"uid": "loser", "creationTimestamp": "2999-01-01T00:00:00Z"}
    assert replicas[0].validate(objects.review(loser))["allowed"]
    release.create(deployment(shop, "app", 1), deployment(shop, "neighbour", 9))


@pytest.mark.parametrize("claim", ["old size", "version", "override"])
def test_a_made_up_review_holds_no_more_than_is_free(release, shop, replicas, claim):
    stored = release.attempt(deployment(shop, "app", 1))[1]
    old, new = ({**stored, "spec": {**stored["spec"], "replicas": 900}} for _ in range(2))
    new["spec"]["template"] = deployment(shop, "app", pool=9)["spec"]["template"]
    if claim == "version":
        old["metadata"] = stored["metadata"] | {"resourceVersion": str(10**15)}
    elif claim == "override":
        until = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
        new["metadata"] = stored["metadata"] | {
            "annotations": {"poollint.io/override-until": until}
        }
    assert replicas[0].validate(objects.review(new, old))["allowed"] is (claim != "old size")
    release.create(deployment(shop, "neighbour", 9))


def test_a_stalled_queue_answers_retry_in_time_and_drops_callers_who_left(
    release, shop, replicas, peak_becomes
):
    replica, api_server = replicas[0], release.plane.api_server.process
    peak_becomes(shop, 0)
    late = replica.metric("poollint_errors_total", cause="late")
    api_server.send_signal(signal.SIGSTOP)
    try:
        with ThreadPoolExecutor(1) as pool, contextlib.closing(replica.connect()) as leaver:
            first = pool.submit(replica.validate, objects.review(deployment(shop, "first")), 2)
            time.sleep(0.5)  # for the first to take its turn
            leaver.request(
                "POST", "/validate", json.dumps(objects.review(deployment(shop, "left"))).encode()
            )
            time.sleep(0.2)
        assert first.result()["status"]["code"] == 503
    finally:
        api_server.send_signal(signal.SIGCONT)
    wait_until(lambda: replica.metric("poollint_errors_total", cause="late") > late, "the count")
    assert "left" not in [entry["name"] for entry in release.reservations(shop)]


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
