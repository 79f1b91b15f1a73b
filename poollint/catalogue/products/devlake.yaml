name: DevLake
images: [apache/devlake]
address: {url: [DB_URL]}
size: {read: [DB_MAX_CONNS], default: 100, zero: default}
max_lifetime: {default: 1h}
no_more: DevLake's plugins open no connections of their own
evidence: ["apache/incubator-devlake 1.0: backend/core/runner/db.go"]
