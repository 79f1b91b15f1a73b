"""Generated programs are run for real, and each true size must lie within its bounds."""

import pytest

from tests.support.python_programs import survey


@pytest.mark.parametrize("first", [0, 150])
def test_the_true_size_is_within_the_bounds_and_most_are_known(first):
    tally, failures = survey(range(first, first + 150))
    assert not failures, next(iter(failures.values()))
    assert tally["programs"] >= 100
    assert tally["known"] >= 0.75 * tally["figures"]
