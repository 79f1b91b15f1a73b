"""The fleet total: pods, surge, processes and pools against a server's usable connections."""

import json
from pathlib import Path

import pytest

from tests.support.files import places
from tests.support.manifests import (
    cluster,
    config_map,
    deployment,
    hikari,
    hpa,
    manifest,
    resource,
    service,
    template,
)

SURGE = json.loads((Path(__file__).parents[1] / "data/oracles/surge.json").read_text())
STOCK_POSTGRES = deployment("postgres", image="postgres:16"), service("postgres")


@pytest.fixture
def check(lint):
    return lambda *objects, **files: lint({"app.yaml": manifest(*objects), **files})


@pytest.fixture
def pods(check):
    return lambda *objects: check(cluster(1000), *objects).pool["peak_pods"]


def workload(api_version, kind, **spec):
    return resource(api_version, kind, "app", spec={"template": template("app", hikari()), **spec})


@pytest.mark.parametrize(
    ("replicas", "surge", "peak"), [(6, 0, 120), (10, 0, 200), (10, None, 260)]
)
def test_pools_of_20_on_stock_postgres(check, replicas, surge, peak):
    result = check(*STOCK_POSTGRES, deployment("app", hikari(20, "postgres"), replicas, surge))
    assert (result.peak, result.database["usable_connections"]) == (peak, 92)
    assert result.finding("fleet-over-budget")["severity"] == "error"
    assert result.status == 1


@pytest.mark.parametrize(("limit", "rules"), [(308, set()), (307, {"fleet-over-budget"})])
def test_surge_reserved_slots_and_margin_all_count(check, limit, rules):
    assert check(deployment("app", hikari(15)), hpa("app", 16), cluster(limit)).rules() == rules


def test_a_finding_points_at_each_number_and_recomputes_each_remedy(check, repo):
    result = check(deployment("app", hikari(15)), hpa("app", 16), cluster(200))
    finding, lines = (
        result.finding("fleet-over-budget"),
        (repo / "app.yaml").read_text().split("\n"),
    )
    assert [lines[line - 1].strip() for _, line in places(finding)] == [
        "value: '15'",
        "maxReplicas: 16",
        "max_connections: '200'",
    ]
    assert finding["remedies"][:3] == [
        "in shop/app, set SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE to 9 (peak 180)",
        "in shop/app, set maxReplicas to 9 (peak 180)",
        "set max_connections to 308, if the server has the memory",
    ]


def test_a_remedy_counts_every_workload_that_shares_the_line(check):
    shared = config_map("pool", {key: str(value) for key, value in hikari(20).items()})
    users = [
        deployment(name, None, 4, 0, envFrom=[{"configMapRef": {"name": "pool"}}]) for name in "ab"
    ]
    assert (
        "to 11 (peak 88; 2 workloads"
        in check(shared, *users, cluster()).finding("fleet-over-budget")["remedies"][0]
    )


@pytest.mark.parametrize("row", SURGE["deployment_rollout"])
def test_rollouts_as_measured(check, row):
    app = deployment("app", hikari(1), row["replicas"])
    app["spec"]["strategy"] = row["strategy"]
    result = check(app, cluster())
    assert result.pool["peak_pods"] == row["peak_pods"]
    assert result.database["draining_connections"] == row["peak_with_terminating"]


@pytest.mark.parametrize(
    ("replicas", "maxima", "peak"), [(12, [5], 15), (0, [5], 7), (3, [4, 9], 12)]
)
def test_the_highest_ceiling_counts(pods, replicas, maxima, peak):
    scalers = [hpa("app", maximum) for maximum in maxima]
    scalers[0]["metadata"]["name"] = "other"
    assert pods(deployment("app", hikari(), replicas), *scalers) == peak


@pytest.mark.parametrize(
    ("target", "peak"),
    [
        ({"kind": "deployment", "api_version": "apps/v1beta2"}, 10),
        ({"api_version": "extensions/v1beta1"}, 2),
        ({"kind": "StatefulSet"}, 2),
        ({"namespace": "other"}, 2),
    ],
)
def test_an_autoscaler_finds_its_target_as_kubernetes_does(pods, target, peak):
    assert pods(deployment("app", hikari()), hpa("app", 8, **target)) == peak


ROLLOUT = "argoproj.io/v1alpha1", "Rollout"
ROUTED = {"trafficRouting": {"istio": {}}}


@pytest.mark.parametrize(
    ("obj", "peak"),
    [
        (workload("apps/v1", "StatefulSet", replicas=3), 3),
        (workload("apps/v1", "DaemonSet"), None),
        (workload("apps/v1", "DaemonSet") | {"status": {"desiredNumberScheduled": 7}}, 7),
        (workload("batch/v1", "Job", parallelism=5, completions=3), 3),
        (workload("batch/v1", "Job", completions=6), 1),
        (
            resource(
                "batch/v1", "CronJob", "app", spec={"jobTemplate": workload("", "", parallelism=4)}
            ),
            4,
        ),
        (resource("v1", "Pod", "app", spec=template("app", hikari())["spec"]), 1),
        (workload(*ROLLOUT, replicas=8, strategy={"canary": {}}), 10),
        (workload(*ROLLOUT, replicas=8, strategy={"canary": ROUTED}), 16),
        (workload(*ROLLOUT, replicas=8, strategy={"blueGreen": {"previewReplicaCount": 1}}), 16),
        (
            workload(
                *ROLLOUT,
                replicas=2,
                strategy={"canary": ROUTED | {"steps": [{"setCanaryScale": {"replicas": 5}}]}},
            ),
            7,
        ),
        (
            resource(
                "keda.sh/v1alpha1",
                "ScaledJob",
                "app",
                spec={
                    "maxReplicaCount": 6,
                    "jobTargetRef": workload("", "", parallelism=2)["spec"],
                },
            ),
            12,
        ),
    ],
)
def test_each_kind_of_workload(pods, obj, peak):
    assert pods(obj) == peak


def test_keda_defaults_to_100_replicas(pods):
    scaler = resource(
        "keda.sh/v1alpha1", "ScaledObject", "s", spec={"scaleTargetRef": {"name": "app"}}
    )
    assert pods(deployment("app", hikari()), scaler) == 125


def test_flagger_runs_a_primary_beside_the_target_and_is_not_counted_twice(pods):
    spec = {"targetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"}}
    primary = deployment("app-primary", hikari(), 4)
    owner = {"apiVersion": "flagger.app/v1beta1", "kind": "Canary", "controller": True}
    primary["metadata"]["ownerReferences"] = [owner]
    canary = resource("flagger.app/v1beta1", "Canary", "app", spec=spec)
    assert pods(deployment("app", hikari(), 4), canary, primary) == 10


@pytest.mark.parametrize(("scale_down", "peak"), [("never", 70), ("progressively", 50)])
def test_a_rollout_that_borrows_a_template(check, scale_down, peak):
    borrowed = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "name": "app",
        "scaleDown": scale_down,
    }
    rollout = resource(*ROLLOUT, "next", spec={"replicas": 4, "workloadRef": borrowed})
    assert check(deployment("app", hikari()), rollout, cluster()).peak == peak


def test_init_containers_count_only_when_larger_and_sidecars_always(check):
    def with_init(size, **more):
        init = template("init", hikari(size), **more)["spec"]["containers"]
        return check(
            deployment("app", hikari(10), 1, 0, pod={"initContainers": init}), cluster()
        ).peak

    assert [with_init(4), with_init(14), with_init(4, restartPolicy="Always")] == [10, 14, 14]


def test_an_unknown_term_is_reported_and_known_terms_still_prove_an_error(check):
    other = deployment("other", {"DATABASE_URL": "postgresql://app@db-rw/shop"})
    result = check(deployment("app", hikari(20), 6, 0), other, cluster())
    assert (result.peak, result.database["complete"]) == (120, False)
    assert "at least 120" in result.finding("fleet-over-budget")["message"]
    assert (result.rules("error"), result.rules("warning")) == (
        {"fleet-over-budget"},
        {"value-unresolved"},
    )


def test_an_assumed_pool_size_only_warns_and_is_named(check):
    result = check(deployment("app", hikari(None), 12), cluster())
    finding = result.finding("fleet-over-budget")
    assert (result.peak, result.status, finding["severity"]) == (150, 0, "warning")
    assert "does not set" in finding["assumptions"][0]


def test_declared_margin_other_clients_and_draining_policy(check):
    app = deployment("app", hikari(10, "db.example.com"), 4)
    config = (
        "databases: {db: {hosts: [db.example.com], max_connections: 100, margin: 10, other_clients:"
        " {bi: 8}}}\n"
    )
    result = check(app, **{"poollint.yaml": config})
    assert (result.peak, result.database["usable_connections"], result.status) == (58, 87, 0)
    result = check(app, **{"poollint.yaml": config + "policy: {count_terminating_pods: true}"})
    assert (result.peak, result.rules()) == (88, {"fleet-over-budget"})


def test_where_no_one_workload_can_give_up_enough_all_are_capped(check):
    def fleet(size):
        return check(*(deployment(name, hikari(size), 8, 0) for name in "abc"), cluster())

    remedy = fleet(15).finding("fleet-over-budget")["remedies"][0]
    assert remedy == "cap every pool at 3, overflow included (peak 72)"
    assert (fleet(3).peak, fleet(3).status, fleet(4).status) == (72, 0, 1)
