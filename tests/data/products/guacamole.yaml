- image: guacamole/guacamole:1.6.0
  env: {POSTGRESQL_HOSTNAME: pg, POSTGRESQL_DATABASE: guac, POSTGRESQL_ABSOLUTE_MAX_CONNECTIONS: 200}
  pools: [pg/guac 10]
- {image: guacamole/guacamole, env: {LDAP_HOSTNAME: ldap}, pools: []}
- image: guacamole/guacamole
  files: {/etc/guacamole/guacamole.properties: "postgresql-hostname: pg\npostgresql-database: guac\n"}
  pools: [pg/guac 10]
