"""Running the webhook: modes, failures, reloads, restarts, and agreement with the CLI."""

import contextlib
import http.client
import json
import random
import re
import signal
import ssl
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest

from poollint.errors import CannotRunError
from poollint.readers.registry.kinds import KINDS
from poollint.sources.cluster import list_objects
from poollint_webhook.admission.review import MAX_REVIEW_BYTES
from tests.support.control_plane import HOST, PROGRAMS, make_certificate, run, wait_until
from tests.webhook import objects
from tests.webhook.objects import URL, database, deployment, review
from tests.webhook.relay import Relay
from tests.webhook.release import LEASES, POOLLINT, UNGUARDED, Webhook

pytestmark = [pytest.mark.needs(*PROGRAMS), pytest.mark.xdist_group("webhook")]
RECORDED = sorted((Path(__file__).parents[1] / "data/admission").glob("*.json"))


def check(release, *args):
    done = run([POOLLINT, "check", "--format=json", *args], release.plane.dir, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda path: path.stem)
def test_requests_recorded_from_an_api_server_are_understood(replicas, recorded):
    sent = json.loads(recorded.read_text())
    response = replicas[0].validate(sent)
    assert (response["uid"], response["allowed"]) == (sent["request"]["uid"], True)


@pytest.mark.parametrize(
    ("body", "status", "why"),
    [
        (b"{", 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b'{"apiVersion": "admission.k8s.io/v1"}', 400, "request: Field required"),
        (b" " * (MAX_REVIEW_BYTES + 1), 413, "at most"),
    ],
    ids=["broken", "deep", "incomplete", "oversized"],
)
def test_a_bad_request_gets_a_clear_refusal(replicas, body, status, why):
    answer = replicas[0].call("POST", "/validate", body)
    assert answer[0] == status
    assert why in answer[1]


@pytest.mark.parametrize(("mode", "warns"), [("warn", True), ("audit", False)])
def test_the_other_modes_admit_and_record(release, shop, mode, warns):
    with Webhook(release, mode, f"--mode={mode}") as webhook:
        response = webhook.validate(review(deployment(shop, "app", 11)))
        assert response["allowed"]
        assert ("110 connections" in " ".join(response.get("warnings", []))) is warns
        assert "110 connections" in response["auditAnnotations"]["would_deny"]
        assert webhook.metric("poollint_decisions_total", outcome="would_deny") == 1
        webhook.process.send_signal(signal.SIGTERM)
        assert webhook.process.wait(30) == 0
    lines = [json.loads(line) for line in webhook.log.read_text().splitlines()]
    assert [line["name"] for line in lines if line.get("outcome") == "would_deny"] == ["app"]


@pytest.mark.parametrize(("policy", "allowed"), [("ignore", True), ("fail", False)])
def test_what_cannot_be_judged_follows_the_failure_policy(release, shop, policy, allowed):
    with Relay(tls=release.plane.tls) as link:
        args = f"--failure-policy={policy}", "--reservation-seconds=9"
        webhook = Webhook(release, policy, *args, server=link.url)
        webhook.ready = lambda: webhook.call("GET", "/healthz")[0] == 200
        with webhook:
            assert not webhook.is_ready()
            response = webhook.validate(review(deployment(shop, "app", 11)))
            assert response["allowed"] is allowed
            assert "did not check this change because it is not ready" in response["warnings"][0]
            assert webhook.validate(review(deployment(shop, "app", 1), deployment(shop, "app", 2)))[
                "allowed"
            ]

            link.ports = [release.plane.port]
            wait_until(webhook.is_ready, "the first listing")
            broken = deployment(shop, "app")
            broken["metadata"]["resourceVersion"] = "not a number"
            response = webhook.validate(review(deployment(shop, "app", 2), broken))
            assert response["allowed"] is allowed
            assert "internal error" in response["warnings"][0]
            assert webhook.metric("poollint_errors_total", cause="internal") == 1
            if allowed:
                link.flowing.clear()
                wait_until(lambda: not webhook.is_ready(), "a silent watch to be noticed")


def test_a_good_edit_of_the_configuration_applies_and_a_bad_one_is_refused(release, shop, replicas):
    original = (release.mounts / "config/poollint.yaml").read_bytes()
    app = deployment(shop, "app", 2, env={URL: "jdbc:postgresql://ledger.example.com/app"})

    def is_denied():
        return not replicas[0].validate(review(app, dry_run=True))["allowed"]

    def refusing():
        return replicas[0].metric("poollint_reload_failed", file="configuration")

    assert not is_denied()
    try:
        declared = b"databases: {ledger: {hosts: [ledger.example.com], max_connections: 20}}\n"
        release.mount("config/poollint.yaml", original + declared)
        wait_until(is_denied, "the declared limit to apply")
        release.mount("config/poollint.yaml", b"databses: {}\n")
        wait_until(refusing, "the edit to be refused")
        assert is_denied()
        assert "keeping the last good configuration" in replicas[0].log.read_text()
    finally:
        release.mount("config/poollint.yaml", original)
    wait_until(lambda: not refusing() and not is_denied(), "the first configuration to return")


def test_a_new_certificate_is_served_and_half_of_one_is_not(release, shop, replicas):
    def served(replica):
        with contextlib.closing(replica.connect()) as connection:
            connection.connect()
            return connection.sock.getpeercert(binary_form=True)

    old = served(replicas[0])
    release.mount("tls/tls.key", release.plane.ca_key.read_bytes())
    wait_until(
        lambda: replicas[0].metric("poollint_reload_failed", file="certificate"), "a refusal"
    )
    assert served(replicas[0]) == old
    new = release.rotate_certificate()
    wait_until(lambda: all(served(each) == new for each in replicas), "the new certificate")
    assert release.attempt(deployment(shop, "app", 11))[0] == 403


def test_the_cache_survives_a_restart_and_sees_what_it_missed(
    release, shop, slow_link, peak_becomes
):
    gone = deployment(shop, "gone", 3)
    release.create(gone, deployment(shop, "app", 5))
    peak_becomes(shop, 80)
    slow_link.ports = []
    try:
        release.plane.api_server.kill()
        release.plane.api_server.start()
        assert release.plane.request("DELETE", objects.path(gone))[0] == 200
        # The second restart forgets that event, so an older watch can only get 410 Gone.
        release.plane.api_server.kill()
        release.plane.api_server.start()
    finally:
        slow_link.ports = [release.plane.port]
    peak_becomes(shop, 50)
    wait_until(lambda: release.attempt(deployment(shop, "more", 6))[0] == 403, "a denial")
    release.create(deployment(shop, "more", 5))


def test_reviews_can_be_limited_to_callers_with_a_certificate(release, shop):
    plane, body = release.plane, json.dumps(review(deployment(shop, "app", 11))).encode()
    pairs = {name: plane.serving_certificate(name) for name in ("api-server", "kubelet")}

    def post(pair=None):
        tls = ssl.create_default_context(cafile=release.mounts / "tls/ca.crt")
        tls.load_verify_locations(plane.ca_cert)
        tls.check_hostname = False
        if pair:
            tls.load_cert_chain(*pair)
        with contextlib.closing(
            http.client.HTTPSConnection(HOST, webhook.port, context=tls)
        ) as link:
            link.request("POST", "/validate", body)
            return link.getresponse().status

    args = f"--client-ca={plane.ca_cert}", "--client-name=api-server"
    with Webhook(release, "guarded", *args) as webhook:
        assert [post(), post(pairs["kubelet"]), post(pairs["api-server"])] == [403, 403, 200]
        with pytest.raises(OSError, match=r"(?i)ssl|closed|reset|pipe"):
            post(make_certificate(release.mounts, "api-server"))
        assert webhook.metric("poollint_errors_total", cause="unverified") == 2


def test_an_entry_that_the_last_release_wrote_still_counts(release, shop):
    """The file is a Lease that 0.1.0 made for 7 pods of 10 connections."""
    text = (Path(__file__).parents[1] / "data/ledger/format-1.json").read_text()
    lease = json.loads(text.replace("shop", shop))
    head = release.plane.request("GET", LEASES)[1]["items"][-1]["metadata"]["name"]
    lease["metadata"]["name"] = f"{head[:-12]}{int(head[-12:]) + 1:012}"
    lease["spec"]["acquireTime"] = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
    assert release.plane.request("POST", LEASES, lease)[0] == 201
    assert "110 connections" in release.attempt(deployment(shop, "more", 4))[1]["message"]
    release.create(deployment(shop, "more", 3))


def test_a_secret_is_read_only_where_that_is_granted(release, shop):
    data = {"url": f"{objects.url(shop)}?password=hunter2"}
    secret = objects.make("v1", "Secret", shop, "login", stringData=data)
    app = deployment(shop, "app", 11, env={URL: None})
    source = {"secretKeyRef": {"name": "login", "key": "url"}}
    app["spec"]["template"]["spec"]["containers"][0]["env"].append(
        {"name": URL, "valueFrom": source}
    )
    release.create(secret)
    assert release.attempt(app, "?dryRun=All")[0] == 201

    webhook = Webhook(release, "reader", f"--secret-namespace={shop}")
    webhook.ready = lambda: "secrets: 403 Forbidden" in webhook.call("GET", "/readyz")[1]
    with webhook:
        only = f"--set=secretNamespaces={{{shop}}}", "--show-only=templates/rbac.yaml"
        release.plane.kubectl("apply", "-f-", input=release.helm("template", *only).stdout)
        wait_until(webhook.is_ready, "the grant to apply")
        assert "110 connections" in webhook.validate(review(app))["status"]["message"]


def test_totals_and_findings_equal_those_of_the_cli(release, replicas, peak_becomes, tmp_path):
    rng, peaks, bodies = random.Random(3), {}, []
    for number in range(4):
        namespace = release.namespace(f"generated-{number}")
        team, peaks[namespace] = objects.team(namespace, rng.randint(1, 6), rng)
        bodies += [database(namespace, peaks[namespace] + rng.choice([0, 5])), *team]
        if number % 2:
            bodies.append(deployment(UNGUARDED, namespace, 1, 7, env={URL: objects.url(namespace)}))
            peaks[namespace] += 7
    release.create(*bodies)
    (tmp_path / "fleet.yaml").write_text("\n---\n".join(map(json.dumps, bodies)))

    def generated(report):
        totals = {
            d["name"]: (d["peak_connections"], d["usable_connections"])
            for d in report["databases"]
            if "generated" in d["name"]
        }
        found = [
            (f["rule"], f["severity"], f["message"])
            for f in report["findings"]
            if "generated" in f["subject"]
        ]
        return totals, sorted(found)

    live = check(release, "--cluster", f"--kubeconfig={release.plane.kubeconfig}")
    totals, found = generated(check(release, tmp_path))
    assert (totals, found) == generated(live)
    assert [severity for _, severity, _ in found].count("error") == 2
    for namespace, peak in peaks.items():
        peak_becomes(namespace, peak)
        usable = replicas[0].metric(
            "poollint_database_usable_connections", database=f"{namespace}/db"
        )
        assert totals[f"{namespace}/db"] == (peak, usable)
    counts = Counter((finding["rule"], finding["severity"]) for finding in live["findings"])
    text = replicas[0].call("GET", "/metrics")[1]
    audited = re.findall(r'poollint_audit_findings\{rule="(.*)",severity="(.*)"\} (\d+)', text)
    assert {(rule, severity): int(count) for rule, severity, count in audited} == counts


def test_a_listing_is_paged_leaves_out_secrets_and_reports_what_is_forbidden(
    release, shop, monkeypatch
):
    monkeypatch.setattr("poollint.sources.cluster.PAGE_SIZE", 7)
    release.create(*(objects.make("v1", "ConfigMap", shop, f"page-{n}") for n in range(15)))
    listed, problems = list_objects(KINDS.values(), str(release.plane.kubeconfig), "test")
    assert problems == []
    assert sum(obj.namespace == shop and obj.kind == "ConfigMap" for obj in listed) == 15
    assert "Secret" not in {obj.kind for obj in listed}

    release.kubectl("create", "serviceaccount", "nobody")
    token = release.kubectl("create", "token", "nobody").stdout
    kubeconfig = release.plane.write_kubeconfig("nobody", token)
    listed, problems = list_objects([KINDS["apps", "Deployment"]], str(kubeconfig), None)
    assert listed == []
    assert [p.message for p in problems] == [
        "deployments.apps were not checked: the API server answered 403 Forbidden"
    ]


def test_a_cluster_that_cannot_be_read_stops_the_command(release):
    plane = release.plane
    with Relay() as dead_end:
        unreachable = plane.write_kubeconfig("unreachable", plane.token, dead_end.url)
        cases = [
            (unreachable, None, "cannot read"),
            (plane.write_kubeconfig("stranger", "not-a-token"), None, "401 Unauthorized"),
            (plane.kubeconfig, "other", 'cannot load context "other"'),
            (plane.ca_cert, None, "cannot load credentials"),
        ]
        for kubeconfig, context, why in cases:
            with pytest.raises(CannotRunError, match=why):
                list_objects(KINDS.values(), str(kubeconfig), context)
