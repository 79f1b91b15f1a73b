name: Joplin Server
images: [joplin/server]
address:
  engine: [DB_CLIENT, =sqlite3]
  host: [POSTGRES_HOST]
  port: [POSTGRES_PORT]
  database: [POSTGRES_DATABASE]
  user: [POSTGRES_USER]
size: {default: 10, assumed: "Joplin Server leaves Knex's default"}
evidence: ["laurent22/joplin: packages/server/src/db.ts, and its sample for Compose", "knex/knex: lib/client.js"]
