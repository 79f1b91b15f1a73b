"""Variables that are named for a database, and lead to something else."""

import pytest

from tests.support.manifests import deployment, manifest, service

GRPC = {"name": "grpc", "port": 50051}


@pytest.mark.parametrize(
    ("ports", "is_database"),
    [
        ([GRPC, {"name": "metrics", "port": 9090}], False),
        ([{"port": 6379}], False),
        ([{"name": "http", "port": 5432}], True),
        ([GRPC, {"name": "main", "port": 7000}], True),
        ([], True),
    ],
)
def test_a_service_s_ports_can_show_that_it_is_no_database(lint, ports, is_database):
    app = deployment("app", {"RIGHTS_DB_HOST": "rights", "DB_HOST": "main.example.com"})
    result = lint({"a.yaml": manifest(app, service("rights", ports=ports))})
    names = {each["name"] for each in result["databases"]}
    assert names == {"main.example.com", *["shop/rights"] * is_database}
