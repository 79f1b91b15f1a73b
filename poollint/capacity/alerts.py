"""Prometheus alerting rules for a fleet's pools, and for the webhook."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from _ruamel_yaml import CEmitter
from ruamel.yaml import events

from poollint.capacity.budget.room import saturating_hold
from poollint.catalogue.metrics import (
    LONGEST_POD_PREFIX,
    MATCHER,
    POOLS,
    PRIMARY_SUFFIX,
    SERVERS,
    PoolMetrics,
    in_use,
    series,
)
from poollint.model.fleet import Client, Fleet
from poollint.model.load import Load, Term
from poollint.model.pool import Pool, PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.text import HOLE
from poollint.model.traffic import COMFORTABLE_USE
from poollint.model.units import duration, figure
from poollint.model.working import cluster_parts
from poollint.model.workload import Workload
from poollint.reports.safe import printable

Rule = dict[str, Any]


_SLOW_WAIT = 100  # milliseconds
_POD_SUFFIXES = {
    "Deployment": f"({PRIMARY_SUFFIX})?-[a-z0-9]+-[a-z0-9]{{5}}",
    "Rollout": "-[a-z0-9]+-[a-z0-9]{5}",
    "StatefulSet": "-[0-9]+",
    "DaemonSet": f"({PRIMARY_SUFFIX})?-[a-z0-9]{{5}}",
    "Pod": "",
}
_WEBHOOK = (
    (
        "PoollintDatabaseOverBudget",
        "poollint_database_peak_connections > poollint_database_usable_connections",
        "5m",
        "{{ $labels.database }} can be asked for {{ $value }} connections, more than it has",
    ),
    (
        "PoollintAuditErrors",
        'poollint_audit_findings{severity="error"} > 0',
        "15m",
        "The cluster has {{ $value }} {{ $labels.rule }} errors; see poollint check --cluster",
    ),
    (
        "PoollintAdmittingUnchecked",
        'increase(poollint_decisions_total{outcome=~"unchecked|failed"}[10m]) > 0'
        ' or increase(poollint_errors_total{cause="late"}[10m]) > 0',
        "0m",
        "The webhook could not check some changes",
    ),
    (
        "PoollintCacheStale",
        "poollint_cache_age_seconds > 120",
        "5m",
        "The webhook has lost sight of the cluster",
    ),
    (
        "PoollintReloadFailed",
        "poollint_reload_failed > 0",
        "5m",
        "The webhook refused an edit to {{ $labels.file }}, and still uses the old one",
    ),
)


def parse_selector(text: str) -> str:
    if not (re.fullmatch(f"{MATCHER}(?:,{MATCHER})*", text) and re.search("{(name|pods)}", text)):
        raise ValueError('write label matchers that use {name} or {pods}, such as job="{name}"')
    return text


def rules_file(fleet: Fleet, selector: str | None, notes: Sequence[str]) -> str:
    groups = [
        {"name": printable(f"poollint {each.id} {each.kind}"), "rules": rules}
        for each in sorted(fleet.workloads, key=lambda each: each.id)
        if (rules := list(_pool_rules(each, _selector(each, selector))))
    ]
    groups.append({"name": "poollint servers", "rules": [*_server_rules(), *_shared_rules(fleet)]})
    groups.append({"name": "poollint webhook", "rules": [_rule(*each) for each in _WEBHOOK]})
    out = io.StringIO()
    comments = f"Written by poollint alerts for the environment {fleet.environment}.", *notes
    out.writelines(f"# {printable(comment)}\n" for comment in comments)
    # The library's own dumper takes several times as long to build the same events.
    emit = CEmitter(out, allow_unicode=True, width=1 << 16).emit
    opening = events.StreamStartEvent(), events.DocumentStartEvent(explicit=False)
    closing = events.DocumentEndEvent(explicit=False), events.StreamEndEvent()
    for event in (*opening, *_events({"groups": groups}), *closing):
        emit(event)
    return out.getvalue()


def _shared_rules(fleet: Fleet) -> Iterator[Rule]:
    """One cluster's Prometheus sees only its own pods, so the others count at their peaks."""
    load = Load(fleet)
    for database in fleet.shares:
        parts = cluster_parts(load, database)
        if not parts or database.usable.unknowns or load.demand(database).value >= UNLIMITED:
            continue
        asked = "\n+ ".join(_asked_now(load, term) for term in load.terms(database))
        peaks = ", ".join(f"{name} {figure(part)}" for name, part in parts.items())
        name, usable = _literal(database.name), database.usable.value
        summary = f"{name} can be asked for {{{{ $value }}}} of {usable:.0f} usable connections"
        summary += f"; in the files, the clusters' peaks are {_literal(peaks)}"
        expression = f"vector(0)\n+ {asked}\n> {usable:.0f}"
        yield _rule("SharedDatabaseOverBudget", expression, "5m", summary, database=name)


def _asked_now(load: Load, term: Term) -> str:
    workload = term.owner.workload if isinstance(term.owner, Client) else None
    if not workload or term.is_overhead or not (pods := load.pods(workload).value):
        return f"{term.connections.value:g}"
    running = f'kube_pod_status_phase{{phase="Running",{_selector(workload, None)}}}'
    return f"(sum(max by (pod) ({running})) or vector(0)) * {term.connections.value / pods:g}"


def _literal(text: str) -> str:
    """Labels and annotations are templates."""
    return printable(text).replace("{{", '{{ "{{" }}')


def _events(value: Any) -> Iterator[events.Event]:
    if isinstance(value, str):
        style = "|" if "\n" in value else None
        yield events.ScalarEvent(None, None, (True, True), value, style=style)
    elif isinstance(value, list):
        yield events.SequenceStartEvent(None, None, True)
        yield from (event for item in value for event in _events(item))
        yield events.SequenceEndEvent()
    else:
        yield events.MappingStartEvent(None, None, True)
        yield from (event for pair in value.items() for item in pair for event in _events(item))
        yield events.MappingEndEvent()


def _selector(workload: Workload, template: str | None) -> str:
    if template is None:
        # Manifests that name no namespace are given one when they are applied.
        is_placed = workload.namespace != "default" and HOLE not in workload.namespace
        template = ('namespace="{namespace}",' if is_placed else "") + 'pod=~"{pods}"'
    name, suffix = workload.name, _POD_SUFFIXES.get(workload.kind, "-.+")
    if len(name) + len("-0123456789-") > LONGEST_POD_PREFIX:
        name, suffix = name[:LONGEST_POD_PREFIX], ".*"
    pods = re.escape(name).replace(r"\-", "-").replace(HOLE, ".+") + suffix
    fields = {"namespace": workload.namespace, "name": workload.name, "pods": pods}
    return re.sub(
        r"\{(namespace|name|pods)\}",
        lambda field: json.dumps(fields[field[1]], ensure_ascii=False)[1:-1],
        template,
    )


def _pool_rules(workload: Workload, selector: str) -> Iterator[Rule]:
    pools = [each for each in workload.serving_pools if each.kind is PoolKind.POOLED]
    if not pools:
        return
    libraries = " ".join(pool.library for pool in pools)
    families = [e for e in POOLS if "unknown" in libraries or re.search(e.libraries, libraries)]
    queries = [_Queries(family, selector) for family in families]
    name = _literal(workload.id)

    def rule(alert: str, tests: list[str], lasting: str, summary: str) -> Rule:
        expression = "\nor ".join(dict.fromkeys(filter(None, tests)))
        return _rule(alert, expression, lasting, f"{name}: {summary}", workload=name)

    waiting = [each.waiting() for each in queries]
    yield rule(
        "PoolHasWaiters", waiting, "2m", "{{ $value }} requests are waiting for a connection"
    )
    busy = [each.busy(_size(pools)) for each in queries]
    yield rule(
        "PoolNearlyFull", busy, "5m", "{{ $value | humanizePercentage }} of a pool is in use"
    )
    slow = [each.slow_wait() for each in queries]
    yield rule("PoolWaitSlow", slow, "2m", f"the p99 wait for a connection is over {_SLOW_WAIT} ms")
    saturating = saturating_hold(workload)
    if saturating and saturating.value < UNLIMITED:
        holds = [each.long_hold(saturating.value * COMFORTABLE_USE) for each in queries]
        summary = (
            f"the mean hold is near the {duration(saturating.value)} that fills the pool at peak"
        )
    else:
        holds = [each.filling_hold() for each in queries]
        summary = "the mean hold is near the time that fills the pool at the present rate"
    yield rule("PoolHoldNearSaturation", holds, "5m", summary)
    if workload.kind in _POD_SUFFIXES and workload.scale.steady().value:
        absent = "\nand on() ".join(f"absent({each.used})" for each in queries)
        summary = "no pool metrics match, so its other alerts cannot fire"
        yield rule("PoolMetricsMissing", [absent], "1h", summary)


def _size(pools: list[Pool]) -> float | None:
    size = pools[0].max_size()
    is_certain = size.is_known and all(pool.max_size().value == size.value for pool in pools)
    return size.value if is_certain and 0 < size.value < UNLIMITED else None


class _Queries:
    """Each gives no query where the family lacks the metric."""

    def __init__(self, metrics: PoolMetrics, selector: str) -> None:
        self._metrics, self._selector = metrics, selector
        self._maximum = metrics.maximum and f"({series(metrics.maximum, selector)} > 0)"
        self.used = in_use(metrics, selector)
        if metrics.state:
            self.used = f"sum without({metrics.state}) ({self.used})"

    def waiting(self) -> str:
        if self._metrics.waiting:
            return f"{series(self._metrics.waiting, self._selector)} > 0"
        return f"{self._rate(self._metrics.waited)} * {self._metrics.wait_unit:g} >= 1"

    def busy(self, size: float | None) -> str:
        # Not every instrumentation reports its maximum.
        read = f"{self.used} * 0 + {size:.0f}" if size else ""
        sizes = " or ".join(filter(None, (self._maximum, read)))
        return sizes and f"{self.used} / ({sizes}) > {COMFORTABLE_USE}"

    def slow_wait(self) -> str:
        """Not all have buckets unless asked for them; the mean stands in."""
        metric, limit = self._metrics.wait_time, _SLOW_WAIT / 1000 / self._metrics.wait_unit
        p99 = f"histogram_quantile(0.99, {self._rate(f'{metric}_bucket')}) > {limit:g}"
        return metric and (
            p99 if self._metrics.state else f"{p99}\nor {self._mean(metric)} > {limit:g}"
        )

    def long_hold(self, milliseconds: float) -> str:
        metric, limit = self._metrics.hold_time, milliseconds / 1000 / self._metrics.hold_unit
        return metric and f"{self._mean(metric)} > {limit:g}"

    def filling_hold(self) -> str:
        """The time held per second is the rate times the mean hold."""
        metric, limit = self._metrics.hold_time, COMFORTABLE_USE / self._metrics.hold_unit
        return metric and f"{self._rate(f'{metric}_sum')} / {self._maximum} > {limit:g}"

    def _mean(self, metric: str) -> str:
        return f"{self._rate(f'{metric}_sum')} / {self._rate(f'{metric}_count')}"

    def _rate(self, metric: str) -> str:
        return f"rate({series(metric, self._selector)}[2m])"


def _server_rules() -> Iterator[Rule]:
    full = (
        f"sum by (instance) ({series(each.connections, each.connections_are)})"
        f" / max by (instance) ({series(each.limit, each.limit_is)}) > {COMFORTABLE_USE}"
        for each in SERVERS
        if each.limit
    )
    summary = (
        "{{ $labels.instance }} has {{ $value | humanizePercentage }} of its connections taken"
    )
    yield _rule("DatabaseNearlyFull", "\nor ".join(full), "5m", summary)
    waiting = "\nor ".join(f"{each.waiting} > 0" for each in SERVERS if each.waiting)
    summary = (
        "{{ $value }} clients are waiting at {{ $labels.instance }} for {{ $labels.database }}"
    )
    yield _rule("PoolerHasWaiters", waiting, "2m", summary)


def _rule(alert: str, expression: str, lasting: str, summary: str, **labels: str) -> Rule:
    return {
        "alert": alert,
        "expr": expression,
        "for": lasting,
        "labels": {"severity": "warning", **labels},
        "annotations": {"summary": summary},
    }
