"""The kinds that run pods: where each keeps its pod template, and how it scales."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from poollint.model.finding import Problem
from poollint.model.origin import Keys
from poollint.model.quantity import ONE, Setting, known, unknown
from poollint.model.workload import Scale, Surge
from poollint.readers.context import Context, Kind
from poollint.readers.kubernetes.fields import KUBERNETES, count_at, not_checked, whole
from poollint.readers.kubernetes.pods import ScaleReader, read_pods
from poollint.readers.kubernetes.scale import (
    DEFAULT_SURGE,
    autoscaled,
    deployment_scale,
    keda_ceiling,
    nodes_of,
    surge_at,
    target_of,
)
from poollint.readers.reading import Reading
from poollint.sources.objects import KubeObject, Reference, dig, items, mapping

_REPLICAS = "spec", "replicas"
_TEMPLATE = "spec", "template"
_JOB = "spec", "jobTemplate", "spec"


def _deployment(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    replicas = count_at(obj, _REPLICAS, 1, problems)
    return deployment_scale(obj, context, replicas, ("spec", "strategy"), problems)


def _without_surge(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    return autoscaled(obj, context, count_at(obj, _REPLICAS, 1, problems), problems)


def _daemon_set(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    keys = "spec", "updateStrategy", "rollingUpdate", "maxSurge"
    surge = surge_at(obj, keys, Surge(0, origin=KUBERNETES), problems)
    return Scale([nodes_of(obj)], surge if surge.amount else None, drains=bool(surge.amount))


def _job(
    obj: KubeObject, context: Context, problems: list[Problem], spec: Keys = ("spec",)
) -> Scale:
    pods = count_at(obj, (*spec, "parallelism"), 1, problems)
    if dig(obj.body, *spec, "completions") is not None:
        completions = count_at(obj, (*spec, "completions"), None, problems)
        if completions.unknowns:
            pods = pods.assuming(f"{obj.id} has as many completions as its parallelism", at_least=1)
        elif completions.value < pods.value:
            pods = completions
    return Scale([pods])


def _cron_job(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    scale = _job(obj, context, problems, _JOB)
    if dig(obj.body, "spec", "concurrencyPolicy") not in ("Forbid", "Replace"):
        scale.no_ceiling = "its runs may overlap, and one is counted"
    return scale


def _scaled_job(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    each = _job(obj, context, problems, ("spec", "jobTargetRef")).steady()
    if each.unknowns:
        return Scale([each])
    return Scale([keda_ceiling(obj, problems)], pods_each=int(each.value) or 1)


def _rollout(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    scale = autoscaled(obj, context, count_at(obj, _REPLICAS, 1, problems), problems)
    strategy, keys = mapping(obj.body, "spec", "strategy"), ("spec", "strategy", "canary")
    scale.drains = True
    if "blueGreen" in strategy:
        scale.surge = Surge(100, True, obj.origin.child("spec", "strategy", "blueGreen"))
    elif dig(strategy, "canary", "trafficRouting") is None:
        scale.surge = surge_at(obj, (*keys, "maxSurge"), DEFAULT_SURGE, problems)
    else:
        # The stable set stays whole while the canary grows to match it, or to a size of its own.
        sizes = [
            count_at(obj, (*keys, "steps", position, "setCanaryScale", "replicas"), 0, problems)
            for position, _ in items(obj.body, *keys, "steps")
        ]
        if any(size.value > scale.steady().value for size in sizes):
            scale.twin, scale.drains = Scale(scale.ceilings + sizes), False
        else:
            scale.surge = Surge(100, True, obj.origin.child(*keys, "trafficRouting"))
    return scale


def _knative_service(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    keys = (*_TEMPLATE, "metadata", "annotations")
    for name in ("autoscaling.knative.dev/max-scale", "autoscaling.knative.dev/maxScale"):
        limit = str(dig(obj.body, *keys, name))
        if limit.isascii() and limit.isdigit() and (pods := whole(int(limit[:12]))):
            origin = obj.origin.child(*keys, name)
            both = Surge(100, True, origin, f"two revisions of {obj.id} are full during a release")
            return Scale([known(pods, origin, Setting(name, minimum=1))], both, drains=True)
    why = "it has no autoscaling.knative.dev/max-scale"
    return Scale([unknown(why, obj.origin.child("metadata", "name"))], no_ceiling=why)


def _one_pod(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    return Scale([ONE])


def _read_job(obj: KubeObject, context: Context) -> Reading:
    conditions = items(obj.body, "status", "conditions")
    if any(
        c.get("type") in ("Complete", "Failed") and c.get("status") == "True" for _, c in conditions
    ):
        return Reading()
    return read_pods(obj, context, _job, _TEMPLATE)


def _read_rollout(obj: KubeObject, context: Context) -> Reading:
    borrowed = dig(obj.body, "spec", "workloadRef", "name")
    holder = (
        context.objects.get(("apps", "Deployment"), obj.namespace, str(borrowed))
        if borrowed
        else obj
    )
    if holder is None:
        return Reading(
            problems=[not_checked(obj, "the Deployment that it borrows is not in sight")]
        )
    return read_pods(obj, context, _rollout, _TEMPLATE, holder)


def read_unlisted(obj: KubeObject, context: Context) -> Reading:
    """Any other kind with a pod template, such as a DeploymentConfig or a CloneSet."""
    return read_pods(obj, context, _unlisted, _TEMPLATE)


def _unlisted(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    pods = count_at(obj, _REPLICAS, 1, [])
    pods = pods.assuming(f"a {obj.kind} runs only its replicas", at_least=pods.at_least)
    return autoscaled(obj, context, pods, problems)


def _borrowed(obj: KubeObject) -> Iterator[Reference]:
    if dig(obj.body, "spec", "workloadRef"):
        yield target_of(obj, "workloadRef")


def _pods(
    scale: ScaleReader, template: Keys = _TEMPLATE
) -> Callable[[KubeObject, Context], Reading]:
    return partial(read_pods, read_scale=scale, template=template)


KINDS = (
    Kind("apps", "v1", "Deployment", "deployments", _pods(_deployment), replicas_at=_REPLICAS),
    Kind("apps", "v1", "StatefulSet", "statefulsets", _pods(_without_surge), replicas_at=_REPLICAS),
    Kind("apps", "v1", "DaemonSet", "daemonsets", _pods(_daemon_set)),
    Kind("apps", "v1", "ReplicaSet", "replicasets", _pods(_without_surge), in_cluster=False),
    Kind("", "v1", "Pod", "pods", _pods(_one_pod, ()), in_cluster=False),
    Kind("batch", "v1", "Job", "jobs", _read_job),
    Kind("batch", "v1", "CronJob", "cronjobs", _pods(_cron_job, (*_JOB, "template"))),
    Kind("argoproj.io", "v1alpha1", "Rollout", "rollouts", _read_rollout, _borrowed, _REPLICAS),
    Kind(
        "keda.sh",
        "v1alpha1",
        "ScaledJob",
        "scaledjobs",
        _pods(_scaled_job, ("spec", "jobTargetRef", "template")),
    ),
    Kind("serving.knative.dev", "v1", "Service", "services", _pods(_knative_service)),
)
