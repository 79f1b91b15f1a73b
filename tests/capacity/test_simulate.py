import csv
import math
import random
from collections import deque

import pytest

from tests.support.files import run_cli
from tests.support.manifests import cluster, deployment, hikari, manifest


@pytest.fixture
def simulate(answer):
    return lambda options, files=(): answer(dict(files), "simulate", *options.split())


def checkout(hold="40ms", **env):
    traffic = {"poollint.io/peak-rps": "300", "poollint.io/hold-time": hold}
    app = deployment("checkout", hikari(20, **env), 6, annotations=traffic)
    return {"a.yaml": manifest(cluster(), app)}


@pytest.mark.parametrize(
    ("options", "wait", "done", "queue"),
    [
        ("--pool-size 4 --hold 840ms --burst 12", 1680, 2520, 8),
        ("--pool-size 8 --hold 840ms --burst 12", 840, 1680, 4),
        ("--pool-size 4 --hold 40ms --before 800ms --burst 12", 80, 920, 8),
        ("--pool-size 12 --hold 840ms --burst 12", 0, 840, 0),
    ],
)
def test_a_burst(simulate, options, wait, done, queue):
    result = simulate(options)
    figures = "max_wait_ms", "p99_wait_ms", "last_completion_ms", "max_queue", "timeouts"
    assert [result[each] for each in figures] == [wait, wait, done, queue, 0]
    assert [result["classes"][0][each] for each in figures] == [wait, wait, done, queue, 0]


@pytest.mark.parametrize(("rate", "hold", "needed"), [(500, "20ms", 10), (300, "40ms", 12)])
def test_littles_law_gives_the_smallest_pool_with_no_queue(simulate, rate, hold, needed):
    enough = simulate(f"--pool-size {needed} --rps {rate} --hold {hold}")
    assert (enough["needed_connections"], enough["max_queue"]) == (needed, 0)
    assert simulate(f"--pool-size {needed - 1} --rps {rate} --hold {hold}")["max_queue"] > 100


def test_a_workload_needs_no_numbers(simulate):
    result = simulate("", checkout())
    assert (result["pool_size"], result["needed_connections"], result["max_queue"]) == (20, 2, 0)


@pytest.mark.parametrize(
    ("options", "hold"), [("", "600ms"), ("--workload checkout --hold 600ms", "40ms")]
)
def test_slow_queries_build_a_backlog(simulate, options, hold):
    result = simulate(options, checkout(hold))
    assert (result["needed_connections"], result["needed_connections_in_all"]) == (30, 180)
    assert (result["capacity_rps"], result["backlog_rps"]) == (33.333, 16.667)
    assert (result["max_queue"], result["timeouts"]) == (500, 0)


def test_the_backlog_levels_off_once_waiters_time_out(simulate):
    result = simulate("--duration 5min", checkout("600ms"))
    assert (result["max_queue"], result["max_wait_ms"]) == (50 * 30, 30_000)
    assert result["served"] == pytest.approx(330 / 0.6 * 20, rel=0.01)


@pytest.mark.parametrize(("timeout", "timeouts"), [("1680ms", 0), ("1679ms", 4), ("0", 8)])
def test_acquire_timeout(simulate, timeout, timeouts):
    result = simulate(f"--pool-size 4 --hold 840ms --burst 12 --acquire-timeout {timeout}")
    assert (result["timeouts"], result["served"]) == (timeouts, 12 - timeouts)


def erlang_c(servers, load):
    queued = load**servers / math.factorial(servers) * servers / (servers - load)
    return queued / (queued + sum(load**n / math.factorial(n) for n in range(servers)))


@pytest.mark.parametrize(("size", "rate"), [(1, 25), (4, 140), (10, 400)])
def test_random_traffic_agrees_with_erlang_c(simulate, size, rate):
    run = f"--rps {rate} --duration {300_000 // rate}s --random --random-holds"
    result = simulate(f"--pool-size {size} --hold 20ms {run}")
    load = rate * 0.020
    waiting, scale = erlang_c(size, load), 20 / (size - load)
    assert result["waited"] / result["requests"] == pytest.approx(waiting, rel=0.03)
    assert result["mean_wait_ms"] == pytest.approx(waiting * scale, rel=0.08)
    assert result["p99_wait_ms"] == pytest.approx(math.log(waiting * 100) * scale, rel=0.10)


def test_a_seed_fixes_the_run(simulate):
    options = "--pool-size 2 --hold 15ms --rps 100 --random --seed"
    assert simulate(f"{options} 1") == simulate(f"{options} 1")
    assert simulate(f"{options} 1")["mean_wait_ms"] != simulate(f"{options} 2")["mean_wait_ms"]


@pytest.mark.parametrize("seed", range(20))
def test_the_replay_agrees_with_stepping_through_each_millisecond(simulate, seed):
    draw = random.Random(seed)
    size, patience = draw.randint(1, 4), draw.randint(1, 90)
    fast, slow = draw.randint(1, 30), draw.randint(30, 200)
    busy, queue, waits, timeouts, longest = [], deque(), [], 0, 0
    for now in range(1500):
        busy = [end for end in busy if end > now]
        if now < 1000:
            queue += [(now, hold) for hold, gap in ((fast, 10), (slow, 125)) if now % gap == 0]
        while queue and (len(busy) < size or now - queue[0][0] == patience):
            asked, hold = queue.popleft()
            waits.append(now - asked)
            timeouts += len(busy) == size
            busy += [now + hold] * (len(busy) < size)
        longest = max(longest, len(queue))
    result = simulate(
        f"--pool-size {size} --rps 100 --hold {fast}ms --class slow=8@{slow}ms "
        f"--duration 1s --acquire-timeout {patience}ms"
    )
    assert (result["timeouts"], result["max_queue"]) == (timeouts, longest)
    assert result["mean_wait_ms"] == pytest.approx(sum(waits) / len(waits), abs=0.001)


MIXED = (
    "--pool-size 20 --rps 200 --hold 20ms --class reports=1@35s "
    "--acquire-timeout 2s --duration 2min"
)


def test_reports_starve_fast_requests_in_one_pool(simulate):
    fast, _ = simulate(MIXED)["classes"]
    assert fast["p99_wait_ms"] == 2000
    assert fast["timeouts"] > 3000


@pytest.mark.parametrize("cure", ["--split reports=5", "--statement-timeout 5s"])
def test_fast_requests_are_unharmed_once_reports_are_contained(simulate, cure):
    fast, reports = simulate(f"{MIXED} {cure}")["classes"]
    assert (fast["max_wait_ms"], fast["served"]) == (0, 24_000)
    assert reports["timeouts"] + reports["cancelled"] >= 100


def test_shedding_refuses_slow_work_at_90_percent(simulate):
    fast, reports = simulate(f"{MIXED} --shed reports")["classes"]
    assert (fast["timeouts"], fast["shed"]) == (0, 0)
    assert reports["shed"] > 50
    alone = simulate("--pool-size 10 --burst 12 --hold 1s --shed requests")
    assert (alone["served"], alone["shed"]) == (9, 3)


def test_a_slowdown_covers_all_of_a_burst(simulate):
    assert simulate("--pool-size 2 --hold 1s --burst 5 --slowdown 3")["max_wait_ms"] == 6000


def test_a_slowdown_part_way_through(simulate, repo):
    slow = "--slowdown 15 --slowdown-at 10s --slowdown-for 6s --csv requests.csv"
    assert simulate(slow, checkout())["max_queue"] == 100
    with (repo / "requests.csv").open() as file:
        rows = list(csv.DictReader(file))
    waited = [float(row["arrival_ms"]) for row in rows if float(row["wait_ms"])]
    assert (len(rows), waited[0]) == (1500, 10_400)
    assert waited[-1] < 17_000
    assert list(rows[1].values()) == ["2", "requests", "20", "0", "60", "served"]


def test_text_plots_the_queue_and_states_its_assumptions():
    text = run_cli("simulate", "--pool-size=4", "--hold=840ms", "--burst=12").out
    assert text.startswith("pool of 4: longest wait 1,680 ms, done at 2,520 ms\n")
    assert f"  8 │{'█' * 30}\n" in text
    assert "  - a request waits for as long as it takes\n" in text


def test_a_run_with_no_request_is_all_zeros(simulate):
    assert simulate("--pool-size 1 --hold 1ms --rps 0.001 --duration 1ms --random")["requests"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--pool-size 4 --hold 1ms --rps 1000000 --duration 7d", "the limit is 2,000,000"),
        ("--pool-size 4 --burst 3", "give --hold"),
        ("--pool-size 4 --hold 1s", "give --rps or --burst"),
        ("--pool-size 0 --hold 1s --burst 1", "a whole number"),
        ("--pool-size 4 --hold 840 --burst 1", "with its unit"),
        ("--pool-size 4 --hold 1s --burst 1 --shed slow", "there is no traffic class slow"),
        ("--pool-size 4 --hold 1s --burst 1 --class a=1@1s --split a=4", "leaves none"),
        ("--pool-size 4 --class a=1@1s --class a=2@1s", "the same name"),
        ("--pool-size 4 --hold 1s --burst 1 --slowdown-at 1s", "need --slowdown"),
        ("--hold 1s --burst 1", "give --pool-size"),
    ],
)
def test_bad_input_is_explained(refusal, options, message):
    assert message in refusal({}, "simulate", *options.split())


def test_one_of_several_workloads_must_be_named(refusal):
    files = checkout() | {"b.yaml": manifest(deployment("other", hikari()))}
    assert "--workload the full name of one workload: shop/checkout" in refusal(files, "simulate")
