name: Kutt
images: [kutt/kutt]
since: "3"
address: {engine: [DB_CLIENT, =sqlite], host: [DB_HOST], port: [DB_PORT], database: [DB_NAME, =kutt], user: [DB_USER]}
size: {read: [DB_POOL_MAX], default: 10}
evidence: ["thedevs-network/kutt 3.2: server/env.js, server/knex.js"]
