"""A merge request on GitLab."""

import os
from functools import cached_property
from typing import Any
from urllib.parse import quote

from poollint.forges.api import Api
from poollint.forges.thread import Thread, required


class GitLab(Thread):
    token_advice = "GITLAB_TOKEN must be an access token with the api scope; CI_JOB_TOKEN is not"

    def __init__(self, api_url: str | None, repository: str | None, number: int | None) -> None:
        variables = os.environ
        self.token = variables.get("GITLAB_TOKEN", "").strip()
        self.api = Api(
            required(api_url or variables.get("CI_API_V4_URL"), "--api-url"),
            {"PRIVATE-TOKEN": self.token},
        )
        # A fork's pipeline runs in another project than the one that has the merge request.
        project = variables.get("CI_MERGE_REQUEST_PROJECT_ID") or variables.get("CI_PROJECT_ID")
        project = quote(required(repository or project, "--repo"), safe="")
        request = required(number or variables.get("CI_MERGE_REQUEST_IID"), "--pr")
        self.comments = f"projects/{project}/merge_requests/{request}/notes"
        # The first is set only where the job runs on the result of the merge.
        names = ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA")
        self.base = next(filter(None, map(variables.get, names)), None)

    def is_ours(self, comment: Any) -> bool:
        return not comment.get("system") and comment["author"]["id"] == self._user

    def update(self, comment: Any, body: str) -> None:
        self.api.call("PUT", f"{self.comments}/{comment['id']}", {"body": body})

    @cached_property
    def _user(self) -> Any:
        return self.api.call("GET", "user")["id"]
