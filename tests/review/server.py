"""GitHub's and GitLab's comment APIs on loopback, as their documentation describes them."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "s3cret-token"
_GITHUB = re.compile(r"(?:/api/v3)?/repos/acme/shop/issues/(?:7/comments|comments/(\d+))")
_GITLAB = re.compile(r"/api/v4/projects/(?:42|acme%2Fshop)/merge_requests/7/notes(?:/(\d+))?")


class Forge:
    def __init__(self):
        self.url = ""
        self.login = "github-actions[bot]"
        self.has_graphql = True
        self.max_length = 65_536
        self.next_host = None
        self.comments = []
        self.requests = []
        # Each is (method, status, headers), and answers the next such request in place of the API.
        self.faults = []
        self.fails_after_writing = False

    def add(self, body, login):
        user = {"login": login, "id": sum(login.encode())}
        comment = {"id": len(self.comments) + 1, "body": body, "user": user, "author": user}
        self.comments.append(comment)
        return comment

    @property
    def writes(self):
        return [
            method for method, path in self.requests if method != "GET" and "graphql" not in path
        ]

    def answer(self, method, target, headers, body):
        url = urlsplit(target)
        self.requests.append((method, url.path))
        if self.faults and self.faults[0][0] == method:
            _, status, extra = self.faults.pop(0)
            return status, {"message": f"Refused {TOKEN}"}, extra
        is_gitlab = url.path.startswith("/api/v4/")
        given = headers["PRIVATE-TOKEN"] if is_gitlab else headers["Authorization"]
        if given != (TOKEN if is_gitlab else f"Bearer {TOKEN}"):
            return 401, {"message": "Bad credentials"}, {}
        if url.path in ("/graphql", "/api/graphql") and self.has_graphql:
            return 200, {"data": {"viewer": {"login": self.login}}}, {}
        if url.path in ("/user", "/api/v3/user", "/api/v4/user"):
            if self.login.endswith("[bot]") and not is_gitlab:
                return 403, {"message": "Resource not accessible by integration"}, {}
            return 200, {"login": self.login, "id": sum(self.login.encode())}, {}
        route = (_GITLAB if is_gitlab else _GITHUB).fullmatch(url.path)
        if route and not route[1] and method == "GET":
            return self._page(url, is_gitlab)
        if route and method == (("PUT" if is_gitlab else "PATCH") if route[1] else "POST"):
            return self._write(route[1], body["body"])
        return 404, {"message": "Not Found"}, {}

    def _page(self, url, is_gitlab):
        query = parse_qs(url.query)
        page, size = int(query.get("page", [1])[0]), min(100, int(query.get("per_page", [20])[0]))
        headers = {}
        if page * size < len(self.comments):
            link = f"{self.next_host or self.url}{url.path}?per_page={size}&page={page + 1}"
            headers = {"Link": f'<{link}>; rel="next"'} | (
                {"X-Next-Page": page + 1} if is_gitlab else {}
            )
        return 200, self.comments[(page - 1) * size : page * size], headers

    def _write(self, number, text):
        if len(text) > self.max_length:
            return 422, {"message": "Validation Failed"}, {}
        if number:
            self.comments[int(number) - 1]["body"] = text
            return 200, self.comments[int(number) - 1], {}
        comment = self.add(text, self.login)
        return (502, {}, {}) if self.fails_after_writing else (201, comment, {})


@contextmanager
def serving():
    forge = Forge()

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            status, answer, headers = forge.answer(self.command, self.path, self.headers, body)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_POST = do_PATCH = do_PUT = handle_any  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        forge.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield forge
        finally:
            server.shutdown()
