name: ContextForge
images: [ibm/mcp-context-forge]
address: {url: [DATABASE_URL], engine: [=sqlite]}
size: {read: [DB_POOL_SIZE], default: 200}
overflow: {read: [DB_MAX_OVERFLOW], default: 10, negative: unlimited}
processes: {read: [GUNICORN_WORKERS], assumed: "its workers follow the node's CPUs"}
assumed: each of ContextForge's workers has one pool
roles:
  - {when: {DATABASE_URL: pgbouncer, DB_POOL_CLASS: "^(?!queue)"}, size: &none {default: unlimited}}
  - {when: {DB_POOL_CLASS: ^null$}, size: *none}
  - {when: {command: bootstrap_db}, kind: migration}
evidence: ["IBM/mcp-context-forge 1.0: mcpgateway/config.py, db.py, run-gunicorn.sh, charts/mcp-stack"]
