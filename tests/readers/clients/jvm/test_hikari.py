import json
from pathlib import Path

import javaproperties
import pytest

from poollint.model.quantity import UNLIMITED
from tests.readers.clients.jvm.apps import (
    DRIVER,
    JPA,
    RESOURCES,
    URL,
    H,
    only_pool,
    place,
    pom,
    read,
    size,
    spring,
    standalone,
    troubles,
)

ORACLE = json.loads((Path(__file__).parents[3] / "data/oracles/hikari.json").read_text())
# An application may set its URL in code, so a file without one proves nothing.
CASES = [case for case in ORACLE["cases"] if case.get("error") != "missing-url"]
HEAD = f"jdbcUrl={URL}\n"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_file_is_read_as_hikaricp_read_it(case):
    reading = standalone({"hikari.properties": case["properties"]})
    assert ("setting-invalid" in troubles(reading)) == ("error" in case)
    if real := case.get("effective"):
        pool = only_pool(reading)
        wait = real["connectionTimeout"]
        assert pool.size.value == real["maximumPoolSize"]
        assert pool.acquire_timeout.value == (UNLIMITED if wait == 2**31 - 1 else wait)
        assert pool.max_lifetime.value == (real["maxLifetime"] or UNLIMITED)
        assert pool.keepalive.value == (real["keepaliveTime"] or UNLIMITED)
        closed_after = real["idleTimeout"] + 30_000 if real["minimumIdle"] == 0 else None
        assert (pool.idle_timeout and pool.idle_timeout.value) == closed_after


@pytest.mark.parametrize("case", [c for c in CASES if "effective" in c], ids=lambda c: c["name"])
def test_overridden_is_reported_for_just_the_written_values_that_changed(case):
    written = javaproperties.loads(case["properties"])
    changed = {
        key
        for key, real in case["effective"].items()
        if written.get(key, "").lstrip("-").isdigit() and int(written[key]) not in (real, 0)
    }
    changed |= {"maxLifetime"} if written.get("maxLifetime") == "25s" else set()
    problems = standalone({"hikari.properties": case["properties"]}).problems
    for_the_driver = {"maximumPoolSize"} if "dataSource.maximumPoolSize" in written else set()
    assert {problem.aspect for problem in problems} == changed | for_the_driver


def test_a_value_has_its_exact_place_and_its_floor():
    pool = only_pool(standalone({"db/hikari.properties": f"{HEAD}\r\n  maxLifetime = 45000\r\n"}))
    assert place(pool.max_lifetime.origin) == ("db/hikari.properties", 3, 17, 5)
    assert pool.max_lifetime.setting.minimum == 30_000
    assert pool.acquire_timeout.setting[:3] == ("connectionTimeout", 1, 250)


def test_a_byte_order_mark_is_named_as_the_cause():
    (problem,) = standalone({"hikari.properties": b"\xef\xbb\xbf" + HEAD.encode()}).problems
    assert "byte-order mark" in problem.message


def test_an_unknown_key_is_renamed_and_the_pool_is_still_reported():
    reading = standalone({"hikari.properties": f"{HEAD}maxPoolSize=4\nconnectionTimeout=900\n"})
    assert reading.problems[0].remedy.edit[1:] == ("maximumPoolSize", "rename")
    assert only_pool(reading).acquire_timeout.value == 900


def test_of_two_spellings_neither_is_known_to_win():
    text = f"{HEAD}maximumPoolSize=4\nMaximumPoolSize=5"
    assert only_pool(standalone({"hikari.properties": text})).size.unknowns


def test_a_stray_line_is_not_quoted():
    (problem,) = standalone({"hikari.properties": f"{HEAD}password=\nhunter2\n"}).problems
    assert "hunter2" not in repr(problem)


def test_a_driver_data_source_gives_the_address():
    text = (
        "dataSourceClassName=org.postgresql.ds.PGSimpleDataSource\ndataSource.serverName=pg\n"
        "dataSource.portNumber=6432\ndataSource.databaseName=shop\ndataSource.user=web\n"
    )
    address = only_pool(standalone({"pool.properties": text})).address
    assert (address.host, address.port, address.database, address.user) == (
        "pg",
        6432,
        "shop",
        "web",
    )


@pytest.mark.parametrize(
    "files",
    [
        {"src/test/resources/hikari.properties": HEAD},
        {"hikari.properties": "# nothing yet\n"},
        {"messages.properties": "greeting=hello\n"},
        {"application.yml": "server:\n  port: 80\n"},
        {"application.yaml": "apiVersion: v1\nkind: ConfigMap\ndata: {spring.datasource.url: x}"},
    ],
)
def test_other_files_are_passed_over(files):
    reading = standalone(files)
    assert (reading.pools, reading.problems) == ([], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("orders-db.properties", f"{H}.maximum-pool-size=7\n"),
        ("orders.yml", "spring:\n  datasource:\n    hikari:\n      maximum-pool-size: 7\n"),
    ],
)
def test_a_standalone_spring_file_is_checked_whatever_its_name(name, text):
    assert size(standalone({f"config/{name}": text})) == 7


@pytest.mark.parametrize(
    ("version", "setting", "refused"),
    [
        ("6.3.3", "maxLifetime=5m", False),
        ("5.1.0", "maxLifetime=5m", True),
        ("4.0.3", "keepaliveTime=60000", False),
        ("3.4.5", "keepaliveTime=60000", True),
    ],
)
def test_what_a_file_may_hold_depends_on_the_version(version, setting, refused):
    files = {
        "pom.xml": pom(f"com.zaxxer:HikariCP:{version}", boot=None),
        RESOURCES + "hikari.properties": HEAD + setting,
    }
    assert troubles(read(files)) == ["setting-invalid"] * refused


@pytest.mark.parametrize(
    ("boot", "keepalive"), [("2.4.13", None), ("3.4.5", UNLIMITED), ("3.5.0", 120_000)]
)
def test_the_default_keepalive_follows_the_version(boot, keepalive):
    found = only_pool(spring(files={"pom.xml": pom(JPA, DRIVER, boot=boot)})).keepalive
    assert (found and (found.value, found.is_known)) == (keepalive and (keepalive, True))


def test_with_no_version_only_a_written_keepalive_is_proven():
    files = {"pom.xml": pom(JPA, DRIVER, parent="com.corp:parent:1")}
    assert not only_pool(spring(files=files)).keepalive.is_known
    assert only_pool(spring(f"{H}.keepalive-time=60000", files)).keepalive.is_known


@pytest.mark.parametrize(("boot", "expected"), [("2.1.18", 30), ("2.2.0", 10)])
def test_old_releases_take_the_size_from_minimum_idle(boot, expected):
    assert size(spring(f"{H}.minimum-idle=30", {"pom.xml": pom(JPA, boot=boot)})) == expected


@pytest.mark.parametrize(("head", "is_whole"), [(HEAD, True), ("", False)])
def test_a_mounted_file_is_the_whole_pool_if_it_names_the_database(head, is_whole):
    pool = only_pool(read(mounts={"/etc/app/hikari.properties": f"{head}maximumPoolSize=6"}))
    assert (pool.size.value, pool.size.is_known, pool.max_lifetime.is_known) == (6, True, is_whole)
    assert not pool.keepalive.is_known
    assert pool.origin.path == "/etc/app/hikari.properties"


@pytest.mark.parametrize(("value", "refused"), [("-1", False), ("5s", False), ("never", True)])
def test_the_start_up_timeout_must_be_a_number(value, refused):
    reading = standalone({"hikari.properties": f"{HEAD}initializationFailTimeout={value}\n"})
    assert troubles(reading) == ["setting-invalid"] * refused


def test_two_spellings_that_agree_give_their_value():
    assert (
        size(standalone({"hikari.properties": f"{HEAD}maximumPoolSize=7\nMaximumPoolSize=7"})) == 7
    )
