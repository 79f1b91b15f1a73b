# Pool libraries outside Python and the JVM. The first whose dependency matches is taken, so those
# that wrap another, and older releases, come first.
name: pgx
language: go
dependency: 'github\.com/jackc/pgx/v4'
size: {read: ["url:pool_max_conns"], assumed: "its size is set in code, or follows the node's CPUs"}
max_lifetime: {read: ["url:pool_max_conn_lifetime"], default: 1h}
idle_timeout: {read: ["url:pool_max_conn_idle_time"], default: 30m}
statements:
  unless:
    url:prefer_simple_protocol: ["true", "1", "t"]
    url:statement_cache_mode: [describe]
url_keys: [prefer_simple_protocol, statement_cache_mode]
evidence: ["jackc/pgx v4.18.3: conn.go, pgxpool/pool.go"]
---
name: pgx
language: go
dependency: 'github\.com/jackc/pgx'
size: {read: ["url:pool_max_conns"], assumed: "its size is set in code, or follows the node's CPUs"}
max_lifetime: {read: ["url:pool_max_conn_lifetime"], default: 1h}
idle_timeout: {read: ["url:pool_max_conn_idle_time"], default: 30m}
statements:
  # describe_exec names none, but a pooler may still switch servers between its two round trips.
  what: prepares a statement in one round trip and runs it in another
  unless:
    url:default_query_exec_mode: [exec, simple_protocol, cache_describe]
url_keys: [pool_max_conns, pool_min_conns, pool_max_conn_lifetime, default_query_exec_mode]
evidence: ["jackc/pgx 5: conn.go, pgxpool/pool.go"]
---
name: database/sql
language: go
dependency: 'github\.com/(?:lib/pq|go-sql-driver)'
size: {zero: unlimited}
evidence: ["golang/go: src/database/sql/sql.go"]
---
# From version 7 an adapter is required, and the URL's pool parameters do nothing.
name: Prisma
language: node
dependency: '"@prisma/adapter-(?:pg|mariadb)"|"@prisma/client"\s*:\s*"[~^>=]*(?:[7-9]|\d\d)\b'
size: {default: 10}
evidence:
  - "prisma/prisma 7.9.1: packages/adapter-pg/src/pg.ts, packages/client/src/runtime/getPrismaClient.ts"
---
name: Prisma
language: node
dependency: '"@prisma/client"'
size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}
acquire_timeout: {read: ["url:pool_timeout"], default: 10s, unit: s, zero: unlimited}
max_lifetime: {read: ["url:max_connection_lifetime"], default: unlimited, unit: s, zero: unlimited}
idle_timeout:
  {read: ["url:max_idle_connection_lifetime"], default: 300s, unit: s, zero: unlimited, only: true}
statements:
  unless:
    url:pgbouncer: ["true"]
url_keys: [connection_limit, pool_timeout]
evidence: ["prisma/prisma-engines: quaint/src/pooled.rs"]
---
name: TypeORM
language: node
dependency: '"typeorm"'
variables: 'TYPEORM_\w+'
size: {default: 10}
evidence: ["typeorm/typeorm 1.1: src/driver/postgres/PostgresDriver.ts"]
---
name: MikroORM
language: node
dependency: '"@mikro-orm/(?:postgresql|mysql|mariadb)"'
variables: 'MIKRO_ORM_\w+'
size: {default: 10}
evidence: ["mikro-orm/mikro-orm: docs/docs/configuration.md; the pool is Knex's or the driver's"]
---
name: Sequelize
language: node
dependency: '"sequelize"'
variables: 'SEQUELIZE_\w+'
size: {default: 5}
evidence: ["sequelize/sequelize 6.37: src/dialects/abstract/connection-manager.js"]
---
name: Knex
language: node
dependency: '"knex"'
variables: 'KNEX_\w+|STRAPI_\w+'
size: {default: 10}
evidence: ["knex/knex 3.3: lib/client.js"]
---
name: node-postgres
language: node
dependency: '"pg"'
size: {default: 10}
evidence: ["brianc/node-postgres 8.23: packages/pg-pool/index.js"]
---
name: postgres.js
language: node
dependency: '"postgres"\s*:'
size: {read: ["url:max", PGMAX], default: 10}
statements:
  unless:
    url:prepare: ["false"]
evidence: ["porsager/postgres 4.4: src/index.js"]
---
name: mysql2
language: node
dependency: '"mysql2?"\s*:'
size: {read: ["url:connectionLimit"], default: 10, zero: unlimited}
evidence: ["sidorares/node-mysql2 3: lib/pool_config.js, lib/base/pool.js"]
---
name: Rails
language: ruby
dependency: 'gem ["''](?:rails|activerecord)["'']'
variables: '(?:RAILS|UNICORN|GOOD_JOB)_\w+'
size: {read: ["url:pool", "url:max_connections", RAILS_MAX_THREADS], default: 5}
acquire_timeout: {read: ["url:checkout_timeout"], default: 5s, unit: s}
statements:
  unless:
    url:prepared_statements: ["false"]
url_keys: [checkout_timeout, prepared_statements, advisory_locks]
evidence: ["rails/rails: activerecord/lib/active_record/database_configurations/hash_config.rb"]
---
name: Npgsql
language: dotnet
dependency: 'Npgsql[\w.]*(?:"\s+Version="(\d+))?'
variables: 'ASPNETCORE_\w+|DOTNET_ENVIRONMENT|(?i:ConnectionStrings__\w+)'
size: {read: ["url:maximumpoolsize", "url:maxpoolsize"], default: 100}
acquire_timeout: {read: ["url:timeout"], default: 15s, unit: s, zero: unlimited}
max_lifetime:
  {read: ["url:connectionlifetime"], default: 1h, before: {"9": unlimited}, unit: s, zero: unlimited}
idle_timeout: {read: ["url:connectionidlelifetime"], default: 300s, unit: s}
evidence: ["npgsql/npgsql 8 and 9: src/Npgsql/NpgsqlConnectionStringBuilder.cs"]
---
name: MySqlConnector
language: dotnet
dependency: 'MySqlConnector|Pomelo\.EntityFrameworkCore\.MySql'
size: {read: ["url:maximumpoolsize", "url:maxpoolsize"], default: 100}
evidence: ["mysql-net/MySqlConnector: src/MySqlConnector/MySqlConnectionStringBuilder.cs"]
---
name: sqlx
language: rust
dependency: '\bsqlx\b'
variables: 'SQLX_\w+'
size: {default: 10}
evidence: ["launchbadge/sqlx: sqlx-core/src/pool/options.rs"]
---
name: Ecto
language: elixir
dependency: ':ecto_sql'
variables: 'PHX_\w+|MIX_ENV|ECTO_\w+|RELEASE_(?:COOKIE|NODE|DISTRIBUTION)|ERL_[AZ]?FLAGS|ELIXIR_\w+'
size: {read: ["url:pool_size", POOL_SIZE], default: 10}
evidence: ["elixir-ecto/ecto: lib/ecto/repo/supervisor.ex"]
---
name: EventStore
language: elixir
dependency: ':eventstore\b'
address: {url: [EVENTSTORE_URL, EVENT_STORE_URL, EVENTSTORE_DATABASE_URL, EVENT_STORE_DATABASE_URL]}
size: {read: ["url:pool_size"], default: 10}
overflow: {default: 2}  # one holds advisory locks, and one listens
evidence: ["commanded/eventstore: lib/event_store/config.ex, and issue 198"]
---
# Those with no dependency are only for an image with no source.
name: JDBC
language: jvm
variables: 'SPRING_\w+|MICRONAUT_\w+|JAVA_(?:TOOL_)?OPT(?:ION)?S'
size: {default: 10, assumed: "it has HikariCP's default size, as most JVM applications do"}
evidence: ["brettwooldridge/HikariCP: src/main/java/com/zaxxer/hikari/HikariConfig.java"]
---
# Images of other stacks set NODE_ENV too, so this comes last.
name: Node.js
language: node
variables: 'NODE_(?:ENV|OPTIONS|CONFIG\w*)'
size: {default: 10, assumed: "it has the default size that most Node.js libraries share"}
evidence: ["brianc/node-postgres 8.23: packages/pg-pool/index.js", "knex/knex 3.3: lib/client.js"]
