import pytest

from tests.support.files import run_cli, write
from tests.support.manifests import cluster, deployment, hikari, manifest

SECRET = {"secretKeyRef": {"name": "ledger-db", "key": "url"}}
FLEET = manifest(
    deployment("orders", hikari(10, "orders.db.example.com"), replicas=3, surge=0),
    deployment(
        "cart", {"DATABASE_URL": "postgres://u:hunter2@orders.db.example.com/cart"}, surge=0
    ),
    deployment("ledger", {"DATABASE_URL": SECRET, "DB_POOL_SIZE": 4}, surge=0),
)


def test_it_asks_for_just_the_missing_facts_and_is_valid_as_written(lint, repo):
    before = lint({"fleet.yaml": FLEET})
    assert run_cli("init").status == 0
    written = (repo / "poollint.yaml").read_text()
    assert [line.partition("#")[0].rstrip() for line in written.splitlines()[2:]] == [
        "databases:",
        "  ledger-db:",
        '    secrets: ["shop/ledger-db"]',
        "    max_connections:",
        "  orders:",
        '    hosts: ["orders.db.example.com"]',
        "    max_connections:",
        "",
        "workloads:",
        "  shop/cart:",
        "    pool_size:",
    ]
    assert lint({}).rules() == before.rules()

    filled = written.replace("max_connections:", "max_connections: 99").replace("size:", "size: 7")
    after = lint({"poollint.yaml": filled})
    assert {one["name"]: one["peak_connections"] for one in after["databases"]} == {
        "orders": 37,
        "ledger-db": 4,
    }
    assert not after.rules() & {"database-limit-unknown", "value-unresolved", "declaration-stale"}


def test_it_asks_which_database_where_nothing_says(repo):
    write(repo, {"a.yaml": manifest(deployment("web", {"DB_POOL_SIZE": 4}))})
    run_cli("init")
    assert "  shop/web:\n    database:  #" in (repo / "poollint.yaml").read_text()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_it_adds_to_a_file_and_changes_none_of_its_lines(lint, repo, ending):
    old = ["# ours", "databases:", "    main:", "        hosts: [orders.db.example.com]  # RDS"]
    write(repo, {"fleet.yaml": FLEET})
    (repo / "poollint.yml").write_bytes(ending.join(old).encode())
    assert "added to" in run_cli("init").out
    new = (repo / "poollint.yml").read_bytes().decode()
    assert [line for line in new.split(ending) if line in old] == old
    assert "nothing new to ask" in run_cli("init").out
    assert (repo / "poollint.yml").read_bytes().decode() == new
    filled = new.replace("max_connections:", "max_connections: 99").replace("size:", "size: 7")
    peaks = {d["name"]: d["peak_connections"] for d in lint({"poollint.yml": filled})["databases"]}
    assert peaks == {"main": 37, "ledger-db": 4}


def test_it_prints_what_it_cannot_add(repo):
    old = "workloads: {shop/orders: {processes: 1}}\n"
    write(repo, {"fleet.yaml": FLEET, "poollint.yaml": old})
    run = run_cli("init")
    assert (run.status, "shop/cart:" in run.out) == (2, True)
    assert (repo / "poollint.yaml").read_text() == old


def test_it_asks_which_secrets_lead_to_one_server(lint, repo):
    def client(name):
        url = {"secretKeyRef": {"name": name, "key": "url"}}
        return deployment(name, {"DATABASE_URL": url, "DB_POOL_SIZE": 60}, surge=0)

    write(repo, {"fleet.yaml": manifest(client("a"), client("b"))})
    run_cli("init")
    asked = (repo / "poollint.yaml").read_text()
    assert "one server?" in asked
    filled = asked.replace("max_connections:", "max_connections: 100")
    assert "fleet-over-budget" in lint({"poollint.yaml": filled}).rules()


def test_it_writes_nothing_where_nothing_is_missing(repo):
    write(repo, {"a.yaml": manifest(deployment("web", hikari()), cluster())})
    assert "no fact is missing" in run_cli("init").out
    assert not (repo / "poollint.yaml").exists()
