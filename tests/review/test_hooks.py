"""The hooks under the real pre-commit, and the action's script under bash."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.pulling.servers import Host
from tests.review.history import commit, git, scaled, shop
from tests.support.files import write

PROJECT = Path(__file__).parents[2]
SHIPPED = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md")


def published(root):
    for package in ("poollint", "webhook"):
        shutil.copytree(PROJECT / package, root / package, ignore=shutil.ignore_patterns("*.pyc"))
    return commit(root, {name: (PROJECT / name).read_bytes() for name in SHIPPED})


def test_pre_commit_judges_the_whole_fleet(repo, tmp_path, monkeypatch):
    source = tmp_path / "source"
    config = f"repos: [{{repo: {source.as_uri()!r}, rev: {published(source)!r}, hooks: "
    config += "[{id: poollint}, {id: poollint-new}]}]\n"
    commit(repo, shop(9) | {".pre-commit-config.yaml": config})
    # pip builds and installs poollint, and borrows its dependencies, so no index is needed.
    offline = {"NO_INDEX": "1", "NO_DEPS": "1", "IGNORE_INSTALLED": "1", "NO_BUILD_ISOLATION": "0"}
    for name, value in offline.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True)

    def attempt(*args):
        done = git(repo, "commit", "-m", "Change", *args, check=False)
        return re.findall(r"\.\.\.(Passed|Failed)", done.stderr), done.returncode, done.stderr

    write(repo, scaled(12))
    assert attempt("hpa.yaml")[:2] == (["Failed", "Failed"], 1)
    attempt("-a", "--no-verify")
    write(repo, scaled(11))
    assert attempt("-a")[:2] == (["Failed", "Passed"], 1)
    write(repo, scaled(9) | {"z-untracked.yaml": scaled(99)["hpa.yaml"]})
    assert attempt("-a")[:2] == (["Passed", "Passed"], 0)
    git(repo, "rm", "db.yaml")
    results, status, output = attempt()
    assert (results, status) == (["Passed", "Passed"], 0)
    assert "new warning[database-limit-unknown]" in output


def test_a_range_of_commits_is_judged_from_its_start(repo, lint, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", commit(repo, shop(9)))
    commit(repo, scaled(10))
    assert lint({}, "--base", "HEAD").status == 1


def run_action(tmp_path, event=None, **given):
    action = YAML(typ="safe").load(PROJECT / "action.yml")
    step = action["runs"]["steps"][-1]
    inputs = {name: each["default"] for name, each in action["inputs"].items()}
    inputs |= given | {"token": os.environ["GITHUB_TOKEN"]}
    known = {f"inputs.{name}": value for name, value in inputs.items()} | (event or {})
    known["steps.python.outputs.python-path"] = sys.executable
    env = {name: known.get(text.strip("${} "), "") for name, text in step["env"].items()}
    (tmp_path / "poollint").mkdir()
    (tmp_path / "poollint/bin").symlink_to(sysconfig.get_path("scripts"))
    env = os.environ | env | {"RUNNER_TEMP": str(tmp_path)}
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], env=env, capture_output=True
    )


def test_the_action_comments_and_annotates_a_pull_request(forge, tmp_path):
    done = run_action(tmp_path)
    assert (done.returncode, len(forge.comments)) == (1, 1)
    assert b",file=hpa.yaml," in done.stdout


@pytest.mark.parametrize(("head", "status"), [("HEAD", 1), ("1" * 40, 2)])
def test_the_action_never_passes_a_checkout_that_lacks_the_pull_request(
    forge, tmp_path, monkeypatch, head, status
):
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request_target")
    assert run_action(tmp_path, {"github.event.pull_request.head.sha": head}).returncode == status


def test_the_action_does_not_fail_a_merge_queue_on_old_debt(forge, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_BASE_REF", "")
    event = {"github.event.merge_group.base_sha": commit(repo, scaled(20))}
    assert run_action(tmp_path, event).returncode == 0


def test_the_action_checks_a_push(forge, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_BASE_REF", "")
    done = run_action(tmp_path, **{"sarif-file": "a b.sarif", "fail-on": "never"})
    assert (done.returncode, forge.requests) == (0, [])
    assert '"ruleId": "fleet-over-budget"' in (repo / "a b.sarif").read_text()


@pytest.mark.needs("helm")
@pytest.mark.parametrize("pull", ["true", "false"])
def test_the_action_pulls_what_another_checkout_names(forge, repo, tmp_path, pull):
    with Host(None) as host:
        host.publish("1.0.0")
        needs = f"dependencies: [{{name: api, version: 1.0.0, repository: '{host.url}'}}]"
        commit(repo / "../the fleet", {"c/Chart.yaml": f"name: c\nversion: 1.0.0\n{needs}"})
        done = run_action(tmp_path, pull=pull, **{"other-paths": "../the fleet\n"})
    assert done.returncode == 1
    assert bool(host.requests) == (pull == "true")


@pytest.mark.needs("actionlint")
def test_the_documented_workflows_pass_actionlint(repo):
    pages = "".join(page.read_text() for page in PROJECT.glob("docs/*.md"))
    blocks = re.findall(r"```yaml\n(.*?)```", pages, re.S)
    workflows = [each for each in blocks if "runs-on" in each]
    assert len(workflows) == 3
    for number, text in enumerate(workflows):
        # As a local action, its inputs are checked too.
        local = re.sub(r"OWNER/poollint@\S+", "./", text)
        write(repo / ".github/workflows", {f"{number}.yml": text, f"local-{number}.yml": local})
    commit(repo, {"action.yml": (PROJECT / "action.yml").read_bytes()})
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.needs("actionlint")
def test_the_projects_own_workflows_pass_actionlint(repo):
    workflows = list((PROJECT / ".github/workflows").iterdir())
    commit(repo, {f".github/workflows/{each.name}": each.read_bytes() for each in workflows})
    done = subprocess.run(["actionlint"], capture_output=True, text=True)
    assert (len(workflows), done.returncode, done.stdout) == (2, 0, "")
