"""Platforms whose resource describes a container in place, and becomes a Deployment or a job.

Evidence: nais/naiserator (pkg/resourcecreator), nais/liberator (application_defaults.go) and
RedHatInsights/clowder (providers/deployment/impl.go, clowdapp_types.go).
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from poollint.model.finding import Problem
from poollint.model.origin import default_of
from poollint.model.pool import is_local
from poollint.model.quantity import ONE, Setting, assumed, unknown
from poollint.model.text import Gap, Missing
from poollint.model.workload import Scale
from poollint.readers.context import Context, Kind
from poollint.readers.databases.cloud_sql import limit_of_tier
from poollint.readers.databases.parameters import MODELLED, Parameters
from poollint.readers.kubernetes.fields import count_at
from poollint.readers.kubernetes.operators.common import scalar
from poollint.readers.kubernetes.pods import read_pods
from poollint.readers.kubernetes.scale import DEFAULT_SURGE, deployment_scale
from poollint.readers.reading import Reading
from poollint.sources.objects import (
    CONFIG_MAP,
    GroupKind,
    Json,
    KubeObject,
    Objects,
    Reference,
    dig,
    items,
    mapping,
    merged,
    string,
)

CLOWD_APP = "cloud.redhat.com", "ClowdApp"
_INSTANCE = "spec", "gcp", "sqlInstances", 0  # Nais allows one
_NAIS_MAX_REPLICAS = 4


class _Beside(NamedTuple):
    """An environment's objects, and one that the platform makes."""

    objects: Objects
    made: KubeObject

    def get(self, type: GroupKind, namespace: str, name: str) -> KubeObject | None:
        key = type, namespace, name
        return self.made if key == self.made.key else self.objects.get(*key)

    def referring(self, reference: Reference) -> Iterable[KubeObject]:
        return self.objects.referring(reference)


def _read_nais(obj: KubeObject, context: Context) -> Reading:
    sources = [
        {"secretRef": {"name": each["secret"]}}
        if "secret" in each
        else {"configMapRef": {"name": each.get("configmap")}}
        for _, each in items(obj.body, "spec", "envFrom")
    ]
    server = Reading()
    if mapping(obj.body, *_INSTANCE):
        name = string(obj.body, *_INSTANCE, "name") or obj.name
        host = re.sub(r"[^a-z\d.]+", "-", f"{name}.{obj.namespace}.cloudsql".lower())
        server = _cloud_sql(obj, name, host)
        # Other workloads share the instance by taking this Secret.
        server.databases[0].secrets = [f"{obj.namespace}/google-sql-{obj.name}"]
        body = {"metadata": {}, "data": dict(_credentials(obj, name, host))}
        origin = obj.origin.child(*_INSTANCE)
        made = KubeObject(CONFIG_MAP, obj.namespace, f"google-sql-{obj.name}", body, origin)
        sources.append({"configMapRef": {"name": made.name}})
        context = context._replace(objects=_Beside(context.objects, made))
    image = string(obj.body, "spec", "image") or "${IMAGE}"  # which the deploy action gives
    obj = replace(obj, body=merged(obj.body, {"spec": {"envFrom": sources, "image": image}}))
    reading = read_pods(obj, context, _nais_scale, ("spec",))
    reading.add(server)
    return reading


def _credentials(obj: KubeObject, instance: str, host: str) -> Iterator[tuple[str, str]]:
    """The variables of each database's default user."""
    for _, each in items(obj.body, *_INSTANCE, "databases"):
        name = string(each, "name")
        usual = f"NAIS_DATABASE_{instance}_{name}".upper().replace("-", "_")
        prefix = string(each, "envVarPrefix").removesuffix("_") or usual
        url = f"postgresql://{host}:5432/{name}"
        given = {"HOST": host, "PORT": "5432", "DATABASE": name, "USERNAME": instance}
        given |= {"PASSWORD": "generated", "URL": url, "JDBC_URL": f"jdbc:{url}"}
        yield from ((f"{prefix}_{suffix}", value) for suffix, value in given.items())


def _cloud_sql(obj: KubeObject, name: str, host: str) -> Reading:
    origin, tier = obj.origin.child(*_INSTANCE, "tier"), string(obj.body, *_INSTANCE, "tier")
    setting = Setting("max_connections", minimum=1, literal=False)
    limit = unknown("the default limit for its tier is not known", origin, setting)
    if usual := limit_of_tier(tier):
        why = f"max_connections is about {usual}, the default for {tier}"
        limit = assumed(usual, why, origin, setting)
    parameters = Parameters(defaults={"max_connections": limit})
    for position, flag in items(obj.body, *_INSTANCE, "flags"):
        value = scalar(obj, *_INSTANCE, "flags", position, "value")
        if value and flag.get("name") in MODELLED:
            parameters.set(flag["name"], value)
    reading = parameters.reading(f"{obj.namespace}/{name}", obj.origin.child(*_INSTANCE))
    reading.databases[0].host_patterns = [host]
    return reading


def _nais_scale(obj: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    if obj.kind == "Naisjob":
        return Scale([count_at(obj, ("spec", "parallelism"), 1, problems)])
    keys = "spec", "replicas", "max"
    pods = count_at(obj, keys, _NAIS_MAX_REPLICAS, problems, whose=default_of("Nais"))
    return deployment_scale(obj, context, pods, ("spec", "strategy"), problems)


def parts_of(app: KubeObject) -> Iterator[KubeObject]:
    """A ClowdApp's deployments and scheduled jobs. Its other jobs run only when invoked."""
    database = mapping(app.body, "spec", "database")
    owner = database.get("sharedDbAppName") or (database and app.name)
    for field in ("deployments", "jobs"):
        for position, each in items(app.body, "spec", field):
            if field == "deployments" or (each.get("schedule") and not each.get("disabled")):
                pod = mapping(each, "podSpec")
                initialisers = [_inheriting(one, pod) for _, one in items(pod, "initContainers")]
                pod = pod | {"initContainers": initialisers}
                body = each | {"metadata": {}, "podSpec": pod, "databaseOf": owner}
                name, origin = f"{app.name}-{each.get('name')}", ("spec", field, position)
                yield replace(app, name=name, body=body, origin=app.origin.child(*origin))


def _inheriting(initialiser: Json, pod: Json) -> Json:
    own = [each for _, each in items(initialiser, "env")]
    given = [each for _, each in items(pod, "env")] if initialiser.get("inheritEnv") else []
    names = [each.get("name") for each in own]
    env = own + [each for each in given if each.get("name") not in names]
    shared = {key: pod.get(key) for key in ("image", "volumeMounts")}
    return shared | initialiser | {"env": env}


def _clowder_scale(part: KubeObject, context: Context, problems: list[Problem]) -> Scale:
    if "schedule" in part.body:
        return Scale([ONE])
    scalers = ("autoScaler", "maxReplicaCount"), ("autoScalerSimple", "replicas", "max")
    own = "minReplicas" if part.body.get("replicas") is None else "replicas"
    ceilings = [count_at(part, (own,), 1, problems)]
    ceilings += [count_at(part, keys, None, []) for keys in scalers if part.body.get(keys[0])]
    is_private = not dig(part.body, "webServices", "public", "enabled")
    volumes = items(part.body, "podSpec", "volumes")
    if any("persistentVolumeClaim" in each for _, each in volumes) or (
        is_private and dig(part.body, "deploymentStrategy", "privateStrategy") == "Recreate"
    ):
        return Scale(ceilings)
    return Scale(ceilings, DEFAULT_SURGE, drains=True)


def _read_clowder(part: KubeObject, context: Context) -> Reading:
    """Clowder gives all of an application's pods one database, in a file of its Secret."""
    reading = read_pods(part, context, _clowder_scale, ("podSpec",))
    secret = f"{part.namespace}/{part.body['databaseOf']}"
    for workload in reading.workloads if part.body["databaseOf"] else ():
        for address in (pool.address for pool in workload.pools if not pool.tentative):
            is_unset = address.host is None or is_local(address.host)
            if is_unset and not (address.gap and address.gap.kind is Missing.SECRET):
                address.host = None
                address.gap = Gap("it is in Secret {}", Missing.SECRET, secret, "cdappconfig.json")
    return reading


KINDS = (
    Kind("nais.io", "v1alpha1", "Application", "applications", _read_nais, in_cluster=False),
    Kind("nais.io", "v1", "Naisjob", "naisjobs", _read_nais, in_cluster=False),
    Kind(CLOWD_APP[0], "v1alpha1", CLOWD_APP[1], "clowdapps", _read_clowder, in_cluster=False),
)
