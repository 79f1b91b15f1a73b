name: Headscale
images: [headscale/headscale, juanfont/headscale]
files: [--config, -c, /etc/headscale/config.yaml]
address:
  engine: [HEADSCALE_DATABASE_TYPE, "file:database.type", =sqlite]
  host: [HEADSCALE_DATABASE_POSTGRES_HOST, "file:database.postgres.host"]
  port: [HEADSCALE_DATABASE_POSTGRES_PORT, "file:database.postgres.port"]
  database: [HEADSCALE_DATABASE_POSTGRES_NAME, "file:database.postgres.name"]
  user: [HEADSCALE_DATABASE_POSTGRES_USER, "file:database.postgres.user"]
size:
  read: [HEADSCALE_DATABASE_POSTGRES_MAX_OPEN_CONNS, "file:database.postgres.max_open_conns"]
  default: 10
  zero: unlimited
roles:
  - before: "0.23"
    kind: unpooled
    address:
      engine: [HEADSCALE_DB_TYPE, "file:db_type", =sqlite3]
      host: [HEADSCALE_DB_HOST, "file:db_host"]
      database: [HEADSCALE_DB_NAME, "file:db_name"]
evidence: ["juanfont/headscale 0.22 and 0.29: hscontrol/types/config.go, hscontrol/db/db.go"]
