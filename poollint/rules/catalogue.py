"""Find the rules, built in and installed, and run them."""

from __future__ import annotations

import importlib
import pkgutil
import sys
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from poollint.errors import CannotRunError
from poollint.model.config import Config
from poollint.model.finding import Finding, Severity
from poollint.model.fleet import Fleet
from poollint.parsing.spelling import suggestion
from poollint.rules import checks
from poollint.rules.definition import Rule

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "poollint.rules"


@cache
def all_rules() -> dict[str, Rule]:
    modules = pkgutil.iter_modules(checks.__path__, f"{checks.__name__}.")
    built_in = [importlib.import_module(module.name).check for module in modules]
    return {each.name: each for each in (*_installed(), *built_in)}


def rule_named(name: str, where: str = "") -> Rule:
    if name not in all_rules():
        advice = suggestion(name.lower(), all_rules(), "`poollint explain` lists them")
        raise CannotRunError(f"{where}there is no rule {name}; {advice}")
    return all_rules()[name]


def run(fleet: Fleet, config: Config) -> list[Finding]:
    findings = []
    for each in all_rules().values():
        if (level := config.rules.get(each.name, each.severity)) is None:
            continue
        for finding in each.check(fleet):
            if finding.severity is Severity.ERROR:
                finding.severity = level
            elif each.name in config.rules:
                finding.severity = min(finding.severity, level)
            finding.assumptions = tuple(dict.fromkeys(filter(None, finding.assumptions)))
            if finding.assumptions or (finding.cause and each.name not in config.rules):
                finding.severity = min(finding.severity, Severity.WARNING)
            finding.rule, finding.environments = each.name, (fleet.environment,)
            findings.append(finding)
    return findings


def _installed() -> Iterator[Rule]:
    # The working directory is usually the repository under check, whose code must never run.
    directories = {Path(each).resolve() for each in sys.path} - {Path.cwd().resolve()}
    listings = (each.glob("*-info/entry_points.txt") for each in sorted(directories))
    for listing in chain.from_iterable(listings):
        # importlib.metadata takes a tenth of a small run to import, so it waits for a match.
        if ENTRY_POINT_GROUP.encode() in listing.read_bytes():
            from importlib.metadata import Distribution

            entry_points = Distribution.at(listing.parent).entry_points
            yield from map(_loaded, entry_points.select(group=ENTRY_POINT_GROUP))


def _loaded(entry_point: EntryPoint) -> Rule:
    try:
        found = entry_point.load()
    except Exception as error:
        raise CannotRunError(f"the rule {entry_point.value} failed to load: {error}") from error
    if not isinstance(found, Rule):
        raise CannotRunError(f"{entry_point.value} is not a function decorated with @rule")
    return found
