"""Several repositories in one check."""

import pytest

from tests.review.history import commit
from tests.support.environments import deployment
from tests.support.files import run_cli, write

pytestmark = pytest.mark.needs("git")
LIMIT = "databases: {db: {hosts: [db-rw], max_connections: %d}}\n"


@pytest.fixture(params=["../fleet", "fleet"])
def fleet(request, repo):
    """Beside the application's checkout, or inside it, as CI has it."""
    commit(repo, {"k8s/api.yaml": deployment()})
    commit(repo / request.param, {"k8s/b.yaml": deployment("b"), "poollint.yaml": LIMIT % 100})
    return request.param


def test_the_roots_are_one_fleet(lint, fleet):
    result = lint({}, ".", fleet)
    assert (result.peak, result.database["max_connections"]) == (60, 100)


def test_an_application_cannot_overrule_the_fleet(lint, fleet):
    assert lint({"poollint.yaml": LIMIT % 900}, ".", fleet).database["max_connections"] == 100


def test_each_root_keeps_its_own_exclusions(repo, lint, fleet):
    write(repo / fleet, {"old/c.yaml": deployment("c"), ".gitignore": "old\n"})
    files = {"draft/d.yaml": deployment("d"), "poollint.yaml": "exclude: [/draft]"}
    assert lint(files, ".", fleet).peak == 60


def test_only_this_repository_goes_back_to_the_base(repo, lint, fleet):
    write(repo / fleet, {"k8s/b.yaml": deployment("b", 8)})
    assert lint({}, ".", fleet, "--base", "HEAD").status == 0
    assert lint({"k8s/api.yaml": deployment(pool=11)}, fleet, ".", "--base", "HEAD").status == 1


@pytest.mark.needs("kustomize")
def test_what_lies_between_the_roots_is_not_read(repo, lint):
    commit(repo, {"kustomization.yaml": "resources: [../private/api.yaml]"})
    commit(repo / "../fleet", {"b.yaml": deployment("b")})
    write(repo.parent, {"private/api.yaml": deployment()})
    assert lint({}, ".", "../fleet").peak == 30


def test_a_fix_is_refused(fleet):
    assert "one repository at a time" in run_cli("check", "--fix", ".", fleet).err
