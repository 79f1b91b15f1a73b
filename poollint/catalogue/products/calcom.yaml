name: Cal.com
images: [calcom/cal.com, calcom/cal.diy]
address: {url: [DATABASE_URL]}
size: {default: 10}
assumed: this release of Cal.com has one pool, at node-postgres's default
evidence: ["calcom/cal.com: packages/prisma/index.ts"]
