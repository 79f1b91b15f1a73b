# Each service has its own pools, and a server that names none runs four.
name: Cadence
images: [ubercadence/server]
unread: [CONFIG_TEMPLATE_PATH]
address:
  engine: [DB, =cassandra]
  host: [POSTGRES_SEEDS, MYSQL_SEEDS]
  port: [DB_PORT]
  database: [DBNAME, =cadence]
  user: [POSTGRES_USER, MYSQL_USER]
size: {default: 20}
processes: {default: 4}
assumed: Cadence runs with its image's template
roles:
  - {when: {DB: mysql}, size: {default: unlimited}}
  - {when: {SERVICES: '^[\w-]+$'}, processes: {default: 1}}
also:
  - {name: visibility, address: {database: [VISIBILITY_DBNAME, =cadence_visibility]}}
evidence: ["cadence-workflow/cadence 1.4: docker/config_template.yaml, common/persistence/client/factory.go"]
