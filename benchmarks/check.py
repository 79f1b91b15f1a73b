"""Time the command line, cold, and print the tables of docs/benchmarks.md.

python benchmarks/check.py growth
python benchmarks/check.py commands
python benchmarks/check.py peer POLICY TREE...
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fleets

RUNS = int(os.environ.get("RUNS", 5))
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


def once(command, directory):
    """Wall seconds, and the peak MiB of its largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command} could not run in {directory}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def medians(*jobs):
    """The jobs take turns, so that a change in the machine's load falls on all alike."""
    rounds = [[once(*job) for job in jobs] for _ in range(RUNS)]
    return [
        tuple(map(statistics.median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)
    ]


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def peer(policy, *trees):
    conftest = ["conftest", "test", "--combine", "--policy", os.path.abspath(policy), "."]
    for tree in trees:
        ours, theirs = medians((["poollint", "check"], tree), (conftest, tree))
        figures = (f"{seconds:.2f} s, {memory:.0f} MiB" for seconds, memory in (ours, theirs))
        row(tree, *figures, f"{ours[0] / theirs[0]:.2f}", f"{ours[1] / theirs[1]:.2f}")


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
    {"peer": peer, "growth": growth, "commands": commands}[sys.argv[1]](*sys.argv[2:])
