name: Miniflux
images: [miniflux/miniflux]
files: [-c, -config-file, --config-file]
address: {url: [DATABASE_URL, "file:DATABASE_URL"]}
size: {read: [DATABASE_MAX_CONNS, "file:DATABASE_MAX_CONNS"], default: 20}
max_lifetime:
  {read: [DATABASE_CONNECTION_LIFETIME, "file:DATABASE_CONNECTION_LIFETIME"], default: 5m, unit: m, zero: unlimited}
evidence: ["miniflux/v2 2.3: internal/config/options.go, internal/cli/cli.go, internal/database/postgresql.go"]
