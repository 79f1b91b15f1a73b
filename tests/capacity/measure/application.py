"""A SQLAlchemy application under a steady load: URL, metrics port, pool size, rate and hold.

Each second it prints the hold and the wait of each request, as the truth.
"""

import itertools
import json
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from prometheus_client import Gauge, Summary, start_http_server
from sqlalchemy import create_engine, text

url, port, size, rate, hold = sys.argv[1], *map(int, sys.argv[2:5]), float(sys.argv[5])
engine = create_engine(url, pool_size=size, max_overflow=0)
held = Summary("db_client_connection_use_time_seconds", "")
waiting = Gauge("db_client_connection_pending_requests", "")
Gauge("db_client_connection_max", "").set(size)
start_http_server(port, "127.0.0.1")
served, lock = [], threading.Lock()


def request(asked):
    with waiting.track_inprogress():
        connection = engine.connect()
    given = time.monotonic()
    with held.time(), connection:
        connection.execute(text(f"SELECT pg_sleep({hold})"))
    with lock:
        served.append((time.monotonic() - given, given - asked))


with ThreadPoolExecutor(12) as threads:
    start = time.monotonic()
    for number in itertools.count(1):
        time.sleep(max(0, start + number / rate - time.monotonic()))
        threads.submit(request, time.monotonic())
        if number % rate == 0:
            with lock:
                print(json.dumps(served), flush=True)
                served.clear()
