name: Langflow
images: [langflowai/langflow, langflowai/langflow-backend]
address: {url: [LANGFLOW_DATABASE_URL], engine: [=sqlite]}
unread: [LANGFLOW_POOL_SIZE, LANGFLOW_MAX_OVERFLOW]
size: {default: 20, assumed: this release of Langflow has the defaults of 20 and 30}
overflow: {default: 30}
processes: {read: [--workers, LANGFLOW_WORKERS], default: 1}
roles:
  # The setting replaces all of Langflow's defaults, which leaves SQLAlchemy's.
  - when: {LANGFLOW_DB_CONNECTION_SETTINGS: .}
    size: {read: ["LANGFLOW_DB_CONNECTION_SETTINGS:pool_size"], default: 5}
    overflow: {read: ["LANGFLOW_DB_CONNECTION_SETTINGS:max_overflow"], default: 10, negative: unlimited}
    assumed: each of Langflow's workers has one pool
evidence: ["langflow-ai/langflow: its database settings, and its reference of variables"]
