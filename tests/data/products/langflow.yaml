- {image: langflowai/langflow, env: &db {LANGFLOW_DATABASE_URL: "postgresql://u@pg/langflow"}, pools: [pg/langflow 50~]}
- image: langflowai/langflow
  env: {<<: *db, LANGFLOW_WORKERS: 2, LANGFLOW_DB_CONNECTION_SETTINGS: '{"pool_size": 8, "max_overflow": 2}'}
  pools: [pg/langflow 20~]
- {image: langflowai/langflow, pools: []}
