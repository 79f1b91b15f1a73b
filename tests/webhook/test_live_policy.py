"""What kubectl is told, through a real API server."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from poollint.readers.registry.kinds import KINDS
from tests.support.control_plane import PROGRAMS, wait_until
from tests.webhook import objects
from tests.webhook.objects import POOL_SIZE, URL, autoscaler, config_map, database, deployment
from tests.webhook.release import UNGUARDED

pytestmark = [pytest.mark.needs(*PROGRAMS), pytest.mark.xdist_group("webhook")]
OVERRIDE = "poollint.io/override-until"
AS_SRE = "--as=dana", "--as-group=sre", "--as-group=developers"
AS_DEVELOPER = "--as=sam", "--as-group=developers"


def admitted(done):
    assert done.returncode == 0, done.stderr
    return done.stderr


def denied(done):
    assert done.returncode == 1, done.stdout
    assert 'admission webhook "validate.poollint.io" denied' in done.stderr
    return done.stderr


def merge(**spec):
    return "--type=merge", "--patch", json.dumps({"spec": spec})


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat()


def slip_in(release, shop, connections):
    release.create(
        deployment(UNGUARDED, f"batch-{shop}", 1, connections, env={URL: objects.url(shop)})
    )


def events(release, namespace, reason):
    listed = release.plane.request("GET", f"/api/v1/namespaces/{namespace}/events")[1]
    return [event for event in listed["items"] if event["reason"] == reason]


# Five pods of ten connections, under an autoscaler whose maximum is five. One hundred fit.
RAISES = {
    "maxReplicas": (10, lambda n: ("patch", "hpa/app", *merge(maxReplicas=n))),
    "replicas": (10, lambda n: ("scale", "deployment/app", f"--replicas={n}")),
    POOL_SIZE: (20, lambda n: ("set", "env", "deployment/app", f"{POOL_SIZE}={n}")),
}


@pytest.mark.parametrize("setting", RAISES)
def test_a_raise_is_denied_one_step_past_the_budget_and_admitted_at_it(
    release, shop, kubectl, setting
):
    release.create(deployment(shop, "app", 5), autoscaler(shop, "app", 5))
    largest, command = RAISES[setting]
    message = denied(kubectl(*command(largest + 1)))
    assert f"the largest {setting} that would be admitted is {largest}\n" in message
    admitted(kubectl(*command(largest)))


@pytest.mark.parametrize(("largest", "past"), [(2, 3), ("25%", "26%")])
def test_max_surge_is_held_to_the_budget(release, shop, kubectl, largest, past):
    release.create(deployment(shop, "app", 8))

    def surge(amount):
        strategy = {"rollingUpdate": {"maxSurge": amount}}
        return kubectl("patch", "deployment/app", *merge(strategy=strategy))

    assert f"the largest maxSurge that would be admitted is {largest}\n" in denied(surge(past))
    admitted(surge(largest))


def test_a_config_map_is_held_to_the_budget_of_all_that_use_it(release, shop, kubectl):
    users = [deployment(shop, name, 2, config_map="pool") for name in ("web", "worker")]
    release.create(config_map(shop, "pool", 10), *users)

    def edit(size):
        return kubectl("apply", "-f-", input=json.dumps(config_map(shop, "pool", size)))

    assert f"the largest {POOL_SIZE} that would be admitted is 25\n" in denied(edit(26))
    admitted(edit(25))


def test_a_database_limit_cannot_drop_below_its_clients(release, shop, kubectl):
    release.create(deployment(shop, "app", 6))

    def lower(usable):
        return kubectl("apply", "-f-", input=json.dumps(database(shop, usable)))

    assert "the smallest max_connections that would be admitted is 68\n" in denied(lower(59))
    admitted(lower(60))


def test_a_pooler_is_held_to_the_budget_but_may_always_scale_down(release, shop, kubectl):
    client = deployment(shop, "app", 15, env={URL: objects.url(shop, "pooler")})
    release.create(objects.pooler(shop, 2, default_pool_size=30, max_client_conn=100), client)
    # Each pooler pod opens 30 connections, and one more to look up passwords.
    assert "would be admitted is 3\n" in denied(kubectl("scale", "poolers/pooler", "--replicas=4"))
    admitted(kubectl("scale", "poolers/pooler", "--replicas=3"))
    admitted(kubectl("patch", "poolers/pooler", *merge(instances=1)))
    message = denied(kubectl("scale", "deployment/app", "--replicas=16"))
    assert "pooler-clients-over-limit" in message


@pytest.mark.parametrize("last", range(1, 4))
def test_the_part_of_a_client_that_completes_an_excess_is_denied_whichever_it_is(
    release, replicas, last
):
    namespace = release.namespace()
    bodies = [
        database(namespace, 100),
        config_map(namespace, "app", 11),
        deployment(namespace, "app", 1, config_map="app"),
        autoscaler(namespace, "app", 10),
    ]
    completing = bodies.pop(last)
    release.create(*bodies)
    status, answer = release.attempt(completing)
    assert status == 403
    assert "110 connections" in answer["message"]


def test_an_over_budget_fleet_can_still_be_run(release, shop, kubectl, peak_becomes):
    app = deployment(shop, "app", 8)
    release.create(app, autoscaler(shop, "app", 8), deployment(shop, "spare"))
    slip_in(release, shop, 70)
    peak_becomes(shop, 160)
    admitted(kubectl("set", "image", "deployment/app", "app=registry.example.com/app:2"))
    admitted(kubectl("rollout", "restart", "deployment/app"))
    admitted(kubectl("apply", "--server-side", "--force-conflicts", "-f-", input=json.dumps(app)))
    admitted(kubectl("set", "env", "deployment/app", "LOG_LEVEL=debug", f"{POOL_SIZE}=9"))
    admitted(kubectl("scale", "deployment/app", "--replicas=6"))
    admitted(kubectl("scale", "deployment/app", "--replicas=7"))  # within its autoscaler's maximum
    admitted(kubectl("patch", "hpa/app", *merge(maxReplicas=7)))
    admitted(kubectl("delete", "deployment/spare"))
    assert "would be admitted is 7\n" in denied(kubectl("patch", "hpa/app", *merge(maxReplicas=8)))


def test_an_annotation_that_reveals_an_excess_passes_with_a_warning(release, shop, kubectl):
    release.create(deployment(shop, "app", 5, env={POOL_SIZE: None}))
    warnings = admitted(kubectl("annotate", "deployment/app", "poollint.io/pool-size=30"))
    assert "Warning:" in warnings
    assert "150 connections" in warnings
    denied(kubectl("scale", "deployment/app", "--replicas=6"))


def test_a_raise_that_cannot_be_counted_names_the_setting_that_would_count_it(
    release, shop, kubectl
):
    app = deployment(shop, "app", env={URL: None, POOL_SIZE: None})
    app["spec"]["template"]["spec"]["containers"][0]["envFrom"] = [{"secretRef": {"name": "env"}}]
    outside = deployment(shop, "outside", env={URL: "jdbc:postgresql://elsewhere.example.com/a"})
    rails = deployment(shop, "rails", env={URL: None, POOL_SIZE: None, "RAILS_ENV": "production"})
    release.create(app, outside, rails, deployment(shop, "baked", env={POOL_SIZE: None}))
    for name, settings in {
        "app": ["secretNamespaces", "poollint.io/pool-size", f"Secret {shop}/env"],
        "rails": ["poollint.io/pool-size"],
        "outside": ["config.databases"],
        "baked": ["poollint.io/pool-size"],
    }.items():
        for pods in (2, 3):
            warnings = admitted(kubectl("scale", f"deployment/{name}", f"--replicas={pods}"))
            assert all(setting in warnings for setting in settings), warnings
        assert not admitted(kubectl("scale", f"deployment/{name}", "--replicas=1"))
    release.create(deployment(shop, "counted"))
    admitted(kubectl("annotate", "deployment/app", "poollint.io/database=none"))
    assert not admitted(kubectl("scale", "deployment/app", "--replicas=300"))
    assert not admitted(kubectl("scale", "deployment/counted", "--replicas=2"))


@pytest.mark.parametrize("edit", ["poollint.io/pool-size-", "poollint.io/pool-size=2"])
def test_an_annotation_is_not_taken_back_in_silence(release, shop, kubectl, edit):
    release.create(deployment(shop, "app", 3, env={POOL_SIZE: None}))
    admitted(kubectl("annotate", "deployment/app", "poollint.io/pool-size=30"))
    denied(kubectl("scale", "deployment/app", "--replicas=4"))
    warnings = admitted(kubectl("annotate", "--overwrite", "deployment/app", edit))
    assert "not 90, because a poollint.io/ annotation was lowered or removed" in warnings


def test_an_over_budget_fleet_gets_its_database_and_its_service_back(release, replicas):
    namespace = release.namespace()
    server, service = objects.postgres(namespace, 100)
    release.create(deployment(namespace, "app", 15))

    def kubectl(*args, input=None):
        return release.plane.kubectl(f"--namespace={namespace}", *args, input=input, check=False)

    release.create(server)
    for body in (service, server, service):
        kubectl("delete", "-f-", input=json.dumps(body))
        assert "150 connections" in admitted(kubectl("create", "-f-", input=json.dumps(body)))
    denied(kubectl("scale", "deployment/app", "--replicas=16"))


def test_an_apply_that_is_denied_part_way_is_finished_by_another(release, shop, kubectl):
    def apply(pods, pool):
        bodies = config_map(shop, "app", pool), deployment(shop, "app", pods, config_map="app")
        return kubectl("apply", "-f-", input="\n".join(map(json.dumps, bodies)))

    admitted(apply(10, 10))
    assert "applying again will finish it" in denied(apply(5, 20))
    admitted(apply(5, 20))
    assert "applying again" not in denied(kubectl("scale", "deployment/app", "--replicas=6"))


def test_a_guess_warns_and_never_blocks(release, shop, kubectl):
    release.create(deployment(shop, "app", 5, env={POOL_SIZE: None}))
    warnings = admitted(kubectl("scale", "deployment/app", "--replicas=50"))
    assert "fleet-over-budget" in warnings


def test_a_denial_shows_other_namespaces_as_one_subtotal(release, shop, kubectl, peak_becomes):
    release.create(deployment(shop, "app", 1))
    slip_in(release, shop, 70)
    peak_becomes(shop, 80)
    message = denied(kubectl("scale", "deployment/app", "--replicas=4"))
    assert "110 connections" in message
    assert [line.split()[-1] for line in message.splitlines() if "other namespaces" in line] == [
        "70"
    ]
    assert UNGUARDED not in message
    assert "batch" not in message


def let_developers_edit(kubectl):
    resources = "--resource=deployments,deployments/scale"
    admitted(kubectl("create", "role", "developer", "--verb=*", resources))
    admitted(
        kubectl("create", "rolebinding", "developer", "--role=developer", "--group=developers")
    )


def test_an_administrator_may_override_and_may_grant_that(release, shop, kubectl):
    release.create(deployment(shop, "app", 5))
    let_developers_edit(kubectl)
    assert "a cluster administrator" in denied(kubectl("scale", "deployment/app", "--replicas=11"))

    def override(*identity):
        return kubectl(
            "annotate", "--overwrite", "deploy/app", f"{OVERRIDE}={in_hours(1)}", *identity
        )

    admitted(override())
    assert "override" in admitted(kubectl("scale", "deployment/app", "--replicas=11"))
    denied(override(*AS_DEVELOPER))
    rule = {"apiGroups": ["poollint.io"], "resources": ["budgets"], "verbs": ["override"]}
    grant = json.dumps([{"op": "add", "path": "/rules/-", "value": rule}])
    admitted(kubectl("patch", "role/developer", "--type=json", "--patch", grant))
    wait_until(lambda: override(*AS_DEVELOPER).returncode == 0, "the grant to apply")


def test_an_override_group_may_override_and_it_covers_every_writer(release, shop, kubectl):
    let_developers_edit(kubectl)
    release.create(deployment(shop, "app", 5), autoscaler(shop, "app", 5))

    def override(hours, *identity):
        annotation = f"{OVERRIDE}={in_hours(hours)}"
        return kubectl("annotate", "--overwrite", "deployment/app", annotation, *identity)

    assert "only members of sre" in denied(override(1, *AS_DEVELOPER))
    assert "within the next 24 hours" in denied(override(25, *AS_SRE))
    admitted(override(1, *AS_SRE))
    assert "override" in admitted(kubectl("scale", "deployment/app", "--replicas=11"))
    assert "override" in admitted(kubectl("patch", "hpa/app", *merge(maxReplicas=12)))
    denied(override(2, *AS_DEVELOPER))
    admitted(override(-1, *AS_DEVELOPER))
    denied(kubectl("scale", "deployment/app", "--replicas=13"))

    wait_until(lambda: len(events(release, shop, "Overridden")) == 2, "the record of each use")
    assert events(release, shop, "OverrideSet")[0]["message"].startswith("dana set an override")


def test_the_audit_reports_what_slipped_in_once(release, shop, replicas, peak_becomes):
    release.create(deployment(shop, "app", 9))
    slip_in(release, shop, 20)
    peak_becomes(shop, 110)
    (event,) = wait_until(lambda: events(release, shop, "FleetOverBudget"), "an Event")
    assert "110 connections" in event["message"]
    assert event["involvedObject"]["uid"]
    assert replicas[0].metric("poollint_database_usable_connections", database=f"{shop}/db") == 100
    assert replicas[0].metric("poollint_audit_findings", rule="fleet-over-budget", severity="error")


def test_a_kind_installed_later_is_judged_and_counted(release, shop, peak_becomes):
    release.define(KINDS["keda.sh", "ScaledObject"])
    release.create(deployment(shop, "app"))

    def scaler(maximum):
        spec = {"scaleTargetRef": {"name": "app"}, "maxReplicaCount": maximum}
        return objects.make("keda.sh/v1alpha1", "ScaledObject", shop, "app", spec=spec)

    assert release.attempt(scaler(11))[0] == 403
    release.create(scaler(10))
    peak_becomes(shop, 100)


def test_an_object_whose_owner_is_counted_counts_once(release, shop, peak_becomes):
    owner = release.attempt(deployment(shop, "app", 10))[1]
    child = deployment(shop, "child", 10)
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "controller": True}
    child["metadata"]["ownerReferences"] = [
        {**reference, "name": "app", "uid": owner["metadata"]["uid"]}
    ]
    release.create(child)
    peak_becomes(shop, 100)
    # As the garbage collector does for --cascade=orphan; a denial would stall the deletion.
    orphan = {"metadata": {"ownerReferences": None}}
    assert release.plane.request("PATCH", objects.path(child), orphan)[0] == 200
    peak_becomes(shop, 200)


def test_the_ledger_keeps_no_text_that_a_reading_did_not_use(release, shop, replicas):
    env = {
        "JAVA_OPTS": "-Xmx1g -Dupstream=https://planted1@example.com -Dx=planted2",
        "ALERT_URL": "https://hooks.example.com/services/planted3",
        "DB_EXPORT_URL": "https://example.com/export?sig=planted4",
        "CURL_FLAGS": "-H 'X-Access: Bearer planted5'",
        "DB_LOGIN": "planted6",
        URL: f"{objects.url(shop)}?jwt=planted7",
    }
    app = deployment(shop, "app", 4, env=env)
    (container,) = app["spec"]["template"]["spec"]["containers"]
    container["command"] = ["sh", "-c", "curl -u admin:planted8 example.com && java -jar app.jar"]
    container["lifecycle"] = {"postStart": {"exec": {"command": ["notify", "planted9"]}}}
    app["metadata"]["annotations"] = {"example.com/deploy-url": "https://example.com/planted10"}
    unused = config_map(shop, "unused", 5)
    unused["data"] |= {"DB_HOOK_URL": "https://planted11@example.com/planted12"}
    unused["data"] |= {"db.conf": "host = db\nlicence planted13\n", URL: env[URL]}
    release.create(unused)
    assert replicas[0].validate(objects.review(app))["allowed"]
    entries = release.reservations(shop)
    assert [entry["name"] for entry in entries] == ["db", "unused", "app"]
    assert "planted" not in json.dumps(entries)
    # It was never stored, so the entry alone holds its 40 connections.
    assert "110 connections" in release.attempt(deployment(shop, "more", 7))[1]["message"]


def test_no_password_reaches_a_denial_log_event_ledger_or_metric(
    release, shop, replicas, peak_becomes
):
    password = "hunter2-planted"
    env = {
        URL: f"{objects.url(shop)}?user=app&password={password}",
        "SPRING_DATASOURCE_PASSWORD": password,
        "SPRING_DATASOURCE_HIKARI_CONNECTIONTIMEOUT": "500",
    }
    release.create(deployment(shop, "app", 9, env=env))
    status, refusal = release.attempt(deployment(shop, "more", 2, env=env))
    slip_in(release, shop, 20)
    peak_becomes(shop, 110)
    outputs = [
        refusal,
        wait_until(lambda: events(release, shop, "FleetOverBudget"), "an Event"),
        release.reservations(shop),
        *(replica.log.read_text() for replica in replicas),
        *(replica.call("GET", "/metrics") for replica in replicas),
    ]
    assert status == 403
    assert all(outputs)
    assert password not in json.dumps(outputs)
