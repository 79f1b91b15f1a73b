"""The catalogue serves the webhook too."""

import json

import pytest

from tests.support.control_plane import PROGRAMS
from tests.webhook.objects import deployment, make

pytestmark = [pytest.mark.needs(*PROGRAMS), pytest.mark.xdist_group("webhook")]


def test_a_product_s_mounted_file_is_counted(release, shop, kubectl, peak_becomes):
    storage = {"type": "postgres", "config": {"host": "db-rw", "maxOpenConns": 30}}
    data = {"config.yaml": json.dumps({"storage": storage})}
    settings = make("v1", "ConfigMap", shop, "dex", data=data)
    dex = deployment(shop, "dex", replicas=3)
    mount = {"name": "config", "mountPath": "/etc/dex"}
    dex["spec"]["template"]["spec"] = {
        "containers": [{"name": "dex", "image": "dexidp/dex:v2.44.0", "volumeMounts": [mount]}],
        "volumes": [{"name": "config", "configMap": {"name": "dex"}}],
    }
    release.create(settings)
    release.create(dex)
    peak_becomes(shop, 90)
    raised = kubectl("scale", "deployment/dex", "--replicas=4")
    assert raised.returncode == 1
    assert "120" in raised.stderr
