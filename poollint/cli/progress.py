"""A line on a terminal that shows a long run is alive."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1


@contextmanager
def progress(doing: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    # A descriptor of its own, since standard error is silenced while YAML is parsed.
    terminal, done, start = os.dup(sys.stderr.fileno()), threading.Event(), time.monotonic()

    def tick() -> None:
        while not done.wait(_QUIET_SECONDS):
            os.write(terminal, f"\r{doing}: {time.monotonic() - start:.0f} s".encode())
        if time.monotonic() - start >= _QUIET_SECONDS:
            os.write(terminal, b"\r\x1b[K")

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        os.close(terminal)
