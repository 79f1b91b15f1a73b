- image: cr.flyte.org/flyteorg/flyteadmin-release:v1.16.0
  command: [flyteadmin, --config, /etc/flyte/config/*.yaml, serve]
  files: &files {/etc/flyte/config/db.yaml: "database: {host: pg, dbname: flyteadmin, maxOpenConnections: 20}"}
  pools: [pg/flyteadmin 20~, pg/flyteadmin 20~]
- image: cr.flyte.org/flyteorg/flyteadmin:v1.16.0
  command: [flyteadmin, --config, /etc/flyte/config/*.yaml, migrate, run]
  files: *files
  pools: [pg/flyteadmin migration]
- image: cr.flyte.org/flyteorg/flyte-binary:v1.16.0
  args: [start, --config, /etc/flyte/config.d/*.yaml]
  files: {/etc/flyte/config.d/002-database.yaml: "database: {postgres: {host: pg, dbname: flyte}}"}
  pools: [pg/flyte 100~]
