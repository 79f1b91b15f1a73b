# The web server has a pool for each of three stores. Every other process keeps none.
name: Dagster
images: [dagster/dagster-celery-k8s, dagster/dagster-k8s]
files: [/opt/dagster/dagster_home/dagster.yaml]
address:
  url: ["file:storage.postgres.postgres_url", "file:run_storage.config.postgres_url"]
  host:
    - "file:storage.postgres.postgres_db.hostname"
    - "file:run_storage.config.postgres_db.hostname"
  port: ["file:storage.postgres.postgres_db.port", "file:run_storage.config.postgres_db.port"]
  database:
    - "file:storage.postgres.postgres_db.db_name"
    - "file:run_storage.config.postgres_db.db_name"
  user:
    - "file:storage.postgres.postgres_db.username"
    - "file:run_storage.config.postgres_db.username"
size: {assumed: "Dagster opens a connection for each query, with no pool"}
roles:
  - when: {command: dagster-webserver}
    size: {default: 1}
    overflow: {read: [--db-pool-max-overflow], default: 20, negative: unlimited}
    max_lifetime: {read: [--db-pool-recycle], default: 1h, unit: s, negative: unlimited}
    assumed: this release of Dagster has --db-pool-max-overflow, and its pools fill
  - {when: {command: instance migrate}, kind: migration}
also:
  - {name: events, when: {command: dagster-webserver}}
  - {name: schedules, when: {command: dagster-webserver}}
evidence: ["dagster-io/dagster: dagster_webserver/cli.py, and each storage of dagster_postgres"]
