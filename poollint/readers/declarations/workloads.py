"""Apply what is declared about a workload. A declaration never lowers a value that was read."""

from __future__ import annotations

from dataclasses import fields, replace

from poollint.model.config import ANNOTATION_PREFIX, Config, DeclaredWorkload
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import Keys
from poollint.model.pool import Address, Pool, PoolKind
from poollint.model.quantity import UNLIMITED, Quantity, total, unknown
from poollint.model.text import Gap, Text
from poollint.model.units import count
from poollint.model.workload import Traffic, TrafficClass, Workload
from poollint.readers.container import Container
from poollint.readers.declarations.sums import evaluate
from poollint.sources.objects import KubeObject, mapping

_FOR_THE_WEBHOOK = f"{ANNOTATION_PREFIX}override"


def declarations_for(
    obj: KubeObject, holder: KubeObject, template: Keys, config: Config, problems: list[Problem]
) -> list[DeclaredWorkload]:
    """Strongest first: poollint.yaml, the workload's annotations, its pod template's."""
    found = [config.workloads[obj.id]] if config.workloads and obj.id in config.workloads else []
    places = [(obj, ("metadata", "annotations")), (holder, (*template, "metadata", "annotations"))]
    for owner, keys in places if template else places[:1]:
        ours = {
            key: value
            for key, value in mapping(owner.body, *keys).items()
            if key.startswith(ANNOTATION_PREFIX) and not key.startswith(_FOR_THE_WEBHOOK)
        }
        if ours:
            from poollint.readers.declarations.annotations import read_annotations

            found.append(read_annotations(ours, owner.origin.child(*keys), problems))
    return found


def apply_declarations(
    workload: Workload, found: list[DeclaredWorkload], container: Container, problems: list[Problem]
) -> None:
    declared = replace(found[0])
    for weaker in found[1:]:
        for field in fields(declared):
            setattr(
                declared, field.name, getattr(declared, field.name) or getattr(weaker, field.name)
            )
    workload.traffic = _traffic(declared, problems)
    workload.database = declared.database.value if declared.database else ""
    if declared.pool_size or declared.database:
        _ensure_pool(workload, declared, container)
    if declared.pool_size:
        _size_pools(workload, declared.pool_size, container, problems)
    if declared.processes:
        processes = total(filter(None, terms := evaluate(declared.processes, container.env)))
        for pool in _serving(workload):
            if _prevails(processes, pool.processes, declared.processes.name, problems):
                pool.processes = processes if terms[1] else terms[0]
    if pods := declared.max_pods:
        scale = workload.scale
        # A scaler out of sight may raise a count that was read, so a higher one is no conflict.
        if pods.value >= scale.steady().at_least or _prevails(
            pods, scale.steady(), pods.name, problems
        ):
            scale.ceilings = [each for each in scale.ceilings if each.is_known] + [pods]
            scale.no_ceiling = ""


def _traffic(declared: DeclaredWorkload, problems: list[Problem]) -> Traffic:
    classes, rate, hold = declared.traffic, declared.peak_rps, declared.hold_time
    if rate and hold:
        classes = (TrafficClass("requests", rate, hold), *classes)
    elif rate:
        message = f"{rate.name} does nothing without a hold time"
        remedy = Remedy("declare hold_time too: how long a request keeps its connection")
        problems.append(Problem(Trouble.IGNORED, message, rate.origin, remedy, rate.name))
    quickest = min((each.hold_time for each in classes), key=lambda time: time.value, default=None)
    return Traffic(classes, hold or quickest, declared.request_budget)


def _serving(workload: Workload) -> list[Pool]:
    return [
        pool
        for pool in workload.pools
        if pool.kind is not PoolKind.MIGRATION and not pool.tentative
    ]


def _ensure_pool(workload: Workload, declared: DeclaredWorkload, container: Container) -> None:
    """Declaring a pool size or a database says that there is a pool, seen or not."""
    if _serving(workload):
        return
    gap = container.env.unseen[0] if container.env.unseen else Gap("no variable names its host")
    hinted = [pool for pool in workload.pools if pool.tentative]
    address = (
        hinted[0].address
        if len(hinted) == 1 and not declared.database
        else Address(engine="", gap=gap)
    )
    pool = Pool("unknown", declared.origin, address, unknown("its pool size is not in sight"))
    workload.pools = [each for each in workload.pools if not each.tentative] + [pool]


def _size_pools(
    workload: Workload, text: Text, container: Container, problems: list[Problem]
) -> None:
    size, overflow = evaluate(text, container.env)
    declared = size + overflow if overflow else size
    pools = _serving(workload)
    if not _prevails(declared, total(pool.per_process() for pool in pools), text.name, problems):
        return
    # The figure is for all of a process's pools, so each server gets it once.
    first = {pool.address.host: pool for pool in reversed(pools)}
    doubt = "each of its databases gets the whole declared pool size" if len(first) > 1 else ""
    for pool in pools:
        if first[pool.address.host] is not pool:
            pool.shadowed = True
        elif not (doubt and pool.per_process().is_known):
            pool.size, pool.overflow = size.assuming(doubt), overflow and overflow.assuming(doubt)
            pool.kind = PoolKind.POOLED
            if pool.threads and not pool.threads.is_known:
                pool.threads = None


def _prevails(declared: Quantity, read: Quantity, name: str, problems: list[Problem]) -> bool:
    """Whether a declared figure replaces the one that was read. A disagreement is reported."""
    too_low = declared.value < read.at_least
    if not declared.unknowns and (too_low or (read.is_known and declared.value != read.value)):
        proven = count(read.at_least) if read.is_known else f"at least {count(read.at_least)}"
        message = f"{name} declares {count(declared.value)}, but {proven} was read"
        cure = "bound the pool itself" if read.value == UNLIMITED else "correct or remove it"
        problem = Problem(Trouble.STALE, message, declared.origin, Remedy(cure), name)
        problems += [problem] if problem not in problems else []
    return not too_low and (declared.value > read.value or not read.is_known)
