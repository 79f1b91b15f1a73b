name: Electric
images: [electricsql/electric]
address: {url: [ELECTRIC_POOLED_DATABASE_URL, ELECTRIC_QUERY_DATABASE_URL, DATABASE_URL]}
size: {read: [ELECTRIC_DB_POOL_SIZE], default: 20}
no_more: Electric's connection for replication fits within that
evidence: ["electric-sql/electric 1.7: packages/sync-service/config/runtime.exs, lib/electric/config.ex"]
