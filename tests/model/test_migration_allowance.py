"""A migration is allowed two connections, and is sure of one."""

import pytest

from tests.support.manifests import cluster, deployment, hikari, manifest, resource, template


@pytest.mark.parametrize(("pool", "severity"), [(91, "warning"), (92, "error")])
def test_only_its_first_connection_proves_an_error(lint, pool, severity):
    pod = template("flyway", {"FLYWAY_URL": "jdbc:postgresql://db-rw/shop"}, image="flyway/flyway")
    job = resource("batch/v1", "Job", "flyway", spec={"template": pod})
    result = lint({"a.yaml": manifest(cluster(), job, deployment("api", hikari(pool), surge=0))})
    assert [term["certainty"] for term in result.database["terms"]] == ["known", "assumed"]
    over = [each for each in result["findings"] if each["rule"] == "fleet-over-budget"]
    assert [each["severity"] for each in over] == [severity]
