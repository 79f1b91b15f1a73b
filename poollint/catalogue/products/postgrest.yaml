name: PostgREST
images: [postgrest/postgrest]
files: [operand, /etc/postgrest*]
address: {url: [PGRST_DB_URI, "file:db-uri"]}
size: {read: [PGRST_DB_POOL, "file:db-pool"], default: 10}
acquire_timeout:
  {read: [PGRST_DB_POOL_ACQUISITION_TIMEOUT, "file:db-pool-acquisition-timeout"], default: 10s, unit: s}
max_lifetime: {read: [PGRST_DB_POOL_MAX_LIFETIME, "file:db-pool-max-lifetime"], default: 30m, unit: s}
statements:
  unless:
    PGRST_DB_PREPARED_STATEMENTS: ["false"]
    file:db-prepared-statements: ["false"]
roles:
  - {before: "10.2", acquire_timeout: {read: [PGRST_DB_POOL_ACQUISITION_TIMEOUT], unit: s}, max_lifetime: {}}
also:
  - name: listener
    when: {tag: '^(?!v[4-7]\.)', PGRST_DB_CHANNEL_ENABLED: "^(?!false)", "file:db-channel-enabled": "^(?!false)"}
    size: {default: 1}
    statements: {unless: {}}
evidence: ["PostgREST/postgrest 6 to 16: CHANGELOG.md, PostgREST/Config.hs"]
