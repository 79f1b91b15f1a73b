"""The pool libraries of other languages, as far as variables and URLs show their settings."""

from __future__ import annotations

from typing import NamedTuple

from poollint.model.quantity import UNLIMITED
from poollint.parsing.durations import SECONDS


class Option(NamedTuple):
    keys: tuple[str, ...] = ()  # in the connection string
    default: float | None = None  # in model units; None where it has none, or it is not fixed
    unit: float = 1
    zero_is_never: bool = False


class Statements(NamedTuple):
    """A driver that names its prepared statements, unless a parameter has one of these values."""

    key: str
    safe_values: tuple[str, ...]


class Stack(NamedTuple):
    library: str
    language: str
    dependency: str  # a pattern for its name in the language's build file
    size: Option
    size_variable: str = ""  # the one that the framework's generated configuration reads
    acquire_timeout: Option = Option()
    max_lifetime: Option = Option()
    statements: Statements | None = None
    own_keys: tuple[str, ...] = ()  # parameters that no other stack's URL carries
    own_variables: str = ""  # a pattern for the variables that no other stack's pod sets
    no_default: str = "its size is set in code that is not followed"


NPGSQL = Stack(
    "Npgsql",
    "dotnet",
    "Npgsql",
    Option(("maximumpoolsize", "maxpoolsize"), 100),
    acquire_timeout=Option(("timeout",), 15 * SECONDS, SECONDS, zero_is_never=True),
    max_lifetime=Option(("connectionlifetime",), 3600 * SECONDS, SECONDS, zero_is_never=True),
)
PRISMA = Stack(
    "Prisma",
    "node",
    '"@prisma/client"',
    Option(("connection_limit",)),
    acquire_timeout=Option(("pool_timeout",), 10 * SECONDS, SECONDS, zero_is_never=True),
    max_lifetime=Option(("max_connection_lifetime",), UNLIMITED, SECONDS, zero_is_never=True),
    statements=Statements("pgbouncer", ("true",)),
    own_keys=("connection_limit", "pool_timeout"),
    no_default="its default size follows the node's CPUs",
)
PRISMA_ADAPTER = Stack("Prisma", "node", '"@prisma/adapter-pg"', Option(default=10))
RAILS = Stack(
    "Rails",
    "ruby",
    r"""gem ["'](?:rails|activerecord)["']""",
    Option(("pool", "max_connections"), 5),
    size_variable="RAILS_MAX_THREADS",
    acquire_timeout=Option(("checkout_timeout",), 5 * SECONDS, SECONDS),
    statements=Statements("prepared_statements", ("false",)),
    own_keys=("checkout_timeout", "prepared_statements", "advisory_locks"),
    own_variables=r"RAILS_\w+",
)
# Of one language's libraries, those that wrap another come first.
STACKS = (
    Stack(
        "pgx",
        "go",
        "github.com/jackc/pgx",
        Option(("pool_max_conns",)),
        max_lifetime=Option(("pool_max_conn_lifetime",)),
        statements=Statements(
            "default_query_exec_mode",
            ("exec", "simple_protocol", "cache_describe", "describe_exec"),
        ),
        own_keys=("pool_max_conns", "pool_min_conns", "pool_max_conn_lifetime"),
        no_default="its size is set in code, or follows the node's CPUs",
    ),
    Stack("database/sql", "go", "github.com/(?:lib/pq|go-sql-driver)", Option()),
    PRISMA_ADAPTER,
    PRISMA,
    Stack("TypeORM", "node", '"typeorm"', Option(default=10)),
    Stack("Sequelize", "node", '"sequelize"', Option(default=5)),
    Stack("Knex", "node", '"knex"', Option(default=10)),
    Stack("node-postgres", "node", '"pg"', Option(default=10)),
    RAILS,
    NPGSQL,
    Stack("sqlx", "rust", r"\bsqlx\b", Option(default=10)),
    Stack(
        "Ecto",
        "elixir",
        ":ecto_sql",
        Option(("pool_size",), 10),
        size_variable="POOL_SIZE",
        own_variables=r"PHX_\w+|MIX_ENV|ECTO_\w+|RELEASE_(?:COOKIE|NODE)",
    ),
)
UNKNOWN = Stack(
    "unknown", "", "", Option(), no_default="nothing in sight says how large its pool is"
)
