"""A burst of raises, and a cluster that is full of large objects."""

import pytest

from tests.support.control_plane import PROGRAMS, control_plane, free_ports
from tests.webhook import objects
from tests.webhook.burst import burst, crowd
from tests.webhook.objects import database, deployment
from tests.webhook.release import Release, Webhook

pytestmark = [pytest.mark.needs(*PROGRAMS), pytest.mark.xdist_group("load")]


@pytest.fixture
def own():
    """Not installed yet, and with the chart's defaults."""
    with control_plane() as plane:
        yield Release(plane, free_ports(1)[0])


def test_a_burst_stores_exactly_the_raises_that_fit(own):
    apps = crowd(own, 400, spare=49)
    own.install()
    with Webhook(own, "only", port=own.values["service"]["port"]) as webhook:
        stored, _ = burst(own, apps[:200])
        assert stored == 49
        assert webhook.metric("poollint_errors_total", cause="late") == 0


def test_large_config_maps_and_variables_that_double_take_little_memory(own):
    shop, data = own.namespace(), {"dashboard.json": "x" * 900_000}
    own.create(*(objects.make("v1", "ConfigMap", shop, f"big-{n}", data=data) for n in range(250)))
    doubling = {"V0": "0123456789"} | {f"V{n + 1}": f"$(V{n})$(V{n})" for n in range(27)}
    viewer = deployment(shop, "viewer")
    pod = viewer["spec"]["template"]["spec"]
    pod["volumes"] = [{"name": f"v{n}", "configMap": {"name": f"big-{n}"}} for n in range(125)]
    pod["containers"][0]["volumeMounts"] = [
        {"name": f"v{n}", "mountPath": f"/{n}"} for n in range(125)
    ]
    own.create(database(shop, 100), viewer, deployment(shop, "doubling", env=doubling))
    own.install()
    with Webhook(own, "only") as webhook:
        again = webhook.validate(objects.review(deployment(shop, "again", env=doubling)))
        assert "past the limit" in " ".join(again["warnings"])
        assert not webhook.validate(objects.review(deployment(shop, "app", 10)))["allowed"]
        assert webhook.peak_mebibytes() < 200
