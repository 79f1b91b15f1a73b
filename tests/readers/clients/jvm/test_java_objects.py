"""Sizes that pass through the application's own objects, and branches that settings decide."""

import pytest

from tests.readers.clients.jvm.apps import PLAIN, RESOURCES, java, only_pool, read, size, spring
from tests.readers.clients.jvm.test_java_idioms import MAKE, plain
from tests.support.containers import UNSEEN

ENV = {"WORKERS": "6", "TIER": "large", "ON": "false", "EMPTY": ""}
ENV |= {"JAVA_TOOL_OPTIONS": "-Dn=9"}
FILE = {RESOURCES + "app.properties": "pool.max=15\n"}
LOADS = """class Config {
  %s static final Properties ALL = new Properties();
  static {
    try (var in = Config.class.getResourceAsStream("/app.properties")) { ALL.load(in); }
    catch (IOException e) { throw new UncheckedIOException(e); } }
  static int number(String key) { return Integer.parseInt(ALL.getProperty(key, "3")); } %s }"""
WORKERS = 'Integer.parseInt(System.getenv().getOrDefault("WORKERS", "2"))'
BUILDER = """static class Builder { int size = 10;
  Builder size(int size) { this.size = size; return this; }
  DataSource build() { return make(size); } }"""


def started(statements, members="", files=None):
    return plain(f"{members} static void main() {{ {statements} }}", files, ENV)


@pytest.mark.parametrize(
    ("statements", "members", "expected"),
    [
        (f"make({WORKERS} * 2 + 1);", "", 13),
        (f"make(new S({WORKERS}).size());", "record S(int n) { int size() { return n * 3; } }", 18),
        ("make(new S(50).n());", "record S(int n) { S { n = Math.min(n, 20); } }", 20),
        ('make(switch (System.getenv("TIER")) { case "large" -> 16; default -> 4; });', "", 16),
        ("make(BIG ? 24 : 4);", 'static final boolean BIG = "big".equals(System.getenv("NO"));', 4),
        ('make(3); if (Boolean.parseBoolean(System.getenv("ON"))) new HikariDataSource();', "", 3),
        (
            'make(Optional.ofNullable(System.getenv("workers".toUpperCase()))'
            ".map(v -> Integer.parseInt(v.trim()) + 1).orElseGet(() -> 2));",
            "",
            7,
        ),
        ('make(Integer.getInteger("WORKERS", 4) + Integer.getInteger("n", 1));', "", 13),
        ('make(Integer.parseInt(System.getenv().getOrDefault("n", "4")));', "", 4),
        ('var v = System.getenv("EMPTY"); make(v.isEmpty() ? 5 : Integer.parseInt(v));', "", 5),
        ("var other = new Builder().size(3); new Builder().size(8).build();", BUILDER, 8),
    ],
)
def test_what_is_followed(statements, members, expected):
    assert size(started(statements, members)) == expected


@pytest.mark.parametrize(
    "statements",
    [
        "var b = new Builder(); Tuning.apply(b); b.build();",
        "var b = new Builder(); if (Flags.large()) b.size(30); b.build();",
        "var b = new Builder(); Flags.size().ifPresent(b::size); b.build();",
        "var b = new Builder(); b.build(); List.of(b).get(0).build();",
        'System.setProperty("size", "9"); make(Integer.getInteger("size", 4));',
        'var env = Map.of("TIER", "9"); make(Integer.parseInt(env.getOrDefault("WORKERS", "4")));',
        "int n = 5; out: { if (Flags.large()) break out; n = 9; } make(n);",
    ],
)
def test_what_other_code_can_change_proves_nothing(statements):
    assert not only_pool(started(statements, BUILDER * ("Builder" in statements))).size.is_known


def test_a_lazy_field_holds_a_pool_for_each_object():
    held = "class C { DataSource o; DataSource get() { if (o == null) o = Db.make(5); return o; } }"
    assert not only_pool(
        started("new C().get(); new C().get();", files=java("C", held))
    ).size.is_known


def test_a_helper_that_only_a_skipped_arm_calls_is_not_known_to_run():
    reading = started(
        'if ("big".equals(System.getenv("TIER"))) more();', "void more() { make(9); }"
    )
    assert only_pool(reading).size.at_least == 0


def test_a_default_that_an_unseen_source_may_replace_decides_nothing():
    code = f"class Db {{ {MAKE} void main() {{ make(%s); }} }}"
    doubled, chosen = (
        only_pool(read(PLAIN | java("Db", code % each), unseen=[UNSEEN])).size
        for each in (f"{WORKERS} * 2", f"{WORKERS} > 4 ? 30 : 5")
    )
    assert (doubled.value, doubled.is_known, chosen.is_known) == (4, False, False)


@pytest.mark.parametrize(
    ("access", "more", "is_known"),
    [
        ("private", "", True),
        ("public", "", False),
        ("private", "static void set(String k, String v) { ALL.put(k, v); }", False),
        ("private", "static Properties all() { return ALL; }", False),
    ],
)
def test_a_properties_file_is_believed_while_nothing_else_writes_to_it(access, more, is_known):
    files = FILE | java("Config", LOADS % (access, more))
    found = only_pool(started('make(Config.number("pool.max"));', files=files)).size
    assert (found.is_known, found.value) == (is_known, 15 * is_known)


@pytest.mark.parametrize(
    "declared",
    [
        """class Sizes { private int workers = 2; private int spare = 3;
        public int getWorkers() { return workers; } public void setWorkers(int n) { workers = n; }
        public int getTotal() { return getWorkers() * 2 + spare; } }""",
        """record Sizes(int workers, @DefaultValue("3") int spare) {
        int getTotal() { return workers() * 2 + spare; } }""",
    ],
)
def test_bound_properties_are_followed_through_their_own_methods(declared):
    bean = MAKE.replace("static DataSource make(int size)", "@Bean DataSource db(Sizes sizes)")
    files = java("Sizes", f'@ConfigurationProperties("app") {declared}') | java(
        "Db", f"class Db {{ {bean.replace('(size)', '(sizes.getTotal())')} }}"
    )
    assert size(spring("app.workers=5", files)) == 13
    assert size(spring("app.workers=5", files, {"APP_WORKERS": "8"})) == 19


def test_a_helper_that_is_too_long_to_follow_does_not_lose_the_pool():
    helpers = "".join(f"static void h{n}() {{ {f'h{n + 1}();' * 9} }}" for n in range(7))
    assert size(started("h0(); make(4);", helpers + "static void h7() {}")) == 4


def test_a_pool_that_no_caller_is_followed_to_is_still_counted():
    chain = "".join(f"static void h{n}() {{ h{n + 1}(); }}" for n in range(9))
    last = 'static void h9() { new HikariDataSource().setJdbcUrl("jdbc:postgresql://db/app"); }'
    source = f"class App {{ static void main() {{ h0(); }} {chain} {last} }}"
    assert only_pool(read(PLAIN | java("App", source))).size.value == 10
