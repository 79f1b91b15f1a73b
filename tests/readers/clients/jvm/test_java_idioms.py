"""How often code makes a pool, and where else it takes settings from."""

import pytest

from poollint.model.pool import Feature, PoolKind
from poollint.model.quantity import UNLIMITED
from tests.readers.clients.jvm.apps import (
    DRIVER,
    PLAIN,
    RESOURCES,
    URL,
    H,
    java,
    only_pool,
    place,
    pom,
    read,
    size,
    spring,
    troubles,
    uses,
)

MAKE = f"""static DataSource make(int size) {{
  HikariConfig config = new HikariConfig();
  config.setJdbcUrl("{URL}");
  config.setMaximumPoolSize(size);
  return new HikariDataSource(config);
}}"""
CALLERS = java(
    "Dao",
    """class Dao {
      void one() { Db.get().getConnection(); }
      void each() { for (int i = 0; i < 3; i++) Db.get().getConnection(); }
      void again() { one(); } }""",
)


def plain(members, files=None, env=None):
    return read(PLAIN | java("Db", f"class Db {{ {MAKE} {members} }}") | (files or {}), env)


@pytest.mark.parametrize(
    ("field", "body"),
    [
        ("ds = make(7)", ""),
        ("ds", "if (ds == null) { ds = make(7); }"),
        ("ds", "if (ds == null) { synchronized (Db.class) { if (ds == null) ds = make(7); } }"),
        ("ds", "if (ds != null) { return ds; } ds = make(7);"),
    ],
)
def test_a_pool_kept_in_a_field_counts_once_however_many_ask_for_it(field, body):
    members = f"static DataSource {field}; static DataSource get() {{ {body} return ds; }}"
    assert size(plain(members, CALLERS)) == 7


def test_remembering_the_first_of_many_pools_does_not_make_them_one():
    members = """static DataSource first; static void open(List<String> tenants) {
      for (String t : tenants) { DataSource ds = make(7); if (first == null) first = ds; } }"""
    assert only_pool(plain(members)).size.unknowns


def test_a_fallback_for_an_empty_number_does_not_replace_the_setting():
    body = f"""class Db {{ @Value("${{pool}}") Integer size; {MAKE}
      @Bean DataSource ds() {{ if (size == null) size = 3; return make(size); }} }}"""
    assert size(spring("pool=7", java("Db", body))) == 7


def test_each_call_of_a_constructor_makes_a_pool_from_its_arguments():
    main = java("Main", "class Main { void main() { new Db(7); new Db(9); } }")
    reading = plain("DataSource ds; Db(int size) { this.ds = make(size); }", main)
    assert [(pool.size.value, pool.size.is_known) for pool in reading.pools] == [
        (7, True),
        (9, True),
    ]


def test_a_field_that_a_constructor_replaces_loses_its_initial_value():
    members = "int size = 5; Db(int size) { this.size = size; } void start() { make(size); }"
    assert only_pool(plain(members)).size.unknowns


@pytest.mark.parametrize(
    ("body", "is_unbounded"),
    [
        ("make(7).getConnection();", True),
        ("new JdbcTemplate(make(7)).execute(sql);", True),
        ("try (var ds = make(7)) { ds.getConnection(); }", False),
        ("var ds = make(7); ds.close();", False),
        ("kept = make(7);", False),
        ("if (kept == null) kept = make(7);", False),
        ("cache.put(sql, make(7));", False),
    ],
)
def test_a_pool_that_a_handler_makes_and_drops_is_unbounded(body, is_unbounded):
    pool = only_pool(plain(f'DataSource kept; @GetMapping("/") void get(String sql) {{ {body} }}'))
    assert (pool.kind is PoolKind.PER_REQUEST) == is_unbounded
    assert pool.size.at_least == (UNLIMITED if is_unbounded else 7)


@pytest.mark.parametrize(("env", "expected"), [({}, 5), ({"POOL": "8"}, 8)])
def test_an_optional_is_followed_through_its_conversion(env, expected):
    written = 'Optional.ofNullable(System.getenv("POOL")).map(Integer::parseInt).orElse(5)'
    assert size(plain(f"void main() {{ make({written}); }}", env=env)) == expected


def test_an_optional_that_is_mapped_by_other_code_is_unknown():
    written = 'Optional.ofNullable(System.getenv("POOL")).map(Db::twice).orElse(5)'
    assert only_pool(plain(f"void main() {{ make({written}); }}", env={"POOL": "8"})).size.unknowns


def loading(stream, then=""):
    body = f"""class Db {{ void main() {{ Properties all = new Properties();
      try (InputStream in = {stream}) {{ all.load(in); }} {then}
      new HikariDataSource(new HikariConfig(all)); }} }}"""
    file = {RESOURCES + "db.properties": f"jdbcUrl={URL}\nmaximumPoolSize=7\n"}
    return read(PLAIN | java("Db", body) | file)


def test_properties_loaded_from_a_file_are_read_as_that_file():
    stream = 'Db.class.getResourceAsStream("/db.properties")'
    origin = only_pool(loading(stream)).size.origin
    assert place(origin) == (RESOURCES + "db.properties", 2, 17, 1)
    assert size(loading(stream, 'all.setProperty("maximumPoolSize", "9");')) == 9
    assert only_pool(loading(stream, "all.putAll(others);")).size.unknowns
    assert only_pool(loading('new FileInputStream("/etc/other.properties")')).size.unknowns


@pytest.mark.parametrize(
    ("marks", "own", "expected"),
    [
        ('@PropertySource("classpath:db.properties")', "", (7, True)),
        ('@PropertySource(value = {"${which:db}.properties"})', "", (7, True)),
        ('@PropertySource("classpath:db.properties")', f"{H}.maximum-pool-size=9", (9, True)),
        (
            '@PropertySources({@PropertySource("a.x"), @PropertySource("db.properties")})',
            "",
            (7, True),
        ),
        ('@Profile("eu") @PropertySource("classpath:db.properties")', "", (7, False)),
        ('// @PropertySource("classpath:db.properties")\n', "", (10, True)),
    ],
)
def test_a_property_source_lies_beneath_the_applications_files(marks, own, expected):
    file = {RESOURCES + "db.properties": f"{H}.maximum-pool-size=7"}
    found = only_pool(spring(own, java("Db", f"{marks} class Db {{}}") | file)).size
    assert (found.value, found.is_known) == expected


def test_a_setting_made_in_code_leaves_the_default_assumed():
    body = f'class App {{ void main() {{ System.setProperty("{H}.maximum-pool-size", "50"); }} }}'
    assert only_pool(spring("", java("App", body))).size.assumptions


def test_a_driver_with_no_pool_in_sight_is_a_client_of_unknown_size():
    files = {"pom.xml": pom("io.dropwizard:dropwizard-db:4.0.7", DRIVER, boot=None)}
    reading = read(files)
    assert (bool(only_pool(reading).size.unknowns), troubles(reading)) == (True, [])
    assert read({"pom.xml": pom("io.dropwizard:dropwizard-core:4.0.7", boot=None)}) is None


@pytest.mark.parametrize(("type", "sets"), [("Connection", True), ("Table", False)])
def test_a_schema_set_on_a_connection_is_session_state(type, sets):
    body = f"class Tenants {{ void use({type} it, String name) {{ it.setSchema(name); }} }}"
    found = uses(only_pool(spring("", java("Tenants", body))), Feature.SESSION_STATE)
    assert [(use.parameter, use.assumed) for use in found] == [("search_path", "")] * sets


def test_a_callback_runs_on_the_data_source_of_its_template():
    body = f"""class Db {{ {MAKE} void main() {{ make(7);
      JdbcTemplate own = new JdbcTemplate(make(1));
      own.execute((Connection c) -> c.createStatement().execute("LISTEN jobs")); }} }}"""
    pools = read(PLAIN | java("Db", body)).pools
    assert [[use.assumed for use in uses(pool, Feature.LISTEN)] for pool in pools] == [[], [""]]


@pytest.mark.parametrize(
    ("line", "proven"),
    [
        ('fun run() { jdbc.execute("select pg_advisory_lock($id)") }', [True]),
        ('fun run() { jdbc.execute("""\n select pg_advisory_lock(1)\n""") }', [True]),
        ('@Profile("eu") fun run() { jdbc.execute("select pg_advisory_lock(1)") }', [False]),
        ('fun run() { jdbc.execute("select pg_advisory_xact_lock(1)") }', []),
        ('fun run() { log.info("select pg_advisory_lock(1)") }', []),
        ('  // jdbc.execute("select pg_advisory_lock(1)")', []),
    ],
)
def test_sql_written_out_in_kotlin_is_read(line, proven):
    files = {"src/main/kotlin/Lock.kt": f"/* A\n lock. */\nclass Lock {{\n{line}\n}}"}
    found = uses(only_pool(spring("", files)), Feature.ADVISORY_LOCK)
    assert [not use.assumed for use in found] == proven
    assert [use.origin.span[0] for use in found] == [4] * len(proven)


@pytest.mark.parametrize(("mark", "sizes"), [("", [3]), ("(defaultCandidate = false)", [3, 7])])
def test_a_bean_that_is_no_default_candidate_leaves_the_automatic_pool(mark, sizes):
    body = f"class Db {{ {MAKE} @Bean{mark} DataSource second() {{ return make(3); }} }}"
    reading = spring(f"{H}.maximum-pool-size=7", java("Db", body))
    assert [pool.size.at_least for pool in reading.pools] == sizes


def test_a_bean_may_be_named_by_a_constant():
    body = f"""class Db {{ static final String NAME = "main"; {MAKE}
      @Bean(Db.NAME) DataSource ds() {{ return make(7); }} }}"""
    assert only_pool(spring("", java("Db", body))).name == "main"


@pytest.mark.parametrize(("setting", "is_unknown"), [("", False), ("maximumPoolSize = 50", True)])
def test_no_default_stands_for_a_size_that_unread_kotlin_sets(setting, is_unknown):
    bean = f"@Bean fun ds() = DataSourceBuilder.create().build().apply {{ {setting} }}"
    files = {"src/main/kotlin/Db.kt": bean}
    found = only_pool(spring("", files)).size
    assert (bool(found.unknowns), bool(found.assumptions)) == (is_unknown, not is_unknown)


def test_a_class_that_extends_the_configuration_is_bound_to_its_prefix():
    body = """@ConfigurationProperties("app") class Db extends HikariConfig {
      @Bean DataSource ds() { return new HikariDataSource(this); } }"""
    assert size(spring(f"app.jdbc-url={URL}\napp.maximum-pool-size=7", java("Db", body))) == 7


@pytest.mark.parametrize(("threshold", "names"), [("0", False), ("5", True)])
def test_driver_properties_are_followed_through_a_properties_object(threshold, names):
    body = f"""class Db {{ void main() {{ Properties driver = new Properties();
      driver.put("prepareThreshold", "{threshold}");
      HikariDataSource ds = new HikariDataSource(); ds.setJdbcUrl("{URL}");
      ds.setDataSourceProperties(driver); }} }}"""
    found = uses(only_pool(read(PLAIN | java("Db", body))), Feature.NAMED_STATEMENTS)
    assert [use.assumed for use in found] == [""] * names


@pytest.mark.parametrize(
    "change", ["n++;", "--n;", "while (more()) n++;", "do { n += 2; } while (more());"]
)
def test_a_size_that_code_counts_up_is_unknown(change):
    members = f"static DataSource open() {{ int n = 7; {change} return make(n); }}"
    assert only_pool(plain(members)).size.unknowns


@pytest.mark.parametrize(
    "callers",
    [
        {"A": "class A extends Db { A() { one = make(7); other = make(7); } }"},
        {"A": "class A { Db db; void start() { Db.make(7); db.make(7); } }"},
        {
            "A": "class A { static DataSource open() { return Db.make(7); } }",
            "B": "class B { void start() { A.open(); A.open(); } }",
        },
    ],
)
def test_a_call_that_is_not_traced_may_make_another_pool(callers):
    files = {
        path: text for name, body in callers.items() for path, text in java(name, body).items()
    }
    assert sum(pool.size.at_most for pool in plain("", files).pools) >= 14


@pytest.mark.parametrize(
    ("test", "is_known"),
    [
        ('v != null && v.length() > 0 && !"".equals(v)', True),
        ('System.getenv().containsKey("SIZE")', True),
        ('System.getenv("OTHER") != null', False),
        ("Flags.isLarge()", False),
    ],
)
def test_a_constant_is_a_default_only_beside_a_test_of_the_same_look_up(test, is_known):
    members = f"""void start() {{
      String v = System.getenv("SIZE"); make({test} ? Integer.parseInt(v) : 3); }}"""
    found = only_pool(plain(members, env={"SIZE": "6"})).size
    assert (found.is_known and found.value == 6) == is_known
