"""A stand-in for a chart that is out of sight, where its values set a limit or a pool's size.

Most such charts are Bitnami's, or copies of them. The stand-in has their names and paths, so the
readers do the rest.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

import orjson

from poollint.deployments.gitops.delivery import Delivery
from poollint.model.finding import InputError
from poollint.model.origin import Document, Keys, Origin, Trace, in_file
from poollint.model.text import HOLE
from poollint.parsing.yaml import load_mapping
from poollint.sources.manifests import objects_in
from poollint.sources.objects import Json, KubeObject, dig, items, mapping, merged, string
from poollint.sources.tree import Tree

_POOL_SIZE = re.compile(r"(?i)(?:db|database|datasource|sql).*(?:pool|max).*(?:size|conn|max)")
_STATEFUL = "keycloak", "keycloakx"
_LIMIT = re.compile(rb"(?i)max[_-]connections")
# Where each value is mounted.
_FILES = {
    "postgresql": {
        "configuration": "/bitnami/postgresql/conf/postgresql.conf",
        "extendedConfiguration": "/bitnami/postgresql/conf/conf.d/override.conf",
    },
    "mysql": {"configuration": "/opt/bitnami/mysql/conf/my.cnf"},
    "mariadb": {"configuration": "/opt/bitnami/mariadb/conf/my.cnf"},
}


def stand_in(delivery: Delivery, tree: Tree) -> list[KubeObject]:
    chart, layers = re.sub(r"-[\d.]+\.tgz$", "", delivery.remote), list(_layers(delivery, tree))
    values: Json = reduce(merged, (body for body, _ in layers), {})
    release, own = delivery.release or delivery.name, string(values, "nameOverride") or chart
    name = string(values, "fullnameOverride") or (release if own in release else f"{release}-{own}")
    if chart not in _FILES:
        document = Document(delivery.source.origin.path, 0, f"release {name}")
        origin = Origin(document._replace(trace=Trace(written=delivery.source.origin)))
        bodies = _application(chart, name, values)
        return [o for b in bodies for o in objects_in(b, origin, delivery.namespace or "default")]
    servers = {"primary": name}
    if values.get("architecture") == "replication":
        key, suffix = ("readReplicas", "read") if chart == "postgresql" else ("secondary",) * 2
        servers = {
            role: f"{name}-{string(values, role, 'name') or usual}"
            for role, usual in (("primary", "primary"), (key, suffix))
        }
    found: list[KubeObject] = []
    for role, server in servers.items():
        if not _LIMIT.search(orjson.dumps(settings := mapping(values, role))):
            continue
        sources: dict[Keys, Origin] = {
            ("data", key): origin.child(role, key)
            for body, origin in layers
            for key in _FILES[chart]
            if dig(body, role, key)
        }
        place = next((each for each in sources.values() if each.path), delivery.source.origin)
        trace = Trace(written=delivery.source.origin, variables=tuple(sources.items()))
        for body in _bodies(chart, server, settings):
            document = Document(place.path, 0, f"{body['kind']} {server}", False, trace)
            found += objects_in(body, Origin(document), delivery.namespace or "default")
    return found


def _layers(delivery: Delivery, tree: Tree) -> Iterator[tuple[Json, Origin]]:
    for path in delivery.values_files:
        yield tree.mapping_or_empty(path), in_file(path)
    for inline in delivery.inline:
        if inline.role == "values":
            with suppress(InputError):  # the release is reported as not checked in any case
                body = orjson.loads(inline.json)
                body = load_mapping(body.encode(), "") if isinstance(body, str) else body
                yield mapping(body), inline.origin


def _application(chart: str, name: str, values: Json) -> list[Json]:
    """Under the names that `helm create` and Bitnami give to a chart's values."""
    env = []
    for key in ("env", "extraEnv", "extraEnvs", "extraEnvVars"):
        env += [each for _, each in items(values, key)]
        env += [{"name": k, "value": v} for k, v in mapping(values, key).items()]
    env = [e | {"value": str(e["value"])} if "value" in e else e for e in env]
    if not any(_POOL_SIZE.search(str(each.get("name"))) for each in env):
        return []
    if host := string(values, "externalDatabase", "host"):
        env.insert(0, {"name": "DB_HOST", "value": host})
    image = string(values, "image", "repository") or string(values, "image") or chart
    own = [{"configMapRef": {"name": f"{name} (from its chart)"}}]
    pod = {"containers": [{"name": chart, "image": image, "env": env, "envFrom": own}]}
    spec = {
        "replicas": values.get("replicaCount", values.get("replicas")),
        "template": {"spec": pod},
    }
    target = {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet" if chart in _STATEFUL else "Deployment",
    }
    bodies = [target | {"metadata": {"name": name}, "spec": spec}]
    scaling = mapping(values, "autoscaling", "hpa") or mapping(values, "autoscaling")
    if scaling.get("enabled"):
        most = scaling.get("maxReplicas", HOLE)
        spec = {"scaleTargetRef": target | {"name": name}, "maxReplicas": most}
        scaler = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "spec": spec}
        bodies.append(bodies[0] | scaler)
    return bodies


def _bodies(chart: str, name: str, settings: Json) -> list[Json]:
    files = {key: path for key, path in _FILES[chart].items() if string(settings, key)}
    flags = {"name": f"{chart.upper()}_EXTRA_FLAGS", "value": string(settings, "extraFlags")}
    container = {
        "name": chart,
        "image": f"bitnami/{chart}",
        "env": [flags, *(each for _, each in items(settings, "extraEnvVars"))],
        "volumeMounts": [
            {"name": "settings", "mountPath": path, "subPath": key} for key, path in files.items()
        ],
    }
    labels, head = {"server": name}, {"apiVersion": "v1", "metadata": {"name": name}}
    volumes = [{"name": "settings", "configMap": {"name": name}}]
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [container], "volumes": volumes}}
    return [
        head | {"kind": "ConfigMap", "data": {key: settings[key] for key in files}},
        head | {"kind": "Service", "spec": {"selector": labels}},
        head | {"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": {"template": pod}},
    ]
