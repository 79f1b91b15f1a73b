"""A real, throwaway Kubernetes control plane on loopback.

    with control_plane() as plane:
        plane.kubectl("create", "namespace", "shop")
        status, body = plane.request("GET", "/api/v1/namespaces/shop")

The programs come from PATH. There is no scheduler and no kubelet, so no pod ever runs. Register
a webhook by loopback URL or through an ExternalName Service that names "localhost": with an
ordinary Service the API server would dial a cluster IP.
"""

import base64
import contextlib
import http.client
import json
import os
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from pathlib import Path

HOST = "127.0.0.1"
PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm", "openssl")
CONTROLLERS = "horizontalpodautoscaling,garbagecollector,serviceaccount"


def wait_until(condition, what, seconds=60):
    """Poll for a true result, and return it. A server that is not listening counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError, http.client.HTTPException):
            if result := condition():
                return result
        time.sleep(0.05)
    raise TimeoutError(f"waited {seconds} s for {what}")


def free_ports(count):
    with contextlib.ExitStack() as held:
        probes = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def bare_environment(home):
    """No KUBECONFIG, in-cluster variables, ETCD_* settings or proxies."""
    return {"PATH": os.environ["PATH"], "HOME": str(home)}


def run(command, home, input=None, check=True):
    done = subprocess.run(
        command, input=input, capture_output=True, text=True, env=bare_environment(home)
    )
    if check and done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done


def make_certificate(directory, name, extensions=(), signer=()):
    cert, key = directory / f"{name}.crt", directory / f"{name}.key"
    command = ["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    command += ["-keyout", key, "-out", cert, *signer]
    run([*command, *(f"-addext={extension}" for extension in extensions)], directory)
    return cert, key


class Program:
    """A process that logs to a file, and can be killed and started again."""

    def __init__(self, command, log, ready):
        self.command, self.log, self.ready = command, log, ready
        self.process = None

    def start(self):
        home = self.log.parent
        with self.log.open("ab") as out:
            self.process = subprocess.Popen(
                self.command, stdout=out, stderr=out, cwd=home, env=bare_environment(home)
            )
        wait_until(self._has_started, self.log.stem, seconds=180)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()

    def _has_started(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.log.stem} ended:\n{self.log.read_text()[-3000:]}")
        return self.ready()


class ControlPlane:
    """Everything under `dir`, logs included, goes when it stops."""

    def __init__(self, directory):
        self.dir = directory
        self.port, *etcd_ports = free_ports(3)
        self.server = f"https://{HOST}:{self.port}"
        authority = ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign"]
        self.ca_cert, self.ca_key = make_certificate(directory, "ca", authority)
        self.ca_bundle = base64.b64encode(self.ca_cert.read_bytes()).decode()
        self.tls = ssl.create_default_context(cafile=self.ca_cert)
        self.token = secrets.token_hex(16)  # of "admin", a member of system:masters
        self.kubeconfig = self.write_kubeconfig("admin", self.token)
        self._manager_token = secrets.token_hex(16)
        self.etcd = self._etcd(*etcd_ports)
        self.api_server = self._api_server(etcd_ports[0])

    def write_kubeconfig(self, name, token, server=None):
        cluster = {"server": server or self.server, "certificate-authority-data": self.ca_bundle}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": name}}],
        }
        path = self.dir / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        path.chmod(0o600)
        return path

    def serving_certificate(self, name, *dns_names):
        names = ",".join([f"IP:{HOST}", *(f"DNS:{dns}" for dns in ("localhost", *dns_names))])
        extensions = ["basicConstraints=critical,CA:FALSE", f"subjectAltName={names}"]
        signer = ["-CA", self.ca_cert, "-CAkey", self.ca_key]
        return make_certificate(self.dir, name, extensions, signer)

    def kubectl(self, *args, input=None, check=True):
        return run(["kubectl", f"--kubeconfig={self.kubeconfig}", *args], self.dir, input, check)

    def helm(self, *args, input=None):
        return run(["helm", f"--kubeconfig={self.kubeconfig}", *args], self.dir, input)

    def connect(self):
        return http.client.HTTPSConnection(HOST, self.port, context=self.tls, timeout=60)

    def request(self, method, path, body=None, connection=None):
        """Call the API as admin; return the status and the JSON (or text) of the answer."""
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": media}
        with contextlib.ExitStack() as stack:
            connection = connection or stack.enter_context(contextlib.closing(self.connect()))
            connection.request(method, path, body and json.dumps(body).encode(), headers)
            response = connection.getresponse()
            text = response.read().decode()
            is_json = "json" in response.getheader("Content-Type", "")
            return response.status, json.loads(text) if is_json else text

    def controller_manager(self, *more):
        kubeconfig = self.write_kubeconfig("controller-manager", self._manager_token)
        args = [
            f"--kubeconfig={kubeconfig}",
            f"--controllers={','.join((CONTROLLERS, *more))}",
            "--use-service-account-credentials",  # the usernames that a real cluster shows
            "--horizontal-pod-autoscaler-sync-period=1s",
            "--leader-elect=false",
            "--secure-port=0",
        ]
        ready = self._answers("/api/v1/namespaces/default/serviceaccounts/default")
        return self._program("kube-controller-manager", args, ready)

    def _etcd(self, client_port, peer_port):
        client_url, peer_url = f"http://{HOST}:{client_port}", f"http://{HOST}:{peer_port}"
        args = [
            f"--data-dir={self.dir / 'etcd'}",
            f"--listen-client-urls={client_url}",
            f"--advertise-client-urls={client_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
        ]

        def listens():
            with socket.create_connection((HOST, client_port), timeout=1):
                return True

        return self._program("etcd", args, listens)

    def _api_server(self, etcd_port):
        cert, key = self.serving_certificate("apiserver")
        signer_cert, signer_key = make_certificate(self.dir, "service-accounts")
        tokens = self.dir / "tokens.csv"
        tokens.write_text(
            f"{self.token},admin,admin,system:masters\n"
            f"{self._manager_token},system:kube-controller-manager,controller-manager\n"
        )
        args = [
            f"--etcd-servers=http://{HOST}:{etcd_port}",
            f"--bind-address={HOST}",
            f"--advertise-address={HOST}",
            "--endpoint-reconciler-type=none",  # Endpoints may not hold a loopback address
            f"--secure-port={self.port}",
            f"--tls-cert-file={cert}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={self.server}",
            f"--service-account-key-file={signer_cert}",
            f"--service-account-signing-key-file={signer_key}",
            "--service-cluster-ip-range=127.77.0.0/16",  # a stray dial stays on this machine
            "--feature-gates=WatchList=false",  # or, on etcd 3.4, unversioned watches get a 504
        ]
        ready = self._answers("/readyz", "/api/v1/namespaces/default")
        return self._program("kube-apiserver", args, ready)

    def _answers(self, *paths):
        return lambda: all(self.request("GET", path)[0] == 200 for path in paths)

    def _program(self, name, args, ready):
        return Program([name, *args], self.dir / f"{name}.log", ready)


@contextlib.contextmanager
def control_plane():
    """Start etcd and an API server with RBAC, and stop them afterwards."""
    with tempfile.TemporaryDirectory(prefix="control-plane-") as directory:
        plane = ControlPlane(Path(directory))
        with plane.etcd, plane.api_server:
            yield plane
