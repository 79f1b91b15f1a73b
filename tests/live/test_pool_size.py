"""Little's law: below the predicted demand the queue grows, and above it, it does not."""

import time

import pytest

from tests.live.rig import App, Stack, errors, hikari, sqlalchemy

pytestmark = pytest.mark.needs("postgres", "hikari")

RATE, HOLD_SECONDS, SECONDS = 20, 0.4, 3
TRAFFIC = {"peak-rps": str(RATE), "hold-time": f"{HOLD_SECONDS * 1000:g}ms"}


def queue_after_steady_traffic(stack, server):
    with stack.running(server) as real:
        pod = real.start("web")
        start = time.monotonic()
        for number in range(RATE * SECONDS):
            time.sleep(max(0, start + number / RATE - time.monotonic()))
            pod.request(f"SELECT pg_sleep({HOLD_SECONDS})")
        return pod.waiting()


@pytest.mark.parametrize(
    "text",
    [sqlalchemy("pool_size=4, max_overflow=0, pool_timeout=2"), hikari(maximumPoolSize=4)],
    ids=["SQLAlchemy", "HikariCP"],
)
def test_the_queue_grows_until_the_remedy_is_applied(lint, server, text):
    bad = Stack({"web": App(text, annotations=TRAFFIC)})
    report = lint(bad.files())
    assert errors(report) == ["pool-too-small"]
    good = bad.with_numbers_of(report.finding("pool-too-small")["remedies"][0])
    assert not lint(good.files()).findings("pool-too-small")
    # Four connections serve half of the arrivals. The margins allow for a busy machine.
    backlog = RATE * SECONDS / 2
    assert queue_after_steady_traffic(bad, server) > backlog * 2 / 3
    assert queue_after_steady_traffic(good, server) < backlog / 3
