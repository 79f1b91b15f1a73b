name: Convoy
images: [getconvoy/convoy]
files: [--config]
address:
  url: [CONVOY_DB_DSN]
  host: [CONVOY_DB_HOST, "file:database.host"]
  port: [CONVOY_DB_PORT, "file:database.port"]
  database: [CONVOY_DB_DATABASE, "file:database.database"]
  user: [CONVOY_DB_USERNAME, "file:database.username"]
size:
  read: [CONVOY_DB_MAX_OPEN_CONN, "file:database.max_open_conn"]
  default: 100
  zero: default
  assumed: this release of Convoy has the default of 100
roles:
  - {when: {command: '\bmigrate\b'}, kind: migration}
evidence: ["frain-dev/convoy 26.7: config/config.go, database/postgres/postgres.go"]
