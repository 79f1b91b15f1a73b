import pytest

from poollint.parsing.versions import parse_version, pgbouncer_version, postgres_major


def test_versions_compare_by_number():
    assert parse_version("v9.2.1") < parse_version("9.10.0.Final") < parse_version("10-alpine")


@pytest.mark.parametrize("text", ["latest", "5.+", "5.1.+", "${hikari.version}", "9" * 5000])
def test_a_name_or_a_range_has_no_numbers(text):
    assert parse_version(text) == ()


@pytest.mark.parametrize(
    ("written", "major"),
    [
        ("16", 16),
        ("postgres:9.6-alpine", 9),
        ("timescale/timescaledb:2.14.2-pg15", 15),
        ("registry.example:20/postgres@sha256:12ab", None),
    ],
)
def test_postgres_major(written, major):
    assert postgres_major(written) == major


def test_a_packagers_own_number_is_no_pgbouncer_release():
    assert pgbouncer_version("edoburu/pgbouncer:v1.23.1-p2") == (1, 23)
    assert pgbouncer_version("acme/pgbouncer:1.0") is None
