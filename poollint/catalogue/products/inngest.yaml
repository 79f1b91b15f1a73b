name: Inngest
images: [inngest/inngest]
unread: [--config, INNGEST_CONFIG]
address: {url: [--postgres-uri, INNGEST_POSTGRES_URI], engine: [=sqlite]}
size:
  read: [--postgres-max-open-conns, INNGEST_POSTGRES_MAX_OPEN_CONNS]
  default: 100
  assumed: this release of Inngest has the default of 100
evidence: ["inngest/inngest 1.43: cmd/start/cmd.go, cmd/internal/config/config.go, pkg/db/postgres"]
