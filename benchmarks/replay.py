"""Check public repositories against answers that were written down first, and score them.

python benchmarks/replay.py CHECKOUTS [ROUND...]

CHECKOUTS holds a folder named OWNER+NAME for each repository, at the commit in benchmarks/corpus/.
Nothing is downloaded. With REPORTS set to a directory, each JSON report is kept there.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

CORPUS = Path(__file__).with_name("corpus")
SECONDS = 600


def fits(found, wanted):
    low, high = wanted if isinstance(wanted, list) else (wanted, wanted)
    return wanted is None or (isinstance(found, int) and low <= found <= high)


def verdict(report, answer):
    said = [each for each in report["findings"] if each["severity"] != "info"]
    expected = set(answer.get("fires", ()))
    errors = {each["rule"] for each in said if each["severity"] == "error"}
    if errors - expected - set(answer.get("may", ())):
        return "false error"
    has_figures = not {"peak", "limit"} & answer.keys() or any(
        fits(each["max_connections"], answer.get("limit")) and fits(peak, answer.get("peak"))
        for each in report["databases"]
        for peak in _peaks(each)
    )
    if has_figures and expected <= {each["rule"] for each in said}:
        return "right"
    return "missed" if said else "silent"


def _peaks(database):
    """An answer may leave out migrations and other overhead."""
    peak = database["peak_connections"]
    return [peak, peak - database["overhead_connections"]] if isinstance(peak, int) else [peak]


def check(checkout, answer):
    head = subprocess.run(["git", "-C", checkout, "rev-parse", "HEAD"], capture_output=True)
    if head.stdout.decode().strip() != answer["commit"]:
        return "not checked out"
    command = ["poollint", "check", "--format", "json"]
    try:
        run = subprocess.run(command, cwd=checkout, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return "too slow"
    if reports := os.environ.get("REPORTS"):
        Path(reports, f"{checkout.name}.json").write_bytes(run.stdout)
    return verdict(json.loads(run.stdout), answer) if run.returncode in (0, 1) else "crash"


def main(checkouts, *rounds):
    for path in [CORPUS / f"{each}.json" for each in rounds] or sorted(CORPUS.glob("*.json")):
        tally = Counter()
        for name, answer in json.loads(path.read_text()).items():
            tally[found := check(Path(checkouts, name.replace("/", "+")), answer)] += 1
            print(f"  {name}: {found}", flush=True)
        print(f"{path.stem}: " + ", ".join(f"{n} {found}" for found, n in tally.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
