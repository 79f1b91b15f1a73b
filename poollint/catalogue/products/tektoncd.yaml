name: Tekton Results
images: [tektoncd/results/api-*, tektoncd/results/cmd/api]
files: [/etc/tekton/results/config]
address:
  host: [DB_HOST, "file:DB_HOST"]
  port: [DB_PORT, "file:DB_PORT"]
  database: [DB_NAME, "file:DB_NAME"]
  user: [DB_USER, "file:DB_USER"]
size:
  read: [DB_MAX_OPEN_CONNECTIONS, "file:DB_MAX_OPEN_CONNECTIONS"]
  default: unlimited
  zero: default
  assumed: nothing else limits the concurrent queries of Tekton Results
evidence: ["tektoncd/results 0.20: cmd/api/main.go, pkg/api/server/config/config.go, config/base"]
