"""Objects as the API takes them. Each namespace has a database of its own."""

from poollint.readers.registry.kinds import KINDS
from poollint.sources.cluster import path_of

POOL_SIZE = "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE"
URL = "SPRING_DATASOURCE_URL"
HELD_BACK = 8  # 3 for superusers, and the margin of 5


def url(namespace, service="db-rw"):
    return f"jdbc:postgresql://{service}.{namespace}.svc:5432/app"


def make(api_version, kind, namespace, name, **fields):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def database(namespace, usable):
    spec = {
        "instances": 1,
        "postgresql": {"parameters": {"max_connections": str(usable + HELD_BACK)}},
    }
    return make("postgresql.cnpg.io/v1", "Cluster", namespace, "db", spec=spec)


def postgres(namespace, usable):
    """The same database as a StatefulSet and its Service."""
    server = deployment(namespace, "db") | {"kind": "StatefulSet"}
    del server["spec"]["strategy"]
    args = ["-c", f"max_connections={usable + HELD_BACK}"]
    container = {"name": "db", "image": "postgres:16", "args": args}
    server["spec"]["template"]["spec"]["containers"] = [container]
    spec = {"selector": {"app": "db"}, "ports": [{"port": 5432}], "clusterIP": "None"}
    return server, make("v1", "Service", namespace, "db-rw", spec=spec)


def pooler(namespace, instances, **parameters):
    pgbouncer = {
        "poolMode": "transaction",
        "parameters": {k: str(v) for k, v in parameters.items()},
    }
    spec = {"cluster": {"name": "db"}, "instances": instances, "pgbouncer": pgbouncer}
    spec["deploymentStrategy"] = {"type": "Recreate"}
    return make("postgresql.cnpg.io/v1", "Pooler", namespace, "pooler", spec=spec)


def deployment(namespace, name, replicas=1, pool=10, surge=0, config_map=None, env=None):
    """With `config_map`, its variables come from there."""
    variables = {} if config_map else {URL: url(namespace), POOL_SIZE: str(pool)}
    container = {
        "name": "app",
        "image": "registry.example.com/app:1",
        "env": [{"name": k, "value": v} for k, v in (variables | (env or {})).items() if v],
        "envFrom": [{"configMapRef": {"name": config_map}}] if config_map else [],
    }
    spec = {
        "replicas": replicas,
        "strategy": {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": 1}},
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}},
    }
    return make("apps/v1", "Deployment", namespace, name, spec=spec)


def autoscaler(namespace, name, maximum):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    spec = {"scaleTargetRef": target, "maxReplicas": maximum}
    return make("autoscaling/v2", "HorizontalPodAutoscaler", namespace, name, spec=spec)


def config_map(namespace, name, pool):
    data = {URL: url(namespace), POOL_SIZE: str(pool)}
    return make("v1", "ConfigMap", namespace, name, data=data)


def service(namespace, name):
    spec = {"selector": {"app": name}, "ports": [{"port": 80}], "clusterIP": "None"}
    return make("v1", "Service", namespace, name, spec=spec)


def team(namespace, size, rng):
    """The objects of `size` services, and their peak on the namespace's database."""
    objects, peak = [], 0
    for name in (f"app-{number}" for number in range(size)):
        pods, pool, surge = rng.randint(2, 9), rng.randint(2, 8), rng.choice([1, 2, "25%", "50%"])
        extra = surge if isinstance(surge, int) else (pods * int(surge[:-1]) + 99) // 100
        peak += (pods + extra) * pool
        objects += [
            config_map(namespace, name, pool),
            deployment(namespace, name, 2, surge=surge, config_map=name),
            autoscaler(namespace, name, pods),
            service(namespace, name),
        ]
    return objects, peak


def kind_of(body):
    return KINDS[body["apiVersion"].rpartition("/")[0], body["kind"]]


def collection_of(body):
    return path_of(kind_of(body), body["metadata"]["namespace"])


def path(body):
    return f"{collection_of(body)}/{body['metadata']['name']}"


def definition(kind):
    """A CustomResourceDefinition that accepts anything."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": kind.version, "served": True, "storage": True, "schema": schema}
    if kind.replicas_at:
        replicas = "." + ".".join(kind.replicas_at)
        scale = {"specReplicasPath": replicas, "statusReplicasPath": ".status.replicas"}
        version["subresources"] = {"scale": scale}
    names = {"kind": kind.kind, "plural": kind.plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{kind.group}"},
        "spec": {"group": kind.group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def review(new, old=None, dry_run=False):
    kind = kind_of(new)
    request = {
        "uid": "7f0b2891",
        "operation": "UPDATE" if old else "CREATE",
        "resource": {"group": kind.group, "version": kind.version, "resource": kind.plural},
        "namespace": new["metadata"]["namespace"],
        "userInfo": {"username": "admin", "groups": ["system:masters"]},
        "object": new,
        "oldObject": old,
        "dryRun": dry_run,
    }
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}
