"""Rules: pure functions from a Fleet to Findings. Each is one file in checks/."""

from poollint.rules.catalogue import all_rules, rule_named, run
from poollint.rules.definition import Rule, rule

__all__ = ["Rule", "all_rules", "rule", "rule_named", "run"]
