"""Publicly reported incidents, before and after their fix."""

import json

import pytest

from tests.support.files import ROOT, Result, run_in_copy

CASES = [
    pytest.param(
        path.parent,
        id=path.parent.name,
        marks=[pytest.mark.needs("kustomize")] * any(path.parent.rglob("kustomization.yaml")),
    )
    for path in sorted((ROOT / "tests/data/cases").glob("*/expected.json"))
]


@pytest.mark.parametrize("case", CASES)
def test_incident(case):
    expected = json.loads((case / "expected.json").read_text())
    results = {}
    for state in ("broken", "fixed"):
        results[state] = Result.of(run_in_copy(case / state, "check", "--format", "json"))
        database = results[state].database
        assert database["max_connections"] == expected["max_connections"]
        peak, overhead = expected[f"peak_{state}"], expected.get(f"overhead_{state}", 0)
        assert database["overhead_connections"] == overhead
        assert results[state].peak == (peak + overhead if peak else "unlimited")
    severity = "warning" if expected["kind"] == "setting-ignored" else "error"
    assert expected["kind"] in results["broken"].rules(severity)
    assert expected["kind"] not in results["fixed"].rules()
    assert results["fixed"].status == 0
