"""What counts as new, worse, better and fixed."""

import shutil

import pytest

from tests.review.history import changes, commit, git, line_of, scaled, shop
from tests.support.files import places, run_cli
from tests.support.manifests import cluster, deployment, hikari, hpa, manifest, pgbouncer

OVER = "fleet-over-budget"
BASE = ("--base", "HEAD")
BROKEN = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: [\n"


@pytest.mark.parametrize(
    ("before", "after", "expected", "status"),
    [
        (8, 9, [], 0),
        (9, 10, [("new", OVER)], 1),
        (10, 11, [("worse", OVER)], 1),
        (10, 10, [("unchanged", OVER)], 0),
        (11, 10, [("better", OVER)], 0),
        (10, 9, [("fixed", OVER)], 0),
    ],
)
def test_only_what_is_new_or_worse_fails(repo, lint, before, after, expected, status):
    commit(repo, shop(before))
    result = lint(scaled(after), *BASE)
    assert (changes(result), result.status) == (expected, status)
    peaks = [
        (each["before"]["peak_connections"], each["after"]["peak_connections"])
        for each in result["changed_databases"]
    ]
    assert peaks == [(before * 10, after * 10)] * (before != after)


def test_text_says_what_the_change_did(repo, lint):
    commit(repo, shop(10))
    assert run_cli("check", *BASE).out.endswith("nothing new or worse, 1 already there\n")
    lint(scaled(12))
    out = run_cli("check", *BASE).out
    assert out.startswith(f"worse error[{OVER}]: shop/db can be asked for 120")
    assert "shop/db: 100 -> 120 of 92\n" in out
    lint(scaled(9))
    assert run_cli("check", *BASE).out.startswith(f"fixed {OVER}: shop/db can be asked for 100")


def test_moved_lines_and_files_are_not_new(repo, lint):
    standalone = "spring.datasource.url=jdbc:postgresql://db-rw.shop/shop\n"
    standalone += "spring.datasource.hikari.max-lifetime=600\n"
    commit(repo, shop(10) | {"a/application.properties": standalone, "bad.yaml": BROKEN})
    (repo / "k8s").mkdir()
    for name in ("db.yaml", "orders.yaml", "bad.yaml"):
        git(repo, "mv", name, f"k8s/new-{name}")
    git(repo, "mv", "a", "b")
    result = lint({"hpa.yaml": "# moved\n\n" + scaled(10)["hpa.yaml"]}, *BASE)
    rules = (OVER, "input-not-checked", "setting-overridden")
    assert (changes(result), result.status) == ([("unchanged", rule) for rule in rules], 0)


def test_deleting_a_file_can_fix_or_break(repo, lint):
    commit(repo, shop(10))
    (repo / "hpa.yaml").unlink()
    assert changes(lint({}, *BASE)) == [("fixed", OVER)]
    (repo / "db.yaml").unlink()
    result = lint({}, *BASE)
    assert changes(result) == [("new", "database-limit-unknown")]
    assert OVER in [each["rule"] for each in result["unseen"]]


def test_a_broken_base_hides_no_broken_head(repo, lint):
    commit(repo, shop() | {"bad.yaml": BROKEN})
    assert lint({"other.txt": "x"}, *BASE).status == 0
    result = lint({"bad.yaml": BROKEN + "spec: {replicas: 900}\n"}, *BASE)
    assert (changes(result), result.status) == ([("worse", "input-not-checked")], 1)


def test_an_invalid_configuration_at_the_base_is_noted(repo, lint):
    commit(repo, shop() | {"poollint.yaml": "databses: {}\n"})
    result = lint(scaled(10) | {"poollint.yaml": "databases: {}\n"}, *BASE)
    assert changes(result) == [("new", OVER)]
    assert "its poollint.yaml is not valid" in result["notes"][0]


@pytest.mark.parametrize(("later", "fixed"), [("{}", False), ("{request_budget: 90s}", True)])
def test_deleting_a_declaration_fixes_nothing(repo, lint, later, fixed):
    commit(repo, shop() | {"poollint.yaml": "workloads: {shop/orders: {request_budget: 2s}}"})
    result = lint({"poollint.yaml": f"workloads: {{shop/orders: {later}}}"}, *BASE)
    gone = [each["rule"] for each in result["fixed" if fixed else "unseen"]]
    assert "acquire-timeout-over-budget" in gone


@pytest.mark.parametrize(
    ("prod", "qa", "expected"), [(10, 10, "unchanged"), (10, 2, "unchanged"), (9, 2, "fixed")]
)
def test_each_part_of_a_split_environment_inherits_the_debt(repo, lint, prod, qa, expected):
    commit(repo, shop(10))
    git(repo, "rm", "-q", *shop())
    parts = {"prod": shop(prod), "qa": shop(qa)}
    files = {f"{name}/{path}": text for name, part in parts.items() for path, text in part.items()}
    assert changes(lint(files, *BASE)) == [(expected, OVER)]


def test_a_pool_that_goes_out_of_sight_fixes_nothing(repo, lint):
    commit(repo, shop(10))
    result = lint({"orders.yaml": manifest(deployment("orders", surge=0))}, *BASE)
    unused = ("new", "value-unresolved")  # its server is left with no application
    assert changes(result) == [unused] and OVER in [each["rule"] for each in result["unseen"]]
    (repo / "orders.yaml").unlink()
    assert changes(lint({}, *BASE)) == [("fixed", OVER), unused]


def outside(pods):
    return {"orders.yaml": manifest(deployment("orders", hikari(host="pg.example.com"), pods, 0))}


def declared(limit, name="orders", more=""):
    text = f"databases: {{{name}: {{hosts: [pg.example.com], max_connections: {limit}{more}}}}}\n"
    return {"poollint.yaml": text}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (outside(10), declared(100), "unchanged"),
        (outside(10), declared(100) | outside(11), "worse"),
        (outside(9), declared(100) | outside(10), "new"),
        (outside(10) | declared(200), declared(100), "new"),
        (outside(10) | declared(100), declared(100, name="renamed"), "unchanged"),
        (outside(9) | declared(100), declared(100, more=", other_clients: {bi: 9}"), "unchanged"),
        (outside(10) | declared(100), declared(200), "fixed"),
    ],
)
def test_a_new_declaration_reveals_and_a_changed_one_counts(repo, lint, before, after, expected):
    commit(repo, before)
    assert changes(lint(after, *BASE)) == [(expected, OVER)]


def test_a_shorter_declared_idle_timeout_counts(repo, lint):
    commit(repo, outside(1) | declared(100, more=", idle_timeouts: {nlb: 1h}"))
    result = lint(declared(100, more=", idle_timeouts: {nlb: 350s}"), *BASE)
    assert changes(result) == [("new", "lifetime-over-idle-timeout")]


def test_a_new_declaration_answers_for_its_own_faults(repo, lint):
    commit(repo, shop())
    orders = deployment("orders", hikari(10), surge=0, annotations={"poollint.io/pool-sise": "1"})
    files = {"poollint.yaml": "workloads: {shop/ordrs: {max_pods: 1}}\n"}
    result = lint(files | {"orders.yaml": manifest(orders)}, *BASE)
    assert changes(result) == [("new", "declaration-stale"), ("new", "setting-ignored")]


@pytest.mark.parametrize(("pods", "expected"), [(9, "unchanged"), (10, "worse")])
def test_a_new_annotation_reveals(repo, lint, pods, expected):
    commit(repo, shop(9))
    orders = deployment("orders", hikari(10), surge=0, annotations={"poollint.io/pool-size": "20"})
    result = lint({"orders.yaml": manifest(orders)} | scaled(pods), *BASE)
    assert result.finding(OVER)["change"] == expected


def test_rules_and_suppressions_neither_fix_nor_cause(repo, lint):
    ignored = scaled(10)["hpa.yaml"].replace(": 10", f": 10 # poollint: ignore[{OVER}] accepted")
    commit(repo, shop(10))
    assert changes(lint({"hpa.yaml": ignored}, *BASE)) == []
    commit(repo)
    assert changes(lint(scaled(10), *BASE)) == [("unchanged", OVER)]
    commit(repo)
    assert changes(lint({"poollint.yaml": f"rules: {{{OVER}: off}}\n"}, *BASE)) == []


def test_the_smallest_term_leads_when_it_is_the_one_that_grew(repo, lint):
    large = {f"{n}.yaml": manifest(deployment(n, hikari(22), surge=0)) for n in "abcd"}
    small = {"small.yaml": manifest(deployment("small", hikari(1), surge=0))}
    commit(
        repo, large | small | {"db.yaml": manifest(cluster()), "h.yaml": manifest(hpa("small", 4))}
    )
    result = lint({"h.yaml": manifest(hpa("small", 5))}, *BASE)
    assert places(result.finding(OVER))[0] == ("h.yaml", line_of(repo, "h.yaml", "maxReplicas"))


def test_a_lowered_limit_or_a_changed_strategy_leads(repo, lint):
    commit(repo, shop())
    finding = lint({"db.yaml": manifest(cluster(90))}, *BASE).finding(OVER)
    assert places(finding)[0] == ("db.yaml", line_of(repo, "db.yaml", "max_connections"))
    surging = manifest(deployment("orders", hikari(10), surge=1))
    finding = lint(shop() | {"orders.yaml": surging}, *BASE).finding(OVER)
    assert places(finding)[0] == ("orders.yaml", line_of(repo, "orders.yaml", "maxSurge"))


def test_a_new_address_leads_when_it_brings_the_finding(repo, lint):
    def orders(host):
        return {"orders.yaml": manifest(deployment("orders", hikari(host=host), 10, 0))}

    pooler = pgbouncer("pool_mode = transaction", version="1.18.0")
    servers = manifest(cluster(), cluster(500, "large"), *pooler)
    commit(repo, orders("large-rw") | {"db.yaml": servers})
    for host, rule in (("db-rw", OVER), ("pgbouncer:6432", "txn-prepared-statements")):
        finding = lint(orders(host), *BASE).finding(rule)
        assert places(finding)[0] == ("orders.yaml", line_of(repo, "orders.yaml", "jdbc:"))


def test_declared_environments_are_read_from_the_base(repo, lint):
    config = "environments: {prod: {paths: [%s]}}\n"
    commit(repo, {f"a/{k}": v for k, v in shop(10).items()} | {"poollint.yaml": config % "a"})
    assert changes(lint({"a/hpa.yaml": scaled(11)["hpa.yaml"]}, *BASE)) == [("worse", OVER)]
    commit(repo)
    git(repo, "mv", "a", "b")
    assert changes(lint({"poollint.yaml": config % "b"}, *BASE)) == [("unchanged", OVER)]


def test_an_environment_that_the_base_lacks_is_all_new(repo, lint):
    commit(repo, {"README": ""})
    result = lint({f"prod/{k}": v for k, v in shop(10).items()}, "--env", "prod", *BASE)
    assert changes(result) == [("new", OVER)]


@pytest.mark.needs("helm")
def test_a_chart_is_rendered_as_the_base_had_it(repo, lint):
    files = {f"chart/templates/{name}": text for name, text in shop(77).items()}
    files["chart/templates/hpa.yaml"] = scaled(77)["hpa.yaml"].replace("77", "{{ .Values.most }}")
    files["chart/Chart.yaml"] = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
    commit(repo, files | {"chart/values.yaml": "# Pods\nmost: 9\n"})
    finding = lint({"chart/values.yaml": "# Pods\nmost: 10\n"}, *BASE).finding(OVER)
    assert (finding["change"], places(finding)[0]) == ("new", ("chart/values.yaml", 2))
    commit(repo)
    shutil.move(repo / "chart", repo / "moved")
    assert changes(lint({}, *BASE)) == [("unchanged", OVER)]
    (repo / "moved/templates/hpa.yaml").unlink()
    assert changes(lint({}, *BASE)) == [("fixed", OVER)]
