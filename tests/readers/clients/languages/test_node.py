import pytest

from poollint.model.origin import Span
from tests.support.containers import UNSEEN, in_secret
from tests.support.languages import (
    NODE,
    NODE_ENV,
    NODE_LIBRARIES,
    URL,
    figure,
    node_files,
    pg,
    reading_of,
    sizes,
)


def read(program, env=None, command="node main.js", **fields):
    env = {"DATABASE_URL": URL} | (env or NODE_ENV)
    return reading_of(node_files(program), env, command, **fields)


@pytest.mark.parametrize("name", NODE | NODE_LIBRARIES)
def test_sizes(name):
    program, expected = (NODE | NODE_LIBRARIES)[name]
    reading = read(program)
    assert sizes(reading) == expected
    assert {pool.address.host for pool in reading.pools} == {"db"}


def test_a_default_in_code_names_its_place_and_its_variable():
    size = read("\n" + pg("max: Number(process.env.POOL || 15)")).pools[0].size
    assert (size.origin.path, size.origin.span) == ("main.js", Span(3, 72, 2))
    assert (size.setting.variable, size.setting.fallback, size.setting.literal) == (
        "POOL",
        15,
        True,
    )


def test_a_secret_out_of_sight_may_set_the_variable():
    assert sizes(read(pg("max: process.env.POOL || 15"), unseen=[UNSEEN])) == "15~"
    assert sizes(read(pg("max: 15"), unseen=[UNSEEN])) == "15"


def test_an_address_in_a_secret_keeps_the_secret_s_name():
    (pool,) = read(pg("max: 2"), {"DATABASE_URL": in_secret("shop/db", "url")}).pools
    assert (figure(pool.size), pool.address.gap.secret) == ("2", "shop/db")


def test_mysql2_takes_its_address_in_parts_and_zero_for_no_limit():
    call = 'require("mysql2/promise").createPool({ host: "m", database: "d", connectionLimit: 0 })'
    (pool,) = read(call).pools
    assert (pool.address.host, pool.address.engine, figure(pool.size)) == ("m", "mysql", "inf")


def test_typescript_through_a_workspace_package_and_a_path_alias():
    files = {
        "package.json": '{"workspaces": ["packages/*"], "scripts": {"start": "node dist/main.js"}}',
        "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
        "src/main.ts": 'import { connect } from "@shop/db"; import size from "@/size";'
        " connect(size);",
        "src/size.ts": "export default 6 as number;",
        "packages/db/package.json": '{"name": "@shop/db", "main": "dist/index.js"}',
        "packages/db/src/index.ts": 'export * from "./connect.js";',
        "packages/db/src/connect.ts": 'import postgres from "postgres";\n'
        "export function connect(max: number) {\n"
        "  return postgres(process.env.DATABASE_URL!, { max, prepare: false });\n}",
    }
    (pool,) = reading_of(files, {"DATABASE_URL": URL}, "npm start").pools
    assert (pool.library, figure(pool.size), pool.session_uses) == ("postgres.js", "6", ())


def test_nest_s_factory_reads_its_configuration_service():
    module = """import { TypeOrmModule } from "@nestjs/typeorm";
        @Module({ imports: [TypeOrmModule.forRootAsync({
          useFactory: (config: ConfigService) => ({
            type: "postgres", poolSize: config.get("DB_MAX", 4) }),
        })] })
        export class AppModule {}"""
    files = {"package.json": '{"dependencies": {"typeorm": "1"}}', "src/main.ts": module}
    found = [
        reading_of(files, {"DATABASE_URL": URL} | env, "node dist/main")
        for env in ({}, {"DB_MAX": "9"})
    ]
    assert list(map(sizes, found)) == ["4~", "9~"]


@pytest.mark.parametrize(
    ("forks", "processes"),
    [
        ("for (let i = 0; i < Number(process.env.SIZE); i++) cluster.fork();", "7"),
        ("cluster.fork(); cluster.fork(); cluster.on('exit', () => cluster.fork());", "2"),
        ("for (let i = 0; i < require('os').cpus().length; i++) cluster.fork();", "?"),
        ("while (more()) cluster.fork();", "?"),
    ],
)
def test_cluster(forks, processes):
    program = f'const cluster = require("node:cluster"); if (cluster.isPrimary) {{ {forks} }} else '
    (pool,) = read(program + pg("max: 3")).pools
    assert (figure(pool.size), figure(pool.processes)) == ("3", processes)


def test_a_single_connection_opens_only_the_upper_bound():
    size = read(pg("max: 3") + 'new (require("pg").Client)(url);').pools[0].size
    assert (size.at_least, size.value, size.at_most) == (3, 3, float("inf"))


@pytest.mark.parametrize("save", [lambda s: "\ufeff" + s, lambda s: s.replace("\n", "\r\n")])
def test_a_file_as_windows_saves_it(save):
    files = {name: save(text) for name, text in node_files(NODE["other file"][0]).items()}
    assert sizes(reading_of(files, {"DATABASE_URL": URL} | NODE_ENV, "node main.js")) == "7"


@pytest.mark.parametrize(
    "program",
    [
        "const max = " + "(" * 5000 + "3" + ")" * 5000 + ";",
        "const max = f(); function f() { return f() }",
    ],
    ids=["nested", "recursive"],
)
def test_what_cannot_be_followed_is_never_known(program):
    assert not read(program + pg("max")).pools[0].size.is_known


@pytest.mark.parametrize(
    "program",
    [
        'const env = require("zod").object({\nDB_POOL_MAX: z.number().default(12),'
        "\n}).parse(process.env);" + pg("max: env.DB_POOL_MAX"),
        "register(() => ({ most: process.env.DB_POOL_MAX || 12 }));" + pg('max: setting("most")'),
    ],
    ids=["schema", "registry"],
)
def test_a_settings_library_is_taken_to_use_the_default_in_sight(program):
    assert [sizes(read(program, env)) for env in ({"A": ""}, {"DB_POOL_MAX": "3"})] == ["12~", "3~"]


POOL = "const pool = new Pool({ connectionString: url, max: 5 });"
OPTIONS = "const o = { connectionString: url, max: 5 };"
TUNE = OPTIONS + "async function tune() { await ready(); o.max = 50; }"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("pool.options.max = 50", "5~"),
        ("Object.assign(pool.options, { max: 50 })", "5~"),
        ("const live = pool.options; live.max = 50", "5~"),
        ("onReload((p) => { p.options.max += 1 })", "5~"),
        ("gauge.set(pool.options.max); pool.options.log = print", "5"),
        ("app.use((req) => { const given = req.options; send(given) })", "5"),
    ],
)
def test_a_running_pool_can_be_resized(change, expected):
    assert sizes(read(POOL + change)) == expected


@pytest.mark.parametrize(
    "program",
    [
        TUNE + "tune(); hold(new Pool(o))",
        TUNE + "async function boot() { await tune() } boot(); hold(new Pool(o))",
        OPTIONS + "ready().then(() => { o.max = 50 }); hold(new Pool(o))",
        OPTIONS + "async function f() { await ready(); hold(new Pool(o)) } f(); o.max = 50",
    ],
)
def test_a_task_that_is_not_awaited_runs_in_no_known_order(program):
    assert not read(program).pools[0].size.is_known


@pytest.mark.parametrize(
    "program",
    [
        TUNE + "async function main() { await tune(); hold(new Pool(o)) } main()",
        TUNE + "tune().then(() => hold(new Pool(o)))",
        OPTIONS + "async function f() { o.max = 50; await ready() } f(); hold(new Pool(o))",
    ],
)
def test_a_change_that_is_waited_for_is_known(program):
    assert sizes(read(program)) == "50"


@pytest.mark.parametrize(
    ("taken", "expected"), [("name", "5"), ("max", "10"), ("max: most", "10"), ("max = 1", "10")]
)
def test_the_rest_of_an_object_has_the_fields_that_were_not_taken(taken, expected):
    program = OPTIONS + f"const {{ {taken}, ...rest }} = o; hold(new Pool(rest))"
    assert sizes(read(program)) == expected


@pytest.mark.parametrize(
    ("options", "wait"),
    [("max: 5", "inf"), ("connectionTimeoutMillis: 0", "inf"), ("connectionTimeoutMillis: 9", "9")],
)
def test_node_postgres_waits_for_ever_unless_told(options, wait):
    assert figure(read(pg(options)).pools[0].acquire_timeout) == wait


def test_options_out_of_sight_may_end_the_wait():
    assert not read(pg("...require('tuning').pool")).pools[0].acquire_timeout.is_known


@pytest.mark.parametrize(
    ("given", "is_known"), [("process.env.DSN", True), ("JSON.parse(process.env.DSN)", False)]
)
def test_a_variable_out_of_sight_holds_no_options_until_it_is_parsed(given, is_known):
    program = f"const {{ drizzle }} = require('drizzle-orm/node-postgres'); drizzle({given})"
    pool = read(program, {"DSN": in_secret("db", "url")}).pools[0]
    assert (pool.size.is_known, pool.acquire_timeout.is_known) == (is_known, is_known)


@pytest.mark.parametrize(
    ("more", "env", "size"),
    [
        ({}, {"NODE_ENV": "qa"}, "4"),
        ({}, {"NODE_ENV": "production"}, "12"),
        ({}, {"NODE_ENV": "production", "MOST": "30"}, "30"),
        ({"config/local.js": "exports.db = {most: guess()}"}, {"NODE_ENV": "qa"}, "?"),
        ({}, {"NODE_CONFIG_DIR": "/etc/shop"}, "?"),
    ],
)
def test_the_config_package_lays_files_and_variables_over_one_another(more, env, size):
    files = {
        "main.js": 'const config = require("config");' + pg('max: Number(config.get("db.most"))'),
        "config/default.json": '{"db": {"most": "4"}}',
        "config/production.yaml": "db: {most: 12}",
        "config/custom-environment-variables.json": '{"db": {"most": "MOST"}}',
    }
    assert sizes(read(files | more, env)) == size


def test_an_entry_file_needs_no_suffix():
    files = {"bin/www": '#!/usr/bin/env node\nrequire("../main")', "main.js": pg("max: 6")}
    assert sizes(read(files, command="node ./bin/www")) == "6"


@pytest.mark.parametrize(
    ("name", "manifest"),
    [
        ("store/db", '"exports": {"./db": {"import": "./dist/esm/sql/db.js"}}'),
        ("store/db", '"exports": {"./*": "./build/sql/*.js", ".": "./index.js"}'),
        ("store", '"exports": {"require": "./lib/cjs/sql/db.js"}'),
        ("#sql/db", '"main": "index.js"'),
    ],
)
def test_a_package_s_exports_and_imports_lead_to_its_source(name, manifest):
    own = '{"dependencies": {"pg": "8"}, "imports": {"#sql/*": "./store/src/sql/*.js"}}'
    files = node_files(f'const {{ most }} = require("{name}");' + pg("max: most"))
    files |= {"package.json": own, "store/package.json": f'{{"name": "store", {manifest}}}'}
    files["store/src/sql/db.ts"] = "export const most = 6;"
    assert sizes(reading_of(files, {"DATABASE_URL": URL}, "node main.js")) == "6"


def test_a_maker_is_known_by_its_name_past_code_that_unwraps_its_module():
    head = 'const Knex = require("knex"), interop = require("interop");'
    options = "{ connection: url, pool: { max: 3 } }"
    assert sizes(read(f"{head} const knex = interop(Knex); hold(knex({options}));")) == "3~"
    instance = f'{head} const knex = interop(Knex({options})); knex("users");'
    assert sizes(read(instance)) == "3"


def test_a_size_that_is_named_for_a_server_is_no_address():
    program = "hold(new Pool({ connectionString: elsewhere(), max: 4 }));"
    assert sizes(read(program, {"POSTGRES_MAX_CONNECTIONS_SERVER": "8"})) == "4"


@pytest.mark.parametrize(
    ("service", "listed", "expected"),
    [
        ("class Store extends PrismaClient {}", "providers: [Mailer, Store]", "6~ 6~"),
        ("class Store extends PrismaClient {}", "providers: [Mailer], exports: [Store]", "6~"),
        ("class Store { pool = new Pool({ max: 3 }) }", "providers: [Store, Mailer]", "3~ 3~"),
        ("const pool = new Pool({ max: 3 });\nclass Store {}", "providers: [Store]", "3"),
    ],
)
def test_nest_makes_a_provider_for_each_module_that_lists_it(service, listed, expected):
    library = "pg" if "Pool" in service else "@prisma/client"
    files = {
        "package.json": f'{{"dependencies": {{"{library}": "5"}}}}',
        "main.ts": 'import "./store"; import "./orders.module"; import "./users.module";',
        "store.ts": f'import {{ Pool, PrismaClient }} from "{library}";\n{service}',
        "orders.module.ts": "@Module({ providers: [Store] }) class Orders {}",
        "users.module.ts": f"@Module({{ {listed} }}) class Users {{}}",
    }
    env = {"DATABASE_URL": f"{URL}?connection_limit=6"}
    assert sizes(reading_of(files, env, "node main.js")) == expected


@pytest.mark.parametrize(
    ("schema", "host"),
    [('url = env("POOLED")', "pooler"), ('url = env("POOLED")\ndirectUrl = env("OWN")', "server")],
)
def test_prisma_migrates_at_the_address_that_its_schema_names(schema, host):
    files = {
        "package.json": '{"dependencies": {"prisma": "5"}}',
        "prisma/schema.prisma": f"datasource db {{\n{schema}\n}}",
    }
    env = {"DATABASE_URL": URL, "POOLED": "postgres://pooler/a", "OWN": "postgres://server/a"}
    (pool,) = reading_of(files, env, "npx prisma migrate deploy").pools
    assert pool.address.host == host


@pytest.mark.parametrize(("folder", "expected"), [(".yarn", "4~"), ("app/.server", "4~ 9~")])
def test_with_no_entry_file_a_tool_s_hidden_folder_is_not_read(folder, expected):
    files = node_files(pg("max: 4"))
    files[f"{folder}/more.js"] = files["main.js"].replace("max: 4", "max: 9")
    assert (
        sorted(sizes(reading_of(files, {"DATABASE_URL": URL}, "next start")).split())
        == expected.split()
    )


@pytest.mark.parametrize(
    "factory",
    [
        'registerAs("db", () => ({ pool: { max: +process.env.SIZE || 4 } }));',
        "const all = () => ({ db: { pool: { max: 4 } } }); ConfigModule.forRoot({ load: [all] });",
    ],
)
@pytest.mark.parametrize(
    "options",
    ['max: s.get("db.pool.max")', '...s.get("db.pool")', 'max: s.getOrThrow("db").pool.max'],
)
def test_nests_configuration_comes_from_its_factories(factory, options):
    head = 'const { ConfigService, ConfigModule, registerAs } = require("@nestjs/config");'
    files = node_files(f"{head}{factory}const s = new ConfigService();{pg(options)}")
    assert sizes(reading_of(files, {"DATABASE_URL": URL}, "node main.js")) == "4~"
