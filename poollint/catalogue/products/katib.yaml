name: Katib
images: [katib-db-manager]
address:
  engine: [=mysql]
  host: [KATIB_MYSQL_DB_HOST, =katib-mysql]
  port: [KATIB_MYSQL_DB_PORT]
  database: [KATIB_MYSQL_DB_DATABASE, =katib]
  user: [DB_USER]
size: {default: unlimited, assumed: "nothing else limits Katib's concurrent queries"}
roles:
  - when: {DB_NAME: postgres}
    address:
      engine: [=postgres]
      host: [KATIB_POSTGRESQL_DB_HOST, =katib-postgres]
      port: [KATIB_POSTGRESQL_DB_PORT]
      database: [KATIB_POSTGRESQL_DB_DATABASE, =katib]
evidence: ["kubeflow/katib 0.19: pkg/db/v1beta1/common"]
