"""Pods that run with an earlier, larger pool than their workload's template has.

A workload's own term counts every pod at the template's size. What old pods hold beyond that is a
term of its own, so that it passes through poolers and proxies as any client does.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from poollint.model.fleet import Client, Fleet
from poollint.model.pool import Address, Pool, PoolKind
from poollint.model.quantity import ONE, UNLIMITED, ZERO, Quantity, known, total
from poollint.model.units import count, plural
from poollint.model.workload import Scale, Workload

OLD_PODS = "old pods"  # the kind of such a term
_SUFFIX = f" ({OLD_PODS})"
HELD = "its running pods keep a ConfigMap's earlier size until they restart"
Target = tuple[str, str, str]  # the names of a pooler, its entry and a database


def surplus(
    workload: Workload, address: Address, pods: Quantity, old: Quantity, new: Quantity
) -> Workload | None:
    """The term for `pods` that each hold `old` connections, where the template has `new`."""
    each, scale = old.value - new.value, workload.scale
    if not 0 < each < UNLIMITED or not pods.value:
        return None
    proven = 0.0
    if old.at_least > new.at_most:
        # Pods that only an autoscaler could add are counted already, and are not proven to run.
        spare = scale.peak().value - replace(scale, ceilings=scale.ceilings[:1]).peak().value
        proven = pods.at_least * (old.at_least - new.at_most) - spare * new.at_most
    pods = replace(pods, setting=None)
    if proven < pods.value * each:
        doubts = (*pods.assumptions, *old.assumptions, *new.assumptions, *new.unknowns)
        why = doubts[0] if doubts else _autoscaled(workload)
        pods = Quantity(pods.value, max(0, proven) // each, pods.value, pods.origin, None, (why,))
    size = known(each, new.origin)
    pool = Pool("unknown", workload.origin, address, size, kind=PoolKind.TALLY, pre_ping=None)
    name, origin = workload.name + _SUFFIX, workload.origin
    term = Workload(OLD_PODS, workload.namespace, name, origin, Scale([pods]), [pool])
    term.database = workload.database
    return term


def scaled_to(workload: Workload, share: float = 1) -> Quantity:
    """This share of its replicas, and of what its autoscaler may add."""
    fixed, most = workload.scale.ceilings[0], workload.scale.steady()
    pods = known(round(most.value * share, 0), most.origin)
    doubt = _autoscaled(workload) if fixed.at_least < most.value else ""
    return pods.assuming(doubt, round(fixed.at_least * share, 0), pods.value)


def _autoscaled(workload: Workload) -> str:
    return f"the autoscaler of {workload.id} adds pods before its old ones are replaced"


def surpluses(workload: Workload, old: Workload, pods: Quantity) -> Iterator[Workload]:
    """The terms for `pods` that run as `old` does, before anything is linked."""
    now = _per_pod(workload)
    for host, (address, each) in _per_pod(old).items():
        doubt = "" if host in now else f"the old pods of {workload.id} use another server"
        new = now[host][1] if host in now else ZERO
        if term := surplus(workload, address, pods.assuming(doubt), each, new):
            yield term


def _per_pod(workload: Workload) -> dict[Hashable, tuple[Address, Quantity]]:
    found: dict[Hashable, tuple[Address, Quantity]] = {}
    for pool in workload.serving_pools:
        key = pool.address.host, pool.address.usual_port
        address, others = found.get(key, (pool.address, None))
        each = Client(workload, pool).connections(ONE)
        found[key] = address, each + others if others else each
    return found


def stored_sizes(workload: Workload) -> dict[Hashable, float]:
    """Those in a ConfigMap or Secret, which a new pod reads whatever its template is."""
    return {
        (each.origin.document.label, each.origin.keys, each.name): each.value
        for pool in workload.pools
        for each in (*pool.sizes, pool.processes)
        if each.origin.document and each.origin.keys[:1] in (("data",), ("stringData",))
    }


def is_edited_in_place(was: Mapping[Hashable, float], now: Mapping[Hashable, float]) -> bool:
    return any(now.get(place, size) < size for place, size in was.items())


class Running(NamedTuple):
    """What a workload runs before a change. Plain data, since it passes between processes."""

    replicas: float
    most: float  # with its autoscaler
    per_pod: dict[Target, tuple[float, float]]  # the figure, and what is proven
    peak: dict[Target, tuple[float, float]]  # the same, with any old pods
    stored: dict[Hashable, float]


def running(fleet: Fleet) -> dict[tuple[str, str], Running]:
    """By kind and id."""
    found = {}
    for workload, (own, old) in _clients(fleet).items():
        scale, pods = workload.scale, workload.scale.peak()
        each = _sums((client, ONE) for client in own)
        peak = _sums([*((client, pods) for client in own), *map(_with_pods, old)])
        figures = scale.ceilings[0].at_least, scale.steady().value
        found[workload.kind, workload.id] = Running(*figures, each, peak, stored_sizes(workload))
    return found


class Stages(NamedTuple):
    settled: Fleet  # once the changed workloads have rolled out
    rolling: Fleet  # until then
    causes: list[str]  # for each workload that then holds more than it did before the change
    steps: list[str]


def stages(before: Mapping[tuple[str, str], Running], fleet: Fleet) -> Stages:
    """Old pods that hold no more than they did are let off: they only hand capacity over."""
    after, gone, added = running(fleet), set(), []
    causes, steps = list[str](), list[str]()
    for workload, (own, old) in _clients(fleet).items():
        was, now = before.get((workload.kind, workload.id)), after[workload.kind, workload.id]
        if was == now or not (was or old):
            continue
        gone.update(old)
        template = _sums((client, workload.scale.peak()) for client in own)
        # What the cluster shows and what the change implies are the same pods.
        options = (old, list(_implied(workload, own, was, now, fleet)) if was else [])
        terms = max(options, key=lambda each: _weight(_sums(map(_with_pods, each)).values()))
        for target, extra in _sums(map(_with_pods, terms)).items():
            held = _weight([extra, template.get(target, (0, 0))])
            earlier = _weight([was.peak.get(target, (0, 0))] if was else [])
            if held[0] > earlier[0] or held[1] > earlier[1]:
                mine = [client for client in terms if _target(client) == target]
                added += mine
                causes += (_cause(client, now.per_pod.get(target, (0, 0))[0]) for client in mine)
                steps += [_steps(workload, was, now)] if was else []
    settled = _with_clients(fleet, gone, []) if gone else fleet
    return Stages(settled, _with_clients(fleet, gone, added) if added else settled, causes, steps)


def _implied(
    workload: Workload, own: list[Client], was: Running, now: Running, fleet: Fleet
) -> Iterator[Client]:
    if not was.most or (workload.kind != "StatefulSet" and not workload.scale.surge):
        return
    kept = known(min(was.most, now.most), workload.origin)
    if is_edited_in_place(was.stored, now.stored):
        pods = kept.assuming(HELD)
    elif workload.kind in ("Deployment", "Rollout"):
        pods = scaled_to(workload)  # the controller scales the old ReplicaSet first
    else:
        doubt = "" if was.replicas >= kept.value else _autoscaled(workload)
        pods = kept.assuming(doubt, was.replicas)
    for target, (value, proven) in was.per_pod.items():
        same = [client for client in own if _target(client) == target]
        way = same[0] if same else next(_ways_to(target, own[0], fleet), None)
        old = known(value).assuming("" if value == proven else "its old size is right", proven)
        new = total(client.connections(ONE) for client in same)
        if way and (term := surplus(workload, way.pool.address, pods, old, new)):
            yield replace(way, workload=term, pool=term.pools[0], followed_by=(), cutoffs=())


def _ways_to(target: Target, like: Client, fleet: Fleet) -> Iterator[Client]:
    """To a server that the workload is leaving."""
    for pooler in fleet.poolers:
        if pooler.name == target[0] and (entry := pooler.entries.get(target[1])):
            server = fleet.backends.get((pooler, entry.name))
            yield Client(None, like.pool, server, pooler, entry)
    for database in fleet.databases:
        if target == ("", "", database.name):
            yield Client(None, like.pool, database)


def _cause(term: Client, new: float) -> str:
    pods, each = _with_pods(term)[1].value, term.pool.size.value + new
    name = term.subject.removesuffix(_SUFFIX)
    return f"{name} runs {plural(pods, 'old pod')} × {count(each)} = {count(pods * each)}"


def _steps(workload: Workload, was: Running, now: Running) -> str:
    first, then = (was.replicas, now.replicas) if was.most == now.most else (was.most, now.most)
    return (
        f"in {workload.id}, take two steps: first roll out the new pool with at most"
        f" {plural(first, 'pod')}, and when no old pod is left, go to {count(then)}"
    )


def _clients(fleet: Fleet) -> dict[Workload, tuple[list[Client], list[Client]]]:
    """Each workload's own clients, and those of its old pods."""
    own: dict[Workload, list[Client]] = defaultdict(list)
    old: dict[Hashable, list[Client]] = defaultdict(list)
    for client in fleet.clients:
        if client.workload and client.workload.kind == OLD_PODS:
            old[client.workload.origin].append(client)
        elif client.workload and client.pool.is_serving:
            own[client.workload].append(client)
    return {each: (mine, old.get(each.origin, []) if old else []) for each, mine in own.items()}


def _with_pods(client: Client) -> tuple[Client, Quantity]:
    assert client.workload
    return client, client.workload.scale.peak()


def _target(client: Client) -> Target:
    pooler, entry, server = client.pooler, client.entry, client.database
    return pooler.name if pooler else "", entry.name if entry else "", server.name if server else ""


def _sums(terms: Iterable[tuple[Client, Quantity]]) -> dict[Target, tuple[float, float]]:
    sums: dict[Target, tuple[float, float]] = {}
    for client, pods in terms:
        held, (value, proven) = client.connections(pods), sums.get(_target(client), (0, 0))
        sums[_target(client)] = value + held.value, proven + held.at_least
    return sums


def _weight(figures: Iterable[tuple[float, float]]) -> tuple[float, float]:
    """What is proven first."""
    pairs = list(figures)
    return sum(proven for _, proven in pairs), sum(value for value, _ in pairs)


def _with_clients(fleet: Fleet, gone: set[Client], added: list[Client]) -> Fleet:
    def edited(clients: list[Client], holder: object = None) -> list[Client]:
        new = (each for each in added if holder is None or holder in (each.pooler, each.database))
        return [*(each for each in clients if each not in gone), *new]

    return replace(
        fleet,
        clients=edited(fleet.clients),
        databases={each: edited(its, each) for each, its in fleet.databases.items()},
        poolers={each: edited(its, each) for each, its in fleet.poolers.items()},
    )
