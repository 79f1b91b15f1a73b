"""`# poollint: ignore[rule] reason`, on a line that a finding points at or just above it."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from poollint.model.finding import Finding, Problem, Remedy, Trouble
from poollint.model.origin import Origin, in_file
from poollint.sources.places import Locator
from poollint.sources.tree import Tree

_DIRECTIVE = re.compile(r"(?:#|;|//|!)\s*poollint:\s*ignore\[([\w, -]*)\]", re.I)
_COMMENT = re.compile(r"\s*(?:#|;|//|!)")


@dataclass(slots=True)
class _Suppression:
    rule: str
    origin: Origin
    used: bool = False


class Suppressions:
    def __init__(self, tree: Tree, locator: Locator) -> None:
        self._locator = locator
        self._at: dict[tuple[str, str | None, int | None], list[_Suppression]] = defaultdict(list)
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
                for rule in match[1].lower().replace(",", " ").split():
                    self._at[rule, path, target].append(_Suppression(rule, origin))

    def covers(self, finding: Finding) -> bool:
        if finding.rule not in self._rules:
            return False
        places = (self._locator.place(label.origin) for label in finding.labels)
        found = [each for place in places for each in self._at.get((finding.rule, *place[:2]), ())]
        for suppression in found:
            suppression.used = True
        return bool(found)

    def stale(self) -> list[Problem]:
        remedy = Remedy("remove it, or move it to a line that the finding points at")
        return [
            Problem(
                Trouble.STALE,
                f"the suppression of {each.rule} matches nothing",
                each.origin,
                remedy,
                each.rule,
            )
            for suppressions in self._at.values()
            for each in suppressions
            if not each.used
        ]
