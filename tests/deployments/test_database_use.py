"""What may be taken for a database's client when only its chart's name is in sight."""

import pytest

from poollint.deployments.database_use import mentions_database


@pytest.mark.parametrize("chart", ["hive", "hive-metastore", "keycloakx", "my-gitea", "n8n"])
def test_a_chart_that_is_named_for_a_product(chart):
    assert mentions_database(chart, {})


@pytest.mark.parametrize("chart", ["archive-sync", "kinesis-agent", "video-encoder"])
def test_a_name_that_holds_a_products_by_chance(chart):
    assert not mentions_database(chart, {})
