"""A chart repository, a git host and an OCI registry, on loopback."""

import base64
import contextlib
import io
import json
import os
import subprocess
import tarfile
import threading
import urllib.request
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.control_plane import Program, free_ports
from tests.support.environments import chart
from tests.support.files import write


def archive(files, links=()):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as tar:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            tar.addfile(link)
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return out.getvalue()


def chart_files(version, pool, directory="api"):
    """Two replicas and a surge pod, so its peak is three times `pool`."""
    return chart(directory) | {
        f"{directory}/Chart.yaml": f"apiVersion: v2\nname: api\nversion: {version}\n",
        f"{directory}/values.yaml": f"replicas: 2\npool: {pool}\nhost: db-rw\n",
    }


def git(directory, *args):
    identity = "-c", "user.name=test", "-c", "user.email=test@localhost"
    done = subprocess.run(["git", *identity, *args], cwd=directory, capture_output=True, check=True)
    return done.stdout.decode().strip()


class Host(ThreadingHTTPServer):
    """Serves `pages`, and under /git/ the repositories in `home`, through git's own backend."""

    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.home = f"http://127.0.0.1:{self.server_port}", home
        self.pages, self.redirects, self.requests, self.entries = {}, {}, [], []
        self.login, self.outages = None, 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def publish(self, version, pool=10, data=None, **entry):
        data = data or archive(chart_files(version, pool))
        self.pages[f"/api-{version}.tgz"] = data
        usual = {"urls": [f"api-{version}.tgz"], "digest": sha256(data).hexdigest()}
        self.entries.append({"apiVersion": "v2", "name": "api", "version": version} | usual | entry)
        index = {"apiVersion": "v1", "entries": {"api": self.entries}}
        self.pages["/index.yaml"] = json.dumps(index).encode()

    def push(self, name, files, tag=None):
        directory = self.home / name
        write(directory, files)
        git(directory, "init", "--initial-branch=main")
        git(directory, "add", "--all")
        git(directory, "commit", "--message=change")
        if tag:
            git(directory, "tag", "--annotate", "--message=release", tag)
        return git(directory, "rev-parse", "HEAD")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host, given = self.server, self.headers.get("Authorization")
        host.requests.append((self.path, given))
        if host.outages:
            host.outages -= 1
            self._answer(503)
        elif host.login and given != f"Basic {base64.b64encode(host.login.encode()).decode()}":
            self._answer(401, headers={"WWW-Authenticate": 'Basic realm="charts"'})
        elif self.path in host.redirects:
            self._answer(302, headers={"Location": host.redirects[self.path]})
        elif self.path.startswith("/git/"):
            self._git()
        else:
            self._answer(200 if self.path in host.pages else 404, host.pages.get(self.path, b""))

    do_POST = do_GET  # noqa: N815

    def _git(self):
        path, _, query = self.path.removeprefix("/git").partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.home),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(
            ["git", "http-backend"], input=sent, env=environment, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._answer(int(headers.pop("Status", "200")[:3]), body, headers)

    def _answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def registry(directory):
    """Gives the host and port of the real registry, which keeps its blobs in `directory`."""
    address = f"127.0.0.1:{free_ports(1)[0]}"
    storage = {"filesystem": {"rootdirectory": str(directory)}}
    write(
        directory,
        {
            "config.yml": json.dumps(
                {"version": "0.1", "storage": storage, "http": {"addr": address}}
            )
        },
    )

    def answers():
        return urllib.request.urlopen(f"http://{address}/v2/").status == 200

    with Program(
        ["docker-registry", "serve", directory / "config.yml"], directory / "log", answers
    ):
        yield address
