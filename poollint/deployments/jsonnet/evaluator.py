"""A program by itself, so that an evaluation has limits. It imports nothing of poollint's.

Jsonnet reaches the world only through imports, and here those come only from a table.
"""

import importlib.util
import json
import os
import posixpath
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any


def evaluate(library: Any, job: dict[str, Any], entry: str) -> str:
    """JSON, or else a complaint, which starts with a !."""
    missing = []

    def load(directory: str, name: str) -> tuple[str, bytes]:
        if found := job["imports"].get(f"{posixpath.normpath(directory)}\n{name}"):
            return found[0], Path(str(found[1])).read_bytes()
        missing.append(name)  # an exception here can crash the library
        return f"missing/{len(missing)}", b"error ''"

    try:
        code = f"import {json.dumps(entry)}"
        output = str(library.evaluate_snippet("main", code, import_callback=load, **job["options"]))
    except RuntimeError as error:
        output = f"!{str(error)[:2000]}"
    return "!importer error" if missing else output


def within(seconds: float, work: Callable[[], str]) -> str:
    """They are seconds of CPU, so that a busy machine does not change the answer."""
    results, end = [], time.process_time() + seconds
    thread = threading.Thread(target=lambda: results.append(work()))
    thread.start()
    while thread.is_alive():
        if time.process_time() > end:
            raise TimeoutError
        thread.join(0.1)
    return results[0]


if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("_gojsonnet", sys.argv[1])
    assert spec
    module, jobs = importlib.util.module_from_spec(spec), json.loads(Path("jobs").read_bytes())
    outputs: list[list[str]] = []
    with suppress(TimeoutError):  # the jobs before the one that ran over still have their answers
        for job in jobs:
            works = (partial(evaluate, module, job, entry) for entry in job["entries"])
            outputs.append([within(job["seconds"], work) for work in works])
    print(json.dumps(outputs), flush=True)
    os._exit(0)  # which is the only way to stop an evaluation
