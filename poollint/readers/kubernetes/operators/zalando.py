"""Zalando's operator: a postgresql, with its optional poolers."""

import re
import sys
from dataclasses import replace

from poollint.model.origin import default_of
from poollint.model.pooler import Trait
from poollint.model.quantity import Quantity, Setting, assumed, derive, known
from poollint.readers.context import Context, Kind
from poollint.readers.databases.parameters import Parameters
from poollint.readers.kubernetes.operators import common
from poollint.readers.kubernetes.scale import deployment_scale
from poollint.readers.reading import Reading
from poollint.sources.objects import KubeObject, dig, mapping

_POOLER = ("spec", "connectionPooler")
_MEMORY = r"([0-9]{1,15}(?:\.[0-9]+)?)(?:([kKMGT])(i?))?"
_SHARES = {"max_db_connections": 1, "default_pool_size": 2, "reserve_pool_size": 4}
_LIMIT = Setting("max_connections", minimum=1, literal=False)


def read_postgresql(obj: KubeObject, context: Context) -> Reading:
    version = common.major_version(obj, "postgresql", "version")
    parameters = Parameters(version, defaults={"max_connections": _limit_by_memory(obj)})
    reading = common.primary(obj, parameters, ("spec", "postgresql", "parameters"))
    server, spec = reading.databases[0], mapping(obj.body, "spec")
    server.services = [obj.name]
    server.secrets = [
        f"{obj.namespace}/{user.replace('_', '-')}.{obj.name}.credentials.postgresql.acid.zalan.do"
        for user in map(str, ("postgres", *mapping(spec, "users")))
    ]
    instances = common.count(obj, 1, reading.problems, "spec", "numberOfInstances")
    common.add_standbys(reading, [f"{obj.name}-repl"], instances)
    # A connectionPooler section switches the primary's pooler on, unless the flag says otherwise.
    if spec.get("enableConnectionPooler", "connectionPooler" in spec) is True:
        reading.add(_pooler(obj, context, ""))
    if spec.get("enableReplicaConnectionPooler") is True:
        reading.add(_pooler(obj, context, "-repl"))
    return reading


def _limit_by_memory(obj: KubeObject) -> Quantity:
    """Spilo allows one connection for every 30 MiB of the container's memory limit."""
    memory = common.scalar(obj, "spec", "resources", "limits", "memory")
    match = re.fullmatch(_MEMORY, memory.value) if memory else None
    if memory is None or match is None:
        why = f"the operator gives {obj.name} less than 3 GiB of memory"
        return assumed(100, why, default_of("Spilo"), _LIMIT, at_least=100, at_most=1000)
    power = " KMGT".index((match[2] or " ").upper())
    size = float(match[1]) * (1024 if match[3] else 1000) ** power
    # It is worked out once, when the cluster is made, so a later resize changes nothing.
    why = f"{obj.name} was created with the memory limit that it has now"
    limit = min(max(size // 2**20 // 30, 100), 1000)
    return assumed(limit, why, memory.origin, _LIMIT, at_least=100, at_most=1000)


def is_generated(obj: KubeObject, context: Context) -> bool:
    """By default the operator puts no owner reference on what it makes."""
    if not obj.name.endswith(("-pooler", "-pooler-repl")) and obj.kind != "StatefulSet":
        return False
    labels = mapping(obj.body, "spec", "template", "metadata", "labels")
    if labels.get("application") not in ("spilo", "db-connection-pooler"):
        return False
    owner = str(labels.get("cluster-name") or obj.name.rpartition("-pooler")[0])
    return context.objects.get(KINDS[0].type, obj.namespace, owner) is not None


def _pooler(obj: KubeObject, context: Context, suffix: str) -> Reading:
    settings = common.pooler(
        obj,
        f"{obj.name}-pooler{suffix}",
        dig(obj.body, *_POOLER, "dockerImage"),
        auth_user="pooler",
        auth_dbname="postgres",
        max_client_conn="10000",
        idle_transaction_timeout="600",
        ignore_startup_parameters="extra_float_digits,options",
    )
    pooler, numbers = settings.pooler, settings.pooler.settings.numbers
    doubt = "the operator's own configuration keeps its pooler defaults"
    if pooler.has(Trait.CAN_TRACK_STATEMENTS):
        tracked = known(200, default_of("Zalando's pooler image"))
        numbers["max_prepared_statements"] = tracked.assuming("its pooler image is a recent one")
    mode = common.scalar(obj, *_POOLER, "mode") or common.preset(obj, "mode", "transaction")
    mode.assumed = mode.assumed or ("" if mode.origin.document else doubt)
    settings.set("pool_mode", mode)
    instances = common.count(obj, 2, settings.problems, *_POOLER, "numberOfInstances")
    connections = common.count(obj, 60, settings.problems, *_POOLER, "maxDBConnections")
    if connections.origin.document is None:
        connections = connections.assuming(doubt)
    pods = max(instances.value, 1)
    for key, share in _SHARES.items():
        numbers[key] = _share(connections, pods * share)
    # All three follow from one field, so only the cap, which bounds the others, is for remedies.
    setting = Setting("maxDBConnections", unit=1 / pods, minimum=1, literal=False)
    numbers["max_db_connections"].setting = setting
    for name in ("*", "postgres"):
        common.serve_all(settings, obj, obj.name + suffix, name)
    pooler.scale = deployment_scale(obj, context, instances, (), [])
    return settings.reading()


def _share(connections: Quantity, parts: float) -> Quantity:
    share = derive(lambda each: min(each[0], sys.maxsize) // parts, [connections])
    return replace(share, origin=connections.origin)


KINDS = (Kind("acid.zalan.do", "v1", "postgresql", "postgresqls", read_postgresql),)
