"""Which property source wins, as Spring Boot 3.5 and 4.1 were seen to rank them."""

import json

import pytest

from poollint.readers.clients.jvm.config.profiles import holds
from tests.readers.clients.jvm.apps import (
    JPA,
    RESOURCES,
    URL,
    YAML,
    H,
    only_pool,
    pom,
    read,
    size,
    spring,
    troubles,
)
from tests.support.containers import UNSEEN, in_secret

KEY = f"{H}.maximum-pool-size"
PROD = {"SPRING_PROFILES_ACTIVE": "prod"}
ON_PROFILE = "spring.config.activate.on-profile"
# Highest first: how each source is given, and its name or path.
RANKS = [
    ("argument", ""),
    ("json", ""),
    ("options", "_JAVA_OPTIONS"),
    ("property", ""),
    ("options", "JDK_JAVA_OPTIONS"),
    ("options", "JAVA_TOOL_OPTIONS"),
    ("variable", ""),
    ("mount", "/imported/more.properties"),
    ("mount", "/added/application.properties"),
    ("mount", "/app/config/a/application-prod.properties"),
    ("mount", "/app/application-prod.properties"),
    ("mount", "/app/config/b/application.properties"),
    ("mount", "/app/config/a/application.properties"),
    ("mount", "/app/config/application.properties"),
    ("mount", "/app/application.properties"),
    ("jar", "application-prod.properties"),
    ("jar", "config/application.properties"),
    ("jar", "application.properties"),
    ("jar", "application.yml"),
    ("jar", "application.yaml"),
]


@pytest.mark.parametrize("top", range(len(RANKS)))
def test_each_source_beats_all_those_below_it(top):
    env = PROD | {
        "SPRING_DATASOURCE_URL": URL,
        "SPRING_CONFIG_IMPORT": "optional:file:/imported/more.properties",
        "SPRING_CONFIG_ADDITIONAL_LOCATION": "optional:file:/added/",
    }
    command, mounts, files = ["java", "-jar", "app.jar"], {}, {"pom.xml": pom(JPA)}
    for value, (how, name) in list(enumerate(RANKS, 100))[top:]:
        match how:
            case "argument":
                command.append(f"--{KEY}={value}")
            case "json":
                env["SPRING_APPLICATION_JSON"] = json.dumps(
                    {"spring.datasource": {"hikari": {"maximumPoolSize": value}}}
                )
            case "options":
                env[name] = f"-Xmx1g -D{KEY}=1 -D{KEY}={value}"
            case "property":
                command.insert(1, f"-D{KEY}={value}")
            case "variable":
                env["SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE"] = str(value)
            case "mount":
                mounts[name] = f"{KEY}: {value}"
            case "jar":
                files[RESOURCES + name] = f"{KEY}: {value}"
    assert size(read(files, env, mounts, command=command)) == 100 + top


def test_java_opts_counts_only_where_the_entry_point_passes_it_on():
    env = {"JAVA_OPTS": f"-D{KEY}=4"}
    assert size(spring(env=env, command=["sh", "-c", "exec java $JAVA_OPTS -jar app.jar"])) == 4
    dropped = spring(env=env, command=["java", "-jar", "app.jar"])
    assert (size(dropped), troubles(dropped)) == (10, ["setting-ignored"])
    unseen = only_pool(spring(env=env)).size
    assert (unseen.value, unseen.is_known) == (4, False)


def test_a_property_after_the_jar_is_ignored():
    reading = spring(command=["java", "-cp", "lib", "-jar", "app.jar", f"-D{KEY}=4"])
    assert (size(reading), troubles(reading)) == (10, ["setting-ignored"])


@pytest.mark.parametrize("args", [[f"--{KEY}=11", f"--{KEY}=12"], [f"--{KEY}", "11"]])
def test_arguments_that_stop_start_up(args):
    assert troubles(spring(args=args)) == ["setting-invalid"]


def test_json_null_does_not_override_and_bad_json_is_refused():
    assert size(spring(f"{KEY}=4", env={"SPRING_APPLICATION_JSON": json.dumps({KEY: None})})) == 4
    assert troubles(spring(env={"SPRING_APPLICATION_JSON": "{"})) == ["setting-invalid"]


def test_a_location_replaces_the_default_places_and_brings_its_profile_sibling():
    env = {"SPRING_DATASOURCE_URL": URL, "SPRING_CONFIG_LOCATION": "file:/etc/db.yml"}
    mounts = {"/etc/db.yml": "a: 1", "/etc/db-prod.yml": f"{KEY}: 6"}
    assert size(spring(f"{KEY}=4", env=env, mounts=mounts)) == 10
    assert size(spring(f"{KEY}=4", env=env | PROD, mounts=mounts)) == 6


@pytest.mark.parametrize("location", ["classpath:db.yml", "db.yml", "file:./db[.yaml]"])
def test_an_import_beats_the_importing_document(location):
    text = f"spring.config.import={location}\n{KEY}=4"
    assert (
        size(spring(text, {RESOURCES + "db.yml": f"{KEY}: 6"}, mounts={"/app/db": f"{KEY}: 6"}))
        == 6
    )


def test_imports_that_import_each_other_end():
    files = {RESOURCES + "a.properties": f"spring.config.import=classpath:a.properties\n{KEY}=6"}
    assert size(spring("spring.config.import=classpath:a.properties", files)) == 6


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("spring/datasource/hikari/maximum-pool-size", 6),
        (KEY, 6),
        ("DB_POOL", 6),
        ("SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE", 4),
    ],
)
def test_config_trees(name, expected):
    text = f"spring.config.import=configtree:/etc/tree/\n{KEY}=${{DB_POOL:4}}"
    assert size(spring(text, mounts={f"/etc/tree/{name}": "6\n"})) == expected


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("spring.config.import=optional:configserver:http://config", {}),
        ("", {"unseen_mounts": {"/app/config": UNSEEN}}),
        ("", {"files": {RESOURCES + "application-default.yml": "a: ["}}),
    ],
)
def test_a_higher_source_that_cannot_be_read_leaves_values_assumed(text, fields):
    quantity = only_pool(spring(f"{KEY}=4\n{text}", **fields)).size
    assert (quantity.value, quantity.is_known) == (4, False)


@pytest.mark.parametrize(
    ("text", "active", "expected"),
    [
        ("", "", 1),
        ("", "a,b", 3),
        ("", "b,a", 2),
        ("", "production", 10),
        ("spring.profiles.active=a", "b", 3),
        ("spring.profiles.active=${P:b}", "", 3),
        ("spring.profiles.include=b", "a", 2),
        ("spring.profiles.group.a=b", "a", 3),
        ("spring.profiles.default=a", "", 2),
    ],
)
def test_profiles(text, active, expected):
    names = enumerate(("default", "a", "b"), 1)
    files = {f"{RESOURCES}application-{name}.properties": f"{KEY}={value}" for value, name in names}
    assert (
        size(spring(text, files, {"SPRING_PROFILES_ACTIVE": active} if active else {})) == expected
    )


def test_an_unknown_profile_leaves_values_assumed():
    files = {RESOURCES + "application-prod.properties": f"{KEY}=40"}
    env = {"SPRING_PROFILES_ACTIVE": in_secret("shop/app", "profile")}
    assert only_pool(spring(f"{KEY}=4", files, env)).size.assumptions


def test_a_build_token_is_a_hole_and_not_bad_yaml():
    reading = spring(files={YAML: f"info.version: @project.version@\n{KEY}: 4"})
    assert (size(reading), reading.problems) == (4, [])


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (f"{ON_PROFILE}: prod", 6),
        (f"{ON_PROFILE}: dev", 4),
        (f"{ON_PROFILE}: dev,prod", 6),
        (f"{ON_PROFILE}: [dev, prod]", 6),
        (f"{ON_PROFILE}: prod & !eu", 6),
        ("spring.config.activate.on-cloud-platform: kubernetes", 6),
        ("spring.config.activate.on-cloud-platform: heroku", 4),
    ],
)
def test_the_last_active_document_wins(condition, expected):
    assert size(spring(files={YAML: f"{KEY}: 4\n---\n{condition}\n{KEY}: 6"}, env=PROD)) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [("a & b", False), ("a | b", True), ("!(a | b)", False), ("!b & (b | a)", True)],
)
def test_profile_expressions(expression, expected):
    assert holds(expression, ["a"]) is expected


@pytest.mark.parametrize(
    ("separator", "divides"),
    [
        ("#---", True),
        ("!---", True),
        ("! a\n#---", True),
        ("#----", False),
        (" #---", False),
        ("# a\n#---", False),
        ("#---\n# a", False),
    ],
)
def test_the_properties_separator(separator, divides):
    files = {
        RESOURCES
        + "config/application.properties": f"{KEY}=4\n{separator}\n{ON_PROFILE}=dev\n{KEY}=6"
    }
    assert size(spring(files=files)) == (4 if divides else 10)


def test_the_old_selector_works_before_2_4_and_is_refused_from_it():
    text = {
        YAML: f"{KEY}: 4\n---\nspring.profiles: prod\n{KEY}: 6\n---\nspring.profiles: dev\n{KEY}: 8"
    }
    old = spring(files=text | {"pom.xml": pom(JPA, boot="2.3.12.RELEASE")}, env=PROD)
    assert (size(old), old.problems) == (6, [])
    assert set(troubles(spring(files=text, env=PROD))) == {"setting-invalid"}


def test_a_profile_file_may_not_choose_the_profile():
    files = {RESOURCES + "application-prod.properties": "spring.profiles.active=prod"}
    assert troubles(spring(files=files, env=PROD)) == ["setting-invalid"]
    assert spring(files=files).problems == []


def test_a_service_binding_gives_the_address():
    binding = {"type": "postgresql", "host": "bound\n", "port": "5432", "database": "pets"}
    mounts = {f"/bindings/db/{name}": value for name, value in binding.items()}
    address = only_pool(spring(env={"SERVICE_BINDING_ROOT": "/bindings"}, mounts=mounts)).address
    assert (address.host, address.database, bool(address.assumed)) == ("bound", "pets", True)


def test_a_mounted_file_is_read_with_no_source_in_sight():
    text = f"spring:\n  datasource:\n    url: {URL}\n    hikari: {{maximum-pool-size: 6}}"
    assert size(read(mounts={"/deployments/config/application.yaml": text})) == 6
