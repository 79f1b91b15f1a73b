"""How many pods a workload can run: its replicas, whatever scales it, and a rollout's surge."""

import re
from collections.abc import Iterator
from dataclasses import replace

from poollint.model.finding import Problem
from poollint.model.origin import Keys, default_of
from poollint.model.quantity import ZERO, Quantity, Setting, known, unknown
from poollint.model.workload import Scale, Surge
from poollint.readers.context import Context, Kind
from poollint.readers.kubernetes.fields import (
    KUBERNETES,
    PLACEHOLDER,
    count_at,
    refused,
    report_misspelling,
    whole,
)
from poollint.readers.kubernetes.known_fields import doubt_about
from poollint.sources.objects import KubeObject, Reference, dig, mapping

DEFAULT_SURGE = Surge(25, percent=True, origin=KUBERNETES)
_KEDA, _KEDA_MAX_REPLICAS = default_of("KEDA"), 100


def target_of(obj: KubeObject, field: str) -> Reference:
    """Kubernetes matches a target loosely: the kind in any case, and not the version."""
    target = mapping(obj.body, "spec", field)
    group = str(target.get("apiVersion") or "apps/v1").rpartition("/")[0]
    kind = str(target.get("kind") or "Deployment").lower()
    return "scales", obj.namespace, group, kind, str(target.get("name"))


def scales(obj: KubeObject) -> Reference:
    """The reference by which a scaler names this object."""
    return "scales", obj.namespace, obj.type[0], obj.kind.lower(), obj.name


def deployment_scale(
    obj: KubeObject,
    context: Context,
    replicas: Quantity,
    strategy_keys: Keys,
    problems: list[Problem],
) -> Scale:
    """The scale of a Deployment, or of a resource that an operator turns into one."""
    scale = autoscaled(obj, context, replicas, problems)
    strategy = mapping(obj.body, *strategy_keys) if strategy_keys else {}
    keys = (*strategy_keys, "rollingUpdate")
    if (type := strategy.get("type")) not in (None, "RollingUpdate", "Recreate"):
        if not PLACEHOLDER.search(str(type)):
            origin = obj.origin.child(*strategy_keys, "type")
            cure = "write RollingUpdate or Recreate"
            problems.append(refused(obj, origin, "type", "is not a strategy", cure))
        scale.surge = DEFAULT_SURGE._replace(assumed=f"{obj.id} has a rolling update")
    elif type == "Recreate":
        if strategy.get("rollingUpdate") is not None:
            origin, fault = obj.origin.child(*keys), "is not allowed with Recreate"
            problems.append(refused(obj, origin, "rollingUpdate", fault, "remove rollingUpdate"))
    else:
        scale.surge = surge_at(obj, (*keys, "maxSurge"), DEFAULT_SURGE, problems)
        scale.drains = True
        if not scale.surge.amount and dig(strategy, "rollingUpdate", "maxUnavailable") in (0, "0%"):
            fault, cure = "and maxUnavailable are both 0", "set one of them to 1"
            problems.append(refused(obj, scale.surge.origin, "maxSurge", fault, cure))
    for canary in context.objects.referring(scales(obj)):
        if canary.kind == "Canary":
            twin = scale.twin = _flagger_primary(canary, scale, problems)
            twin.ceilings = [each.assuming(doubt_about(canary)) for each in twin.ceilings]
    return scale


def autoscaled(
    obj: KubeObject, context: Context, replicas: Quantity, problems: list[Problem]
) -> Scale:
    ceilings = [replicas]
    for scaler in context.objects.referring(scales(obj)):
        if scaler.kind == "HorizontalPodAutoscaler":
            ceilings.append(_ceiling(scaler, "minReplicas", "maxReplicas", None, problems))
        elif scaler.kind == "ScaledObject":
            ceilings += [keda_ceiling(scaler, problems), *_paused_at(scaler)]
        elif dig(scaler.body, "spec", "workloadRef", "scaleDown") in ("onsuccess", "progressively"):
            return Scale([ZERO])  # a Rollout has taken its pods over
    return Scale(ceilings)


def keda_ceiling(scaler: KubeObject, problems: list[Problem]) -> Quantity:
    return _ceiling(scaler, "minReplicaCount", "maxReplicaCount", _KEDA_MAX_REPLICAS, problems)


def _paused_at(scaler: KubeObject) -> Iterator[Quantity]:
    keys = "metadata", "annotations", "autoscaling.keda.sh/paused-replicas"
    if re.fullmatch("[0-9]{1,9}", pods := str(dig(scaler.body, *keys))):
        yield known(int(pods), scaler.origin.child(*keys), Setting(keys[-1]))


def _ceiling(
    scaler: KubeObject, low: str, high: str, default: int | None, problems: list[Problem]
) -> Quantity:
    floor = whole(dig(scaler.body, "spec", low)) or 1
    ceiling = count_at(scaler, ("spec", high), default, problems, floor, _KEDA)
    if not ceiling.unknowns and ceiling.value < floor and default is None:
        cure = f"raise {high} or lower {low}"
        problems.append(refused(scaler, ceiling.origin, high, f"is below {low}", cure))
    return ceiling.assuming(doubt_about(scaler))


def _flagger_primary(canary: KubeObject, target: Scale, problems: list[Problem]) -> Scale:
    keys = "spec", "autoscalerRef", "primaryScalerReplicas", "maxReplicas"
    if dig(canary.body, *keys) is not None:
        return replace(target, ceilings=[count_at(canary, keys, None, problems)])
    if target.steady().at_most:
        return replace(target)
    why = "Flagger has parked it, and its primary's replicas are not in sight"
    return replace(target, ceilings=[unknown(why, canary.origin.child("metadata", "name"))])


def surge_at(obj: KubeObject, keys: Keys, default: Surge, problems: list[Problem]) -> Surge:
    value, origin = dig(obj.body, *keys), obj.origin.child(*keys)
    if (pods := whole(value)) is not None:
        return Surge(pods, False, origin)
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}%", value):
        return Surge(int(value[:-1]), True, origin)
    if value is None:
        if not report_misspelling(obj, keys, problems):
            return default
    elif not PLACEHOLDER.search(str(value)):
        fault, cure = "is neither a number nor a whole percentage", "write it as 2 or as 25%"
        problems.append(refused(obj, origin, "maxSurge", fault, cure))
        if re.fullmatch("[0-9]{1,9}", str(value)):
            return Surge(int(value), False, origin, f"maxSurge of {obj.id} is corrected")
    return default._replace(origin=origin, assumed=f"maxSurge of {obj.id} is the default")


def nodes_of(obj: KubeObject) -> Quantity:
    keys = "status", "desiredNumberScheduled"
    if nodes := whole(dig(obj.body, *keys)):
        return known(nodes, obj.origin.child(*keys))
    return unknown("a DaemonSet runs one pod on each node", obj.origin.child("metadata", "name"))


def _target(obj: KubeObject) -> Iterator[Reference]:
    yield target_of(obj, "targetRef" if obj.kind == "Canary" else "scaleTargetRef")


KINDS = (
    Kind("autoscaling", "v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", None, _target),
    Kind("keda.sh", "v1alpha1", "ScaledObject", "scaledobjects", None, _target),
    Kind("flagger.app", "v1beta1", "Canary", "canaries", None, _target),
)
