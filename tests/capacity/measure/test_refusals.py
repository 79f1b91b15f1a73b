"""Answers that only Thanos, Mimir or a proxy give, from a stand-in on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from poollint.capacity.measure import prometheus
from tests.support.files import run_cli, write
from tests.support.manifests import cluster, manifest

TOKEN = "planted-token"
OLD = "version: 1\nenvironments: {}\n"


@pytest.fixture
def answered(repo, monkeypatch):
    """Runs measure against a server that gives one answer. Gives the error and the requests."""
    monkeypatch.setattr(prometheus, "_RETRY_SECONDS", 0)
    write(repo, {"a.yaml": manifest(cluster()), "poollint.measured.yaml": OLD, "t": f"{TOKEN}\r\n"})

    def run(status, body, headers=()):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append((self.path, self.headers))
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,)).start()
            url = f"http://127.0.0.1:{server.server_port}/prometheus"
            done = run_cli("measure", "--prometheus", url, "--token-file", "t", "--tenant", "shop")
            server.shutdown()
        assert (done.status, (repo / "poollint.measured.yaml").read_text()) == (2, OLD)
        assert TOKEN not in done.out + done.err
        return done.err, requests

    return run


def test_a_partial_answer_is_refused(answered):
    error, [(path, headers)] = answered(200, {"status": "success", "warnings": ["a store is down"]})
    assert "partial answer: a store is down" in error
    assert path.startswith("/prometheus/api/v1/") and "partial_response=false" in path
    assert (headers["Authorization"], headers["X-Scope-OrgID"]) == (f"Bearer {TOKEN}", "shop")


@pytest.mark.parametrize(
    ("status", "body", "words", "tries"),
    [
        (400, {"status": "error", "error": f"bad token {TOKEN}"}, "bad token ***", 1),
        (429, "slow down", "answered 429", 3),
        (503, {"errorType": "timeout", "error": "query timed out"}, "--match", 1),
        (200, "<html>", "is it Prometheus?", 1),
        (302, "", "redirect", 1),
    ],
)
def test_a_refusal_names_its_cause(answered, status, body, words, tries):
    error, requests = answered(status, body, [("Location", "/login")])
    assert words in error
    assert len(requests) == tries
