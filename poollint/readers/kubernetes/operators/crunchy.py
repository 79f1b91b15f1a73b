"""Crunchy's PostgresCluster, and Percona's PerconaPGCluster, which is built on it."""

from poollint.model.quantity import total
from poollint.model.text import Gap
from poollint.readers.context import Context, Kind
from poollint.readers.databases.parameters import Parameters
from poollint.readers.kubernetes.operators import common
from poollint.readers.kubernetes.scale import deployment_scale
from poollint.readers.reading import Reading
from poollint.sources.objects import KubeObject, dig, items

_PATRONI = ("spec", "patroni", "dynamicConfiguration", "postgresql", "parameters")
_POOLER = ("spec", "proxy", "pgBouncer")


def read_cluster(obj: KubeObject, context: Context) -> Reading:
    version = common.major_version(obj, "postgresVersion")
    reading = common.primary(obj, Parameters(version), _PATRONI, ("spec", "config", "parameters"))
    server = reading.databases[0]
    port = common.count(obj, common.PORT, reading.problems, "spec", "port")
    server.port = int(port.value) or None
    server.services = [f"{obj.name}-primary", f"{obj.name}-ha"]
    users = [user for _, user in items(obj.body, "spec", "users")] or [{"name": obj.name}]
    names = (user.get("secretName") or f"{obj.name}-pguser-{user.get('name')}" for user in users)
    server.secrets = [f"{obj.namespace}/{name}" for name in names]
    sets = items(obj.body, "spec", "instances")
    instances = total(
        common.count(obj, 1, reading.problems, "spec", "instances", at, "replicas")
        for at, _ in sets
    )
    common.add_standbys(reading, [f"{obj.name}-replicas"], instances)
    if isinstance(dig(obj.body, *_POOLER), dict):
        reading.add(_pooler(obj, context))
        # The same Secrets lead here by their pgbouncer-* keys.
        reading.poolers[0].secrets = list(server.secrets)
    return reading


def _pooler(obj: KubeObject, context: Context) -> Reading:
    settings = common.pooler(
        obj,
        f"{obj.name}-pgbouncer",
        dig(obj.body, *_POOLER, "image"),
        auth_user="_crunchypgbouncer",
        ignore_startup_parameters="extra_float_digits",
    )
    if port := common.scalar(obj, *_POOLER, "port"):
        settings.set("listen_port", port)
    if items(obj.body, *_POOLER, "config", "files"):
        settings.doubt("the files in pgBouncer.config.files change no setting")
    for key, value in common.scalars(obj, settings, *_POOLER, "config", "global").items():
        settings.set(key, value)
    databases = common.scalars(obj, settings, *_POOLER, "config", "databases")
    for name, connection in databases.items():
        settings.add_database(connection.with_value(name), connection)
    if not databases:
        common.serve_all(settings, obj, f"{obj.name}-primary")
    elif settings.pooler.unseen:
        settings.unlisted = Gap("pgBouncer.config.files may list more databases")
    for name, line in common.scalars(obj, settings, *_POOLER, "config", "users").items():
        settings.add_user(line.with_value(name), line)
    pods = common.count(obj, 1, settings.problems, *_POOLER, "replicas")
    settings.pooler.scale = deployment_scale(obj, context, pods, (), [])
    return settings.reading()


_GROUP = "postgres-operator.crunchydata.com"
KINDS = (
    Kind(_GROUP, "v1beta1", "PostgresCluster", "postgresclusters", read_cluster),
    Kind("pgv2.percona.com", "v2", "PerconaPGCluster", "perconapgclusters", read_cluster),
)
