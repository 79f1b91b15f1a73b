name: Concourse
images: [concourse/concourse]
address:
  host: [--postgres-host, CONCOURSE_POSTGRES_HOST]
  port: [--postgres-port, CONCOURSE_POSTGRES_PORT]
  database: [--postgres-database, CONCOURSE_POSTGRES_DATABASE]
  user: [--postgres-user, CONCOURSE_POSTGRES_USER]
size: {read: [--backend-max-conns, CONCOURSE_BACKEND_MAX_CONNS], default: 50}
overflow: {read: [--api-max-conns, CONCOURSE_API_MAX_CONNS], default: 10}
roles:
  - {when: {command: '^(?!.*\b(?:web|quickstart|migrate)\b)'}, kind: none}
also:
  # 5 to collect garbage, 1 for workers, 6 for locks, and a listener for each of four pools.
  - name: housekeeping
    size: {default: 16}
    overflow: {}
    assumed: it keeps as many connections for locks and listeners as Concourse 8 does
evidence: ["concourse/concourse 8.2: atc/atccmd/command.go, atc/db/open.go", "chart: concourse/concourse-chart"]
