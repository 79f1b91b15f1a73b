name: Hanko
images: [teamhanko/hanko]
files: [--config, /config/config.yaml]
address:
  url: [DATABASE_URL, "file:database.url"]
  engine: [DATABASE_DIALECT, "file:database.dialect"]
  host: [DATABASE_HOST, "file:database.host"]
  port: [DATABASE_PORT, "file:database.port"]
  database: [DATABASE_DATABASE, "file:database.database", =hanko]
  user: [DATABASE_USER, "file:database.user"]
size: {default: 5}
roles:
  - {since: "3", size: {read: [DATABASE_POOL, "file:database.pool"], default: 5}}
  - {when: {command: '\bmigrate\b'}, kind: migration}
evidence: ["teamhanko/hanko 3.0 and its history: backend/persistence/persister.go, backend/config"]
