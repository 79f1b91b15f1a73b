import pytest

from poollint.rules import all_rules
from tests.support.files import ROOT, Result, run_in_copy

EVERY_SEVERITY = "error", "warning", "info"


def check(directory):
    return Result.of(run_in_copy(directory, "check", "--format", "json"))


@pytest.mark.parametrize("rule", all_rules().values(), ids=all_rules())
def test_bad_example_breaks_only_its_rule(rule):
    result = check(ROOT / "rules" / rule.name / "bad")
    finding = result.finding(rule.name)
    assert finding["severity"] == rule.severity.label
    assert finding["remedies"]
    assert finding["locations"][0]["line"]
    assert result.rules() <= {rule.name}


@pytest.mark.parametrize("name", all_rules())
def test_good_example_is_clean(name):
    result = check(ROOT / "rules" / name / "good")
    assert result["pools"]
    assert name not in result.rules(*EVERY_SEVERITY)
    assert result.rules() == set()


def test_every_folder_is_a_rule():
    assert {path.name for path in (ROOT / "rules").iterdir() if path.is_dir()} == set(all_rules())


def test_the_shop_has_one_fault_of_each_core_kind():
    result = check(ROOT / "examples/shop")
    assert [each["rule"] for each in result["findings"] if each["severity"] != "info"] == [
        "acquire-timeout-over-budget",
        "fleet-over-budget",
        "lifetime-over-idle-timeout",
        "pool-too-small",
        "txn-prepared-statements",
    ]
    assert result.rules("warning") == set()
