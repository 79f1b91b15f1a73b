name: Dendrite
images: [dendrite-monolith]
files: [--config, /etc/dendrite/dendrite.yaml]
address: {url: ["file:global.database.connection_string"]}
size: {read: ["file:global.database.max_open_conns"], default: 90, zero: unlimited}
no_more: none of Dendrite's components has a database of its own
evidence: ["element-hq/dendrite 0.15: setup/config/config_global.go, internal/sqlutil/sqlutil.go"]
