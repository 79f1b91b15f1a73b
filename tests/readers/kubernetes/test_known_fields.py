"""Ordinary fields leave a figure known, and any other makes it assumed."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, manifest, resource, template

SIZE = [{"name": "KC_DB_POOL_MAX_SIZE", "value": "150"}]
OVER = "fleet-over-budget"


def keycloak(db=None, **spec):
    db = {"vendor": "postgres", "host": "db-rw", **(db or {})}
    return [resource("k8s.keycloak.org/v2alpha1", "Keycloak", "sso", spec={"db": db, **spec})]


def in_pod(**container):
    return {"podTemplate": {"spec": {"containers": [container]}}}


def knative(**spec):
    pods = template("web", hikari(150))
    pods["metadata"]["annotations"] = {"autoscaling.knative.dev/max-scale": "1"}
    return [resource("serving.knative.dev/v1", "Service", "web", spec={"template": pods, **spec})]


def canary(**spec):
    spec["targetRef"] = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    target = deployment("web", hikari(60), surge=0)
    return [target, resource("flagger.app/v1beta1", "Canary", "web", spec=spec)]


@pytest.mark.parametrize(
    ("objects", "severity"),
    [
        (keycloak({"poolMaxSize": 150}, http={"httpEnabled": True}), "error"),
        (keycloak({"poolMaxSize": 150}, shards=2), "warning"),
        (keycloak({"poolMaxSize": 150}, unsupported=in_pod(envFrom=[{"prefix": "A"}])), "warning"),
        (knative(traffic=[{"latestRevision": True}]), "error"),
        (knative(shards=2), "warning"),
        (canary(analysis={"threshold": 5}), "error"),
        (canary(shards=2), "warning"),
    ],
)
def test_only_a_field_that_is_not_known_lowers_an_error(lint, objects, severity):
    assert lint({"all.yaml": manifest(cluster(), *objects)}).finding(OVER)["severity"] == severity


@pytest.mark.parametrize(
    ("objects", "peak"),
    [
        (keycloak(env=SIZE), 150),
        (keycloak({"poolMaxSize": 20}, env=SIZE), 20),
        (keycloak({"poolMaxSize": 20}, unsupported=in_pod(env=SIZE)), 150),
    ],
)
def test_keycloak_s_variables_rank_as_in_its_operator(lint, objects, peak):
    assert lint({"all.yaml": manifest(cluster(), *objects)}).peak == peak


def test_zalando_s_secret_rotation_leaves_its_limit_known(lint):
    spec = {"postgresql": {"version": "16", "parameters": {"max_connections": "100"}}}
    spec |= {"usersWithSecretRotation": ["app"], "masterServiceAnnotations": {"a": "b"}}
    server = resource("acid.zalan.do/v1", "postgresql", "db", spec=spec)
    report = lint({"all.yaml": manifest(server, deployment("web", hikari(150, "db")))})
    assert report.finding(OVER)["severity"] == "error"
