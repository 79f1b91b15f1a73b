name: Icinga DB
images: [icinga/icingadb]
files: [--config, /etc/icingadb/config.yml]
address:
  engine: [ICINGADB_DATABASE_TYPE, "file:database.type", =mysql]
  host: [ICINGADB_DATABASE_HOST, "file:database.host"]
  port: [ICINGADB_DATABASE_PORT, "file:database.port"]
  database: [ICINGADB_DATABASE_DATABASE, "file:database.database"]
  user: [ICINGADB_DATABASE_USER, "file:database.user"]
size: {read: [ICINGADB_DATABASE_OPTIONS_MAX_CONNECTIONS, "file:database.options.max_connections"], default: 16}
no_more: Icinga DB's two further pools stay empty
evidence: ["Icinga/icingadb 1.5: doc/03-Configuration.md, cmd/icingadb/main.go"]
