name: Outline
images: [outlinewiki/outline]
unread: [DATABASE_READ_ONLY_URL, DATABASE_URL_READ_ONLY, SERVICES]
address: {url: [DATABASE_URL]}
size: {read: [DATABASE_CONNECTION_POOL_MAX], default: 5}
acquire_timeout: {default: 30s}
processes: {default: 1}
roles:
  - when: {REDIS_COLLABORATION_URL: "."}
    processes: {read: [WEB_CONCURRENCY], assumed: "the process count follows the node's CPUs"}
  - when: {command: --services}
    processes: {read: [WEB_CONCURRENCY], default: 1}
    assumed: its services run in that many processes
evidence: ["outline/outline 1.9: server/storage/database.ts, server/index.ts"]
