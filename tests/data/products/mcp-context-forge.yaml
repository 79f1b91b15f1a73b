- image: ghcr.io/ibm/mcp-context-forge
  env: {DATABASE_URL: "postgresql+psycopg://u@pg:5432/mcp", DB_POOL_SIZE: 15, DB_MAX_OVERFLOW: 30, GUNICORN_WORKERS: 2}
  pools: [pg/mcp 90~]
