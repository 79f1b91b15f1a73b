"""One control plane, one release and two replicas, shared by the live tests."""

import contextlib

import pytest

from tests.support.control_plane import control_plane, wait_until
from tests.webhook import objects
from tests.webhook.relay import Relay
from tests.webhook.release import UNGUARDED, Release, Webhook

VALUES = {
    "failurePolicy": "Fail",  # so that nothing is admitted unless the webhook said so
    "config": {"policy": {"override_groups": ["sre"]}},
    "excludedNamespaces": [UNGUARDED],
    "auditSeconds": 1,
}


@pytest.fixture(scope="package")
def service():
    with Relay() as relay:
        yield relay


@pytest.fixture(scope="package")
def release(service):
    with control_plane() as plane:
        release = Release(plane, service.port, **VALUES)
        release.namespace(UNGUARDED)
        release.install()
        release.trust_the_plane_too()
        yield release


@pytest.fixture(scope="package")
def slow_link(release):
    """The second replica's way to the API server."""
    with Relay([release.plane.port], release.plane.tls) as relay:
        yield relay


@pytest.fixture(scope="package")
def replicas(release, service, slow_link):
    with contextlib.ExitStack() as stack:
        first = stack.enter_context(Webhook(release, "first"))
        second = stack.enter_context(Webhook(release, "second", server=slow_link.url))
        service.ports = [first.port, second.port]
        yield first, second


@pytest.fixture
def shop(release, replicas):
    """A new namespace whose database has 100 usable connections."""
    namespace = release.namespace()
    release.create(objects.database(namespace, usable=100))
    return namespace


@pytest.fixture
def kubectl(release, shop):
    def run(*args, input=None):
        return release.plane.kubectl(f"--namespace={shop}", *args, input=input, check=False)

    return run


@pytest.fixture
def peak_becomes(replicas):
    def wait(namespace, connections):
        def is_shown(replica):
            metric = "poollint_database_peak_connections"
            return replica.metric(metric, database=f"{namespace}/db") == connections

        wait_until(lambda: all(map(is_shown, replicas)), f"a peak of {connections}", seconds=30)

    return wait
