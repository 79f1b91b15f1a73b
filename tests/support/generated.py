"""The files that are generated from the code. `make docs` rewrites them; a test compares them."""

import contextlib
import json
import re
import shutil
import tempfile
from pathlib import Path

from poollint.readers.declarations.schema import ConfigModel
from poollint.rules import all_rules
from poollint_webhook.cluster.kinds import chart_file
from tests.support.files import run_cli

ROOT = Path(__file__).parents[2]


def run_in_copy(directory, *args):
    """Outside the checkout, so that paths are relative to the example and nothing else is seen."""
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(directory, scratch, dirs_exist_ok=True)
        with contextlib.chdir(scratch):
            return run_cli(*args)


def diagnostic(output, rule):
    return re.search(rf"^\w+\[{rule}\].*?poollint explain {rule}$", output, re.M | re.S)[0]


def rule_page(rule):
    summary, _, rest = rule.page.partition("\n\n")
    output = run_in_copy(ROOT / "rules" / rule.name / "bad", "check", "--verbose").out
    return (
        f"# {rule.name}\n\n{summary}\n\nSeverity: {rule.severity.label}.\n\n{rest}\n\n"
        "## Example\n\n[bad/](bad) gives this, and [good/](good) does not:\n\n"
        f"```text\n{diagnostic(output, rule.name)}\n```\n"
    )


def rule_index():
    rows = "".join(
        f"| [{rule.name}]({rule.name}) | {rule.severity.label} | {rule.summary} |\n"
        for rule in all_rules().values()
    )
    return (
        "# Rules\n\nThe severity is that of a proven finding; one that rests on an assumption is "
        "at most a warning.\nThese pages are generated from the rules' docstrings by `make docs`."
        f"\n\n| Rule | Severity | What it finds |\n|---|---|---|\n{rows}"
    )


def readme():
    output = run_in_copy(ROOT / "examples/shop", "check").out
    sample = f"```text\n{diagnostic(output, 'fleet-over-budget')}\n```"
    text = (ROOT / "README.md").read_text()
    return re.sub(r"```text\nerror\[.*?```", lambda _: sample, text, count=1, flags=re.S)


def generated():
    """Each path, and the function that gives its text."""
    yield "README.md", readme
    yield "rules/README.md", rule_index
    yield "charts/poollint/kinds.yaml", lambda: chart_file() + "\n"
    yield (
        "docs/poollint.schema.json",
        lambda: json.dumps(ConfigModel.model_json_schema(), indent=2) + "\n",
    )
    for rule in all_rules().values():
        yield f"rules/{rule.name}/README.md", lambda rule=rule: rule_page(rule)


if __name__ == "__main__":
    for path, text in generated():
        (ROOT / path).write_text(text())
