name: Superset
images: [superset]
variables: SERVER_WORKER_AMOUNT
language: python
address:
  host: [DB_HOST, DATABASE_HOST, SUPERSET_DATABASE_HOST]
  port: [DB_PORT, DATABASE_PORT, SUPERSET_DATABASE_PORT_NUMBER]
  database: [DB_NAME, DATABASE_DB, SUPERSET_DATABASE_NAME]
  user: [DB_USER, DATABASE_USER, SUPERSET_DATABASE_USER]
size: {read: [SQLALCHEMY_POOL_SIZE, DB_POOL_SIZE], default: 5}
overflow: {read: [SQLALCHEMY_MAX_OVERFLOW, DB_MAX_OVERFLOW], default: 10, negative: unlimited}
processes: {read: [SERVER_WORKER_AMOUNT], default: 1}
threads: {read: [SERVER_THREADS_AMOUNT], default: 20}
assumed: superset_config.py sets no other pool size
roles:
  - {when: {SERVER_WORKER_CLASS: "gevent|eventlet"}, threads: {default: unlimited}}
  - when: {command: '\bgunicorn\b'}
    processes: {read: [--workers, -w, WEB_CONCURRENCY], default: 1}
    threads: {read: [--threads], default: unlimited}
  - when: {command: '\bcelery\b.* worker\b'}
    processes: {read: [--concurrency, -c], assumed: "the worker count follows the node's CPUs"}
    threads: {default: 1}
  - {when: {command: '\bcelery\b.* beat\b'}, processes: {default: 1}, threads: {default: 1}}
  - {when: {command: '\bflower\b'}, kind: none}
  - {when: {command: '\bdb upgrade\b|init\b'}, kind: migration}
  - {when: {SUPERSET_ROLE: init}, kind: migration}
evidence:
  - "apache/superset: docker/entrypoints/run-server.sh"
  - "chart: bitnami/charts"
