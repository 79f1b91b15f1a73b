name: Letta
images: [letta/letta]
when: {LETTA_PG_URI: .}
address: {url: [LETTA_PG_URI]}
size: {default: unlimited}
assumed: this release of Letta opens a connection for each query, unless it is told to pool
roles:
  - when: {LETTA_DISABLE_SQLALCHEMY_POOLING: "^(?:false|0)$"}
    size: {read: [LETTA_PG_POOL_SIZE], default: 25}
    overflow: {read: [LETTA_PG_MAX_OVERFLOW], default: 10, negative: unlimited}
    processes: {read: [LETTA_UVICORN_WORKERS], default: 1}
    assumed: each of Letta's workers has one pool
evidence: ["letta-ai/letta 0.16: letta/settings.py, letta/server/db.py"]
