import pytest

from poollint.model.origin import in_file
from poollint.model.pool import Feature, PoolKind
from poollint.model.quantity import UNLIMITED
from poollint.model.text import Text
from poollint.readers.clients.other import read_pools
from tests.support.containers import container_of, launched

URL = "postgres://u:p@db/shop"
RAILS = {"DATABASE_URL": URL, "RAILS_ENV": "production"}


def pools(env, command="", files=None, **fields):
    container = container_of(env=env, command=command.split() or None, **fields)
    reading = read_pools(launched(container, files))
    return reading and reading.pools


def figure(quantity):
    if quantity.unknowns:
        return "?"
    return f"{quantity.value:g}" + "~" * bool(quantity.assumptions)


@pytest.mark.parametrize(
    ("env", "library", "size"),
    [
        ({"U": f"{URL}?pool_max_conns=25"}, "pgx", "25"),
        ({"U": "host=db dbname=shop pool_min_conns=2"}, "pgx", "?"),
        ({"U": f"{URL}?connection_limit=7"}, "Prisma", "7"),
        ({"U": f"{URL}?pool_timeout=5"}, "Prisma", "?"),
        ({"U": "Host=db;Database=shop;Maximum Pool Size=30"}, "Npgsql", "30"),
        ({"U": "Host=db;Database=shop"}, "Npgsql", "100~"),
        ({"U": "Host=db;Database=shop;Pooling=false"}, "Npgsql", "inf"),
        (RAILS, "Rails", "5~"),
        (RAILS | {"RAILS_MAX_THREADS": "8"}, "Rails", "8~"),
        (RAILS | {"DATABASE_URL": f"{URL}?pool=9", "DB_POOL": "3"}, "Rails", "9"),
        ({"U": URL, "PHX_HOST": "a", "POOL_SIZE": "12"}, "Ecto", "12"),
        ({"U": URL, "POOL_SIZE": "12"}, "unknown", "12~"),
        ({"U": f"{URL}?max=20"}, "unknown", "?"),
        ({"U": URL, "DB_POOL_SIZE": "20", "DB_MAX_OVERFLOW": "5"}, "unknown", "25"),
        ({"DB_POOL_SIZE": "20"}, "unknown", "20"),
        ({"U": URL, "DB_MAX_OPEN_CONNS": "0"}, "unknown", "?"),
        ({"U": URL, "DB_POOL_SIZE": "many"}, "unknown", "?"),
        ({"DB_HOST": "db", "REDIS_MAX_CONNECTIONS": "50"}, "unknown", "?"),
    ],
)
def test_sizes(env, library, size):
    assert [(pool.library, figure(pool.max_size())) for pool in pools(env)] == [(library, size)]


def test_times_are_read_in_each_library_s_units():
    waits = [pools({"U": f"{URL}?pool_timeout={n}"})[0].acquire_timeout.value for n in (3, 0)]
    assert waits == [3000, UNLIMITED]
    assert pools({"U": f"{URL}?pool_max_conn_lifetime=1h30m"})[0].max_lifetime.value == 5_400_000


@pytest.mark.parametrize(
    ("env", "command", "expected"),
    [
        ({"WEB_CONCURRENCY": "3", "RAILS_MAX_THREADS": "4"}, "bundle exec puma", ("3", "4")),
        ({"WEB_CONCURRENCY": "auto"}, "rails server", ("?", "5~")),
        ({"WEB_CONCURRENCY": "3"}, "puma -w 2 -t 1:16", ("2", "16")),
        ({"WEB_CONCURRENCY": "3", "RAILS_MAX_THREADS": "4"}, "sidekiq -c 10", ("1", "10")),
        ({"RAILS_MAX_THREADS": "4"}, "bundle exec sidekiq", ("1", "4")),
    ],
)
def test_ruby_servers(env, command, expected):
    (pool,) = pools(RAILS | env, command)
    assert (figure(pool.processes), figure(pool.threads)) == expected


def test_out_of_sight_a_rails_pool_is_taken_to_match_its_threads():
    assert figure(pools(RAILS, "sidekiq -c 40")[0].per_process()) == "40~"


@pytest.mark.parametrize(("instances", "expected"), [("4", "4"), ("max", "?"), ("0", "?")])
def test_pm2(instances, expected):
    assert figure(pools({"U": URL}, f"pm2-runtime a.js -i {instances}")[0].processes) == expected


@pytest.mark.parametrize(("code", "size"), [("process.env.DB_POOL_SIZE", "20"), ("", "10~")])
def test_with_the_source_in_sight_a_variable_counts_only_if_it_is_read(code, size):
    files = {"app/package.json": '{"dependencies": {"pg": "8"}}', "app/db.js": code}
    (pool,) = pools({"U": URL, "DB_POOL_SIZE": "20"}, files=files)
    assert (pool.library, figure(pool.size)) == ("node-postgres", size)


@pytest.mark.parametrize(("tag", "locks"), [("8.5-alpine", 1), ("10", 0)])
def test_a_tool_s_image_takes_migrate_as_its_own_subcommand(tag, locks):
    env = {"FLYWAY_URL": "jdbc:postgresql://db/shop", "FLYWAY_USER": "owner"}
    container = container_of(f"flyway/flyway:{tag}", env=env, args=["migrate"])
    (pool,) = read_pools(launched(container, {})).pools
    assert (pool.library, pool.address.user, len(pool.session_uses)) == ("Flyway", "owner", locks)


def test_prisma_s_adapter_ignores_connection_limit():
    files = {"app/package.json": '{"dependencies": {"@prisma/adapter-pg": "7"}}'}
    reading = read_pools(launched(container_of(env={"U": f"{URL}?connection_limit=2"}), files))
    assert figure(reading.pools[0].size) == "10~"
    assert [problem.aspect for problem in reading.problems] == ["connection_limit"]


def test_named_statements_unless_the_url_turns_them_off():
    uses = [
        pools({"U": f"{URL}?connection_limit=2{more}"})[0].session_uses
        for more in ("", "&pgbouncer=true")
    ]
    assert [[use.feature for use in one] for one in uses] == [[Feature.NAMED_STATEMENTS], []]


@pytest.mark.parametrize(
    ("fields", "command", "locks"),
    [
        ({"image": "flyway/flyway:10"}, "", False),
        ({"image": "flyway/flyway:9.1.2"}, "", False),
        ({"image": "flyway/flyway:9.1.1-alpine"}, "", True),
        ({"image": "flyway/flyway:10", "args": ["-postgresql.transactional.lock=false"]}, "", True),
        ({"image": "liquibase/liquibase"}, "", False),
        ({"image": "migrate/migrate"}, "", True),
        ({}, f"/app/migrate -path m -database {URL} up", True),
        ({}, "npx prisma migrate deploy", True),
        ({}, "bundle exec rails db:migrate", True),
        ({}, "dbmate up", False),
        ({}, "npm run db:migrate", False),
        ({"job": "orders-migrations"}, "./run", False),
    ],
)
def test_a_migration_is_two_connections_whatever_it_inherits(fields, command, locks):
    (pool,) = pools({"DATABASE_URL": URL, "DB_POOL_SIZE": "50"}, command, **fields)
    assert (pool.kind, pool.size.value, bool(pool.session_uses)) == (PoolKind.MIGRATION, 2, locks)


@pytest.mark.parametrize(
    "command", ["./server --migrate", "./migrate-and-start.sh", "node migration-api.js"]
)
def test_a_server_that_also_migrates_is_a_server(command):
    assert pools({"U": URL, "DB_POOL_SIZE": "50"}, command)[0].kind is PoolKind.POOLED


def test_migrations_take_the_direct_url_and_the_server_does_not():
    env = {"DATABASE_URL": "postgres://pooler/shop", "DIRECT_URL": URL}
    container = container_of(env=env, command=["sh", "-c", "prisma migrate deploy && node a.js"])
    found = [(p.kind, p.address.host) for p in read_pools(launched(container)).pools]
    assert found == [(PoolKind.MIGRATION, "db"), (PoolKind.POOLED, "pooler")]


@pytest.mark.parametrize(
    ("env", "command", "image", "size"),
    [
        ({}, "psql -h db -U u", "postgres:16", "1"),
        ({"PGHOST": "db"}, "pg_dump shop", "postgres:16", "1"),
        ({"PGHOST": "db"}, "pg_dump -j 4 shop", "postgres:16", "?"),
        ({"DATA_SOURCE_URI": "db:5432/shop"}, "", "quay.io/x/postgres-exporter", "1"),
    ],
)
def test_one_connection_tools(env, command, image, size):
    assert [(p.address.host, figure(p.size)) for p in pools(env, command, image=image)] == [
        ("db", size)
    ]


def test_containers_that_only_share_the_variables_are_no_clients():
    assert pools({"U": URL}, image="nginx:1.27") == []
    assert pools({"DB_HOST": "db"}, "nc -z db 5432") == []
    assert pools({"PORT": "80"}) is None


@pytest.mark.parametrize(("gem", "count"), [("pg", 1), ("sqlite3", 0)])
def test_a_driver_shows_a_client_whose_host_is_in_the_image(gem, count):
    found = pools({}, files={"app/Gemfile": f'gem "rails"\ngem "{gem}"\n# gem "mysql2"'}) or []
    assert [pool.address.gap.reason for pool in found] == ["no variable names its host"] * count


def test_flyway_finds_its_url_in_a_mounted_file():
    container = container_of("flyway/flyway")
    container.files["/c"] = Text("flyway.url=jdbc:postgresql://db/shop\n", in_file("map.yaml"))
    assert [pool.address.host for pool in read_pools(container).pools] == ["db"]


def test_a_client_takes_the_one_host_that_looks_like_a_database():
    env = {"STORE_ENDPOINT": "catalog:3306", "SEARCH_ENDPOINT": "search:9200"}
    (pool,) = pools(env, files={"app/go.mod": "require github.com/go-sql-driver/mysql v1"})
    assert (pool.library, pool.address.host) == ("database/sql", "catalog")


@pytest.mark.parametrize(
    ("env", "command", "size"),
    [
        ({"RAILS_MAX_THREADS": "5", "SIDEKIQ_CONCURRENCY": "12"}, "sidekiq", "12~"),
        ({"RAILS_MAX_THREADS": "5"}, "sidekiq -C config/jobs.yml", "?"),
        ({"DB_POOL": "7"}, "sidekiq -C config/jobs.yml", "7"),
        ({}, "rake jobs:work RAILS_MAX_THREADS=25", "25~"),
    ],
)
def test_a_worker_is_not_sized_as_the_web_server_is(env, command, size):
    assert figure(pools(RAILS | env, command)[0].size) == size


def test_unicorn_s_variable_gives_processes_of_one_thread():
    (pool,) = pools({"DATABASE_URL": URL, "UNICORN_WORKERS": "4"})
    assert (figure(pool.processes), pool.per_process().value) == ("4~", 1)


def test_a_metrics_sidecar_from_the_applications_image_has_no_pool():
    assert pools(RAILS, "./bin/prometheus_exporter --port 9394") == []


def test_a_mounted_file_gives_sidekiqs_threads():
    container = container_of(env=RAILS, command=["sidekiq", "-C", "config/jobs.yml"])
    container.files["/app/config/jobs.yml"] = Text(":concurrency: 18\n", in_file("jobs.yaml"))
    (pool,) = read_pools(launched(container, {})).pools
    assert (figure(pool.threads), figure(pool.size)) == ("18", "18~")


@pytest.mark.parametrize("name", ["DIRECTORY_DB_URL", "REDIRECTS_DB_URL", "DIRECTUS_DB_URL"])
def test_a_name_that_only_holds_the_word_direct_is_not_for_migrations(name):
    env = {"DATABASE_URL": URL, name: "postgres://other/people"}
    assert [pool.address.host for pool in pools(env, "node a.js")] == ["db", "other"]
