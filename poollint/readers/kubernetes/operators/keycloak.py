"""The Keycloak operator's resource, read as the variables that it gives its StatefulSet."""

from poollint.model.origin import Keys
from poollint.model.text import Gap, Missing, Text
from poollint.model.workload import Workload
from poollint.readers.containers.container import Container, Env
from poollint.readers.context import Context, Kind
from poollint.readers.declarations.workloads import apply_declarations, declarations_for
from poollint.readers.kubernetes.fields import count_at
from poollint.readers.kubernetes.operators.common import scalar
from poollint.readers.kubernetes.scale import autoscaled
from poollint.readers.reading import Reading
from poollint.sources.objects import KubeObject, dig, items, mapping

_INSTANCES = "spec", "instances"
_OPTIONS = "spec", "additionalOptions"
_POD_ENV = "spec", "unsupported", "podTemplate", "spec", "containers", 0, "env"
_OFFICIAL_IMAGE = "keycloak/keycloak"
_VARIABLES = {
    "vendor": "KC_DB",
    "url": "KC_DB_URL",
    "host": "KC_DB_URL_HOST",
    "port": "KC_DB_URL_PORT",
    "database": "KC_DB_URL_DATABASE",
    "poolMaxSize": "KC_DB_POOL_MAX_SIZE",
}


def _read(obj: KubeObject, context: Context) -> Reading:
    image = str(dig(obj.body, "spec", "image") or _OFFICIAL_IMAGE)
    container = Container("keycloak", image, obj.origin, obj.namespace, Env(_variables(obj)))
    reading = context.read_container(container)
    if not all(pool.tentative for pool in reading.pools):
        instances = count_at(obj, _INSTANCES, 1, reading.problems)
        scale = autoscaled(obj, context, instances, reading.problems)
        origin = obj.origin.child("metadata", "name")
        workload = Workload(obj.kind, obj.namespace, obj.name, origin, scale, reading.pools)
        if declared := declarations_for(obj, obj, (), context, reading.problems):
            apply_declarations(workload, declared, container, reading.problems)
        reading.pools, reading.workloads = [], [workload]
    for problem in reading.problems:
        problem.subject = obj.id
    return reading


def _variables(obj: KubeObject) -> dict[str, Text]:
    """In the operator's order, where the last wins."""
    first_class = {
        name: text for key, name in _VARIABLES.items() if (text := scalar(obj, "spec", "db", key))
    }
    options = {
        "KC_" + name.upper().replace("-", "_"): text
        for name, text in _listed(obj, _OPTIONS).items()
    }
    return _listed(obj, ("spec", "env")) | options | first_class | _listed(obj, _POD_ENV)


def _listed(obj: KubeObject, keys: Keys) -> dict[str, Text]:
    found = {}
    for position, entry in items(obj.body, *keys):
        name, gap = str(entry.get("name")), Gap("it is set when the pod starts")
        if source := mapping(entry, "secret") or mapping(entry, "valueFrom", "secretKeyRef"):
            secret = f"{obj.namespace}/{source.get('name')}"
            gap = Gap("it is in Secret {}", Missing.SECRET, secret, str(source.get("key")))
        hidden = Text.unknown(gap, obj.origin.child(*keys, position))
        found[name] = scalar(obj, *keys, position, "value") or hidden
        found[name].name = name
    return found


KINDS = (Kind("k8s.keycloak.org", "v2alpha1", "Keycloak", "keycloaks", _read, None, _INSTANCES),)
