name: Ghostfolio
images: [ghostfolio/ghostfolio]
address: {url: [DATABASE_URL]}
size: {default: 10}
roles:
  - {since: "3", size: {default: 10}}
  - {before: "3", size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}}
evidence: ["ghostfolio/ghostfolio 3.58 and its history: prisma.service.ts; the defaults are Prisma's and node-postgres's"]
