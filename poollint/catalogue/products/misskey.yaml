name: Misskey
images: [misskey/misskey]
files: [=/misskey/.config/default.yml]
address:
  host: ["file:db.host"]
  port: ["file:db.port"]
  database: ["file:db.db", DATABASE_DB]
  user: ["file:db.user", DATABASE_USER]
size: {read: ["file:db.extra.max"], default: 10}
processes: {read: ["file:clusterLimit"], default: 1}
assumed: Misskey starts clusterLimit workers, each with one pool
also:
  - {name: main process, when: {MK_DISABLE_CLUSTERING: "^$", MK_ONLY_SERVER: "^$"}, processes: {default: 1}}
evidence: ["misskey-dev/misskey: packages/backend/src/postgres.ts, boot/master.ts"]
