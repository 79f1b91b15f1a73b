name: Formbricks
images: [formbricks/formbricks]
address: {url: [DATABASE_URL]}
size: {read: ["url:connection_limit"], assumed: "its default size follows the node's CPUs"}
evidence: ["formbricks/formbricks 5.3: packages/database/src/prisma-adapter.ts"]
