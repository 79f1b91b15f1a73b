import pytest

from tests.support.java_programs import survey


@pytest.mark.needs("hikari")
def test_the_true_size_is_within_the_bounds():
    tally, failures = survey(range(200))
    assert not failures
    assert tally["known"] > 0.35 * tally["programs"] > 50
