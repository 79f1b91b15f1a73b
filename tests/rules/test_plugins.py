"""A team's own rule, exactly as the manual shows it."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.support.files import ROOT, run_cli, write
from tests.support.manifests import cluster, deployment, hikari, manifest

MANUAL = (ROOT / "docs/configuration.md").read_text()


def installed_package():
    code, project = (
        re.search(rf"```{kind}\n(.*?)```", MANUAL, re.S)[1] for kind in ("python", "toml")
    )
    ((group, points),) = tomllib.loads(project)["project"]["entry-points"].items()
    listed = "".join(f"{name} = {target}\n" for name, target in points.items())
    return {
        "our_rules.py": code,
        "our_rules-1.dist-info/METADATA": "Name: our-rules\nVersion: 1\n",
        "our_rules-1.dist-info/entry_points.txt": f"[{group}]\n{listed}",
    }


@pytest.mark.parametrize(("where", "status"), [("../site", 1), (".", 0)])
def test_an_installed_rule_runs_and_one_in_the_repository_never_does(repo, where, status):
    write(repo, {"a.yaml": manifest(deployment("app", hikari()), cluster())})
    write(repo / where, installed_package())
    command = [sys.executable, "-c", "from poollint.cli import main; main()", "check"]
    run = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": where}, capture_output=True, text=True
    )
    assert run.returncode == status
    assert ("error[must-use-pooler]: shop/app does not use a pooler" in run.stdout) == bool(status)


def test_explain():
    assert "too many clients already" in run_cli("explain", "fleet-over-budget").out
    assert "txn-listen" in run_cli("explain").out
    run = run_cli("explain", "fleet-over-budge")
    assert (run.status, "did you mean fleet-over-budget?" in run.err) == (2, True)


def test_the_manuals_configuration_is_valid(lint):
    config = re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1]
    app = deployment("checkout", hikari(10, "orders.db.example.com"))
    result = lint({"poollint.yaml": config, "a.yaml": manifest(app)})
    assert (result.database["name"], result.peak) == ("orders", 30)
