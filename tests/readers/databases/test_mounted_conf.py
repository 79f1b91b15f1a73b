"""A postgresql.conf that is mounted where only a product's own image would look."""

import pytest

from tests.readers.products.test_fixtures import figure, read


@pytest.mark.parametrize(
    ("image", "limit"),
    [("acme/postgresql-16-search:2", "20~"), ("acme/postgres:v2", "20~"), ("postgres:16", "100")],
)
def test_only_an_image_that_is_not_the_official_one_is_taken_to_read_it(image, limit):
    files = {"/settings/postgresql.conf": "max_connections = 20\n"}
    (database,) = read(image, {"POSTGRES_PASSWORD": "x"}, files).databases
    assert figure(database.max_connections) == limit
