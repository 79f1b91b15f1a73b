name: Hatchet
images: [hatchet/hatchet-engine, hatchet/hatchet-api, hatchet/hatchet-lite]
address:
  url: [DATABASE_URL]
  host: [DATABASE_POSTGRES_HOST]
  port: [DATABASE_POSTGRES_PORT]
  database: [DATABASE_POSTGRES_DB_NAME, =hatchet]
  user: [DATABASE_POSTGRES_USERNAME, =hatchet]
size: {read: [DATABASE_MAX_CONNS], default: 50, assumed: this release of Hatchet has the default of 50}
no_more: Hatchet's pools for queues and for changing tables stay empty
evidence: ["hatchet-dev/hatchet 0.104: pkg/config/database/config.go, pkg/config/loader/loader.go"]
