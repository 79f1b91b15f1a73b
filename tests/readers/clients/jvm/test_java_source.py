import pytest

from poollint.model.pool import Feature, Habit
from tests.readers.clients.jvm.apps import (
    PLAIN,
    RESOURCES,
    URL,
    H,
    java,
    only_pool,
    read,
    size,
    spring,
    troubles,
    uses,
)

TWO_BEANS = java(
    "Sources",
    """
class Sources {
  @Bean @Primary @ConfigurationProperties("spring.datasource")
  DataSourceProperties mainProperties() { return new DataSourceProperties(); }
  @Bean @Primary @ConfigurationProperties("spring.datasource.hikari")
  HikariDataSource main(DataSourceProperties properties) {
    return properties.initializeDataSourceBuilder().type(HikariDataSource.class).build();
  }
  @Bean @ConfigurationProperties(prefix = "app.audit")
  DataSource audit() { return DataSourceBuilder.create().build(); }
}""",
)
AUDIT = "app.audit.jdbc-url=jdbc:postgresql://audit/a\n"


def configured(statements, members="", env=None):
    body = f"""class Db {{ static final int SIZE = 2 * 3; {members}
      static DataSource open() {{
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl("{URL}");
        {statements}
        return new HikariDataSource(config);
      }} }}"""
    return read(PLAIN | java("Db", body), env)


def running(statements, members="", files=None, properties=""):
    body = f"""class Repo {{ JdbcTemplate jdbc; {members}
      void run(String tenant) {{ {statements} }} }}"""
    return spring(properties, java("Repo", body) | (files or {}))


def features(pool):
    return [use.feature for use in pool.session_uses if use.feature is not Feature.NAMED_STATEMENTS]


@pytest.mark.parametrize(
    ("expression", "unset", "given"),
    [
        ("20", 20, 20),
        ("SIZE + 1", 7, 7),
        ('Integer.parseInt(System.getenv().getOrDefault("POOL", "4"))', 4, 9),
        ('Integer.parseInt(Optional.ofNullable(System.getenv("POOL")).orElse("4"))', 4, 9),
        ('System.getenv("POOL") != null ? Integer.valueOf(System.getenv("POOL")) : 4', 4, 9),
        ('number("POOL", 4)', 4, 9),
    ],
)
def test_sizes_set_in_code(expression, unset, given):
    helper = """static int number(String name, int fallback) {
      String value = System.getenv(name);
      if (value == null || value.isBlank()) return fallback;
      return Integer.parseInt(value.trim()); }"""
    statement = f"config.setMaximumPoolSize({expression});"
    assert [size(configured(statement, helper, env)) for env in ({}, {"POOL": "9"})] == [
        unset,
        given,
    ]


def test_a_setter_that_runs_only_if_a_variable_is_set():
    statement = """String n = System.getenv("POOL");
      if (n != null) config.setMaximumPoolSize(Integer.parseInt(n));"""
    assert [size(configured(statement, env=env)) for env in ({}, {"POOL": "9"})] == [10, 9]


@pytest.mark.parametrize(
    "statements",
    [
        "config.setMaximumPoolSize(Runtime.getRuntime().availableProcessors() * 2);",
        "Tuning.apply(config);",
        "int n = 4; if (large()) n = 40; config.setMaximumPoolSize(n);",
        'config.setMaximumPoolSize(Integer.parseInt(System.getenv("UNSET")) * 2);',
    ],
)
def test_what_cannot_be_followed_is_unknown(statements):
    reading = configured(statements, env={"POOL": "9"})
    assert only_pool(reading).size.unknowns
    assert reading.problems == []


def test_times_and_driver_properties_set_in_code():
    reading = configured(
        "config.setConnectionTimeout(Duration.ofSeconds(2).toMillis());"
        'config.setMaxLifetime(600); config.addDataSourceProperty("prepareThreshold", "0");'
    )
    pool = only_pool(reading)
    assert (pool.acquire_timeout.value, pool.session_uses, troubles(reading)) == (
        2000,
        (),
        ["setting-overridden"],
    )


def test_code_over_a_properties_file():
    body = """class Db { static HikariConfig config = new HikariConfig("/db.properties");
      static DataSource pool;
      static { config.setConnectionTimeout(1_500L); pool = new HikariDataSource(config); } }"""
    file = {RESOURCES + "db.properties": f"jdbcUrl={URL}\nmaximumPoolSize=7\nconnectionTimeout=900"}
    pool = only_pool(read(PLAIN | file | java("Db", body)))
    assert (pool.size.value, pool.acquire_timeout.value, pool.max_lifetime.is_known) == (
        7,
        1500,
        True,
    )


def test_a_factory_makes_a_pool_for_each_caller():
    body = """class Db {
      @Value("${app.size:4}") int size;
      @Bean DataSource writer() { return pool("rw", size); }
      @Bean DataSource reader() { return pool("ro", 9); }
      private DataSource pool(String host, int size) {
        var source = new HikariDataSource();
        source.setJdbcUrl("jdbc:postgresql://" + host + "/app");
        source.setMaximumPoolSize(size);
        return source; } }"""
    pools = spring("app.size=6", java("Db", body)).pools
    assert [(p.name, p.address.host, p.size.value) for p in pools] == [
        ("writer", "rw", 6),
        ("reader", "ro", 9),
    ]


def test_pools_made_in_a_loop_have_no_known_total():
    body = "class Db { void all() { for (var t : tenants) add(new HikariDataSource()); } }"
    assert only_pool(read(PLAIN | java("Db", body))).size.unknowns


def test_an_own_bean_leaves_springs_keys_inert():
    body = """class Db { @Bean DataSource source(@Value("${spring.datasource.url}") String url) {
      return DataSourceBuilder.create().url(url).build(); } }"""
    reading = spring(f"{H}.maximum-pool-size=4", java("Db", body))
    assert (size(reading), only_pool(reading).address.host, troubles(reading)) == (
        10,
        "db",
        ["setting-ignored"],
    )


def test_beans_bind_the_prefixes_that_their_code_names():
    reading = spring(f"{AUDIT}{H}.maximum-pool-size=4\napp.audit.maximum-pool-size=3", TWO_BEANS)
    assert [(pool.address.host, pool.size.value) for pool in reading.pools] == [
        ("db", 4),
        ("audit", 3),
    ]
    assert reading.problems == []
    (problem,) = spring(f"{AUDIT}app.audit.hikari.maximum-pool-size=3", TWO_BEANS).problems
    assert problem.remedy.text == "rename it to app.audit.maximum-pool-size"


def test_a_properties_class_is_followed():
    files = java(
        "Db",
        """class Db { @Bean DataSource source(Options options) {
      var source = new HikariDataSource();
      source.setMaximumPoolSize(options.getPoolSize()); return source; } }""",
    )
    files |= java(
        "Options",
        """@ConfigurationProperties("app") class Options { int poolSize = 5;
          int getPoolSize() { return poolSize; } }""",
    )
    assert [size(spring(text, files)) for text in ("", "app.pool-size=8")] == [5, 8]


@pytest.mark.parametrize(
    "guard", ['@Profile("test")', '@ConditionalOnProperty(name = "own", havingValue = "true")']
)
def test_a_bean_that_is_not_active_leaves_the_automatic_pool(guard):
    files = java(
        "Db",
        f"{guard} class Db {{ @Bean DataSource source() {{ return new HikariDataSource(); }} }}",
    )
    assert size(spring(f"{H}.maximum-pool-size=4", files)) == 4
    assert (
        size(spring(f"{H}.maximum-pool-size=4\nown=true\nspring.profiles.active=test", files)) == 10
    )


def test_code_that_tunes_a_pool_it_did_not_build_casts_doubt_on_the_settings():
    body = """class Tuner { Object after(Object bean) {
      ((HikariDataSource) bean).setMaximumPoolSize(3); return bean; } }"""
    pool = only_pool(spring(f"{H}.maximum-pool-size=4", java("Tuner", body)))
    assert (pool.size.is_known, pool.acquire_timeout.is_known) == (False, False)


@pytest.mark.parametrize(("comment", "pools"), [("", 0), ("// ", 1)])
def test_the_automatic_pool_can_be_excluded(comment, pools):
    body = comment + "@SpringBootApplication(exclude = DataSourceAutoConfiguration.class)"
    assert len(spring(files=java("A", body)).pools) == pools


def test_a_pool_built_in_scala_is_only_assumed():
    files = {"src/main/scala/Db.scala": "@Bean def source() = new HikariDataSource()"}
    assert only_pool(spring(f"{H}.maximum-pool-size=4", files)).size.assumptions


@pytest.mark.parametrize(
    ("statements", "members", "feature"),
    [
        ('jdbc.execute("LISTEN jobs");', "", Feature.LISTEN),
        ('jdbc.execute("SET search_path TO " + tenant);', "", Feature.SESSION_STATE),
        ('jdbc.execute(String.format("SET ROLE %s", tenant));', "", Feature.SESSION_STATE),
        (
            "jdbc.queryForObject(LOCK, Boolean.class);",
            'static final String LOCK = "SELECT pg_" + "try_advisory_lock(?)";',
            Feature.ADVISORY_LOCK,
        ),
        ('jdbc.update("""\n  CREATE TEMP TABLE t\n  (a int)""");', "", Feature.SESSION_OBJECT),
        (
            'send("PREPARE p AS SELECT 1");',
            "void send(String sql) { jdbc.execute(sql); }",
            Feature.SQL_PREPARE,
        ),
        (
            "",
            '@Query(value = "SELECT pg_advisory_lock(1)", nativeQuery = true) void lock();',
            Feature.ADVISORY_LOCK,
        ),
    ],
)
def test_sql_that_reaches_the_database(statements, members, feature):
    pool = only_pool(running(statements, members))
    assert features(pool) == [feature]
    assert uses(pool, feature)[0].assumed == ""


def test_a_constant_of_another_class_is_reported_where_it_is_written():
    files = java("Sql", 'interface Sql {\n  String WAIT = "LISTEN jobs"; }')
    (use,) = uses(only_pool(running("jdbc.execute(Sql.WAIT);", files=files)), Feature.LISTEN)
    assert (use.origin.path, *use.origin.span) == (*files, 2, 18, 11)


def test_comments_logs_tests_and_harmless_sql_stay_quiet():
    statements = """// jdbc.execute("LISTEN jobs");
      log.info("LISTEN jobs"); String unused = "SET ROLE a";
      jdbc.execute("SET LOCAL lock_timeout = 5"); jdbc.update("UPDATE t " + "SET a = 1");
      jdbc.execute("SELECT pg_advisory_xact_lock(1)");"""
    test = {
        "src/test/java/RepoTest.java": 'class RepoTest { void t() { jdbc.execute("LISTEN a"); } }'
    }
    assert features(only_pool(running(statements, files=test))) == []


def test_sql_on_a_direct_connection_is_not_the_pools():
    statements = """try (var link = DriverManager.getConnection("jdbc:postgresql://direct/app");
      var statement = link.createStatement()) { statement.execute("LISTEN jobs"); }"""
    pool, direct = running(statements).pools
    assert (features(pool), features(direct)) == ([], [Feature.LISTEN])
    assert (direct.address.host, direct.size.value) == ("direct", 1)


def test_of_several_pools_sql_is_proven_only_where_its_connection_is_traced():
    member = '@Qualifier("audit") DataSource source;'
    main, audit = running(
        'new JdbcTemplate(source).execute("LISTEN a");', member, TWO_BEANS, AUDIT
    ).pools
    assert (features(main), [use.assumed for use in uses(audit, Feature.LISTEN)]) == ([], [""])
    main, _ = running('jdbc.execute("LISTEN a");', "", TWO_BEANS, AUDIT).pools
    assert uses(main, Feature.LISTEN)[0].assumed


@pytest.mark.parametrize(
    ("annotation", "statement", "called"),
    [
        (
            "@Transactional",
            'rest.postForObject("/pay", 1, String.class);',
            "RestTemplate.postForObject",
        ),
        ("@Transactional", "Thread.sleep(100);", "Thread.sleep"),
        ("@Transactional", "web.get().retrieve().toBodilessEntity().block();", "WebClient.block"),
        ("@Transactional", "bank.charge();", "Bank.charge"),
        ("@Transactional", "pause();", "Thread.sleep through pause()"),
        ("@Transactional", "web.get().retrieve().toBodilessEntity().subscribe();", None),
        ("@Transactional", "executor.submit(() -> bank.charge());", None),
        ("@Transactional(propagation = Propagation.NOT_SUPPORTED)", "bank.charge();", None),
        ("", "bank.charge();", None),
    ],
)
def test_remote_calls_inside_transactions(annotation, statement, called):
    files = java("Bank", '@FeignClient("bank") interface Bank { void charge(); }')
    files |= java(
        "Shop",
        f"""class Shop {{ RestTemplate rest; WebClient web; Bank bank;
      {annotation} public void buy() {{ {statement} }}
      private void pause() {{ Thread.sleep(5); }} }}""",
    )
    found = [
        each.what
        for each in only_pool(spring(files=files)).observations
        if each.habit is Habit.REMOTE_CALL
    ]
    assert found == [f"buy() calls {called} inside a transaction"] * bool(called)


@pytest.mark.parametrize(("profile", "waits"), [("queue", True), ("cloud", False)])
def test_a_bean_of_another_profile_holds_no_connection(profile, waits):
    code = """@Profile("queue") class Sender { JmsTemplate jms;
      @Transactional public void tell() { jms.convertAndSend("sold"); } }"""
    pool = only_pool(spring(files=java("Sender", code), env={"SPRING_PROFILES_ACTIVE": profile}))
    assert any(each.habit is Habit.REMOTE_CALL for each in pool.observations) == waits
