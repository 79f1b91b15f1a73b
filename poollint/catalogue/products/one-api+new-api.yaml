name: One API and New API
images: [justsong/one-api, calciumion/new-api]
address: {url: [SQL_DSN], engine: [=sqlite]}
size: {read: [SQL_MAX_OPEN_CONNS], default: 1000, zero: unlimited, assumed: this release has the default of 1000}
also:
  - {name: logs, when: {LOG_SQL_DSN: .}, address: {url: [LOG_SQL_DSN]}}
evidence: ["songquanpeng/one-api 0.6: model/main.go", "QuantumNous/new-api: model/main.go, docker-compose.yml"]
