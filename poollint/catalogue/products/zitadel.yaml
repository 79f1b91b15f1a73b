name: Zitadel
images: [zitadel/zitadel]
files: [--config]
address:
  url: [ZITADEL_DATABASE_POSTGRES_DSN, "file:Database.Postgres.DSN"]
  host: [ZITADEL_DATABASE_POSTGRES_HOST, "file:Database.Postgres.Host"]
  port: [ZITADEL_DATABASE_POSTGRES_PORT, "file:Database.Postgres.Port"]
  database: [ZITADEL_DATABASE_POSTGRES_DATABASE, "file:Database.Postgres.Database"]
  user: [ZITADEL_DATABASE_POSTGRES_USER_USERNAME, "file:Database.Postgres.User.Username"]
size:
  read: [ZITADEL_DATABASE_POSTGRES_MAXOPENCONNS, "file:Database.Postgres.MaxOpenConns"]
  default: 10
  assumed: this release has the default of Zitadel 4
max_lifetime:
  read: [ZITADEL_DATABASE_POSTGRES_MAXCONNLIFETIME, "file:Database.Postgres.MaxConnLifetime"]
  default: 30m
roles:
  - {when: {command: '(?:^| )(?:init|setup)\b'}, kind: migration}
evidence:
  - "zitadel/zitadel: internal/database/postgres/pg.go, cmd/defaults.yaml"
  - "chart: zitadel/zitadel-charts"
