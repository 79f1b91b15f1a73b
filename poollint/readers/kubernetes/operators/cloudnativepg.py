"""CloudNativePG: Cluster and Pooler."""

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.text import HOLE
from poollint.readers.context import Context, Kind
from poollint.readers.databases.parameters import Parameters
from poollint.readers.kubernetes.operators import common
from poollint.readers.kubernetes.scale import deployment_scale
from poollint.readers.reading import Reading
from poollint.sources.objects import KubeObject, dig, items

_GROUP = "postgresql.cnpg.io"
_ALWAYS_IGNORED = "extra_float_digits,options"


def read_cluster(obj: KubeObject, context: Context) -> Reading:
    keys = ("imageName",) if dig(obj.body, "spec", "imageName") else ("imageCatalogRef", "major")
    version = common.major_version(obj, *keys)
    reading = common.primary(obj, Parameters(version), ("spec", "postgresql", "parameters"))
    services = {selector: [f"{obj.name}-{selector}"] for selector in ("rw", "ro", "r")}
    for _, extra in items(obj.body, "spec", "managed", "services", "additional"):
        name = dig(extra, "serviceTemplate", "metadata", "name")
        services.get(str(extra.get("selectorType")), []).append(str(name))
    server = reading.databases[0]
    server.services = services["rw"]
    server.secrets = [f"{obj.id}-app", f"{obj.id}-superuser"]
    instances = common.count(obj, 1, reading.problems, "spec", "instances")
    common.add_standbys(reading, services["ro"], instances)
    common.spread(reading, services["r"], instances, services["rw"][0], services["ro"][0])
    for position, role in items(obj.body, "spec", "managed", "roles"):
        is_exempt = role.get("superuser") or role.get("ensure") == "absent"
        if role.get("connectionLimit") not in (None, -1) and not is_exempt:
            limit = "spec", "managed", "roles", position, "connectionLimit"
            server.role_limits[str(role.get("name"))] = common.count(obj, 0, [], *limit)
    return reading


def read_pooler(obj: KubeObject, context: Context) -> Reading:
    containers = items(obj.body, "spec", "template", "spec", "containers")
    images = [each.get("image") for _, each in containers if each.get("name") == "pgbouncer"]
    image = images[0] if images else dig(obj.body, "spec", "pgbouncer", "image")
    settings = common.pooler(
        obj, obj.name, image, auth_user="cnpg_pooler_pgbouncer", auth_dbname="postgres"
    )
    mode = common.scalar(obj, "spec", "pgbouncer", "poolMode")
    settings.set("pool_mode", mode or common.preset(obj, "poolMode", "session"))
    key = "ignore_startup_parameters"
    settings.set(key, common.preset(obj, key, _ALWAYS_IGNORED))
    for name, value in common.scalars(obj, settings, "spec", "pgbouncer", "parameters").items():
        if name == "pool_mode":
            message = "CloudNativePG refuses pool_mode among a Pooler's parameters"
            cure = Remedy("set spec.pgbouncer.poolMode instead")
            settings.problems.append(Problem(Trouble.INVALID, message, value.origin, cure, name))
        else:
            added = f"{_ALWAYS_IGNORED},{value.value}" if name == key else value.value
            settings.set(name, value.with_value(added))
    cluster = dig(obj.body, "spec", "cluster", "name") or HOLE
    common.serve_all(settings, obj, f"{cluster}-{dig(obj.body, 'spec', 'type') or 'rw'}")
    instances = common.count(obj, 1, settings.problems, "spec", "instances")
    settings.pooler.scale = deployment_scale(
        obj, context, instances, ("spec", "deploymentStrategy"), settings.problems
    )
    return settings.reading()


KINDS = (
    Kind(_GROUP, "v1", "Cluster", "clusters", read_cluster),
    Kind(_GROUP, "v1", "Pooler", "poolers", read_pooler, replicas_at=("spec", "instances")),
)
