"""A pull request is judged by the pods that run while it rolls out."""

import json

import pytest

from tests.review.history import commit
from tests.webhook.objects import autoscaler, config_map, database, deployment


def files(*bodies):
    return {"fleet.yaml": "\n---\n".join(map(json.dumps, (database("shop", 100), *bodies)))}


def app(pods, pool, kind="Deployment", **spec):
    body = deployment("shop", "app", pods, pool, surge="25%")
    if kind == "StatefulSet":
        del body["spec"]["strategy"]
    return body | {"kind": kind, "spec": body["spec"] | spec}


def stored(pods, pool):
    return deployment("shop", "app", pods, config_map="app"), config_map("shop", "app", pool)


def scaled(most, pool):
    return app(2, pool), autoscaler("shop", "app", most)


@pytest.mark.parametrize(
    ("before", "after", "severity", "peak"),
    [
        ([app(2, 30)], [app(16, 5)], "error", 16 * 30 + 4 * 5),
        ([app(2, 30, "StatefulSet")], [app(16, 5, "StatefulSet")], "error", 2 * 30 + 14 * 5),
        (scaled(2, 30), scaled(16, 5), "warning", 16 * 30 + 4 * 5),
        (stored(5, 20), stored(10, 10), "warning", 5 * 20 + 5 * 10),
        ([app(2, 30)], [app(2, 5)], None, None),
        ([app(16, 5)], [app(2, 30)], None, None),
        ([app(0, 30)], [app(16, 5)], None, None),
        ([app(2, 30)], [app(16, 5, strategy={"type": "Recreate"})], None, None),
    ],
)
def test_old_pods_count_until_they_are_replaced(repo, lint, before, after, severity, peak):
    commit(repo, files(*before))
    result = lint(files(*after), "--base", "HEAD")
    found = [each for each in result["findings"] if each["rule"] == "fleet-over-budget"]
    assert [each["severity"] for each in found] == [severity] * bool(severity)
    assert result.status == (severity == "error")
    for each in found:
        assert f"asked for {peak} connections" in each["message"]
        assert "take two steps" in json.dumps(each)
