"""Generated programs are run for real, and each true size must lie within its bounds."""

import pytest

from tests.support.python_programs import container_with, read_application, survey


@pytest.mark.parametrize("first", [0, 150])
def test_the_true_size_is_within_the_bounds_and_most_are_known(first):
    tally, failures = survey(range(first, first + 150))
    assert not failures, next(iter(failures.values()))
    assert tally["programs"] >= 100
    assert tally["known"] >= 0.75 * tally["figures"]


def test_an_attribute_that_only_a_try_block_may_have_set_can_still_be_missing():
    text = (
        "from sqlalchemy import create_engine\nclass Box: pass\nbox = Box()\nfor _ in range(2):\n"
        "    try:\n        box.size\n    except Exception:\n        pass\n    else:\n"
        "        box.size = 1\n"
        "create_engine('postgresql://db/a', pool_size=getattr(box, 'size', 7))"
    )
    container = container_with({"app/main.py": text})
    (pool,) = read_application(container, container.application).pools
    assert pool.size.at_least <= 7 <= pool.size.at_most
