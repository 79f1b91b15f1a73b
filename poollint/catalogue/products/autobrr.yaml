name: autobrr
images: [autobrr/autobrr]
files: [/config/config.toml]
address:
  url: [AUTOBRR__DATABASE_DSN, "file:databaseDSN"]
  engine: [AUTOBRR__DATABASE_TYPE, "file:databaseType", =sqlite]
  host: [AUTOBRR__POSTGRES_HOST, "file:postgresHost"]
  port: [AUTOBRR__POSTGRES_PORT, "file:postgresPort"]
  database: [AUTOBRR__POSTGRES_DATABASE, "file:postgresDatabase"]
  user: [AUTOBRR__POSTGRES_USER, "file:postgresUser"]
size: {default: unlimited, assumed: "nothing else limits autobrr's concurrent queries"}
evidence: ["autobrr/autobrr 1.79: internal/config/config.go, internal/database"]
