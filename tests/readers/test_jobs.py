"""A Job need not fill its pool."""

import pytest

from poollint.readers.registry.programs import read_program
from tests.support.containers import container_of

LAZY = {"DATABASE_URL": "postgres://u@db/shop", "DB_POOL_SIZE": "50"}
EAGER = {
    "SPRING_DATASOURCE_URL": "jdbc:postgresql://db/shop",
    "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE": "50",
}


@pytest.mark.parametrize(
    ("env", "job", "sure"), [(LAZY, "report", 1), (LAZY, "", 50), (EAGER, "report", 50)]
)
def test_only_an_eager_pool_is_sure_to_fill_in_a_job(env, job, sure):
    (pool,) = read_program(container_of(env=env, job=job)).pools
    assert (pool.per_process().at_least, pool.per_process().value) == (sure, 50)


def test_a_rake_task_is_sure_of_only_one_connection():
    env = {"DATABASE_URL": LAZY["DATABASE_URL"] + "?pool=20"}
    (pool,) = read_program(container_of(env=env, command=["rake", "send"])).pools
    assert (pool.size.at_least, pool.per_process().at_least) == (20, 1)
