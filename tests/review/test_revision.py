"""How the base is read from git."""

import os
import re
import subprocess

import pytest

from tests.review.history import changes, commit, git, scaled, shop
from tests.support.files import run_cli, write

NEW = [("new", "fleet-over-budget")]
UNCHANGED = [("unchanged", "fleet-over-budget")]
BASE = ("--base", "HEAD")


def snapshot(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in files}


def test_nothing_is_written_and_no_hook_or_filter_runs(repo, lint, tmp_path):
    attributes = "* filter=spy diff=spy export-subst\nhpa.yaml export-ignore\n"
    commit(repo, shop(10) | {".gitattributes": attributes})
    spy = tmp_path / "spy"
    spy.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    spy.chmod(0o755)
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        (repo / ".git/hooks" / hook).symlink_to(spy)
    for key in ("filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv", "core.fsmonitor"):
        git(repo, "config", key, str(spy))
    git(repo, "config", "filter.spy.required", "true")
    write(repo, scaled(11))
    # Files that are newer than the index are the ones that git would pass through the filter.
    os.utime(repo / ".git/index", (1, 1))
    before = snapshot(repo)
    assert changes(lint({}, *BASE)) == [("worse", "fleet-over-budget")]
    assert snapshot(repo) == before
    assert not (tmp_path / "ran").exists()


def test_a_branch_is_judged_from_where_it_forked(repo, lint):
    commit(repo, shop(10))
    git(repo, "branch", "topic")
    commit(repo, scaled(5))
    git(repo, "switch", "-q", "topic")
    assert changes(lint({}, "--base", "main")) == UNCHANGED


def test_before_the_first_commit_everything_is_new(repo, lint):
    git(repo, "init", "-q")
    assert changes(lint(shop(10), *BASE)) == NEW
    git(repo, "add", "-A")
    assert changes(lint({}, "--tracked", *BASE)) == NEW


def test_untracked_files_are_part_of_the_change_unless_left_out(repo, lint):
    commit(repo, {name: text for name, text in shop().items() if name != "hpa.yaml"})
    assert changes(lint(scaled(10), *BASE)) == NEW
    assert changes(lint({}, "--tracked", *BASE)) == []
    assert lint({}, "--tracked").peak == 10


def test_a_hook_in_a_worktree_sees_the_commits_own_index(repo, lint, tmp_path, monkeypatch):
    commit(repo, {f"k8s/{name}": text for name, text in shop().items() if name != "hpa.yaml"})
    linked = tmp_path / "linked"
    git(repo, "worktree", "add", "-q", linked)
    write(linked / "k8s", scaled(10))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "next-index"))
    git(linked, "add", "-A")
    monkeypatch.setenv("GIT_DIR", git(linked, "rev-parse", "--git-dir"))
    monkeypatch.chdir(linked / "k8s")
    assert changes(lint({}, "--tracked", *BASE)) == NEW


def test_only_the_named_directory_is_compared(repo, lint):
    commit(repo, {f"{top}/{name}": text for top in "ab" for name, text in shop(10).items()})
    git(repo, "rm", "-rq", "b")
    assert changes(lint({}, "a", *BASE)) == UNCHANGED


def test_links_lead_where_they_did(repo, lint):
    commit(repo, {name: text for name, text in shop().items() if name != "hpa.yaml"})
    write(repo, {"nine.txt": scaled(9)["hpa.yaml"], "ten.txt": scaled(10)["hpa.yaml"]})
    (repo / "hpa.yaml").symlink_to("nine.txt")
    commit(repo)
    assert changes(lint({"nine.txt": scaled(10)["hpa.yaml"]}, *BASE)) == NEW
    git(repo, "restore", ".")
    (repo / "hpa.yaml").unlink()
    (repo / "hpa.yaml").symlink_to("ten.txt")
    assert changes(lint({}, *BASE)) == NEW


def test_a_link_at_the_base_cannot_leave_the_repository(repo, lint, tmp_path):
    write(tmp_path, scaled(10))
    (repo / "hpa.yaml").symlink_to("../hpa.yaml")
    commit(repo, {name: text for name, text in shop().items() if name != "hpa.yaml"})
    (repo / "hpa.yaml").unlink()
    assert ("new", "fleet-over-budget") in changes(lint(scaled(10), *BASE))


def test_a_submodule_is_compared_with_the_commit_that_was_pinned(repo, lint):
    commit(repo / "deploy", shop(10))
    commit(repo)
    assert changes(lint({}, *BASE)) == UNCHANGED
    commit(repo / "deploy", scaled(11))
    assert changes(lint({}, *BASE)) == [("worse", "fleet-over-budget")]


def test_large_files_and_odd_names_are_read(repo, lint):
    name, padding = "a b\n\u00e9.yaml", "# padding\n" * 10_000
    files = shop(10)
    commit(repo, {name: padding + files.pop("hpa.yaml")} | files)
    assert changes(lint({name: scaled(9)["hpa.yaml"]}, *BASE)) == [("fixed", "fleet-over-budget")]


@pytest.mark.parametrize("ref", ["origin/main", "main", "HEAD~1"])
def test_a_shallow_clone_is_told_what_to_fetch(repo, lint, tmp_path, ref):
    origin = tmp_path / "origin"
    commit(origin, shop(9))
    git(origin, "switch", "-qc", "topic")
    commit(origin, scaled(10))
    git(repo, "clone", "-q", "--depth=1", "--branch=topic", origin.as_uri(), ".")
    run = run_cli("check", "--base", ref)
    assert run.status == 2
    assert f"this clone is shallow and lacks {ref}" in run.err
    subprocess.run(re.search("git fetch .*", run.err)[0], shell=True, check=True)
    assert changes(lint({}, "--base", ref)) == NEW


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--base", "nowhere"], "there is no revision nowhere"),
        (["--base=--output=x"], "there is no revision '--output=x'; --base takes"),
        (["--base", ""], "there is no revision ''; --base takes"),
        (["--context", "prod"], "need --cluster"),
        (["--cluster", "--env", "prod"], "takes no PATH or --env"),
        (["--base", "HEAD", "-"], "work on files only"),
        (["--fix", "--diff"], "not both"),
    ],
)
def test_what_cannot_be_compared_is_refused(repo, args, message):
    commit(repo, shop())
    run = run_cli("check", *args)
    assert (run.status, message in run.err) == (2, True)


def test_outside_git_there_is_no_base(repo):
    run = run_cli("check", *BASE)
    assert (run.status, "is not in a git repository" in run.err) == (2, True)


def test_a_partial_clone_is_told_what_to_fetch_and_fetches_nothing(repo, lint, tmp_path):
    origin = tmp_path / "origin"
    commit(origin, shop(9))
    commit(origin, scaled(10))
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(repo, "clone", "-q", "--filter=blob:none", origin.as_uri(), ".")
    packs = sorted((repo / ".git/objects/pack").iterdir())
    run = run_cli("check", "--base", "HEAD~1")
    assert (run.status, sorted((repo / ".git/objects/pack").iterdir())) == (2, packs)
    subprocess.run(re.search("git diff .*", run.err)[0], shell=True, check=True)
    assert changes(lint({}, "--base", "HEAD~1")) == NEW
