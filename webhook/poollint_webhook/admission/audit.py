"""Reports what is already wrong, or got in while the webhook could not answer."""

from collections import Counter
from typing import NamedTuple

from poollint.model.finding import Finding, Severity
from poollint.sources.cluster import document_of
from poollint.sources.objects import ObjectKey
from poollint_webhook.admission.denial import one_line
from poollint_webhook.cluster.refresh import Pace
from poollint_webhook.cluster.replica import Replica


class _Result(NamedTuple):
    """What is kept of one group's assessment."""

    peaks: dict[str, float]
    usable: dict[str, float]
    findings: Counter[tuple[str, str]]  # by rule and severity
    events: list[tuple[ObjectKey, str, str]]  # the object, the reason and the message


class Audit:
    def __init__(self, replica: Replica) -> None:
        self._replica = replica
        self._results: dict[tuple[int, ...], _Result] = {}

    async def run(self) -> None:
        """Assess each group whose readings have changed since the last run."""
        index, results, pace = self._replica.index, {}, Pace()
        await self._replica.refresher.settle()
        for group in index.groups():
            state = tuple(index.nodes[key].serial for key in group)
            results[state] = self._results.get(state) or self._assess(group)
            await pace.breathe()
        self._results = results
        self._publish()

    def _assess(self, group: list[ObjectKey]) -> _Result:
        index = self._replica.index
        assessment = index.assess([index.nodes[key].observed for key in group])
        databases, findings = assessment.fleet.databases, assessment.findings
        events = []
        for error in (finding for finding in findings if finding.severity is Severity.ERROR):
            key = _about(error, group)
            events.append((key, error.rule.title().replace("-", ""), one_line(error, key[1])))
        return _Result(
            {database.name: assessment.load.demand(database).value for database in databases},
            {each.name: each.usable.value for each in databases if not each.usable.unknowns},
            Counter((finding.rule, finding.severity.label) for finding in findings),
            events,
        )

    def _publish(self) -> None:
        metrics, stored = self._replica.metrics, self._replica.cache.stored
        for gauge in (metrics.peak, metrics.usable, metrics.findings):
            gauge.clear()
        for result in self._results.values():
            for name, peak in result.peaks.items():
                metrics.peak.labels(name).set(peak)
            for name, usable in result.usable.items():
                metrics.usable.labels(name).set(usable)
            for labels, count in result.findings.items():
                metrics.findings.labels(*labels).inc(count)
            for key, reason, message in result.events:
                if key in stored:
                    self._replica.events.add(key, stored[key].uid, reason, message)


def _about(finding: Finding, group: list[ObjectKey]) -> ObjectKey:
    """The finding's subject; where that is no object, the one that it points at first."""
    documents = {document_of(key): key for key in group}
    named = (key for key in group if finding.subject == f"{key[1]}/{key[2]}")
    labelled = (
        documents[d] for label in finding.labels if (d := label.origin.document) in documents
    )
    return next(named, None) or next(labelled, group[0])
