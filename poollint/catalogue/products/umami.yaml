name: Umami
images: [umami-software/umami, umamisoftware/umami]
address: {url: [DATABASE_URL]}
size: {default: 10}
roles:
  - {since: "3", size: {default: 10}}
  - {before: "3", size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}}
also:
  - name: replica
    when: {DATABASE_REPLICA_URL: .}
    address: {url: [DATABASE_REPLICA_URL]}
evidence: ["umami-software/umami 3.1 and its history: src/lib/prisma.ts; the defaults are Prisma's and node-postgres's"]
