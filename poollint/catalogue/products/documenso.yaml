name: Documenso
images: [documenso/documenso]
address: {url: [NEXT_PRIVATE_DATABASE_URL, POSTGRES_PRISMA_URL, DATABASE_URL, POSTGRES_URL]}
size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}
no_more: Documenso uses one Prisma client
evidence: ["documenso/documenso 2.17: packages/prisma/index.ts, helper.ts; the defaults are Prisma 6's"]
