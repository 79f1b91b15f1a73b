"""Pool size against traffic, waits against the request budget, lifetimes against cut-offs."""

import pytest

from tests.support.manifests import (
    cluster,
    deployment,
    hikari,
    manifest,
    pgbouncer,
    resource,
    service,
)

LIFETIME = "lifetime-over-idle-timeout"
POOLED = "pgbouncer:6432"


def serving(rps, hold, size, pods=6, limit=1000, host="db-rw"):
    traffic = {"poollint.io/peak-rps": str(rps), "poollint.io/hold-time": hold}
    app = deployment(
        "app", hikari(size, host, CONNECTIONTIMEOUT=30000), pods, 0, annotations=traffic
    )
    return {"a.yaml": manifest(app, cluster(limit))}


def severity(result, rule):
    return next((each["severity"] for each in result.findings(rule)), None)


@pytest.mark.parametrize(
    ("size", "expected"), [(9, "error"), (10, "warning"), (12, "warning"), (13, None)]
)
def test_500_requests_held_20_ms_need_10(lint, size, expected):
    assert severity(lint(serving(500, "20ms", size, pods=1)), "pool-too-small") == expected


def test_300_requests_held_40_ms_keep_2_in_use_per_pod(lint):
    assert "about 2 in use" in lint(serving(300, "40ms", 20)).finding("pool-too-large")["message"]
    assert lint(serving(300, "40ms", 10)).rules() == set()


def test_the_same_held_600_ms(lint):
    finding = lint(serving(300, "600ms", 20)).finding("pool-too-small")
    assert "needs 30 connections per pod (180 in all)" in finding["message"]
    assert (
        finding["working"][-1]["note"]
        == "serves 33.3/s of 50/s; the backlog grows 16.7/s, to 500 after 30 s"
    )
    assert finding["remedies"][0].endswith("to 38")


def test_a_larger_pool_is_not_offered_where_the_server_has_no_room(lint):
    remedies = lint(serving(300, "600ms", 20, limit=200)).finding("pool-too-small")["remedies"]
    assert remedies == ["cut the time that a connection is held by 47%"]


def test_a_smaller_pool_is_not_offered_where_traffic_needs_it(lint):
    remedies = lint(serving(300, "300ms", 20, limit=100)).finding("fleet-over-budget")["remedies"]
    assert not any("in shop/app" in remedy for remedy in remedies)


def test_a_transaction_poolers_pool_can_be_the_small_one(lint):
    pooler = manifest(
        *pgbouncer("pool_mode = transaction\nmax_client_conn = 200\ndefault_pool_size = 10")
    )
    finding = lint(serving(300, "40ms", 5, host=POOLED) | {"p.yaml": pooler}).finding(
        "pool-too-small"
    )
    assert (finding["subject"], finding["remedies"][0]) == (
        "shop/pgbouncer",
        "set default_pool_size to 15",
    )


@pytest.mark.parametrize(
    ("wait", "expected"), [(30000, "error"), (1961, "error"), (1960, None), (0, "error")]
)
def test_wait_plus_hold_against_a_2_s_budget(lint, wait, expected):
    keys = {"poollint.io/request-budget": "2s", "poollint.io/hold-time": "40ms"}
    result = lint(
        {
            "a.yaml": manifest(
                deployment("app", hikari(CONNECTIONTIMEOUT=wait), annotations=keys), cluster()
            )
        }
    )
    assert severity(result, "acquire-timeout-over-budget") == expected
    assert result.rules() <= {"acquire-timeout-over-budget"}


def ingress(backend, annotations):
    paths = [{"backend": {"service": {"name": backend}}}]
    return resource(
        "networking.k8s.io/v1",
        "Ingress",
        "web",
        "shop",
        annotations,
        spec={"rules": [{"http": {"paths": paths}}]},
    )


def http_route(*timeouts):
    rules = [{"backendRefs": [{"name": "app"}], "timeouts": {"request": each}} for each in timeouts]
    return resource("gateway.networking.k8s.io/v1", "HTTPRoute", "web", spec={"rules": rules})


NGINX = {"nginx.ingress.kubernetes.io/proxy-read-timeout": "2"}
ISTIO = {
    "http": [{"timeout": "2s", "route": [{"destination": {"host": "app.shop.svc.cluster.local"}}]}]
}


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        (ingress("app", NGINX), "error"),
        (ingress("other", NGINX), None),
        (ingress("app", None), None),
        (http_route("2s", None), "warning"),
        (http_route("2s"), "error"),
        (http_route("2s", "1m"), None),
        (resource("networking.istio.io/v1", "VirtualService", "web", "edge", spec=ISTIO), "error"),
    ],
)
def test_budgets_from_routes(lint, route, expected):
    app = deployment("app", hikari(CONNECTIONTIMEOUT=5000)), service("app", 80), cluster()
    assert (
        severity(lint({"a.yaml": manifest(*app, route)}), "acquire-timeout-over-budget") == expected
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"MAXLIFETIME": 600000}, "error"),
        ({"MAXLIFETIME": 599999}, None),
        ({"MAXLIFETIME": 600}, "error"),
        ({"MAXLIFETIME": 0, "KEEPALIVETIME": 60000}, "info"),
        ({"MAXLIFETIME": 0, "MINIMUMIDLE": 0, "IDLETIMEOUT": 60000}, None),
        ({"MAXLIFETIME": 0, "MINIMUMIDLE": 1, "IDLETIMEOUT": 60000}, "error"),
        ({}, "warning"),
    ],
)
def test_lifetime_against_the_server(lint, settings, expected):
    objects = deployment("app", hikari(**settings)), cluster(idle_session_timeout="10min")
    assert severity(lint({"a.yaml": manifest(*objects)}), LIFETIME) == expected


@pytest.mark.parametrize(
    ("ini", "server", "expected"),
    [
        ("pool_mode = transaction\nserver_idle_timeout = 60\nserver_lifetime = 60", "1min", None),
        ("pool_mode = transaction\nclient_idle_timeout = 60", "0", "error"),
        ("client_idle_timeout = 60", "0", None),
        ("", "1min", "error"),
    ],
)
def test_only_cutoffs_that_face_the_client_count(lint, ini, server, expected):
    app = deployment("app", hikari(5, POOLED, MAXLIFETIME=600000))
    objects = app, *pgbouncer(ini), cluster(idle_session_timeout=server)
    assert severity(lint({"a.yaml": manifest(*objects)}), LIFETIME) == expected


@pytest.mark.parametrize(("host", "expected"), [("pg.example.com", "error"), ("pg", None)])
def test_a_load_balancer_counts_only_for_clients_that_enter_by_it(lint, host, expected):
    balancer = service("pg", type="LoadBalancer")
    balancer["metadata"]["annotations"] = {
        "service.beta.kubernetes.io/aws-load-balancer-type": "nlb",
        "external-dns.alpha.kubernetes.io/hostname": "pg.example.com",
    }
    app = deployment("app", hikari(5, host, MAXLIFETIME=600000))
    result = lint({"a.yaml": manifest(app, deployment("pg", image="postgres:16"), balancer)})
    assert (result.database["name"], severity(result, LIFETIME)) == ("shop/pg", expected)


@pytest.mark.parametrize(
    ("injection", "expected"), [("enabled", "error"), ("disabled", None), (None, "warning")]
)
def test_a_mesh_counts_only_where_the_client_has_a_sidecar(lint, injection, expected):
    policy = {"connectionPool": {"tcp": {"idleTimeout": "5m"}}}
    rule = resource(
        "networking.istio.io/v1",
        "DestinationRule",
        "db",
        spec={"host": "db-rw.shop.svc.cluster.local", "trafficPolicy": policy},
    )
    space = {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {"name": "shop", "labels": {"istio-injection": injection}},
    }
    objects = deployment("app", hikari(MAXLIFETIME=600000)), cluster(), rule, space
    assert severity(lint({"a.yaml": manifest(*objects)}), LIFETIME) == expected
