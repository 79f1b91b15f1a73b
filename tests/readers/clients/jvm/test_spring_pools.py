import pytest

from poollint.model.pool import Feature, Habit, PoolKind
from poollint.model.quantity import UNLIMITED
from tests.readers.clients.jvm.apps import (
    DRIVER,
    JPA,
    PROPERTIES,
    URL,
    H,
    only_pool,
    place,
    pom,
    read,
    size,
    spring,
    troubles,
    uses,
)
from tests.support.containers import UNSEEN, in_secret

WEB = "org.springframework.boot:spring-boot-starter-web"
FLYWAY = "org.flywaydb:flyway-core"
BLIND = {"SPRING_DATASOURCE_URL": URL}


def with_url(query, more="", **options):
    return only_pool(spring(f"spring.datasource.url={URL}{query}\n{more}", **options))


def test_a_container_with_no_sign_of_the_jvm_is_not_claimed():
    assert read(env={"DATABASE_URL": "postgresql://db/app", "JAVA_TOOL_OPTIONS": "-Xmx1g"}) is None


@pytest.mark.parametrize(
    "fields", [{"image": "flyway/flyway:10"}, {"command": ["pg_dump"]}, {"image": "busybox"}]
)
def test_tools_that_inherit_spring_variables_are_not_claimed(fields):
    assert read(env=BLIND, **fields) is None


def test_an_application_without_jdbc_has_no_pool():
    assert read({"pom.xml": pom(WEB)}, BLIND).pools == []


def test_an_embedded_database_is_no_pool_unless_a_secret_may_replace_it():
    text = "spring.datasource.url=jdbc:h2:mem:app"
    assert spring(text).pools == []
    assert read({"pom.xml": pom(JPA, "com.h2database:h2")}).pools == []
    assert only_pool(spring(text, unseen=[UNSEEN])).address.gap.secret == "shop/app"


@pytest.mark.parametrize(
    "url",
    [f'"{URL}"', "postgresql://a:b@db/app", "jdbc:postgres://db/app", "jdbc:postgresql://db:5432"],
)
def test_urls_that_no_driver_accepts(url):
    assert troubles(spring(f"spring.datasource.url={url}")) == ["setting-invalid"]


def test_the_pools_own_url_wins():
    assert only_pool(spring(f"{H}.jdbc-url=jdbc:postgresql://other/app")).address.host == "other"


def test_with_no_url_the_conventional_variables_give_the_address():
    env = {"SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE": "4", "DB_HOST": "pg"}
    assert only_pool(read(env=env)).address.host == "pg"


@pytest.mark.parametrize(
    ("type", "settings", "expected"),
    [
        ("org.apache.tomcat.jdbc.pool.DataSource", "", (100, 30_000, UNLIMITED)),
        (
            "org.apache.tomcat.jdbc.pool.DataSource",
            "spring.datasource.tomcat.max-active=7",
            (7, 30_000, UNLIMITED),
        ),
        ("org.apache.commons.dbcp2.BasicDataSource", "", (8, UNLIMITED, UNLIMITED)),
        (
            "org.apache.commons.dbcp2.BasicDataSource",
            "spring.datasource.dbcp2.max-wait-millis=900",
            (8, 900, UNLIMITED),
        ),
    ],
)
def test_only_the_chosen_pools_prefix_binds(type, settings, expected):
    pool = only_pool(spring(f"spring.datasource.type={type}\n{H}.maximum-pool-size=3\n{settings}"))
    assert (pool.size.value, pool.acquire_timeout.value, pool.max_lifetime.value) == expected


def test_a_pool_type_that_is_not_read_has_an_unknown_size():
    assert only_pool(spring("spring.datasource.type=com.acme.Pool")).size.unknowns


def test_r2dbc_turns_the_automatic_pool_off():
    files = {"pom.xml": pom(JPA, "org.postgresql:r2dbc-postgresql")}
    text = "spring.r2dbc.url=r2dbc:postgresql://pg/app\nspring.r2dbc.pool.max-size=7\nspring.r2dbc.pool.max-acquire-time=3s"
    pool = only_pool(spring(text, files))
    assert (pool.library, pool.address.host, pool.size.value, pool.acquire_timeout.value) == (
        "R2DBC",
        "pg",
        7,
        3000,
    )
    assert size(spring("spring.r2dbc.url=r2dbc:pool:postgresql://pg/app?maxSize=5", files)) == 5
    assert set(troubles(spring(text.replace("r2dbc:p", "r2dbc:pool:p"), files))) == {
        "setting-invalid"
    }


def test_a_further_data_source_of_an_unseen_image_is_proven_by_its_size():
    env = BLIND | {
        "SPRING_DATASOURCE_REPLICA_JDBC_URL": "jdbc:postgresql://ro/app",
        "SPRING_DATASOURCE_REPLICA_MAXIMUM_POOL_SIZE": "4",
    }
    found = {
        pool.address.host: (pool.size.value, pool.size.is_known) for pool in read(env=env).pools
    }
    assert found == {"db": (10, False), "ro": (4, True)}


def test_a_further_url_alone_is_only_assumed_to_have_a_pool():
    reading = read({"pom.xml": pom(JPA, DRIVER), PROPERTIES: f"app.datasource.url={URL}"})
    assert only_pool(reading).size.assumptions == (
        "the application builds a HikariCP pool from app.datasource",
    )


@pytest.mark.parametrize(
    ("query", "more", "named"),
    [
        ("", "", True),
        ("?prepareThreshold=0", "", False),
        ("?preferQueryMode=simple", "", False),
        ("?preparethreshold=0", "", True),
        ("?ssl=true;prepareThreshold=0", "", True),
        ("?prepareThreshold=1000", "", True),
        ("?preparedStatementCacheQueries=0", "", True),
        ("", f"{H}.data-source-properties.prepareThreshold=0", False),
        ("", f"{H}.dataSourceProperties[prepareThreshold]=0", False),
        ("", f"{H}.data-source-properties.prepare-threshold=0", True),
        ("", f"{H}.dataSource.prepareThreshold=0", True),
        ("?prepareThreshold=5", f"{H}.data-source-properties.prepareThreshold=0", True),
    ],
)
def test_named_statements(query, more, named):
    assert [use.assumed for use in uses(with_url(query, more), Feature.NAMED_STATEMENTS)] == [
        ""
    ] * named


def test_a_driver_property_in_the_environment_needs_a_file_to_spell_it():
    env = {"SPRING_DATASOURCE_HIKARI_DATASOURCEPROPERTIES_PREPARETHRESHOLD": "0"}
    assert uses(with_url("", env=env), Feature.NAMED_STATEMENTS)
    spelt = f"{H}.data-source-properties.prepareThreshold=5"
    assert not uses(with_url("", spelt, env=env), Feature.NAMED_STATEMENTS)


@pytest.mark.parametrize(
    ("query", "added"), [("", "?prepareThreshold=0"), ("?ssl=true", "&prepareThreshold=0")]
)
def test_the_remedy_for_named_statements_appends_to_the_url(query, added):
    (use,) = uses(with_url(query), Feature.NAMED_STATEMENTS)
    assert (use.remedy.safe, *use.remedy.edit[1:]) == (True, added, "append")
    assert place(use.remedy.edit.origin) == (PROPERTIES, 2, 23, len(URL + query))


def test_named_statements_are_only_assumed_with_no_source_in_sight():
    (use,) = only_pool(read(env=BLIND)).session_uses
    assert use.assumed == "the image does not set prepareThreshold"


def test_a_url_out_of_sight_proves_nothing_about_statements():
    (use,) = only_pool(
        spring(env={"SPRING_DATASOURCE_URL": in_secret("shop/db", "url")})
    ).session_uses
    assert (bool(use.assumed), use.remedy.edit) == (True, None)


def test_mysql_has_none_of_pgjdbcs_habits():
    assert (
        only_pool(spring(f"spring.datasource.url=jdbc:mysql://db/app\n{H}.schema=a")).session_uses
        == ()
    )


@pytest.mark.parametrize(
    ("boot", "sent"), [("3.3.7", True), ("3.3.8", False), ("3.4.1", True), ("3.4.2", False)]
)
def test_extra_float_digits_follows_the_driver_version(boot, sent):
    pool = with_url("", files={"pom.xml": pom(JPA, DRIVER, boot=boot)})
    assert [use.parameter for use in uses(pool, Feature.STARTUP_PARAMETER)] == [
        "extra_float_digits"
    ] * sent


def test_start_up_parameters_and_their_timeouts():
    pool = with_url("?currentSchema=s1&options=-c%20statement_timeout=5000")
    sent = [(use.parameter, use.in_options) for use in uses(pool, Feature.STARTUP_PARAMETER)]
    assert sent == [("search_path", False), ("statement_timeout", True)]
    assert pool.statement_timeout.value == 5000
    assert with_url("?socketTimeout=30").statement_timeout.value == 30_000


@pytest.mark.parametrize(
    ("query", "more", "parameters"),
    [
        ("", f"{H}.schema=s1", ["search_path"]),
        ("", f"{H}.catalog=c", []),
        ("", f"{H}.transaction-isolation=TRANSACTION_READ_COMMITTED", []),
        (
            "",
            f"{H}.transaction-isolation=TRANSACTION_SERIALIZABLE",
            ["default_transaction_isolation"],
        ),
        ("", f"{H}.connection-init-sql=SET statement_timeout=5000", ["statement_timeout"]),
        ("", f"{H}.connection-init-sql=SELECT 1", []),
        ("", f"{H}.read-only=true", []),
        ("?readOnlyMode=always", f"{H}.read-only=true", ["default_transaction_read_only"]),
        ("?readOnlyMode=always", f"{H}.read-only=true\n{H}.auto-commit=false", []),
    ],
)
def test_session_state(query, more, parameters):
    assert [
        use.parameter for use in uses(with_url(query, more), Feature.SESSION_STATE)
    ] == parameters


def test_an_isolation_level_needs_its_jdbc_name():
    assert troubles(spring(f"{H}.transaction-isolation=SERIALIZABLE")) == ["setting-invalid"]


@pytest.mark.parametrize(
    ("boot", "flyway", "more", "locks"),
    [
        ("2.7.18", FLYWAY, "", True),
        ("3.0.0", FLYWAY, "", False),
        ("2.7.18", f"{FLYWAY}:9.1.2", "", False),
        ("3.5.0", f"{FLYWAY}:9.1.1", "", True),
        ("2.7.18", FLYWAY, "spring.flyway.enabled=false", False),
        ("2.7.18", f"{FLYWAY}::test", "", False),
        ("3.2.0", FLYWAY, "spring.flyway.postgresql.transactional-lock=false", True),
        ("3.1.0", FLYWAY, "spring.flyway.postgresql.transactional-lock=false", False),
    ],
)
def test_flyways_session_lock(boot, flyway, more, locks):
    pool = only_pool(spring(more, {"pom.xml": pom(JPA, flyway, boot=boot)}))
    assert [use.assumed for use in uses(pool, Feature.ADVISORY_LOCK)] == [""] * locks


def test_a_flyway_url_takes_the_lock_off_the_pool():
    files = {"pom.xml": pom(JPA, FLYWAY, boot="2.7.18")}
    main, own = spring("spring.flyway.url=jdbc:postgresql://direct/app", files).pools
    assert (own.kind, own.size.value, own.address.host) == (PoolKind.MIGRATION, 2, "direct")
    assert [len(uses(pool, Feature.ADVISORY_LOCK)) for pool in (main, own)] == [0, 1]


@pytest.mark.parametrize(
    ("version", "proven"), [("4.29.2", [True]), ("4.31.1", [False]), ("5.0.3", [])]
)
def test_liquibases_search_path(version, proven):
    pool = only_pool(spring(files={"pom.xml": pom(JPA, f"org.liquibase:liquibase-core:{version}")}))
    assert [not use.assumed for use in uses(pool, Feature.SESSION_STATE)] == proven


def test_habits_are_observed_only_with_the_source_in_sight():
    def habits(reading):
        return {each.habit for each in only_pool(reading).observations}

    files = {"pom.xml": pom(JPA, WEB)}
    assert habits(spring(files=files)) == {Habit.OPEN_IN_VIEW, Habit.NO_LEAK_DETECTION}
    assert (
        habits(spring(f"spring.jpa.open-in-view=false\n{H}.leak-detection-threshold=9000", files))
        == set()
    )
    assert habits(read(env=BLIND)) == set()
