"""A run has no warning only if every figure rests on files, the catalogue or a declaration."""

import pytest

from tests.review.history import changes, commit
from tests.support.files import run_cli
from tests.support.manifests import cluster, deployment, hikari, manifest, resource, template

UNRESOLVED = "value-unresolved"
SERVER = {"db.yaml": manifest(cluster())}
BUILD = {
    "orders/Dockerfile": 'FROM node:22\nCOPY . .\nCMD ["node", "index.js"]\n',
    "orders/package.json": '{"name": "orders", "dependencies": {"pg": "8"}}',
}
URL = {"DATABASE_URL": "postgres://app@db-rw/shop"}


def said(result):
    return [each for each in result["findings"] if each["severity"] != "info"]


def guessed(*names, replicas=1):
    return {"apps.yaml": manifest(*(deployment(n, hikari(None), replicas) for n in names))}


def job(name, *command):
    pod = template(name, URL, image="postgres:16", command=list(command))
    return resource("batch/v1", "Job", name, spec={"template": pod})


def test_defaults_of_images_with_no_source_are_one_warning(lint):
    (found,) = said(lint(SERVER | guessed("orders", "mail")))
    assert (found["rule"], found["severity"]) == (UNRESOLVED, "warning")
    assert found["message"].startswith("2 workloads are counted by a guess")


def test_the_line_that_a_guess_asks_for_cures_it(lint):
    lint(SERVER | guessed("orders"))
    line = "workloads: {shop/orders: {pool_size: N}}"
    assert line in run_cli("check").out
    assert said(lint({"poollint.yaml": line.replace("N", "10")})) == []


@pytest.mark.parametrize(
    "client",
    [
        deployment("orders", hikari(10)),
        deployment("flags", {"DATABASE_HOST": "db-rw"}, image="unleashorg/unleash-server:6"),
        deployment("orders", hikari(None), replicas=0),
    ],
)
def test_a_written_size_a_products_default_and_no_pods_are_no_guess(lint, client):
    assert said(lint(SERVER | {"apps.yaml": manifest(client)})) == []


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("{connectionString: process.env.DATABASE_URL}", []),
        ('require("company-settings").forDatabase(process.env.DATABASE_URL)', [UNRESOLVED]),
    ],
)
def test_source_bears_a_default_out_only_as_far_as_it_is_followed(lint, options, rules):
    code = f'const {{Pool}} = require("pg");\nconst pool = new Pool({options});\n'
    files = {"orders/index.js": code, "apps.yaml": manifest(deployment("orders", URL))}
    result = lint(SERVER | BUILD | files)
    assert result.database["peak_connections"] == 20
    assert [each["rule"] for each in said(result) if "timeout" not in each["rule"]] == rules


def test_a_guess_and_an_unused_server_are_never_errors(lint):
    files = {
        "poollint.yaml": f"rules: {{{UNRESOLVED}: error}}",
        "b.yaml": manifest(cluster(name="b")),
    }
    result = lint(SERVER | guessed("orders") | files)
    assert ([each["severity"] for each in said(result)], result.status) == (["warning"] * 2, 0)


def test_a_guess_that_was_there_does_not_count_against_a_change(repo, lint):
    commit(repo, SERVER | guessed("orders") | {"b.yaml": manifest(cluster(name="b"))})
    result = lint(guessed("orders", replicas=2), "--base", "HEAD", "--fail-on", "warning")
    assert (changes(result), result.status) == ([("unchanged", UNRESOLVED)] * 2, 0)
    assert "nothing new or worse" in run_cli("check", "--base", "HEAD").out


def test_init_leaves_a_blank_for_a_guess(repo, lint):
    lint(SERVER | guessed("orders"))
    run_cli("init")
    assert "pool_size:" in (repo / "poollint.yaml").read_text()


@pytest.mark.parametrize("beside", [(), (job("nightly", "pg_dump"),), (deployment("orders"),)])
def test_a_server_with_no_application_is_a_warning_and_not_complete(lint, beside):
    result = lint({"db.yaml": manifest(cluster(), *beside)})
    assert [(each["rule"], each["subject"]) for each in said(result)] == [(UNRESOLVED, "shop/db")]
    assert not result.database["complete"]


def test_other_clients_account_for_a_server(lint):
    result = lint(SERVER | {"poollint.yaml": "databases: {shop/db: {other_clients: {bi: 9}}}"})
    assert said(result) == [] and result.database["complete"]


def test_servers_with_no_application_are_one_warning_and_spare_ones_are_none(lint):
    names = "orders", "contest", "orders-restore", "e2e-db"
    (found,) = said(lint({"db.yaml": manifest(*(cluster(name=name) for name in names))}))
    assert found["message"].endswith("to use it: shop/contest, shop/orders")


def test_a_possible_client_speaks_for_the_server_that_it_may_use(lint):
    sealed = deployment("orders", envFrom=[{"secretRef": {"name": "settings"}}])
    result = lint(SERVER | {"apps.yaml": manifest(sealed)})
    assert [each["subject"] for each in said(result)] == ["shop/orders"]


def test_an_unread_file_matters_where_nothing_else_runs_the_pools(lint):
    files = {
        "app/application.properties": "spring.datasource.hikari.maximum-pool-size=9\n",
        "deploy/app.zorp": 'service "app" {\n image = "app:1"\n replicas = 9\n}\n',
    }
    assert [each["rule"] for each in said(lint(files))] == ["input-not-checked"]
    assert said(lint(SERVER | {"apps.yaml": manifest(deployment("app", hikari()))})) == []


def test_a_small_peak_excuses_an_unknown_limit_only_if_its_sizes_are_known(lint):
    apps = (deployment(name, hikari(None, f"{name}.example.com"), surge=0) for name in "ab")
    found = said(lint({"apps.yaml": manifest(*apps)}))
    assert [each["rule"] for each in found] == ["database-limit-unknown", UNRESOLVED]
    assert found[0]["message"].startswith("2 databases were not checked")


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        (SERVER | {"apps.yaml": manifest(deployment("orders", hikari()))}, "lists them)"),
        ({"apps.yaml": manifest(deployment("orders", hikari()))}, "; 1 of 1 total not proven"),
        ({"apps.yaml": manifest(deployment("orders"))}, "; no total was checked"),
    ],
)
def test_a_clean_run_says_what_it_has_not_proved(lint, files, ending):
    assert said(lint(files)) == []
    assert run_cli("check").out.rstrip().endswith(ending)
