name: SPIRE
images: [spiffe/spire-server]
files: [-config, /run/spire/config/server.conf]
unread: ["file:ro_connection_string"]
address: {url: ["file:connection_string"], engine: ["file:database_type", =sqlite3]}
size: {read: ["file:max_open_conns"], default: 100, before: {"1.8.7": unlimited}, zero: unlimited}
evidence: ["spiffe/spire 1.5 to 1.15: CHANGELOG.md, pkg/server/datastore/sqlstore/sqlstore.go"]
