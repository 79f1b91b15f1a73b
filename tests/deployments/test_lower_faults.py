"""An overlay that does not build blocks only if it is production's, or has just been broken."""

import pytest

from tests.review.history import commit
from tests.support.manifests import cluster, deployment, hikari, manifest

pytestmark = pytest.mark.needs("kustomize")

SHOP = {
    "base/kustomization.yaml": "resources: [all.yaml]",
    "base/all.yaml": manifest(cluster(), deployment("api", env=hikari(5))),
    "overlays/prod/kustomization.yaml": "resources: [../../base]",
    "overlays/local/kustomization.yaml": "resources: [../../base]",
}


def broken(stage):
    return {f"overlays/{stage}/kustomization.yaml": "resources: [../../base, gone.yaml]"}


@pytest.mark.parametrize(
    ("files", "level"),
    [
        (broken("prod"), "error"),
        (broken("local"), "warning"),
        (broken("local") | {"poollint.yaml": "rules: {input-not-checked: error}"}, "error"),
    ],
)
def test_a_file_that_is_not_there(lint, files, level):
    assert lint(SHOP | files).finding("input-not-checked")["severity"] == level


def test_the_change_that_breaks_a_lower_stage_fails(repo, lint):
    commit(repo, SHOP)
    assert lint(broken("local"), "--base", "HEAD").status == 1


def test_an_overlay_with_no_workload_or_database_blocks_nothing(lint):
    files = {
        "certs/overlays/prod/kustomization.yaml": "resources: [issuer.yaml]",
        "certs/overlays/prod/issuer.yaml": "# Fill this in before deployment\nname: issuer\n",
    }
    assert lint(SHOP | files).finding("input-not-checked")["severity"] == "warning"
