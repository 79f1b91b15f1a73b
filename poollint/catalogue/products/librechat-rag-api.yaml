name: LibreChat's RAG API
images: [librechat-rag-api-dev, librechat-rag-api-dev-lite]
address: {engine: [VECTOR_DB_TYPE], host: [DB_HOST], port: [DB_PORT], database: [POSTGRES_DB], user: [POSTGRES_USER]}
size: {default: 5}
overflow: {default: 10}
assumed: it has one pool each of SQLAlchemy and asyncpg, at their defaults
also:
  - {name: asyncpg, size: {default: 10}, overflow: {default: 0}}
evidence: ["danny-avila/rag_api 0.9: app/config.py, app/services/database.py, vector_store/factory.py"]
