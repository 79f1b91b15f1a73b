"""Work that is shared between processes gives what one process would."""

import os
import time

import pytest

from poollint.engine import reading
from poollint.sources import parallel
from poollint.sources.parallel import in_parallel, leave_to_the_parent
from tests.support.manifests import cluster, deployment, hikari, hpa, manifest


@pytest.fixture(autouse=True)
def three_workers(monkeypatch):
    monkeypatch.setattr(parallel, "count_workers", lambda: 3)


def once_a_helper_has_begun(work, sign):
    """Or this process might do everything before a helper starts."""
    parent = os.getpid()

    def waiting(number):
        if os.getpid() != parent:
            sign.touch()
        while number > 50 and not sign.exists():
            time.sleep(0.001)
        return work(number)

    return waiting


def test_results_come_in_order_from_several_processes(tmp_path):
    work = once_a_helper_has_begun(lambda number: (number, os.getpid()), tmp_path / "sign")
    numbers, makers = zip(*in_parallel(work, range(3001), 2), strict=True)
    assert list(numbers) == list(range(3001))
    assert len(set(makers)) > 1


@pytest.mark.parametrize("stop", [leave_to_the_parent, lambda: os._exit(1), lambda: 1 / 0])
def test_what_a_helper_does_not_finish_is_done_here(stop, tmp_path):
    parent, done = os.getpid(), []

    def work(number):
        if os.getpid() != parent:
            stop()
        done.append(number)
        return number

    results = in_parallel(once_a_helper_has_begun(work, tmp_path / "sign"), range(200), 5)
    assert list(results) == sorted(done) == list(range(200))


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(lambda number: 1 / (number - 150), range(200), 5))


def test_a_large_fleet_reads_as_it_does_in_one_process(lint, monkeypatch):
    monkeypatch.setattr(reading, "_OBJECTS_TO_A_BATCH", 2)
    files = {"db.yaml": manifest(cluster())}
    for number in range(70):
        workload = deployment(f"app-{number}", hikari(number % 9 + 1), 2)
        if number % 10 == 9:
            workload["metadata"]["annotations"] = {"poollint.io/source": f"gone-{number}"}
        files[f"app-{number}.yaml"] = manifest(workload)
        files[f"hpa-{number}.yaml"] = manifest(hpa(f"app-{number}", 3))
    shared = lint(files)
    monkeypatch.setattr(parallel, "count_workers", lambda: 1)
    assert shared == lint({})
    assert len(shared.findings("declaration-stale")) == 7
