name: OpenObserve
images: [zinclabs/openobserve*, openobserve/openobserve*]
address:
  url: [ZO_META_POSTGRES_DSN]
  engine: [ZO_META_STORE, =sqlite]
  host: [ZO_META_POSTGRES_HOST]
  port: [ZO_META_POSTGRES_PORT]
  database: [ZO_META_POSTGRES_DBNAME]
  user: [ZO_META_POSTGRES_USER]
size: {read: [ZO_META_CONNECTION_POOL_MAX_SIZE], zero: default, assumed: "its default size follows its CPUs"}
assumed: OpenObserve fills its pools for writes and for reads, and not that for changing tables
also:
  - {name: reads, address: {url: [ZO_META_POSTGRES_RO_DSN, ZO_META_POSTGRES_DSN]}}
evidence: ["openobserve/openobserve 0.92: src/config/src/config.rs, src/infra/src/db/postgres.rs"]
