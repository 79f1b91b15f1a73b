name: Guacamole
images: [guacamole/guacamole]
files: [/*/guacamole.properties]
address:
  engine: [=xml]
  host: [POSTGRESQL_HOSTNAME, POSTGRES_HOSTNAME, MYSQL_HOSTNAME, "file:postgresql-hostname", "file:mysql-hostname"]
  port: [POSTGRESQL_PORT, POSTGRES_PORT, MYSQL_PORT, "file:postgresql-port", "file:mysql-port"]
  database: [POSTGRESQL_DATABASE, POSTGRES_DATABASE, MYSQL_DATABASE, "file:postgresql-database", "file:mysql-database"]
  user: [POSTGRESQL_USERNAME, POSTGRESQL_USER, POSTGRES_USER, MYSQL_USERNAME, MYSQL_USER]
# No setting reaches MyBatis's pool. Those named MAX_CONNECTIONS count remote desktops.
size: {default: 10}
evidence:
  - "apache/guacamole-client 1.5 and 1.6: DynamicallyAuthenticatedDataSource.java, PostgreSQLAuthenticationProviderModule.java"
  - "mybatis/mybatis-3: PooledDataSource.java"
