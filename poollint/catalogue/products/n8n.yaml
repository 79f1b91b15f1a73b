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
evidence:
  - "n8n-io/n8n: packages/@n8n/config/src/configs/database.config.ts"
  - "chart: n8n-io/n8n-hosting"
