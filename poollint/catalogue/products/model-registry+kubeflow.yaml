name: Kubeflow Model Registry
images: [kubeflow/hub/server, model-registry/server]
when: {--embedmd-database-dsn: .}
address: {url: [--embedmd-database-dsn]}
size: {default: unlimited, assumed: "nothing else limits the registry's concurrent queries"}
evidence: ["kubeflow/model-registry 0.3: cmd/proxy.go, internal/platform/db"]
