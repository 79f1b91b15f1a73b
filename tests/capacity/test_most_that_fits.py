"""Each figure is checked by editing the files and running check on them."""

import math
import random
from dataclasses import replace

import pytest

from poollint.catalogue.poolers import RDS_PROXY, hosted
from poollint.cli.checking import check_paths
from poollint.model.headroom import Headroom, _last_fitting, setting_key
from poollint.model.limits import all_limits
from poollint.model.load import Load
from poollint.model.origin import NOWHERE
from poollint.model.quantity import UNLIMITED, known
from tests.capacity.fleets import Service, Shop, generate
from tests.support.files import run_cli, write


@pytest.mark.parametrize("seed", range(30))
def test_the_most_that_fits_passes_check_and_one_more_fails(lint, answer, seed):
    shop = generate(seed)
    passes_now = lint(shop.files()).status == 0
    for row in answer({}, "budget")["workloads"]:
        name = row["name"].removeprefix("shop/")
        for key, edit in (("most_replicas", shop.with_replicas), ("largest_pool", shop.with_size)):
            assert row[key]["certainty"] == "known"
            most = row[key]["value"]
            if most != "unlimited":
                assert lint(edit(name, most + 1).files()).status == 1, (name, key)
            if most:
                result = lint(edit(name, 9999 if most == "unlimited" else most).files())
                errors = [f["message"] for f in result["findings"] if f["severity"] == "error"]
                if passes_now:
                    assert errors == [], (name, key)
                else:
                    # What is left is a limit that this workload has no part in.
                    before = [f["message"] for f in lint(shop.files())["findings"]]
                    assert set(errors) <= set(before), (name, key)


@pytest.mark.parametrize("seed", range(30))
def test_set_gives_what_editing_the_files_gives(answer, seed):
    shop = generate(seed)
    edited = replace(shop.with_replicas("svc0", 7).with_size("svc1", 9), limit=300)
    changes = "svc0.max_replicas=7", "shop/svc1.pool_size=9", "shop/db.max_connections=300"
    asked = answer(shop.files(), "budget", *(f"--set={each}" for each in changes))
    assert asked | {"changes": []} == answer(edited.files(), "budget")


@pytest.mark.parametrize("seed", range(100, 160))
def test_recomputing_a_part_agrees_with_recomputing_everything(repo, seed):
    write(repo, generate(seed).files())
    fleet = check_paths([]).report.assessments[0].fleet
    proxy = hosted(RDS_PROXY, "proxy", NOWHERE)
    proxy.share = known(30)
    for client in fleet.clients[1:]:
        client.proxy = None if client.pooler else proxy
    if seed % 3 == 0:
        fleet.clients[-1].pool.size = known(UNLIMITED)
    headroom = Headroom(Load(fleet))
    for workload in fleet.workloads:
        size = workload.pools[0].size
        for value in (1, 8, 200):

            def vary(quantity, size=size, value=value):
                return known(value) if setting_key(quantity) == setting_key(size) else quantity

            whole = Load(fleet).varying({workload, *headroom.readers_of(size)}, vary)
            expected = {limit.key: limit.demand.value for limit in all_limits(whole)}
            found = {key: limit.demand.value for key, limit in headroom.limits.items()}
            found |= {e.key: e.demand.value for e in headroom.of(workload, size).limits(value)}
            assert found == expected


@pytest.mark.parametrize(
    ("host", "shared", "cap"),
    [
        ("db-rw", False, ""),
        ("db-rw", True, ""),
        ("pgbouncer:6432", False, ""),
        ("pgbouncer:6432", False, "max_db_connections = 500"),
    ],
)
def test_the_work_grows_in_step_with_the_fleet(repo, monkeypatch, host, shared, cap):
    calls, connections = [], Load.connections
    monkeypatch.setattr(Load, "connections", lambda *args: calls.append(1) or connections(*args))

    def work(number):
        services = [
            Service(f"s{n}", 2, None, 0, host, "a", f"u{n}", 2, shared) for n in range(number)
        ]
        settings = f"pool_mode = transaction\nmax_client_conn = {number * 4 + 50}\n{cap}"
        write(repo, Shop(tuple(services), 2, number * 4 + 50, settings, 1, False).files())
        calls.clear()
        assert run_cli("budget").status == 0
        return len(calls)

    assert work(80) < 5 * work(20)


@pytest.mark.parametrize("seed", range(5))
def test_a_search_finds_the_edge_in_few_tries(seed):
    draw, tries = random.Random(seed), []
    for _ in range(200):
        size, limit, cap = draw.randint(1, 30), draw.randint(1, 10**5), draw.randint(1, 10**5)

        def excesses(pods, size=size, limit=limit, cap=cap):
            tries.append(pods)
            demand = (pods + math.ceil(pods / 4)) * size
            return {"clients": demand - 10**5, "server": min(demand, cap) - limit}

        most = _last_fitting(excesses, 0, draw.randint(1, 50))
        assert max(excesses(most).values()) <= 0 < max(excesses(most + 1).values())
    assert len(tries) < 200 * 11
