name: Flyte
images: [flyteorg/flyteadmin*, flyteorg/datacatalog*, flyteorg/flytescheduler*, flyteorg/flyte-binary*]
files: [--config]
address:
  host: ["file:database.host", "file:database.postgres.host"]
  port: ["file:database.port", "file:database.postgres.port"]
  database: ["file:database.dbname", "file:database.postgres.dbname"]
  user: ["file:database.username", "file:database.postgres.username"]
size: {read: ["file:database.maxOpenConnections"], default: 100, zero: unlimited}
max_lifetime: {read: ["file:database.connMaxLifeTime"], default: 1h}
assumed: this part of Flyte fills one pool
roles:
  - {when: {command: '\b(?:migrate|sync|precheck)\b'}, kind: migration}
  - {when: {command: '\bsecret\b'}, kind: none}
also:
  - {name: signals, when: {image: flyteadmin, command: '\bserve\b'}}
evidence:
  - "flyteorg/flyte 1.16: flytestdlib/database/config.go, flyteadmin/pkg/rpc"
  - "its charts, not rendered: charts/flyte-core, charts/flyte-binary"
