"""A change tried against the index. Nothing here waits, or alters the index."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from poollint.model.comparison import compare
from poollint.model.finding import Finding, Severity, Trouble
from poollint.model.report import Assessment
from poollint.sources.cluster import cluster_object
from poollint.sources.objects import (
    CONFIG_MAP,
    SERVICE,
    Json,
    KubeObject,
    ObjectKey,
    dig,
    items,
    mapping,
)
from poollint_webhook.admission.change import Change, at_most_scales_down
from poollint_webhook.admission.override import in_force
from poollint_webhook.cluster.cache import references_of
from poollint_webhook.cluster.index import Index, Survey, has_content
from poollint_webhook.cluster.masking import is_database_setting

Surveys = dict[ObjectKey, Survey]
_DATABASE_PORTS = {3306, 5432, 6432}


class Verdict(NamedTuple):
    errors: list[Finding]  # proven, and created or made worse by the change
    warnings: list[Finding]
    leaves_errors: bool  # whoever caused them


class Trial:
    def __init__(self, index: Index, change: Change) -> None:
        self.change = change
        self.generation = index.cache.generation
        self._index = index
        old, new = self._object(change.old), self._object(change.new)
        self._readers = sorted(
            index.cache.readers_of(change.key, {*references_of(old), *references_of(new)})
        )
        self._is_autoscaler = any(reference[0] == "scales" for reference in references_of(new))
        self.after = self._survey(change.new)

    @cached_property
    def before(self) -> Surveys:
        index, key = self._index, self.change.key
        stored = index.cache.stored.get(key)
        is_indexed = stored and stored.data and stored.version == self.change.replaces
        if is_indexed and key not in index.cache.pending:
            return {reader: index.recall(reader) for reader in self._readers}
        return self._survey(self.change.old)

    @property
    def inputs(self) -> set[ObjectKey]:
        """The other objects that the changed readings rest on."""
        return {key for survey in self.after.values() for key in survey.keys} - {self.change.key}

    def is_harmless(self) -> bool:
        if not any(has_content(survey.expected) for survey in self.after.values()):
            return not self._may_matter_later()
        # What a Service or a mesh rule does shows only when the readings are linked.
        kind = self.change.kind
        shows_in_readings = bool(kind.read) or kind.type == CONFIG_MAP or self._is_autoscaler
        return shows_in_readings and all(
            at_most_scales_down(self.before[key].expected, after.expected)
            and self.before[key].points == after.points
            for key, after in self.after.items()
        )

    def is_overridden(self) -> bool:
        """By the object's own annotation, or by that of every workload which it feeds."""
        if in_force(self.change.new):
            return True
        keys = (key for key, survey in self.after.items() if has_content(survey.expected))
        fed = [] if self.change.kind.read else list(map(self._index.cache.observed, keys))
        return bool(fed) and all(obj and in_force(obj.body) for obj in fed)

    def verdict(self, body: Json | None = None) -> Verdict:
        """On the change as it was asked for, or on it with `body` as the new object."""
        after = self._assess(body or self.change.new, None if body else self.after)
        if all(finding.severity < Severity.WARNING for finding in after.findings):
            return Verdict([], [], leaves_errors=False)
        caused = _caused(self._assessed_before, after)
        errors = list(filter(_blocks, caused))
        if errors and (baseline := self.change.baseline()) is not self.change.old:
            blamed = {finding.identity for finding in _caused(self._assess(baseline), after)}
            errors = [error for error in errors if error.identity in blamed]
        denied = {error.identity for error in errors}
        warnings = [
            f for f in caused if f.severity >= Severity.WARNING and f.identity not in denied
        ]
        return Verdict(errors, warnings, any(map(_blocks, after.findings)))

    def _may_matter_later(self) -> bool:
        """Whether it could add demand together with an object that has not arrived yet."""
        change, cache = self.change, self._index.cache
        lacks_input = any(key[0] == CONFIG_MAP and key not in cache.stored for key in self.inputs)
        if change.kind.read:
            return lacks_input
        if self._is_autoscaler:
            return mapping(change.old, "spec") != mapping(change.new, "spec")
        if self._readers and not lacks_input:
            return False
        if change.kind.type == SERVICE:
            return _may_lead_to_a_database(change.new)
        old, new = mapping(change.old, "data"), mapping(change.new, "data")
        return any(is_database_setting(*pair) for pair in new.items() - old.items())

    @cached_property
    def _assessed_before(self) -> Assessment:
        return self._assess(self.change.old, self.before)

    @cached_property
    def _neighbours(self) -> list[ObjectKey]:
        surveys = (*self.before.values(), *self.after.values())
        reached = self._index.reached_from(point for survey in surveys for point in survey.points)
        return sorted(reached.difference(self._readers))

    def _assess(self, body: Json | None, surveys: Surveys | None = None) -> Assessment:
        nodes = self._index.nodes
        readings = {key: nodes[key].expected for key in self._neighbours if key in nodes}
        readings |= {key: s.expected for key, s in (surveys or self._survey(body)).items()}
        chosen = {self.change.key: self._object(body)}
        return self._index.assess([readings[key] for key in sorted(readings)], chosen)

    def _survey(self, body: Json | None) -> Surveys:
        chosen = {self.change.key: self._object(body)}
        return {key: self._index.survey(key, chosen) for key in self._readers}

    def _object(self, body: Json | None) -> KubeObject | None:
        return cluster_object(self.change.kind.type, body) if body else None


def _may_lead_to_a_database(service: Json) -> bool:
    ports = {port.get("port") for _, port in items(service, "spec", "ports")}
    return bool(ports & _DATABASE_PORTS or dig(service, "spec", "externalName"))


def _caused(before: Assessment, after: Assessment) -> list[Finding]:
    return compare([before], [after]).regressions


def _blocks(finding: Finding) -> bool:
    # That something could not be checked proves nothing against it.
    return finding.severity is Severity.ERROR and finding.rule != Trouble.NOT_CHECKED.value
