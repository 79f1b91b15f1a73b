name: Lakekeeper
images: [lakekeeper/catalog*]
address:
  url: [LAKEKEEPER__PG_DATABASE_URL_WRITE]
  host: [LAKEKEEPER__PG_HOST_W]
  port: [LAKEKEEPER__PG_PORT]
  database: [LAKEKEEPER__PG_DATABASE]
  user: [LAKEKEEPER__PG_USER]
size: {read: [LAKEKEEPER__PG_WRITE_POOL_CONNECTIONS], default: 5}
roles:
  - {when: {command: 'migrate|wait-for-db'}, kind: migration}
also:
  - name: reads
    address:
      url: [LAKEKEEPER__PG_DATABASE_URL_READ, LAKEKEEPER__PG_DATABASE_URL_WRITE]
      host: [LAKEKEEPER__PG_HOST_R, LAKEKEEPER__PG_HOST_W]
    size: {read: [LAKEKEEPER__PG_READ_POOL_CONNECTIONS], default: 10}
evidence: ["lakekeeper/lakekeeper: crates/lakekeeper-storage-postgres/src/config.rs", "chart: lakekeeper/lakekeeper-charts"]
