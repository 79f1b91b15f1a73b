"""Names, values and placeholders, as Spring Boot 3.5 and 4.1 were seen to bind them."""

import pytest

from tests.readers.clients.jvm.apps import (
    PROPERTIES,
    URL,
    YAML,
    H,
    only_pool,
    place,
    read,
    size,
    spring,
    troubles,
)
from tests.support.containers import UNSEEN, in_secret

E = "SPRING_DATASOURCE_HIKARI_"
BLIND = {"SPRING_DATASOURCE_URL": URL}


@pytest.mark.parametrize(
    "leaf", ["maximum-pool-size", "maximumPoolSize", "maximum_pool_size", "MAXIMUMPOOLSIZE"]
)
def test_spellings_that_bind_in_a_file(leaf):
    reading = spring(f"{H}.{leaf}=7")
    assert (size(reading), reading.problems) == (7, [])


@pytest.mark.parametrize(
    "name",
    [
        E + "MAXIMUMPOOLSIZE",
        E + "MAXIMUM_POOL_SIZE",
        (E + "maximumpoolsize").lower(),
        f"{H}.maximumPoolSize",
    ],
)
def test_spellings_that_bind_in_the_environment(name):
    reading = read(env={**BLIND, name: "7"})
    assert (size(reading), reading.problems) == (7, [])


@pytest.mark.parametrize(
    "key",
    [
        f"{H}.maximum.pool.size",
        f"{H}.max-pool-size",
        f"{H}.maximum-pool-sise",
        "spring.hikari.maximum-pool-size",
        "spring.datasource.maximum-pool-size",
        "spring.datasource.max-active",
        "spring.datasource.tomcat.max-active",
        "spring.jpa.properties.hibernate.hikari.maximumPoolSize",
        E + "MAXIMUMPOOLSIZE",
    ],
)
def test_a_look_alike_does_nothing_and_is_renamed(key):
    reading = spring(f"{key}=7")
    (problem,) = reading.problems
    assert (size(reading), problem.trouble.value, problem.assumed) == (10, "setting-ignored", "")
    assert problem.remedy.edit[1:] == (f"{H}.maximum-pool-size", "rename")
    assert problem.remedy.safe


@pytest.mark.parametrize(
    ("name", "right"),
    [
        (E + "MAXIMUM_POOLSIZE", "MAXIMUMPOOLSIZE"),
        (E + "MAXIMUMPOOL_SIZE", "MAXIMUMPOOLSIZE"),
        ("SPRING_DATA_SOURCE_HIKARI_MAXIMUMPOOLSIZE", "MAXIMUMPOOLSIZE"),
        (E + "MAX_LIFE_TIME", "MAXLIFETIME"),
        (E + "KEEP_ALIVE_TIME", "KEEPALIVETIME"),
    ],
)
def test_look_alike_variables(name, right):
    reading = read(env={**BLIND, name: "40000"})
    assert only_pool(reading).size.value == 10
    assert [problem.remedy.edit.text for problem in reading.problems] == [E + right]


def test_a_nested_key_is_renamed_only_where_its_own_line_can_say_it():
    text = """spring.datasource:
      max-wait: 900
      hikari: {max-pool-size: 4}
      tomcat: {min-idle: 2}"""
    edits = [problem.remedy.edit for problem in spring(files={YAML: text}).problems]
    assert [edit and edit.text for edit in edits] == [
        "hikari.connection-timeout",
        "maximum-pool-size",
        None,
    ]


def test_a_look_alike_that_a_placeholder_reads_is_in_use():
    reading = spring(
        f"spring.datasource.max-active=7\n{H}.maximum-pool-size=${{spring.datasource.max-active}}"
    )
    assert (size(reading), reading.problems) == (7, [])


def test_a_look_alike_beside_the_real_key_is_not_renamed_over_it():
    (problem,) = spring(f"{H}.max-pool-size=4\n{H}.maximum-pool-size=7").problems
    assert problem.remedy.edit is None


def test_other_settings_are_not_look_alikes():
    text = f"{H}.pool-name=a\nspring.datasource.name=b\nspring.redis.max-active=3"
    text += "\nspring.datasource.ro.maximum-pool-size=3"
    assert spring(text).problems == []


def test_of_two_spellings_the_kebab_one_wins_and_the_other_is_reported():
    reading = spring(f"{H}.maximumPoolSize=3\n{H}.maximum-pool-size=7")
    assert (size(reading), [p.aspect for p in reading.problems]) == (7, [f"{H}.maximumPoolSize"])
    assert size(spring(env={E + "MAXIMUM_POOL_SIZE": "3", E + "MAXIMUMPOOLSIZE": "7"})) == 7


def test_a_variable_that_nothing_reads_is_reported_only_with_the_source_in_sight():
    env = {"DB_POOL_SIZE": "4"}
    assert (size(spring(env=env)), troubles(spring(env=env))) == (10, ["setting-ignored"])
    assert spring(f"{H}.maximum-pool-size=${{DB_POOL_SIZE}}", env=env).problems == []
    assert size(read(env=BLIND | env)) == 4


@pytest.mark.parametrize(("value", "expected"), [("20 ", 20), ("0x10", 16), ("010", 10), ("+3", 3)])
def test_numbers_in_properties(value, expected):
    assert size(spring(f"{H}.maximum-pool-size={value}")) == expected


@pytest.mark.parametrize(
    ("value", "expected"), [("010", 8), ("6_0", 60), ("1:30", 90), ("11.7", 11), ("'010'", 10)]
)
def test_numbers_in_yaml(value, expected):
    assert (
        size(spring(files={YAML: f"spring.datasource:\n  hikari.maximum-pool-size: {value}"}))
        == expected
    )


@pytest.mark.parametrize(
    ("value", "meant"),
    [("30s", "30000"), ("PT10M", "600000"), ("900 # note", "900"), ('"900"', "900"), ("", None)],
)
def test_values_that_stop_start_up(value, meant):
    reading = spring(f"{H}.connection-timeout={value}")
    edit = reading.problems[0].remedy.edit
    assert (troubles(reading), edit and edit.text, size(reading)) == (
        ["setting-invalid"],
        meant,
        10,
    )


def test_only_the_winning_value_is_converted_and_an_empty_variable_wins():
    assert size(spring(f"{H}.maximum-pool-size=many", env={E + "MAXIMUMPOOLSIZE": "4"})) == 4
    assert troubles(spring(f"{H}.maximum-pool-size=4", env={E + "MAXIMUMPOOLSIZE": ""})) == [
        "setting-invalid"
    ]


def test_a_duplicate_yaml_key_is_refused():
    (problem,) = spring(files={YAML: "spring:\n  a: 1\nspring:\n  b: 2\n"}).problems
    assert (problem.trouble.value, problem.origin.span.line) == ("setting-invalid", 3)


@pytest.mark.parametrize(
    ("value", "env", "expected"),
    [
        ("${A:${B:7}}", {}, 7),
        ("${A:${B:7}}", {"B": "8"}, 8),
        ("${A:${B:7}}", {"A": "9", "B": "8"}, 9),
        ("${A}", {"A": "${B}", "B": "5"}, 5),
        ("1${A:2}", {}, 12),
        ("${db.pool-size:1}", {"DB_POOL_SIZE": "4"}, 4),
        ("${db.pool-size:1}", {"DB_POOLSIZE": "4"}, 4),
        ("${db.poolSize:1}", {"DB_POOL_SIZE": "4"}, 1),
        ("${DB_POOL:1}\ndb.pool=4", {}, 1),
    ],
)
def test_placeholders(value, env, expected):
    assert size(spring(f"{H}.maximum-pool-size={value}", env=env)) == expected


@pytest.mark.parametrize(
    ("value", "env"), [("${A:7}", {"A": ""}), ("${A:-7}", {}), ("${A}", {}), ("#{7}", {})]
)
def test_placeholders_that_stop_start_up(value, env):
    assert troubles(spring(f"{H}.maximum-pool-size={value}", env=env)) == ["setting-invalid"]


def test_the_shell_habit_makes_a_negative_lifetime():
    reading = spring(f"{H}.max-lifetime=${{A:-600000}}")
    assert (only_pool(reading).max_lifetime.value, troubles(reading)) == (
        1_800_000,
        ["setting-overridden"],
    )


def test_the_origin_is_the_value_that_a_person_would_edit():
    text = f"{H}.maximum-pool-size=${{POOL:15}}"
    fallback, given = (only_pool(spring(text, env=env)).size for env in ({}, {"POOL": "4"}))
    assert place(fallback.origin) == (PROPERTIES, 2, text.index("15") + 1, 2)
    assert given.origin.keys == ("env", "POOL")
    assert fallback.setting[-3:] == given.setting[-3:] == (True, "POOL", 15)


def test_a_default_is_known_only_where_nothing_unseen_can_override_it():
    assert size(spring()) == 10
    assert only_pool(spring(unseen=[UNSEEN])).size.assumptions
    assert only_pool(read(env=BLIND)).size.assumptions
    assert only_pool(spring(f"{H}.maximum-pool-size=${{A:7}}", unseen=[UNSEEN])).size.assumptions
    assert size(spring(f"{H}.maximum-pool-size=7", unseen=[UNSEEN])) == 7


def test_what_is_in_a_secret_is_unknown_and_not_an_error():
    for reading in (
        spring(f"{H}.maximum-pool-size=${{A}}", unseen=[UNSEEN]),
        spring(env={E + "MAXIMUMPOOLSIZE": in_secret("shop/db", "size")}),
    ):
        assert only_pool(reading).size.unknowns
        assert reading.problems == []


@pytest.mark.parametrize(
    "url", ["jdbc:postgresql://${DB_HOST:localhost}/app", "jdbc:postgresql://localhost/app"]
)
def test_a_localhost_that_a_secret_may_replace_is_only_a_fallback(url):
    address = only_pool(spring(f"spring.datasource.url={url}", unseen=[UNSEEN])).address
    key = "DB_HOST" if "$" in url else "SPRING_DATASOURCE_URL"
    assert (address.gap.secret, address.gap.key, bool(address.assumed)) == ("shop/app", key, True)
    assert only_pool(spring(f"spring.datasource.url={url}")).address.gap is None


def test_a_fallback_elsewhere_in_the_url_casts_no_doubt_on_its_host_or_parameters():
    url = "spring.datasource.url=jdbc:postgresql://${DB_HOST:db}:${PORT:5432}/${NAME}"
    pool = only_pool(spring(url, env={"DB_HOST": "pg"}, unseen=[UNSEEN]))
    assert (pool.address.host, pool.address.assumed, pool.address.gap) == ("pg", "", None)
    assert [use.assumed for use in pool.session_uses] == [""]
    assert only_pool(spring(url, unseen=[UNSEEN])).address.assumed


def test_runaway_placeholders_are_refused():
    chain = "".join(f"k{n}=${{k{n + 1}}}${{k{n + 1}}}\n" for n in range(60))
    assert troubles(spring(f"{chain}{H}.maximum-pool-size=${{k0}}")) == ["input-not-checked"]
    assert only_pool(spring(f"a=${{a}}\n{H}.maximum-pool-size=${{a}}")).size.unknowns
