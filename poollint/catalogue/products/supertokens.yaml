name: SuperTokens
images: [supertokens/supertokens-postgresql]
files: [/usr/lib/supertokens/config.yaml]
address:
  url: [POSTGRESQL_CONNECTION_URI, "file:postgresql_connection_uri"]
  engine: [=memory]
  host: [POSTGRESQL_HOST, "file:postgresql_host"]
  port: [POSTGRESQL_PORT, "file:postgresql_port"]
  database: [POSTGRESQL_DATABASE_NAME, "file:postgresql_database_name", =supertokens]
  user: [POSTGRESQL_USER, "file:postgresql_user"]
size: {read: [POSTGRESQL_CONNECTION_POOL_SIZE, "file:postgresql_connection_pool_size"], default: 10}
no_more: no tenant of SuperTokens has a pool of its own
evidence:
  - "supertokens/supertokens-postgresql-plugin 9.5: PostgreSQLConfig.java, ConnectionPool.java"
  - "supertokens/supertokens-docker-postgresql: docker-entrypoint.sh"
