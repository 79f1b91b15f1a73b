name: Temporal
images: [temporalio/server, temporalio/auto-setup]
files: [TEMPORAL_SERVER_CONFIG_FILE_PATH, /etc/temporal/config/*.yaml]
address:
  engine: ["file:persistence.datastores.default.sql.pluginName", DB, =cassandra]
  host: ["file:persistence.datastores.default.sql.connectAddr", POSTGRES_SEEDS, MYSQL_SEEDS]
  port: [DB_PORT]
  database: ["file:persistence.datastores.default.sql.databaseName", DBNAME, =temporal]
  user: ["file:persistence.datastores.default.sql.user", POSTGRES_USER, MYSQL_USER]
size: {read: [SQL_MAX_CONNS], default: 20, zero: unlimited}
max_lifetime:
  {read: ["file:persistence.datastores.default.sql.maxConnLifetime", SQL_MAX_CONN_TIME], zero: unlimited}
# Each service has its own pools, and a server that names none runs four.
processes: {default: 4, assumed: it runs all four of Temporal's services}
roles:
  - when: {"file:persistence.datastores.default.sql.pluginName": "."}
    size:
      read: ["file:persistence.datastores.default.sql.maxConns"]
      default: unlimited
      zero: unlimited
      assumed: nothing else limits Temporal's concurrent queries
  - {when: {SERVICES: '^[\w-]+$'}, processes: {default: 1}}
  - {when: {command: '^(?!.*--service.*--service).*--services?[= ][\w-]+(?: |$)'}, processes: {default: 1}}
  - {when: {TEMPORAL_SERVICES: '^[\w-]+$'}, processes: {default: 1}}
also:
  - name: visibility
    when: {"file:persistence.datastores.visibility.sql.pluginName": "."}
    address:
      host: ["file:persistence.datastores.visibility.sql.connectAddr"]
      database: ["file:persistence.datastores.visibility.sql.databaseName"]
      user: ["file:persistence.datastores.visibility.sql.user"]
    size: {read: ["file:persistence.datastores.visibility.sql.maxConns"], default: unlimited, zero: unlimited}
    assumed: this service uses the visibility store
  - name: visibility
    when: {"file:persistence.datastores.default.sql.pluginName": "^$", ENABLE_ES: "^(?!true)"}
    address:
      host: [VISIBILITY_POSTGRES_SEEDS, VISIBILITY_MYSQL_SEEDS, POSTGRES_SEEDS, MYSQL_SEEDS]
      database: [VISIBILITY_DBNAME, =temporal_visibility]
    size: {read: [SQL_VIS_MAX_CONNS], default: 10, zero: unlimited}
    assumed: this service uses the visibility store
evidence:
  - "temporalio/temporal 1.31: cmd/server/main.go, common/config/config_template_embedded.yaml, common/persistence/sql/sqlplugin/postgresql/session/session.go"
  - "chart: temporalio/helm-charts"
