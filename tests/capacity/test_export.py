"""poollint export. The example's own is tested with the example, and under a real API server."""

from ruamel.yaml import YAML

from tests.linking.test_clusters import LIMIT, deployed, in_clusters
from tests.support.environments import deployment
from tests.support.files import run_cli, write


def export(repo, files, *args):
    write(repo, files)
    done = run_cli("export", "--env", "prod-eu", *args)
    assert done.status == 0, done.err
    return YAML(typ="safe").load(done.out), done.err


def test_a_guess_is_left_out_and_named(repo):
    document, notes = export(repo, in_clusters(prod_eu=12, prod_us=8) | LIMIT)
    assert "other_clients" not in document["databases"]["core"]
    assert "core: the webhook will count 150 of 250" in notes


def test_declarations_carry_over_with_this_clusters_part_of_the_traffic(repo):
    declared = """\
workloads:
  shop/api: {peak_rps: 1000, hold_time: 2.5ms, request_budget: 2s}
  shop/mock: {database: none}
rules: {pool-too-large: off}
policy: {override_groups: [sre]}
"""
    files = deployed(prod_eu=12, prod_us=8) | {"poollint.yaml": LIMIT["poollint.yaml"] + declared}
    document, notes = export(
        repo, files | {"envs/prod-eu/m.yaml": deployment("mock", 1, "shop", "x")}
    )
    assert document["workloads"] == {
        "shop/api": {"peak_rps": 600, "hold_time": "2.5ms", "request_budget": "2000ms"},
        "shop/mock": {"database": "none"},
    }
    assert document["databases"]["core"]["other_clients"] == {"the cluster prod-us": 100}
    assert (document["rules"], document["policy"], notes) == (
        {"pool-too-large": "off"},
        {"override_groups": ["sre"]},
        "",
    )


def test_a_copy_is_compared_as_data(repo):
    config = LIMIT["poollint.yaml"] + "rules: {pool-too-large: off}"
    write(repo, deployed(prod_eu=12, prod_us=8) | {"poollint.yaml": config})
    arguments = "export", "--env", "prod-eu", "--check", "values.yaml"
    assert "is missing" in run_cli(*arguments).out
    text = run_cli("export", "--env", "prod-eu", "--values").out + "replicas: 3\n"
    write(repo, {"values.yaml": "\ufeff" + text.replace("\n", "\r\n")})
    assert run_cli(*arguments).status == 0
    write(repo, deployed(prod_us=9))
    assert run_cli(*arguments).status == 1
