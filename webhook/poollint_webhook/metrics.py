"""What /metrics serves."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from poollint_webhook.outcome import Outcome

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)
_ERROR_CAUSES = (
    "malformed",
    "oversized",
    "unverified",
    "late",
    "unready",
    "api",
    "reading",
    "internal",
)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, label: str, values: tuple[str, ...]) -> Counter:
            made = Counter(f"poollint_{name}", meaning, [label], registry=registry)
            for value in values:  # a series that starts at 1 shows no increase
                made.labels(value)
            return made

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"poollint_{name}", meaning, labels, registry=registry)

        self.decisions = counter("decisions", "Admission answers", "outcome", tuple(Outcome))
        self.errors = counter("errors", "Work that could not be done", "cause", _ERROR_CAUSES)
        self.latency = Histogram(
            "poollint_decision_seconds", "Time to answer", buckets=_BUCKETS, registry=registry
        )
        self.peak = gauge("database_peak_connections", "The most that clients open", "database")
        self.usable = gauge("database_usable_connections", "Absent if unknown", "database")
        self.findings = gauge("audit_findings", "Findings of the last audit", "rule", "severity")
        self.cache_age = gauge("cache_age_seconds", "The cache holds every change older than this")
        self.objects = gauge("cached_objects", "Objects in the cache")
        self.reservations = gauge("reservations", "Admitted writes that the cache has not seen")
        self.reload_failed = gauge("reload_failed", "1 while an edit is being refused", "file")
