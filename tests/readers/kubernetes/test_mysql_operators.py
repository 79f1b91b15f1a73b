import pytest

from tests.support.manifests import config_map, deployment, hikari, manifest, resource

OPTIONS = "[mysqld]\nmax_connections=40\n"


def client(host, size=50, name="app"):
    env = hikari(size) | {"SPRING_DATASOURCE_URL": f"jdbc:mysql://{host}/shop"}
    return deployment(name, env, surge=0)


def mariadb(**spec):
    return resource("k8s.mariadb.com/v1alpha1", "MariaDB", "db", spec=spec)


INNODB = resource(
    "mysql.oracle.com/v2", "InnoDBCluster", "db", spec={"mycnf": OPTIONS, "instances": 3}
)
XTRADB = resource(
    "pxc.percona.com/v1", "PerconaXtraDBCluster", "db", spec={"pxc": {"configuration": OPTIONS}}
)
GALERA = mariadb(myCnf=OPTIONS, replicas=3, galera={"enabled": True})


@pytest.mark.parametrize(
    ("server", "host", "status"),
    [
        (mariadb(myCnf=OPTIONS), "db", 1),
        (mariadb(myCnfConfigMapKeyRef={"name": "options", "key": "my.cnf"}), "db", 1),
        (mariadb(myCnf=OPTIONS, args=["--max-connections=90"]), "db", 0),
        (GALERA, "db-primary", 1),
        (GALERA, "db-secondary", 0),
        (GALERA, "db", 0),
        (INNODB, "db", 1),
        (INNODB, "db:6446", 1),
        (INNODB, "db:6447", 0),
        (XTRADB, "db-haproxy", 1),
        (XTRADB, "db-haproxy-replicas", 0),
    ],
)
def test_going_over_one_servers_limit_is_proven_only_on_the_primary(lint, server, host, status):
    options = config_map("options", {"my.cnf": OPTIONS})
    result = lint({"a.yaml": manifest(server, options, client(host))})
    found = [each for each in result["databases"] if each["peak_connections"]]
    assert [(each["peak_connections"], each["max_connections"]) for each in found] == [(50, 40)]
    assert result.status == status


def test_an_option_file_out_of_sight_leaves_the_default_assumed(lint):
    server = mariadb(myCnfConfigMapKeyRef={"name": "options", "key": "my.cnf"})
    result = lint({"a.yaml": manifest(server, client("db", 200))})
    assert (result.database["max_connections"], result.status) == (151, 0)
