"""Generated programs are run for real, and each true size must lie within its bounds."""

import pytest

from poollint.readers.clients.python.source import relevance
from tests.support.python_programs import container_with, read_application, survey


@pytest.mark.parametrize(("first", "is_large"), [(0, False), (150, False), (300, True)])
def test_the_true_size_is_within_the_bounds_and_most_are_known(first, is_large, monkeypatch):
    if is_large:
        monkeypatch.setattr(relevance, "SMALL_APPLICATION_BYTES", 0)
    tally, failures = survey(range(first, first + 150))
    assert not failures, next(iter(failures.values()))
    assert tally["programs"] >= 100
    assert tally["known"] >= 0.75 * tally["figures"]


@pytest.mark.parametrize(
    ("text", "true"),
    [
        (
            "class Box: pass\nbox = Box()\nfor _ in range(2):\n    try:\n        box.size\n"
            "    except Exception:\n        pass\n    else:\n        box.size = 1\n"
            "size = getattr(box, 'size', 7)",
            7,
        ),
        (
            "import vendor\nsizes, other = {'a': 9}, {'b': 2}\nif vendor.flag():\n"
            "    sizes = other\nsize = sum(dict(sizes).values())",
            9,
        ),
    ],
    ids=["an attribute that only a try block may set", "a copy of one of two dicts"],
)
def test_what_long_runs_have_found(text, true):
    text += "\nimport sqlalchemy\nsqlalchemy.create_engine('postgresql://db/a', pool_size=size)"
    container = container_with({"app/main.py": text})
    (pool,) = read_application(container, container.application).pools
    assert pool.size.at_least <= true <= pool.size.at_most


def test_the_seeds_that_long_runs_have_failed_on():
    tally, failures = survey([1016744, 1032925, 1097347, 1100008, 3031633])
    assert (tally["programs"], failures) == (5, {})


def test_a_cached_call_may_repeat_one_whose_argument_was_not_certain():
    tally, failures = survey([9552677])
    assert (tally["programs"], failures) == (1, {})
