"""What release 0.1.0 documented still works. tests/webhook has its ledger entries."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.manifests import cluster, deployment, manifest

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/data/0.1.0"
ANNOTATIONS = {
    "database": "shop/db",
    "pool-size": "${SIZE:4} + 2",
    "processes": "3",
    "max-pods": "5",
    "peak-rps": "5000",
    "hold-time": "40ms",
    "request-budget": "2s",
}


def missing(old, new, path=""):
    """The keys of `old` that `new` lacks, at any depth."""
    if isinstance(old, list):
        return [key for pair in zip(old, new, strict=False) for key in missing(*pair, path)]
    if not isinstance(old, dict):
        return []
    lacking = [f"{path}.{key}" for key in old.keys() - new.keys()]
    return lacking + [
        k for key in old.keys() & new.keys() for k in missing(old[key], new[key], key)
    ]


def test_its_example_gives_the_same_keys_errors_and_totals(repo, lint):
    shutil.copytree(RELEASED / "shop", repo, dirs_exist_ok=True)
    old, new = json.loads((RELEASED / "shop.json").read_text()), lint({})
    assert (missing(old, new), new["version"], new.status) == ([], old["version"], 1)

    def errors(report):
        return [(f["rule"], f["message"]) for f in report["findings"] if f["severity"] == "error"]

    assert errors(new) == errors(old)
    for part in ("databases", "poolers", "pools"):
        for was, now in zip(old[part], new[part], strict=True):
            figures = {key: value for key, value in was.items() if not isinstance(value, list)}
            assert figures.items() <= now.items()


def test_every_key_of_its_configuration_is_still_taken():
    def within(part, definitions, path=()):
        if "$ref" in part:
            part = definitions[part["$ref"].rpartition("/")[2]]
        for key, each in part.get("properties", {}).items():
            yield (*path, key)
            yield from within(each, definitions, (*path, key))
        inner = [part.get("additionalProperties"), part.get("items"), *part.get("anyOf", ())]
        for each in [*inner, *part.get("patternProperties", {}).values()]:
            yield from within(each, definitions, path) if isinstance(each, dict) else ()

    def keys(path):
        schema = json.loads(path.read_text())
        return set(within(schema, schema["$defs"]))

    assert ("workloads", "traffic", "hold_time") in keys(RELEASED / "poollint.schema.json")
    assert keys(RELEASED / "poollint.schema.json") <= keys(ROOT / "docs/poollint.schema.json")


def test_its_annotations_still_count(lint):
    annotations = {f"poollint.io/{key}": value for key, value in ANNOTATIONS.items()}
    result = lint(
        {"a.yaml": manifest(cluster(200), deployment("a", None, 1, 0, "shop", annotations))}
    )
    assert (result.peak, result.rules("error")) == (5 * 3 * 6, {"pool-too-small"})


@pytest.mark.needs("helm")
def test_the_chart_takes_its_values():
    command = ["helm", "template", ROOT / "charts/poollint", "--values", RELEASED / "values.yaml"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "kind: ValidatingWebhookConfiguration" in done.stdout
