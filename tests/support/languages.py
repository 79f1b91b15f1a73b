"""Small programs in JavaScript and Go, with the figure that each must give.

A figure is a number, with ~ if it is assumed, or ? if it is unknown. The live tests run the same
programs, each of which hands its pools to `hold`.
"""

from poollint.readers.clients.languages import read_pools
from tests.support.containers import container_of, launched

URL = "postgres://u:p@db/shop"
DOCKERFILE = {"Dockerfile": "FROM base\nWORKDIR /app\nCOPY . .\n"}


def figure(quantity):
    if quantity.unknowns:
        return "?"
    return f"{quantity.value:g}" + "~" * bool(quantity.assumptions)


def reading_of(files, env=None, command="", **fields):
    container = container_of(env=env, command=command.split() or None, **fields)
    return read_pools(launched(container, DOCKERFILE | files))


def sizes(reading):
    return " ".join(figure(pool.size) for pool in reading.pools)


def node_files(program):
    files = program if isinstance(program, dict) else {"main.js": program}
    head = 'const { Pool } = require("pg"), url = process.env.DATABASE_URL;\n'
    package = {"package.json": '{"dependencies": {"pg": "8"}}'}
    return package | files | {"main.js": head + files["main.js"]}


def pg(options):
    return f"hold(new Pool({{ connectionString: url, {options} }}));"


NODE_ENV = {"SIZE": "7", "EMPTY": "", "NODE_ENV": "production"}
NODE = {
    "default": (pg(""), "10"),
    "literal": (pg("max: 12"), "12"),
    "zero is the default": (pg("max: 0"), "10"),
    "variable": (pg("max: Number(process.env.SIZE ?? 3)"), "7"),
    "variable as text": (pg("max: process.env.SIZE"), "7"),
    "unset": (pg("max: parseInt(process.env.NONE, 10) || 4"), "4"),
    "NaN is not null": (pg("max: Number(process.env.NONE) ?? 4"), "10"),
    "empty is not null": (pg("max: Number(process.env.EMPTY ?? 4)"), "10"),
    "unary plus": (pg("max: +process.env.SIZE + 1"), "8"),
    "text is joined": (pg("max: process.env.SIZE.trim() - 2"), "5"),
    "destructured": ("const { SIZE = 2, NONE = 3 } = process.env;" + pg("max: SIZE * NONE"), "21"),
    "choice": (pg('max: process.env.NODE_ENV === "production" ? 6 : 2'), "6"),
    "arithmetic": (pg("max: Math.max(2, Math.floor(20 / process.env.SIZE) + 1)"), "3"),
    "spread": ("const base = { max: 3 };" + pg("max: 9, ...base"), "3"),
    "reassigned": ("let max = 3; if (process.env.SIZE) max = 5;" + pg("max") + "max = 9;", "5"),
    "field set": (
        "const o = { connectionString: url, max: 2 }; o.max = 4; hold(new Pool(o));"
        "o.max = 6; hold(new Pool(o));",
        "4 6",
    ),
    "field set by a function": (
        "const o = { connectionString: url, max: 2 }; function grow(x) { x.max += 3 } grow(o);"
        "hold(new Pool(o));",
        "5",
    ),
    "helper": (
        "function int(name, or) { const v = process.env[name]; if (!v) return or; return +v }"
        + pg('max: int("SIZE", 1) + int("NONE", 2)'),
        "9",
    ),
    "factory called twice": (
        "const make = (max = 3) => new Pool({ connectionString: url, max });"
        "hold(make()); hold(make(5));",
        "3 5",
    ),
    "class": (
        "class Store { constructor(n) { this.n = n; this.pool = new Pool({ connectionString: url,"
        " max: this.n }) } } hold(new Store(4).pool); hold(new Store(2).pool);",
        "4 2",
    ),
    "singleton": (
        "let p; function get() { if (!p) p = new Pool({ connectionString: url, max: 4 });"
        "return p } get(); hold(get());",
        "4",
    ),
    "other file": (
        {
            "main.js": 'const { db } = require("./config");' + pg("max: db.size"),
            "config/index.js": "module.exports = { db: { size: Number(process.env.SIZE) } };",
            "scripts/backfill.js": 'new (require("pg").Pool)({ max: 99 });',
        },
        "7",
    ),
    "branch not taken": (pg("max: 2") + f"if (process.env.REPLICA) {{ {pg('max: 3')} }}", "2"),
    "deleted": (
        "const o = { connectionString: url, max: 2 }; delete o.max; hold(new Pool(o));",
        "2~",
    ),
    "handed on in a list": (
        'const o = { connectionString: url, max: 2 }; require("tune")([o]); hold(new Pool(o));',
        "2~",
    ),
    "variables set by the code": (
        "Object.assign(process.env, {});" + pg("max: process.env.NONE"),
        "10~",
    ),
    "shadowed": ("const max = 2; { const max = 3; }" + pg("max"), "2"),
    "var is not shadowed": ("var max = 2; if (process.env.SIZE) { var max = 3; }" + pg("max"), "3"),
    "handed to unread code": (
        "const o = { connectionString: url, max: 2 }; Object.assign(o, JSON.parse('{\"max\":3}'));"
        "hold(new Pool(o));",
        "2~",
    ),
    "computed key": (
        'const o = { connectionString: url, max: 2 }; o["ma" + "x"] = 3; hold(new Pool(o));',
        "2~",
    ),
    "changed in a callback": ("let max = 2; [1, 2].forEach(n => { max += n });" + pg("max"), "?"),
    "in a loop": (f"for (const n of [1, 2]) {{ {pg('max: 2')} }}", "2~"),
    "variable set by the code": ('process.env.SIZE = "2";' + pg("max: process.env.SIZE"), "7~"),
    "unread function": (pg('max: JSON.parse("3")'), "?"),
}
NODE_LIBRARIES = {
    "postgres.js": ('hold(require("postgres").default(url, { max: 4 }));', "4"),
    "postgres.js default": ('hold(require("postgres").default(url));', "10"),
    "postgres.js URL": ('hold(require("postgres").default(`${url}?max=3`));', "3"),
    "Knex": ('hold(require("knex")({ client: "pg", connection: url, pool: { max: 6 } }));', "6"),
    "Knex default": ('hold(require("knex")({ client: "pg", connection: url }));', "10"),
    "Sequelize default": ('const S = require("sequelize"); hold(new S.Sequelize(url));', "5"),
    "Sequelize": (
        'const { Sequelize } = require("sequelize");'
        "hold(new Sequelize(url, { pool: { max: 8 } }));",
        "8",
    ),
    "TypeORM's extra wins": (
        'const { DataSource } = require("typeorm");'
        'hold(new DataSource({ type: "postgres", url, poolSize: 3, extra: { max: 6 } }));',
        "6",
    ),
    "Drizzle's own pool": (
        'const { drizzle } = require("drizzle-orm/node-postgres");'
        "hold(drizzle({ connection: { connectionString: url, max: 4 } }).$client);",
        "4",
    ),
    "Drizzle on a pool": (
        'const { drizzle } = require("drizzle-orm/node-postgres");'
        "hold(drizzle(new Pool({ connectionString: url, max: 3 })).$client);",
        "3",
    ),
}


def go_files(body, rest="", **others):
    main = f"""package main

import (
\t"database/sql"
\t"os"
\t"strconv"

\t_ "github.com/lib/pq"
)

var _ = strconv.Itoa

func open() *sql.DB {{
\tdb, err := sql.Open("postgres", os.Getenv("DATABASE_URL"))
\tif err != nil {{
\t\tpanic(err)
\t}}
\treturn db
}}

func main() {{
{body}
\tgo wait()
\tfinish()
}}
{rest}
"""
    return {"go.mod": "module shop\nrequire github.com/lib/pq v1.10.9\n", "main.go": main, **others}


def limit(value, before=""):
    return f"{before}\ndb := open()\ndb.SetMaxOpenConns({value})\nhold(db)"


_INT = """
func number(name string, or int) int {
    if text, ok := os.LookupEnv(name); ok {
        if n, err := strconv.Atoi(text); err == nil {
            return n
        }
    }
    return or
}
"""
_SETTINGS = "type Settings struct {\nMax int\n}\n"
GO_ENV = {"SIZE": "7", "WORD": "many"}
GO = {
    "no limit": ("hold(open())", "", "inf"),
    "literal": (limit(6), "", "6"),
    "zero": (limit(0), "", "inf"),
    "constant": (limit("most * 2"), "const most = 4", "8"),
    "helper": (limit('number("SIZE", 1) + number("NONE", 2) + number("WORD", 3)'), _INT, "12"),
    "failed conversion is zero": (limit("n", 'n, _ := strconv.Atoi(os.Getenv("NONE"))'), "", "inf"),
    "default": (
        limit("n", 'n, err := strconv.Atoi(os.Getenv("NONE"))\nif err != nil {\nn = 4\n}'),
        "",
        "4",
    ),
    "the last call wins": (limit(3) + "\ndb.SetMaxOpenConns(5)", "", "5"),
    "two pools": (limit(3) + "\nother := open()\nother.SetMaxOpenConns(4)\nhold(other)", "", "3 4"),
    "set by a function": (
        "db := open()\ntune(db, Settings{Max: 5})\nhold(db)",
        _SETTINGS
        + "func tune(db *sql.DB, s Settings) {\nif s.Max > 0 {\ndb.SetMaxOpenConns(s.Max)\n}\n}",
        "5",
    ),
    "a struct is copied": (
        limit("a.Max", "a := Settings{Max: 3}\nb := a\nb.Max = 9"),
        _SETTINGS,
        "3",
    ),
    "a pointer is not": (
        limit("a.Max", "a := &Settings{Max: 3}\nb := a\nb.Max = 9"),
        _SETTINGS,
        "9",
    ),
    "method": (
        limit("s.size()", "s := &Settings{}\ns.Max = 4"),
        _SETTINGS + "func (s *Settings) size() int {\nreturn s.Max + 1\n}",
        "5",
    ),
    "set in init": (limit("most"), "var most int\nfunc init() {\nmost = 4\n}", "4"),
    "embedded": (
        "s := Store{open()}\ns.SetMaxOpenConns(3)\nhold(s.DB)",
        "type Store struct {\n*sql.DB\n}",
        "3~",
    ),
    "never called": (limit(2), "func spare() {\nhold(open())\n}", "2"),
    "set through a pointer": (
        limit("n", "n := 2\ngrow(&n)"),
        "func grow(n *int) {\n*n = 5\n}",
        "?",
    ),
    "loop": (limit("n", "n := 1\nfor i := 0; i < 3; i++ {\nn++\n}"), "", "?"),
}
