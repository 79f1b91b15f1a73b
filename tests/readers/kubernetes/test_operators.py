import copy
import random

import pytest

from poollint.model.config import Config
from poollint.model.finding import Trouble
from poollint.model.origin import in_file
from poollint.readers.context import Context
from poollint.readers.registry.kinds import KINDS
from poollint.readers.registry.programs import read_program
from poollint.readers.registry.store import Store
from poollint.sources.manifests import objects_in

VERSIONS = {kind.kind: f"{kind.group}/{kind.version}" for kind in KINDS.values()}
CLUSTER = {
    "instances": 3,
    "imageName": "ghcr.io/cloudnative-pg/postgresql:16.4",
    "postgresql": {"parameters": {"max_connections": "200", "idle_session_timeout": "10min"}},
    "managed": {
        "services": {
            "additional": [
                {"selectorType": "rw", "serviceTemplate": {"metadata": {"name": "db-lb"}}}
            ]
        }
    },
}
POOLER = {
    "cluster": {"name": "main"},
    "instances": 2,
    "type": "ro",
    "pgbouncer": {
        "poolMode": "transaction",
        "parameters": {"default_pool_size": "10", "ignore_startup_parameters": "search_path"},
    },
}
ZALANDO = {
    "numberOfInstances": 2,
    "users": {"shop_owner": []},
    "postgresql": {"version": "16"},
    "resources": {"limits": {"memory": "6Gi"}},
    "enableReplicaConnectionPooler": True,
    "connectionPooler": {"maxDBConnections": 60, "mode": "session"},
}
CRUNCHY = {
    "postgresVersion": 16,
    "instances": [{"replicas": 2}, {}],
    "users": [{"name": "shop"}],
    "config": {"parameters": {"max_connections": 300}},
    "patroni": {
        "dynamicConfiguration": {
            "postgresql": {"parameters": {"max_connections": 150, "statement_timeout": "5s"}}
        }
    },
    "proxy": {
        "pgBouncer": {
            "replicas": 2,
            "config": {
                "global": {"pool_mode": "transaction"},
                "databases": {"shop": "host=db-primary pool_size=8"},
                "users": {"shop": "max_user_connections=5"},
            },
        }
    },
}


def read(kind, spec, **others):
    objects = []
    for each, body in {kind: spec, **others}.items():
        metadata = {"name": "db", "namespace": "shop"}
        document = {"apiVersion": VERSIONS[each], "kind": each, "metadata": metadata, "spec": body}
        objects += objects_in(document, in_file("db.yaml"))
    return KINDS[objects[0].type].read(objects[0], Context(Store(objects), Config(), read_program))


def limits(reading):
    return {
        tuple(database.services): (database.max_connections.value, database.max_connections.at_most)
        for database in reading.databases
    }


def test_a_cloudnativepg_clusters_replicas_do_not_add_to_its_primarys_limit():
    reading = read("Cluster", CLUSTER)
    primary = reading.databases[0]
    assert limits(reading) == {
        ("db-rw", "db-lb"): (200, 200),
        ("db-ro",): (200, 400),
        ("db-r",): (200, 600),
    }
    assert (primary.name, primary.version, primary.cutoffs[0].limit.value) == ("shop/db", 16, 6e5)
    assert primary.secrets == ["shop/db-app", "shop/db-superuser"]
    assert primary.max_connections.origin.keys == (
        "spec",
        "postgresql",
        "parameters",
        "max_connections",
    )


def test_a_single_instance_answers_to_the_read_service_too():
    assert limits(read("Cluster", {"instances": 1})) == {("db-rw", "db-r"): (100, 100)}


@pytest.mark.parametrize(("value", "troubles"), [("lots", [Trouble.INVALID]), ("${LIMIT}", [])])
def test_a_limit_that_is_no_number_is_unknown(value, troubles):
    reading = read("Cluster", {"postgresql": {"parameters": {"max_connections": value}}})
    assert reading.databases[0].max_connections.unknowns
    assert [problem.trouble for problem in reading.problems] == troubles


def test_a_cloudnativepg_pooler():
    target = {"apiVersion": VERSIONS["Pooler"], "kind": "Pooler", "name": "db"}
    reading = read(
        "Pooler", POOLER, HorizontalPodAutoscaler={"scaleTargetRef": target, "maxReplicas": 8}
    )
    [pooler] = reading.poolers
    assert reading.problems == []
    assert (pooler.services, pooler.port, pooler.entry_for("any").address.host) == (
        ["db"],
        5432,
        "main-ro",
    )
    assert (pooler.scale.steady().value, pooler.scale.peak().value) == (8, 10)
    assert (pooler.word("pool_mode").value, pooler.number("default_pool_size").at_most) == (
        "transaction",
        10,
    )
    assert (
        pooler.word("ignore_startup_parameters").value == "extra_float_digits,options,search_path"
    )


def test_a_cloudnativepg_pooler_is_in_session_mode_whatever_its_parameters_say():
    reading = read(
        "Pooler",
        {"cluster": {"name": "main"}, "pgbouncer": {"parameters": {"pool_mode": "transaction"}}},
    )
    assert reading.poolers[0].word("pool_mode").value == "session"
    assert [problem.trouble for problem in reading.problems] == [Trouble.INVALID]


@pytest.mark.parametrize(
    ("memory", "limit"),
    [("500Mi", 100), ("3030Mi", 101), ("6Gi", 204), ("8G", 254), ("64Gi", 1000)],
)
def test_zalandos_limit_follows_its_memory(memory, limit):
    reading = read("postgresql", {"resources": {"limits": {"memory": memory}}})
    assert (limits(reading), reading.poolers) == ({("db",): (limit, 1000)}, [])


def test_zalandos_poolers_share_out_their_connections():
    reading = read("postgresql", ZALANDO)
    hosts = {each.services[0]: each.entry_for("shop").address.host for each in reading.poolers}
    keys = ("max_db_connections", "default_pool_size", "reserve_pool_size")
    assert hosts == {"db-pooler": "db", "db-pooler-repl": "db-repl"}
    assert [reading.poolers[0].number(key).at_most for key in keys] == [30, 15, 7]
    assert "shop/shop-owner.db.credentials.postgresql.acid.zalan.do" in reading.databases[0].secrets


@pytest.mark.parametrize("kind", ["PostgresCluster", "PerconaPGCluster"])
def test_crunchy_and_percona(kind):
    reading = read(kind, CRUNCHY)
    [pooler], primary = reading.poolers, reading.databases[0]
    assert reading.problems == []
    assert limits(reading) == {("db-primary", "db-ha"): (300, 300), ("db-replicas",): (300, 600)}
    assert (primary.statement_timeout.value, primary.secrets) == (5000, ["shop/db-pguser-shop"])
    assert (pooler.services, pooler.scale.peak().value, list(pooler.entries)) == (
        ["db-pgbouncer"],
        3,
        ["shop"],
    )
    assert pooler.entries["shop"].settings.numbers["pool_size"].value == 8
    assert pooler.users["shop"].numbers["max_user_connections"].value == 5


def test_a_field_of_the_wrong_type_gives_no_exception():
    rng = random.Random(1)
    specs = {
        "Cluster": CLUSTER,
        "Pooler": POOLER,
        "postgresql": ZALANDO,
        "PostgresCluster": CRUNCHY,
    }
    for _ in range(1000):
        kind = rng.choice(list(specs))
        parent = spec = copy.deepcopy(specs[kind])
        while True:
            key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (isinstance(parent[key], dict | list) and parent[key]) or rng.random() < 0.3:
                break
            parent = parent[key]
        parent[key] = rng.choice([None, True, -1, 0, 1e99, "", "x", [], [1], {}, {"a": {}}])
        reading = read(kind, spec)
        assert reading.databases or reading.poolers
