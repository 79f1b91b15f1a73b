name: Linkwarden
images: [linkwarden/linkwarden]
address: {url: [DATABASE_URL]}
size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}
processes: {default: 2}
assumed: Linkwarden's web server and its worker each use one Prisma client
evidence: ["linkwarden/linkwarden 2.16: Dockerfile, packages/prisma/index.ts; the defaults are Prisma 6's"]
