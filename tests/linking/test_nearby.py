"""Clients whose host is out of sight are added up where something shows that they share one."""

import pytest

from tests.linking.test_linking import app, from_secret, peaks
from tests.support.manifests import (
    cluster,
    deployment,
    hikari,
    manifest,
    resource,
    service,
    template,
)

HIDDEN = from_secret("api", "api-url"), from_secret("jobs", "jobs-url")
CHART = {"chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"}


def certainties(result):
    return [term["certainty"] for term in result.database["terms"]]


def test_a_server_that_nothing_names_is_assumed_to_serve_its_namespace(lint):
    server = cluster()
    server["spec"]["postgresql"] = {"parameters": {"max_connections": "15"}}
    result = lint({"a.yaml": manifest(server, *HIDDEN)})
    assert (peaks(result), certainties(result)) == ({"shop/db": 20}, ["assumed"] * 2)
    over = [each for each in result["findings"] if each["rule"] == "fleet-over-budget"]
    assert [each["severity"] for each in over] == ["warning"]


def test_a_job_that_names_the_server_does_not_keep_it_to_itself(lint):
    job = resource("batch/v1", "Job", "dump", spec={"template": template("dump", hikari(1))})
    assert peaks(lint({"a.yaml": manifest(cluster(), job, *HIDDEN)})) == {"shop/db": 21}


@pytest.mark.parametrize(
    "others",
    [
        (cluster(), app("db-rw", "owner", size=3)),
        (cluster(), cluster(name="second")),
        (cluster(namespace="mail"),),
        (deployment("db", image="mysql:8"),),
    ],
    ids=["it has its own client", "two servers", "another namespace", "another engine"],
)
def test_clients_stay_apart_without_such_a_server(lint, others):
    hidden = [deployment("api", hikari() | {"SPRING_DATASOURCE_URL": "jdbc:postgresql://${H}/a"})]
    found = peaks(lint({"a.yaml": manifest(*hidden, *others)}))
    assert [name for name, peak in found.items() if peak >= 10] == ["the database of shop/api"]


@pytest.mark.needs("helm")
def test_a_charts_one_database_service_stands_for_its_server(lint):
    outside = resource("v1", "Service", "sql", spec={"ports": [{"port": 5432}]})
    objects = manifest(outside, service("cache", 6379), *HIDDEN)
    result = lint(CHART | {"chart/templates/all.yaml": objects})
    assert (peaks(result), certainties(result)) == ({"shop/sql": 20}, ["assumed"] * 2)


@pytest.mark.parametrize(("key", "totals"), [("JDBC_URL", [20]), ("replica-url", [10, 10])])
def test_keys_of_one_secret_are_one_server_if_only_their_form_differs(lint, key, totals):
    result = lint({"a.yaml": manifest(from_secret("api", "url"), from_secret("jobs", key))})
    assert list(peaks(result).values()) == totals


def test_a_pool_with_no_address_uses_what_its_pod_migrates(lint):
    url = {"name": "DB_URL", "valueFrom": {"secretKeyRef": {"name": "sql", "key": "url"}}}
    step = {"name": "schema", "image": "liquibase/liquibase:4.20", "env": [url]}
    step["args"] = ["--url=$(DB_URL)", "--changeLogFile=all.xml", "update"]
    env = hikari() | {"SPRING_DATASOURCE_URL": "${set.elsewhere}"}
    result = lint(
        {"a.yaml": manifest(deployment("api", env, 1, 0, pod={"initContainers": [step]}))}
    )
    assert peaks(result) == {"the database in Secret shop/sql (url)": 10}
    assert "assumed" in certainties(result)


@pytest.mark.parametrize(("image", "peak"), [("mysql:8", 1 + 5), ("postgres:16", 1)])
def test_a_server_that_only_its_backup_names_is_free_for_a_neighbour(lint, image, peak):
    dump = template("dump", image="mysql:8", command=["mysqldump", "-h", "db", "stats"])
    backup = resource(
        "batch/v1", "CronJob", "dump", spec={"jobTemplate": {"spec": {"template": dump}}}
    )
    matomo = deployment("matomo", surge=0, image="matomo:5-fpm")
    objects = deployment("db", image=image), service("db"), backup, matomo
    databases = lint({"a.yaml": manifest(*objects)})["databases"]
    assert [each["peak_connections"] for each in databases if each["name"] == "shop/db"] == [peak]


@pytest.mark.parametrize(("name", "is_joined"), [("notes-db-copy", False), ("db-copy", True)])
def test_a_client_named_for_a_document_store_is_not_given_to_the_sql_server(lint, name, is_joined):
    url = {"secretKeyRef": {"name": "copy", "key": "url"}}
    copier = deployment(name, {"DATABASE_URL": url, "DB_POOL_SIZE": 3}, surge=0)
    result = lint({"a.yaml": manifest(cluster(), service("notes-db", 27017), copier)})
    assert (peaks(result).get("shop/db") == 3) is is_joined


def hostless(name, secret, prefix="DB"):
    password = {f"{prefix}_PASSWORD": {"secretKeyRef": {"name": secret, "key": "password"}}}
    return deployment(name, password | {"DB_POOL_SIZE": 3}, surge=0, image=f"acme/{name}")


@pytest.mark.parametrize(
    ("secrets", "totals"),
    [(("shop-db", "shop-db"), [6]), (("shop-db", "mail-db"), [3, 3]), (("all", "all"), [3, 3])],
)
def test_clients_with_no_host_share_a_server_if_they_share_its_secret(lint, secrets, totals):
    result = lint({"a.yaml": manifest(*map(hostless, ("api", "jobs"), secrets))})
    assert list(peaks(result).values()) == totals


@pytest.mark.needs("helm")
def test_a_charts_clients_with_no_host_share_a_server_of_their_engine(lint):
    objects = manifest(
        hostless("api", "a", "POSTGRES"),
        hostless("jobs", "b"),
        hostless("blog", "c", "MYSQL"),
    )
    result = lint(CHART | {"chart/templates/all.yaml": objects})
    assert sorted(peaks(result).values()) == [3, 6]


@pytest.mark.parametrize(("host", "terms"), [("a1.rds.example.com", 2), ("box.example.com", 1)])
def test_a_plain_host_variable_leads_to_the_database_that_others_use_there(lint, host, terms):
    result = lint({"a.yaml": manifest(deployment("audit", {"HOST": host}), app(host))})
    assert len(result.database["terms"]) == terms


def managed(name, engine="postgres"):
    fields = f'identifier = "{name}"\nengine = "{engine}"\ninstance_class = "db.t3.micro"'
    return {f"infra/{name}.tf": f'resource "aws_db_instance" "{name}" {{\n{fields}\n}}\n'}


def test_the_only_managed_server_is_assumed_to_be_behind_each_secret(lint):
    result = lint({"a.yaml": manifest(*HIDDEN)} | managed("shop"))
    assert (peaks(result), certainties(result)) == ({"aws_db_instance.shop": 20}, ["assumed"] * 2)


@pytest.mark.parametrize(
    ("servers", "objects"),
    [
        (managed("shop") | managed("mail"), HIDDEN),
        (managed("shop"), (*HIDDEN, cluster(), cluster(name="second"))),
        (managed("shop"), [from_secret("api", "replica-url")]),
    ],
    ids=["two of them", "servers beside the client", "a replica's address"],
)
def test_a_managed_server_is_not_guessed_where_there_may_be_another(lint, servers, objects):
    assert "aws_db_instance.shop" not in peaks(lint({"a.yaml": manifest(*objects)} | servers))
