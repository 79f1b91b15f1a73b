import pytest

from tests.support.languages import GO, GO_ENV, URL, figure, go_files, limit, reading_of, sizes

HOLD = {"hold.go": "package main\nfunc hold(db *sql.DB) {\n}\n"}


def read(files, env=GO_ENV, command="/shop"):
    return reading_of(files | HOLD, {"DATABASE_URL": URL} | env, command)


@pytest.mark.parametrize("name", GO)
def test_sizes(name):
    body, rest, expected = GO[name]
    assert sizes(read(go_files(body, rest))) == expected


def test_code_that_is_not_read_may_limit_a_pool():
    assert sizes(read(go_files("db := open()\nplatform.Tune(db)"))) == "inf~"


def test_a_lifetime_is_in_nanoseconds():
    files = go_files(limit(2) + "\ndb.SetConnMaxLifetime(5 * time.Minute)")
    assert read(files).pools[0].max_lifetime.value == 300_000


@pytest.mark.parametrize(("env", "size"), [({}, "12~"), ({"APP_MAX_CONNS": "30"}, "30~")])
def test_a_settings_library_is_taken_to_follow_its_tags(env, size):
    settings = 'type Settings struct {\n\tMax int `envconfig:"MAX_CONNS" default:"12"`\n}'
    files = go_files(limit("s.Max", 'var s Settings\nenvconfig.Process("app", &s)'), settings)
    assert sizes(read(files, env)) == size


def program(imports, body):
    listed = "\n".join(f'"{each}"' for each in ("os", *imports.split()))
    return f"package main\n\nimport (\n{listed}\n)\n\nfunc main() {{\n{body}\n}}\n"


PGX = "github.com/jackc/pgx/v5/pgxpool"
PARSED = 'config, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL") + "?pool_max_conns=6")\n'


@pytest.mark.parametrize(
    ("imports", "body", "size"),
    [
        (PGX, 'pgxpool.New(ctx, os.Getenv("DATABASE_URL"))', "?"),
        (PGX, PARSED + "pgxpool.NewWithConfig(ctx, config)", "6"),
        (PGX, PARSED + "config.MaxConns = int32(9)\npgxpool.NewWithConfig(ctx, config)", "9"),
        (PGX, PARSED + "pgxpool.NewWithConfig(ctx, config)\nconfig.MaxConns = 9", "6"),
        (
            "gorm.io/gorm gorm.io/driver/postgres",
            'orm, _ := gorm.Open(postgres.Open(os.Getenv("DATABASE_URL")), &gorm.Config{})\n'
            "db, _ := orm.DB()\ndb.SetMaxOpenConns(8)",
            "8",
        ),
        (
            "github.com/jmoiron/sqlx fmt",
            'db := sqlx.MustConnect("pgx", fmt.Sprintf("host=%s dbname=shop", "db"))\n'
            "db.SetMaxOpenConns(4)",
            "4",
        ),
    ],
)
def test_libraries(imports, body, size):
    (pool,) = read({"go.mod": "module shop", "main.go": program(imports, body)}).pools
    assert (figure(pool.size), pool.address.host) == (size, "db")


@pytest.mark.parametrize(
    ("command", "size"), [("/bin/api", "20"), ("/bin/worker", "3"), ("/x", "20~ 3~")]
)
def test_the_command_chooses_among_main_packages(command, size):
    store = """package store
import "database/sql"
func Open(url string, most int) (*sql.DB, error) {
    db, err := sql.Open("postgres", url)
    if err != nil {
        return nil, err
    }
    db.SetMaxOpenConns(most)
    return db, nil
}
"""
    files = {"go.mod": "module example.com/shop\n", "internal/store/store.go": store}
    for name, most in (("api", 20), ("worker", 3)):
        call = f'store.Open(os.Getenv("DATABASE_URL"), {most})'
        files[f"cmd/{name}/main.go"] = program("example.com/shop/internal/store", call)
    assert sizes(read(files, command=command)) == size


def test_a_pool_that_is_closed_where_it_is_opened_is_brief():
    ping = 'func ping() {\nc, _ := sql.Open("postgres", url)\ndefer c.Close()\nc.Ping()\n}'
    pools = read(go_files(limit(4, "ping()"), ping)).pools
    assert [(figure(pool.size), pool.is_serving) for pool in pools] == [("4", True), ("2~", False)]


def test_a_program_that_imports_no_driver_is_no_client():
    files = go_files("hold(open())") | {"cmd/watch/main.go": program("net/http", "")}
    assert reading_of(files, {}, "/watch").pools == []


@pytest.mark.parametrize("bind", ["s := load()", "var s = load()", "var s Settings\ns = load()"])
def test_a_struct_that_is_returned_has_what_its_function_set(bind):
    load = "func load() Settings {\ns := Settings{Max: 3}\ns.Max = 9\nreturn s\n}"
    files = go_files(limit("s.Max", bind), "type Settings struct {\nMax int\n}\n" + load)
    assert sizes(read(files)) == "9"


FIELD = """type Store struct {
Most int
}
func fresh() *Store {
return &Store{Most: 9}
}
func (s *Store) Flags(fs *pflag.FlagSet) {
fs.IntVar(&s.Most, "most", s.Most, "")
}"""


@pytest.mark.parametrize(
    ("value", "before", "rest"),
    [
        ("*n", 'n := flag.Int("most", 9, "")', ""),
        ("n", 'var n int\nflag.IntVar(&n, "most", 9, "")', ""),
        ("registry[name].Most", "", FIELD),
        ("s.Most", "s := fresh()\ns.Flags(nil)", FIELD),
    ],
)
@pytest.mark.parametrize(("given", "size"), [("", 9), ("--most=4", 4), ("serve -most 4", 4)])
def test_a_flag_gives_the_size(value, before, rest, given, size):
    (pool,) = read(go_files(limit(value, before), rest), command=f"/shop {given}").pools
    assert pool.size.value == size


def test_a_tests_helper_makes_no_pool():
    helper = 'package main\nimport "database/sql"\nfunc init() {\nsql.Open("postgres", "")\n}\n'
    assert sizes(read(go_files(limit(4)) | {"db_testing.go": helper})) == "4~"


@pytest.mark.parametrize(("subcommand", "pools"), [("serve", 1), ("relay", 0), ("", 1)])
def test_only_the_chosen_subcommand_runs(subcommand, pools):
    new = 'func New() any {{\n{}\nreturn &cobra.Command{{Use: "{}"}}\n}}\n'.format
    opens = 'sql.Open("postgres", "postgres://db/shop")'
    files = {
        "go.mod": "module shop\nrequire github.com/lib/pq v1.10.9\n",
        "main.go": program("shop/serve shop/relay", "serve.New()\nrelay.New()"),
        "serve/new.go": 'package serve\nimport "database/sql"\n' + new(opens, "serve"),
        "relay/new.go": "package relay\n" + new("", "relay"),
    }
    assert len(reading_of(files, {}, f"/shop {subcommand}").pools) == pools


@pytest.mark.parametrize(("asked", "expected"), [("serve", "9"), ("fill", "2"), ("fill up", "2")])
def test_subcommands_in_one_package_do_not_add_up(asked, expected):
    rest = """
func open(most int) {
db, _ := sql.Open("postgres", "postgres://db/shop")
db.SetMaxOpenConns(most)
}
func fill(c *cobra.Command, a []string) { open(2) }
var one = &cobra.Command{Use: "serve", Run: func(c *cobra.Command, a []string) { open(9) }}
var two = &cobra.Command{Use: "fill [what]", Run: fill}
"""
    main = program("database/sql github.com/spf13/cobra", "root.Execute()") + rest
    files = {"go.mod": "module shop\nrequire github.com/lib/pq v1.10.9\n", "main.go": main}
    (pool,) = reading_of(files, {}, f"/shop {asked}").pools
    assert pool.size.value == int(expected)


@pytest.mark.parametrize("made", ["&S{Most: 5}", "S{Most: 5}"])
def test_a_field_whose_address_a_method_gives_away_is_not_known(made):
    rest = 'type S struct {\n\tMost int\n}\nfunc (s *S) load() {\n\tfmt.Sscan("9", &s.Most)\n}'
    assert sizes(read(go_files(limit("s.Most", f"s := {made}\ns.load()"), rest))) == "?"


@pytest.mark.parametrize(("command", "size"), [("/mailer", 3), ("/sync-agent", 5), ("/shop", 7)])
def test_a_program_is_known_by_any_directory_above_its_main_package(command, size):
    opens = 'db, _ := sql.Open("postgres", "postgres://db/shop")\ndb.SetMaxOpenConns(%d)'
    mains = {"mailer/cmd/app": 3, "sync": 5, "cmd/shop": 7}
    files = {f"{at}/main.go": program("database/sql", opens % n) for at, n in mains.items()}
    files["go.mod"] = "module shop\nrequire github.com/lib/pq v1.10.9\n"
    assert [pool.size.value for pool in reading_of(files, {}, command).pools] == [size]


@pytest.mark.parametrize(
    ("name", "size"),
    [("openForMigration", "2~"), ("openAndMigrate", "6"), ("newDBWithMigrations", "6")],
)
def test_a_function_that_also_migrates_still_opens_the_serving_pool(name, size):
    files = go_files(limit(6))
    files["main.go"] = files["main.go"].replace("open()", f"{name}()")
    assert sizes(read(files)) == size


@pytest.mark.parametrize(
    ("arguments", "expected"), [("", "3~"), ("--store=postgresql", "5~"), ("mysql pg", "3~ 5~")]
)
def test_only_the_back_ends_that_are_asked_for_are_counted(arguments, expected):
    provider = """package {0}
import ("database/sql"; "shop/store")
func init() {{ store.Register("{0}", connect) }}
func connect() *sql.DB {{
\tdb, _ := sql.Open("{0}", "{0}://db/shop")
\tdb.SetMaxOpenConns({1})
\treturn db
}}
"""
    files = {
        "go.mod": "module shop\nrequire github.com/lib/pq v1.10.9\n",
        "main.go": 'package main\nimport (\n_ "shop/mysql"\n_ "shop/postgres"\n)\nfunc main() {}\n',
        "mysql/open.go": provider.format("mysql", 3),
        "postgres/open.go": provider.format("postgres", 5),
    }
    assert sizes(reading_of(files, {}, f"/shop {arguments}")) == expected


@pytest.mark.parametrize(
    "declaration",
    ["const size = 6", "var other, size = 1, 6", "const (\n  a = 1\n  size = 6\n)", "var(size=6)"],
)
def test_a_name_is_found_in_the_file_of_its_package_that_declares_it(declaration):
    files = go_files(limit("size")) | {"sizes.go": f"package main\n{declaration}\n"}
    assert sizes(read(files)) == "6"
