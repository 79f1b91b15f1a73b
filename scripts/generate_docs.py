"""Rewrites the files that are generated from the code. `make docs` runs it."""

import contextlib
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from click.testing import CliRunner

from poollint import cli
from poollint.readers.declarations.schema import ConfigModel
from poollint.rules import all_rules
from poollint_webhook.cluster.kinds import chart_file

ROOT = Path(__file__).parents[1]


@contextlib.contextmanager
def copy_of(example):
    """Outside the checkout, so that paths are relative to the example and nothing else is seen."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        shutil.copytree(ROOT / example, scratch, dirs_exist_ok=True)
        yield


def check(*args):
    with CliRunner().isolation() as (out, _, _):
        cli.run(["check", *args])
        return out.getvalue().decode()


def diagnostic(output, rule):
    return re.search(rf"^\w+\[{rule}\].*?poollint explain {rule}$", output, re.M | re.S)[0]


def rule_page(rule):
    summary, _, rest = rule.page.partition("\n\n")
    with copy_of(f"rules/{rule.name}/bad"):
        output = check("--verbose")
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
    with copy_of("examples/shop"):
        output = check()
    sample = f"```text\n{diagnostic(output, 'fleet-over-budget')}\n```"
    text = (ROOT / "README.md").read_text()
    return re.sub(r"```text\nerror\[.*?```", lambda _: sample, text, count=1, flags=re.S)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def ci_page():
    """It quotes the comment for a change that raises one limit and shortens one lifetime."""
    git = ["git", "-c", "user.name=poollint", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    with copy_of("examples/shop"):
        edit("k8s/checkout.yaml", "maxReplicas: 12", "maxReplicas: 9")
        for step in (["init"], ["add", "-A"], ["commit", "-m", "Base"]):
            subprocess.run(git + step, check=True, capture_output=True)
        edit("k8s/checkout.yaml", "maxReplicas: 9", "maxReplicas: 12")
        edit("services/checkout/src/main/resources/application.properties", "1800000", "510000")
        comment = check("--base", "HEAD", "--format", "markdown")
    lines = comment.replace("`](", "`](../examples/shop/").splitlines()
    quoted = "".join(f"> {line}".rstrip() + "\n" for line in lines)
    between = r"(?<=<!-- comment -->\n).*(?=<!-- /comment -->)"
    return re.sub(between, lambda _: f"{quoted}\n", (ROOT / "docs/ci.md").read_text(), flags=re.S)


def generated():
    """Each path, and the function that gives its text."""
    yield "README.md", readme
    yield "docs/ci.md", ci_page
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
