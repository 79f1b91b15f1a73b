name: Semaphore UI
images: [semaphoreui/semaphore]
address:
  engine: [SEMAPHORE_DB_DIALECT, =mysql]
  host: [SEMAPHORE_DB_HOST]
  port: [SEMAPHORE_DB_PORT]
  database: [SEMAPHORE_DB]
  user: [SEMAPHORE_DB_USER]
size: {default: unlimited, assumed: "this release of Semaphore sets no limit, like 2.10"}
evidence: ["semaphoreui/semaphore 2.10: db/sql/SqlDb.go, util/config.go, deployment/docker/server"]
