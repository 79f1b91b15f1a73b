"""Apply what is declared about a workload. A declaration never lowers a value that was read."""

from dataclasses import fields, replace

from poollint.model.config import ANNOTATION_PREFIX, DeclaredWorkload
from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import Keys
from poollint.model.pool import Address, Pool, PoolKind
from poollint.model.quantity import UNLIMITED, Quantity, total, unknown
from poollint.model.text import Gap, Text
from poollint.model.units import count
from poollint.model.workload import ORDINARY, Traffic, TrafficClass, Workload
from poollint.readers.containers.container import Container
from poollint.readers.context import Context
from poollint.readers.declarations.sums import evaluate
from poollint.sources.objects import KubeObject, mapping

_FOR_THE_WEBHOOK = f"{ANNOTATION_PREFIX}override"


def declarations_for(
    obj: KubeObject, holder: KubeObject, template: Keys, context: Context, problems: list[Problem]
) -> list[DeclaredWorkload]:
    """Strongest first: poollint.yaml, the workload's annotations, its pod template's."""
    declared = context.config.workloads.get(obj.id)
    found = [declared] if declared and not _is_namesake_job(obj, context) else []
    places = [(obj, ("metadata", "annotations")), (holder, (*template, "metadata", "annotations"))]
    for owner, keys in places if template else places[:1]:
        annotations = mapping(owner.body, *keys)
        ours = annotations and {
            key: value
            for key, value in annotations.items()
            if key.startswith(ANNOTATION_PREFIX) and not key.startswith(_FOR_THE_WEBHOOK)
        }
        if ours:
            from poollint.readers.declarations.annotations import read_annotations

            found.append(read_annotations(ours, owner.origin.child(*keys), problems))
    return found


def _is_namesake_job(obj: KubeObject, context: Context) -> bool:
    """A name that a service shares with its Job means the service."""
    return obj.kind.endswith("Job") and any(
        context.objects.get(("apps", kind), obj.namespace, obj.name)
        for kind in ("Deployment", "StatefulSet", "DaemonSet")
    )


def apply_declarations(
    workload: Workload, found: list[DeclaredWorkload], container: Container, problems: list[Problem]
) -> None:
    declared = replace(found[0])
    for name in (field.name for field in fields(declared)):
        setattr(declared, name, next(filter(None, (getattr(each, name) for each in found)), None))
    workload.traffic = _traffic(declared, problems)
    workload.database = declared.database.value if declared.database else ""
    if declared.pool_size or declared.database:
        _ensure_pool(workload, declared, container)
    if declared.pool_size:
        _size_pools(workload, declared.pool_size, container, problems)
    if declared.processes:
        first, rest = evaluate(declared.processes, container.env)
        processes = first + rest if rest else first
        for pool in _declared_pools(workload):
            if _prevails(processes, pool.processes, declared.processes.name, workload, problems):
                pool.processes = processes
    if pods := declared.max_pods:
        scale, read = workload.scale, workload.scale.steady()
        # A scaler out of sight may raise a count that was read, so a higher one is no conflict.
        if pods.value >= read.at_least or _prevails(pods, read, pods.name, workload, problems):
            scale.ceilings = [each for each in scale.ceilings if each.is_known] + [pods]
            scale.no_ceiling = ""
            if workload.kind == "Service":
                # Knative's revisions share the traffic, so that both are full was only a guess.
                scale.surge = None
            if scale.twin and scale.twin.steady().unknowns:
                scale.twin = replace(scale.twin, ceilings=[pods])


def _traffic(declared: DeclaredWorkload, problems: list[Problem]) -> Traffic:
    classes, rate, hold = declared.traffic or (), declared.peak_rps, declared.hold_time
    if rate and hold:
        classes = (TrafficClass(ORDINARY, rate, hold), *classes)
    elif rate:
        message = f"{rate.name} does nothing without a hold time"
        remedy = Remedy("declare hold_time too: how long a request keeps its connection")
        problems.append(Problem(Trouble.IGNORED, message, rate.origin, remedy, rate.name))
    quickest = min((each.hold_time for each in classes), key=lambda time: time.value, default=None)
    return Traffic(classes, hold or quickest, declared.request_budget)


def _declared_pools(workload: Workload) -> list[Pool]:
    """Those that a declaration is about."""
    return [pool for pool in workload.serving_pools if not pool.tentative]


def _ensure_pool(workload: Workload, declared: DeclaredWorkload, container: Container) -> None:
    """Declaring a pool size or a database says that there is a pool, seen or not."""
    if _declared_pools(workload):
        return
    tentative = [pool.address for pool in workload.pools if pool.tentative and pool.address.host]
    if len(tentative) == 1 and not declared.database:
        address = tentative[0]
    else:
        gap = next(iter(container.env.unseen), Gap("no variable names its host"))
        address = Address(engine="", gap=gap, secrets=container.env.secrets)
    pool = Pool("unknown", declared.origin, address, unknown("its pool size is not in sight"))
    workload.pools = [pool, *(each for each in workload.pools if not each.tentative)]


def _size_pools(
    workload: Workload, text: Text, container: Container, problems: list[Problem]
) -> None:
    size, overflow = evaluate(text, container.env)
    declared = size + overflow if overflow else size
    pools = _declared_pools(workload)
    read = total(pool.per_process() for pool in pools)
    if read.is_known and declared.value > read.value:  # it may count a pool that is out of sight
        read = read.assuming("".join(pool.no_more for pool in pools), read.at_least)
    prevails = _prevails(declared, read, text.name, workload, problems)
    for pool in pools if declared.value >= read.at_least else ():
        pool.no_more = pool.fills_if = ""
    if not prevails:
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
            if pool.threads and not (pool.threads.is_known or pool.threads_are_a_floor):
                pool.threads = None


def _prevails(
    declared: Quantity, read: Quantity, name: str, workload: Workload, problems: list[Problem]
) -> bool:
    """Whether a declared figure replaces the one that was read. A disagreement is reported."""
    too_low = declared.value < read.at_least
    # An annotation is there to add what only the source shows, such as a second pool.
    may_add = name.startswith(ANNOTATION_PREFIX) and not workload.source
    too_high = read.is_known and declared.value > read.value and not may_add
    if not declared.unknowns and (too_low or too_high):
        proven = count(read.at_least) if read.is_known else f"at least {count(read.at_least)}"
        message = f"{name} declares {count(declared.value)}, but {proven} was read"
        cure = "bound the pool itself" if read.value == UNLIMITED else "correct or remove it"
        problem = Problem(Trouble.STALE, message, declared.origin, Remedy(cure), name)
        problems += [problem] if problem not in problems else []
    return not too_low and (declared.value > read.value or not read.is_known)
