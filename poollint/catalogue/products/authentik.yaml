# Django, so one connection for each thread.
name: Authentik
images: [goauthentik/server, authentik/server, beryju/authentik]
unread: [AUTHENTIK_POSTGRESQL__USE_POOL, AUTHENTIK_POSTGRESQL__READ_REPLICAS__0__HOST]
address:
  host: [AUTHENTIK_POSTGRESQL__HOST]
  port: [AUTHENTIK_POSTGRESQL__PORT]
  database: [AUTHENTIK_POSTGRESQL__NAME, =authentik]
  user: [AUTHENTIK_POSTGRESQL__USER, =authentik]
size: {read: [AUTHENTIK_WEB__THREADS], default: 4}
processes: {read: [AUTHENTIK_WEB__WORKERS], default: 2}
assumed: each of Authentik's threads holds one connection, and nothing else does
roles:
  - when: {command: '\bworker\b'}
    size: {read: [AUTHENTIK_WORKER__THREADS, AUTHENTIK_WORKER__CONCURRENCY], default: 2}
    processes: {read: [AUTHENTIK_WORKER__PROCESSES], default: 1, assumed: its worker runs one process of two threads}
  # Celery, which forked.
  - when: {command: '\bworker\b'}
    before: "2025.8"
    size: {default: 1}
    processes: {read: [AUTHENTIK_WORKER__CONCURRENCY], default: 2}
evidence:
  - "goauthentik/authentik: lifecycle/gunicorn.conf.py, authentik/root/settings.py"
  - "the worker's defaults are as third parties' copies of its manual give them"
  - "chart: goauthentik/helm"
