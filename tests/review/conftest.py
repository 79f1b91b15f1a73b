import os

import pytest

from tests.review.history import commit, git, scaled, shop
from tests.review.server import TOKEN, serving


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    """No test may see a real job's token or address, or the developer's git configuration."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "GITLAB_", "CI_", "GIT_", "PRE_COMMIT")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def forge(repo, tmp_path, monkeypatch):
    """A job of pull request 7 on a local GitHub, for a change that goes over budget."""
    commit(repo, shop(9))
    git(repo, "update-ref", "refs/remotes/origin/main", "HEAD")
    commit(repo, scaled(10))
    event = tmp_path / "event.json"
    event.write_text('{"pull_request": {"number": 7}}')
    with serving() as forge:
        variables = {
            "GITHUB_API_URL": forge.url,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_BASE_REF": "main",
            "GITHUB_EVENT_PATH": str(event),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield forge
