name: kagent
images: [kagent/controller]
when: {POSTGRES_DATABASE_URL: .}
address: {url: [POSTGRES_DATABASE_URL]}
size: {read: [DB_MAX_CONNS, "url:pool_max_conns"], zero: default, assumed: "its default size follows the node's CPUs"}
evidence: ["kagent-dev/kagent 0.10: go/core/pkg/app/app.go, internal/database/connect.go, helm/kagent"]
