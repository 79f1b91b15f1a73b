"""Helm releases are judged whole, with the real Helm."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.control_plane import PROGRAMS, run
from tests.webhook import objects
from tests.webhook.objects import POOL_SIZE, URL, config_map, database, deployment
from tests.webhook.test_live_policy import slip_in

pytestmark = [pytest.mark.needs(*PROGRAMS), pytest.mark.xdist_group("webhook")]


@pytest.fixture
def helm(release, replicas, tmp_path):
    """Runs Helm on a chart that renders whatever objects it is given."""
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    template = "{{- range .Values.objects }}\n---\n{{ toYaml . }}\n{{- end }}\n"
    (tmp_path / "templates/all.yaml").write_text(template)

    def call(namespace, *bodies, name="app", verb=None):
        verb = verb or ["upgrade", "--install", name, tmp_path, "--values=-"]
        command = ["helm", f"--kubeconfig={release.plane.kubeconfig}", f"-n={namespace}", *verb]
        return run(command, release.plane.dir, json.dumps({"objects": bodies}), check=False)

    return call


def sized(namespace, pods, pool, name="app"):
    return config_map(namespace, name, pool), deployment(namespace, name, pods, config_map=name)


def stored(release, namespace):
    pool, app = (release.plane.request("GET", objects.path(e))[1] for e in sized(namespace, 0, 0))
    return app["spec"]["replicas"], int(pool["data"][POOL_SIZE])


def passes(done):
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_an_upgrade_and_its_rollback_may_trade_pods_for_pool(release, shop, helm):
    passes(helm(shop, *sized(shop, 5, 20)))
    assert "ConfigMap's earlier size" in passes(helm(shop, *sized(shop, 10, 10)))
    assert stored(release, shop) == (10, 10)
    passes(helm(shop, verb=["rollback", "app", "1"]))
    assert stored(release, shop) == (5, 20)


def test_a_release_that_does_not_fit_changes_nothing(release, shop, helm):
    passes(helm(shop, *sized(shop, 5, 10)))
    refusal = helm(shop, *sized(shop, 6, 20)).stderr
    assert "120 connections" in refusal
    assert "the largest replicas of app that would be admitted is 5" in refusal
    assert stored(release, shop) == (5, 10)
    assert len(json.loads(helm(shop, verb=["history", "app", "-o=json"]).stdout)) == 1


def test_a_release_that_adds_nothing_passes_in_a_fleet_over_budget(
    release, shop, helm, peak_becomes
):
    pool, app = sized(shop, 8, 10)
    passes(helm(shop, pool, app))
    slip_in(release, shop, 70)
    peak_becomes(shop, 150)
    app["spec"]["template"]["spec"]["containers"][0]["image"] = "registry.example.com/app:2"
    passes(helm(shop, pool, app))
    passes(helm(shop, verb=["rollback", "app", "1"]))
    assert "160 connections" in helm(shop, *sized(shop, 9, 10)).stderr


def test_a_release_is_judged_by_its_old_pods_too(shop, helm):
    passes(helm(shop, deployment(shop, "app", 2, 30)))
    assert "take two steps" in helm(shop, deployment(shop, "app", 16, 5)).stderr


def test_one_release_may_raise_the_limit_and_the_replicas(release, helm):
    namespace = release.namespace()
    for usable, pods, status in ((100, 10, 0), (200, 20, 0), (250, 26, 1), (100, 10, 0)):
        done = helm(
            namespace, *objects.postgres(namespace, usable), deployment(namespace, "a", pods)
        )
        assert done.returncode == status, done.stderr


def test_a_deployment_may_be_renamed_unless_the_old_one_is_kept(release, shop, helm, peak_becomes):
    kept = deployment(shop, "new", 10)
    kept["metadata"]["annotations"] = {"helm.sh/resource-policy": "keep"}
    passes(helm(shop, deployment(shop, "old", 10)))
    passes(helm(shop, kept))
    peak_becomes(shop, 100)
    assert "200 connections" in helm(shop, deployment(shop, "newer", 10)).stderr


def test_exactly_three_of_twenty_simultaneous_releases_are_installed(release, helm):
    namespace = release.namespace()
    release.create(database(namespace, 100))

    def install(name):
        while (
            "so retry"
            in (done := helm(namespace, *sized(namespace, 3, 10, name), name=name)).stderr
        ):
            pass
        return done.returncode

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(install, (f"app-{n}" for n in range(20)))) == [0] * 3 + [1] * 17
    for body in sized(namespace, 0, 0):
        assert len(release.plane.request("GET", objects.collection_of(body))[1]["items"]) == 3


def test_a_failed_release_gives_its_capacity_back(release, shop, helm):
    invalid = deployment(shop, "app", 10)
    invalid["spec"]["selector"] = {"matchLabels": {"app": "another"}}
    assert "does not match template" in helm(shop, invalid).stderr
    assert release.reservations(shop)[1]["writes"][0]["name"] == "app"
    release.create(deployment(shop, "neighbour", 10))


def test_nothing_but_figures_is_kept_from_a_record(release, shop, helm, replicas):
    secret = objects.make("v1", "Secret", shop, "login", stringData={"password": "planted"})
    env = {URL: f"{objects.url(shop)}?password=planted", "LICENCE": "planted"}
    passes(helm(shop, secret, deployment(shop, "app", env=env)))
    entries = release.reservations(shop)
    assert [entry["format"] for entry in entries] == [1, 2, 1]
    assert "planted" not in json.dumps([entries, *(each.log.read_text() for each in replicas)])


def test_a_record_that_cannot_be_read_is_admitted_with_a_warning(shop, kubectl):
    record = objects.make("v1", "Secret", shop, "odd", type="helm.sh/release.v1")
    record["metadata"]["labels"] = {"owner": "helm", "status": "pending-install", "name": "odd"}
    done = kubectl("create", "-f-", input=json.dumps(record | {"stringData": {"release": "?"}}))
    assert "one object at a time" in passes(done)
