name: Backstage
images: [backstage]
files: [--config]
when: {"file:backend.database.client": .}
address:
  url: ["file:backend.database.connection"]
  engine: ["file:backend.database.client"]
  host: ["file:backend.database.connection.host"]
  port: ["file:backend.database.connection.port"]
  user: ["file:backend.database.connection.user"]
size: {read: [APP_CONFIG_backend_database_knexConfig_pool_max, "file:backend.database.knexConfig.pool.max"], default: 10}
processes: {assumed: "Backstage has a pool for each plugin, and its image chooses the plugins"}
evidence: ["backstage/backstage: app-config.docker.yaml, issues 19863 and 30412; the default is Knex's", "backstage/charts, not rendered"]
