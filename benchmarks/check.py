"""Time the command line, and print the tables of docs/benchmarks.md.

python benchmarks/check.py growth
python benchmarks/check.py commands
python benchmarks/check.py peer
python benchmarks/check.py release RELEASED_POOLLINT CHECKOUT:FILE...
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fleets
import make_fleet

RUNS = int(os.environ.get("RUNS", 5))
HOOK = ["poollint", "check", "--tracked", "--base", "HEAD"]
REPLICAS = re.compile(r"^([^#\n]*(?:eplicas|eplicaCount|instances): )(\d+)", re.M)
GROWTH = {
    "Services": (fleets.services, 500),
    "Services on one database": (fleets.one_database, 500),
    "Environments of 40 services": (fleets.environments, 10),
    "Services with a finding each": (fleets.findings, 200),
    "Python modules that use the engine": (fleets.python_source, 300),
    "Java classes that use the database": (fleets.java_source, 300),
    "Kustomize overlays": (fleets.overlays, 4),
    "Helm charts": (fleets.charts, 5),
}
COMMANDS = [
    *(f"check --format {name}" for name in ("text", "json", "sarif", "markdown")),
    "check --base HEAD",
    "check --diff",
    "budget",
    "budget --format html",
    "alerts",
]


def once(command, directory, cache=None):
    """Wall seconds, and the peak MiB of its largest process. The cache is empty unless given."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"XDG_CACHE_HOME": cache or empty}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=directory, env=environment, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command} could not run in {directory}")
    return seconds, usage.ru_maxrss / 1024


def medians(*jobs):
    """The jobs take turns, so that a change in the machine's load falls on all alike."""
    rounds = [[once(*job) for job in jobs] for _ in range(RUNS)]
    return [
        tuple(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    ]


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def peer():
    policy = Path(__file__).resolve().with_name("fleet.rego")
    conftest = ["conftest", "test", "--combine", "--policy", policy, "."]
    for count in (20, 500, 5000):
        with tempfile.TemporaryDirectory() as tree:
            make_fleet.write_fleet(Path(tree), count, seed=0)
            ours, theirs = medians((["poollint", "check"], tree), (conftest, tree))
        figures = (f"{seconds:.2f} s, {memory:.0f} MiB" for seconds, memory in (ours, theirs))
        row(f"{count:,}", *figures, f"{ours[0] / theirs[0]:.2f}", f"{ours[1] / theirs[1]:.2f}")


def release(released, *targets):
    """Against an earlier poollint. In each checkout, FILE is edited and then put back."""
    for target in targets:
        checkout, _, name = target.partition(":")
        with tempfile.TemporaryDirectory() as cache:
            pairs = []
            for _ in range(RUNS):
                shutil.rmtree(cache)
                os.mkdir(cache)
                both = (([released, "check"], checkout), (["poollint", "check"], checkout, cache))
                pairs.append([once(*job)[0] for job in both])
            old, cold = map(statistics.median, zip(*pairs, strict=True))
            once(HOOK, checkout, cache)
            warm = statistics.median(
                _after_edit(Path(checkout), name, turn, cache)
                for turn in range(1, max(RUNS, 3) + 1)
            )
        ratios = (f"{seconds:.2f} s, {seconds / old:.2f}" for seconds in (cold, warm))
        row(Path(checkout).name, f"{old:.1f} s", *ratios)


def _after_edit(checkout, name, raise_by, cache):
    """Seconds for the hook, once the file's first count of replicas is one that it never had."""
    path = checkout / name
    text = path.read_text()
    edited, found = REPLICAS.subn(lambda m: f"{m[1]}{int(m[2]) + raise_by}", text, count=1)
    if not found:
        sys.exit(f"{path} sets no count of replicas")
    try:
        path.write_text(edited)
        return once(HOOK, checkout, cache)[0]
    finally:
        path.write_text(text)


def growth():
    for name, (make, count) in GROWTH.items():
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            make(Path(small), count)
            make(Path(large), count * 10)
            (one, _), (ten, _) = medians(
                *((["poollint", "check"], each) for each in (small, large))
            )
            row(name, f"{count:,}: {one:.2f} s", f"{count * 10:,}: {ten:.2f} s", f"{ten / one:.1f}")


def commands():
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        for directory, count in ((small, 20), (large, 2000)):
            fleets.services(Path(directory), count)
            _commit_then_change(Path(directory))
        for command in COMMANDS:
            timed = medians(*((["poollint", *command.split()], each) for each in (small, large)))
            row(f"`{command}`", *(f"{seconds:.2f} s" for seconds, _ in timed))


def _commit_then_change(root):
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "base"]):
        subprocess.run([*git, *words], cwd=root, check=True)
    changed = root / "team-0/app-0/config.yaml"
    changed.write_text(changed.read_text().replace("CONNECTIONTIMEOUT", "CONNECTION_TIME_OUT"))


if __name__ == "__main__":
    tables = {each.__name__: each for each in (peer, release, growth, commands)}
    tables[sys.argv[1]](*sys.argv[2:])
