name: Keep
images: [keephq/keep/keep-api]
address: {url: [DATABASE_CONNECTION_STRING], engine: [=sqlite]}
size: {read: [DATABASE_POOL_SIZE], default: 5}
overflow: {read: [DATABASE_MAX_OVERFLOW], default: 10, negative: unlimited}
processes: {read: [--workers, -w], default: 4}
assumed: each of Keep's workers has one pool
evidence: ["keephq/keep 0.54: keep/api/core/db_utils.py, docker/Dockerfile.api"]
