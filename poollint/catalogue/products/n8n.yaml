name: n8n
images: [n8nio/n8n, n8n-io/n8n]
unread: [N8N_CONFIG_FILES, DB_POSTGRESDB_POOL_SIZE_FILE]
address:
  engine: [DB_TYPE, =sqlite]
  host: [DB_POSTGRESDB_HOST]
  port: [DB_POSTGRESDB_PORT]
  database: [DB_POSTGRESDB_DATABASE, =n8n]
  user: [DB_POSTGRESDB_USER, =postgres]
size: {read: [DB_POSTGRESDB_POOL_SIZE], default: 2}
acquire_timeout: {read: [DB_POSTGRESDB_CONNECTION_TIMEOUT], default: 20s, unit: ms, zero: unlimited}
roles:
  - {before: "1.18", size: {default: 10, assumed: this release of n8n leaves node-postgres its default}}
  - when: {DB_TYPE: mysql|maria}
    address: {host: [DB_MYSQLDB_HOST], port: [DB_MYSQLDB_PORT], database: [DB_MYSQLDB_DATABASE, =n8n], user: [DB_MYSQLDB_USER]}
    size: {read: [DB_MYSQLDB_POOL_SIZE], default: 10}
    acquire_timeout: {}
evidence:
  - "n8n-io/n8n: packages/@n8n/config/src/configs/database.config.ts, pull request 7772"
  - "chart: n8n-io/n8n-hosting"
