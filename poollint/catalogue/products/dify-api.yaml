name: Dify
images: [langgenius/dify-api]
address:
  engine: [DB_TYPE]
  host: [DB_HOST]
  port: [DB_PORT]
  database: [DB_DATABASE, =dify]
  user: [DB_USERNAME]
size: {read: [SQLALCHEMY_POOL_SIZE], default: 30, zero: unlimited}
overflow: {read: [SQLALCHEMY_MAX_OVERFLOW], default: 10}
processes: {read: [SERVER_WORKER_AMOUNT], default: 1}
assumed: each of Dify's processes fills one pool
roles:
  # Under gevent, a Celery worker is one process.
  - {when: {MODE: "^worker$"}, processes: {default: 1}}
  - when: {MODE: "^worker$", CELERY_WORKER_CLASS: prefork, CELERY_WORKER_POOL: "^$"}
    processes: &forked {read: [CELERY_WORKER_CONCURRENCY, CELERY_WORKER_AMOUNT], default: 1}
  - {when: {MODE: "^worker$", CELERY_WORKER_POOL: prefork}, processes: *forked}
  - {when: {MODE: "^beat$"}, processes: {default: 1}, threads: {default: 1}}
  - {when: {MODE: "^(?:migration|job)$"}, kind: migration}
evidence: ["langgenius/dify: api/docker/entrypoint.sh, and DatabaseConfig"]
