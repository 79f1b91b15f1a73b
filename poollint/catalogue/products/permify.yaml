name: Permify
images: [permify/permify]
since: 0.8.5
files: [--config, -c]
address:
  url: [--database-uri, PERMIFY_DATABASE_URI, PERMIFY_DATABASE_WRITER_URI, "file:database.uri", "file:database.writer.uri"]
  engine: [--database-engine, PERMIFY_DATABASE_ENGINE, "file:database.engine", =memory]
size:
  read:
    - --database-max-connections
    - PERMIFY_DATABASE_MAX_CONNECTIONS
    - "file:database.max_connections"
    - --database-max-open-connections
    - PERMIFY_DATABASE_MAX_OPEN_CONNECTIONS
    - "file:database.max_open_connections"
  default: 20
also:
  - name: reads
    address:
      url: [--database-uri, PERMIFY_DATABASE_URI, PERMIFY_DATABASE_READER_URI, "file:database.uri", "file:database.reader.uri"]
    assumed: this release of Permify has a second pool, for reads
evidence: ["Permify/permify 1.7: internal/config/config.go, pkg/cmd/flags/serve.go, pkg/database/postgres"]
