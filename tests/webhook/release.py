"""The chart installed by Helm, with its pods played by processes on loopback."""

import base64
import contextlib
import http.client
import itertools
import json
import re
import ssl
import sys
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from poollint.readers.registry.kinds import KINDS
from tests.support.control_plane import HOST, Program, free_ports, wait_until
from tests.webhook import objects

ROOT = Path(__file__).parents[2]
CHART = ROOT / "charts/poollint"
NAME = "poollint"
UNGUARDED = "unguarded"  # a namespace that the tests exclude, to let things slip in
SERVICE_HOST = f"{NAME}.{NAME}.svc"
LEASES = f"/apis/coordination.k8s.io/v1/namespaces/{NAME}/leases"
POOLLINT = Path(sys.executable).with_name("poollint")


class Webhook(Program):
    """One replica, run with the arguments, files and token that the chart gives its pod."""

    def __init__(self, release, name, *extra, port=None, server=None, program=POOLLINT):
        self.port = port or free_ports(1)[0]
        self.release = release
        kubeconfig = release.plane.write_kubeconfig(name, release.token, server)
        args = [arg.replace("/etc/poollint", str(release.mounts)) for arg in release.args]
        command = [program, *args, f"--port={self.port}", f"--kubeconfig={kubeconfig}", *extra]
        super().__init__(command, release.plane.dir / f"{name}.log", self.is_ready)

    def connect(self):
        return self.release.connect(self.port)

    def call(self, method, path, body=None):
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, path, body)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def is_ready(self):
        return self.call("GET", "/readyz")[0] == 200

    def validate(self, review, seconds=10):
        status, text = self.call(
            "POST", f"/validate?timeout={seconds}s", json.dumps(review).encode()
        )
        assert status == 200, text
        return json.loads(text)["response"]

    def peak_mebibytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) // 1024

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.call("GET", "/metrics")[1])
        samples = (sample for family in families for sample in family.samples)
        return next((s.value for s in samples if s.name == name and s.labels == labels), None)


class Release:
    def __init__(self, plane, port, **values):
        """The API server will call the webhook on loopback at `port`."""
        self.plane = plane
        self.mounts = plane.dir / "mounts"
        self.values = {"service": {"port": port}, "bindAddress": HOST, **values}
        self._numbers = itertools.count()
        for kind in ("Cluster", "Pooler"):
            self.define(KINDS["postgresql.cnpg.io", kind])

    def define(self, kind):
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        assert self.plane.request("POST", path, objects.definition(kind))[0] == 201
        served = f"/apis/{kind.group}/{kind.version}/{kind.plural}"
        wait_until(lambda: self.plane.request("GET", served)[0] == 200, served)

    def helm(self, verb, *args):
        command = [verb, NAME, CHART, f"--namespace={NAME}", "--values=-", *args]
        return self.plane.helm(*command, input=json.dumps(self.values))

    def install(self):
        self.helm("install", "--create-namespace")
        self.point_at_loopback()
        self.token = self.kubectl("create", "token", NAME, "--duration=2h").stdout
        self.args = self.get("deployment")["spec"]["template"]["spec"]["containers"][0]["args"]
        for name, text in self.get("configmap")["data"].items():
            self.mount(f"config/{name}", text.encode())
        for name, encoded in self.get("secret", f"{NAME}-tls")["data"].items():
            self.mount(f"tls/{name}", base64.b64decode(encoded))
        self.tls = ssl.create_default_context(cafile=self.mounts / "tls/ca.crt")
        self.tls.load_verify_locations(self.plane.ca_cert)
        self.tls.check_hostname = False  # the API server checks it

    def point_at_loopback(self):
        self.kubectl("delete", "service", NAME, "--ignore-not-found")
        self.kubectl("create", "service", "externalname", NAME, "--external-name=localhost")

    def trust_the_plane_too(self):
        """Add the control plane's authority to the caBundle, so that it can issue replacements."""
        bundle = (self.mounts / "tls/ca.crt").read_bytes() + self.plane.ca_cert.read_bytes()
        place = "/webhooks/0/clientConfig/caBundle"
        patch = [{"op": "replace", "path": place, "value": base64.b64encode(bundle).decode()}]
        self.kubectl(
            "patch", "validatingwebhookconfiguration", NAME, "--type=json", "-p", json.dumps(patch)
        )

    def rotate_certificate(self):
        cert, key = self.plane.serving_certificate("rotated", SERVICE_HOST)
        self.mount("tls/tls.key", key.read_bytes())
        self.mount("tls/tls.crt", cert.read_bytes())
        return ssl.PEM_cert_to_DER_cert(cert.read_text())

    def mount(self, name, data):
        path = self.mounts / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_bytes(data)
        path.with_suffix(".new").replace(path)

    def connect(self, port):
        return http.client.HTTPSConnection(HOST, port, context=self.tls, timeout=30)

    def kubectl(self, *args, **options):
        return self.plane.kubectl(f"--namespace={NAME}", *args, **options)

    def get(self, kind, name=NAME):
        return json.loads(self.kubectl("get", kind, name, "--output=json").stdout)

    def namespace(self, name=None):
        name = name or f"team-{next(self._numbers)}"
        status, answer = self.plane.request(
            "POST", "/api/v1/namespaces", {"metadata": {"name": name}}
        )
        assert status == 201, answer
        return name

    def create(self, *bodies):
        for body in bodies:
            status, answer = self.attempt(body)
            assert status == 201, answer["message"]

    def attempt(self, body, query="", connection=None):
        return self.plane.request("POST", objects.collection_of(body) + query, body, connection)

    def reservations(self, namespace):
        leases = self.plane.request("GET", f"{LEASES}?labelSelector=poollint.io/ledger=entry")[1]
        texts = (
            lease["metadata"]["annotations"]["poollint.io/reservation"] for lease in leases["items"]
        )
        return [entry for entry in map(json.loads, texts) if entry["namespace"] == namespace]
