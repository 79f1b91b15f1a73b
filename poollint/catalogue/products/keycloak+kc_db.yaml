name: Keycloak
images: [keycloak/keycloak, bitnami*/keycloak, jboss/keycloak]
variables: 'KC_DB(?:_\w+)?|KEYCLOAK_DATABASE_HOST'
language: jvm
files:
  - --config-file
  - KC_CONFIG_FILE
  - /opt/keycloak/conf/keycloak.conf
  - /opt/bitnami/keycloak/conf/keycloak.conf
unread: [QUARKUS_DATASOURCE_JDBC_MAX_SIZE, KEYCLOAK_EXTRA_ARGS]
address:
  url: [--db-url, KC_DB_URL, "file:db-url"]
  engine: [--db, KC_DB, KEYCLOAK_DATABASE_VENDOR, "file:db", =dev-file]
  host: [--db-url-host, KC_DB_URL_HOST, KEYCLOAK_DATABASE_HOST, "file:db-url-host"]
  port: [--db-url-port, KC_DB_URL_PORT, KEYCLOAK_DATABASE_PORT, "file:db-url-port"]
  database:
    - --db-url-database
    - KC_DB_URL_DATABASE
    - KEYCLOAK_DATABASE_NAME
    - "file:db-url-database"
    - =keycloak
  user: [--db-username, KC_DB_USERNAME, KEYCLOAK_DATABASE_USER, "file:db-username"]
size: {read: [--db-pool-max-size, KC_DB_POOL_MAX_SIZE, "file:db-pool-max-size"], default: 100}
max_lifetime:
  read: [--db-pool-max-lifetime, KC_DB_POOL_MAX_LIFETIME, "file:db-pool-max-lifetime"]
  default: unlimited
  unit: s
  zero: unlimited
statements:
  unless:
    url:prepareThreshold: ["0"]
    KC_DB_URL_PROPERTIES: ['.*prepareThreshold=0.*']
    --db-url-properties: ['.*prepareThreshold=0.*']
roles:
  - when: {KC_DB: mysql|maria}
    max_lifetime: {read: [--db-pool-max-lifetime, KC_DB_POOL_MAX_LIFETIME, "file:db-pool-max-lifetime"], unit: s}
  # On WildFly, which no variable gives a size.
  - &wildfly
    when: {tag: 'legacy|^(?:\d|1[0-6])(?:[.-]|$)', KC_DB: ^$, KC_DB_URL: ^$, KC_DB_URL_HOST: ^$}
    address:
      engine: [DB_VENDOR, =h2]
      host: [DB_ADDR, KEYCLOAK_DATABASE_HOST]
      port: [DB_PORT, KEYCLOAK_DATABASE_PORT]
      database: [DB_DATABASE, KEYCLOAK_DATABASE_NAME, =keycloak]
      user: [DB_USER, KEYCLOAK_DATABASE_USER]
    size: {default: 20, assumed: no start-up script sizes WildFly's data source}
    statements: {unless: {JDBC_PARAMS: ['.*prepareThreshold=0.*']}}
  - {<<: *wildfly, when: {image: jboss/}}
  - {when: {command: '\b(?:import|export|bootstrap-admin)\b(?!-)'}, kind: migration}
  - {when: {command: '\bbuild\b|kcadm'}, kind: none}
evidence:
  - "keycloak/keycloak: DatabaseOptions.java, DatabasePropertyMappers.java"
  - "keycloak/keycloak-containers: server/tools; the default there is IronJacamar's"
  - "chart: bitnami/charts"
