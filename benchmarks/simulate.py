"""How fast the simulator is, and how well it predicts a real SQLAlchemy pool on real PostgreSQL.

    python -m benchmarks.simulate

It exits with 1 if a million requests take 5 s, or a longest wait is mispredicted by 15%.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sqlalchemy import create_engine, text

from tests.support.postgres import postgres

POOLLINT = Path(sys.executable).with_name("poollint")
MOST_SECONDS = 5
MOST_ERROR = 0.15
MILLIONS = (
    "--pool-size 20 --hold 1ms --rps 10000 --duration 100s",
    "--pool-size 20 --hold 1.9ms --rps 10000 --duration 100s --random --random-holds",
    "--pool-size 20 --hold 20ms --rps 9999 --class reports=1@35s --duration 100s "
    "--acquire-timeout 2s --random",
)
# The pool's size, the hold in milliseconds, and the traffic.
POOLS = (
    (4, 840, "--burst 12"),
    (8, 840, "--burst 12"),
    (4, 200, "--burst 12 --before 800ms"),
    (5, 300, "--rps 25 --duration 4s"),
    (4, 250, "--rps 20 --duration 5s --random"),
)


def simulate(options):
    command = [POOLLINT, "simulate", "--format=json", *options.split()]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def predict(size, hold, traffic):
    """The longest wait, and when each request asks for its connection."""
    with tempfile.NamedTemporaryFile("r") as file:
        result = simulate(f"--pool-size {size} --hold {hold}ms {traffic} --csv {file.name}")
        rows = list(csv.DictReader(file))
    asks = [float(row["end_ms"]) - hold - float(row["wait_ms"]) for row in rows]
    return result["max_wait_ms"], asks


def longest_real_wait(url, size, hold, asks):
    engine = create_engine(url, pool_size=size, max_overflow=0)
    for connection in [engine.connect() for _ in range(size)]:
        connection.close()
    start = time.perf_counter() + 0.2

    def request(ask):
        time.sleep(max(0, start + ask / 1000 - time.perf_counter()))
        asked = time.perf_counter()
        with engine.connect() as connection:
            waited = time.perf_counter() - asked
            connection.execute(text("SELECT pg_sleep(:seconds)"), {"seconds": hold / 1000})
        return waited * 1000

    with ThreadPoolExecutor(len(asks)) as threads:
        longest = max(threads.map(request, asks))
    engine.dispose()
    return longest


def main():
    missed = False
    for options in MILLIONS:
        start = time.perf_counter()
        requests = simulate(options)["requests"]
        seconds = time.perf_counter() - start
        missed |= seconds >= MOST_SECONDS
        print(f"{requests:>9,} requests in {seconds:.1f} s: {options}")
    with postgres() as server:
        for size, hold, traffic in POOLS:
            predicted, asks = predict(size, hold, traffic)
            real = longest_real_wait(server.url(scheme="postgresql+psycopg"), size, hold, asks)
            error = abs(predicted - real) / real
            missed |= error >= MOST_ERROR
            print(
                f"pool {size}, held {hold} ms, {traffic}: "
                f"predicted {predicted:,.0f} ms, real {real:,.0f} ms, off by {error:.1%}"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
