"""--fix and --diff."""

import json
import os
import re
import subprocess

import pytest

from poollint.edits.fixes import plan_fixes
from tests.support.files import run_cli, write
from tests.support.manifests import cluster, config_map, deployment, hikari, manifest, pgbouncer

BUDGET = {"poollint.io/request-budget": "2s"}
URL = "spring.datasource.url=jdbc:postgresql://db-rw/shop\n"
PROPERTIES = "orders/src/main/resources/application.properties"
POM = """<project><artifactId>orders</artifactId><dependencies><dependency>
<groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-jdbc</artifactId>
</dependency></dependencies></project>"""


def fleet(env=None, budget=BUDGET, **server):
    orders = deployment("orders", env, surge=0, annotations=budget)
    return {"k8s.yaml": manifest(cluster(**server), orders)}


def spring(text, path=PROPERTIES, **server):
    return fleet(**server) | {"orders/pom.xml": POM, path: text}


def python(arguments):
    engine = f'engine = create_engine("postgresql://db-rw/caf\u00e9", {arguments})\n'
    return fleet(idle_session_timeout="10min") | {
        "orders/Dockerfile": 'FROM python:3.11\nCOPY . .\nCMD ["python", "main.py"]\n',
        "orders/requirements.txt": "sqlalchemy==2.0.30\n",
        "orders/main.py": f"from sqlalchemy import create_engine\n{engine}",
    }


def contents(root):
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def assert_fixes(root, files, *replacements):
    """Exactly these bytes change, and a second run changes none."""
    write(root, files)
    expected = contents(root)
    for old, new in replacements:
        (path,) = (path for path, data in expected.items() if old.encode() in data)
        expected[path] = expected[path].replace(old.encode(), new.encode())
    run = run_cli("check", "--fix")
    assert contents(root) == expected, run.err
    run_cli("check", "--fix")
    assert contents(root) == expected
    return run


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
    ],
)
def test_only_the_value_changes_however_the_file_is_saved(repo, save):
    text = f"# caf\u00e9 30000\n{URL}spring.datasource.hikari.connection-timeout = 30000\n"
    run = assert_fixes(repo, spring(save(text)), ("= 30000", "= 1000"))
    assert run.status == 0
    assert f"fixed {PROPERTIES}:3: set spring.datasource.hikari.connection-timeout" in run.err


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_yaml_keeps_its_quotes_and_comments(repo, quote):
    text = "\ufeffspring: {datasource: {url: 'jdbc:postgresql://db-rw/shop', hikari: "
    text += f"{{connection-timeout: {quote}30000{quote}}}}}}}  # slow\n"
    files = spring(text, "orders/src/main/resources/application.yml")
    assert_fixes(repo, files, ("30000", "1000"))


def test_two_python_literals_on_one_line(repo):
    files = python("pool_timeout=30, pool_recycle=3_600")
    assert_fixes(repo, files, ("timeout=30", "timeout=1"), ("3_600", "510"))


@pytest.mark.parametrize("value", ["60 * 60", "int('3600') + 0"])
def test_a_computed_value_is_left(repo, value):
    assert assert_fixes(repo, python(f"pool_timeout=1, pool_recycle={value}")).status == 1


def test_a_python_constant_with_another_use_is_left(repo):
    files = python("pool_timeout=TIMEOUT, pool_recycle=60")
    main = files["orders/main.py"] = "TIMEOUT = 30\n" + files["orders/main.py"]
    run = assert_fixes(repo, files | {"orders/main.py": main + "get(url, timeout=TIMEOUT)\n"})
    assert "TIMEOUT may set something else too" in run.err
    assert_fixes(repo, files, ("= 30", "= 1"))


@pytest.mark.parametrize(
    ("key", "other", "is_fixed"),
    [
        ("app.connection-timeout", "http.timeout=${app.connection-timeout}\n", False),
        ("server.tomcat.connection-timeout", "", False),
        ("app.db.connection-timeout", "", True),
    ],
)
def test_a_property_that_is_not_the_pools_own_is_left(repo, key, other, is_fixed):
    text = f"{URL}{key}=30000\n{other}spring.datasource.hikari.connection-timeout=${{{key}}}\n"
    run = assert_fixes(repo, spring(text), *[("30000", "1000")] * is_fixed)
    assert (f"{key} may set something else too" in run.err) is not is_fixed


@pytest.mark.parametrize(("key", "is_fixed"), [("server.tomcat", False), ("app.db", True)])
def test_a_nested_key_is_known_by_its_whole_name(repo, key, is_fixed):
    text = f"{key}:\n  connection-timeout: 30000\nspring.datasource:\n"
    text += "  url: jdbc:postgresql://db-rw/shop\n"
    text += f"  hikari:\n    connection-timeout: ${{{key}.connection-timeout}}\n"
    files = spring(text, "orders/src/main/resources/application.yml")
    assert_fixes(repo, files, *[("30000", "1000")] * is_fixed)


def test_a_placeholder_keeps_its_variable(repo):
    text = URL + "spring.datasource.hikari.connection-timeout=${WAIT:30000}\n"
    write(repo, spring(text))
    run_cli("check", "--fix")
    assert "=${WAIT:" in (repo / PROPERTIES).read_text()


def test_an_environment_variable_stays_a_string(repo):
    files = fleet(hikari(CONNECTIONTIMEOUT="1s"))
    assert_fixes(repo, files, ("value: 1s", 'value: "1000"'))


def test_a_config_maps_value(repo):
    settings = config_map("settings", {"SPRING_DATASOURCE_HIKARI_CONNECTIONTIMEOUT": "30000"})
    sources = [{"configMapRef": {"name": "settings"}}]
    orders = deployment("orders", hikari(), annotations=BUDGET, envFrom=sources)
    assert_fixes(repo, {"k8s.yaml": manifest(cluster(), settings, orders)}, ("30000", "1000"))


def test_an_ini_key(repo):
    text = "[databases]\n* = host=db\n[PgBouncer]\npool_mode = session\n"
    assert_fixes(repo, {"pgbouncer.ini": text}, ("[PgBouncer]", "[pgbouncer]"))


@pytest.mark.parametrize(("query", "added"), [("", "?"), ("?ssl=true", "&")])
def test_prepare_threshold_joins_the_url(repo, query, added):
    pooler = pgbouncer("pool_mode = transaction", version="1.18.0")
    orders = deployment("orders", hikari(host="pgbouncer:6432", database=f"shop{query}"))
    url = f"6432/shop{query}"
    files = {"k8s.yaml": manifest(cluster(), *pooler, orders)}
    assert_fixes(repo, files, (url, f"{url}{added}prepareThreshold=0"))


@pytest.mark.parametrize(("size", "renames"), [(92, True), (93, False)])
def test_a_misspelt_key_is_renamed_only_if_its_value_fits(repo, size, renames):
    files = spring(f"{URL}spring.datasource.hikari.max-pool-size={size}\n", budget=None)
    run = assert_fixes(repo, files, *[("max-pool-size", "maximum-pool-size")] * renames)
    assert ("then shop/db can be asked for 93 connections" in run.err) is not renames


def test_a_misspelt_variable_and_yaml_key(repo):
    text = "spring:\n  datasource:\n    hikari:\n      max-liftime: 60000\n"
    files = spring(text, "orders/src/main/resources/application.yml")
    files |= fleet(hikari(None, MAXPOOLSIZE=20), None)
    renames = ("max-liftime", "max-lifetime"), ("_MAXPOOLSIZE", "_MAXIMUMPOOLSIZE")
    assert_fixes(repo, files, *renames)


def test_one_harmful_fix_does_not_hold_back_the_others(repo):
    text = f"{URL}spring.datasource.hikari.max-pool-size=500\n"
    files = spring(text + "spring.datasource.hikari.connection-timeout=30000\n")
    assert_fixes(repo, files, ("30000", "1000"))


def test_trial_checks_are_bounded(repo, monkeypatch):
    monkeypatch.setattr("poollint.edits.fixes._MAX_CHECKS", 3)
    services = [deployment(f"s{n}", hikari(None, MAXPOOLSIZE=500), surge=0) for n in range(8)]
    run = assert_fixes(repo, {"k8s.yaml": manifest(cluster(200), *services)})
    assert run.err.count("stops after 3 trial checks") == 8


def environments(text, **parts):
    files = {f"{name}/k8s.yaml": part["k8s.yaml"] for name, part in parts.items()}
    return files | {"orders/pom.xml": POM, PROPERTIES: URL + text}


def test_the_least_of_two_answers_serves_both(repo):
    tight = fleet(budget={"poollint.io/request-budget": "800ms"})
    text = "spring.datasource.hikari.connection-timeout=30000\n"
    assert_fixes(repo, environments(text, prod=fleet(), staging=tight), ("30000", "400"))


@pytest.mark.parametrize("scope", [("--env", "prod"), ("prod", "orders")])
def test_a_fix_may_harm_nothing_that_was_not_asked_for(repo, scope):
    text = "spring.datasource.hikari.max-pool-size=50\n"
    small = fleet(budget=None, max_connections=30)
    write(repo, environments(text, prod=fleet(budget=None), staging=small))
    run = run_cli("check", "--fix", *scope)
    assert "can be asked for 50 connections but has 22 usable" in run.err
    assert (repo / PROPERTIES).read_text() == URL + text


def test_capacity_is_never_chosen(repo):
    run = assert_fixes(repo, fleet(hikari(200), None))
    assert (run.status, "to 92" in run.out) == (1, True)


def test_an_anchored_value_is_left(repo):
    text = fleet(hikari(CONNECTIONTIMEOUT=30000))["k8s.yaml"].replace("'30000'", "&wait '30000'")
    assert "anchor" in assert_fixes(repo, {"k8s.yaml": text}).err


def test_a_link_and_a_mode_survive(repo):
    write(repo, {"real.yaml": fleet(hikari(CONNECTIONTIMEOUT=30000))["k8s.yaml"]})
    (repo / "real.yaml").chmod(0o640)
    (repo / "z.yaml").symlink_to("real.yaml")
    assert run_cli("check", "--fix").status == 0
    assert (repo / "z.yaml").is_symlink()
    assert (repo / "real.yaml").stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(repo)) == ["real.yaml", "z.yaml"]


def test_a_failed_write_leaves_the_file_whole(repo, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    run = assert_fixes(repo, fleet(hikari(CONNECTIONTIMEOUT=30000)))
    assert (run.status, run.err) == (2, "poollint: k8s.yaml: No space left on device\n")


def test_a_file_that_is_saved_meanwhile_is_not_overwritten(repo, monkeypatch):
    def slowly(*args):
        plan = plan_fixes(*args)
        write(repo, {"k8s.yaml": "# saved\n"})
        return plan

    monkeypatch.setattr("poollint.cli.fixing.plan_fixes", slowly)
    write(repo, fleet(hikari(CONNECTIONTIMEOUT=30000)))
    assert (run_cli("check", "--fix").status, contents(repo)) == (2, {"k8s.yaml": b"# saved\n"})


def test_the_diff_writes_nothing_and_applies(repo):
    write(repo, fleet(hikari(CONNECTIONTIMEOUT=30000)))
    before = contents(repo)
    run = run_cli("check", "--diff")
    assert (run.status, contents(repo)) == (1, before)
    subprocess.run(["git", "apply", "--unidiff-zero"], input=run.out.encode(), check=True)
    assert contents(repo) == {"k8s.yaml": before["k8s.yaml"].replace(b"30000", b"1000")}


def test_the_diff_shows_no_password(repo):
    files = python("pool_timeout=30, pool_recycle=60")
    files["orders/main.py"] = files["orders/main.py"].replace("//", "//app:hunter2@")
    write(repo, files)
    run = run_cli("check", "--diff")
    assert "hunter2" not in run.out + run.err
    assert "may hold a password: orders/main.py:2" in run.err


@pytest.mark.needs("helm")
def test_annotates_diff_shows_no_password(repo):
    orders = json.dumps(deployment("orders", {"DB_PASSWORD": "hunter2"}))
    write(repo, spring(URL) | {"k8s.yaml": f"{manifest(cluster())}\n---\n{orders}\n"})
    run = run_cli("annotate", "--diff")
    assert (run.status, run.out, "may hold a password: k8s.yaml:" in run.err) == (1, "", True)


def test_the_diff_quotes_a_name_with_a_control_sequence(repo):
    name = "\x1b[2J\n::error::x.yaml"
    write(repo, {name: fleet(hikari(CONNECTIONTIMEOUT=30000))["k8s.yaml"]})
    patch = run_cli("check", "--diff").out
    assert "\x1b" not in patch
    subprocess.run(["git", "apply", "--unidiff-zero"], input=patch, text=True, check=True)
    assert "30000" not in (repo / name).read_text()


@pytest.mark.needs("helm")
def test_a_charts_value_is_fixed_but_no_name(repo):
    template = fleet(hikari(None, CONNECTIONTIMEOUT="WAIT", MAXPOOLSIZE="SIZE"))["k8s.yaml"]
    for name in ("wait", "size"):
        template = template.replace(f": {name.upper()}", f': "{{{{ .Values.{name} }}}}"')
    files = {
        "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        "values.yaml": "wait: 30000\nsize: 20\n",
        "templates/all.yaml": template,
    }
    assert "its name comes from a chart" in assert_fixes(repo, files, ("30000", "1000")).err


def with_entries(*entries):
    text = fleet(hikari() | {"MARK": "x"})["k8s.yaml"]
    mark = re.search(r"( *)- name: MARK\n.*\n", text)
    return {"k8s.yaml": text.replace(mark[0], "".join(f"{mark[1]}- {e}\n" for e in entries))}


@pytest.mark.parametrize(
    "entry", ['{name: SESSION_TTL_MS, value: "30000"}', '{value: "30000", name: SESSION_TTL_MS}']
)
@pytest.mark.parametrize("is_shared", [True, False])
def test_a_variable_is_known_by_its_name_however_it_is_laid_out(repo, entry, is_shared):
    text = f"{URL}spring.datasource.hikari.connection-timeout=${{SESSION_TTL_MS}}\n"
    text += "server.servlet.session.cookie.max-age=${SESSION_TTL_MS}\n" * is_shared
    assert_fixes(repo, spring(text) | with_entries(entry), *[("30000", "1000")] * (not is_shared))


def test_an_entry_that_another_merges_is_left(repo):
    first = '&wait {name: SPRING_DATASOURCE_HIKARI_CONNECTIONTIMEOUT, value: "30000"}'
    assert "anchor" in assert_fixes(repo, with_entries(first, "{<<: *wait, name: TTL}")).err


def test_a_remedy_says_where_its_line_needs_another_value(lint):
    text = "spring.datasource.hikari.maximum-pool-size=200\n"
    small = fleet(budget=None, max_connections=30)
    found = lint(environments(text, prod=fleet(budget=None), staging=small))["findings"]
    over = {f["environments"][0]: str(f) for f in found if f["rule"] == "fleet-over-budget"}
    assert "that line is read in staging too" in over["prod"]
    assert "to 22" in over["staging"]
    assert "that line is read in" not in over["staging"]
