"""A Job need not fill its pool."""

import pytest

from poollint.readers.registry.programs import read_program
from tests.support.containers import container_of
from tests.support.languages import URL, node_files, pg, reading_of
from tests.support.manifests import cluster, hikari, manifest, resource, template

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


@pytest.mark.parametrize(
    ("more", "job", "most"),
    [("", "report", 1), ("", "", 10), ("Promise.all(work);", "report", 10)],
)
def test_a_job_whose_code_does_one_thing_at_a_time_holds_one_connection(more, job, most):
    files = node_files(pg("") + more)
    (pool,) = reading_of(files, {"DATABASE_URL": URL}, "node main.js", job=job).pools
    assert (pool.per_process().value, pool.per_process().at_most) == (most, 10)


def nightly(env, **spec):
    spec |= {"jobTemplate": {"spec": {"template": template("copy", env)}}}
    return {"k8s/all.yaml": manifest(cluster(), resource("batch/v1", "CronJob", "copy", spec=spec))}


def test_a_server_in_a_job_that_works_on_another_is_scratch_space(lint):
    files = {"copy/Dockerfile": "FROM postgres:17\nCOPY copy.sh /docker-entrypoint-initdb.d/\n"}
    result = lint(files | nightly({"SOURCE_DB_HOST": "db-rw", "POSTGRES_PASSWORD": "x"}))
    assert (len(result["databases"]), result.peak) == (1, 1)


@pytest.mark.parametrize(("suspend", "severity"), [(False, "error"), (True, "warning")])
def test_a_suspended_cron_job_is_counted_but_proves_nothing(lint, suspend, severity):
    findings = lint(nightly(hikari(500), suspend=suspend))["findings"]
    assert [f["severity"] for f in findings if f["rule"] == "fleet-over-budget"] == [severity]
