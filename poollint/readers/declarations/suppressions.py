"""`# poollint: ignore[rule] reason`, on a line that a finding points at or just above it."""

import re
from collections import defaultdict
from dataclasses import dataclass

from poollint.model.config import Config
from poollint.model.finding import Finding, Problem, Remedy, Trouble
from poollint.model.origin import Origin, in_file
from poollint.parsing.regex import lazy_regex
from poollint.sources.places import Locator
from poollint.sources.tree import Tree

_DIRECTIVE = lazy_regex(r"(?:#|;|//|!)\s*poollint:\s*ignore\b(?:\[([\w, -]*)\])?", re.I)
_COMMENT = lazy_regex(r"\s*(?:#|;|//|!)")


@dataclass(slots=True)
class _Suppression:
    rule: str
    origin: Origin
    used: bool = False


class Suppressions:
    def __init__(self, tree: Tree, locator: Locator) -> None:
        self._locator = locator
        self._at: dict[tuple[str, str | None, int | None], list[_Suppression]] = defaultdict(list)
        self._all: list[_Suppression] = []
        for path in sorted(tree.with_directives):
            self._scan(path, locator.lines(path))
        self._rules = {rule for rule, _, _ in self._at}

    def _scan(self, path: str, lines: list[str]) -> None:
        target = len(lines)
        for number in range(len(lines), 0, -1):
            line = lines[number - 1]
            target = target if _COMMENT.match(line) else number
            if match := _DIRECTIVE.search(line):
                origin = in_file(path).at(number, match.start() + 1, len(match[0]))
                # A variable's name and its value are on two lines.
                covered = (target, target + 1) if "- name:" in lines[target - 1] else (target,)
                for rule in (match[1] or "").lower().replace(",", " ").split() or [""]:
                    self._all.append(suppression := _Suppression(rule, origin))
                    for each in covered:
                        self._at[rule, path, each].append(suppression)

    def covers(self, finding: Finding) -> bool:
        if finding.rule not in self._rules:
            return False
        places = (self._locator.place(label.origin) for label in finding.labels)
        found = [each for place in places for each in self._at.get((finding.rule, *place[:2]), ())]
        for suppression in found:
            suppression.used = True
        return bool(found)

    def stale(self, config: Config) -> list[Problem]:
        is_off = {rule for rule, severity in config.rules.items() if severity is None}
        return [_stale(each) for each in self._all if not (each.used or each.rule in is_off)]


def _stale(suppression: _Suppression) -> Problem:
    rule, origin = suppression.rule, suppression.origin
    if not rule:
        remedy = Remedy("write it as `poollint: ignore[rule] reason`")
        return Problem(Trouble.STALE, "a suppression names no rule", origin, remedy)
    remedy = Remedy("correct the rule's name, move it to a line of the finding, or remove it")
    message = f"the suppression of {rule} matches nothing"
    return Problem(Trouble.STALE, message, origin, remedy, rule)
