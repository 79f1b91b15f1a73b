name: Kuma
images: [kuma-cp]
files: [--config-file]
address:
  engine: [KUMA_STORE_TYPE, "file:store.type", =memory]
  host: [KUMA_STORE_POSTGRES_HOST, "file:store.postgres.host"]
  port: [KUMA_STORE_POSTGRES_PORT, "file:store.postgres.port"]
  database: [KUMA_STORE_POSTGRES_DB_NAME, "file:store.postgres.dbName"]
  user: [KUMA_STORE_POSTGRES_USER, "file:store.postgres.user"]
size:
  read: [KUMA_STORE_POSTGRES_MAX_OPEN_CONNECTIONS, "file:store.postgres.maxOpenConnections"]
  default: 50
  before: {"1.4": unlimited}
  zero: unlimited
no_more: Kuma's connections for events and for electing a leader fit within that
roles:
  - {when: {command: '\bmigrate\b'}, kind: migration}
evidence: ["kumahq/kuma 2.14 and its history: pkg/config/plugins/resources/postgres/config.go, pkg/plugins/common/postgres"]
