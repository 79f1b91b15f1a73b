"""Damaged input gets a result or a message, never a traceback or a password."""

import random

import pytest

from tests.readers.clients.jvm.apps import (
    DRIVER,
    JPA,
    PROPERTIES,
    RESOURCES,
    URL,
    YAML,
    H,
    java,
    pom,
    read,
    standalone,
)

PASSWORD = "hunter2"
SETTINGS = {
    PROPERTIES: f"""spring.datasource.url=${{URL:{URL}?password={PASSWORD}}}
spring.config.import=optional:classpath:more.yml,configtree:/etc/tree/*/
spring.profiles.group.a=b
{H}.maximum-pool-size=${{A:${{B:4}}}}
#---
spring.config.activate.on-profile=!(a | b)
{H}.data-source-properties[options]=-c a=\\u0031
""",
    YAML: """base: &base {max-lifetime: 1:30, idle-timeout: 010}
spring:
  datasource.hikari:
    <<: [*base]
    minimum-idle: 0
""",
}
CODE = java(
    "Db",
    """@Profile({"default"}) class Db { @Value("${n:4}") int n; RestTemplate rest;
      static final String SQL = "LISTEN " + 1;
      @Bean @ConfigurationProperties("app") DataSource source(DataSourceProperties p) {
        var c = new HikariConfig("/a.properties"); c.setMaximumPoolSize(n > 1 ? (int) -n : 2 / 1);
        c.setJdbcUrl(String.format("%s", p.getUrl())); return new HikariDataSource(c); }
      @Transactional public void run() { this.jdbc.execute(Db.SQL); rest.put(""); run(); } }""",
)
GRADLE = {
    "build.gradle": f"""plugins {{ alias(libs.plugins.boot) }}
        dependencies {{ implementation libs.bundles.all; api project(':a'); api "{JPA}:$v" }}""",
    "gradle/libs.versions.toml": f"""versions = {{v = "3.1"}}
        plugins.boot = {{id = "org.springframework.boot", version.ref = "v"}}
        libraries.pg = "{DRIVER}:42.7"
        bundles.all = ["pg"]""",
}
HIKARI = {RESOURCES + "a.properties": f"jdbcUrl={URL}\nmaximumPoolSize=3\nmaxLifetime=5m\n"}
PIECES = [*"${}:=\\\"'[]()<>&*!#-.,;\n\r\t 0\0\ufeff", "${", "---", "9" * 5000, "\\u"]


def damaged(text, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*PIECES, ""]) + text[at + rng.choice([0, 1, 9]) :]
    return text


@pytest.mark.parametrize(
    "files",
    [SETTINGS | {"pom.xml": pom(JPA, DRIVER)}, CODE | HIKARI | GRADLE],
    ids=["settings", "code"],
)
def test_damaged_applications(files):
    rng = random.Random(1)
    assert read(files).pools
    for _ in range(300):
        path = rng.choice(sorted(files))
        reading = read(files | {path: damaged(files[path], rng)})
        assert PASSWORD not in repr(reading and reading.problems)


def test_damaged_standalone_files():
    rng = random.Random(2)
    text = f"jdbcUrl={URL}\npassword={PASSWORD}\nmaximumPoolSize=3\nidleTimeout=5m\nminimumIdle=0"
    for _ in range(300):
        problems = standalone({"hikari.properties": damaged(text, rng)}).problems
        assert PASSWORD not in " ".join(problem.message + problem.aspect for problem in problems)


def test_deeply_nested_code_is_passed_over():
    body = "class Db { void f() { new HikariDataSource(" + "(" * 5000 + "c" + ")" * 5000 + "); } }"
    (pool,) = read(SETTINGS | {"pom.xml": pom(JPA, DRIVER)} | java("Db", body)).pools
    assert not pool.size.is_known
