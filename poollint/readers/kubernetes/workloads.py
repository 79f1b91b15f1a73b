"""The kinds that run pods: where each keeps its pod template, and how it scales."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from poollint.model.finding import Problem
from poollint.model.old_pods import scaled_to, surpluses
from poollint.model.origin import Keys, default_of
from poollint.model.pool import is_local
from poollint.model.quantity import ONE, Quantity, Setting, assumed, known, total, unknown
from poollint.model.text import HOLE
from poollint.model.workload import Scale, Surge
from poollint.readers.context import Context, Kind
from poollint.readers.kubernetes.fields import (
    KUBERNETES,
    PLACEHOLDER,
    count_at,
    unread_object,
    whole,
)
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
from poollint.sources.objects import KubeObject, Reference, dig, items, mapping, string

_REPLICAS = "spec", "replicas"
_TEMPLATE = "spec", "template"
_JOB = "spec", "jobTemplate", "spec"
_MAX_SCALE = "autoscaling.knative.dev/maxScale"
_LIMITS = (
    (_TEMPLATE, "autoscaling.knative.dev/max-scale"),
    (_TEMPLATE, _MAX_SCALE),
    ((), "run.googleapis.com/maxScale"),  # which all revisions share
)
_GOOGLE = "run.googleapis.com/", "cloud.googleapis.com/"
_CLOUD_RUN_INSTANCES = 100
_CLOUD_SQL = "run.googleapis.com/cloudsql-instances"
# The replicas that its owner had when the controller last scaled a ReplicaSet.
_SCALED_FOR = {
    "Deployment": "deployment.kubernetes.io/desired-replicas",
    "Rollout": "rollout.argoproj.io/desired-replicas",
}


def _deployment(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    replicas = count_at(obj, _REPLICAS, 1, problems)
    return deployment_scale(obj, context, replicas, ("spec", "strategy"), problems)


def _deployment_config(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    scale = _without_surge(obj, context, problems)
    if dig(obj.body, "spec", "strategy", "type") != "Recreate":
        keys = "spec", "strategy", "rollingParams", "maxSurge"
        scale.surge, scale.drains = surge_at(obj, keys, DEFAULT_SURGE, problems), True
    return scale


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
    live = total(_job(job, context, []).steady() for job in _children(obj, context))
    if dig(obj.body, "spec", "suspend") is True and not live.value:
        why = f"{obj.id}, which is suspended, is run by hand"
        return Scale([pods.assuming(why, 0, pods.at_most) for pods in scale.ceilings])
    if dig(obj.body, "spec", "concurrencyPolicy") not in ("Forbid", "Replace"):
        scale.no_ceiling = "its runs may overlap, and one is counted"
    if live.value > scale.steady().value:
        scale.ceilings = [known(live.value, obj.origin.child("metadata", "name"))]
    return scale


def _scaled_job(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    each = _job(obj, context, problems, ("spec", "jobTargetRef")).steady()
    if each.unknowns:
        return Scale([each])
    return Scale([keda_ceiling(obj, problems)], pods_each=int(each.value) or 1)


def _rollout(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    scale = _without_surge(obj, context, problems)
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
            # A stable set that shrinks with its weight is whole only in a full promotion.
            shrinks = dig(strategy, "canary", "dynamicStableScale") is True
            why = f"a release of {obj.id} is promoted in one step" if shrinks else ""
            scale.surge = Surge(100, True, obj.origin.child(*keys, "trafficRouting"), why)
    return scale


def _knative_service(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    newer, older, in_all = (_max_scale(obj, at, key) for at, key in _LIMITS)
    each = newer or older
    if in_all and not (each and 2 * each.value < in_all.value):
        return Scale([in_all])
    origin = obj.origin.child("metadata", "name")
    limits = (dig(obj.body, *at, "metadata", "annotations", key) for at, key in _LIMITS)
    if not each and any(PLACEHOLDER.search(str(limit)) for limit in limits):
        return Scale([unknown(f"its {obj.spelt(_MAX_SCALE)} is not in sight", origin)])
    if each := each or _on_cloud_run(obj):
        both = Surge(100, True, each.origin, f"two revisions of {obj.id} are full during a release")
        # The limit is for each revision, and an older one has a template of its own.
        is_split = any(to.get("revisionName") for _, to in items(obj.body, "spec", "traffic"))
        why = f"the revisions that {obj.id} routes to by name run no more pods"
        return Scale([each.assuming(why * is_split)], both, drains=True)
    why = "it has no autoscaling.knative.dev/max-scale"
    return Scale([unknown(why, origin)], no_ceiling=why)


def _max_scale(obj: KubeObject, at: Keys, name: str) -> Quantity | None:
    keys = (*at, "metadata", "annotations", name)
    limit = str(dig(obj.body, *keys))
    pods = limit.isascii() and limit.isdigit() and whole(int(limit[:12]))
    if not pods:
        return None
    setting = Setting(obj.spelt(name), minimum=1)
    return known(pods, obj.origin.child(*keys), setting).assuming(obj.assumed)


def _on_cloud_run(obj: KubeObject) -> Quantity | None:
    """Its default for a revision. A service keeps a limit that was set in some other way."""
    places = mapping(obj.body, "metadata"), mapping(obj.body, *_TEMPLATE, "metadata")
    keys = (key for at in places for part in ("labels", "annotations") for key in mapping(at, part))
    if not any(str(key).startswith(_GOOGLE) for key in keys):
        return None
    why = f"{obj.id} has Cloud Run's default of {_CLOUD_RUN_INSTANCES} instances"
    setting = Setting(obj.spelt(_MAX_SCALE), minimum=1)
    return assumed(_CLOUD_RUN_INSTANCES, why, default_of("Cloud Run"), setting)


def _read_knative(obj: KubeObject, context: Context) -> Reading:
    """A Cloud Run service that is given one Cloud SQL instance has no other database in sight."""
    reading = read_pods(obj, context, _knative_service, _TEMPLATE)
    instance = string(obj.body, *_TEMPLATE, "metadata", "annotations", _CLOUD_SQL).lower()
    if instance and not ({",", HOLE} & set(instance) or reading.tunnels or reading.endpoints):
        why = f"{obj.id} connects to the Cloud SQL instance that it is given"
        for pool in (pool for workload in reading.workloads for pool in workload.pools):
            if pool.address.host is None or is_local(pool.address.host):
                pool.address = replace(pool.address, host=instance, gap=None, assumed=why)
    return reading


def _one_pod(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    return Scale([ONE])


def _has_ended(job: KubeObject) -> bool:
    return any(
        c.get("type") in ("Complete", "Failed") and c.get("status") == "True"
        for _, c in items(job.body, "status", "conditions")
    )


def _read_job(obj: KubeObject, context: Context) -> Reading:
    return Reading() if _has_ended(obj) else read_pods(obj, context, _job, _TEMPLATE)


def _runs_for(obj: KubeObject) -> Iterator[Reference]:
    """The owner that a ReplicaSet or a Job is running pods for."""
    is_live = not _has_ended(obj) if obj.kind == "Job" else dig(obj.body, *_REPLICAS)
    for _, owner in items(obj.body, "metadata", "ownerReferences") if is_live else ():
        if owner.get("controller") and owner.get("kind") in ("CronJob", *_SCALED_FOR):
            yield "runs", obj.namespace, str(owner["kind"]), str(owner.get("name"))


def _children(obj: KubeObject, context: Context) -> list[KubeObject]:
    return list(context.objects.referring(("runs", obj.namespace, obj.kind, obj.name)))


def _read_with_children(
    obj: KubeObject,
    context: Context,
    scale: ScaleReader,
    template: Keys = _TEMPLATE,
    holder: KubeObject | None = None,
) -> Reading:
    """With what its live ReplicaSets or Jobs hold beyond its template."""
    reading = read_pods(obj, context, scale, template, holder)
    for child in _children(obj, context) if reading.workloads else ():
        if _is_alike(dig(child.body, *_TEMPLATE), dig((holder or obj).body, *template)):
            continue
        workload = reading.workloads[0]
        pods = _job(child, context, []).steady() if child.kind == "Job" else None
        pods = pods or scaled_to(workload, _share_of_replicas(child, obj.kind))
        for old in read_pods(obj, context, _one_pod, _TEMPLATE, child).workloads:
            reading.workloads += surpluses(workload, old, pods)
    return reading


def _is_alike(one: object, other: object) -> bool:
    return all(dig(one, *at) == dig(other, *at) for at in (["spec"], ["metadata", "annotations"]))


def _share_of_replicas(child: KubeObject, owner: str) -> float:
    """When replicas change, the controller scales the live ReplicaSets in proportion."""
    own = count_at(child, _REPLICAS, 1, []).value
    scaled_for = str(dig(child.body, "metadata", "annotations", _SCALED_FOR[owner]))
    return own / max(1, own, int(scaled_for[:9]) if scaled_for.isdecimal() else 0)


def _read_rollout(obj: KubeObject, context: Context) -> Reading:
    holder = None
    if borrowed := dig(obj.body, "spec", "workloadRef", "name"):
        holder = context.objects.get(("apps", "Deployment"), obj.namespace, str(borrowed))
        if holder is None:
            why = "the Deployment that it borrows is not in sight"
            return Reading(problems=[unread_object(obj, why)])
    return _read_with_children(obj, context, _rollout, _TEMPLATE, holder)


def read_unlisted(obj: KubeObject, context: Context) -> Reading:
    """Any other kind with a pod template, such as a DeploymentConfig or a CloneSet."""
    return read_pods(obj, context, _unlisted, _TEMPLATE)


def _unlisted(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    pods = count_at(obj, _REPLICAS, 1, [])
    pods = pods.assuming(f"a {obj.kind} runs only its replicas", at_least=pods.at_least)
    if obj.type[0] == "apps" and not dig(obj.body, "spec", "serviceName"):
        # Its kind is misspelt, or is filled in later.
        return deployment_scale(obj, context, pods, ("spec", "strategy"), problems)
    return autoscaled(obj, context, pods, problems)


def _borrowed(obj: KubeObject) -> Iterator[Reference]:
    if dig(obj.body, "spec", "workloadRef"):
        yield target_of(obj, "workloadRef")


def _pods(scale: ScaleReader, template: Keys = _TEMPLATE) -> partial[Reading]:
    return partial(read_pods, read_scale=scale, template=template)


_read_deployment = partial(_read_with_children, scale=_deployment)
_read_cron_job = partial(_read_with_children, scale=_cron_job, template=(*_JOB, "template"))
_read_scaled_job = _pods(_scaled_job, ("spec", "jobTargetRef", "template"))


KINDS = (
    Kind("apps", "v1", "Deployment", "deployments", _read_deployment, replicas_at=_REPLICAS),
    Kind("apps", "v1", "StatefulSet", "statefulsets", _pods(_without_surge), replicas_at=_REPLICAS),
    Kind("apps", "v1", "DaemonSet", "daemonsets", _pods(_daemon_set)),
    Kind("apps", "v1", "ReplicaSet", "replicasets", _pods(_without_surge), _runs_for, _REPLICAS),
    Kind(
        "apps.openshift.io",
        "v1",
        "DeploymentConfig",
        "deploymentconfigs",
        _pods(_deployment_config),
        in_cluster=False,
    ),
    Kind("", "v1", "Pod", "pods", _pods(_one_pod, ()), in_cluster=False),
    Kind("batch", "v1", "Job", "jobs", _read_job, _runs_for),
    Kind("batch", "v1", "CronJob", "cronjobs", _read_cron_job),
    Kind("argoproj.io", "v1alpha1", "Rollout", "rollouts", _read_rollout, _borrowed, _REPLICAS),
    Kind("keda.sh", "v1alpha1", "ScaledJob", "scaledjobs", _read_scaled_job),
    Kind("serving.knative.dev", "v1", "Service", "services", _read_knative),
)
