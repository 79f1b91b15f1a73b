name: Kubeflow Model Registry
images: [kubeflow/hub/server, model-registry/server]
when: {--embedmd-database-dsn: .}
address: {url: [--embedmd-database-dsn]}
# It never limits database/sql.
kind: unpooled
evidence: ["kubeflow/model-registry 0.3: cmd/proxy.go, internal/platform/db"]
