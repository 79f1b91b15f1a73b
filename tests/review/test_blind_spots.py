"""A change that could not be judged is never called nothing new."""

import pytest

from tests.deployments.test_salvage import REMOTE, chart
from tests.review.history import changes, commit, shop
from tests.support.files import run_cli, write
from tests.support.manifests import deployment, manifest

BASE = ("--base", "HEAD")
UNREAD = "input-not-checked"


@pytest.mark.needs("helm")
@pytest.mark.parametrize(("values", "verdict"), [("pg: {size: 9}", "worse"), ("a: 1", "unchanged")])
def test_an_edit_to_the_values_of_an_absent_chart_is_a_warning(repo, lint, values, verdict):
    commit(repo, chart(REMOTE.replace("common", "pg")))
    result = lint({"api/values.yaml": values}, *BASE)
    assert (changes(result), result.status) == ([(verdict, UNREAD)], 0)


@pytest.mark.needs("helm")
def test_making_a_checked_chart_unreadable_is_an_error(repo, lint):
    commit(repo, chart())
    result = lint(chart(replicas="{{ .Values.fleet.size }}"), *BASE)
    assert (result.finding(UNREAD)["severity"], result.status) == ("error", 1)


def test_adding_what_cannot_be_read_is_only_a_warning(repo, lint):
    commit(repo, shop())
    result = lint({"big.zorp": 'image = "big"\nreplicas = 9\nenv_from = "db"\n'}, *BASE)
    assert (changes(result), result.status) == ([("new", UNREAD)], 0)


def test_scaling_a_possible_client_is_not_nothing_new(repo):
    def ledger(replicas, image="ledger:1"):
        sealed = [{"secretRef": {"name": "settings"}}]
        one = deployment("ledger", replicas=replicas, image=image, envFrom=sealed)
        return {"ledger.yaml": manifest(one)}

    commit(repo, shop() | ledger(2))
    write(repo, ledger(2, "ledger:2"))
    assert "nothing new or worse" in run_cli("check", *BASE).out
    write(repo, ledger(40))
    out = run_cli("check", *BASE).out
    assert "nothing new or worse" not in out and "not read in full: shop/ledger" in out
