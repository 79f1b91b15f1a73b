"""Asks Prometheus, and gives each series to the workload or database that it is about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from operator import add
from typing import NamedTuple

from poollint.capacity.measure.peaks import at_peak, latest
from poollint.capacity.measure.prometheus import Labels, Prometheus, Samples, Windows
from poollint.capacity.measure.queries import Queries, any_metric
from poollint.catalogue.metrics import LONGEST_POD_PREFIX, PRIMARY_SUFFIX
from poollint.errors import CannotRunError
from poollint.model.database import Database
from poollint.model.fleet import Fleet
from poollint.model.measured import Measured, MeasuredDatabase
from poollint.reports.summary import some

_LONGEST_STEP = 300
_FEWEST_WINDOWS = 12
_OF_SERVERS = "max_connections", "connections"
Answers = Mapping[str, Mapping[Labels, Samples]]  # by figure


class Survey(NamedTuple):
    measured: Measured
    strangers: list[str]  # what has metrics, and matches nothing in the files


def windows_before(end: float, seconds: float) -> Windows:
    step = max(1, min(_LONGEST_STEP, int(seconds) // _FEWEST_WINDOWS))
    last = int(end) // step * step
    return Windows(last - int(seconds) // step * step, last, step)


def survey(prometheus: Prometheus, fleet: Fleet, windows: Windows, matchers: str) -> Survey:
    selector = any_metric(matchers)
    present = prometheus.values_of("__name__", selector, windows)
    clusters = prometheus.values_of("cluster", selector, windows)
    # CloudNativePG's monitors use the same label for a database's name.
    databases = set(prometheus.values_of("cluster", '{__name__="cnpg_backends_total"}', windows))
    clusters = [each for each in clusters if each not in databases] or clusters[:1]
    if len(clusters) > 1 and not re.search(r"\bcluster\s*[=!]", matchers):
        raise CannotRunError(
            f"it holds several clusters ({some(clusters)}), whose figures would be added;"
            f" choose with --match 'cluster=\"{clusters[0]}\"'"
        )
    queries = Queries(present, matchers, windows.step).all()
    answers = prometheus.over(queries, windows)
    strangers: set[str] = set()
    workloads = _by_workload(fleet, answers, strangers)
    start, end = (datetime.fromtimestamp(each, UTC) for each in windows[:2])
    peaks = {name: at_peak(figures) for name, figures in workloads.items()}
    measured = Measured(start, end, peaks, _by_database(fleet, answers, strangers), queries)
    return Survey(measured, sorted(strangers))


def _by_workload(
    fleet: Fleet, answers: Answers, strangers: set[str]
) -> dict[str, dict[str, Samples]]:
    of_pools = {figure: each for figure, each in answers.items() if figure not in _OF_SERVERS}
    names = {labels: _name(labels) for answer in of_pools.values() for labels in answer}
    owners = _owners({each.id for each in fleet.workloads}, set(names.values()))
    found: dict[str, dict[str, Samples]] = defaultdict(lambda: defaultdict(dict))
    for figure, answer in of_pools.items():
        combine = max if figure == "pool_size" else add
        for labels, samples in answer.items():
            if (owner := owners.get(names[labels])) is None:
                strangers.add(names[labels].strip("/") or "series with no pod label")
            elif own := found[owner][figure]:
                own.update({at: combine(own.get(at, 0), value) for at, value in samples.items()})
            else:
                own.update(samples)
    return found


def _name(labels: Labels) -> str:
    return "/".join(dict(labels).get(key, "") for key in ("namespace", "workload"))


def _owners(workloads: set[str], seen: Iterable[str]) -> dict[str, str]:
    """The workload in the files for each one that Prometheus has seen, where there is just one."""
    owners, unplaced = {}, defaultdict(list)
    for full in seen:
        namespace, _, name = full.partition("/")
        names = [name, name.removesuffix(PRIMARY_SUFFIX)]
        found = [each for each in (f"{namespace}/{n}" for n in names) if each in workloads][:1]
        if not found and len(name) == LONGEST_POD_PREFIX:
            found = [w for w in workloads if full.startswith(f"{w}-") or w.startswith(full)]
        if len(found) == 1:
            owners[full] = found[0]
        # Manifests that name no namespace are given one when they are applied.
        elif owner := next((w for w in (f"default/{n}" for n in names) if w in workloads), None):
            unplaced[owner].append(full)
    placed = set(owners.values())
    for owner, candidates in unplaced.items():
        if owner not in placed and len({each.partition("/")[0] for each in candidates}) == 1:
            owners |= dict.fromkeys(candidates, owner)
    return owners


def _by_database(
    fleet: Fleet, answers: Answers, strangers: set[str]
) -> dict[str, MeasuredDatabase]:
    figures = [
        (f, dict(labels), s) for f in _OF_SERVERS for labels, s in answers.get(f, {}).items()
    ]
    # Some of one exporter's series name their server, and others do not.
    servers = defaultdict(set)
    for _, labels, _ in figures:
        if "server" in labels:
            servers[labels.get("instance")].add(labels["server"])
    found: dict[str, dict[str, Samples]] = defaultdict(lambda: defaultdict(dict))
    for figure, labels, samples in figures:
        if len(named := servers[labels.get("instance")]) == 1:
            labels["server"] = min(named)
        matching = [each for each in fleet.databases if _is_about(each, labels)]
        if len(matching) == 1:
            own = found[matching[0].name][figure]
            own.update({at: max(own.get(at, 0), value) for at, value in samples.items()})
        else:
            known_by = (labels.get(key) for key in ("server", "host", "pod", "instance"))
            strangers.update(list(filter(None, known_by))[:1])
    return {
        name: MeasuredDatabase(
            latest(own["max_connections"]), max(own["connections"].values(), default=None)
        )
        for name, own in found.items()
    }


def _is_about(database: Database, labels: Mapping[str, str]) -> bool:
    namespace, pod = labels.get("namespace", ""), labels.get("pod", "")
    is_beside = database.namespace in (namespace, "default")
    name = re.escape(database.name.rpartition("/")[2])
    if is_beside and re.fullmatch(rf"{name}-(?:\d+|\w{{6,10}}-\w{{5}})", pod):
        return True
    # An exporter that probes many servers gives the one that it probed as the instance.
    address = labels.get("server") or labels.get("host") or labels.get("instance", "")
    host = re.sub(r":\d+$", "", address).lower()
    service, _, rest = host.partition(".")
    within = rest.partition(".")[0] == database.namespace if rest else is_beside
    return (
        host in database.hosts
        or (within and service in database.services)
        or any(fnmatchcase(host, pattern) for pattern in database.host_patterns)
    )
