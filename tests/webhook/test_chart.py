"""The chart's objects, its life in a cluster, and the image that it would run."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

import poollint
from poollint.parsing.yaml import load_documents
from tests.support.control_plane import PROGRAMS, control_plane, run, wait_until
from tests.webhook import objects
from tests.webhook.objects import autoscaler, database, deployment
from tests.webhook.relay import Relay
from tests.webhook.release import CHART, LEASES, NAME, ROOT, Release, Webhook

needs_helm = pytest.mark.needs("helm")


def render(home, *settings, version="1.34.1"):
    command = [
        "helm",
        "template",
        NAME,
        CHART,
        f"--namespace={NAME}",
        f"--kube-version={version}",
        *(f"--set={s}" for s in settings),
    ]
    bodies = filter(None, load_documents(run(command, home).stdout.encode(), "chart"))
    return {(body["kind"], body["metadata"]["name"]): body for body in bodies}


def test_the_chart_names_this_version():
    assert f"appVersion: {poollint.__version__}\n" in (CHART / "Chart.yaml").read_text()


@needs_helm
def test_by_default_it_fails_open_and_stores_only_events_and_its_ledger(tmp_path):
    run(["helm", "lint", "--strict", CHART], tmp_path)
    chart = render(tmp_path)
    (webhook,) = chart["ValidatingWebhookConfiguration", NAME]["webhooks"]
    assert webhook["failurePolicy"] == "Ignore"
    assert chart["Deployment", NAME]["spec"]["replicas"] == 2
    assert chart["PodDisruptionBudget", NAME]["spec"]["maxUnavailable"] == 1
    rules = chart["ClusterRole", NAME]["rules"] + chart["Role", NAME]["rules"]
    assert "secrets" not in json.dumps(rules)
    assert "Lease" not in {kind for kind, _ in chart}  # Argo CD 3 would not apply it
    assert [r["resources"] for r in rules if set(r["verbs"]) - {"get", "list", "watch"}] == [
        ["events"],
        ["subjectaccessreviews"],
        ["leases"],
    ]


@needs_helm
@pytest.mark.parametrize(
    "setting", ["mode=block", "failurePolicy=ignore", "replicas=3", "timeoutSeconds=31"]
)
def test_a_wrong_value_is_refused(tmp_path, setting):
    with pytest.raises(RuntimeError, match=f"(?s)schema.*{setting.partition('=')[0]}"):
        render(tmp_path, setting)


@needs_helm
def test_cert_manager_and_the_service_monitor_use_the_secret_that_is_served(tmp_path):
    chart = render(tmp_path, "certificate.certManager.enabled=true", "serviceMonitor.enabled=true")
    assert "Secret" not in {kind for kind, _ in chart}
    certificate = chart["Certificate", NAME]["spec"]
    tls = chart["ServiceMonitor", NAME]["spec"]["endpoints"][0]["tlsConfig"]
    volume = chart["Deployment", NAME]["spec"]["template"]["spec"]["volumes"][1]
    assert (
        certificate["secretName"] == tls["ca"]["secret"]["name"] == volume["secret"]["secretName"]
    )
    assert certificate["dnsNames"] == [tls["serverName"]] == ["poollint.poollint.svc"]
    assert ("Issuer", certificate["issuerRef"]["name"]) in chart
    annotations = chart["ValidatingWebhookConfiguration", NAME]["metadata"]["annotations"]
    assert annotations == {"cert-manager.io/inject-ca-from": "poollint/poollint"}


@needs_helm
@pytest.mark.parametrize(
    ("version", "settings", "port"),
    [
        ("1.34.1-eks-113cf36", [], 9443),
        ("1.34.1-gke.1000", [], 10250),
        ("1.34.1-gke.1000", ["hostNetwork=true"], 9443),
        ("1.34.1", ["containerPort=8443"], 8443),
    ],
)
def test_the_port_is_the_kubelets_only_where_gke_needs_that(tmp_path, version, settings, port):
    fenced = "networkPolicy.enabled=true", "networkPolicy.from[0].ipBlock.cidr=192.0.2.0/28"
    chart = render(tmp_path, *settings, *fenced, version=version)
    pod = chart["Deployment", NAME]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert container["ports"][0]["containerPort"] == port
    assert f"--port={port}" in container["args"]
    assert container["startupProbe"]["httpGet"]["path"] == "/healthz"
    assert pod.get("hostNetwork", False) == ("hostNetwork=true" in settings)
    assert chart["NetworkPolicy", NAME]["spec"]["ingress"] == [
        {
            "from": [{"ipBlock": {"cidr": "192.0.2.0/28"}}],
            "ports": [{"port": port, "protocol": "TCP"}],
        }
    ]


@needs_helm
@pytest.mark.parametrize(
    ("settings", "why"),
    [
        (["hostNetwork=true", "containerPort=10250"], "the kubelet's"),
        (["networkPolicy.enabled=true"], "control plane's addresses"),
    ],
)
def test_values_that_could_not_work_together_are_refused(tmp_path, settings, why):
    with pytest.raises(RuntimeError, match=why):
        render(tmp_path, *settings)


@pytest.fixture(scope="module")
def own_service():
    with Relay() as relay:
        yield relay


@pytest.fixture
def own_release(own_service):
    """With the garbage collector and the autoscaler's controller running."""
    with control_plane() as plane, plane.controller_manager():
        release = Release(plane, own_service.port, failurePolicy="Fail")
        release.install()
        yield release


@pytest.fixture
def image(tmp_path):
    """The Dockerfile's own steps, in a new virtual environment. Returns the entry point."""
    lines = (ROOT / "webhook/Dockerfile").read_text().replace("/opt/", f"{tmp_path}/").splitlines()
    source = tmp_path / "src"
    source.mkdir()
    for verb, _, rest in (line.partition(" ") for line in lines):
        if verb == "COPY" and not rest.startswith("--from"):
            *names, target = rest.split()
            for path in (ROOT / name for name in names):
                (shutil.copytree if path.is_dir() else shutil.copy)(path, source / target)
        elif verb == "RUN":
            command = rest.replace("python ", f"{shlex.quote(sys.executable)} ", 1)
            subprocess.run(command, shell=True, cwd=source, check=True)
        elif verb == "ENTRYPOINT":
            (program,) = json.loads(rest)
    shutil.rmtree(source)
    return program


@pytest.mark.needs(*PROGRAMS)
def test_install_upgrade_outage_and_uninstall(own_release, own_service, image):
    release, plane = own_release, own_release.plane
    shop = release.namespace()

    def kubectl(*args):
        return plane.kubectl(f"--namespace={shop}", *args, check=False)

    restricted = "pod-security.kubernetes.io/enforce=restricted"
    plane.kubectl("label", "namespace", NAME, restricted)
    pod = objects.make(
        "v1", "Pod", NAME, "probe", spec=release.get("deployment")["spec"]["template"]["spec"]
    )
    release.create(pod)

    with Webhook(release, "image", program=image) as webhook:
        own_service.ports = [webhook.port]
        release.create(database(shop, 100), deployment(shop, "app", 5), deployment(shop, "scaled"))
        scaler = autoscaler(shop, "scaled", 5)
        release.create(scaler)
        release.kubectl("delete", "service", NAME)
        release.helm("upgrade")
        release.point_at_loopback()
        # The replica still serves the first certificate.
        wait_until(lambda: release.attempt(deployment(shop, "more"))[0] == 403, "a denial")
        assert plane.request("PATCH", objects.path(scaler), {"spec": {"minReplicas": 2}})[0] == 200

    assert "failed calling webhook" in kubectl("scale", "deployment/app", "--replicas=6").stderr
    assert kubectl("scale", "deployment/app", "--replicas=4").returncode == 0
    assert kubectl("patch", "deployment/app", "-p", '{"spec": {"replicas": 3}}').returncode == 0
    assert kubectl("scale", "deployment/app", "--replicas=0").returncode == 0
    assert kubectl("delete", "deployment/app").returncode == 0
    # No Secret is sent but Helm's record of a release.
    assert kubectl("create", "secret", "generic", "login", "--from-literal=a=b").returncode == 0
    release.create(deployment("kube-system", "app"), deployment(NAME, "app"))
    assert kubectl("scale", "deployment/scaled", "--replicas=1").returncode == 0
    scaled = objects.path(deployment(shop, "scaled"))
    wait_until(lambda: plane.request("GET", scaled)[1]["spec"]["replicas"] == 2, "the autoscaler")

    assert release.reservations(shop)
    plane.helm("uninstall", NAME, f"--namespace={NAME}")
    wait_until(lambda: not plane.request("GET", LEASES)[1]["items"], "the ledger to be collected")
    kinds = (
        "validatingwebhookconfigurations,clusterroles,clusterrolebindings,roles,secrets,configmaps"
    )
    assert NAME not in release.kubectl("get", kinds, "--output=name").stdout
    release.create(deployment(shop, "more", 100))
