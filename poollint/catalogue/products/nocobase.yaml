name: NocoBase
images: [nocobase/nocobase]
address: {engine: [DB_DIALECT], host: [DB_HOST], port: [DB_PORT], database: [DB_DATABASE], user: [DB_USER]}
size: {read: [DB_POOL_MAX], default: 5}
processes: {read: [CLUSTER_MODE], default: 1}
no_more: NocoBase runs one application, with no further data sources on this server
evidence: ["nocobase/nocobase: packages/core/database/src/helpers.ts, commands/start.js; the default is Sequelize's"]
