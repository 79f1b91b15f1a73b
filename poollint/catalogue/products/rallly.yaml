name: Rallly
images: [lukevella/rallly]
address: {url: [DATABASE_URL]}
size: {default: 10}
roles:
  - {since: "4.7", size: {default: 10}}
  - {before: "4.7", size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}}
evidence: ["lukevella/rallly 4.12 and its history: packages/database/src/client.ts; the defaults are Prisma's and node-postgres's"]
