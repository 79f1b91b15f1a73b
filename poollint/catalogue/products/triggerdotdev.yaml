name: Trigger.dev
images: [triggerdotdev/trigger.dev]
address: {url: [DATABASE_URL]}
size: {read: [DATABASE_CONNECTION_LIMIT], default: 10}
assumed: Trigger.dev has one Prisma client, and no other pool
evidence: ["triggerdotdev/trigger.dev 4.5: apps/webapp/app/env.server.ts, db.server.ts"]
