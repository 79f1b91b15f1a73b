"""A pull request on GitHub or GitHub Enterprise."""

import json
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from poollint.forges.api import Api, BusyError, ForgeError
from poollint.forges.thread import Thread, required


class GitHub(Thread):
    token_advice = "GITHUB_TOKEN needs `pull-requests: write`, which a fork's job never has"

    def __init__(self, api_url: str | None, repository: str | None, number: int | None) -> None:
        variables = os.environ
        self.token = (variables.get("GITHUB_TOKEN") or variables.get("GH_TOKEN", "")).strip()
        self.api = Api(
            required(api_url or variables.get("GITHUB_API_URL"), "--api-url"),
            {"Authorization": f"Bearer {self.token}", "Accept": "application/vnd.github+json"},
        )
        repository = required(repository or variables.get("GITHUB_REPOSITORY"), "--repo")
        self._issues = f"repos/{quote(repository)}/issues"
        self.comments = f"{self._issues}/{required(number or _number(), '--pr')}/comments"
        branch = variables.get("GITHUB_BASE_REF")
        self.base = branch and f"origin/{branch}"

    def is_ours(self, comment: Any) -> bool:
        return (comment.get("user") or {}).get("login") in (self._login, f"{self._login}[bot]")

    def update(self, comment: Any, body: str) -> None:
        self.api.call("PATCH", f"{self._issues}/comments/{comment['id']}", {"body": body})

    @cached_property
    def _login(self) -> str:
        """GraphQL answers for every kind of token, and GET /user only for a person's."""
        is_enterprise_server = self.api.url.path.endswith("/v3/")
        query = {"query": "query { viewer { login } }"}
        try:
            answer = self.api.call(
                "POST", "../graphql" if is_enterprise_server else "graphql", query
            )
            return str(answer["data"]["viewer"]["login"])
        except BusyError:
            raise
        except (ForgeError, KeyError, TypeError):
            return self._user()

    def _user(self) -> str:
        try:
            return str(self.api.call("GET", "user")["login"])
        except ForgeError as error:
            if error.status != 403:
                raise
            return "github-actions[bot]"


def _number() -> int | None:
    with suppress(KeyError, OSError, TypeError, ValueError):
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        return int(event["pull_request"]["number"])
    return None
