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


def test_it_never_overwrites(repo):
    write(repo, {"fleet.yaml": FLEET, "poollint.yml": "exclude: []\n"})
    run = run_cli("init")
    assert (run.status, "already exists" in run.err) == (2, True)
    assert sorted(path.name for path in repo.iterdir()) == ["fleet.yaml", "poollint.yml"]


def test_it_writes_nothing_where_nothing_is_missing(repo):
    write(repo, {"a.yaml": manifest(deployment("web", hikari()), cluster())})
    assert "no fact is missing" in run_cli("init").out
    assert not (repo / "poollint.yaml").exists()
