# Django, so one connection for each thread. sentry.conf.py is code, and is not read.
name: Sentry
images: [getsentry/sentry]
address:
  host: [POSTGRES_HOST, SENTRY_POSTGRES_HOST]
  port: [POSTGRES_PORT, SENTRY_POSTGRES_PORT]
  database: [POSTGRES_NAME, SENTRY_DB_NAME]
  user: [POSTGRES_USER, SENTRY_DB_USER]
size: {default: 1}
processes: {read: [--processes], default: 1}
assumed: each of Sentry's processes holds one connection
roles:
  - when: {command: '^$|\brun web\b'}
    size: {default: 4}
    processes: {read: [--workers, -w], default: 3}
    assumed: sentry.conf.py leaves the web server 3 workers of 4 threads
  - when: {command: '\brun worker\b'}
    processes: {read: [--concurrency, -c], assumed: "the worker count follows the node's CPUs"}
  - {when: {command: '\brun taskworker\b'}, processes: {read: [--concurrency], default: 1}}
  - {when: {command: '\b(?:upgrade|createuser)\b'}, kind: migration}
evidence: ["getsentry/self-hosted 26.8: sentry/sentry.conf.example.py", "chart: sentry-kubernetes/charts"]
