"""poollint.yaml, annotations, suppressions and rule severities."""

import subprocess

import pytest

from tests.support.files import places, run_cli, write
from tests.support.manifests import cluster, deployment, hikari, manifest

OVER = manifest(deployment("app", hikari(20), 6, 0), cluster())
URL_ONLY = {"DATABASE_URL": "postgresql://app@db-rw/shop"}


def annotated(env, **keys):
    annotations = {f"poollint.io/{key.replace('_', '-')}": value for key, value in keys.items()}
    return {"a.yaml": manifest(deployment("app", env, 2, 0, annotations=annotations), cluster())}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "databases:\n  a:\n    max_conections: 5",
            (
                "poollint.yaml:3: databases.a.max_conections: unknown key; did you mean"
                " max_connections?"
            ),
        ),
        ("workloads: {a/b: {hold_time: 40}}", "with its unit"),
        ("workloads: {app: {}}", "namespace/name"),
        ("rules: {pool-too-big: off}", "did you mean pool-too-large?"),
        ("rules: {pool-too-large: loud}", "'off', 'info', 'warning' or 'error'"),
        ("exclude: []\nexclude: []", "poollint.yaml:2: this key is written twice"),
        ("databases: {a: {idle_timeouts: [nlb]}}", "aws-nlb"),
        ("databases: [", "bad YAML"),
        ("- a", "write a mapping"),
    ],
)
def test_a_bad_config_cannot_run(repo, config, message):
    write(repo, {"poollint.yaml": config})
    run = run_cli("check")
    assert run.status == 2
    assert message in run.err


def test_config_is_found_in_a_parent_and_its_paths_are_its_own(lint, repo, monkeypatch):
    write(
        repo,
        {
            "k8s/a.yaml": OVER,
            "k8s/old/b.yaml": "kind: X\napiVersion: [",
            "poollint.yaml": "exclude: [/k8s/old]\nrules: {fleet-over-budget: warning}",
        },
    )
    monkeypatch.chdir(repo / "k8s")
    result = lint({})
    assert (result.rules("warning"), result.status) == ({"fleet-over-budget"}, 0)
    assert places(result.finding("fleet-over-budget"))[0][0] == "a.yaml"


def test_files_that_git_ignores_are_not_read_unless_named(lint, repo):
    subprocess.run(["git", "init", "-q"], check=True)
    assert lint({".gitignore": "out/\n", "out/a.yaml": OVER})["pools"] == []
    assert lint({}, "out").peak == 120


@pytest.mark.parametrize(("fail_on", "status"), [("error", 0), ("warning", 1), ("never", 0)])
def test_fail_on(lint, fail_on, status):
    assert lint(annotated(URL_ONLY), "--fail-on", fail_on).status == status


def test_a_missing_path_cannot_run_and_an_empty_one_says_so(repo):
    assert run_cli("check", "absent") == (2, "", "poollint: absent does not exist\n")
    assert "no Kubernetes object and no pool configuration was found" in run_cli("check").out


def test_a_pool_size_annotation_follows_the_pods_variables(lint):
    assert lint(annotated(URL_ONLY, pool_size="${SIZE:5} + 10", processes="2")).peak == 60
    assert (
        lint(annotated(URL_ONLY | {"SIZE": 1}, pool_size="${SIZE:5} + 10", processes="2")).peak
        == 44
    )


@pytest.mark.parametrize("keys", [{"pool_size": "1"}, {"max_pods": "1"}])
def test_a_declaration_never_lowers_what_was_read(lint, keys):
    result = lint(annotated(hikari(20), **keys))
    assert (result.peak, result.rules()) == (40, {"declaration-stale"})


def test_a_wrong_annotation_is_reported_and_the_others_count(lint):
    result = lint(annotated(URL_ONLY, pool_size="7", request_budgte="2s"))
    assert result.finding("setting-ignored")["remedies"] == [
        "unknown key; did you mean request-budget?"
    ]
    assert result.peak == 14


@pytest.mark.parametrize(
    "new",
    [
        "  replicas: 6  # poollint: ignore[fleet-over-budget] sized for a migration",
        (
            "  # poollint: ignore[pool-too-small, fleet-over-budget] sized for a migration\n  #"
            " until May\n  replicas: 6"
        ),
    ],
)
def test_a_suppressed_workload_still_counts(lint, new):
    result = lint({"a.yaml": OVER.replace("  replicas: 6", new)})
    assert (result.peak, result["suppressed"], result.status) == (120, 1, 0)


def test_a_suppression_elsewhere_is_stale(lint):
    result = lint({"a.yaml": "# poollint: ignore[fleet-over-budget] why\n" + OVER})
    assert result.rules() == {"fleet-over-budget", "declaration-stale"}
    assert places(result.finding("declaration-stale")) == [("a.yaml", 1)]


def test_raising_a_severity_never_makes_a_guess_an_error(lint):
    files = {"a.yaml": manifest(deployment("app", hikari(None), 12), cluster())}
    assert lint(files | {"poollint.yaml": "rules: {fleet-over-budget: error}"}).status == 0


def test_an_annotation_may_add_what_the_manifest_does_not_show(lint):
    result = lint(annotated(hikari(20), pool_size="30"))
    assert (result.peak, result.rules()) == (60, set())


def test_a_declared_size_goes_to_the_serving_pool_and_not_to_one_that_only_creates_tables(lint):
    source = (
        "import os, lib\nfrom sqlalchemy import create_engine\nURL = os.environ['DATABASE_URL']\n"
        "def prepare():\n    lib.metadata.create_all(create_engine(URL, pool_size=lib.n))\n"
        "prepare()\nengine = create_engine(URL, pool_size=lib.n)\n"
    )
    files = {"app/main.py": source, "app/requirements.txt": "sqlalchemy==2.0.30\n"}
    assert lint(annotated(URL_ONLY, pool_size="20") | files).peak == 40
