import pytest

from poollint.model.pool import Feature
from poollint.model.quantity import UNLIMITED
from tests.readers.clients.jvm.apps import PROPERTIES, URL, YAML, only_pool, pom, read, size, uses
from tests.support.containers import in_secret

Q = "quarkus.datasource"


def quarkus(text, env=None, version="3.20.0"):
    build = pom(f"io.quarkus:quarkus-jdbc-postgresql:{version}", boot=None)
    return read({"pom.xml": build, PROPERTIES: f"{Q}.jdbc.url={URL}\n{text}"}, env)


@pytest.mark.parametrize(
    ("version", "expected"),
    [("3.20.0", (20, True)), ("3.31.0", (50, False)), ("3.33.2", (50, True))],
)
def test_quarkus_default_size(version, expected):
    quantity = only_pool(quarkus("", version=version)).size
    assert (quantity.value, quantity.is_known) == expected


@pytest.mark.parametrize(
    ("env", "expected"),
    [({}, 6), ({"QUARKUS_PROFILE": "qa"}, 4), ({"QUARKUS_DATASOURCE_JDBC_MAX_SIZE": "8"}, 8)],
)
def test_quarkus_profiles_and_variables(env, expected):
    text = f"%prod.{Q}.jdbc.max-size=6\n{Q}.jdbc.max-size=4\n%dev.{Q}.jdbc.max-size=2"
    assert size(quarkus(text, env)) == expected


def test_an_unknown_quarkus_profile_leaves_values_assumed():
    env = {"QUARKUS_PROFILE": in_secret("shop/app", "profile")}
    assert only_pool(quarkus(f"{Q}.jdbc.max-size=4", env)).size.assumptions


def test_quarkus_times_are_seconds_unless_they_say_otherwise():
    pool = only_pool(quarkus(f"{Q}.jdbc.acquisition-timeout=2\n{Q}.jdbc.max-lifetime=PT5M"))
    assert (pool.acquire_timeout.value, pool.max_lifetime.value, pool.keepalive.value) == (
        2000,
        300_000,
        120_000,
    )
    assert only_pool(quarkus("")).max_lifetime.value == UNLIMITED


def test_quarkus_named_data_sources():
    pools = quarkus(
        f'{Q}."auditLog".jdbc.url=jdbc:postgresql://audit/a\n{Q}.auditLog.jdbc.max-size=3'
    ).pools
    assert [(pool.name, pool.address.host, pool.size.value) for pool in pools] == [
        ("", "db", 20),
        ("auditLog", "audit", 3),
    ]


def test_quarkus_driver_properties():
    pool = only_pool(quarkus(f"{Q}.jdbc.additional-jdbc-properties.prepareThreshold=0"))
    assert not uses(pool, Feature.NAMED_STATEMENTS)


def test_quarkus_from_variables_alone():
    assert (
        size(
            read(env={"QUARKUS_DATASOURCE_JDBC_URL": URL, "QUARKUS_DATASOURCE_JDBC_MAX_SIZE": "8"})
        )
        == 8
    )


def test_micronaut_has_hikaris_keys_under_each_name():
    text = f"""datasources:
      default:
        url: ${{JDBC_URL:`{URL}`}}
        maximum-pool-size: 4
      audit:
        url: {URL}"""
    files = {"pom.xml": pom("io.micronaut.sql:micronaut-jdbc-hikari", boot=None), YAML: text}
    assert [(pool.address.host, pool.size.value) for pool in read(files).pools] == [
        ("db", 4),
        ("db", 10),
    ]
    assert read(files, {"DATASOURCES_DEFAULT_MAXIMUM_POOL_SIZE": "6"}).pools[0].size.value == 6


@pytest.mark.parametrize(
    ("pool", "setting", "expected"),
    [
        ("tomcat", "", 100),
        ("tomcat", "max-active=7", 7),
        ("tomcat", "maximum-pool-size=7", 100),
        ("dbcp", "", 8),
        ("dbcp", "max-total=5", 5),
    ],
)
def test_micronaut_has_the_keys_and_default_of_the_pool_in_its_build(pool, setting, expected):
    text = "".join(f"datasources.default.{each}\n" for each in (f"url={URL}", setting) if each)
    build = pom(f"io.micronaut.sql:micronaut-jdbc-{pool}", boot=None)
    assert size(read({"pom.xml": build, PROPERTIES: text})) == expected


@pytest.mark.parametrize(
    ("beside", "text", "expected"),
    [
        ((), "", [20]),
        ((), f"{Q}.reactive.max-size=7", [7]),
        (("jdbc-postgresql",), f"{Q}.reactive.max-size=7", [7]),
        (("jdbc-postgresql",), f"{Q}.jdbc.url={URL}\n{Q}.jdbc.max-size=3", [3, 20]),
        (("jdbc-postgresql",), f"{Q}.jdbc.url={URL}\n{Q}.jdbc.max-size=3\n{Q}.reactive=false", [3]),
    ],
)
def test_quarkus_has_a_reactive_pool_alone_or_beside_agroal(beside, text, expected):
    names = (f"io.quarkus:quarkus-{each}:3.20.0" for each in ("reactive-pg-client", *beside))
    settings = f"{Q}.reactive.url=postgresql://db:5432/app\n{text}"
    pools = read({"pom.xml": pom(*names, boot=None), PROPERTIES: settings}).pools
    assert [(pool.address.host, pool.size.value) for pool in pools] == [("db", n) for n in expected]
