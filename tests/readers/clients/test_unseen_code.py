"""An image with no source may open more than its variables show."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, manifest

URL = {"DATABASE_URL": "postgres://app@db-rw/shop", "DB_POOL_SIZE": "20"}
SIDEKIQ = {"env": URL, "command": ["sidekiq", "-c", "20"]}
UVICORN = {"env": URL | {"DB_MAX_OVERFLOW": "0"}, "command": ["uvicorn", "a:b", "--workers", "1"]}
UVICORN["env"]["DATABASE_URL"] = "postgresql+asyncpg://app@db-rw/shop"
NODE = {"env": URL, "command": ["node", "server.js"]}


def files(limit, declared="", **container):
    found = {"app.yaml": manifest(cluster(limit), deployment("app", replicas=1, **container))}
    return found | {"poollint.yaml": declared}


@pytest.mark.parametrize("container", [SIDEKIQ, UVICORN, NODE])
def test_its_size_is_a_lower_bound_that_can_prove_an_error(lint, container):
    roomy = lint(files(500, **container))
    assert [(t["connections"], t["certainty"]) for t in roomy.database["terms"]] == [
        (40, "assumed")
    ]
    assert not roomy.rules() & {"value-unresolved", "fleet-over-budget"}
    assert lint(files(30, **container)).finding("fleet-over-budget")["severity"] == "error"


@pytest.mark.parametrize("size", [20, 45])
def test_a_declared_size_vouches_for_it(lint, size):
    result = lint(files(500, f"workloads: {{shop/app: {{pool_size: {size}}}}}", **NODE))
    terms = result.database["terms"]
    assert [(each["connections"], each["certainty"]) for each in terms] == [(2 * size, "known")]
    assert not result.findings("declaration-stale")


def test_a_framework_s_own_setting_is_known(lint):
    assert lint(files(500, env=hikari())).database["terms"][0]["certainty"] == "known"
