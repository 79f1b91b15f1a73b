name: Outline
images: [outlinewiki/outline]
unread: [DATABASE_READ_ONLY_URL, DATABASE_URL_READ_ONLY, SERVICES]
address:
  url: [DATABASE_CONNECTION_POOL_URL, DATABASE_URL]
  host: [DATABASE_HOST]
  port: [DATABASE_PORT]
  database: [DATABASE_NAME]
  user: [DATABASE_USER]
size: {read: [DATABASE_CONNECTION_POOL_MAX], default: 5}
acquire_timeout: {default: 30s}
processes: {default: 1}
roles:
  - when: {REDIS_COLLABORATION_URL: "."}
    processes: &many {read: [WEB_CONCURRENCY], assumed: "the process count follows the node's CPUs"}
  - {when: {command: '--services(?!.*collaboration)'}, processes: *many}
  - {when: {command: '--services[= ]worker$'}, processes: {default: 1}}
evidence: ["outline/outline 1.9: server/storage/database.ts, server/index.ts"]
