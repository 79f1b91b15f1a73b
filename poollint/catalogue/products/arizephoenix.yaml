name: Arize Phoenix
images: [arizephoenix/phoenix]
address:
  url: [PHOENIX_SQL_DATABASE_URL]
  engine: [=sqlite]
  host: [PHOENIX_POSTGRES_HOST]
  port: [PHOENIX_POSTGRES_PORT]
  database: [PHOENIX_POSTGRES_DB]
  user: [PHOENIX_POSTGRES_USER]
size: {default: 5, assumed: "this release of Phoenix leaves SQLAlchemy's defaults"}
overflow: {default: 10}
also:
  - name: replica
    when: {PHOENIX_SQL_DATABASE_READ_REPLICA_URL: .}
    address: {url: [PHOENIX_SQL_DATABASE_READ_REPLICA_URL]}
evidence: ["Arize-ai/phoenix: src/phoenix/db/engines.py, config.py, server/cli/commands/serve.py"]
