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
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import fleets
import make_fleet
import stacks

sys.path.append(str(Path(__file__).resolve().parents[1]))  # for the tests' servers

RUNS = int(os.environ.get("RUNS", 5))
HOOK = ["poollint", "check", "--tracked", "--base", "HEAD"]
REPLICAS = re.compile(r"^([^#\n]*(?:eplicas|eplicaCount|instances): )(\d+)", re.M)
IS_COUNTED = re.compile(r"^checked ([\d,]+) workloads?[^:\n]*: \1 counted$", re.M)
GROWTH = {
    "Services": (fleets.services, 500),
    "Services on one database": (fleets.one_database, 500),
    "Environments of 40 services": (fleets.environments, 10),
    "Services with a finding each": (fleets.findings, 200),
    "Python modules that use the engine": (fleets.python_source, 300),
    "Java classes that use the database": (fleets.java_source, 300),
    **{f"{name} files": (stacks.source(name), 200) for name in stacks.LANGUAGES},
    "Kustomize overlays": (fleets.overlays, 4),
    "Helm charts": (fleets.charts, 5),
    "Helmfile releases": (stacks.helmfile, 10),
    "Applications of an ApplicationSet": (stacks.application_set, 10),
    "Flux HelmReleases": (stacks.flux, 10),
    "Jsonnet applications": (stacks.jsonnet, 10),
    "OpenShift Templates": (stacks.openshift, 50),
    "Terragrunt units": (stacks.terragrunt, 50),
}
FORMATS = "text", "json", "sarif", "markdown", "github", "gitlab"
COMMANDS = {  # by the tree that gives them work to do
    fleets.services: [
        *(f"check --format {name}" for name in FORMATS),
        "check --base HEAD",
        *(f"budget --format {name}" for name in ("text", "json", "html")),
        "alerts",
        "measure --since 1d",
        "comment --base HEAD --repo acme/shop --pr 7",
        "doctor",
        "explain fleet-over-budget",
    ],
    fleets.fixable: ["check --diff"],
    fleets.unknown_limits: ["init"],
    fleets.baked_in: ["annotate", "export"],
}
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]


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


def cold_and_warm(command, trees, reset=lambda tree: None):
    """Median seconds: on the first tree with an empty cache and then again, and so on the next."""
    rounds = []
    for _ in range(RUNS):
        rounds.append([])
        for tree in trees:
            with tempfile.TemporaryDirectory() as cache:
                for _ in ("cold", "warm"):
                    rounds[-1].append(once(command(tree), tree, cache)[0])
                    reset(tree)
    return [statistics.median(runs) for runs in zip(*rounds, strict=True)]


def _trees(stack, make, *counts):
    trees = [Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in counts]
    for tree, count in zip(trees, counts, strict=True):
        make(tree, count)
    return trees


def growth(*names):
    """With names, only the rows that hold one."""
    for name, (make, count) in GROWTH.items():
        if names and not any(each in name for each in names):
            continue
        with ExitStack() as stack:
            trees = _trees(stack, make, count, count * 10)
            output = Path(stack.enter_context(tempfile.TemporaryDirectory()), "report")
            command = ["poollint", "check", "--output", output]
            one, one_warm, ten, ten_warm = cold_and_warm(lambda _, same=command: same, trees)
            if not IS_COUNTED.search(output.read_text()):
                sys.exit(f"{name}: not all was counted\n{output.read_text()[-2000:]}")
        small = f"{count:,}: {one:.2f} s, {one_warm:.2f} s"
        row(name, small, f"{count * 10:,}: {ten:.2f} s, {ten_warm:.2f} s", f"{ten / one:.1f}")


def commands(*names):
    """With names, only those commands."""
    for make, every in COMMANDS.items():
        if not (own := [each for each in every if not names or each.split()[0] in names]):
            continue
        with ExitStack() as stack:
            trees = _trees(stack, make, 20, 2000)
            for tree in trees:
                _git(tree, "init -q", "add .", "commit -qm base")
            for command in own:
                _time(command, trees, stack)
    if not names or "pull" in names:
        with ExitStack() as stack:
            _time("pull", _trees(stack, partial(_remote_charts, stack), 2, 200), stack)


def _time(command, trees, stack):
    from tests.review.server import TOKEN, serving
    from tests.support.postgres import SUPERUSER, postgres

    words = {tree: ["poollint", *command.split()] for tree in trees}
    for tree in trees:
        if "--base" in command:
            changed = tree / "team-0/app-0/config.yaml"
            changed.write_text(changed.read_text().replace("NTIMEOUT", "N_TIME_OUT"))
        if command.startswith("measure"):
            words[tree] += ["--prometheus", stack.enter_context(_prometheus(tree))]
        if command.startswith("comment"):
            words[tree] += ["--forge", "github", "--api-url", stack.enter_context(serving()).url]
            os.environ["GITHUB_TOKEN"] = TOKEN
        if command == "doctor":
            dsn = stack.enter_context(postgres()).url(SUPERUSER)
            words[tree] += [dsn, ".", "--server", "team-0/db", "--samples", "1"]

    def undo(tree):
        if command.startswith(("measure", "init", "annotate")):
            if not _git(tree, "status --porcelain"):
                sys.exit(f"{command} had nothing to write")
            _git(tree, "checkout -q .", "clean -qf")

    cold, warm, large_cold, large_warm = cold_and_warm(words.get, trees, undo)
    row(f"`{command}`", f"{cold:.2f} s, {warm:.2f} s", f"{large_cold:.2f} s, {large_warm:.2f} s")


def _git(tree, *commands):
    outputs = [subprocess.check_output([*GIT, *each.split()], cwd=tree) for each in commands]
    return b"".join(outputs)


def _prometheus(tree):
    """With a day of one pod's use of its pool, for each service."""
    from tests.support.prometheus import prometheus

    now, series = int(time.time()), {}
    for service in tree.glob("team-*/app-*"):
        labels = f'namespace="{service.parent.name}",pod="{service.name}-0"'
        for metric in ("hikaricp_connections_active", "hikaricp_connections_max"):
            series[f"{metric}{{{labels}}}"] = [(at, 4) for at in range(now - 86_400, now, 300)]
    return prometheus(series)


def _remote_charts(stack, tree, count):
    """Each Application names a version of its own."""
    from tests.pulling.servers import Host

    host = stack.enter_context(Host(tree))
    for number in range(count):
        version = f"1.{number}.0"
        host.publish(version)
        text = stacks.application(
            f"app-{number}", repoURL=host.url, chart="api", targetRevision=version
        )
        fleets.write(tree / f"argo/app-{number}.yaml", text)


if __name__ == "__main__":
    tables = {each.__name__: each for each in (peer, release, growth, commands)}
    tables[sys.argv[1]](*sys.argv[2:])
