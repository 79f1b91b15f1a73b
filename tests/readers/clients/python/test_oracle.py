"""Engines as real SQLAlchemy built them, from recorded runs of small applications."""

import json
from pathlib import Path

import pytest

from poollint.model.quantity import UNLIMITED
from tests.support.python_apps import read

ORACLES = Path(__file__).parents[3] / "data/oracles"
RECORDED = [
    case
    for name in ("sqlalchemy.json", "python-idioms.json")
    for case in json.loads((ORACLES / name).read_text())["cases"]
]
# Each of these uses something that has no model.
PARTLY_FOLLOWED = {
    *("dynaconf", "generator-and-zip", "lazy-in-dependency-never-started", "basemodel-alias-yaml"),
    *("duration-parser", "template-string", "attr-dict", "builder-chain", "dunder-name-guard"),
    *("lifespan-class-and-task", "environs-more", "defaultdict-and-or-chain"),
}
CASES = [case for case in RECORDED if case["name"] not in PARTLY_FOLLOWED]


def limit(value, unit=1):
    return UNLIMITED if value is None else round(value * unit)


def recorded(engine):
    waits = "Queue" in engine["pool"] and engine["max_connections"] is not None
    times = (limit(engine["timeout_s"], 1000), limit(engine["recycle_s"], 1000)) if waits else ()
    # A "host" with an @ in it holds the end of a password, and is not kept.
    host = None if "@" in engine["host"] else engine["host"]
    return engine["database"], host, limit(engine["max_connections"]), engine["pre_ping"], times


def found(pool):
    times = (pool.acquire_timeout.value, pool.max_lifetime.value) if pool.acquire_timeout else ()
    return pool.address.database, pool.address.host, pool.max_size().value, pool.pre_ping, times


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_engines_are_those_that_were_built(case):
    pools = read(case["files"], env=case["env"]).pools
    assert sorted(map(found, pools), key=str) == sorted(map(recorded, case["engines"]), key=str)
    assert all(pool.max_size().is_known for pool in pools if pool.size.value != UNLIMITED)


@pytest.mark.parametrize("name", sorted(PARTLY_FOLLOWED))
def test_what_is_not_followed_is_never_a_wrong_figure_that_passes_for_known(name):
    (case,) = (case for case in RECORDED if case["name"] == name)
    sizes = [pool.max_size() for pool in read(case["files"], env=case["env"]).pools]
    built = [engine["max_connections"] for engine in case["engines"]]
    assert {size.value for size in sizes if size.is_known} <= set(built)
    assert sum(size.at_least for size in sizes) <= sum(built) <= sum(size.at_most for size in sizes)
