name: Pomerium
images: [pomerium/pomerium]
files: [--config]
address:
  url: [DATABROKER_STORAGE_CONNECTION_STRING, "file:databroker_storage_connection_string"]
  engine: [DATABROKER_STORAGE_TYPE, "file:databroker_storage_type", =memory]
size: {read: ["url:pool_max_conns"], assumed: "its default size follows the node's CPUs"}
no_more: Pomerium's connection for notifications fits within that
roles:
  - {when: {SERVICES: "^(?!$|all|.*(?:databroker|cache))"}, kind: none}
evidence: ["pomerium/pomerium 0.33: config/options_databroker.go, pkg/storage/postgres/backend.go"]
