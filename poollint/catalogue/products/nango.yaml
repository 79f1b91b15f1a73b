name: Nango
images: [nangohq/nango-server]
address: {url: [NANGO_DATABASE_URL], host: [NANGO_DB_HOST], port: [NANGO_DB_PORT], database: [NANGO_DB_NAME, =nango], user: [NANGO_DB_USER]}
size: {read: [NANGO_DB_POOL_MAX], default: 30}
assumed: Nango fills its main pool and that of its records
also:
  - name: records
    address: {url: [RECORDS_DATABASE_URL, NANGO_DATABASE_URL]}
    size: {read: [RECORDS_DATABASE_POOL_MAX], default: 50}
  - {name: reads, when: {NANGO_DB_READ_URL: .}, address: {url: [NANGO_DB_READ_URL]}}
evidence: ["NangoHQ/nango: packages/database/lib, packages/records/lib/catalog/default.ts, environment/parse.ts"]
