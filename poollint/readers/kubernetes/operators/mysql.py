"""MySQL operators: MariaDB, Oracle's InnoDBCluster and Percona XtraDB Cluster.

Evidence: mariadb-operator (docs/high_availability.md, mariadb_types.go), mysql/mysql-operator
(router_objects.py, cluster_api.py) and Percona's reference for its custom resource.
"""

from poollint.model.finding import Reach, not_checked
from poollint.model.quantity import Quantity, Setting, unknown
from poollint.model.text import Text
from poollint.readers.context import Context, Kind
from poollint.readers.databases.mysql import DEFAULT_LIMIT, MYSQL, mysql_database, option_file
from poollint.readers.kubernetes.operators import common
from poollint.readers.kubernetes.stores import entries_of, gap
from poollint.readers.reading import Reading
from poollint.sources.objects import CONFIG_MAP, KubeObject, mapping

_ROUTER_WRITES, _ROUTER_READS = "6446", 6447


def _primary(
    obj: KubeObject, options: Text | None, services: list[str], limit: Quantity = DEFAULT_LIMIT
) -> Reading:
    """`limit` applies unless the option file sets one."""
    if options and options.gaps:
        limit = limit.assuming(options.gap.despite("its option file does not set max_connections"))
    written = option_file(options) if options else {}
    server = mysql_database(obj.id, obj.origin, written, limit.assuming(obj.assumed))
    server.namespace, server.port, server.services = obj.namespace, MYSQL.port, services
    reading = Reading(databases=[server])
    for key in ("maxScale", "maxScaleRef", "proxysql"):
        if (proxy := mapping(obj.body, "spec", key)).get("enabled") or proxy.get("name"):
            cause = "poollint does not read an operator's proxy, or follow the clients behind it"
            cure = "declare their connections under other_clients in poollint.yaml"
            origin, reach = obj.origin.child("spec", key), Reach(obj.namespace)
            reading.problems += [not_checked(f"{obj.id}'s {key}", cause, origin, cure, reach=reach)]
    return reading


def _read_mariadb(obj: KubeObject, context: Context) -> Reading:
    options = common.scalar(obj, "spec", "myCnf")
    if not options and (reference := mapping(obj.body, "spec", "myCnfConfigMapKeyRef")):
        name, key = reference.get("name"), str(reference.get("key"))
        entries = entries_of(context.objects, CONFIG_MAP, obj.namespace, name, []) or {}
        options = entries.get(key) or Text.unknown(gap(CONFIG_MAP, obj.namespace, name), obj.origin)
    primary, secondary = f"{obj.name}-primary", f"{obj.name}-secondary"
    reading = _primary(obj, options, [primary, f"{obj.name}-internal"])
    servers = common.count(obj, 1, reading.problems, "spec", "replicas")
    common.add_standbys(reading, [secondary], servers)
    common.spread(reading, [obj.name], servers, primary, secondary)
    return reading


def _read_innodb(obj: KubeObject, context: Context) -> Reading:
    """One Service leads to the router, whose port chooses between the primary and the rest."""
    options = common.scalar(obj, "spec", "mycnf")
    reading = _primary(obj, options, [obj.name, f"{obj.name}-instances"])
    servers = common.count(obj, 1, reading.problems, "spec", "instances")
    if servers.at_most > 1:
        common.add_standbys(reading, [f"{obj.name}:{_ROUTER_READS}", obj.name], servers)
        reading.databases[-1].port = _ROUTER_READS
        reading.ports = {_ROUTER_WRITES: MYSQL.port}
    return reading


def _read_xtradb(obj: KubeObject, context: Context) -> Reading:
    why = "the operator chooses max_connections by the pod's memory"
    limit = unknown(why, obj.origin, Setting("max_connections", minimum=1))
    options = common.scalar(obj, "spec", "pxc", "configuration")
    reading = _primary(obj, options, [writer := f"{obj.name}-haproxy"], limit)
    servers = common.count(obj, 3, reading.problems, "spec", "pxc", "size")
    common.spread(reading, [f"{writer}-replicas", f"{obj.name}-pxc"], servers, writer)
    return reading


KINDS = (
    Kind("k8s.mariadb.com", "v1alpha1", "MariaDB", "mariadbs", _read_mariadb),
    Kind("mysql.oracle.com", "v2", "InnoDBCluster", "innodbclusters", _read_innodb),
    Kind("pxc.percona.com", "v1", "PerconaXtraDBCluster", "perconaxtradbclusters", _read_xtradb),
)
