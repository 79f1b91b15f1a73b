name: Metaflow
images: [metaflow_metadata_service]
address:
  url: [MF_METADATA_DB_DSN]
  host: [MF_METADATA_DB_HOST]
  port: [MF_METADATA_DB_PORT]
  database: [MF_METADATA_DB_NAME]
  user: [MF_METADATA_DB_USER]
size: {read: [MF_METADATA_DB_POOL_MAX], default: 10}
no_more: Metaflow's pools for migrations and for a replica stay empty
roles:
  # Queries, the cache, notifications, heartbeats and WebSockets each have a pool.
  - {when: {command: ui_backend_service}, processes: {default: 5}, assumed: the UI fills all five of its pools}
  - {when: {command: run_goose}, kind: migration}
evidence: ["Netflix/metaflow-service 2.5: services/utils/__init__.py, ui_backend_service/ui_server.py"]
